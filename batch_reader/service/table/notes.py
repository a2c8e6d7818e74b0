"""What a reader must know to trust the rows, and how each note is put to a person."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from batch_reader.service.text.shortening import counted


def note(says: Callable[[Any], str]) -> Any:
    return field(default=None, metadata={"says": says})


def by_column(says: Callable[[Any, Any], str]) -> Any:
    """`says` gets the column's name and then its value."""
    return field(default_factory=dict, metadata={"says": says})


def _listed(values: Any) -> str:
    return ", ".join(f"“{each}”" for each in values)


def _says_missing(names: Sequence[str], count: int) -> str:
    are = "is" if len(names) == 1 else "are each"
    return f"{_listed(names)} {are} missing from {counted(count, 'report')}."


@dataclass(frozen=True, kw_only=True)
class Notes:
    """Each is empty or None unless it applies."""

    read_as: dict[str, str] = by_column(lambda name, kind: f"“{name}” is read as: {kind}.")
    gaps: str | None = note(str)
    unfinished: int | None = note(
        lambda count: f"Not ended yet: {counted(count, 'item')}. Totals may still change."
    )
    sampled_from: int | None = note(
        lambda count: f"This is a sample of the {counted(count, 'item')} that match."
    )
    no_report: int | None = note(lambda count: f"Without a report: {counted(count, 'item')}.")
    missing: dict[str, int] = by_column(_says_missing)
    nearest: dict[str, list[str]] = by_column(
        lambda name, names: (
            f"No report has “{name}”. The nearest names are: {', '.join(names)}."
            if names
            else f"No report has “{name}”."
        )
    )
    repeated: dict[str, int] = by_column(
        lambda name, count: f"“{name}” has differing values in {counted(count, 'report')}."
    )
    undecided: dict[str, int] = by_column(
        lambda name, count: (
            f"In {count:,} of those, nothing says which “{name}” counts, so it is empty."
        )
    )
    not_numeric: dict[str, int] = by_column(
        lambda name, count: f"“{name}” has no number in {counted(count, 'item')}, skipped here."
    )
    not_dates: dict[str, int] = by_column(
        lambda name, count: f"“{name}” has no date in {counted(count, 'item')}, skipped here."
    )
    no_choice: dict[str, int] = by_column(
        lambda name, count: f"“{name}” fits no choice in {counted(count, 'item')}."
    )
    units: dict[str, dict[str, int]] = by_column(
        lambda name, units: (
            f"“{name}” has units that are never counted together: "
            f"{', '.join(f'{unit} ({count:,})' for unit, count in units.items())}."
        )
    )
    values: dict[str, list[str]] = by_column(
        lambda name, values: f"No “{name}” has that value. It has {_listed(values)}."
    )
    not_compared: int | None = note(
        lambda count: (
            f"{counted(count, 'item')} could not be compared: the other batch lacks the key, "
            "or one side has no value."
        )
    )
    cut_short_items: int | None = note(
        lambda count: (
            f"Partial work in {counted(count, 'item')}: the run hit a cap, or the report was cut."
        )
    )
    cut_short_left_out: int | None = note(
        lambda count: f"Left out, but cut short and so may have matched: {counted(count, 'item')}."
    )
    only_in_baseline: int | None = note(
        lambda count: f"Only in the other batch: {counted(count, 'key')}."
    )
    themes: list[str] | None = note(lambda themes: f"The model's themes are {_listed(themes)}.")
    filled: int | None = note(
        lambda count: f"A model filled {counted(count, 'cell')}. The rest are the reports' own."
    )
    unquoted: int | None = note(
        lambda count: f"No passage of the report backs the answer in {counted(count, 'item')}."
    )
    unanswered: int | None = note(
        lambda count: (
            f"Partial: no usable reply for {counted(count, 'item')}. The very same call retries."
        )
    )
    unanswered_cause: str | None = note(lambda cause: f"The most common cause: {cause}.")
    unasked: int | None = note(
        lambda count: (
            f"Partial: {counted(count, 'item')} not asked yet. The same call, at offset 0, goes on."
        )
    )
    asked: int | None = note(
        lambda count: f"The answers are a model's reading. This took {counted(count, 'request')}."
    )
    tokens: int | None = note(lambda count: f"They used {counted(count, 'token')}.")
    hint: str | None = note(str)
    # What the hint would write in place of what, for our own pages.
    correction: tuple[str, str] | None = field(default=None, repr=False)
    left_out: tuple[str, ...] = field(default=(), repr=False)  # Whose `values` were passed over.
    to_fill: str | None = field(default=None, repr=False)  # A field with many empty cells.

    @property
    def notes(self) -> dict[str, Any]:
        """Those that apply."""
        return {name: value for name in SAYS if (value := getattr(self, name)) not in (None, {})}

    def sentences(self) -> Iterator[tuple[str, str]]:
        """Each note's name, and what it says to a person."""
        for name, value in self.notes.items():
            if not isinstance(value, dict):
                yield name, SAYS[name](value)
                continue
            for columns, each in self._missing_alike() if name == "missing" else value.items():
                if name == "values" and columns in self.left_out:
                    yield name, f"“{columns}” also has {_listed(each)}, which did not match."
                else:
                    yield name, SAYS[name](columns, each)

    def _missing_alike(self) -> list[tuple[list[str], int]]:
        """One empty report lacks every column, which is worth one sentence."""
        by_count = defaultdict(list)
        for column, count in self.missing.items():
            if column not in self.nearest:  # That note says the same.
                by_count[count].append(column)
        return [(columns, count) for count, columns in by_count.items()]


SAYS = {note.name: note.metadata["says"] for note in fields(Notes) if note.metadata}
DROPPED_FIRST = ("values", "nearest", "hint", "read_as")  # Where a tool's budget is too small.
NO_DOUBTS = ("read_as", "themes", "filled", "asked", "tokens")
