"""What a model said about each report, as a table joins it."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from batch_reader.service.query import built_in
from batch_reader.service.query.columns import Column
from batch_reader.service.query.functions import NUMBER
from batch_reader.service.query.plan import LinesReading, Need, needs_of_its_texts, needs_to_count
from batch_reader.service.query.query import Query
from batch_reader.service.query.stored import BuiltIn
from batch_reader.service.reports.names import spelling_of
from batch_reader.service.table import own_values
from batch_reader.service.table.batch_cells import BatchCells
from batch_reader.service.table.cells import Cells
from batch_reader.service.table.deciding import Mentions, decide
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.lists import ENTRIES
from batch_reader.service.values.mentions import Setting, mention_of
from batch_reader.service.values.texts import STORED_TEXT


class Reply(NamedTuple):
    answers: tuple[str, ...]  # Empty if the report does not say. Only `many` gives several.
    quotes: tuple[str, ...]  # One for each, which is empty if no passage backs it.
    is_cut_short: bool  # The model saw only a part of the report.


@dataclass
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def add(self, input_tokens: int, output_tokens: int) -> None:
        with self._lock:
            self.input_tokens += input_tokens
            self.output_tokens += output_tokens

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass
class Replies:
    """Each wanted item has a reply, has a failure, or was not asked."""

    kind: Kind | None = None  # Of the answers, unless it is decided from them.
    is_many: bool = False
    themes: list[str] | None = None
    fill: Column | None = None  # Where it has a value, that is the answer.
    selected: Sequence[int] | None = None  # Their positions, once that is known.
    wanted: Sequence[int] = ()  # Those of them that need the model.
    by_position: dict[int, Reply] = field(default_factory=dict)
    failures: Counter[str] = field(default_factory=Counter)  # Items, by cause.
    usage: Usage = field(default_factory=Usage)

    def needs(self, query: Query) -> Iterator[Need]:
        """The field's own values are answers too, with their lines as quotes."""
        if self.fill:
            yield from needs_to_count(self.fill)
            yield from needs_of_its_texts(self.fill.read_as(None), str)
            if query.shows_quotes:
                yield LinesReading(self.fill.names)

    def cells(self, batch: BatchCells, *, with_quotes: bool) -> dict[BuiltIn, Cells]:
        """The columns `answer`, `quote` and `replied`.

        Where a field is being filled, an item that has its own value counts as having replied.
        """
        replies = list(map(self.by_position.get, batch.store.positions))
        own = batch.counted(self.fill) if self.fill else None
        if self.fill and own and self.selected is not None:
            rows = [
                row for row in batch.store.rows_at(self.selected) if own.values[row] is not None
            ]
            quoted = own_values.lines_of(batch, self.fill, rows) if with_quotes else {}
            for row in rows:
                entries = own.values[row] if own.kind is ENTRIES else ()
                replies[row] = Reply(entries, quoted.get(row, ()), is_cut_short=False)
        if self.is_many or (own and own.kind is ENTRIES):
            answers = Cells(ENTRIES, [(reply and reply.answers) or None for reply in replies])
            quotes = Cells(ENTRIES, [(reply and reply.quotes) or None for reply in replies])
        else:
            answers = self._single_answers(batch, replies)
            quotes = decide(
                [reply and _mentions(reply.quotes) for reply in replies], kind=STORED_TEXT
            )
        replied = Cells(built_in.REPLIED.kind, list(map(bool, replies)))
        return {built_in.ANSWER: answers, built_in.QUOTE: quotes, built_in.REPLIED: replied}

    def _single_answers(self, batch: BatchCells, replies: Sequence[Reply | None]) -> Cells:
        if self.fill is None:
            return decide([reply and _mentions(reply.answers) for reply in replies], kind=self.kind)
        own, unit = batch.counted(self.fill), spelling_of(self.fill.names[0].text).bracket
        mentions = [
            (mention,) if mention else reply and _mentions(reply.answers, unit)
            for mention, reply in zip(
                own_values.mentions_of(batch, self.fill), replies, strict=True
            )
        ]
        function = self.fill.function
        if any(value is not None for value in own.values) or function not in (None, NUMBER):
            return decide(mentions, kind=own.kind)
        return decide(mentions, function)  # No report has it, so the answers decide.

    @property
    def cut_short(self) -> list[int]:
        return [position for position, reply in self.by_position.items() if reply.is_cut_short]

    @property
    def missing(self) -> int:
        return sum(not reply.answers for reply in self.by_position.values())

    @property
    def notes(self) -> dict[str, Any]:
        replies, failed = self.by_position.values(), self.failures.total()
        counts = {
            "filled": len(replies) - self.missing if self.fill else 0,
            "unquoted": sum(not all(reply.quotes) for reply in replies),
            "unanswered": failed,
            "unasked": len(self.wanted) - len(replies) - failed,
        }
        return {name: count or None for name, count in counts.items()} | {
            "themes": self.themes,
            "unanswered_cause": self.commonest_failure,
            "asked": self.usage.requests,
            "tokens": self.usage.total_tokens,
        }

    @property
    def commonest_failure(self) -> str | None:
        return next((cause for cause, _ in self.failures.most_common(1)), None)


def _mentions(texts: Sequence[str], beside: str = "") -> Mentions:
    return tuple(
        mention_of(text, setting=Setting(beside=beside), keep_whole=True) for text in texts if text
    )
