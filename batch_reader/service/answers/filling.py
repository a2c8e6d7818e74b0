"""The question that a field's empty cells are asked, as far as the caller gave none."""

from dataclasses import replace

from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.query.columns import Column
from batch_reader.service.table.cells import Cells
from batch_reader.service.table.groups import groups_of
from batch_reader.service.values.choices.kind import GivenChoices, Words
from batch_reader.service.values.dates.kind import Days
from batch_reader.service.values.lists import ENTRIES
from batch_reader.service.values.numbers.kind import Amounts

_QUESTION = (
    "What does the report give as its {names}? It may say so in other words. "
    "Never judge or estimate it yourself."
)
_NUMBER = "one number in digits, with its unit and its scale as the report has them"
_MOST_EXAMPLES = 12
_EXAMPLE_CHARS = 40


def question_for(column: Column, cells: Cells, given: PutQuestion) -> PutQuestion:
    kind = cells.kind
    if given.is_many and kind is not ENTRIES:
        raise InvalidRequest("many", "false with fill", "To fill a list, write each(X) as fill")
    names = " or ".join(f'"{name.text}"' for name in column.names)
    question = replace(given, text=given.text or _QUESTION.format(names=names))
    if kind is ENTRIES:
        return replace(question, is_many=True, form="one entry, in a few of the report's words")
    if isinstance(kind, GivenChoices):
        given_in_the_name = column.function.arguments if column.function else ()
        return replace(question, spellings=given_in_the_name or kind.choices.shown)
    if isinstance(kind, Amounts):
        unit = f". In the other reports it is a {kind.description}" if kind.only else ""
        return replace(question, form=_NUMBER, advice=unit)
    if isinstance(kind, Days):
        return replace(question, form="the date, as YYYY-MM-DD or as much of that as is given")
    return replace(question, advice=_advice_on_choices(cells) if isinstance(kind, Words) else "")


def _advice_on_choices(cells: Cells) -> str:
    """For the prompt: the field's usual values, unless they hardly repeat, as names do."""
    rows = [row for row, value in enumerate(cells.values) if value is not None]
    groups = sorted(groups_of([cells], rows, most=len(rows)), key=lambda group: -len(group.rows))
    usual = [
        group
        for group in groups[:_MOST_EXAMPLES]
        if len(group.labels[0]) <= _EXAMPLE_CHARS and cells.kind.fits(cells.values[group.rows[0]])
    ]
    covered = sum(len(group.rows) for group in usual)
    if not usual or not (cells.kind.is_checked or covered >= max(2 * len(usual), len(rows) / 2)):
        return ""
    listed = " | ".join(group.labels[0] for group in usual)
    return f": one of these if it means the same, and else the report's own word: {listed}"
