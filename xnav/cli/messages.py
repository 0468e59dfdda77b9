"""Standard error: one-line messages and the progress bar. Also the exit statuses."""

import os
import sys
import time
from collections.abc import Iterable

from xnav.model import Progress
from xnav.workspace.terminal import visible

FOUND, NOTHING, FAILED = 0, 1, 2

_QUIET_SECONDS = 0.2
_REDRAW_SECONDS = 0.1
_PHASES = {
    "discover": "Finding files",
    "scan": "Scanning",
    "extract": "Indexing",
    "resolve": "Resolving",
    "export": "Exporting",
    "search": "Searching",
}
_SECONDS_FOR_AN_ESTIMATE = 3.0
_ERASE_LINE = "\r\x1b[K"


class ProgressBar:
    """Shows on a terminal only, and only once the work has lasted long enough to be noticed."""

    def __init__(self) -> None:
        self._due = self._started_at = 0.0
        self._shown = False
        self._first = Progress("discover", 0, 0)
        self._first_at = 0.0

    def start(self) -> None:
        self._due, self._started_at = time.monotonic() + _QUIET_SECONDS, time.monotonic()

    def update(self, progress: Progress) -> None:
        if (progress.phase, progress.total) != (self._first.phase, self._first.total) or not self._first.done:
            self._first, self._first_at = progress, time.monotonic()
        if time.monotonic() < (max(self._due, self._started_at + 1) if progress.activity else self._due):
            return
        self._due = time.monotonic() + _REDRAW_SECONDS
        if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
            return
        line = visible(progress.activity) or _PHASES[progress.phase]
        line += f" {progress.done:,}" if progress.done or not progress.activity else ""
        if progress.total:
            filled = 24 * progress.done // progress.total
            line += f"/{progress.total:,} [{'#' * filled:-<24}]{self._time_left(progress)}"
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        print(_ERASE_LINE + line[: columns - 1], end="", file=sys.stderr, flush=True)
        self._shown = True

    def _time_left(self, progress: Progress) -> str:
        """From the pace of this run alone, as one that resumes starts with much done."""
        seconds, done = time.monotonic() - self._first_at, progress.done - self._first.done
        if seconds < _SECONDS_FOR_AN_ESTIMATE or done <= 0:
            return ""
        minutes, seconds = divmod(round(seconds * (progress.total - progress.done) / done), 60)
        return f" {minutes}:{seconds:02} left"

    def erase(self) -> None:
        if self._shown:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
            self._shown = False


progress_bar = ProgressBar()


def say(message: str) -> None:
    progress_bar.erase()
    print(f"xnav: {visible(message)}", file=sys.stderr)


def show(text: str) -> None:
    """Write whole lines to standard output, clear of the progress bar."""
    if text:
        progress_bar.erase()
        sys.stdout.write(text)


def show_lines(lines: Iterable[str]) -> None:
    """The same for text that may hold control characters, which get stand-ins."""
    show("".join(f"{visible(line)}\n" for line in lines))
