"""The session's way to the user: the terminal, when to redraw it, and the message on its last line."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

from xnav.faults import contain
from xnav.model import Cancelled, XnavError

TICK_SECONDS = 0.1


class Terminal(Protocol):
    def redraw(self, everything: bool = False) -> None: ...
    async def painted(self) -> None: ...
    def copy(self, text: str) -> None: ...
    def hand_over(self, work: Callable[[], None]) -> None: ...
    def stop(self, error: BaseException | None = None) -> None: ...


class Message(NamedTuple):
    text: str
    style: str


class Display:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._loop = asyncio.get_running_loop()
        self._redraw_is_due = False
        self.message: Message | None = None
        """It stays until the next key."""
        self.note = ""
        """A few words on the status line, such as which hunk this is. They stay until the next key too."""

    def say(self, text: str, style: str = "strong") -> None:
        if self.message != (text, style):
            self.message = Message(text, style)
            self.redraw_soon()

    def report(self, error: BaseException) -> None:
        """A fault costs one answer, and never the navigator, unless XNAV_STRICT is set."""
        if isinstance(error, XnavError):
            return self.say(str(error), "error")
        if isinstance(error, Cancelled):
            return
        if not isinstance(error, Exception):
            return self._terminal.stop(error)
        try:
            self.say(contain(error), "error")
        except Exception:
            self._terminal.stop(error)

    def redraw_soon(self) -> None:
        """What happens in the background is drawn at most ten times a second. Any thread may call this."""
        if not self._redraw_is_due:
            self._redraw_is_due = True
            # The loop is closed if the user has quit meanwhile.
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._loop.call_later, TICK_SECONDS, self._redraw)

    def _redraw(self) -> None:
        self._redraw_is_due = False
        self._terminal.redraw()
