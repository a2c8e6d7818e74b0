"""One call's requests. Each is paid for once, waits for its turn, and holds that until it ends."""

import asyncio
import logging
import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from contextvars import Context
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from django.db import connections

from batch_reader.conf import get_settings
from batch_reader.service.answers.questions import Messages
from batch_reader.service.answers.reading_replies import Unusable
from batch_reader.service.answers.remembering import AnswerMemory, Outcome
from batch_reader.service.answers.respondent import Failure, Respondent, Said
from batch_reader.service.db.calls import client_is_gone, in_steps
from batch_reader.service.db.turns import Turn, Turns
from batch_reader.service.errors import Explained, Unavailable
from batch_reader.service.table.replies import Reply, Usage

HOPELESS_AFTER = 24  # So many failures in a row end a call's requests.
# Between two requests, once the provider throttles. With these, a call outlasts a minute's limit.
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 16

logger = logging.getLogger("batch_reader.ask")


class RequestTurns(Turns):
    def _may_run(self, turn: Turn, held_by_its_user: int) -> bool:
        return len(self.running) < get_settings().ASK_AT_ONCE


request_turns = RequestTurns()
_claims: dict[tuple[int, str], Future[None]] = {}  # By process and key, until it is remembered.
_under_way: set[asyncio.Task[Outcome]] = set()  # An event loop does not keep its tasks alive.


class Request(NamedTuple):
    key: str
    messages: Messages
    read: Callable[[str], Reply]


@dataclass
class Sender:
    respondent: Respondent
    user: str
    memory: AnswerMemory = field(default_factory=AnswerMemory)
    usage: Usage = field(default_factory=Usage)
    last_start: float = math.inf  # No request starts later.
    last_wait: float = math.inf  # One that takes longer ends by itself, for the next call.
    is_a_repeat: bool = False  # Of a call that had failures, which it therefore retries.
    has_answers: bool = False
    new_answers: int = 0  # Those that this call has had remembered.
    failures_in_a_row: int = 0
    _pause: float = 0
    _pausing: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def is_hopeless(self) -> bool:
        """A spent quota looks like a throttle, so only a model that has answered is waited for."""
        is_shut_out = not self.has_answers and self._pause > 2 * FIRST_PAUSE_SECONDS
        return is_shut_out or self.failures_in_a_row >= HOPELESS_AFTER

    @property
    def may_send(self) -> bool:
        return time.monotonic() < self.last_start and not self.is_hopeless

    def is_due(self, known: Outcome | None) -> bool:
        """What was paid for, or refused for what it is, would mostly fail in the same way."""
        if isinstance(known, Failure):
            return known.is_passing or self.is_a_repeat
        return known is None

    async def outcome_of(self, request: Request) -> Outcome | None:
        """None if the call has no time for it."""
        with ExitStack() as cleanup:
            try:
                async with asyncio.timeout(_seconds_until(self.last_start)):
                    await _claim(request.key, cleanup)
                    recalled = await in_steps(partial(self.memory.recall, [request.key]))
                    if not self.is_due(recalled.get(request.key)):
                        return recalled[request.key]
                    await self._wait_for_a_turn(cleanup)
            except TimeoutError:
                return None
            if client_is_gone():
                raise Unavailable
            if not self.may_send:
                return None
            pause, task = self._pause, self._started(request, cleanup.pop_all())
        try:
            await asyncio.wait([task], timeout=_seconds_until(self.last_wait))
        except asyncio.CancelledError:
            task.cancel()
            await asyncio.wait([task])
            raise
        if not task.done():
            return None
        self._learn_from(task.result(), pause)
        return task.result()

    async def _wait_for_a_turn(self, cleanup: ExitStack) -> None:
        async with self._pausing:
            await asyncio.sleep(self._pause if self.may_send else 0)
        turn = request_turns.request(self.user)
        cleanup.callback(request_turns.leave, turn)
        await asyncio.wait([asyncio.wrap_future(turn.granted)])

    def _learn_from(self, outcome: Outcome, pause_before: float) -> None:
        if isinstance(outcome, Reply):
            self.has_answers, self.failures_in_a_row = True, 0
            self.new_answers += 1
            self._pause *= 0.75
            return
        if outcome.ends_all:
            raise model_failed(outcome.cause)
        self.failures_in_a_row += 1
        if outcome.is_a_throttle:
            longer = max(self._pause, 2 * pause_before, FIRST_PAUSE_SECONDS)
            self._pause = min(longer, LONGEST_PAUSE_SECONDS)

    def _started(self, request: Request, cleanup: ExitStack) -> asyncio.Task[Outcome]:
        self.usage.requests += 1
        # In the caller's context, a bound model would find the host's callbacks and settings.
        task = asyncio.create_task(self._exchange(request, cleanup), context=Context())
        _under_way.add(task)
        task.add_done_callback(_under_way.discard)
        task.add_done_callback(lambda _: cleanup.close())
        return task

    async def _exchange(self, request: Request, cleanup: ExitStack) -> Outcome:
        try:
            async with asyncio.timeout(get_settings().ASK_REQUEST_SECONDS):
                if self.respondent.needs_a_thread:
                    return await asyncio.wrap_future(self._in_a_thread(request, cleanup.pop_all()))
                said = await self.respondent.areply_to(request.messages)
        except TimeoutError as error:
            said = Failure.of(error)
        # It is paid for, so it is remembered even if the call is cancelled now.
        return await asyncio.shield(in_steps(partial(self._remembered, request, said)))

    def _in_a_thread(self, request: Request, cleanup: ExitStack) -> Future[Outcome]:
        """Nothing can stop it. So it keeps its turn, and a late reply is remembered too."""
        future = Future[Outcome]()
        future.set_running_or_notify_cancel()

        def send() -> None:
            try:
                with cleanup:
                    cleanup.callback(connections.close_all)  # A cache may be a table.
                    outcome = self._remembered(request, self.respondent.reply_to(request.messages))
                future.set_result(outcome)
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=send, daemon=True, name="batch-reader-ask").start()
        return future

    def _remembered(self, request: Request, said: Said | Failure) -> Outcome:
        if isinstance(said, Said):
            self.usage.add(said.input_tokens, said.output_tokens)
        outcome = _read(request, said) if isinstance(said, Said) else said
        self.memory.keep(request.key, outcome)
        return outcome


def model_failed(cause: str | None) -> Explained:
    logger.error("The model is unavailable: %s", cause)
    return Explained(f"The model failed: {cause}.")


def _read(request: Request, said: Said) -> Outcome:
    if not said.ended_normally:
        return Failure("a reply that did not end")
    try:
        reply = request.read(said.text)
    except Unusable as why:
        return Failure(str(why))
    if said.saw_it_all:
        return reply
    if reply.answers:
        return reply._replace(is_cut_short=True)
    return Failure("a report that the server cut to the length of its context")


async def _claim(key: str, cleanup: ExitStack) -> None:
    """Waits for any other call that is making the same request."""
    ours, entry = Future[None](), (os.getpid(), key)
    ours.set_running_or_notify_cancel()  # So that none who waits for it can cancel it.
    while (theirs := _claims.setdefault(entry, ours)) is not ours:
        await asyncio.wrap_future(theirs)
    cleanup.callback(lambda: _claims.pop(entry).set_result(None))


def _seconds_until(moment: float) -> float | None:
    return None if moment == math.inf else moment - time.monotonic()
