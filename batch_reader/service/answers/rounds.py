"""One question, put to some reports. No connection or read is held while a model answers."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import NamedTuple

from batch_reader.conf import get_settings
from batch_reader.service.answers.questions import PutQuestion, parts_sent
from batch_reader.service.answers.reading_replies import read_reply
from batch_reader.service.answers.remembering import Outcome, key_of
from batch_reader.service.answers.respondent import Failure, rough_tokens
from batch_reader.service.answers.sending import HOPELESS_AFTER, Request, Sender, model_failed
from batch_reader.service.db.calls import current_call, in_steps
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.query import built_in
from batch_reader.service.table.exports import MAX_PAGE_BYTES, MAX_PAGE_ITEMS, BatchRead
from batch_reader.service.table.replies import Replies


class Pending(NamedTuple):
    """Items with one report, which need a request."""

    positions: list[int]
    chars: int
    tokens: int
    earlier: Outcome | None = None  # The failure that it retries.
    request: Request | None = None  # Only the first are held. The others' reports are read again.


@dataclass
class Round:
    read_batch: BatchRead
    question: PutQuestion
    sender: Sender
    replies: Replies
    pending: list[Pending] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)  # Of its requests. Each holds a whole report.

    def select(
        self, positions: Sequence[int], on_page: Callable[[], object] = lambda: None
    ) -> None:
        """Takes what is remembered, and finds what is pending. It makes no request."""
        by_key, done, room = dict[str, Pending](), 0, get_settings().ASK_MAX_CHARS
        while done < len(positions):
            block = positions[done : done + MAX_PAGE_ITEMS]
            page, last = self.read_batch(partial(self._page, block))
            done += block.index(last) + 1
            keys = [request.key for _, _, request in page]
            known = self.sender.memory.recall(keys)
            self.keys += keys
            for position, chars, request in page:
                outcome = known.get(request.key)
                if self.sender.may_send and self.sender.is_due(outcome):
                    room -= chars
                    held = request if room >= 0 else None
                    new = Pending([], chars, rough_tokens(request.messages), outcome, held)
                    by_key.setdefault(request.key, new).positions.append(position)
                else:
                    self._record([position], outcome)
            on_page()
        self.pending = list(by_key.values())

    async def ask(self) -> None:
        """Retries come last, so that the same call always gets further."""
        waiting = deque(sorted(self.pending, key=lambda pending: bool(pending.earlier)))
        outcomes: dict[int, Outcome | None] = {}  # By the first position.
        sender, on_progress = self.sender, current_call().on_progress
        sender.has_answers |= bool(self.replies.by_position)
        on_progress(0, len(waiting))

        async def work() -> None:
            while waiting and sender.may_send:
                pending = waiting.popleft()
                request = pending.request or await in_steps(partial(self._read_again, pending))
                outcomes[pending.positions[0]] = request and await sender.outcome_of(request)
                on_progress(len(outcomes), len(self.pending))
                if sender.failures_in_a_row == HOPELESS_AFTER // 3:
                    # Neighbours may be alike, and all too long. The others show if it is the model.
                    Random(sender.usage.requests).shuffle(waiting)  # noqa: S311

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(get_settings().ASK_AT_ONCE, len(waiting))):
                    workers.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        for pending in self.pending:
            self._record(pending.positions, outcomes.get(pending.positions[0]) or pending.earlier)
        has_errors = any(map(_is_an_error, outcomes.values()))
        gave_up = sender.is_hopeless and any(not pending.earlier for pending in waiting)
        if gave_up or ((has_errors or sender.is_hopeless) and not self.replies.by_position):
            raise model_failed(self.replies.commonest_failure)

    def _record(self, positions: Sequence[int], outcome: Outcome | None) -> None:
        if isinstance(outcome, Failure):
            self.replies.failures[outcome.cause] += len(positions)
        elif outcome:
            self.replies.by_position |= dict.fromkeys(positions, outcome)

    def _read_again(self, pending: Pending) -> Request | None:
        """None if the report is gone."""
        page, _ = self.read_batch(partial(self._page, pending.positions[:1]))
        return next((request for _, _, request in page), None)

    def _page(
        self, positions: Sequence[int], snapshot: Snapshot
    ) -> tuple[list[tuple[int, int, Request]], int]:
        """Each report's position, characters and request. And the last position that it covers."""
        page, chars, most_chars = [], 0, get_settings().ASK_REPORT_CHARS
        question, model = self.question, self.sender.respondent.identity
        known_by = (snapshot.batch.user_id, model, question.spellings)
        for chunk in snapshot.scan.chunks(snapshot.items_at(positions), built_in.REPORT.sources):
            reports = built_in.REPORT.values(chunk)
            for position, report in zip(chunk.positions, reports, strict=True):
                if report:
                    parts = parts_sent(report, most_chars)
                    request = Request(
                        key_of(*known_by, question.messages(parts, with_advice=False)),
                        question.messages(parts),
                        partial(read_reply, question=question, parts=parts),
                    )
                    page.append((position, sum(map(len, parts)), request))
                    chars += len(report)
            if chars > MAX_PAGE_BYTES:
                return page, chunk.positions[-1]
        return page, positions[-1]


def _is_an_error(outcome: Outcome | None) -> bool:
    """As against a reply that was unusable."""
    return isinstance(outcome, Failure) and bool(outcome.status or outcome.is_passing)
