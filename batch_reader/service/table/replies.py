"""What a model said about each report, as a table joins it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Reply(NamedTuple):
    answer: str | None  # None if the report does not say.
    quote: str | None
    is_cut_short: bool  # The model saw only the report's start and end.


@dataclass
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass
class Replies:
    """Each selected item has a reply, has a failure, or was not asked."""

    selected: int = 0
    by_position: dict[int, Reply] = field(default_factory=dict)
    failures: Counter[str] = field(default_factory=Counter)  # Items, by cause.
    usage: Usage = field(default_factory=Usage)

    @property
    def missing(self) -> int:
        return sum(reply.answer is None for reply in self.by_position.values())

    @property
    def unquoted(self) -> int:
        return sum(bool(reply.answer and not reply.quote) for reply in self.by_position.values())

    @property
    def unasked(self) -> int:
        return self.selected - len(self.by_position) - self.failures.total()

    @property
    def commonest_failure(self) -> str | None:
        return next((cause for cause, _ in self.failures.most_common(1)), None)
