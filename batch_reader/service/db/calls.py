"""One call from start to end: its deadline, its cancellation, and its turn if it scans.

Nobody knows beforehand whether a call is light. So each starts at once, and one that turns out to
scan while no turn is free is dropped, waits without a connection, and is run again.
"""

import asyncio
import contextvars
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from batch_reader.service.db.turns import Turn, turns
from batch_reader.service.errors import Busy, Unavailable, unavailable
from batches.database import CONNECTION_WAIT_SECONDS, MAX_CONNECTIONS

CALL_SECONDS = 25
MAX_WAITING_REQUESTS = 16  # Each holds one of the web server's threads.

_T = TypeVar("_T")

_call = contextvars.ContextVar["Call | None"]("call", default=None)
_client_is_gone = contextvars.ContextVar[Callable[[], bool] | None]("client_is_gone", default=None)


class _MustWait(Exception):
    def __init__(self, user: str) -> None:
        self.user = user


class Call:
    def __init__(self) -> None:
        self.cancelled = False
        self._client_is_gone = _client_is_gone.get()
        self._deadline = time.monotonic() + CALL_SECONDS
        self._turn: Turn | None = None

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def must_stop(self) -> bool:
        return self.seconds_left < 0 or self._is_abandoned()

    def check(self) -> None:
        if self._is_abandoned():
            raise Unavailable  # Nobody is left to hear it.
        if self.seconds_left < 0:
            raise unavailable(f"a read took more than {CALL_SECONDS} seconds")

    def take_turn(self, user: str) -> None:
        if self._turn is None:
            self._turn = turns.request(user)
            if not self._turn.granted.done():
                raise _MustWait(user)

    def _is_abandoned(self) -> bool:
        return self.cancelled or bool(self._client_is_gone and self._client_is_gone())

    def _attempt(self, work: Callable[[], _T]) -> _T:
        self._deadline = time.monotonic() + CALL_SECONDS
        token = _call.set(self)
        try:
            return work()
        finally:
            _call.reset(token)
            self._leave()

    def _leave(self) -> None:
        if turn := self._turn:
            self._turn = None
            turns.leave(turn)

    def _queue(self, user: str) -> futures.Future[None]:
        if self._client_is_gone and len(turns.waiting) >= MAX_WAITING_REQUESTS:
            raise unavailable(f"{MAX_WAITING_REQUESTS} scans are waiting already", Busy)
        self._turn = turns.request(user)
        return self._turn.granted

    def run(self, work: Callable[[], _T]) -> _T:
        try:
            return self._attempt(work)
        except _MustWait as refusal:
            user = refusal.user
        try:
            _require_in_time(futures.wait([self._queue(user)], CONNECTION_WAIT_SECONDS).done)
            return self._attempt(work)
        finally:
            self._leave()

    async def arun(self, work: Callable[[], _T]) -> _T:
        try:
            try:
                return await self._in_thread(work)
            except _MustWait as refusal:
                granted = asyncio.wrap_future(self._queue(refusal.user))
            _require_in_time((await asyncio.wait([granted], timeout=CONNECTION_WAIT_SECONDS))[0])
            return await self._in_thread(work)
        finally:
            self.cancelled = True  # If its thread is still at work, that stops at its next check.
            self._leave()

    async def _in_thread(self, work: Callable[[], _T]) -> _T:
        started = _submit(lambda: self._attempt(work))
        answer = asyncio.wrap_future(started)
        try:
            await asyncio.wait([answer], timeout=CONNECTION_WAIT_SECONDS)
            _require_in_time(not started.cancel())  # It cannot be cancelled once it has begun.
            return await answer
        finally:
            answer.cancel()


def _require_in_time(served: object) -> None:
    if not served:
        raise unavailable(f"a read waited {CONNECTION_WAIT_SECONDS} seconds for its turn", Busy)


def current_call() -> Call:
    return _call.get() or Call()


def perform(work: Callable[[], _T]) -> _T:
    """Run `work`, which must be safe to repeat, as one call or as part of the current one."""
    if _call.get():
        return work()
    call = Call()
    if not _on_an_event_loop():
        return call.run(work)
    try:  # Django refuses queries on a thread that runs a loop, which a notebook's does.
        return _submit(lambda: call.run(work)).result()
    finally:
        call.cancelled = True


async def aperform(work: Callable[[], _T]) -> _T:
    """`perform`, without blocking the event loop. Cancelling it stops the work."""
    return await Call().arun(work)


async def in_steps(work: Callable[[], _T]) -> _T:
    """For work that makes several calls, each with a deadline of its own."""
    cancelled = threading.Event()
    try:
        with for_a_request(cancelled.is_set):
            return await asyncio.to_thread(work)
    finally:
        cancelled.set()


@contextmanager
def for_a_request(client_is_gone: Callable[[], bool]) -> Iterator[None]:
    """Calls inside stop when the client has gone, and are refused when too many are waiting."""
    token = _client_is_gone.set(client_is_gone)
    try:
        yield
    finally:
        _client_is_gone.reset(token)


def _on_an_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _submit(work: Callable[[], _T]) -> futures.Future[_T]:
    return _workers(os.getpid()).submit(contextvars.copy_context().run, work)


@cache
def _workers(process_id: int) -> futures.ThreadPoolExecutor:
    # One pool for each process, since threads do not survive a fork.
    return futures.ThreadPoolExecutor(MAX_CONNECTIONS, thread_name_prefix="batch-reader")
