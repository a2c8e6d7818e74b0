"""One call from start to end: its turn, its deadline and its cancellation.

Nobody knows beforehand whether a call is light, so each starts with a light read's turn. One that
turns out to be a scan needs a scan's turn. If none is free it is overdue, and waits for one at the
next point where it can give its connection back.
"""

import asyncio
import contextvars
import math
import os
import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from django.db import close_old_connections

from batch_reader.service.db.giving_way import GivingWay
from batch_reader.service.db.turns import Turn, turns
from batch_reader.service.errors import Busy, Unavailable, unavailable
from batches.database import CONNECTION_WAIT_SECONDS

CALL_SECONDS = 25  # Of one turn.
ALL_TURNS_SECONDS = 50  # MCP clients give up at 60.
SECONDS_FOR_THE_ANSWER = 5  # A scan that can answer in part ends this long before the deadline.
TURN_SECONDS = 6  # Or after so long, if another has waited as long, and would soon give up.
LIGHT_CPU_SECONDS = 0.5  # A read that has worked for longer is a scan, however little it fetched.
MAX_WAITING_REQUESTS = 16  # Each holds one of the web server's threads.

MAX_WAITING_OF_ONE_USER = 32
_MAX_THREADS = 512  # Turns limit the work. The other threads wait for one, or wind down.
_POLL_SECONDS = 0.05

_T = TypeVar("_T")


class _Client(NamedTuple):
    """Whoever waits for the answer."""

    is_gone: Callable[[], bool] = lambda: False
    holds_a_server_thread: bool = False
    seconds_allowed: float | None = None
    on_progress: Callable[[int, int], object] = lambda done, total: None
    owns_the_process: bool = False


_client = contextvars.ContextVar("client", default=_Client())  # noqa: B039 - it is immutable
_call = contextvars.ContextVar["Call | None"]("call", default=None)


class Call:
    def __init__(self, user: str = "") -> None:
        self._user = user
        self._client = _client.get()
        self._started = time.monotonic()
        self._turn: Turn | None = None
        self.is_overdue = False  # It works as a scan, though there was no room for one.
        self.on_progress = self._client.on_progress
        self.may_start_processes = self._client.owns_the_process
        self._cpu_at_start = 0.0
        self._start_the_clock()

    def _start_the_clock(self) -> None:
        self._deadline = time.monotonic() + CALL_SECONDS
        self._giving_way = GivingWay()

    @property
    def has_taken_too_long(self) -> bool:
        """Whether its caller waits for no further turn."""
        allowed = self._client.seconds_allowed
        return time.monotonic() - self._started > (
            ALL_TURNS_SECONDS if allowed is None else allowed
        )

    @property
    def has_no_time_limit(self) -> bool:
        return self._client.seconds_allowed == math.inf

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def should_wrap_up(self) -> bool:
        """Whether to answer with what has been read so far."""
        if self.seconds_left < SECONDS_FOR_THE_ANSWER:
            return True
        if self._turn is None or CALL_SECONDS - self.seconds_left < TURN_SECONDS:
            return False
        return turns.keeps_waiting(self._turn, TURN_SECONDS)

    def must_stop(self) -> bool:
        return self.seconds_left < 0 or self._client.is_gone()

    def check(self) -> None:
        if self._client.is_gone():
            raise Unavailable  # Not logged: nothing is wrong, and nobody is left to hear it.
        if self.seconds_left < 0:
            raise unavailable(f"a read took more than {CALL_SECONDS} seconds")

    def checkpoint(self) -> None:
        """Between two pieces of work. It raises if the call has to stop."""
        self.check()
        if self._turn and self._turn.is_a_scan:
            if not self._client.owns_the_process:
                self._giving_way.step_aside()
        elif self._has_worked_long():
            self.become_a_scan()

    def checkpoint_after_a_fetch(self) -> None:
        self._giving_way.note_a_fetch()
        self.checkpoint()

    def _has_worked_long(self) -> bool:
        may_have = time.monotonic() - self._started > LIGHT_CPU_SECONDS  # This clock is cheaper.
        return may_have and time.thread_time() - self._cpu_at_start > LIGHT_CPU_SECONDS

    def become_a_scan(self) -> None:
        if self._turn and not self._turn.is_a_scan:
            self.is_overdue = not turns.make_a_scan(self._turn)

    def queue(self, *, is_a_scan: bool = False) -> futures.Future[None]:
        """Gives its turn back, if it has one, and asks for the next."""
        self.leave()
        if is_a_scan:
            self._require_room_to_wait()
        self._turn, self.is_overdue = turns.request(self._user, is_a_scan=is_a_scan), False
        return self._turn.granted

    def wait(self, granted: futures.Future[None]) -> None:
        """Blocks until the turn is granted. The deadline then starts anew."""
        give_up_at = time.monotonic() + CONNECTION_WAIT_SECONDS
        while not granted.done() and time.monotonic() < give_up_at:
            if self._client.is_gone():
                raise Unavailable
            futures.wait([granted], min(_POLL_SECONDS, CONNECTION_WAIT_SECONDS))
        _require_granted(granted)
        self._start_the_clock()

    def leave(self) -> None:
        if self._turn:
            turns.leave(self._turn)

    def run(self, work: Callable[[], _T]) -> _T:
        """With its first turn granted."""
        self._start_the_clock()
        self._cpu_at_start = time.thread_time()
        token = _call.set(self)
        try:
            return work()
        finally:
            _call.reset(token)
            self.leave()

    def _require_room_to_wait(self) -> None:
        """A waiting scan holds a thread, which may be one of the web server's."""
        waiting = [turn.user for turn in list(turns.waiting) if turn.is_a_scan]
        if self._client.holds_a_server_thread and len(waiting) >= MAX_WAITING_REQUESTS:
            raise unavailable(f"{MAX_WAITING_REQUESTS} scans are waiting already", Busy)
        if waiting.count(self._user) >= MAX_WAITING_OF_ONE_USER:
            raise unavailable(f"{MAX_WAITING_OF_ONE_USER} scans of one user are waiting", Busy)


