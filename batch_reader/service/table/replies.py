"""What a model said about each report, as a table joins it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import BuiltIn
from batch_reader.service.fields.cells import Cells
from batch_reader.service.fields.deciding import Mentions, decide
from batch_reader.service.kinds.kind import Kind
from batch_reader.service.kinds.words import STORED_TEXT
from batch_reader.service.reports.mentions import mention_of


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

    kind: Kind | None = None  # Of the answers, unless it is decided from them.
    selected: Sequence[int] | None = None  # Their positions, once that is known.
    by_position: dict[int, Reply] = field(default_factory=dict)
    failures: Counter[str] = field(default_factory=Counter)  # Items, by cause.
    usage: Usage = field(default_factory=Usage)

    def cells(self, positions: Sequence[int]) -> dict[BuiltIn, Cells]:
        replies = list(map(self.by_position.get, positions))
        answers = [reply and _mentions(reply.answer) for reply in replies]
        quotes = [reply and _mentions(reply.quote) for reply in replies]
        return {
            built_in.ANSWER: decide(answers, kind=self.kind),
            built_in.QUOTE: decide(quotes, kind=STORED_TEXT),
            built_in.REPLIED: Cells(built_in.REPLIED.kind, list(map(bool, replies))),
        }

    @property
    def cut_short(self) -> list[int]:
        return [position for position, reply in self.by_position.items() if reply.is_cut_short]

    @property
    def notes(self) -> dict[str, Any]:
        replies, failed = self.by_position.values(), self.failures.total()
        counts = {
            "unquoted": sum(bool(reply.answer and not reply.quote) for reply in replies),
            "unanswered": failed,
            "unasked": len(self.selected or ()) - len(replies) - failed,
        }
        return {name: count or None for name, count in counts.items()} | {
            "unanswered_cause": self.commonest_failure,
            "asked": self.usage.requests,
            "tokens": self.usage.total_tokens,
        }

    @property
    def commonest_failure(self) -> str | None:
        return next((cause for cause, _ in self.failures.most_common(1)), None)


def _mentions(text: str | None) -> Mentions:
    return (mention_of(text, is_kept=True),) if text else ()
