"""Finding the places where a report gives a name a value."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from msgspec.structs import replace

from batch_reader.service.reports.finders import (
    bare_headings,
    keys,
    labels,
    other_labels,
    sections,
    statements,
    tables,
    tags,
)
from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder, Place
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.names import Name, name_key, spelling_of
from batch_reader.service.text.emphasis import opening_in_bold
from batch_reader.service.values.choices.reading import may_repeat_its_subject, without_its_subject
from batch_reader.service.values.mentions import KEPT_CHARS, Mention, Setting, Where, mention_of

USUAL = [keys.KEY, labels.LABEL, tags.TAG]
# These cost more, and are tried where the usual ones find nothing that fits.
FURTHER = [
    sections.HEADING,
    keys.KEY_IN_PROSE,
    other_labels.BRACKETED_LABEL,
    other_labels.LABEL_IN_MID_LINE,
    tables.TABLE_CELL,
    other_labels.DASHED_LABEL,
    bare_headings.BARE_HEADING,
]

_MAX_NAMES = 300  # Of each finder, when a report's names are listed.
_LINE_REACH = 250  # On either side of a value, since a whole report may be one line.
_BEFORE_A_NAME = re.compile(r"^[\s*_`•◦▪–—]+")
_REVISES = re.compile(r"\b(?:final|revised|corrected)\b|最终|修正")
_TEMPLATE = re.compile(
    r"""< (?!https?:|[\ =]?[\d.]++\ ?>) [^<>\n]{1,80}+ > (?:\ ?/\ ?\d++)?
    | \[ (?: (?:insert|your|enter)\ [^\[\]\n]{1,80}+ | \d++\ ?(?:-|to)\ ?\d++ | x++ ) \]
    | \{\{? \ ?[a-z_]++\ ? \}\}? | x{1,2}(?:\.x)?\ ?/\ ?\d++ | \.{3} | _{2,}""",
    re.VERBOSE | re.IGNORECASE,
)


class Report:
    """Parsed only around the names that are asked for, since a batch has thousands."""

    def __init__(self, text: str, *, key: str = "", is_cut: bool = False) -> None:
        self.text = text
        self._key = key
        self._is_cut = is_cut
        self._parsed: Layout | None = None
        self._everywhere: dict[Name, list[Find]] = {}  # Many paths end in the same name.

    @property
    def _layout(self) -> Layout:
        if self._parsed is None:  # `cached_property` takes a lock, which all threads share.
            self._parsed = Layout(self.text)
        return self._parsed

    def mentions(self, names: Sequence[Name], *, thorough: bool = False) -> tuple[Mention, ...]:
        """What the report says under these names. Unless `thorough`, only in the best places."""
        mentions: tuple[Mention, ...] = ()
        for index, name in enumerate(names):
            if not thorough and any(mention.where.place < Place.PART for mention in mentions):
                break
            mentions += self._mentions(self.finds(name, thorough=thorough), name, index)
        return mentions

    def finds(self, name: Name, *, thorough: bool = False) -> list[Find]:
        """The last one in the report comes first."""
        finds = self._found_by(USUAL, name)
        if len(finds) == 1 and not thorough and finds[0].place is Place.OWN:
            return finds
        if thorough or not any(find.place < Place.HEADING for find in finds):
            finds += self._found_by(FURTHER, name)
        if not finds and name.path:
            finds = self._nested(*name.path)
        if thorough or not finds:
            finds += self._found_by([statements.STATEMENT], name)
        return sorted(finds, key=lambda find: -find.start)

    def texts(self, names: Sequence[Name]) -> dict[int, str]:
        """The whole values, by the digest that a mention of a long one has."""
        finds = (find for name in names for find in self.finds(name, thorough=True))
        return {hash(value): value for value in map(_value_of, finds) if len(value) > KEPT_CHARS}

    def lines(self, names: Sequence[Name]) -> tuple[tuple[tuple[str, Place], str], ...]:
        """For each mention's text and place, the line that it starts in. The best comes last."""
        text, lines = self._layout.text, []
        for name in reversed(names):
            for find in reversed(self.finds(name, thorough=True)):
                start = max(text.rfind("\n", 0, find.start), find.start - _LINE_REACH)
                line = text[start : min(line_end(text, find.start), find.start + _LINE_REACH)]
                lines.append(((mention_of(_value_of(find)).text, find.place), line.strip()))
        return tuple(lines)

    def find(self, names: Sequence[Name]) -> Find | None:
        """The likeliest place, judged from this report alone. Its offsets are the report's."""

        def rank(pair: tuple[int, Find]) -> tuple[int, ...]:
            index, find = pair
            return (
                find.place >= Place.PART,
                index,
                find.place,
                find.place is Place.ROW and find.start,
            )

        finds = [
            (index, find)
            for index, name in enumerate(names)
            for find in self.finds(name)
            if find.place < Place.SENTENCE
        ]
        if not finds:
            return None
        _, best = min(finds, key=rank)
        return best._replace(value=_value_of(best), start=best.start - 1, end=best.end - 1)

    def names(self) -> Iterator[str]:
        """As it spells them."""
        return self._names_of([*USUAL, *FURTHER])

    def headings(self) -> Iterator[str]:
        return self._names_of([sections.HEADING, bare_headings.BARE_HEADING])

    def _names_of(self, finders: Iterable[Finder]) -> Iterator[str]:
        for finder in finders:
            for name in islice(finder.names(self._layout), _MAX_NAMES):
                yield _BEFORE_A_NAME.sub("", name).rstrip(" \t*_`:：")

    def _found_by(self, finders: Iterable[Finder], name: Name) -> list[Find]:
        layout, finds = self._layout, []
        for finder in finders:
            if finder.needs in layout.text:
                for find in islice(finder.finds(layout, name), MAX_FINDS):
                    if not _TEMPLATE.fullmatch(find.value):
                        finds.append(find)
        return finds

    def _nested(self, outer: Name, inner: Name) -> list[Find]:
        """B inside A, and of those the least deep."""
        if inner not in self._everywhere:
            self._everywhere[inner] = self._found_by([*USUAL, *FURTHER], inner)
        inside = [
            find
            for find in self._everywhere[inner]
            if any(map(outer.is_spelled, (*find.parents, self._title_over(find))))
        ]
        if self._everywhere[inner] and not inside:
            around = [find for find in self.finds(outer, thorough=True) if find.place < Place.PART]
            inside = [
                find
                for find in self._everywhere[inner]
                if any(part.start <= find.start < part.end for part in around)
            ]
        depth = min((len(find.parents) for find in inside), default=0)
        least_deep = [find for find in inside if len(find.parents) == depth]
        return [*tables.crossing(self._layout, outer, inner), *least_deep]

    def _title_over(self, find: Find) -> str:
        return labels.title_over(self._layout.prose, find.start) if find.place is Place.OWN else ""

    def _mentions(self, finds: Sequence[Find], name: Name, index: int) -> tuple[Mention, ...]:
        if len(finds) == 1:
            _, section = sections.section_of(self._layout, finds[0], is_alone=True)
            return (self._mention(finds[0], name, index, section),)
        headings: dict[str, int] = {}
        mentions = []
        titles = list(map(self._title_over, finds))
        are_rivals = len(set(titles) - {""}) > 1  # As under `Plan A:` and `Plan B:`.
        for find, title in zip(finds, titles, strict=True):
            offset, section = sections.section_of(self._layout, find, is_alone=False)
            if headings.setdefault(section, offset) != offset:  # Another heading of the same name.
                section = f"{section} {offset}"
            if are_rivals:
                section = f"{section} {name_key(title)}".strip()
            mentions.append(self._mention(find, name, index, section))
        return tuple(mentions)

    def _mention(self, find: Find, name: Name, index: int, section: str) -> Mention:
        where, bracket = _where(name.text, index, section, find.place, find.label, find.parents)
        is_cut = self._is_cut and self._runs_to_the_end(find)
        text = self._layout.text
        setting = Setting(
            name=f"{name.key} {name_key(find.label)}",
            beside=f"{bracket} {find.header}",
            bold=opening_in_bold(text[find.start : min(find.end, find.start + _LINE_REACH)]),
            is_inline=bool(text[text.rfind("\n", 0, find.start) : find.start].strip(' \n>"')),
            is_cut=is_cut,
        )
        mention = mention_of(_value_of(find), where, setting)
        if may_repeat_its_subject(mention.choice):
            heading = re.search(r"\n#.*", text)
            subject = f"{self._key} {heading[0] if heading else ''}"
            return replace(mention, choice=without_its_subject(mention.choice, subject))
        return mention

    def _runs_to_the_end(self, find: Find) -> bool:
        """Whether its first line does."""
        text = self._layout.text
        return text.find("\n", find.start) < 0 and not text[find.end :].strip()


@lru_cache(maxsize=1_024)
def _where(
    name: str, index: int, section: str, place: Place, label: str, parents: tuple[str, ...]
) -> tuple[Where, str]:
    """And the label's bracket."""
    asked, written = spelling_of(name), spelling_of(label)
    qualifier = "" if asked.bracket else written.bracket
    where = Where(
        place=place,
        name=index,
        section=" / ".join(filter(None, [section, *map(name_key, parents), qualifier])),
        is_final=written.prefix != asked.prefix,
        is_qualified=bool(qualifier),
        depth=len(parents),
        is_revised=not asked.prefix and bool(_REVISES.search(section)),
    )
    return where, written.bracket


def _value_of(find: Find) -> str:
    return find.value.replace("\r\n", "\n")
