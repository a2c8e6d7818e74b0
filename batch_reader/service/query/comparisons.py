"""One `column operator value`."""

import re
from dataclasses import dataclass

from batch_reader.service import arguments
from batch_reader.service.arguments.splitting import is_quoted, unquoted
from batch_reader.service.errors import Unfit
from batch_reader.service.query import built_in, columns, operators
from batch_reader.service.query.columns import Column, Namer
from batch_reader.service.query.functions import OPENING
from batch_reader.service.query.operators import EQUALS, Comparator
from batch_reader.service.reports.names import name_key
from batch_reader.service.text.phrases import Phrase
from batch_reader.service.values import bounds

_GROUP_ID = re.compile(arguments.GROUP.pattern)
_JOINT = re.compile(r",? (?P<word>or|and) |(?P<comma>, )", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Comparison:
    text: str  # As it was typed.
    operator: Comparator
    subjects: tuple[Column, ...]  # Any of them may meet it. Only `text` stands for several.
    values: tuple[str, ...] = ()  # With `""` for no value.
    other: Column | None = None  # What it is compared with in place of values.
    phrases: tuple[Phrase, ...] = ()
    # Values such as `high or medium`, which may be one text or two. Each with a likely correction.
    doubts: tuple[tuple[str, str], ...] = ()

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.subjects, self.other) if self.other else self.subjects


def parse(text: str, left: str, operator: Comparator, right: str, namer: Namer) -> Comparison:
    special = name_key(unquoted(left))
    if special == columns.GROUP:
        ids = map(unquoted, columns.alternatives(right))
        if operator.test != EQUALS or not all(map(_GROUP_ID.fullmatch, ids)):
            raise Unfit(
                "group takes = or != and the id of a group in the summary, such as "
                "group = 3fa85f6457174562. For a label in the reports, write report.Group"
            )
        subjects: tuple[Column, ...] = (Column.of(built_in.GROUP),)
    elif special == columns.TEXT:
        subjects = tuple(map(Column.of, built_in.SEARCHED))
    elif _is_a_column(right, left, operator):
        return _between(text, namer.counted(left, "where"), operator, namer.counted(right, "where"))
    else:
        subjects = (namer.counted(left, "where"),)
    typed = columns.alternatives(right)
    values = _values(typed, operator, subjects[0])
    if special == columns.TEXT and "" in values:
        raise Unfit('text takes a value. For items without a report, write report = ""')
    if operator.test in bounds.ORDERINGS and not subjects[0].function:
        _require_bounds(values)
    phrases = operators.phrases_of(operator.test, values) if operator.is_a_search else ()
    doubts = tuple(filter(None, (_doubt(value, operator) for value in typed)))
    return Comparison(text, operator, subjects, values, phrases=phrases, doubts=doubts)


def _values(typed: list[str], operator: Comparator, column: Column) -> tuple[str, ...]:
    if not all(typed):
        raise Unfit('a value beside | is missing. To look for a | itself, write "a | b"')
    # To a model, "none" is no value. In a report or among choices it may be the value.
    is_stored = column.built_in and not column.needs_an_answer
    no_value = ("null", "none") if is_stored else ("null",)
    return tuple(
        "" if operator.test == EQUALS and text.lower() in no_value else unquoted(text).strip()
        for text in typed
    )


def _require_bounds(values: tuple[str, ...]) -> None:
    """Now, and not after all the reports are read. A word may be a step of a scale."""
    for value in values:
        if bounds.is_like_a_time(value):
            bounds.time_bound(value)
        elif not value or any(map(str.isdigit, value)):
            bounds.number_bound(value)


def _doubt(value: str, operator: Comparator) -> tuple[str, str] | None:
    """A value such as `high or medium`, which may be meant as two, and what to write then.

    The query is refused with that advice only if nothing matches the value as it stands.
    """
    joint = None if is_quoted(value) else _JOINT.search(value)
    if joint is None or (operator.is_a_search and joint["comma"]) or bounds.span_of(value):
        return None
    if (joint["word"] or "").lower() == "and":
        return value, "To need both, give two conditions"
    return value, f"For either, write {_JOINT.sub(' | ', value)}"


def _is_a_column(right: str, left: str, operator: Comparator) -> bool:
    if columns.is_baselines(right):
        return True
    if OPENING.match(right) and not operator.is_a_search:
        return True
    theirs = OPENING.sub("", unquoted(left), 1).partition(",")[0].rstrip(")")
    is_the_same_name = name_key(columns.without(theirs, "baseline")) == name_key(right)
    return columns.is_baselines(theirs) and is_the_same_name and not is_quoted(right)


def _between(text: str, left: Column, operator: Comparator, right: Column) -> Comparison:
    """A function on one side reads the other side too."""
    if operator.is_a_search:
        raise Unfit(f"{operator.name} takes a text, and no column")
    left = left.read_as(left.function or right.function)
    return Comparison(text, operator, (left,), other=right.read_as(right.function or left.function))
