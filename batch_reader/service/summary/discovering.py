"""The fields that a sample of the reports suggests, under all their names."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median, mode

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column, Extraction
from batch_reader.service.query.plan import as_mentions
from batch_reader.service.query.spelling import as_column_name
from batch_reader.service.reports.common_names import names_of
from batch_reader.service.reports.entries import SECTIONS, Place
from batch_reader.service.reports.names import Name, name_key
from batch_reader.service.reports.scanner import Report
from batch_reader.service.table.cells import Cell, Cells
from batch_reader.service.table.deciding import decide
from batch_reader.service.text.patterns import Pattern
from batch_reader.service.values.choices.kind import Words
from batch_reader.service.values.choices.sections import after_a_bare_label
from batch_reader.service.values.fields import mentions_in
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.mentions import Mention
from batch_reader.service.values.numbers.kind import Amounts

CONCLUDES = re.compile(
    r"\b(?:overall|final|total (?:score|points|rating)|total$|verdict|decision|recommend\w*"
    r"|conclusion|answer|winner|result|outcome|judge?ment|prediction|signal|action)\b"
    r"|综合|总[分体评]|整体|最终|结论|推荐|建议|答案|结果|决策|総合"
)
MIN_SHARE = 0.1
MAX_NAMES = 4  # Of one field.

_CANDIDATES = 90
_RARE_SHARE = 0.05  # Enough for another name of a field.
_STATED_NAMES = ("answer", "答案")  # Models give these in a sentence more often than as a label.
_REPLY_CHARS, _REPLY_WORDS = 40, 3
_NO_REPLY = re.compile(r"^(?:[#{<|]|```|---)|[:：]")  # A heading, data or a label.
_IN_DOUBLE_BRACKETS = Extraction(
    Column.of(built_in.REPORT), Pattern.compile(r"\[\[([^\[\]]{1,20})\]\]")
)
_IN_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PLACED = 9  # Reports, from which a field's place is judged.
_AGREEMENT = 0.8
_MAX_OVERLAP = 0.1  # Of the reports with another name, which may have both.
_MAX_DISTANCE = 0.25  # Between where two names stand, as a part of their reports.


@dataclass(frozen=True, eq=False)
class Candidate:
    """A field of the sampled reports."""

    names: tuple[Name, ...]
    reports: Sequence[Report]
    is_a_whole_reply = False

    @property
    def name(self) -> str:
        return self.names[0].text

    @property
    def column(self) -> str:
        return "|".join(as_column_name(name.text) for name in self.names)

    @cached_property
    def words(self) -> str:
        """Its name in lower case, with `OverallScore` as two words."""
        return name_key(_IN_CAMEL_CASE.sub(" ", self.name))

    def is_named_like(self, other: "Candidate") -> bool:
        """Whether one name is a part of the other, as `Tier` of `Risk tier`."""
        shorter, longer = sorted((self.words, other.words), key=len)
        return f" {shorter} " in f" {longer} " or (not shorter.isascii() and shorter in longer)

    def mentions_in(self, report: Report) -> tuple[Mention, ...]:
        # Searching sentences for each name would take most of a summary's time.
        found = mentions_in(report, self.names, with_doubtful=self.names[0].key in _STATED_NAMES)
        return tuple(mention for mention in found if mention.where.place is not Place.UNNAMED)

    @cached_property
    def cells(self) -> Cells:
        return decide(list(map(self.mentions_in, with_checkpoints(self.reports, every=5))))

    @cached_property
    def numbers(self) -> list[float]:
        filled = filter(None, self.cells.values) if isinstance(self.kind, Amounts) else ()
        return [number for number, _ in filled]

    @cached_property
    def unit(self) -> str:
        """The commonest unit of its numbers."""
        filled = filter(None, self.cells.values) if isinstance(self.kind, Amounts) else ()
        return str(mode([unit for _, unit in filled] or [""]))

    @property
    def kind(self) -> Kind:
        return self.cells.kind

    @cached_property
    def having(self) -> dict[int, Mention]:
        """The mention that counts, by the report's index."""
        cells: Sequence[Cell] = self.cells.cells or ()
        return {index: cell.mention for index, cell in enumerate(cells) if cell.mention}

    @cached_property
    def keys(self) -> dict[int, Hashable]:
        """What each value is grouped by, by the report's index."""
        filled = ((index, value) for index, value in enumerate(self.cells.values) if value)
        return {index: next(iter(self.kind.keys(value)))[0] for index, value in filled}

    @property
    def share(self) -> float:
        return len(self.having) / len(self.reports)

    @cached_property
    def counts(self) -> Counter[Hashable]:
        return Counter(
            key for index, key in self.keys.items() if not self.having[index].is_unstated
        )

    @cached_property
    def place(self) -> float:
        """Where it usually stands, from 0 at a report's start to 1 at its end."""
        reports = (self.reports[index] for index in list(self.having)[:_PLACED])
        found = ((report.likeliest(self.names), len(report.text)) for report in reports)
        return median([entry.start / length for entry, length in found if entry] or [1])

    @cached_property
    def section(self) -> str:
        """The section in which it usually stands."""
        return mode(mention.where.section for mention in self.having.values())

    @cached_property
    def is_all_that_is_said(self) -> bool:
        """Whether most reports are one line of a word or two, which is its value."""
        if not self.is_a_whole_reply:
            return False
        texts = (self.reports[index].text.strip() for index in self.having)
        bare = sum("\n" not in text and len(text.split()) <= _REPLY_WORDS for text in texts)
        return 2 * bare > len(self.having)

    @property
    def are_sections(self) -> bool:
        sections = sum(
            mention.where.place in (*SECTIONS, Place.TITLED) for mention in self.having.values()
        )
        return 2 * sections > len(self.having)


