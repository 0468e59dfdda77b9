"""The one thread that talks to the Navigator, so that no key ever waits on the interface's own thread."""

import asyncio
import itertools
import queue
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from xnav.model import Cancelled, Progress

if TYPE_CHECKING:
    from xnav.queries.navigator import Navigator

T = TypeVar("T")

SLICE_SECONDS = 0.02
"""How long a streamed answer runs before short questions get their turn. A jump has 50 ms in all."""
CLOSE_SECONDS = 0.3
"""Quitting waits no longer for a running question. The index survives being dropped at any moment."""
_turn = threading.Lock()


class Priority(IntEnum):
    KEY = 0
    DECORATION = 1
    """If it has files to index, it gives way to a key's question, and is asked again afterwards."""
    STREAM = 2
    IDLE = 3


class _Job(NamedTuple):
    priority: Priority
    number: int
    question: Callable[["Navigator"], Any]
    answer: asyncio.Future[Any]


class _GivingWay(Cancelled):
    pass


class NavigatorThread:
    def __init__(
        self, root: str, on_progress: Callable[[Progress | None], None], on_notice: Callable[[str], None]
    ) -> None:
        """The callbacks run on the worker's thread. Progress is None once a question is answered."""
        self._root = root
        self._on_progress = on_progress
        self._on_notice = on_notice
        self._jobs: queue.PriorityQueue[_Job] = queue.PriorityQueue()
        self._numbers = itertools.count()
        self._running: _Job | None = None
        self._navigator: Navigator | None = None
        self.closing = False
        self._thread = threading.Thread(target=self._serve, name="xnav-navigator", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def ask(self, question: Callable[["Navigator"], T], priority: Priority = Priority.KEY) -> asyncio.Future[T]:
        """Cancelling the future drops the question, or stops it at its next report of progress."""
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put(_Job(priority, next(self._numbers), question, answer))
        return answer

    async def stream(
        self, produce: Callable[["Navigator"], Iterable[T]], priority: Priority = Priority.STREAM
    ) -> AsyncIterator[list[T]]:
        """A long answer, a few batches at a time."""
        batches = _lazily(produce, self._opened)
        while some := await self.ask(lambda _: self._next_slice(batches), priority):
            yield some

    def close(self) -> None:
        self.closing = True
        if self._thread.is_alive():
            self.ask(lambda _: None).cancel()
            self._thread.join(CLOSE_SECONDS)

    def _serve(self) -> None:
        while True:
            job = self._running = self._jobs.get()
            if self.closing:
                break
            if not job.answer.cancelled():
                try:
                    _settle(job.answer, lambda: job.question(self._opened()))  # noqa: B023
                except _GivingWay:
                    self._jobs.put(job)
                self._on_progress(None)
        if self._navigator is not None:
            self._navigator.close()

    def _opened(self) -> "Navigator":
        if self._navigator is None:
            # Imported here, after the first paint.
            from xnav.queries.navigator import Navigator

            self._navigator = Navigator(
                self._root, on_progress=self._report, on_notice=self._on_notice, interactive=True
            )
        return self._navigator

    def _report(self, progress: Progress) -> None:
        job = self._running
        if self.closing or (job and job.answer.cancelled()):
            raise Cancelled
        if job and job.priority is Priority.DECORATION and progress.phase == "extract" and self._key_is_waiting():
            raise _GivingWay
        self._on_progress(progress)

    def _key_is_waiting(self) -> bool:
        with self._jobs.mutex:
            return any(job.priority is Priority.KEY and not job.answer.done() for job in self._jobs.queue)

    def _next_slice(self, batches: Iterator[T]) -> list[T]:
        deadline = time.monotonic() + SLICE_SECONDS
        some = []
        for batch in batches:
            some.append(batch)
            if time.monotonic() > deadline or not self._jobs.empty():
                break
        return some


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Run slow work that needs no Navigator. Unlike with `asyncio.to_thread`, quitting does not wait for it."""
    answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    threading.Thread(target=_settle, args=(answer, work), daemon=True).start()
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


def _lazily(produce: Callable[["Navigator"], Iterable[T]], navigator: Callable[[], "Navigator"]) -> Iterator[T]:
    yield from produce(navigator())


def _settle(answer: asyncio.Future[T], work: Callable[[], T]) -> None:
    method: Callable[[Any], None]
    outcome: object

    def deliver() -> None:
        if not answer.done():
            method(outcome)

    try:
        method, outcome = answer.set_result, work()
    except _GivingWay:
        raise
    except Exception as error:
        method, outcome = answer.set_exception, error
    # The loop is closed if the user has quit meanwhile.
    with suppress(RuntimeError):
        answer.get_loop().call_soon_threadsafe(deliver)
