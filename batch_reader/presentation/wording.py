"""The words that pages and commands use for the service's values."""

from collections.abc import Iterator

from batch_reader.service import Table

_WORDS = {
    "does_not_hold": "does not hold",
    "unverified": "UNVERIFIED",
    "no_criteria": "no criteria",
}
_POSITIONS_NAMED = 10


def words(name: str) -> str:
    """The host's words for an outcome. A status stays as stored."""
    return _WORDS.get(name, name)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def notes_in_words(table: Table) -> Iterator[str]:
    if table.scanned_to is not None:
        yield (
            f"Partial: this covers the items up to #{table.scanned_to} only. For the rest, add the "
            f"condition position > {table.scanned_to}. An export is whole."
        )
    if table.unfinished:
        yield f"Not ended yet: {counted(table.unfinished, 'item')}. Totals may still change."
    for name, count in table.missing.items():
        if nearest := table.nearest.get(name):
            yield f"No report has “{name}”. The nearest names are: {', '.join(nearest)}."
        else:
            yield f"“{name}” is missing from {counted(count, 'report')}."
    for name, count in table.repeated.items():
        yield f"“{name}” has differing values in {counted(count, 'report')}. The last one counts."
    for name, count in table.not_numeric.items():
        yield f"“{name}” has no number in {counted(count, 'item')}, skipped here."
    if table.cut_short:
        named = ", ".join(f"#{each}" for each in table.cut_short[:_POSITIONS_NAMED])
        more = " and more" * (len(table.cut_short) > _POSITIONS_NAMED)
        yield f"Capped or truncated, so partial work: {named}{more}."
    if table.cut_short_items:
        yield f"Capped or truncated, so partial work: {counted(table.cut_short_items, 'item')}."
    if table.only_in_baseline:
        yield f"Only in the other batch: {counted(table.only_in_baseline, 'key')}."
