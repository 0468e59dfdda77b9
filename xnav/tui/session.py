"""All that the navigator shows and remembers. It knows nothing of Textual."""

import asyncio
import math
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from xnav.model import Location, Progress, Status, XnavError
from xnav.tui.dialogs import Dialog
from xnav.tui.document import Document, find_line, relocate, stamp_of
from xnav.tui.graph import Graph
from xnav.tui.keymap import Keymap
from xnav.tui.results import Narrowing, Results, Subject
from xnav.tui.sidebar import TABS, Tree
from xnav.tui.source import Place, SourcePane
from xnav.tui.worker import Worker, in_thread
from xnav.workspace.settings import load_settings
from xnav.workspace.text import read_text
from xnav.workspace.userdata import Mark, Saved, UserData

PANES = ("tree", "source", "list")
HISTORY_LENGTH = 100
DOCUMENTS_KEPT = 12
CHARACTERS_KEPT = 30_000_000
SLOW_SECONDS = 0.2
"""Work that ends sooner than this is never announced."""
TICK_SECONDS = 0.1
REACTION_SECONDS = 0.15
"""A key that comes sooner than this after a list appears was typed without seeing it."""


class Host(Protocol):
    """What a session needs from the terminal."""

    def redraw(self, everything: bool = False) -> None: ...
    async def painted(self) -> None: ...
    def copy(self, text: str) -> None: ...
    def hand_over(self, work: Callable[[], None]) -> None: ...
    def stop(self, error: BaseException | None = None) -> None: ...


class Visit(NamedTuple):
    place: Place | None
    results: Results | None
    cursor: int
    focus: str


