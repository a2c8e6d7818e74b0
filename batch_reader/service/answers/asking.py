"""The stage between selecting and tabulating: select, ask, remember, join.

No connection, turn or worker is held while a model answers.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from batch_reader.conf import get_settings
from batch_reader.service.answers.questions import PutQuestion, parts_sent
from batch_reader.service.answers.reading_replies import Unusable, read_reply
from batch_reader.service.answers.remembering import AnswerMemory, ReplyOrCause, key_of
from batch_reader.service.answers.respondent import RequestFailed, Respondent, Said, request_turns
from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import sources_of
from batch_reader.service.db.calls import client_is_gone, in_steps
from batch_reader.service.db.snapshot import Snapshot
from batch_reader.service.errors import Explained, Unavailable, logger
from batch_reader.service.language.query import Query
from batch_reader.service.table.exports import MAX_PAGE_BYTES, MAX_PAGE_ITEMS, BatchRead, Export
from batch_reader.service.table.replies import Replies

_HOPELESS_AFTER = 24  # So many requests that fail, with no answer at all, end the call.
_BYTES_A_TOKEN = 3.5  # Roughly, in any script.


class Pending(NamedTuple):
    """Items with one report, for which nothing is remembered."""

    positions: list[int]
    chars: int
    tokens: int


class _Request(NamedTuple):
    position: int
    key: str
    parts: list[str]


@dataclass
class Asking:
    read_batch: BatchRead
    query: Query
    question: PutQuestion
    respondent: Respondent
    user: str
    memory: AnswerMemory = field(default_factory=AnswerMemory)
    replies: Replies = field(default_factory=Replies)
    pending: dict[int, Pending] = field(default_factory=dict, init=False)  # By its first position.
    _failed_requests: list[RequestFailed] = field(default_factory=list, init=False)

    def select(
        self, *, retries_failures: bool = True, on_page: Callable[[], object] = lambda: None
    ) -> None:
        """Finds who is asked, and takes what is remembered. It makes no request."""
        self.replies.kind = self.question.kind
        # With no replies yet, so that a wrong query is refused before it is paid for.
        result = self.join().result
        self.replies.selected = [result.sheet.rows.positions[row] for row in result.drawn]
        by_key: dict[str, Pending] = {}
        for page in self._pages(self.replies.selected):
            known = self.memory.recall([request.key for request in page])
            for position, key, parts in page:
                outcome = known.get(key)
                if outcome is None or (retries_failures and isinstance(outcome, str)):
                    by_key.setdefault(key, self._pending(parts)).positions.append(position)
                else:
                    self._record([position], outcome)
            on_page()
        self.pending = {each.positions[0]: each for each in by_key.values()}

    @property
    def rough_tokens(self) -> int:
        """Of the requests that are still to be made, to two digits."""
        return int(float(f"{sum(each.tokens for each in self.pending.values()):.2g}"))

    async def ask(
        self, deadline: float = math.inf, on_reply: Callable[[], object] = lambda: None
    ) -> None:
        """Starts no request past the deadline. Those under way are paid for, and so may end."""
        pages, ready, reading = self._pages(list(self.pending)), deque[_Request](), asyncio.Lock()

        async def work() -> None:
            while time.monotonic() < deadline:
                async with reading:
                    if not ready:
                        ready.extend(await in_steps(lambda: next(pages, [])))
                    if not ready:
                        return
                    request = ready.popleft()
                await self._ask_one(request, deadline)
                on_reply()

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(get_settings().ASK_AT_ONCE, len(self.pending))):
                    workers.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        if self._failed_requests and not self.replies.by_position:
            raise _model_failed(self.replies.commonest_failure)

    def join(self) -> Export:
        return Export.of(self.read_batch, self.query, self.replies)

    async def _ask_one(self, request: _Request, deadline: float) -> None:
        said: Said | RequestFailed
        turn = request_turns.request(self.user)
        try:
            patience = None if deadline == math.inf else deadline - time.monotonic()
            await asyncio.wait([asyncio.wrap_future(turn.granted)], timeout=patience)
            if client_is_gone():
                raise Unavailable
            if not turn.granted.done():
                return
            said = await self.respondent.reply_to(
                self.question.messages(request.parts), self.replies.usage
            )
        except RequestFailed as failure:
            self._stop_if_hopeless(failure)
            said = failure
        finally:
            request_turns.leave(turn)
        # It is paid for, so it is remembered even if the call is cancelled now.
        outcome = await asyncio.shield(in_steps(partial(self._remembered, request, said)))
        self._record(self.pending[request.position].positions, outcome)

    def _remembered(self, request: _Request, said: Said | RequestFailed) -> ReplyOrCause:
        outcome: ReplyOrCause = str(said)
        if isinstance(said, Said):
            try:
                outcome = read_reply(
                    said.text, self.question, request.parts, was_cut_off=said.was_cut_off
                )
            except Unusable as why:
                outcome = str(why)
        self.memory.keep(request.key, outcome)
        return outcome

    def _stop_if_hopeless(self, failure: RequestFailed) -> None:
        self._failed_requests.append(failure)
        if failure.ends_all:
            raise _model_failed(str(failure))
        if not self.replies.by_position:
            general = sum(not each.is_about_one_report for each in self._failed_requests)
            if general >= _HOPELESS_AFTER:
                raise _model_failed(str(failure))

    def _record(self, positions: Sequence[int], outcome: ReplyOrCause) -> None:
        if isinstance(outcome, str):
            self.replies.failures[outcome] += len(positions)
        else:
            self.replies.by_position |= dict.fromkeys(positions, outcome)

    def _pending(self, parts: list[str]) -> Pending:
        sent = sum(len(text.encode()) for _, text in self.question.messages(parts))
        return Pending([], sum(map(len, parts)), round(sent / _BYTES_A_TOKEN))

    def _pages(self, positions: Sequence[int]) -> Iterator[list[_Request]]:
        """The reports, a few at a time and each time in a read of its own. No page is empty."""
        done = 0
        while done < len(positions):
            block = positions[done : done + MAX_PAGE_ITEMS]
            page, last = self.read_batch(partial(self._page, block))
            done += block.index(last) + 1
            if page:
                yield page

    def _page(self, positions: Sequence[int], snapshot: Snapshot) -> tuple[list[_Request], int]:
        """And the last position that it covers."""
        page, chars, most_chars = [], 0, get_settings().ASK_REPORT_CHARS
        known_by = (snapshot.batch.user_id, self.respondent.identity, self.question.spellings)
        for chunk in snapshot.scan.chunks(
            snapshot.items_at(positions), sources_of([built_in.REPORT])
        ):
            for position, report in zip(
                chunk.positions, built_in.REPORT.values(chunk), strict=True
            ):
                if report:
                    parts = parts_sent(report, most_chars)
                    page.append(
                        _Request(position, key_of(*known_by, self.question.messages(parts)), parts)
                    )
                    chars += len(report)
            if chars > MAX_PAGE_BYTES:
                return page, chunk.positions[-1]
        return page, positions[-1]


def _model_failed(cause: str | None) -> Explained:
    logger.error("The model is unavailable: %s", cause)
    return Explained(f"The model failed: {cause}.")
