"""Telling the caller how work is going."""

import time
from collections.abc import Callable

from xnav.model import Cancelled, Phase, Progress

_INTERVAL_SECONDS = 0.05
_PATIENCE_SECONDS = 5.0


class Reporter:
    """Passes on progress at a rate that a screen can use. Any report may raise the caller's `Cancelled`."""

    def __init__(
        self,
        on_progress: Callable[[Progress], None] | None,
        on_notice: Callable[[str], None] | None,
        is_cancelled: Callable[[], bool] | None,
    ) -> None:
        self._on_progress, self._on_notice, self._is_cancelled = on_progress, on_notice, is_cancelled
        self._last = Progress("discover", 0, 0)
        self._due = 0.0

    def report(self, phase: Phase, done: int, total: int, activity: str = "") -> None:
        if phase != self._last.phase or (done == total and phase != "search"):
            self._due = 0.0
        self._last = Progress(phase, done, total, activity)
        self.repeat()

    def repeat(self) -> None:
        """Say the same again, to give the caller a chance to cancel."""
        self.stop_if_cancelled()
        if self._on_progress and (now := time.monotonic()) >= self._due:
            self._due = now + _INTERVAL_SECONDS
            self._on_progress(self._last)

    def stop_if_cancelled(self) -> None:
        if self._is_cancelled and self._is_cancelled():
            raise Cancelled

    def notice(self, message: str) -> None:
        if self._on_notice:
            self._on_notice(message)

    def waiting(self) -> Callable[[str], None]:
        """What to call over and over while another process holds a lock."""
        deadline = time.monotonic() + _PATIENCE_SECONDS

        def wait(holder: str) -> None:
            nonlocal deadline
            self.repeat()
            if time.monotonic() > deadline:
                deadline = float("inf")
                self.notice(f"waiting for {holder}, which is indexing this tree")

        return wait
