"""What every kind of value can do."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date
from typing import Any

from batch_reader.service.errors import Unfit
from batch_reader.service.text.folding import fold
from batch_reader.service.values.mentions import Mention

Test = Callable[[Any], bool]

_SORTED_CHARS = 200  # Of a text. A sort holds this much of each of 100,000 rows.


class Kind:
    """Its methods get values that are not None."""

    name = "text"
    is_checked = False  # A text may not fit it, and another place in the report is then tried.
    unfit_note = "no_choice"  # The note that counts those which do not.

    @property
    def description(self) -> str:
        return self.name

    def is_like(self, other: "Kind") -> bool:
        """Whether the values of both can be compared."""
        return self.name == other.name

    def read(self, mention: Mention) -> Any:
        """None if it does not fit."""
        raise NotImplementedError

    def fits(self, value: Any) -> bool:
        """False for a value that is kept only for want of a better one."""
        return True

    def keys(self, value: Any) -> Iterable[tuple[Hashable, Any]]:
        """The groups that it is in, each with its label. Equal values have equal keys."""
        return [(value, value)]

    def shown(self, value: Any, mention: Mention) -> Any:
        """As a typed column shows it."""
        return value

    def equal_to(self, literal: str) -> Test | None:
        """None if the literal is no value of this kind."""
        raise NotImplementedError

    def magnitudes(self, values: Sequence[Any]) -> Sequence[Any]:
        """For `<` and for totals: something comparable for each value, or None."""
        raise Unfit("words have no order. Give them one: choice(Size, small, large)")

    def bound(self, literal: str) -> Any:
        """What `<` compares the magnitudes with."""
        return self.magnitudes([])

    def sort_keys(self, values: Sequence[Any]) -> Sequence[Any]:
        """A text goes after all the others, and None last."""
        return self.magnitudes(values)


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return ", ".join(value)
    return value.isoformat() if isinstance(value, date) else str(value).lower()


def alphabetical(text: str) -> str:
    return fold(text[:_SORTED_CHARS]).strip()
