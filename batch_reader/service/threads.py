"""Threads that keep reads off the event loop, side by side."""

import asyncio
import contextvars
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from batch_reader.service.connections import unavailable
from batches.database import CONNECTION_WAIT_SECONDS, MAX_CONNECTIONS

_T = TypeVar("_T")


@cache
def _executor(process_id: int) -> ThreadPoolExecutor:
    # One for each process, since threads do not survive a fork.
    return ThreadPoolExecutor(MAX_CONNECTIONS, thread_name_prefix="batch-reader")


def _submit(work: Callable[[], _T]) -> Future[_T]:
    deadline = time.monotonic() + CONNECTION_WAIT_SECONDS

    def unless_late() -> _T:
        if time.monotonic() > deadline:
            raise unavailable(f"all {MAX_CONNECTIONS} reader threads stayed busy")
        return work()

    return _executor(os.getpid()).submit(contextvars.copy_context().run, unless_late)


async def in_thread(work: Callable[[], _T]) -> _T:
    """If cancelled, work that has begun runs to its end and hands its connection back."""
    return await asyncio.wrap_future(_submit(work))


def outside_event_loop(work: Callable[[], _T]) -> _T:
    """Django refuses queries on a thread that runs a loop, which a notebook's does."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        on_loop = False
    else:
        on_loop = True
    return _submit(work).result() if on_loop else work()
