"""Refusals that depend on what the batch holds."""

from collections.abc import Collection

from batch_reader.service.causes.membership import Members
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column
from batch_reader.service.query.conditions import refusal
from batch_reader.service.query.operators import EQUALS
from batch_reader.service.query.query import Query
from batch_reader.service.query.spelling import as_column_name
from batch_reader.service.reading.sample import is_in_use, names_in_use
from batch_reader.service.reports.names import name_key
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.nearest import commonest_names, nearest_names
from batch_reader.service.values.stored import Statuses


def require_clear_names(query: Query, snapshot: Snapshot) -> None:
    for text, (argument, either) in query.ambiguous_names.items():
        if is_in_use(snapshot, text):
            why = f"The reports have a label {text}. Write {either}"
            raise InvalidRequest(argument, "clear about each name", why)


def require_clear_labels(query: Query, baseline: Snapshot) -> None:
    """A field is compared with `baseline.status`, and the table has a column of that name."""
    for comparison in query.comparisons if baseline.batch.is_a_table else ():
        other = comparison.other
        if other and other.in_baseline and other.built_in and not comparison.subjects[0].built_in:
            name = other.built_in.name
            if is_in_use(baseline, name):
                why = f"{name} is built in. For the table's column, write baseline.report.{name}"
                raise refusal(comparison.text, why)


def require_no_column_among(snapshot: Snapshot, extra_arguments: Collection[str]) -> None:
    """`risk="high"` was meant as a condition, so an answer about all items would mislead."""
    names = {name_key(name): as_column_name(name) for name in names_in_use(snapshot)}
    # A model may shorten `Risk rating` to `risk`.
    columns = {key.partition(" ")[0]: column for key, column in reversed(names.items())} | names
    columns |= {key: column.name for key, column in built_in.BY_KEY.items()}
    for argument in extra_arguments:
        if column := columns.get(name_key(argument)):
            advice = f"To keep some items, give the table the condition `{column} = …` in `where`"
            raise InvalidRequest(argument[:60], "left out: it is a column, and no argument", advice)


def require_in_a_report(batch: BatchCells, column: Column, argument: str) -> None:
    if column.is_a_field and batch.lacks(column):
        snapshot = batch.store.snapshot
        names = nearest_names(snapshot, column.names[0]) if column.names else []
        names = names or commonest_names(snapshot)
        advice = f" Try one of: {', '.join(names)}" if names else ""
        why = f"No report of {snapshot.batch.name[:60]} has {column.name[:80]}.{advice}"
        raise InvalidRequest(argument, "what the reports have", why)


def require_known_words(query: Query, snapshot: Snapshot, baseline: Snapshot | None) -> None:
    """A status that we do not know is a typing error, unless a later host has stored it."""
    for comparison in query.comparisons:
        column = comparison.subjects[0]
        kind = column.built_in and column.built_in.kind
        if comparison.operator.test != EQUALS or not isinstance(kind, Statuses):
            continue
        words = kind.words
        items = (baseline if baseline and column.in_baseline else snapshot).items
        for text in filter(None, comparison.values):
            word = kind.word(text)
            if word in words.values:
                continue
            if words.open_ended and items.filter(**{f"{words.name}__in": (word, text)}).exists():
                continue
            if query.given.get(words.name) == text:
                raise words.refusal()
            raise refusal(
                comparison.text,
                f"{words.name} is {words.accepts}, never {text[:40]}. For a label in the reports, "
                f"write report.{words.name.capitalize()}",
            )


def require_known_groups(query: Query, ids: Collection[str], members: Members) -> None:
    """The argument `group` lists nothing instead, so that an old link to a group still opens."""
    if gone := set(ids).difference(*members.values()) - {query.given.get("group")}:
        raise refusal(
            f"group = {min(gone)}",
            f"this batch has no group {min(gone)} now: take the id from a new summary",
        )
