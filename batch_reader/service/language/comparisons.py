"""One `column operator value`, and what it tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from batch_reader.service.arguments.splitting import is_quoted, unquoted
from batch_reader.service.columns import built_in
from batch_reader.service.columns.bounds import ORDERINGS, year_in
from batch_reader.service.columns.column import Column
from batch_reader.service.columns.kinds import TEXT, CauseIds, Ranks, Statuses, has_value
from batch_reader.service.db.scan import Chunk
from batch_reader.service.errors import Unfit
from batch_reader.service.language import naming, operators
from batch_reader.service.language.operators import EQUALS, STARTS_WITH, Comparator
from batch_reader.service.language.typed import OPENING
from batch_reader.service.reports.dates import Span, only_date
from batch_reader.service.reports.names import name_key
from batch_reader.service.reports.phrases import Phrase

ORDER_OF_WORDS = (
    "words have no order. Give them one: choice(Risk, low, medium, high) > baseline.Risk"
)

Verdict = bool | None  # None: it could not be compared with the baseline.


class ReadAs(Enum):
    """What is read out of a text."""

    NUMBER = auto()
    DATE = auto()
    EITHER = auto()
    CHOICE = auto()


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison:
    operator: Comparator
    columns: tuple[Column, ...]
    test: Callable[..., Verdict]  # It takes one value of each column.
    subjects: tuple[Column, ...]  # The columns that it names.
    values: tuple[str, ...] = ()  # What they are compared with, unless with each other.
    phrases: tuple[Phrase, ...] = ()  # What `contains` or `has word` looks for.
    read_as: ReadAs | None = None
    positions: tuple[float, float] | None = None  # No item outside this range meets it.

    def verdicts(self, chunk: Chunk) -> list[Verdict]:
        return list(map(self.test, *(column.values(chunk) for column in self.columns)))


def parse(left: str, operator: Comparator, right: str, namer: naming.Namer) -> Comparison:
    special = name_key(unquoted(left))
    if special == naming.GROUP:
        if operator.test != EQUALS:
            raise Unfit(CauseIds.USE)
        return with_values(built_in.GROUP, operator, _values(right, operator, built_in.GROUP))
    if special == naming.TEXT:
        return _anywhere(operator, _values(right, operator, built_in.REPORT))
    if _is_a_column(right, left, operator):
        return _between(left, operator, right, namer)
    column = namer.column(left, "where")
    return _only_where_known(with_values(column, operator, _values(right, operator, column)))


def _values(right: str, operator: Comparator, column: Column) -> list[str]:
    """With `""` for no value."""
    texts = naming.alternatives(right)
    if not all(texts):
        raise Unfit('a value beside | is missing. To look for a | itself, write "a | b"')
    # To a model, "none" is no value. In a report or among choices it may be the value.
    is_a_value = column.found or column.kind is TEXT or isinstance(column.kind, Ranks)
    no_value = ("null",) if is_a_value and column is not built_in.REPORT else ("null", "none")
    return [
        "" if operator.test == EQUALS and text.lower() in no_value else unquoted(text).strip()
        for text in texts
    ]


def with_values(column: Column, operator: Comparator, texts: Sequence[str]) -> Comparison:
    name, more = operator.test, dict[str, Any]()
    if name == EQUALS:
        test = operators.equals(column.kind, texts)
        if column.kind is TEXT and all(map(only_date, texts)):
            more["read_as"] = ReadAs.DATE
    elif name in ORDERINGS:
        bounds = list(map(column.kind.bound, texts))
        test = operators.is_beyond(name, bounds)
        limits: list[Any] = [bound.limit for bound in bounds]
        read_as = ReadAs.DATE if isinstance(limits[0], Span) else ReadAs.NUMBER
        more["read_as"] = ReadAs.EITHER if year_in(texts[0]) else read_as
        if column is built_in.POSITION:
            is_a_floor = ">" in name
            more["positions"] = (min(limits), float("inf")) if is_a_floor else (-1, max(limits))
    else:
        phrases = operators.phrases_of(name, texts)
        test = operators.has_a_phrase(name, phrases)
        if name != STARTS_WITH and not operator.negates:
            more["phrases"] = phrases
    return Comparison(
        operator=operator,
        columns=(column,),
        subjects=(column,),
        test=(lambda value: not test(value)) if operator.negates else test,
        values=tuple(texts),
        **more,
    )


def _anywhere(operator: Comparator, texts: Sequence[str]) -> Comparison:
    if "" in texts:
        raise Unfit('text takes a value. For items without a report, write report = ""')
    on_one = with_values(built_in.REPORT, operator, texts)
    combine = all if operator.negates else any
    return replace(
        on_one,
        columns=built_in.SEARCHED,
        subjects=built_in.SEARCHED,
        test=lambda *values: combine(map(on_one.test, values)),
        read_as=None,
    )


def _only_where_known(comparison: Comparison) -> Comparison:
    """A key that the baseline lacks, or an item without a model's reply, has no value to test."""
    (column,), test = comparison.columns, comparison.test
    if column.depends_on(built_in.REPLY):
        return replace(
            comparison,
            columns=(column, built_in.REPLY),
            test=lambda value, reply: reply is not None and test(value),
        )
    if not column.joined or (comparison.operator.name == EQUALS and "" in comparison.values):
        return comparison
    needs_a_value = "" not in comparison.values and not isinstance(column.kind, Statuses)

    def with_the_key(value: Any, key: object) -> Verdict:
        if key is None:
            return None
        return test(value) or (None if needs_a_value and value is None else False)

    return replace(comparison, columns=(column, built_in.HAS_THE_KEY), test=with_the_key)


def _is_a_column(right: str, left: str, operator: Comparator) -> bool:
    if naming.is_baselines(right):
        return True
    if OPENING.match(right) and not operator.name[0].isalpha():
        return True
    typed = naming.typed_in(left)
    theirs = typed.inner if typed else unquoted(left)
    is_the_same_name = name_key(naming.without(theirs, "baseline")) == name_key(right)
    return naming.is_baselines(theirs) and is_the_same_name and not is_quoted(right)


def _between(left: str, operator: Comparator, right: str, namer: naming.Namer) -> Comparison:
    ours = namer.column(left, "where", like=naming.typed_in(right))
    theirs = namer.column(right, "where", like=naming.typed_in(left))
    is_an_order = operator.test in ORDERINGS
    if is_an_order and isinstance(ours.kind, Statuses):
        raise Unfit(
            f"{ours.name} has no order. Write status = failed and baseline.status = succeeded"
        )
    compare = operators.between(operator.test, ours.kind, theirs.kind)
    needs_both_values = bool(ours.found or theirs.found or ours.read_from)

    def test(our_value: Any, their_value: Any, key: object = True) -> Verdict:
        if key is None or (
            needs_both_values and not (has_value(our_value) and has_value(their_value))
        ):
            return None
        verdict = compare(our_value, their_value)
        return not verdict if operator.negates else verdict

    key = [built_in.HAS_THE_KEY] if ours.joined or theirs.joined else []
    return Comparison(
        operator=operator,
        columns=(ours, theirs, *key),
        subjects=(ours, theirs),
        test=test,
        read_as=ReadAs.EITHER if is_an_order else None,
    )
