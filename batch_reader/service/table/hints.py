"""One sentence on how to mend a doubtful query. The first rule that applies gives it."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from batch_reader.service.columns.column import Column
from batch_reader.service.language.naming import typed_in
from batch_reader.service.language.operators import STARTS_WITH
from batch_reader.service.language.spelling import as_choice, as_value
from batch_reader.service.reports.numbers import first_amount, only_number
from batch_reader.service.reports.shortening import clipped, counted
from batch_reader.service.reports.values import loosely
from batch_reader.service.table.evidence import BARE_FRACTION, WITHOUT_A_REPORT, WITHOUT_A_VALUE
from batch_reader.service.table.nearest import longer_names, state_a_number
from batch_reader.service.table.scanned import Scanned

_MAX_CHOICES = 8
_HINT_CHARS = 300
_MAX_SEARCHED_COLUMNS = 3
_OFTEN = 0.05  # Where this share of the reports lacks a name, a sample is searched for why.
_RANDOM = re.compile("rand(?:om)?|shuffled?", re.IGNORECASE)
_TWO_VALUES = re.compile(r",? (or|and) |, ", re.IGNORECASE)


class Hint(NamedTuple):
    sentence: str
    mend: tuple[str, str] | None = None  # A text in the query, and what to write in its place.


def hint_for(scanned: Scanned) -> Hint | None:
    rules = (
        _stated_in_sentences,
        _absent_name,
        _two_values,
        _padded_groups,
        _padded_values,
        _unmet_value,
        _another_unit,
        _without_a_value,
        _without_a_report,
        _under_a_longer_name,
        _only_the_last_value,
        _unread,
    )
    hint = next(filter(None, (rule(scanned) for rule in rules)), None)
    return hint and hint._replace(sentence=clipped(hint.sentence, _HINT_CHARS))


def _often_missing(scanned: Scanned) -> list[tuple[Column, str]]:
    """This batch's report columns, each with the names that it looks for."""
    found, fields = scanned.evidence.per_column("found"), scanned.query.namer.fields
    columns = []
    for column in scanned.query.named_columns:
        lacking = scanned.missing.get(column.name, 0)
        is_often = lacking > _OFTEN * (lacking + found.get(column.name, 0))
        if is_often and column in fields and not column.joined:
            columns.append((column, fields[column]))
    return columns[:_MAX_SEARCHED_COLUMNS]


def _stated_in_sentences(scanned: Scanned) -> Hint | None:
    """`mean(Score)` leaves out every report that says `The score is 7`."""
    for column, name in _often_missing(scanned):
        if not column.read_from and state_a_number(scanned.reports_without(name), name):
            typed = f"number({name})"
            return Hint(
                f"Some reports give {name} only in a sentence; {typed} reads those too.",
                (name, typed),
            )
    return None


def _absent_name(scanned: Scanned) -> Hint | None:
    for column in scanned.query.named_columns:
        if column.name not in scanned.nearest:
            continue
        name, nearest = scanned.query.namer.fields[column], scanned.nearest[column.name]
        if _RANDOM.fullmatch(name):
            return Hint(f"There is no {name} order; for random items, give sample=N.")
        effect = ", so the rows are not sorted" if column is scanned.query.sort else ""
        if not nearest:
            return Hint(f"No report has {name}{effect}.")
        return Hint(f"No report has {name}{effect}; try {nearest[0]}.", (name, nearest[0]))
    return None


def _two_values(scanned: Scanned) -> Hint | None:
    """`high or medium` is one value, unless a whole condition follows the `or`."""
    for comparison in scanned.query.comparisons:
        name = comparison.subjects[0].name
        is_a_search = comparison.operator.name[0].isalpha()
        if not (name in scanned.unmet or is_a_search):
            continue
        for value in comparison.values:
            if (joint := _TWO_VALUES.search(value)) is None or (is_a_search and not joint[1]):
                continue
            if (joint[1] or "").lower() == "and":
                return Hint(f'"{value}" was read as one text; to need both, give two conditions.')
            either = " | ".join(_TWO_VALUES.split(value)[::2])
            return Hint(
                f'"{value}" was read as one text; for either, write {either}.', (value, either)
            )
    return None