class Session:
    def __init__(self, root: str, keymap: Keymap, host: Host) -> None:
        self.root = root
        self.keymap = keymap
        self.host = host
        self.size_panes: Callable[[], object] = lambda: None
        self.worker = Worker(root, self._on_progress, self._on_notice)
        self.ask = self.worker.ask
        self.user_data = UserData(root)
        self.saved = Saved([], None, {})

        self.source = SourcePane()
        self.pinned: dict[int, Subject] = {}
        self.trees = {tab: Tree() for tab in TABS}
        self.results: Results | None = None
        self.narrowing = Narrowing()
        self.dialog: Dialog | None = None
        self.tab = "files"
        self.tab_chosen = False
        self.focus = "source"
        self.zoomed = False
        self.tree_shown = True
        self.message: tuple[str, str] | None = None

        self.origin: Place | None = None
        """Where the cursor really is, while the source pane previews something else."""
        self.past: list[Visit] = []
        self.future: list[Visit] = []

        self.started = False
        """Whether the tree may be crawled."""
        self.looks_wanted = False
        self.polling = False
        self.catalogue_version = 0.0
        """When the project's tree was last told to take in new symbols."""
        self.paths: list[str] = []
        self.status: Status | None = None
        self.epoch = 0
        """Goes up when files change. It is 0 until the first scan ends."""
        self.refreshed_at = 0.0
        self.refresh_clock = 0
        """When the last refresh began, in the units of file times."""
        self.refresh_cost = 0.0
        self.progress: Progress | None = None
        """Of the question being answered."""
        self.progress_since = math.inf
        self.indexing: Progress | None = None
        """Of the background job."""
        self.indexing_since = math.inf
        self.busy_since = math.inf
        """When the key that is still being carried out began."""
        self.key_time = 0.0
        """When the latest key to be carried out arrived."""

        self.tasks: dict[str, asyncio.Task[None]] = {}
        self._loop = asyncio.get_running_loop()
        self._tick: asyncio.TimerHandle | None = None
        self._documents: dict[str, Document] = {}

    @property
    def tree(self) -> Tree:
        return self.trees[self.tab]

    @property
    def context(self) -> str:
        if self.dialog:
            return self.dialog.context
        return "graph" if self.focus == "list" and isinstance(self.results, Graph) else self.focus

    def say(self, text: str, style: str = "strong") -> None:
        self.message = text, style
        self.changed()

    def changed(self) -> None:
        """Redraw soon. What happens in the background is drawn at most ten times a second."""
        if self._tick is None:
            self._tick = self._loop.call_later(TICK_SECONDS, self._redraw)

    def spawn(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        """Run something beside the keys, in place of the last of that name."""
        self.cancel(name)
        task = self.tasks[name] = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._finished(name, task))

    def cancel(self, name: str) -> None:
        if task := self.tasks.pop(name, None):
            task.cancel()

    async def finish(self, name: str) -> None:
        while (task := self.tasks.get(name)) and not task.done():
            await asyncio.wait([task])

    def report(self, error: BaseException) -> None:
        """A fault costs one answer, never the navigator."""
        expected = isinstance(error, XnavError)
        self.say(str(error) if expected else f"Internal error: {type(error).__name__}: {error}", "error")

    def from_thread(self, callback: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(callback, *arguments)

    async def document(self, path: str) -> Document:
        """The file as it is on disk. It is read beside the worker, so a long question does not hold it up."""
        stamp = stamp_of(self.root, path)
        document = self._documents.get(path)
        if document is None or document.stamp != stamp:
            data = await self.ask(lambda nav: nav.index.read(path)) if path == "<std>" else None
            document = await in_thread(lambda: Document(path, self._text(path, data), stamp))
        self._documents.pop(path, None)
        kept = self._documents
        while kept and (len(kept) >= DOCUMENTS_KEPT or sum(old.size for old in kept.values()) > CHARACTERS_KEPT):
            del kept[next(iter(kept))]
        kept[path] = document
        return document

    def forget_conclusions(self) -> None:
        for document in filter(None, {*self._documents.values(), self.source.document}):
            document.forget()

    def forget_usage(self) -> None:
        for document in self._documents.values():
            document.usage_checks = {}

    async def reload(self) -> None:
        """Show the open file as it now is, with the cursor on the same line of code."""
        old = self.source.document
        if old is None or old.stamp == (stamp := stamp_of(self.root, old.path)):
            return
        try:
            new = await self.document(old.path)
        except XnavError as error:
            old.stamp = stamp
            return self.say(f"{error}; showing it as it last was", "warning")
        if self.source.document is old and (place := self.source.place):
            line = relocate(place.location.line, old.lines, new.lines)
            name, self.source.document = self.source.name, new
            same = [token for token in new.line(line).names if new.line(line).spelling(token) == name]
            token = min(same, key=lambda token: abs(token.start - self.source.index), default=None)
            column = new.location(line, token.start).column if token else place.location.column
            self.source.show(new, line, column, place.row)
            self.mark_lines()
            self.changed()

    async def go(self, location: Location) -> None:
        document = await self.document(location.path)
        self.remember()
        self.origin = None
        self._show(document, location)
        self.set_focus("source")

    async def preview(self, location: Location) -> None:
        document = await self.document(location.path)
        self.origin = self.origin or self.source.place
        self._show(document, location)

    async def end_preview(self) -> None:
        place, self.origin = self.origin, None
        if place:
            await self.return_to(place)

    def keep_preview(self) -> None:
        if self.origin and self.origin != self.source.place:
            self.remember()
        self.origin = None

    async def return_to(self, place: Place) -> None:
        document = await self.document(place.location.path)
        line = find_line(place.text, place.location.line, document.lines)
        self._show(document, place.location._replace(line=line), place.row)

    def set_focus(self, pane: str) -> None:
        self.focus = pane
        self.tree_shown |= pane == "tree"

    def visit(self) -> Visit:
        cursor = self.results.cursor if self.results else 0
        return Visit(self.origin or self.source.place, self.results, cursor, self.focus)

    def remember(self) -> None:
        visit = self.visit()
        if (visit.place or visit.results) and self.past[-1:] != [visit]:
            self.past = [*self.past[-HISTORY_LENGTH:], visit]
        self.future.clear()

    def typed_ahead(self, results: Results) -> bool:
        return self.key_time < results.shown_at + REACTION_SECONDS

    def pin(self, colour: int, subject: Subject | None) -> None:
        if subject:
            self.pinned[colour] = subject
        else:
            self.pinned.pop(colour, None)
        self.source.pins = {colour: subject.symbol for colour, subject in self.pinned.items()}

    def mark(self) -> Mark | None:
        place = self.source.place
        return Mark(*place.location, place.text, self.scope()) if place else None

    def scope(self) -> str:
        document = self.source.document
        around = document.outline.around(self.source.line) if document and document.outline else []
        scopes = (node for node in around if node.kind not in ("field", "variable", "enumerator", "typedef"))
        return next((node.rows[0].symbol for node in scopes), "")

    def marks_here(self) -> list[tuple[int, Mark]]:
        """The bookmarks of the open file, each with the line that it has moved to."""
        document = self.source.document
        marks = [mark for mark in self.saved.bookmarks if document and mark.path == document.path]
        return [(find_line(mark.text, mark.line, document.lines), mark) for mark in marks if document]

    def mark_lines(self) -> None:
        self.source.marked_lines = {line for line, _ in self.marks_here()}

    def _show(self, document: Document, location: Location, row: int | None = None) -> None:
        other = document is not self.source.document
        self.size_panes()  # a list may have opened since the last paint
        self.source.show(document, location.line, location.column, row)
        if other:
            self.mark_lines()
        if not self.tab_chosen:
            self.tab = "outline"

    def _text(self, path: str, data: bytes | None) -> str:
        data = data or read_text(self.root, path, load_settings(self.root).encoding)
        return data.decode("utf-8", "surrogateescape")

    def _redraw(self) -> None:
        self._tick = None
        self.host.redraw()

    def _finished(self, name: str, task: asyncio.Task[None]) -> None:
        if self.tasks.get(name) is task:
            del self.tasks[name]
        if not task.cancelled() and (error := task.exception()):
            self.report(error)

    def _on_progress(self, progress: Progress | None) -> None:
        if progress == self.progress or (self.polling and progress and not progress.total):
            return
        if self.progress is None:
            self.progress_since = time.monotonic()
        self.progress = progress
        if self._tick is None:
            self.from_thread(self.changed)

    def _on_notice(self, text: str) -> None:
        # It may say that the background job has ended. If not, its next report brings the bar back.
        self.indexing = None
        self.from_thread(self.say, text, "warning")
