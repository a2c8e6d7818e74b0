"""The scanner: the entries that a report has under a name, and the names that it has."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from msgspec.structs import replace

from batch_reader.service.reports import (
    bare_replies,
    headings,
    json_keys,
    sentences,
    tables,
    tags,
    yaml_keys,
)
from batch_reader.service.reports.entries import SECTIONS, Entry, Label, Place
from batch_reader.service.reports.layout import Layout, YamlBlock, line_end
from batch_reader.service.reports.lines import labels_on
from batch_reader.service.reports.names import ANSWERS, Name, spelling_of
from batch_reader.service.reports.nesting import title_over
from batch_reader.service.text.folding import loosely
from batch_reader.service.text.searched import SearchedText
from batch_reader.service.text.wrapping import first_line

MAX_ENTRIES = 1_000  # Of one name in one report. The outermost are kept, and of those the last.

_LINE_REACH = 250  # On either side of a value, since a whole report may be one line.
_MAX_OVERLAP = 8  # Values can lie inside one another. Together they hold so many reports at most.
_PARTS = 3  # So many lesser labels with one name and differing values are about parts.
_FILLED_LINE = re.compile(r"\n[^\n]++")
_BEFORE_A_NAME = re.compile(r"^[\s*_`•◦▪–—\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]+")
_SCORE_IN_BRACKETS = re.compile(r"[(（]([\d.]{1,5}+ ?/ ?(?:5|10|100))[)）]\W*+$")
_TEMPLATE = re.compile(
    r"""< (?!https?:|[\ =]?[\d.]++\ ?>) [^<>\n]{1,80}+ > (?:\ ?/\ ?\d++)?
    | \[ (?: (?:insert|your|enter)\ [^\[\]\n]{1,80}+ | \d++\ ?(?:-|to)\ ?\d++ | x++ ) \]
    | \{\{? \ ?[a-z_]++\ ? \}\}? | x{1,2}(?:\.x)?\ ?/\ ?\d++ | \{?'?\.{2,3}'?\}? | _{2,}
    | [*_\[(]*+ to\ be\ (?:filled|populated)\b [^\n]{0,60}+
    | (?-i: \[? [A-Z_\ ]{2,30}+ (?: \| [A-Z_\ ]{2,30}+ ){2,9}+ \]? )""",
    re.VERBOSE | re.IGNORECASE,
)

Line = tuple[int, int]  # From the line break before it, to its end.


class Report:
    """A batch has thousands, so only the lines that spell a wanted name are scanned."""

    def __init__(
        self, text: str, *, key: str = "", is_cut: bool = False, utf8: bytes | None = None
    ) -> None:
        self.text = text
        self._utf8 = utf8
        self.key = key  # Its item's.
        self.is_cut = is_cut
        self._layout: Layout | None = None
        self._searched: SearchedText | None = None
        self._entries: dict[Name, list[Entry]] = {}
        self._in_data: list[Label] | None = None
        self._in_yaml: dict[YamlBlock, list[Label] | None] = {}
        self._all_labels: dict[str, list[Label]] | None = None  # By the core of their name.

    @property
    def searched(self) -> SearchedText:
        if self._searched is None:  # `cached_property` takes a lock, which all threads share.
            self._searched = SearchedText(self.text, self._utf8)
        return self._searched

    @property
    def layout(self) -> Layout:
        if self._layout is None:
            self._layout = Layout(self.searched)
        return self._layout

    def lacks(self, name: Name) -> bool:
        """A quick test. Where it fails, the name may still be absent."""
        searched = self.searched
        if name.path or bare_replies.may_stand_for(name) or not name.search.is_nowhere_in(searched):
            return False
        return not searched.has(b"\\")  # JSON may spell it in escapes, and `\boxed` needs no name.

    def only_line_with(self, names: Sequence[Name]) -> tuple[int, int, int] | None:
        """Where one name may be a label once, and no other: its index, and its line."""
        found, searched = None, self.searched
        for index, name in enumerate(names):
            for offset in name.search.offsets_in(searched, as_a_label=True):
                if found:
                    return None
                found = index, offset + 1
            if name.path:
                return None
        if found is None or not self.layout.is_all_prose:
            return None
        text, (index, at) = self.layout.text, found
        return index, text.rfind("\n", 0, at + 1), line_end(text, at + 1)

    def entries(self, name: Name) -> list[Entry]:
        """In the report's order. Sentences are not among them."""
        if name not in self._entries:
            entries = self._read(self._labels_named(name))
            if not entries and name.path:
                entries = self._nested(*name.path)
            if len(entries) > 1:
                entries.sort(key=attrgetter("start"))
            self._entries[name] = entries
        return self._entries[name]

    def entries_on(self, name: Name, start: int, end: int) -> list[Entry]:
        """Of a line of prose that spells the name once."""
        return self._read(self._labels_on(name, start, end, times=1))

    def doubtful_entries(self, name: Name) -> list[Entry]:
        """Sections whose heading only contains the name, and sentences that state a value."""
        lines = self._lines_with(name, as_a_label=False)
        if len(lines) == 1 and any(entry.place is Place.HEADING for entry in self.entries(name)):
            lines = {}  # That line is the heading, which has been read.
        stated = bare_replies.entries_in(self.layout, name)
        if not lines and not (name.key in ANSWERS and self.searched.has(b"\\boxed")):
            return stated
        stated += sentences.entries_in(self.layout, name, lines)
        return _without_templates([*headings.containing(self.layout, name, lines), *stated])

    def likeliest(self, names: Sequence[Name]) -> Entry | None:
        """The best entry, judged from this report alone. Its offsets are those of the layout."""
        for is_doubtful in (False, True):
            for name in names:
                entries = self.entries(name)
                if is_doubtful:
                    lines = self._lines_with(name, as_a_label=False)
                    entries = entries + headings.containing(self.layout, name, lines)
                if fitting := [it for it in entries if (it.place >= Place.PART) == is_doubtful]:
                    return min(fitting, key=_rank)
        return None

    def names(self) -> Iterator[str]:
        """The names worth offering, as it spells them. All its lines are scanned, once."""
        for labels in self._scan_everything().values():
            for label in labels:
                name = label.name if label.offered is None else label.offered
                if name := _BEFORE_A_NAME.sub("", name).rstrip(" \t*_`:："):
                    yield name

    def _scan_everything(self) -> dict[str, list[Label]]:
        if self._all_labels is None:
            self._all_labels = {}
            labels = list(self._labels_in_json_and_tags())
            for block in self.layout.yaml_blocks:
                labels += self._labels_in_yaml(block) or ()
            for line in _FILLED_LINE.finditer(self.layout.prose_and_data):
                if self._yaml_around(line.start()) is None:
                    labels += labels_on(self.layout, *line.span())
            for label in labels:
                self._all_labels.setdefault(spelling_of(label.name).core, []).append(label)
        return self._all_labels

    def _labels_named(self, name: Name) -> list[Label]:
        if self._all_labels is not None:
            return _named(name, self._all_labels.get(name.spelling.core, ()))
        labels, blocks = [], set()
        if self._may_have_in_json_or_tags(name):
            labels = _named(name, self._labels_in_json_and_tags())
        for (start, end), times in self._lines_with(name, as_a_label=True).items():
            if (block := self._yaml_around(start)) is None:
                labels += self._labels_on(name, start, end, times)
            elif block not in blocks:
                blocks.add(block)
                labels += _named(name, self._labels_in_yaml(block) or ())
        return labels

    def _labels_on(self, name: Name, start: int, end: int, times: int) -> list[Label]:
        """One spelling is one label at most, so the later forms are seldom tried."""
        labels = []
        for label in labels_on(self.layout, start, end):
            if name.is_spelled(label.name):
                labels.append(label)
                if len(labels) == times:
                    break
        return labels

    def _lines_with(self, name: Name, *, as_a_label: bool) -> dict[Line, int]:
        """Those outside code, thinking and JSON, with how often each may spell the name."""
        lines: dict[Line, int] = {}
        start = end = 0
        for offset in name.search.offsets_in(self.searched, as_a_label=as_a_label):
            text, at = self.layout.prose_and_data, offset + 1
            if text[at] != "\0":
                if at >= end:
                    start, end = text.rfind("\n", 0, at + 1), line_end(text, at + 1)
                lines[start, end] = lines.get((start, end), 0) + 1
        return lines

    def _may_have_in_json_or_tags(self, name: Name) -> bool:
        if not self.layout.may_have_data:
            return False
        may_be_in_escapes = not name.key.isascii() and self.searched.has(b"\\u")
        return may_be_in_escapes or bool(name.search.offsets_in(self.searched, as_a_label=False))

    def _labels_in_json_and_tags(self) -> list[Label]:
        if self._in_data is None:
            self._in_data = list(json_keys.labels_in(self.layout)) if "{" in self.text else []
            if self.searched.has(b"</"):
                self._in_data += tags.labels_in(self.layout)
        return self._in_data

    def _yaml_around(self, line: int) -> YamlBlock | None:
        """The block of valid YAML that holds this line, if any."""
        if blocks := self.layout.yaml_blocks:
            block = blocks[bisect_right(blocks, line, key=attrgetter("start")) - 1]
            if block.start <= line < block.end and self._labels_in_yaml(block) is not None:
                return block
        return None

    def _labels_in_yaml(self, block: YamlBlock) -> list[Label] | None:
        if block not in self._in_yaml:
            self._in_yaml[block] = yaml_keys.labels_in(self.layout.text, block)
        return self._in_yaml[block]

    def _read(self, named: list[Label]) -> list[Entry]:
        if len(named) > MAX_ENTRIES:
            named = sorted(named, key=lambda label: -label.depth)[-MAX_ENTRIES:]
        entries, room = list[Entry](), _MAX_OVERLAP * len(self.text)
        for label in reversed(named):
            for entry in _without_templates(label.read()):
                entries.append(_with_the_score_in_its_name(entry))
                room -= entry.end - entry.start
            if room < 0:
                break
        if len(entries) >= _PARTS:
            _mark_parts([it for it in entries if it.is_a_bullet and it.place is Place.OWN])
            _mark_parts([it for it in entries if it.level and it.place < Place.HEADING])
            for aside in (Place.MID_LINE, Place.BRACKETED):
                _mark_parts([it for it in entries if it.place is aside])
        return entries

    def _nested(self, outer: Name, inner: Name) -> list[Entry]:
        """For `A.B`: B inside A, and of those the least deep."""
        everywhere = self.entries(inner)
        inside = [
            entry
            for entry in everywhere
            if any(map(outer.is_spelled, (*entry.parents, self.title_over(entry))))
        ]
        if everywhere and not inside:
            around = [entry for entry in self.entries(outer) if entry.place < Place.PART]
            inside = [
                entry
                for entry in everywhere
                if any(part.start <= entry.start < part.end for part in around)
            ]
        depth = min((len(entry.parents) for entry in inside), default=0)
        entries = [entry for entry in inside if len(entry.parents) == depth]
        if "|" in self.text:
            for line, _ in list(self._lines_with(outer, as_a_label=True))[-MAX_ENTRIES:]:
                entries += tables.crossing(self.layout, line, outer, inner)
        return entries

    def line_of(self, entry: Entry) -> str:
        """The line in which its value starts, or as much as is near."""
        text = self.layout.text
        start = max(text.rfind("\n", 0, entry.start), entry.start - _LINE_REACH)
        return text[start : min(line_end(text, entry.start), entry.start + _LINE_REACH)].strip()

    def before_on_its_line(self, entry: Entry) -> str:
        near = self.layout.text[max(entry.start - _LINE_REACH, 0) : entry.start]
        return near.rpartition("\n")[2].strip()

    def headings(self) -> Iterator[str]:
        """Those with a value, each name once. Take only a few: each may cost a whole reading."""
        seen = set()
        for label in chain.from_iterable(self._scan_everything().values()):
            is_new = label.is_a_heading and label.offered != "" and label.name not in seen
            if is_new and list(label.read()):
                seen.add(label.name)
                yield label.name

    def title_over(self, entry: Entry) -> str:
        is_a_label = entry.place is Place.OWN and not entry.level
        return title_over(self.layout.prose, entry.start) if is_a_label else ""


def _named(name: Name, labels: Iterable[Label]) -> list[Label]:
    return [label for label in labels if name.is_spelled(label.name)]


def _without_templates(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _TEMPLATE.fullmatch(entry.value)]


def _with_the_score_in_its_name(entry: Entry) -> Entry:
    """In `Novelty (4/5): a first`, what follows the name is only a remark."""
    score = _SCORE_IN_BRACKETS.search(entry.name) if "/" in entry.name else None
    if score is None or entry.is_data or entry.value.replace(".", "").isdigit():
        return entry
    joint = "\n" if entry.place in SECTIONS else " — "
    return replace(entry, value=score[1] + joint + entry.value, name=entry.name[: score.start()])


def _mark_parts(alike: list[Entry]) -> None:
    if len(alike) >= _PARTS and len({loosely(first_line(entry.value)) for entry in alike}) > 1:
        for entry in alike:
            entry.place = Place.PART


def _rank(entry: Entry) -> tuple[int, ...]:
    """Of equals the last is best, but in a row the first cell."""
    order = entry.start if entry.place is Place.ROW else -entry.start
    return entry.place, len(entry.parents), entry.level, order
