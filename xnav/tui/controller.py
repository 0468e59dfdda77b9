"""Keys, carried out strictly in order: each waits until the one before it has its answer."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from xnav.model import Location, XnavError
from xnav.tui import mouse
from xnav.tui.background import decorations, file_watching
from xnav.tui.commands import bookmarks, following, logs, prompts
from xnav.tui.keymap import Action, canonical, perform
from xnav.tui.panes.dialogs import Menu, Prompt, Question, TextBox
from xnav.tui.panes.views import Start
from xnav.tui.review import opening
from xnav.tui.state.activity import SLOW_SECONDS
from xnav.tui.state.session import Session
from xnav.workspace.root import needs_consent


class Controller:
    def __init__(self, session: Session, target: Location | str | Start | None) -> None:
        self.session = session
        self._target = target
        self._inputs: deque[tuple[float, Callable[[], Awaitable[None]]]] = deque()
        """The work that waits, each with the time at which it was typed."""
        self._current: asyncio.Future[None] | None = None
        self._queue(self._begin)

    def key(self, key: str) -> None:
        key = canonical(key)
        action = self.session.keymap.lookup(self.session.context, key)
        waiting = self.session.current_key.is_slow
        # Escape stops only what the user can see waiting. Otherwise it takes its turn like any key.
        stops = action and (action.name == "cancel" or (key == "escape" and waiting and not self._inputs))
        if stops and self._current:
            self._inputs.clear()
            self._current.cancel()
            self._queue(self._cancelled)
        else:
            self._queue(partial(self._press, key))

    def paste(self, text: str) -> None:
        self._queue(partial(self._paste, text.replace("\r\n", "\n").replace("\r", "\n")))

    def click(self, x: int, y: int) -> None:
        self._queue(lambda: mouse.click(self.session, x, y))

    def wheel(self, x: int, y: int, direction: int) -> None:
        self._queue(lambda: mouse.wheel(self.session, x, y, direction))

    def resize(self, width: int, height: int) -> None:
        self.session.layout.size = width, height
        self.session.arrange_panes()
        decorations.update(self.session)

    async def settled(self) -> None:
        """Wait until nothing is left to do but watch for changes."""
        tasks = self.session.tasks
        while busy := [name for name in tasks.names() if name != "watch"]:
            await tasks.finish(busy[0])
            await asyncio.sleep(0)

    def close(self) -> None:
        session = self.session
        for name in session.tasks.names():
            session.tasks.cancel(name)
        if self._current:
            self._current.cancel()
        if mark := session.mark_at_cursor():
            with suppress(XnavError):
                session.saved.save_place(mark)
        session.navigator_thread.close()

    def _queue(self, work: Callable[[], Awaitable[None]]) -> None:
        self._inputs.append((time.monotonic(), work))
        if not self.session.tasks.is_running("keys"):
            self.session.tasks.start("keys", self._run())

    async def _run(self) -> None:
        session = self.session
        while self._inputs:
            session.current_key.typed_at, work = self._inputs.popleft()
            session.current_key.started_at = time.monotonic()
            session.tasks.cancel("preview")
            self.session.arrange_panes()
            self._current = current = asyncio.ensure_future(work())
            while not (await asyncio.wait([current], timeout=SLOW_SECONDS / 2 + 0.01))[0]:
                session.terminal.redraw()
            self._current, session.current_key.started_at = None, math.inf
            if not current.cancelled() and (error := current.exception()):
                session.display.report(error)
            file_watching.follow_view(session)
        session.terminal.redraw()
        decorations.update(session)

    async def _press(self, key: str) -> None:
        session, dialog = self.session, self.session.dialog
        session.display.message, session.display.note = None, ""
        if isinstance(dialog, Question):
            session.dialog = None
            return await dialog.answer(key in ("y", "Y"))
        action = session.keymap.lookup(session.context, key)
        if isinstance(dialog, Menu) and not action:
            prompts.close(session)
            if choice := next((choice for choice in dialog.choices if choice.detail == key), None):
                return await choice.choose()
        elif isinstance(dialog, TextBox) and dialog.beside_cursor and not _is_for_peek(action, key, dialog):
            prompts.close(session)
        if action := session.keymap.lookup(session.context, key):
            await perform(action, session)
        elif isinstance(dialog, Prompt) and (len(key) == 1 or key == "space"):
            await prompts.edit(session, lambda field: field.insert(" " if key == "space" else key))
        elif key.startswith("alt+"):
            # Escape and a key that arrive together look like Alt and that key.
            await self._press("escape")
            await self._press(key.removeprefix("alt+"))
        elif dialog is None:
            session.say(f"{key} does nothing here. {session.keymap.key('help')} lists the keys.")

    async def _paste(self, text: str) -> None:
        """Pasted text goes into a prompt, or is read as a log. It is never taken as keys, which could do anything."""
        session = self.session
        if isinstance(session.dialog, Prompt):
            await prompts.edit(session, lambda field: field.insert(text.replace("\n", " ").strip()))
        elif not isinstance(session.dialog, Question):
            prompts.close(session)
            session.display.message = None
            await logs.walk(session, text)

    async def _cancelled(self) -> None:
        if not self.session.project.may_be_read:
            return self.session.terminal.stop()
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
            return session.terminal.stop()
        try:
            session.saved.load()
        except XnavError as error:
            session.display.report(error)
        try:
            if isinstance(target, Location):
                await session.go(target)
            elif target is None and session.saved.last_place:
                await bookmarks.show_last_place(session, session.saved.last_place)
        finally:
            # The scan would compete with the first paint for the interpreter.
            await asyncio.shield(self._scan_once_painted())
        if isinstance(target, Start) and target.log:
            await logs.walk(session, target.log)
        elif isinstance(target, Start):
            await opening.start(session, target)
        elif isinstance(target, str):
            await session.tasks.finish("scan")
            if not await following.go_to_name(session, target):
                raise XnavError(f"No symbol is called {target}. {session.keymap.key('symbol')} finds similar names.")
        elif (shown := session.source.location) is None:
            session.layout.set_focus("tree")
        elif target is None and session.saved.last_place:
            session.tasks.start("last place", bookmarks.correct_last_place(session, session.saved.last_place, shown))

    async def _scan_once_painted(self) -> None:
        await self.session.terminal.painted()
        file_watching.start(self.session)


def _is_for_peek(action: Action | None, key: str, peek: TextBox) -> bool:
    """A peek is in nobody's way: a key that it has no use for closes it, and then acts."""
    if action is None or action.name == "search_box":
        return False
    return key != "enter" if action.name == "close" else peek.overflows