def _padded_groups(scanned: Scanned) -> Hint | None:
    for name, _, roots in scanned.padded_groups:
        spelled = _spelled(scanned, name)
        are_numbers = all(only_number(root) is not None for root in roots)
        typed = f"number({spelled})" if are_numbers else as_choice(spelled, roots[:_MAX_CHOICES])
        return Hint(f"To join values that start alike, group by {typed}.", (spelled, typed))
    return None


def _padded_values(scanned: Scanned) -> Hint | None:
    for comparison in scanned.query.comparisons:
        name = comparison.subjects[0].name
        if comparison.values and name in scanned.evidence.per_column("near_misses"):
            spelled, values = _spelled(scanned, name), " | ".join(map(as_value, comparison.values))
            if all(only_number(value) is not None for value in comparison.values):
                condition = f"number({spelled}) {comparison.operator.name} {values}"
            else:
                operator = f"not {STARTS_WITH}" if comparison.operator.negates else STARTS_WITH
                condition = f"{spelled} {operator} {values}"
            typed = f"{spelled} {comparison.operator.name} {values}"
            return Hint(
                f"To count the near misses as equal, write {condition}.", (typed, condition)
            )
    return None


def _unmet_value(scanned: Scanned) -> Hint | None:
    for name, (wanted, *_) in scanned.unmet.items():
        known = {loosely(each): each for each in scanned.values[name]}
        if close := get_close_matches(loosely(wanted), known, 1):
            meant = as_value(known[close[0]])
            return Hint(f"No {name} is {wanted}; try {meant}.", (wanted, meant))
        return Hint(f"No {name} is {wanted}; = needs the whole value, and contains a part of it.")
    return None


def _another_unit(scanned: Scanned) -> Hint | None:
    """`Slippage <= 0.2%` compares 0.2 with the 15 of `15 bp`."""
    for comparison in scanned.query.comparisons:
        name = comparison.subjects[0].name
        for value in comparison.values:
            bound = first_amount(value)
            if bound is None or not bound.unit:
                continue
            units = scanned.evidence.tagged(name, "unit")
            if others := [it for it in units if it not in (bound.unit, BARE_FRACTION)]:
                return Hint(
                    f"Units are not converted: {value} was compared with numbers in "
                    f"{', '.join(others)}. To see those, show the column "
                    f"{_plain(_spelled(scanned, name))}."
                )
    return None


def _without_a_value(scanned: Scanned) -> Hint | None:
    for name, count in scanned.evidence.per_column(WITHOUT_A_VALUE).items():
        count += scanned.evidence.counts[""][WITHOUT_A_REPORT]
        return Hint(
            f"The matches include {counted(count, 'item')} with no value; to leave those out, "
            f'add the condition {_spelled(scanned, name)} != "".'
        )
    return None


def _without_a_report(scanned: Scanned) -> Hint | None:
    if count := scanned.evidence.counts[""][WITHOUT_A_REPORT]:
        return Hint(
            f"The matches include {counted(count, 'item')} without a report; to leave those out, "
            'add the condition report != "".'
        )
    return None


def _under_a_longer_name(scanned: Scanned) -> Hint | None:
    """Other runs of one prompt may have given the field a longer name."""
    for _, name in _often_missing(scanned):
        if longer := longer_names(scanned.reports_without(name), name):
            either = "|".join([name, *longer])
            return Hint(f"Some reports give {name} a longer name; try {either}.", (name, either))
    return None


def _only_the_last_value(scanned: Scanned) -> Hint | None:
    repeated = scanned.evidence.per_column("repeated")
    for comparison in scanned.query.comparisons:
        if (name := comparison.subjects[0].name) in repeated:
            return Hint(
                f"Only a report's last {_plain(_spelled(scanned, name))} was tested; "
                "to look at all of them, use report contains."
            )
    return None


def _unread(scanned: Scanned) -> Hint | None:
    doubtful = (
        *scanned.units,
        *scanned.numbers_in_prose,
        *scanned.evidence.per_column("no_choice"),
        *scanned.not_dates,
    )
    for column in scanned.query.named_columns:
        if column.name in doubtful:
            plain = _plain(_spelled(scanned, column.name))
            return Hint(f"To see the values as written, show the column {plain}.")
    return None


def _spelled(scanned: Scanned, name: str) -> str:
    spellings = scanned.query.namer.spellings
    return next((text for column, text in spellings.items() if column.name == name), name)


def _plain(spelled: str) -> str:
    typed = typed_in(spelled)
    return typed.inner if typed else spelled