@dataclass(frozen=True, eq=False)
class WholeReply(Candidate):
    """A reply that is only a letter, a word or a number, as a classifier's is."""

    is_a_whole_reply = True

    @property
    def column(self) -> str:
        return "number(report)" if isinstance(self.kind, Amounts) else "choice(report)"

    def mentions_in(self, report: Report) -> tuple[Mention, ...]:
        (mention,) = mentions = as_mentions(report.text)
        if after_a_bare_label(report.text):  # `Grade: B` has a field, which is the better name.
            return ()
        is_short = len(mention.line) <= _REPLY_CHARS and not _NO_REPLY.search(mention.line)
        return mentions if is_short or len(mention.choice) == 1 else ()


@dataclass(frozen=True, eq=False)
class InDoubleBrackets(Candidate):
    """What a reply puts into double brackets, as a judge does with `[[A]]`."""

    is_a_whole_reply = True

    @property
    def column(self) -> str:
        return f'extract(report, "{_IN_DOUBLE_BRACKETS.pattern.text}")'

    def mentions_in(self, report: Report) -> tuple[Mention, ...]:
        return _IN_DOUBLE_BRACKETS(report.text) if "[[" in report.text else ()


def candidates_in(reports: Sequence[Report]) -> list[Candidate]:
    """Every field that more than a few of the reports have, the commonest first."""
    counts = names_of(with_checkpoints(reports, every=1))
    rare = max(_RARE_SHARE * len(reports), min(2, len(reports)))
    spellings = [name for name, count in counts.items() if count >= rare][:_CANDIDATES]
    stated = [name for name in _STATED_NAMES if name not in map(name_key, spellings)]
    candidates = [Candidate((Name(spelling),), reports) for spelling in (*spellings, *stated)]
    unnamed = (
        WholeReply((Name("report"),), reports),
        InDoubleBrackets((Name("marked answer"),), reports),
    )
    candidates += (candidate for candidate in unnamed if 2 * len(candidate.keys) > len(reports))
    found = [candidate for candidate in candidates if len(candidate.having) >= max(rare, 1)]
    return sorted(found, key=lambda candidate: -len(candidate.having))


def joined(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each takes in the later ones that are other names for it. Rare ones are left out."""
    fields, rest = list[Candidate](), list(candidates)
    while rest:
        field, *rest = rest
        for other in list(rest):
            if _is_the_same(field, other):
                rest.remove(other)
                adds_values = other.keys.keys() - field.having.keys()
                if adds_values and len(field.names) < MAX_NAMES:
                    field = Candidate((*field.names, *other.names), field.reports)
        if field.share >= MIN_SHARE:
            fields.append(field)
    return fields


def _is_the_same(field: Candidate, other: Candidate) -> bool:
    """Only names that are alike, that both conclude, or that are in two scripts can be."""
    ours, theirs = field.names[0].spelling.core, other.names[0].spelling.core
    are_related = ours == theirs or field.is_named_like(other)
    is_a_translation = ours.isascii() != theirs.isascii()
    both_conclude = CONCLUDES.search(field.words) and CONCLUDES.search(other.words)
    if field.is_a_whole_reply or other.is_a_whole_reply:
        return False
    if not (are_related or is_a_translation or both_conclude):
        return False
    are_prose = all(one.are_sections and not one.kind.is_checked for one in (field, other))
    are_alike = field.kind.is_like(other.kind) and field.kind.description == other.kind.description
    if not (are_prose or are_alike):
        return False
    both = field.keys.keys() & other.keys.keys()
    if len(both) > _MAX_OVERLAP * len(other.keys):
        agreeing = sum(field.keys[index] == other.keys[index] for index in both)
        return (are_related or field.kind.is_checked) and agreeing >= _AGREEMENT * len(both)
    # No report has both, so they must stand in like places.
    if field.are_sections != other.are_sections or abs(field.place - other.place) > _MAX_DISTANCE:
        return False
    shares_values = field.counts.keys() & other.counts.keys()
    if isinstance(field.kind, Words) and (shares_values or field.kind.scale):
        return True
    return ours == theirs or bool(both_conclude and _is_last(field) and _is_last(other))


def _is_last(candidate: Candidate) -> bool:
    return candidate.are_sections and candidate.place > 1 - _MAX_DISTANCE
