"""One call from start to end: its turn, its deadline and its cancellation.

Nobody knows beforehand whether a call is light, so each starts with a light read's turn. One that
turns out to be a scan, while no more scans may run, is dropped. It then waits for a scan's turn,
without a connection or a thread, and starts again. One that has many reports to read does that in
steps, each with a turn of its own, and then starts again too.
"""

import asyncio
import contextvars
import math
import os
import threading
import time
from collections.abc import Callable, Coroutine, Hashable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from django.db import close_old_connections

from batch_reader.service.db.courtesy import Courtesy
from batch_reader.service.db.turns import Turn, turns
from batch_reader.service.errors import Busy, Unavailable, unavailable
from batches.database import CONNECTION_WAIT_SECONDS

CALL_SECONDS = 25  # Of one turn.
PATIENCE_SECONDS = 50  # For all its steps. MCP clients give up at 60.
SECONDS_FOR_THE_ANSWER = 5  # A scan that can answer in part ends this long before the deadline.
TURN_SECONDS = 6  # Or after so long, if another has waited as long, and would soon give up.
LIGHT_CPU_SECONDS = 0.5  # A read that has worked for longer is a scan, however little it fetched.
MAX_WAITING_REQUESTS = 16  # Each holds one of the web server's threads.

_MAX_THREADS = 64  # Turns limit the work. The spare threads are for cancelled work that winds down.

_T = TypeVar("_T")


class _Client(NamedTuple):
    """Whoever waits for the answer."""

    is_gone: Callable[[], bool] = lambda: False
    holds_a_server_thread: bool = False
    patience: float | None = None
    on_progress: Callable[[int, int], object] = lambda done, total: None


_client = contextvars.ContextVar("client", default=_Client())  # noqa: B039 - it is immutable
_call = contextvars.ContextVar["Call | None"]("call", default=None)


class _MustWaitToScan(Exception):
    pass


class TakesSteps(Exception):
    """The work is dropped, each of these steps gets a turn, and then the work is redone."""

    def __init__(self, steps: Iterator[object]) -> None:
        self.steps = steps


class Call:
    def __init__(self, user: str = "") -> None:
        self._user = user
        self._client = _client.get()
        self._deadline = time.monotonic() + CALL_SECONDS
        self._turn: Turn | None = None
        self._cpu_at_start = time.thread_time()
        self._courtesy = Courtesy()
        self._started = time.monotonic()
        self._steps: Iterator[object] = iter(())
        self.held: dict[Hashable, Any] = {}  # What must outlast an attempt, whatever is evicted.
        self.on_progress = self._client.on_progress

    @property
    def is_out_of_patience(self) -> bool:
        patience = self._client.patience
        return time.monotonic() - self._started > (
            PATIENCE_SECONDS if patience is None else patience
        )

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
        """Between two pieces of work. It raises if the call has to stop, or to wait for a turn."""
        self.check()
        if self._turn and self._turn.is_a_scan:
            self._courtesy.step_aside()
        elif time.thread_time() - self._cpu_at_start > LIGHT_CPU_SECONDS:
            self.become_a_scan()

    def become_a_scan(self) -> None:
        if self._turn and not self._turn.is_a_scan and not turns.make_a_scan(self._turn):
            raise _MustWaitToScan

    @contextmanager
    def queueing(self) -> Iterator[futures.Future[None]]:
        """Asks for the next attempt's turn, and gives it back however the attempt ends."""
        is_a_scan = self._turn is not None  # Only a scan needs a second attempt.
        is_crowded = len(turns.waiting) >= MAX_WAITING_REQUESTS
        if is_a_scan and is_crowded and self._client.holds_a_server_thread:
            raise unavailable(f"{MAX_WAITING_REQUESTS} scans are waiting already", Busy)
        self._turn = turn = turns.request(self._user, is_a_scan=is_a_scan)
        try:
            with suppress(_MustWaitToScan):
                yield turn.granted
        finally:
            turns.leave(turn)

    def attempt(self, work: Callable[[], _T]) -> _T:
        if not (self._turn and self._turn.granted.done()):
            raise unavailable(f"a read waited {CONNECTION_WAIT_SECONDS} seconds for its turn", Busy)
        self._deadline = time.monotonic() + CALL_SECONDS
        self._cpu_at_start, self._courtesy = time.thread_time(), Courtesy()
        token = _call.set(self)
        try:
            for _ in self._steps:
                raise _MustWaitToScan
            return work()
        except TakesSteps as longer:
            self._steps = longer.steps
            raise _MustWaitToScan from None
        finally:
            _call.reset(token)


def checkpoint() -> None:
    if call := _call.get():
        call.checkpoint()


def with_checkpoints(entries: Iterable[_T], *, every: int = 500) -> Iterator[_T]:
    """For a long loop that fetches nothing, and so would neither stop nor let others in."""
    remaining = iter(entries)
    while stretch := list(islice(remaining, every)):
        checkpoint()
        yield from stretch


def current_call() -> Call:
    return _call.get() or Call()


def perform(work: Callable[[], _T], user: str = "") -> _T:
    """Run `work`, which must be safe to repeat, as one call or as part of the current one."""
    if _call.get():
        return work()
    if _on_an_event_loop():  # As in a notebook. Django refuses queries on such a thread.
        with _stopping_on_exit():
            return _in_a_thread(lambda: perform(work, user)).result()
    call = Call(user)
    while True:
        with call.queueing() as granted:
            if not granted.done():
                futures.wait([granted], CONNECTION_WAIT_SECONDS)
            return call.attempt(work)


async def aperform(work: Callable[[], _T], user: str = "") -> _T:
    """`perform`, without blocking the event loop. Cancelling it stops the work."""
    with _stopping_on_exit():
        call = Call(user)
        while True:
            with call.queueing() as granted:
                if not granted.done():
                    await asyncio.wait(
                        [asyncio.wrap_future(granted)], timeout=CONNECTION_WAIT_SECONDS
                    )
                return await asyncio.wrap_future(_in_a_thread(partial(call.attempt, work)))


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
    with _serving(outer._replace(patience=seconds, on_progress=on_progress or outer.on_progress)):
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
