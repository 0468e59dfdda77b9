"""The one thread that talks to the Navigator, so that no key ever waits on the interface's own thread."""

import asyncio
import heapq
import itertools
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple, TypeVar

from xnav.model import BuildOptions, Cancelled, Progress
from xnav.tui.panes.views import DISK, Navigator, Side, View
from xnav.tui.state.threads import settle

T = TypeVar("T")

VIEWS_KEPT_OPEN = 4
CLOSE_SECONDS = 0.3
"""Quitting waits no longer for a running question. The index survives being dropped at any moment."""


class Priority(IntEnum):
    """Between its steps, a long question lets every more urgent one run."""

    KEY = 0
    DECORATION = 1
    BESIDE_LIST = 2
    """Work that should not wait for a long list to fill, such as the check for changed files."""
    LIST = 3
    IDLE = 4


class _Job(NamedTuple):
    priority: Priority
    number: int
    run: Callable[[], None]
    is_cancelled: Callable[[], bool]


class _Postponed(Cancelled):
    """Abandons a job that is to be run again later."""


class NavigatorThread:
    def __init__(
        self,
        root: str,
        on_progress: Callable[[Progress | None], None],
        on_notice: Callable[[str], None],
        side_in_focus: Callable[[], Side] = lambda: DISK,
        build: BuildOptions | None = None,
    ) -> None:
        """The first two callbacks run on this thread. Progress is None once a question is answered."""
        self._side_in_focus = side_in_focus
        self._open_views: dict[View, int] = {}
        """Each with the `disk_version` at which it was opened. The one used longest ago comes first."""
        self.disk_version = 0
        """Raise it when files on disk change. Every revision rests on them, and is then opened afresh."""
        self._root = root
        self._build = build
        self._on_progress = on_progress
        self._on_notice = on_notice
        self._waiting: list[_Job] = []
        """A heap, guarded by `_arrival`."""
        self._arrival = threading.Condition()
        self._numbers = itertools.count()
        self._running: list[_Job] = []
        """Each job here has given way to the next."""
        self._navigator: Navigator | None = None
        self.closing = False
        self._thread = threading.Thread(target=self._serve, name="xnav-navigator", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def ask(
        self, question: Callable[[Navigator], T], priority: Priority = Priority.KEY, side: Side | None = None
    ) -> asyncio.Future[T]:
        """Put a question to the side in focus, or another. Cancelling the future stops it at its next step."""
        asked = side or self._side_in_focus()
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        def run() -> None:
            settle(answer, lambda: question(self._navigator_for(asked)), passing=_Postponed)

        self._queue(_Job(priority, next(self._numbers), run, answer.cancelled))
        return answer

    async def stream(
        self,
        produce: Callable[[Navigator], Iterable[list[T]]],
        priority: Priority = Priority.LIST,
        side: Side | None = None,
    ) -> AsyncIterator[list[list[T]]]:
        """A long answer: each time, the batches that have been found since the last."""
        loop = asyncio.get_running_loop()
        found: deque[list[T]] = deque()
        news = asyncio.Event()

        def run(navigator: Navigator) -> None:
            for batch in produce(navigator):
                if batch:
                    found.append(batch)
                    if not news.is_set():
                        # The loop is closed if the user has quit meanwhile.
                        with suppress(RuntimeError):
                            loop.call_soon_threadsafe(news.set)
                navigator.checkpoint()

        end = self.ask(run, priority, side)
        end.add_done_callback(lambda _: news.set())
        try:
            while found or not end.done():
                if found:
                    yield [found.popleft() for _ in range(len(found))]
                else:
                    await news.wait()
                    news.clear()
            end.result()
        finally:
            end.cancel()

    def close(self) -> None:
        with self._arrival:
            self.closing = True
            self._arrival.notify()
        if self._thread.is_alive():
            self._thread.join(CLOSE_SECONDS)

    def _queue(self, job: _Job) -> None:
        with self._arrival:
            heapq.heappush(self._waiting, job)
            self._arrival.notify()

    def _serve(self) -> None:
        while True:
            with self._arrival:
                self._arrival.wait_for(lambda: self._waiting or self.closing)
                if self.closing:
                    break
                job = heapq.heappop(self._waiting)
            self._run(job)
        for view in self._open_views:
            view.close()
        if self._navigator is not None:
            self._navigator.close()

    def _run(self, job: _Job) -> None:
        if job.is_cancelled():
            return
        self._running.append(job)
        try:
            job.run()
        except _Postponed:
            self._queue(job)
        finally:
            self._running.pop()
            self._on_progress(None)

    def _give_way(self) -> None:
        while self._waiting and self._running and not self.closing:
            with self._arrival:
                if self._waiting[0].priority >= self._running[-1].priority:
                    return
                job = heapq.heappop(self._waiting)
            self._run(job)

    def _is_cancelled(self) -> bool:
        return self.closing or any(job.is_cancelled() for job in self._running[-1:])

    def _navigator_for(self, side: Side) -> Navigator:
        view = side.view
        if view is DISK.view:
            return self._opened()
        if self._open_views.pop(view, self.disk_version) != self.disk_version:
            view.close()
        self._open_views[view] = self.disk_version
        while len(self._open_views) > VIEWS_KEPT_OPEN and len(self._running) == 1:
            oldest = next(iter(self._open_views))
            del self._open_views[oldest]
            oldest.close()
        return view.navigator(self._opened(), side.is_old)

    def _opened(self) -> Navigator:
        if self._navigator is None:
            # Imported here, after the first paint.
            from xnav.queries.front_end import FrontEndNavigator

            self._navigator = FrontEndNavigator(
                self._root,
                on_progress=self._report,
                on_notice=self._on_notice,
                interactive=True,
                is_cancelled=self._is_cancelled,
                give_way=self._give_way,
                build=self._build,
            )
        return self._navigator

    def _report(self, progress: Progress) -> None:
        # Indexing cannot give way in the middle. What nobody waits for is dropped instead, and asked again later.
        can_wait = any(job.priority in (Priority.DECORATION, Priority.IDLE) for job in self._running[-1:])
        if can_wait and progress.phase in ("scan", "extract") and self._key_is_waiting():
            raise _Postponed
        self._on_progress(progress)

    def _key_is_waiting(self) -> bool:
        with self._arrival:
            return any(job.priority is Priority.KEY and not job.is_cancelled() for job in self._waiting)
