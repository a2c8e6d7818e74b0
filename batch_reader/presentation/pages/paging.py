from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.http import urlencode

from batch_reader.presentation.pages.links import Parameters


def here_with(parameters: Parameters, **changes: object) -> str:
    """A link to the same page. An empty value drops its parameter."""
    kept = {name: value for name, value in {**parameters, **changes}.items() if value}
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
        """Each way's text, `rel` and URL. One that leads nowhere keeps its place."""
        last = max(self.total - 1, 0) // self.size * self.size
        previous, end = min(max(self.offset - self.size, 0), last), self.offset + self.shown
        if not self.offset and end >= self.total:
            return
        for text, rel, offset, is_open in (
            ("First", "first", 0, self.offset > 0),
            ("← Previous", "prev", previous, self.offset > 0),
            ("Next →", "next", end, end < self.total),
            ("Last", "last", last, end < self.total),
        ):
            yield text, rel, here_with(self.parameters, offset=offset) if is_open else None
