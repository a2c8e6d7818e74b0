"""What a reader must know to trust the rows. One field here is all that a note needs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import Column
from batch_reader.service.reports.shortening import counted
from batch_reader.service.table.hints import hint_for
from batch_reader.service.table.replies import Replies
from batch_reader.service.table.scanned import Scanned


@dataclass(frozen=True)
class Rule:
    says: Callable[..., str]  # For people. A note by column gets the name and then the value.
    # Its value, from the scan. Or else a column: the number of matches for which that is true.
    source: Callable[[Scanned], Any] | Column | None
    # Where a tool's budget is too small, the lowest number goes first. Without one, it stays.
    dropped: int | None


def note(
    says: Callable[..., str],
    source: Callable[[Scanned], Any] | Column | None = None,
    *,
    dropped: int | None = None,
) -> Any:
    return field(default=None, metadata={Rule: Rule(says, source, dropped)})


def by_column(
    says: Callable[..., str], source: Callable[[Scanned], Any] | None, *, dropped: int | None = None
) -> Any:
    return field(default_factory=dict, metadata={Rule: Rule(says, source, dropped)})


def _of_the_replies(read: Callable[[Replies], Any]) -> Callable[[Scanned], Any]:
    return lambda scanned: read(scanned.replies) if scanned.replies else None


def _listed(values: Any) -> str:
    return ", ".join(f"“{each}”" for each in values)


def _says_missing(names: Sequence[str], count: int) -> str:
    are = "is" if len(names) == 1 else "are each"
    return f"{_listed(names)} {are} missing from {counted(count, 'report')}."


@dataclass(frozen=True, kw_only=True)
class Notes:
    """Each is empty or None unless it applies."""

    scanned_to: int | None = note(
        lambda position: (
            f"Partial: this covers the items up to #{position} only. For the rest, "
            f"add the condition position > {position}. An export is whole."
        ),
        lambda scanned: scanned.tally.scanned_to,
    )
    unfinished: int | None = note(
        lambda count: f"Not ended yet: {counted(count, 'item')}. Totals may still change.",
        lambda scanned: scanned.unfinished or None,
    )
    sampled_from: int | None = note(
        lambda count: f"This is a sample of the {counted(count, 'item')} that match.",
        lambda scanned: scanned.tally.sampled_from,
    )
    missing: dict[str, int] = by_column(_says_missing, lambda scanned: scanned.missing)
    nearest: dict[str, list[str]] = by_column(
        lambda name, names: (
            f"No report has “{name}”. The nearest names are: {', '.join(names)}."
            if names
            else f"No report has “{name}”."
        ),
        lambda scanned: scanned.nearest,
        dropped=2,
    )
    repeated: dict[str, int] = by_column(
        lambda name, count: (
            f"“{name}” has differing values in {counted(count, 'report')}. The last one counts."
        ),
        lambda scanned: scanned.evidence.per_column("repeated"),
    )
    not_numeric: dict[str, int] = by_column(
        lambda name, count: f"“{name}” has no number in {counted(count, 'item')}, skipped here.",
        lambda scanned: scanned.not_numeric,
    )
    not_dates: dict[str, int] = by_column(
        lambda name, count: f"“{name}” has no date in {counted(count, 'item')}, skipped here.",
        lambda scanned: scanned.not_dates,
    )
    no_choice: dict[str, int] = by_column(
        lambda name, count: f"“{name}” fits no choice in {counted(count, 'item')}.",
        lambda scanned: scanned.evidence.per_column("no_choice"),
    )
    near_misses: dict[str, int] = by_column(
        lambda name, count: (
            f"“{name}” has more words after the value in {counted(count, 'item')}, "
            "which makes it another value."
        ),
        lambda scanned: scanned.near_misses,
    )
    numbers_in_prose: dict[str, int] = by_column(
        lambda name, count: (
            f"The number of “{name}” comes from inside a sentence in {counted(count, 'item')}."
        ),
        lambda scanned: scanned.numbers_in_prose,
    )
    units: dict[str, dict[str, int]] = by_column(
        lambda name, units: (
            f"“{name}” mixes units, which are not converted: "
            f"{', '.join(f'{unit} ({count:,})' for unit, count in units.items())}."
        ),
        lambda scanned: scanned.units,
    )
    values: dict[str, list[str]] = by_column(
        lambda name, values: f"No “{name}” has that value. It has {_listed(values)}.",
        lambda scanned: scanned.values,
        dropped=1,
    )
    not_compared: int | None = note(
        lambda count: (
            f"{counted(count, 'item')} could not be compared: the other batch lacks the key, "
            "or one side has no value."
        ),
        lambda scanned: scanned.tally.not_compared or None,
    )
    cut_short_items: int | None = note(
        lambda count: (
            f"Partial work in {counted(count, 'matching item')}: "
            "the run hit a cap, or DeerFlow cut the report."
        ),
        built_in.CUT_SHORT,
    )
    only_in_baseline: int | None = note(
        lambda count: f"Only in the other batch: {counted(count, 'key')}.",
        lambda scanned: scanned.only_in_baseline or None,
    )
    unquoted: int | None = note(
        lambda count: f"No passage of the report backs the answer in {counted(count, 'item')}.",
        _of_the_replies(lambda replies: replies.unquoted or None),
    )
    unanswered: int | None = note(
        lambda count: f"Partial: no usable reply for {counted(count, 'item')}. Ask again to retry.",
        _of_the_replies(lambda replies: replies.failures.total() or None),
    )
    unanswered_cause: str | None = note(
        lambda cause: f"The most common cause: {cause}.",
        _of_the_replies(lambda replies: replies.commonest_failure),
    )
    unasked: int | None = note(
        lambda count: (
            f"Partial: time ran out with {counted(count, 'item')} left. The same call goes on."
        ),
        _of_the_replies(lambda replies: replies.unasked or None),
    )
    asked: int | None = note(
        lambda count: f"The answers are a model's reading. This took {counted(count, 'request')}.",
        _of_the_replies(lambda replies: replies.usage.requests),
    )
    tokens: int | None = note(
        lambda count: f"They used {counted(count, 'token')}.",
        _of_the_replies(lambda replies: replies.usage.total_tokens),
    )
    hint: str | None = note(
        str, lambda scanned: (hint := hint_for(scanned)) and hint.sentence, dropped=3
    )

    @classmethod
    def of(cls, scanned: Scanned) -> "Notes":
        values: dict[str, Any] = {}
        for name, rule in RULES.items():
            if isinstance(rule.source, Column):
                values[name] = scanned.evidence.counts[""][rule.source] or None
            elif rule.source:
                values[name] = rule.source(scanned)
        return cls(**values)

    @property
    def notes(self) -> dict[str, Any]:
        """Those that apply."""
        return {name: it for name in RULES if (it := getattr(self, name)) not in (None, {})}

    def sentences(self) -> Iterator[tuple[str, str]]:
        """Each note's name, and what it says to a person."""
        for name, value in self.notes.items():
            if not isinstance(value, dict):
                yield name, RULES[name].says(value)
                continue
            for columns, each in self._missing_alike() if name == "missing" else value.items():
                yield name, RULES[name].says(columns, each)

    def _missing_alike(self) -> list[tuple[list[str], int]]:
        """One empty report lacks every column, which is worth one sentence."""
        by_count = defaultdict(list)
        for column, count in self.missing.items():
            if column not in self.nearest:  # That note says the same.
                by_count[count].append(column)
        return [(columns, count) for count, columns in by_count.items()]


RULES: dict[str, Rule] = {each.name: each.metadata[Rule] for each in fields(Notes)}
COUNTED = [rule.source for rule in RULES.values() if isinstance(rule.source, Column)]
DROPPED_FIRST = sorted(
    (it for it in RULES if RULES[it].dropped), key=lambda it: RULES[it].dropped or 0
)
COSTS = ("asked", "tokens")  # These cast no doubt on the rows.
