"""From a column's name, as it was typed, to the column."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

from batch_reader.service.arguments.splitting import is_quoted, outline, split, unquoted
from batch_reader.service.errors import InvalidRequest, Unfit
from batch_reader.service.query import built_in, functions
from batch_reader.service.query.functions import OPENING, Function
from batch_reader.service.query.stored import BuiltIn
from batch_reader.service.reports.names import Name, name_key
from batch_reader.service.text.patterns import Pattern
from batch_reader.service.text.shortening import clipped
from batch_reader.service.text.wrapping import MAX_COMPARED_CHARS
from batch_reader.service.values.mentions import Mention, mention_of

MATCH, TEXT, GROUP = SPECIAL = ("match", "text", "group")  # Each has a meaning of its own.
PREFIX = re.compile(r"\s*(baseline|report)\.(?=\s*\S)", re.IGNORECASE)

_OF_A_REPLY = {column.name: column for column in (built_in.ANSWER, built_in.QUOTE)}
_BASELINE_ANYWHERE = re.compile(r"(?<![\w.])baseline\.\s*\S", re.IGNORECASE)
_AS = re.compile(r"(?<=\S) ++as ++(?=\S)", re.IGNORECASE)
_MAX_ALTERNATIVES = 10


@dataclass(frozen=True)
class Extraction:
    """`extract(X, "PATTERN")`: what a pattern finds in a column's text. It counts as a field."""

    column: "Column"
    pattern: Pattern

    def __call__(self, text: str) -> tuple[Mention, ...]:
        try:
            found = self.pattern.last_in(text)
        except Unfit as why:
            cause = f"In `{self.pattern.text[:80]}`, {why}"
            raise InvalidRequest("the pattern of extract", "quicker", cause) from None
        return (mention_of(clipped(found, MAX_COMPARED_CHARS), keep_whole=True),) if found else ()


@dataclass(frozen=True)
class Column:
    """Two are equal if they have the same cells."""

    sources: tuple[BuiltIn | Name | Extraction, ...]  # The first that an item has gives its value.
    in_baseline: bool = False
    function: Function | None = None
    name: str = field(default="", compare=False)  # As a heading or a note calls it.
    spelling: str = field(default="", compare=False)  # As a query does.

    @classmethod
    def of(cls, source: BuiltIn) -> Self:
        return cls((source,), name=source.name, spelling=source.name)

    def read_as(self, function: Function | None) -> Self:
        return replace(self, function=function)

    @property
    def built_in(self) -> BuiltIn | None:
        """The one that it shows unchanged."""
        first, *others = self.sources
        return first if isinstance(first, BuiltIn) and not (others or self.function) else None

    @property
    def names(self) -> tuple[Name, ...]:
        """Those that it looks for in the reports."""
        return tuple(source for source in self.sources if isinstance(source, Name))

    @property
    def reads_reports(self) -> bool:
        if self.names or any(source.column.reads_reports for source in self.extractions):
            return True
        stored = (source for source in self.sources if isinstance(source, BuiltIn))
        return any(built_in.REPORT in (source, *source.needs) for source in stored)

    @property
    def extractions(self) -> tuple[Extraction, ...]:
        return tuple(source for source in self.sources if isinstance(source, Extraction))

    @property
    def is_a_field(self) -> bool:
        """Whether its values are looked for in a text, and so may be missing."""
        return bool(self.names or self.extractions)

    @property
    def can_be_filled(self) -> bool:
        """Whether it is a field of this batch, and no mere part of one."""
        is_a_part = self.function and self.function.name in ("unit", "domains", "part")
        return len(self.names) == len(self.sources) and not (self.in_baseline or is_a_part)

    @property
    def needs_an_answer(self) -> bool:
        if any(source.column.needs_an_answer for source in self.extractions):
            return True
        return any(source in _OF_A_REPLY.values() for source in self.sources)


