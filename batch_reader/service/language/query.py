"""The one validated query, which every list, search, table and export carries."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from batch_reader.service import arguments
from batch_reader.service.arguments.splitting import split
from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import Column
from batch_reader.service.columns.kinds import NAME, Kind, as_text
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language import aggregates, conditions, naming
from batch_reader.service.language.aggregates import ITEMS, Aggregate
from batch_reader.service.language.comparisons import Comparison
from batch_reader.service.language.conditions import Condition
from batch_reader.service.language.naming import Namer
from batch_reader.service.reports.passages import passage
from batch_reader.service.reports.phrases import Phrase

_SORT = re.compile(
    r"(?P<sign>[-+−]?)\s*(?P<name>.*?)(?: (?P<way>asc|desc)(?:ending)?)?", re.I | re.S
)


class Order(NamedTuple):
    """A `sort` argument, as it was typed."""

    name: str
    descending: bool

    @classmethod
    def parse(cls, text: str) -> "Order":
        order = _SORT.fullmatch(text)
        assert order is not None  # noqa: S101 - every text matches
        descending = order["sign"] in ("-", "−") or (order["way"] or "").lower() == "desc"
        return cls(order["name"].strip(), descending)


def can_sort(sort: str, group_by: Sequence[str], *, grouped: bool) -> bool:
    """Whether it names something that such rows have."""
    name = Order.parse(sort).name
    if aggregates.is_a_total(name) or aggregates.is_a_count(name, grouped=True):
        return grouped
    namer = Namer(has_baseline=True)
    return not grouped or namer.column(name, "sort") in [
        namer.column(it, "group_by") for it in group_by
    ]


@dataclass(frozen=True, kw_only=True)
class Query:
    given: Mapping[str, Any]  # The clean arguments that were not left out.
    conditions: tuple[Condition, ...]
    shown: tuple[Column, ...]  # The columns of a row, or what the groups are formed by.
    aggregates: tuple[Aggregate, ...] | None  # None unless the rows are groups.
    sort: Column | Aggregate | None  # None for position, or for groups their size.
    descending: bool
    sample: int
    namer: Namer

    @classmethod
    def parse(cls, given: Mapping[str, Any], answers: Kind | None = None) -> "Query":
        """From the arguments in `arguments.TABLE`, as they were typed.

        With `answers`, a model is asked about each report, and its answers are of that kind.
        """
        clean = {name: it for name, it in arguments.parse_all(arguments.TABLE, given).items() if it}
        namer = Namer(has_baseline=arguments.BASELINE.name in clean, answers=answers)
        tests = tuple(_conditions(clean, namer))
        shown, totals = _columns(clean, namer)
        if totals is None and not shown:
            asked = (built_in.ITEM_KEY.name, naming.ANSWER, naming.QUOTE)
            shown = (
                [namer.column(it, "columns") for it in asked]
                if answers
                else [*built_in.DEFAULT_COLUMNS]
            )
        sort, descending = _sort(clean.get("sort"), namer, shown, grouped=totals is not None)
        if totals is not None and isinstance(sort, Aggregate) and sort not in totals:
            totals.append(sort)
        return cls(
            given=clean,
            conditions=tests,
            shown=tuple(shown),
            aggregates=None if totals is None else tuple(totals),
            sort=sort,
            descending=descending,
            sample=clean.get("sample", 0),
            namer=namer,
        )

    def with_the_match(self) -> "Query":
        match = self.namer.match
        if match is None or match in self.shown or self.is_grouped:
            return self
        return replace(self, shown=(*self.shown, match))

    @property
    def baseline_batch_id(self) -> str | None:
        return self.given.get(arguments.BASELINE.name)

    @property
    def is_grouped(self) -> bool:
        return self.aggregates is not None

    @cached_property
    def headings(self) -> tuple[str, ...]:
        """No two are the same, since they are the keys of a row."""
        totals = [] if self.aggregates is None else [ITEMS, *(it.name for it in self.aggregates)]
        names: list[str] = []
        for column in self.shown:
            name = column.name
            while name in names or name in totals:
                name = f"report.{name}"
            names.append(name)
        return (*names, *totals)

    @property
    def spellings(self) -> tuple[str, ...]:
        """For each heading, how a query names that column."""
        spelled = self.namer.spellings
        totals = (f"{it.function.name}({spelled[it.column]})" for it in self.aggregates or ())
        names = [spelled.get(column, column.name) for column in self.shown]
        if not self.is_grouped:
            return tuple(names)
        own = (f"report.{it}" if aggregates.is_a_count(it, grouped=True) else it for it in names)
        return (*own, ITEMS, *totals)

    @property
    def sorted_index(self) -> int | None:
        """Of the heading that the rows are sorted by, if they show it."""
        if self.aggregates is not None and not isinstance(self.sort, Column):
            return len(self.shown) + (1 + self.aggregates.index(self.sort) if self.sort else 0)
        by = self.sort or built_in.POSITION
        return self.shown.index(by) if by in self.shown else None

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [each for condition in self.conditions for each in condition.comparisons]

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """What its conditions look for."""
        return tuple(phrase for comparison in self.comparisons for phrase in comparison.phrases)

    @cached_property
    def named_columns(self) -> list[Column]:
        named = [column for comparison in self.comparisons for column in comparison.subjects]
        named += [*self.shown, *(each.column for each in self.aggregates or ())]
        return list(dict.fromkeys([*named, self.sort] if isinstance(self.sort, Column) else named))

    @property
    def key(self) -> Hashable:
        """The same for queries that select alike and have the same notes."""
        if self.is_grouped:
            return tuple(self.given.items())
        with_notes = frozenset(it.name for it in self.shown if it.found or it.read_from)
        return with_notes, tuple(each for each in self.given.items() if each[0] != "columns")


def _conditions(clean: Mapping[str, Any], namer: Namer) -> Iterator[Condition]:
    for each in arguments.SHORTHANDS:
        if each.name in clean:
            yield conditions.shorthand(each.name, clean[each.name])
    for text in clean.get("where", ()):
        for condition in conditions.parse(text, namer):
            if namer.match is None:
                namer.match = _match_column([it for it in condition.comparisons if it.phrases])
            yield condition


def _match_column(searches: Sequence[Comparison]) -> Column | None:
    if not searches:
        return None
    phrases = [phrase for search in searches for phrase in search.phrases]
    searched = tuple(dict.fromkeys(column for search in searches for column in search.subjects))
    return Column(naming.MATCH, NAME, searched, lambda *it: passage(phrases, map(as_text, it)))


def _columns(clean: Mapping[str, Any], namer: Namer) -> tuple[list[Column], list[Aggregate] | None]:
    if any(map(aggregates.is_a_total, clean.get("group_by", ()))):
        raise InvalidRequest("group_by", "plain or typed columns. A total belongs in columns")
    keys = list(dict.fromkeys(namer.column(text, "group_by") for text in clean.get("group_by", ())))
    asked = clean.get("columns", ())
    wanted = [
        aggregates.parse(text, namer, "columns") or namer.column(text, "columns")
        for text in asked
        if not aggregates.is_a_count(text, grouped=bool(keys))
    ]
    plain = [each for each in dict.fromkeys(wanted) if isinstance(each, Column)]
    totals = [each for each in dict.fromkeys(wanted) if isinstance(each, Aggregate)]
    costly = [it for it in plain if (it.in_baseline or it) not in (*built_in.BUILT_IN, namer.match)]
    if len(costly) + len(totals) > arguments.COLUMNS.most:
        raise InvalidRequest("columns", f"at most {arguments.COLUMNS.most}, beside built-in ones")
    if not keys and not totals and len(wanted) == len(asked):
        return plain, None
    if stray := next((column for column in plain if column not in keys), None):
        raise InvalidRequest(
            "columns",
            f"only {aggregates.listed()} when rows are grouped",
            f"Leave out {stray.name[:60]}, or add it to group_by",
        )
    return keys, totals


def _sort(
    text: str | None, namer: Namer, shown: Sequence[Column], *, grouped: bool
) -> tuple[Column | Aggregate | None, bool]:
    if text is None:
        return None, grouped
    name, descending = Order.parse(text)
    if grouped and aggregates.is_a_count(name, grouped=True):
        return None, descending
    if len(split(name, ",")) > 1:
        raise arguments.SORT.refusal()
    by = aggregates.parse(name, namer, "sort") or namer.column(name, "sort")
    if grouped and isinstance(by, Column) and by not in shown:
        raise InvalidRequest("sort", "items, a group_by column or a total such as -mean(seconds)")
    if not grouped and isinstance(by, Aggregate):
        raise InvalidRequest("sort", "a plain column unless group_by is given, such as -seconds")
    return by, descending
