"""The one validated query, which every list, search, table and export carries."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from batch_reader.service import arguments
from batch_reader.service.columns.built_in import DEFAULT_COLUMNS, Column, Kind
from batch_reader.service.columns.comparing import as_text
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language import aggregates, conditions
from batch_reader.service.language.aggregates import ITEMS, Aggregate
from batch_reader.service.language.conditions import Condition, InGroups
from batch_reader.service.language.naming import Namer
from batch_reader.service.reports.phrases import Phrase

PASSAGE_CHARS_BEFORE = 60
PASSAGE_CHARS_AFTER = 140

_SORT = re.compile(
    r"(?P<sign>[-+−]?)\s*(?P<name>.*?)(?: (?P<way>asc|desc)(?:ending)?)?", re.I | re.S
)


@dataclass(frozen=True, kw_only=True)
class Query:
    given: Mapping[str, Any]  # The clean arguments that were not left out.
    conditions: tuple[Condition, ...]
    groups: tuple[InGroups, ...]
    shown: tuple[Column, ...]  # The columns of a row, or what the groups are formed by.
    aggregates: tuple[Aggregate, ...] | None  # None unless the rows are groups.
    sort: Column | Aggregate | None  # None for position, or for groups their size.
    descending: bool
    spellings: Mapping[str, str]  # From a heading to how a query names that column.

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Query":
        """From the arguments in `arguments.TABLE`, as they were typed."""
        clean = {name: it for name, it in arguments.parse_all(arguments.TABLE, given).items() if it}
        namer = Namer(has_baseline=arguments.BASELINE.name in clean)
        tests = list(_conditions(clean, namer))
        shown, totals = _columns(clean, namer)
        sort, descending = _sort(clean.get("sort"), namer, shown, grouped=totals is not None)
        if totals is not None and isinstance(sort, Aggregate) and sort not in totals:
            totals.append(sort)
        return cls(
            given=clean,
            conditions=tuple(each for each in tests if isinstance(each, Condition)),
            groups=tuple(each for each in tests if isinstance(each, InGroups)),
            shown=tuple(shown),
            aggregates=None if totals is None else tuple(totals),
            sort=sort,
            descending=descending,
            spellings=namer.spellings,
        )

    @property
    def baseline_batch_id(self) -> str | None:
        return self.given.get(arguments.BASELINE.name)

    @property
    def is_grouped(self) -> bool:
        return self.aggregates is not None

    @property
    def headings(self) -> tuple[str, ...]:
        names = tuple(column.name for column in self.shown)
        if self.aggregates is None:
            return names
        return (*names, ITEMS, *(each.name for each in self.aggregates))

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """What its conditions look for."""
        return tuple(phrase for condition in self.conditions for phrase in condition.phrases)

    @property
    def named_columns(self) -> list[Column]:
        named = [column for condition in self.conditions for column in condition.columns]
        named += [*self.shown, *(each.column for each in self.aggregates or ())]
        return list(dict.fromkeys([*named, self.sort] if isinstance(self.sort, Column) else named))

    @property
    def key(self) -> Hashable:
        return tuple(self.given.items())


def _conditions(clean: Mapping[str, Any], namer: Namer) -> Iterator[Condition | InGroups]:
    for each in arguments.SHORTHANDS:
        if each.name in clean:
            yield conditions.shorthand(each.name, clean[each.name])
    for text in clean.get("where", ()):
        condition = conditions.parse(text, namer)
        if namer.match is None and isinstance(condition, Condition) and condition.phrases:
            found = partial(passage, condition.phrases)
            namer.match = Column("match", Kind.NAME, condition.columns, found)
        yield condition


def passage(phrases: Sequence[Phrase], *values: Any) -> str | None:
    for text in map(as_text, values):
        if spans := list(filter(None, (next(phrase.spans(text), None) for phrase in phrases))):
            start, end = min(spans)
            start, end = max(0, start - PASSAGE_CHARS_BEFORE), end + PASSAGE_CHARS_AFTER
            return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
    return None


def _columns(clean: Mapping[str, Any], namer: Namer) -> tuple[list[Column], list[Aggregate] | None]:
    keys = list(dict.fromkeys(namer.column(text, "group_by") for text in clean.get("group_by", ())))
    asked = clean.get("columns", ())
    wanted = [
        aggregates.parse(text, namer, "columns") or namer.column(text, "columns")
        for text in asked
        if not aggregates.is_a_count(text, grouped=bool(keys))
    ]
    plain = [each for each in dict.fromkeys(wanted) if isinstance(each, Column)]
    totals = [each for each in dict.fromkeys(wanted) if isinstance(each, Aggregate)]
    if not keys and not totals and len(wanted) == len(asked):
        return plain or list(DEFAULT_COLUMNS), None
    if stray := next((column for column in plain if column not in keys), None):
        raise InvalidRequest(
            "columns",
            "only sum(), mean(), min() or max() when rows are grouped, such as mean(total_tokens). "
            f"Leave out {stray.name[:60]}, or add it to group_by",
        )
    return keys, totals


def _sort(
    text: str | None, namer: Namer, shown: Sequence[Column], *, grouped: bool
) -> tuple[Column | Aggregate | None, bool]:
    if text is None or (order := _SORT.fullmatch(text)) is None:
        return None, grouped
    name = order["name"].strip()
    descending = order["sign"] in ("-", "−") or (order["way"] or "").lower() == "desc"
    if grouped and aggregates.is_a_count(name, grouped=True):
        return None, descending
    if len(arguments.COLUMNS.parse(name)) > 1:
        raise arguments.SORT.refusal()
    by = aggregates.parse(name, namer, "sort") or namer.column(name, "sort")
    if grouped and isinstance(by, Column) and by not in shown:
        raise InvalidRequest("sort", "items, a group_by column or a total such as -mean(seconds)")
    if not grouped and isinstance(by, Aggregate):
        raise InvalidRequest("sort", "a plain column unless group_by is given, such as -seconds")
    return by, descending
