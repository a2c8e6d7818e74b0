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
    def steps(self) -> Iterator[tuple[str, str, str]]:
        """The text, the `rel` and the URL of each way on."""
        last = max(self.total - 1, 0) // self.size * self.size
        offsets: dict[tuple[str, str], int] = {}
        if self.offset:
            previous = min(max(self.offset - self.size, 0), last)
            offsets |= {("First", "first"): 0, ("← Previous", "prev"): previous}
        if (end := self.offset + self.shown) < self.total:
            offsets |= {("Next →", "next"): end, ("Last", "last"): last}
        for (text, rel), offset in offsets.items():
            yield text, rel, here_with(self.parameters, offset=offset)
