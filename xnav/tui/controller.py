"""Keys, carried out strictly in order: each waits until the one before it has its answer."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from xnav.model import Location, XnavError
from xnav.tui import freshness, looks, mouse
from xnav.tui.commands import lists, pickers, prompts
from xnav.tui.dialogs import Prompt, Question, Sheet
from xnav.tui.keymap import canonical, perform
from xnav.tui.layout import Box, arrange
from xnav.tui.session import SLOW_SECONDS, Session
from xnav.workspace.root import needs_consent


class _Input(NamedTuple):
    time: float
    work: Callable[[], Awaitable[None]]


class Controller:
    def __init__(self, session: Session, target: Location | str | None) -> None:
        self.session = session
        self.size = (80, 24)
        session.size_panes = self._arrange
        self._target = target
        self._inputs: deque[_Input] = deque()
        self._current: asyncio.Future[None] | None = None
        self._queue(self._begin)

    def key(self, key: str) -> None:
        key = canonical(key)
        action = self.session.keymap.lookup(self.session.context, key)
        waiting = time.monotonic() > self.session.busy_since + SLOW_SECONDS
        # Escape stops only what the user can see waiting. Otherwise it takes its turn like any key.
        stops = action and (action.name == "cancel" or (key == "escape" and waiting and not self._inputs))
        if stops and self._current:
            self._inputs.clear()
            self._current.cancel()
            self._queue(self._cancelled)
        else:
            self._queue(partial(self._press, key))

    def paste(self, text: str) -> None:
        """Pasted text only ever goes into a prompt: as commands it could do anything."""
        line = " ".join(text.replace("\r", "\n").split("\n")).strip()
        self._queue(lambda: prompts.edit(self.session, lambda field: field.insert(line)))

    def click(self, x: int, y: int) -> None:
        self._queue(lambda: mouse.click(self.session, self._arrange(), x, y))

    def wheel(self, x: int, y: int, direction: int) -> None:
        self._queue(lambda: mouse.wheel(self.session, self._arrange(), x, y, direction))

    def resize(self, width: int, height: int) -> None:
        self.size = width, height
        self._arrange()
        looks.wake(self.session)

    async def settled(self) -> None:
        """Wait until nothing is left to do but watch for changes."""
        tasks = self.session.tasks
        while busy := [task for name, task in tasks.items() if name != "watch"]:
            await asyncio.wait(busy)
            await asyncio.sleep(0)

    def close(self) -> None:
        session = self.session
        for name in list(session.tasks):
            session.cancel(name)
        if self._current:
            self._current.cancel()
        if mark := session.mark():
            with suppress(XnavError):
                session.user_data.save_place(mark)
        session.worker.close()

    def _queue(self, work: Callable[[], Awaitable[None]]) -> None:
        self._inputs.append(_Input(time.monotonic(), work))
        if "keys" not in self.session.tasks or self.session.tasks["keys"].done():
            self.session.spawn("keys", self._run())

    async def _run(self) -> None:
        session = self.session
        while self._inputs:
            session.key_time, work = self._inputs.popleft()
            session.busy_since = time.monotonic()
            session.cancel("preview")
            self._arrange()
            self._current = current = asyncio.ensure_future(work())
            while not (await asyncio.wait([current], timeout=SLOW_SECONDS / 2 + 0.01))[0]:
                session.host.redraw()
            self._current, session.busy_since = None, math.inf
            if not current.cancelled() and (error := current.exception()):
                session.report(error)
        session.host.redraw()
        looks.wake(session)

    def _arrange(self) -> dict[str, Box]:
        """Panes need their sizes to move by pages, even before they are drawn."""
        boxes = arrange(self.session, *self.size)
        if box := boxes.get("source"):
            self.session.source.width, self.session.source.height = box.width, max(box.height - 1, 1)
        if (box := boxes.get("list")) and self.session.results:
            self.session.results.height = box.height - 1
        return boxes

    async def _press(self, key: str) -> None:
        session, dialog = self.session, self.session.dialog
        session.message = None
        if isinstance(dialog, Question):
            session.dialog = None
            return await dialog.answer(key in ("y", "Y"))
        action = session.keymap.lookup(session.context, key)
        if (
            isinstance(dialog, Sheet)
            and dialog.beside_cursor
            and not (action and _is_for_peek(action.name, key, dialog))
        ):
            prompts.close(session)
            action = session.keymap.lookup(session.context, key)
        if action:
            await perform(action, session)
        elif isinstance(dialog, Prompt) and (len(key) == 1 or key == "space"):
            await prompts.edit(session, lambda field: field.insert(" " if key == "space" else key))
        elif key.startswith("alt+"):
            # Escape and a key that arrive together look like Alt and that key.
            await self._press("escape")
            await self._press(key.removeprefix("alt+"))

    async def _cancelled(self) -> None:
        if not self.session.started:
            return self.session.host.stop()
        await prompts.dismiss(self.session)
        self.session.say("Cancelled.", "warning")

    async def _begin(self) -> None:
        session = self.session
        if not needs_consent(session.root):
            return await self._start(True)
        question = f"Index your whole home folder? It lies in {session.root}"
        session.dialog = Question(question, self._start)

    async def _start(self, agreed: bool) -> None:
        session, target = self.session, self._target
        if not agreed:
            return session.host.stop()
        try:
            session.saved = session.user_data.load()
        except XnavError as error:
            session.report(error)
        try:
            if isinstance(target, Location):
                await session.go(target)
            elif target is None and session.saved.last_place:
                with suppress(XnavError):
                    await pickers.go_to_mark(session, session.saved.last_place)
        finally:
            # The scan would compete with the first paint for the interpreter.
            await asyncio.shield(self._scan_once_painted())
        if isinstance(target, str):
            await session.finish("scan")
            if not await lists.go_to_name(session, target):
                raise XnavError(f"No symbol is called {target}. {session.keymap.key('symbol')} finds similar names.")
        elif session.source.document is None:
            session.set_focus("tree")

    async def _scan_once_painted(self) -> None:
        await self.session.host.painted()
        freshness.start(self.session)


def _is_for_peek(action: str, key: str, sheet: Sheet) -> bool:
    """A peek is in nobody's way: a key that it has no use for closes it, and then acts."""
    return (action == "close" and key != "enter") or (action != "close" and sheet.overflows)
