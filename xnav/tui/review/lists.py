"""Two lists: the uses of a changed symbol, and the commits that changed a symbol."""

from collections.abc import Iterator, Sequence

from xnav.model import Location, Row
from xnav.model.changes import ChangedSymbol, ChangeRequest, Commit
from xnav.model.rows import last_name
from xnav.presentation.wording import line_note
from xnav.tui.panes.listing import Listing, RowSource
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.results import Results, Stream
from xnav.tui.panes.spans import Line, between, plural, tail
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.views import ChangeNode, Navigator, View

UNTOUCHED = "!"
_WHAT_HAPPENED = {"added": "added", "removed": "removed", "signature": "signature changed", "body": "body changed"}


def view_of_commit(commit: Commit) -> View:
    view = View(commit.short_hash, request=ChangeRequest(commit.hash))
    view.subject = commit.subject
    return view


class Uses(Listing):
    """The uses of one changed symbol, with a mark on those that the change did not touch."""

    share_of_height = 0.25

    def __init__(self, view: View, symbol: ChangedSymbol) -> None:
        self.symbol = symbol
        self._view = view
        self._touched: set[Location] = set()
        row = symbol.row
        is_removed = row.change == "removed"
        title = f"{'Still naming' if is_removed else 'Uses of'} {last_name(row.symbol)}"
        if_empty = "Nothing names it any more." if is_removed else "Nothing in this tree uses it."
        if row.kind == "file":
            title, if_empty = f"Includers of {row.name}", "These lines belong to no symbol, and nothing includes them."
        super().__init__(
            title,
            [RowSource(self._produce)],
            if_empty,
            detail=_WHAT_HAPPENED[row.change],
            remark=self._remark_on,
        )
        self.side = view.new

    def count(self) -> list[str]:
        untouched = len({row.location[:2] for row in self.rows() if row.location not in self._touched})
        return [*super().count(), f"{untouched:,} untouched ({UNTOUCHED})"] if untouched else super().count()

    def label(self, node: Node, width: int) -> Line:
        line = super().label(node, width)
        if node.kind == "line" and node.rows[0].exact and node.rows[0].location not in self._touched:
            line[1] = (UNTOUCHED, "warning")
        return line

    def _remark_on(self, rows: Sequence[Row]) -> str:
        # The column of a possible row's mark is taken.
        is_unmarked = not rows[0].exact and rows[0].location not in self._touched
        return " · ".join(filter(None, [line_note(rows), "untouched" * is_unmarked]))

    def _produce(self, _: Navigator) -> Iterator[list[Row]]:
        change, ours = self._view.change, self.symbol.row
        # The files on disk may have changed since the symbol was selected.
        namesakes = [each for each in change.symbols if (each.row.path, each.row.symbol) == (ours.path, ours.symbol)]
        nearest = sorted(namesakes, key=lambda each: (each.row.change != ours.change, abs(each.row.line - ours.line)))
        self._touched = set()
        for batch in change.impact(symbols=nearest[:1]):
            self._touched.update(row.location for row in batch if change.touches(row.location))
            yield batch


class CommitList(Results):
    """A symbol's history. Each row leads into its commit's diff, at the symbol."""

    share_of_height = 0.3

    def __init__(self, subject: TrackedSymbol) -> None:
        super().__init__(f"History of {subject.symbol.qualified}", "newest first", "No commit has it yet.", [subject])
        self._nodes: list[Node] = []
        self._commits: dict[str, Commit] = {}

    @property
    def commit(self) -> Commit | None:
        return self._commits[self.current.rows[0].commit] if self.current else None

    def restart(self) -> None:
        self._nodes = []
        self.streams = [Stream(self._produce, self._accept)]
        self.rebuild()

    def rebuild(self) -> None:
        self.set_items([node for node in self._nodes if self.narrowing.admits(node.rows[0])])
        self.hidden = len(self._nodes) - len(self.items)

    def count(self) -> list[str]:
        return [plural(len(self.items), "commit")]

    def label(self, node: Node, width: int) -> Line:
        row, now = node.rows[0], self.subjects[0].symbol
        left: Line = [(" ", ""), (f" {node.name} ", "key"), (f"{row.date[:10]} ", "faint"), (row.subject, "")]
        then = [row.path] * (row.path != now.location.path) + [row.symbol] * (row.name != now.name)
        return between(left, [(f" {tail(' · '.join([*then, row.author]), width // 4)} ", "note")], width)

    def _produce(self, navigator: Navigator) -> Iterator[list[Row]]:
        for batch in navigator.history(self.subjects[0].symbol):
            self._commits |= navigator.commits([row.commit for row in batch], batch[0].path if batch else "")
            yield batch

    def _accept(self, batch: list[Row]) -> None:
        for row in batch:
            commit = self._commits[row.commit]
            self._nodes.append(ChangeNode(row.commit, commit.short_hash, "line", row, view_of_commit(commit).new))
