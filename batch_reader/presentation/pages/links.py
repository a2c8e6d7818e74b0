"""Links: to the other pages, to the same page with other parameters, and through a long list."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from django.utils.http import urlencode

Parameters = Mapping[str, Any]


class Link(NamedTuple):
    text: str
    url: str


class Links(Protocol):
    """Where the shared templates link to. The API and the admin each have their own pages."""

    def batch(self, batch_id: str) -> str: ...

    def items(self, batch_id: str, query: Parameters | None = None) -> str: ...

    def item(self, batch_id: str, position: int, query: Parameters | None = None) -> str: ...

    def export(self, batch_id: str, name: str, query: Parameters | None = None) -> str: ...


def without_empty_values(parameters: Parameters) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if value}


def here_with(parameters: Parameters, **changes: object) -> str:
    """Returns a link to the same page. An empty value drops its parameter."""
    kept = without_empty_values({**parameters, **changes})
    return f"?{urlencode(kept, doseq=True)}"


@dataclass(frozen=True)
class Pager:
    parameters: Parameters
    offset: int
    shown: int
    total: int
    size: int

    def __str__(self) -> str:
        if not self.shown:
            return f"0 of {self.total:,}"
        return f"{self.offset + 1:,}–{self.offset + self.shown:,} of {self.total:,}"

    @property
    def steps(self) -> Iterator[tuple[str, str, str | None]]:
        """Yields each link's text, `rel` and URL. One that leads nowhere has no URL."""
        last = max(self.total - 1, 0) // self.size * self.size
        previous = min(max(self.offset - self.size, 0), last)
        end = self.offset + self.shown
        if not self.offset and end >= self.total:
            return
        for text, rel, offset, is_open in (
            ("First", "first", 0, self.offset > 0),
            ("← Previous", "prev", previous, self.offset > 0),
            ("Next →", "next", end, end < self.total),
            ("Last", "last", last, end < self.total),
        ):
            yield text, rel, here_with(self.parameters, offset=offset) if is_open else None