def _require_granted(granted: futures.Future[None]) -> None:
    if not granted.done():
        raise unavailable(f"a read waited {CONNECTION_WAIT_SECONDS} seconds for its turn", Busy)


def checkpoint() -> None:
    if call := _call.get():
        call.checkpoint()


def with_checkpoints(entries: Iterable[_T], *, every: int = 500) -> Iterator[_T]:
    """For a long loop that fetches nothing, and so would neither stop nor let others in."""
    return chain.from_iterable(_in_pieces(iter(entries), every))


def _in_pieces(remaining: Iterator[_T], size: int) -> Iterator[list[_T]]:
    while some := list(islice(remaining, size)):
        checkpoint()
        yield some


def current_call() -> Call:
    return _call.get() or Call()


def perform(work: Callable[[], _T], user: str = "") -> _T:
    """Run `work` as one call or as part of the current one."""
    if _call.get():
        return work()
    if _on_an_event_loop():  # As in a notebook. Django refuses queries on such a thread.
        with _stopping_on_exit():
            return _in_a_thread(lambda: perform(work, user)).result()
    call = Call(user)
    try:
        call.wait(call.queue())
        return call.run(work)
    finally:
        call.leave()


async def aperform(work: Callable[[], _T], user: str = "") -> _T:
    """`perform`, without blocking the event loop. Cancelling it stops the work."""
    with _stopping_on_exit():
        call = Call(user)
        try:
            granted = call.queue()
            if not granted.done():  # The first wait needs no thread.
                await asyncio.wait([asyncio.wrap_future(granted)], timeout=CONNECTION_WAIT_SECONDS)
            _require_granted(granted)
            return await asyncio.wrap_future(_in_a_thread(partial(call.run, work)))
        finally:
            call.leave()


async def in_steps(work: Callable[[], _T]) -> _T:
    """For work that makes several calls, each with a turn and a deadline of its own."""
    with _stopping_on_exit():
        # Not the loop's executor, which is the host's. Nor the calls' pool: steps wait for turns.
        return await asyncio.wrap_future(_in_a_thread(partial(_step, work), pool="steps"))


def _step(work: Callable[[], _T]) -> _T:
    try:
        return work()
    finally:
        close_old_connections()  # A cache of answers may be a table of the project's.


def blocking(work: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
    """The result of async work, for a caller that cannot await it."""
    if not _on_an_event_loop():
        return asyncio.run(work())
    with _stopping_on_exit():
        return _in_a_thread(lambda: asyncio.run(work())).result()


def client_is_gone() -> bool:
    return _client.get().is_gone()


@contextmanager
def for_a_request(has_hung_up: Callable[[], bool]) -> Iterator[None]:
    """Calls inside stop when the client has gone, and are refused when too many are waiting."""
    with _serving(_Client(has_hung_up, holds_a_server_thread=True)):
        yield


@contextmanager
def patient(
    seconds: float = math.inf, on_progress: Callable[[int, int], object] | None = None
) -> Iterator[None]:
    """Calls inside read reports for so long, and say how many of how many they have read."""
    outer = _client.get()
    on_progress = on_progress or outer.on_progress
    with _serving(outer._replace(seconds_allowed=seconds, on_progress=on_progress)):
        yield


@contextmanager
def for_a_command() -> Iterator[None]:
    """Calls inside have the process to themselves, and may start others."""
    with _serving(_client.get()._replace(owns_the_process=True)):
        yield


@contextmanager
def _stopping_on_exit() -> Iterator[None]:
    """Work that another thread still does for this block stops at its next check."""
    left, outer = threading.Event(), _client.get()
    try:
        with _serving(outer._replace(is_gone=lambda: left.is_set() or outer.is_gone())):
            yield
    finally:
        left.set()


@contextmanager
def _serving(client: _Client) -> Iterator[None]:
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)


def _on_an_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _in_a_thread(work: Callable[[], _T], pool: str = "calls") -> futures.Future[_T]:
    return _threads(pool, os.getpid()).submit(contextvars.copy_context().run, work)


@cache
def _threads(pool: str, process_id: int) -> futures.ThreadPoolExecutor:
    # One pool for each process, since threads do not survive a fork.
    return futures.ThreadPoolExecutor(_MAX_THREADS, thread_name_prefix=f"batch-reader-{pool}")
