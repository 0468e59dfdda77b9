"""The one thread that uses the Navigator, so that the server can go on reading, and hear a cancellation."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from xnav.model import Cancelled, Progress, XnavError
from xnav.queries.navigator import Navigator
from xnav.workspace.text import clean_text, read_text

T = TypeVar("T")


class Worker:
    def __init__(self, root: str, on_progress: Callable[[Progress], None], on_notice: Callable[[str], None]) -> None:
        """The callbacks are called from other threads."""
        self.navigator = Navigator(root, on_progress=self._working, on_notice=on_notice)
        self.buffers: dict[str, str] = {}
        """The text of each open document. Only the event loop touches it."""
        self._on_progress = on_progress
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._unwanted = threading.Event()
        self._is_closing = False
        self._overlaid: set[str] = set()

    async def run(self, work: Callable[[], T]) -> T:
        """Do some work on the files and buffers as they are now. Cancelling the caller stops it."""
        unwanted, buffers = threading.Event(), dict(self.buffers)

        def job() -> T:
            self._unwanted = unwanted
            self._catch_up(buffers)
            try:
                return work()
            finally:
                self.navigator.index.start_background(self._on_progress)

        try:
            return await asyncio.wrap_future(self._thread.submit(job))
        finally:
            unwanted.set()

    def check(self) -> None:
        if self._unwanted.is_set() or self._is_closing:
            raise Cancelled

    def close(self) -> None:
        self._is_closing = True
        self._thread.submit(self.navigator.close)
        self._thread.shutdown()

    def _catch_up(self, buffers: dict[str, str]) -> None:
        self.check()
        for path in self._overlaid | buffers.keys():
            text = buffers[path].encode("utf-8", "replace") if path in buffers else None
            self.navigator.index.overlay(path, None if text is None or self._is_saved(path, text) else text)
        self._overlaid = set(buffers)
        self.navigator.refresh()

    def _is_saved(self, path: str, text: bytes) -> bool:
        try:
            return read_text(self.navigator.root, path) == clean_text(text)
        except XnavError:
            return False

    def _working(self, progress: Progress) -> None:
        self.check()
        if progress.phase == "scan":
            self._on_progress(progress)
