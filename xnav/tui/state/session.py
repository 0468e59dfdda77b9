"""The parts of a running navigator, and the moves that involve several of them. It knows nothing of Textual."""

from xnav.model import BuildOptions, Location, Progress, XnavError
from xnav.tui.keymap import Keymap
from xnav.tui.panes.dialogs import Dialog
from xnav.tui.panes.document import Document
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.relocation import relocate
from xnav.tui.panes.results import Narrowing, Results
from xnav.tui.panes.sidebar import Sidebar, Tree
from xnav.tui.panes.source import Place, SourcePane
from xnav.tui.panes.views import DISK, ChangeNode, Side, View
from xnav.tui.state.activity import CurrentKey, ProgressBar
from xnav.tui.state.display import Display, Terminal
from xnav.tui.state.documents import DocumentCache
from xnav.tui.state.history import History, Visit
from xnav.tui.state.layout import Box, Layout, Pane
from xnav.tui.state.navigator_thread import NavigatorThread
from xnav.tui.state.project import Project
from xnav.tui.state.saved import SavedState, mark_at
from xnav.tui.state.tasks import Tasks
from xnav.workspace.userdata import Mark


class Session:
    def __init__(self, root: str, keymap: Keymap, terminal: Terminal, build: BuildOptions | None = None) -> None:
        self.root = root
        self.keymap = keymap
        self.terminal = terminal
        self.display = Display(terminal)
        self.say = self.display.say

        self.layout = Layout()
        self.sidebar = Sidebar()
        self.source = SourcePane()
        self.results: Results | None = None
        self.narrowing = Narrowing()
        self.context_lines = 0
        """These two carry over from the list on show to the next."""
        self.dialog: Dialog | None = None

        self.current_key = CurrentKey()
        self.tasks = Tasks(self.display.report)
        self.question_progress = ProgressBar()
        self.navigator_thread = NavigatorThread(root, self._on_progress, self._on_notice, lambda: self.side, build)
        self.ask = self.navigator_thread.ask

        self.project = Project()
        self.documents = DocumentCache(root, self.navigator_thread)
        self.history = History()
        self.saved = SavedState(root)
        self._view_without_file = DISK.view
        self._followed_view = DISK.view

    @property
    def focus(self) -> Pane:
        return self.layout.focus

    @property
    def view(self) -> View:
        """The revision or change that the user is in. A preview of another does not count."""
        if origin := self.history.preview_origin:
            return origin.side.view
        return self.source.document.side.view if self.source.document else self._view_without_file

    @property
    def side(self) -> Side:
        """The state of the tree that the focused pane points into, and that a key's questions are about."""
        if self.focus == "list" and self.results:
            return _side_of(self.results.current, self.results.side)
        if self.focus == "tree" and self.sidebar.tab != "outline":
            return _side_of(self.sidebar.tree.current, self.view.new)
        return self.source.document.side if self.source.document else self.view.new

    @property
    def context(self) -> str:
        """Which keys apply, in the words of the table of actions."""
        if self.dialog:
            return self.dialog.context
        return self.results.context if self.focus == "list" and self.results else self.focus

    def arrange_panes(self) -> dict[Pane, Box]:
        """Panes need their sizes to move by pages, even before they are drawn."""
        results = self.results
        boxes = (
            self.layout.arrange(results.rows_wanted, results.share_of_height) if results else self.layout.arrange(None)
        )
        if box := boxes.get("source"):
            self.source.resize(box.width, max(box.height - 1, 1))
        if (box := boxes.get("list")) and self.results:
            self.results.height = box.height - 1
        return boxes

    async def go(self, location: Location, side: Side | None = None) -> None:
        """Jump there, so that going back returns here."""
        document = await self.documents.open(location.path, side or self.side)
        self.remember()
        self.history.preview_origin = None
        self._show(document, location)
        self.layout.set_focus("source")

    async def preview(self, location: Location, side: Side | None = None) -> None:
        document = await self.documents.open(location.path, side or self.side)
        self.history.preview_origin = self.history.preview_origin or self.source.place
        self._show(document, location)

    async def open_node(self, node: Node, side: Side | None = None, *, keep: bool) -> None:
        """Go to a row of the tree or the list, or only preview it."""
        await (self.go if keep else self.preview)(node.rows[0].location, _side_of(node, side or self.side))
        if isinstance(node, ChangeNode) and node.kind == "file":
            self.source.show_first_hunk()
        elif isinstance(node, ChangeNode):
            self.source.seek_change(node.last_line)

    def show_no_file(self, view: View) -> None:
        self.source.page, self._view_without_file = None, view
        self.sidebar.tab = "files"
        self.layout.set_focus("tree")

    def follow_view(self) -> bool:
        """Fit the tree to the view, if that is another than when this was last called. Say whether it is."""
        if self.view is self._followed_view:
            return False
        self._followed_view = self.view
        self.sidebar.trees["changes"] = Tree()
        if self.view.is_review or self.sidebar.tab == "changes":
            self.sidebar.tab, self.sidebar.tab_was_chosen = "changes" if self.view.is_review else "outline", False
        return True

    async def end_preview(self) -> None:
        """Return to where the cursor was before the preview."""
        place, self.history.preview_origin = self.history.preview_origin, None
        if place:
            await self.return_to(place)

    def keep_preview(self) -> None:
        """Stay at what is previewed, as if it had been jumped to."""
        if self.history.preview_origin not in (None, self.source.place):
            self.remember()
        self.history.preview_origin = None

    async def return_to(self, place: Place) -> None:
        document = await self.documents.open(place.location.path, place.side)
        line = relocate(place.excerpt, place.location.line, document.lines)
        self._show(document, place.location._replace(line=line), place.row)

    def visit(self) -> Visit:
        list_cursor = self.results.cursor if self.results else 0
        return Visit(self.history.preview_origin or self.source.place, self.results, list_cursor, self.focus)

    def remember(self) -> None:
        self.history.record(self.visit())

    async def reload_source(self) -> None:
        """Show the open file as it now is, with the cursor on the same line of code."""
        old = self.source.document
        if old is None or not self.documents.is_outdated(old):
            return
        try:
            new = await self.documents.open(old.path, old.side)
        except XnavError as error:
            old.stamp = self.documents.stamp(old.path, old.side)
            return self.say(f"{error}; showing it as it last was", "warning")
        if self.source.document is old:
            self.source.show_new_version(new)
            self.show_bookmarks()
            self.display.redraw_soon()

    def mark_at_cursor(self) -> Mark | None:
        document, location = self.source.document, self.source.location
        return mark_at(document, location) if document and location else None

    def show_bookmarks(self) -> None:
        if page := self.source.page:
            self.source.bookmarked_lines = {line for line, _ in self.saved.bookmarks_in(page.documents[0])}

    def _show(self, document: Document, location: Location, row: int | None = None) -> None:
        is_another_file = document.page is not self.source.page
        # A list may have opened since the last paint.
        self.arrange_panes()
        self.source.show(document, location.line, location.column, row)
        if is_another_file:
            self.show_bookmarks()
        if not self.sidebar.tab_was_chosen:
            self.sidebar.tab = "changes" if self.view.is_review else "outline"

    def _on_progress(self, progress: Progress | None) -> None:
        is_silent = self.project.last_refresh.is_silent and progress is not None and not progress.total
        if progress != self.question_progress.progress and not is_silent:
            self.question_progress.update(progress)
            self.display.redraw_soon()

    def _on_notice(self, text: str) -> None:
        # It may say that the background job has ended. If not, its next report brings the bar back.
        self.project.indexing.update(None)
        self.say(text, "warning")


def _side_of(node: Node | None, usual: Side) -> Side:
    return node.side if isinstance(node, ChangeNode) else usual
