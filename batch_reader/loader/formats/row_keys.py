"""The key of each row of a table: a column of its own, or what `--key` spells."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from batch_reader.loader.item import as_text
from batch_reader.service.text.shortening import clipped

KEY_COLUMNS = ("custom_id", "item_key", "key", "id")

_FIRST_NUMBER = {"index": 0, "row": 1}
_PLACEHOLDER = re.compile(r"\{([^{}]+?)(?::0([1-9])d?)?\}")
_COLUMNS_CHARS = 300


def folded(name: str) -> str:
    return name.strip().casefold()


class _Placeholder(NamedTuple):
    name: str  # Folded.
    digits: int  # Zeros fill it up to so many.
    then: str  # The text up to the next one.


class KeyPattern:
    """Such as `task_{index}`. A name without braces is that of a column."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.start, *rest = _PLACEHOLDER.split(text if _PLACEHOLDER.search(text) else f"{{{text}}}")
        self.placeholders = [
            _Placeholder(folded(name), int(digits or 0), then)
            for name, digits, then in zip(rest[::3], rest[1::3], rest[2::3], strict=True)
        ]
        names = {placeholder.name for placeholder in self.placeholders}
        self.columns = names - _FIRST_NUMBER.keys()
        self.counts_rows = names != self.columns


@dataclass(frozen=True)
class KeyOption:
    """What the user said about keys."""

    pattern: KeyPattern | None = None
    # Beside another table, the pattern may be meant for that one alone.
    is_for_several_tables: bool = False

    def is_named_in(self, headings: Iterable[str]) -> bool:
        """Whether these could be the headings of the columns that give the key."""
        names = set(map(folded, headings))
        if self.pattern and self.pattern.columns and self.pattern.columns <= names:
            return True
        may_use_its_own = self.pattern is None or self.is_for_several_tables
        return may_use_its_own and not names.isdisjoint(KEY_COLUMNS)

    def pattern_for(self, headings: Iterable[str]) -> KeyPattern:
        """Raises `ValueError` if the table has no key."""
        headings = list(headings)
        names, pattern = set(map(folded, headings)), self.pattern
        own = next((KeyPattern(name) for name in KEY_COLUMNS if name in names), None)
        listed = f"Its columns are: {clipped(', '.join(headings), _COLUMNS_CHARS)}"
        if pattern is None:
            if own is None:
                raise ValueError(
                    "expected a key, in a column named custom_id, item_key, key or id. Or spell "
                    f'it, as in --key "task_{{index}}" or --key "{{COLUMN}}". {listed}'
                )
            return own
        missing = pattern.columns - names
        if own and self.is_for_several_tables and (missing or not pattern.columns):
            return own
        if missing:
            raise ValueError(f"expected the column {min(missing)!r}, which --key names. {listed}")
        return pattern


class RowKeys:
    """Spells the keys of one table's rows."""

    def __init__(self, pattern: KeyPattern, headings: Iterable[str]) -> None:
        self._pattern = pattern
        self._headings = {folded(heading): heading for heading in headings}

    def key_of(self, cells: Mapping[str, Any], index: int) -> str:
        key = self._pattern.start
        for name, digits, then in self._pattern.placeholders:
            key += self._value_of(name, cells, index).zfill(digits) + then
        return key

    def _value_of(self, name: str, cells: Mapping[str, Any], index: int) -> str:
        heading = self._headings.get(name)
        if name not in _FIRST_NUMBER:
            return _cell_as_a_key(cells, heading or name)
        number = str(index + _FIRST_NUMBER[name])
        if heading and _cell_as_a_key(cells, heading) != number:
            raise ValueError(
                f"{{{name}}} could mean the count of rows, which is {number} here, or the column "
                f"{heading!r}. Rename that column."
            )
        return number


def _cell_as_a_key(cells: Mapping[str, Any], heading: str) -> str:
    cell = cells.get(heading)
    if not isinstance(cell, str | int | float):
        raise ValueError(f"expected a text or a number in {heading!r}, which gives the key.")
    return as_text(cell)
