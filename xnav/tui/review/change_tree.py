"""The tree of a change: its files, and under each the symbols that it touches."""

from typing import TYPE_CHECKING

from xnav import fuzzy
from xnav.model import FUNCTION_KINDS
from xnav.model.changes import ChangedFile, ChangedSymbol
from xnav.model.rows import file_row, last_name, split_name
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.source import SourcePane
from xnav.tui.panes.views import ChangeNode, View

if TYPE_CHECKING:
    from xnav.queries.front_end import Change

FILE_MARKS = {
    "added": ("A", "added"),
    "removed": ("D", "removed"),
    "modified": ("M", "modified"),
    "renamed": ("R", "modified"),
}
SYMBOL_MARKS = {
    "added": ("+", "added"),
    "removed": ("-", "removed"),
    "signature": ("!", "error"),
    "body": ("~", "modified"),
}


def change_nodes(view: View, pattern: str) -> list[Node]:
    """For the navigator's thread. With a pattern, only the symbols and files that fit it."""
    change = view.change
    files = {file.path: _file_node(view, file) for file in change.files}
    by_old_path = {file.old_path: file for file in change.files if file.status != "added"}
    for symbol in sorted(change.symbols, key=lambda symbol: _line_on_new_side(change, by_old_path, symbol)):
        path = symbol.row.path if symbol.new else by_old_path[symbol.row.path].path
        node = _symbol_node(view, symbol)
        if not pattern or fuzzy.rank(pattern, [symbol.row.symbol, path], 1):
            node.parent, node.depth = files[path], 1
            files[path].children = [*(files[path].children or ()), node]
    return [node for path, node in files.items() if node.children or not pattern or fuzzy.rank(pattern, [path], 1)]


def node_at_cursor(roots: list[Node], source: SourcePane) -> Node | None:
    """The innermost changed symbol around the cursor, or else its file, if that is one of the change's."""
    file = file_at_cursor(roots, source)
    if file is None:
        return None
    spans = ((span_on_page(node, source), node) for node in file.children or () if isinstance(node, SymbolNode))
    around = [(len(span), node) for span, node in spans if source.position in span]
    return min(around, key=lambda each: each[0])[1] if around else file


def node_of_hunk(roots: list[Node], source: SourcePane) -> Node | None:
    """As `node_at_cursor`, but an added function counts from the comment with which its hunk starts."""
    node, page = node_at_cursor(roots, source), source.page
    if node is None or page is None or isinstance(node, SymbolNode):
        return node
    end = source.position
    while end < len(page.lines) and page.mark(end + 1):
        end += 1
    symbols = (each for each in node.children or () if isinstance(each, SymbolNode))
    return next((each for each in symbols if source.position <= span_on_page(each, source).start <= end), node)


def file_at_cursor(roots: list[Node], source: SourcePane) -> Node | None:
    path = source.page.documents[0].path if source.page else None
    return next((node for node in roots if node.key == path), None)


def span_on_page(node: "SymbolNode", source: SourcePane) -> range:
    """The positions of the symbol's lines, the removed ones too, if its file is the one on show."""
    page, positions = source.page, []
    assert page is not None
    for entry, document in zip((node.symbol.new, node.symbol.old), page.documents, strict=False):
        if entry and entry.row.path == document.path:
            positions += [page.position(document, entry.first_line), page.position(document, entry.last_line)]
    if node.symbol.new and len(positions) > 2 and (positions[3] < positions[0] or positions[2] > positions[1]):
        # It moved within the file, and what lies between its two places is not its own.
        positions = positions[:2]
    return range(min(positions), max(positions) + 1) if positions else range(0)


class SymbolNode(ChangeNode):
    __slots__ = ("symbol",)

    symbol: ChangedSymbol


def _file_node(view: View, file: ChangedFile) -> Node:
    side = view.old if file.status == "removed" else view.new
    folder, _, name = file.path.rpartition("/")
    node = ChangeNode(file.path, name, "file", file_row(file.path, ""), side)
    node.detail = f" from {file.old_path}" if file.status == "renamed" else f" {folder}"
    node.sign, node.open = FILE_MARKS[file.status], True
    return node


def _symbol_node(view: View, symbol: ChangedSymbol) -> SymbolNode:
    row, entry = symbol.row, symbol.new or symbol.old
    assert entry is not None
    scope, name = split_name(row.symbol)
    if row.kind in ("method", "field", "constructor", "destructor") and scope:
        name = f"{last_name(scope)}::{name}"
    if row.kind in FUNCTION_KINDS and not row.name.startswith("operator") and row.name not in row.text:
        # `TEST(A, B)` says more than the name that the macro made.
        name = row.text.partition("{")[0].strip()
    kind = row.kind
    if kind == "file":
        # A node of the kind `file` would open at the file's first hunk.
        name, kind = row.text.strip(), "unknown"
    key = row.path, row.symbol, entry.detail, row.change, row.line if row.kind == "file" else 0
    node = SymbolNode(key, name, kind, row, view.new if symbol.new else view.old, entry.last_line)
    node.symbol, node.sign = symbol, SYMBOL_MARKS[row.change]
    node.detail = entry.detail if entry.detail.startswith("(") and "(" not in name else ""
    node.detail += row.message and f" {row.message}"
    return node


def _line_on_new_side(change: "Change", by_old_path: dict[str, ChangedFile], symbol: ChangedSymbol) -> float:
    """A removed symbol comes where the diff shows it."""
    line = symbol.row.line
    if symbol.new:
        return line
    hunks = change.diff(by_old_path[symbol.row.path]).hunks
    return next((hunk.new.start + line / (line + 1) for hunk in hunks if hunk.old.stop >= line), line)
