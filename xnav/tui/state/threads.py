"""Slow work on other threads, with its outcome as a future of the interface's own thread."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from xnav.model import Cancelled

T = TypeVar("T")

_turn = threading.Lock()


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Run slow work that needs no Navigator. Unlike with `asyncio.to_thread`, quitting does not wait for it."""
    answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    threading.Thread(target=settle, args=(answer, work), daemon=True).start()
    return answer


def in_turn(work: Callable[[], T]) -> asyncio.Future[T]:
    """Like `in_thread`, for work that each keystroke makes obsolete: one at a time, and not at all if cancelled."""

    def when_free() -> T:
        with _turn:
            if answers and answers[0].cancelled():
                raise Cancelled
            return work()

    answers: list[asyncio.Future[T]] = []
    answers.append(in_thread(when_free))
    return answers[0]


def settle(answer: asyncio.Future[T], work: Callable[[], T], passing: type[Exception] | tuple[()] = ()) -> None:
    """Do the work on this thread, and hand its result or its exception to the future. A `passing` one is raised."""

    def deliver(set_outcome: Callable[[], None]) -> None:
        if not answer.done():
            set_outcome()

    try:
        set_outcome = partial(answer.set_result, work())
    except passing:
        raise
    except Exception as error:
        set_outcome = partial(answer.set_exception, error)
    # The loop is closed if the user has quit meanwhile.
    with suppress(RuntimeError):
        answer.get_loop().call_soon_threadsafe(deliver, set_outcome)
