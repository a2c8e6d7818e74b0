"""Refusals that depend on what the batch holds."""

from collections.abc import Collection, Mapping

from batch_reader.service.causes.membership import Members
from batch_reader.service.columns.bounds import ORDERINGS
from batch_reader.service.columns.kinds import Statuses
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import InvalidRequest
from batch_reader.service.language import aggregates, typed
from batch_reader.service.language.comparisons import ORDER_OF_WORDS
from batch_reader.service.language.conditions import refusal
from batch_reader.service.language.operators import EQUALS
from batch_reader.service.language.query import Query
from batch_reader.service.table.evidence import Evidence


def require_known_words(query: Query, snapshot: Snapshot, baseline: Snapshot | None) -> None:
    """A status that we do not know is a typing error, unless a later host has stored it."""
    for comparison in query.comparisons:
        column = comparison.subjects[0]
        if comparison.operator.test != EQUALS or not isinstance(column.kind, Statuses):
            continue
        words = column.kind.words
        items = (baseline if baseline and column.in_baseline else snapshot).items
        for text in filter(None, comparison.values):
            word = column.kind.word(text)
            stored = (
                items.filter(**{f"{words.name}__in": (word, text)}) if words.open_ended else None
            )
            if word in words.values or (stored is not None and stored.exists()):
                continue
            if query.given.get(words.name) == text:
                raise words.refusal()
            raise refusal(
                f"{words.name} is {words.accepts}, never {text[:40]}. For a label in the reports, "
                f"write report.{words.name.capitalize()}"
            )


def require_known_groups(query: Query, ids: Collection[str], members: Members) -> None:
    """The argument `group` lists nothing instead, so that an old link to a group still opens."""
    if gone := set(ids).difference(*members.values()) - {query.given.get("group")}:
        raise refusal(
            f"This batch has no group {min(gone)} now: take the id from a new summary, and write "
            "group = ID"
        )


def require_sense(query: Query, evidence: Evidence, nearest: Mapping[str, object]) -> None:
    """After the scan. `nearest` has the columns that no report has."""
    for column, argument in query.namer.like_calls.items():
        if column.name in nearest:
            raise InvalidRequest(
                argument,
                "columns that exist",
                f"No report has {column.name[:60]}, and it is no function. The functions are "
                f"{typed.FORMS}, and in columns {aggregates.listed()}. "
                "For random items, give sample",
            )
    for comparison in query.comparisons:
        if len(comparison.subjects) == 2 and comparison.operator.test in ORDERINGS:
            read = [evidence.readings(column.name) for column in comparison.subjects]
            if all(each.neither and not (each.numbers or each.dates) for each in read):
                name = comparison.subjects[0].name[:60]
                raise refusal(f"The values of {name} are words, and {ORDER_OF_WORDS}")
