"""The one validated query, which every list, search, table and export carries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from batch_reader.service import arguments
from batch_reader.service.arguments.splitting import is_quoted, split
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.query import aggregates, built_in, conditions
from batch_reader.service.query.aggregates import ITEMS, Aggregate
from batch_reader.service.query.columns import Column, Namer, without_heading
from batch_reader.service.query.comparisons import Comparison
from batch_reader.service.query.conditions import Condition
from batch_reader.service.query.operators import BY_NAME, EQUALS, STARTS_WITH
from batch_reader.service.text.phrases import Phrase

MATCH = Column.of(built_in.MATCH)

_WITH_AN_ANSWER = (built_in.ITEM_KEY, built_in.ANSWER, built_in.QUOTE)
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
    keys = [namer.column(text, "group_by") for text in group_by]
    return not grouped or namer.column(name, "sort") in keys


@dataclass(frozen=True, kw_only=True)
class Query:
    given: Mapping[str, Any]  # The clean arguments that were not left out.
    conditions: tuple[Condition, ...]
    shown: tuple[Column, ...]  # The columns of a row, or what the groups are formed by.
    aggregates: tuple[Aggregate, ...] | None  # None unless the rows are groups.
    sort: Column | Aggregate | None  # None for position, or for groups their size.
    descending: bool
    sample: int
    asks: bool  # A model is asked about each report.
    renamed: Mapping[Column | Aggregate, str]  # By `X as Name`.
    ambiguous_names: Mapping[str, tuple[str, str]]  # As `Namer` has them.

    @classmethod
    def parse(cls, given: Mapping[str, Any], *, asks: bool = False) -> "Query":
        """From the arguments in `arguments.TABLE`, as they were typed."""
        parsed = arguments.parse_all(arguments.TABLE, given)
        clean = {name: value for name, value in parsed.items() if value}
        namer = Namer(has_baseline=arguments.BASELINE.name in clean, asks=asks)
        tests = tuple(_conditions(clean, namer))
        renamed: dict[Column | Aggregate, str] = {}
        shown, totals = _columns(clean, namer, renamed)
        if totals is None and not shown:
            shown = list(map(Column.of, _WITH_AN_ANSWER if asks else built_in.DEFAULT_COLUMNS))
        sort, descending = _sort(clean.get("sort"), namer, renamed, grouped=totals is not None)
        if totals is not None and isinstance(sort, Column) and sort not in shown:
            raise InvalidRequest(
                "sort", "items, a group_by column or a total such as -mean(seconds)"
            )
        if totals is not None and isinstance(sort, Aggregate) and sort not in totals:
            totals.append(sort)
        query = cls(
            given=clean,
            conditions=tests,
            shown=tuple(shown),
            aggregates=None if totals is None else tuple(totals),
            sort=sort,
            descending=descending,
            sample=clean.get("sample", 0),
            asks=asks,
            renamed=renamed,
            ambiguous_names=namer.ambiguous_names,
        )
        if MATCH in shown and not query.searches:
            namer.counted(MATCH.name, "columns")  # It raises.
        return query

    def with_the_match(self) -> "Query":
        if not self.searches or MATCH in self.shown or self.is_grouped:
            return self
        return replace(self, shown=(*self.shown, MATCH))

    @property
    def baseline_batch_id(self) -> str | None:
        return self.given.get(arguments.BASELINE.name)

    @property
    def shows_quotes(self) -> bool:
        return any(built_in.QUOTE in column.sources for column in self.columns)

    @property
    def is_grouped(self) -> bool:
        return self.aggregates is not None

    @cached_property
    def headings(self) -> tuple[str, ...]:
        """No two are the same, since they are the keys of a row."""
        totals = [self.renamed.get(total, total.name) for total in self.aggregates or ()]
        if self.is_grouped:
            totals.insert(0, ITEMS)
        names: list[str] = []
        for column in self.shown:
            name = self.renamed.get(column, column.name)
            while name in names or name in totals:
                name = f"report.{name}"
            names.append(name)
        return (*names, *totals)

    @property
    def spellings(self) -> tuple[str, ...]:
        """For each heading, how a query names that column."""
        names = [column.spelling for column in self.shown]
        if self.aggregates is None:
            return tuple(names)
        own = (
            f"report.{name}" if aggregates.is_a_count(name, grouped=True) else name
            for name in names
        )
        return (*own, ITEMS, *(total.spelling for total in self.aggregates))

    @property
    def sorted_index(self) -> int | None:
        """Of the heading that the rows are sorted by, if they show it."""
        if self.aggregates is not None and not isinstance(self.sort, Column):
            return len(self.shown) + (1 + self.aggregates.index(self.sort) if self.sort else 0)
        by = self.sort or Column.of(built_in.POSITION)
        return self.shown.index(by) if by in self.shown else None

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [each for condition in self.conditions for each in condition.comparisons]

    @cached_property
    def searches(self) -> list[Comparison]:
        """Those of the first condition that looks for a passage, which `match` shows."""
        found = (list(filter(_finds_a_passage, each.comparisons)) for each in self.conditions)
        return next(filter(None, found), [])

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """What its conditions look for."""
        searches = filter(_finds_a_passage, self.comparisons)
        return tuple(phrase for search in searches for phrase in search.phrases)

    @cached_property
    def grouping_and_order(self) -> list[Column]:
        """The columns in a group, a total or the order."""
        columns = [self.sort] if isinstance(self.sort, Column) else []
        if self.aggregates is None:
            return columns
        return [*self.shown, *(total.column for total in self.aggregates), *columns]

    @cached_property
    def counted(self) -> list[Column]:
        """Those, and the columns in a condition."""
        tested = [column for comparison in self.comparisons for column in comparison.columns]
        return [*tested, *self.grouping_and_order]

    @cached_property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys([*self.counted, *self.shown]))


def _finds_a_passage(comparison: Comparison) -> bool:
    operator = comparison.operator
    return operator.is_a_search and operator.test != STARTS_WITH and not operator.negates


def _conditions(clean: Mapping[str, Any], namer: Namer) -> Iterator[Condition]:
    for name in (shorthand.name for shorthand in arguments.SHORTHANDS):
        if name in clean:
            column = Column.of(built_in.BY_KEY.get(name, built_in.GROUP))
            comparison = Comparison(name, BY_NAME[EQUALS], (column,), (clean[name],))
            yield Condition(((comparison,),))
    for text in clean.get("where", ()):
        yield from conditions.parse(text, namer)


def _columns(
    clean: Mapping[str, Any], namer: Namer, renamed: dict[Column | Aggregate, str]
) -> tuple[list[Column], list[Aggregate] | None]:
    def parse(typed: str, argument: str) -> Column | Aggregate:
        text, heading = without_heading(typed)
        read = namer.column if argument == "columns" else namer.counted
        parsed = aggregates.parse(text, namer, argument) or read(text, argument)
        if heading in (ITEMS, *renamed.values()) and renamed.get(parsed) != heading:
            raise InvalidRequest(argument, f"headed differently. Two would be {heading}"[:100])
        if heading:
            renamed[parsed] = heading
        if heading and not (text.endswith(")") or is_quoted(text)):
            namer.ambiguous_names[typed] = (
                argument,
                f'"{text}" as {heading} for a heading, or "{typed}" for that',
            )
        return parsed

    if any(map(aggregates.is_a_total, clean.get("group_by", ()))):
        raise InvalidRequest("group_by", "columns. A total belongs in columns")
    grouping = dict.fromkeys(parse(text, "group_by") for text in clean.get("group_by", ()))
    keys = [column for column in grouping if isinstance(column, Column)]
    asked = clean.get("columns", ())
    named = [
        text
        for text in asked
        if not aggregates.is_a_count(without_heading(text)[0], grouped=bool(keys))
    ]
    wanted = dict.fromkeys(parse(text, "columns") for text in named)
    plain = [column for column in wanted if isinstance(column, Column)]
    totals = [total for total in wanted if isinstance(total, Aggregate)]
    if sum(not column.built_in for column in plain) + len(totals) > arguments.COLUMNS.most:
        raise InvalidRequest("columns", f"at most {arguments.COLUMNS.most}, beside built-in ones")
    if not keys and not totals and len(named) == len(asked):
        return plain, None
    if stray := next((column for column in plain if column not in keys), None):
        raise InvalidRequest(
            "columns",
            f"only {aggregates.listed()} when rows are grouped",
            f"Leave out {stray.name[:60]}, or add it to group_by",
        )
    return keys, totals


def _sort(
    text: str | None, namer: Namer, renamed: Mapping[Column | Aggregate, str], *, grouped: bool
) -> tuple[Column | Aggregate | None, bool]:
    if text is None:
        return None, grouped
    name, descending = Order.parse(text)
    if grouped and aggregates.is_a_count(name, grouped=True):
        return None, descending
    if len(split(name, ",")) > 1:
        raise arguments.SORT.refusal()
    by = next((column for column, heading in renamed.items() if heading == name), None)
    by = by or aggregates.parse(name, namer, "sort") or namer.counted(name, "sort")
    if not grouped and isinstance(by, Aggregate):
        raise InvalidRequest("sort", "a plain column unless group_by is given, such as -seconds")
    return by, descending