@dataclass
class Namer:
    """Reads the names of one query."""

    has_baseline: bool = False
    asks: bool = False  # A model is asked about each report.
    # Words that are taken for a built-in column or for `X as Name`, but may be a report's label.
    # Each with its argument and the way to say either.
    ambiguous_names: dict[str, tuple[str, str]] = field(default_factory=dict)

    def column(self, text: str, argument: str) -> Column:
        text = text.strip()
        if is_quoted(text) and is_baselines(unquoted(text)):
            text = unquoted(text)
        try:
            function, inner = None, without(text, "baseline")
            if not _is_an_extraction(inner):
                function, inner = functions.parse(inner)
        except Unfit as why:
            raise InvalidRequest(argument, "valid columns", f"In `{text[:80]}`, {why}") from None
        of_a_pattern = OPENING.sub("", inner, count=1) if _is_an_extraction(inner) else ""
        in_baseline = any(map(is_baselines, (text, inner, of_a_pattern)))
        if in_baseline and not self.has_baseline:
            raise InvalidRequest("baseline_batch_id", f"given, since {argument} has {text[:60]}")
        parts = [without(part, "baseline") if in_baseline else part for part in alternatives(inner)]
        if any(OPENING.match(part) and not _is_an_extraction(part) for part in parts):
            raise InvalidRequest(argument, "one function around plain names, such as number(A|B)")
        _require_names(parts, argument)
        sources = tuple(self._source(part, argument, in_baseline=in_baseline) for part in parts)
        column = Column(sources, in_baseline, function, text, text)
        if in_baseline and column.needs_an_answer:
            raise InvalidRequest(argument, f"without {text}: the baseline is not asked")
        if built_in.MATCH in sources and (in_baseline or not column.built_in):
            raise InvalidRequest(argument, _why_not(MATCH))
        if function or len(parts) > 1 or column.extractions:
            return column
        name = column.built_in.name if column.built_in else unquoted(parts[0])
        return replace(column, name=f"baseline.{name}" if in_baseline else name)

    def counted(self, text: str, argument: str) -> Column:
        """One that stands in a condition, a group, an order or a total."""
        column = self.column(text, argument)
        if column.built_in is built_in.MATCH:
            raise InvalidRequest(argument, _why_not(MATCH))
        return column

    def _source(
        self, text: str, argument: str, *, in_baseline: bool = False
    ) -> BuiltIn | Name | Extraction:
        if _is_an_extraction(text):
            return self._extraction(text, argument)
        key = name_key(unquoted(text))
        if key in (TEXT, GROUP) and not in_baseline:  # A table of labels often has such a column.
            raise InvalidRequest(argument, _why_not(key))
        known = built_in.BY_KEY | {MATCH: built_in.MATCH} | (_OF_A_REPLY if self.asks else {})
        if key not in known:
            return Name(unquoted(without(text, "report")))
        if key in built_in.BY_KEY and unquoted(text) != known[key].name:
            either = f"{known[key].name} for the built-in column, or report.{text} for that"
            self.ambiguous_names[unquoted(text)] = argument, either
        return known[key]

    def _extraction(self, text: str, argument: str) -> Extraction:
        try:
            function, inner = functions.parse(text)
            if function is None or OPENING.match(inner):
                raise Unfit("extract takes a plain name first, such as report")
            pattern = Pattern.compile(*function.arguments)
        except Unfit as why:
            raise InvalidRequest(argument, "valid columns", f"In `{text[:80]}`, {why}") from None
        return Extraction(replace(self.counted(inner, argument), in_baseline=False), pattern)


def _is_an_extraction(text: str) -> bool:
    return text.lower().startswith("extract(")


def alternatives(text: str) -> list[str]:
    return split(text, "|", OPENING)


def report_names(text: str, argument: str) -> tuple[Name, ...]:
    """The names in `Conclusion|结论`."""
    parts = alternatives(text)
    _require_names(parts, argument)
    return tuple(Name(unquoted(without(part, "report"))) for part in parts)


def without_heading(text: str) -> tuple[str, str | None]:
    """The X and the Name of `X as Name`."""
    joints = list(_AS.finditer(outline(text)))
    if not joints:
        return text, None
    return text[: joints[-1].start()], unquoted(text[joints[-1].end() :])


def is_baselines(text: str) -> bool:
    return without(text, "baseline") != text


def names_the_baseline(text: str) -> bool:
    """Also inside a function, a total or a condition."""
    return bool(_BASELINE_ANYWHERE.search(text))


def without(text: str, prefix: str) -> str:
    match = PREFIX.match(text)
    return text[match.end() :].strip() if match and match[1].lower() == prefix else text


def _require_names(parts: list[str], argument: str) -> None:
    keys = [name_key(unquoted(without(part, "report"))) for part in parts]
    if len(keys) > _MAX_ALTERNATIVES or not all(keys):
        raise InvalidRequest(
            argument,
            f"named by words, with at most {_MAX_ALTERNATIVES} around |, such as Conclusion|结论. "
            f"Got: {'|'.join(parts)[:60]}",
        )


def _why_not(special: str) -> str:
    if special == MATCH:
        use = "without match, which is only shown, beside a condition with contains or has word"
    else:
        use = f"without {special}, which serves only in a condition"
    return f"{use}. For a label of that name in the reports, write report.{special}"
