"""What a page calls the table's columns. The language keeps its own names."""

from batch_reader.service.columns.built_in import BUILT_IN
from batch_reader.service.columns.column import Column
from batch_reader.service.language.aggregates import ITEMS
from batch_reader.service.language.query import Query

BUILT_IN_LABELS = {
    "position": "#",
    "item_key": "Item",
    "status": "Execution",
    "acceptance": "Acceptance",
}


def then(label: str) -> str:
    """For the same column in the batch that is compared with."""
    return f"{label} (then)"


def as_written(label: str) -> str:
    """For a report's own text, beside the number, date or choice that is read out of it."""
    return f"{label} (as written)"


def label_of(column: Column, query: Query) -> str:
    """A typed column goes by the name that it reads."""
    if name := query.namer.fields.get(column):
        if column.joined:
            return then(name)
        return name if column.read_from else column.name
    if column.in_baseline:
        return then(label_of(column.in_baseline, query))
    return BUILT_IN_LABELS.get(column.name, column.name) if column in BUILT_IN else column.name


def labels_of(query: Query) -> tuple[str, ...]:
    """One for each of the query's headings, and no two the same."""
    typed = {label_of(column, query) for column in query.shown if column.read_from}
    wanted = []
    for column in query.shown:
        label = label_of(column, query)
        is_a_twin = label in typed and column.found and not column.read_from
        wanted.append(as_written(label) if is_a_twin else label)
    if query.aggregates is not None:
        totals = (f"{it.function.name}({label_of(it.column, query)})" for it in query.aggregates)
        wanted += [ITEMS, *totals]
    labels: list[str] = []
    for label, heading in zip(wanted, query.headings, strict=True):
        if wanted.count(label) > 1 and heading not in BUILT_IN_LABELS:
            label = heading
        labels.append(f"report.{label}" if label in labels else label)
    return tuple(labels)
