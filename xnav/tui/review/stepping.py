"""Moving through a change by its hunks and its symbols, with the list showing the uses of the symbol reached."""

from xnav.model import XnavError
from xnav.tui.background import git_marks, list_filling, tree_loading
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.sidebar import Tree
from xnav.tui.review import change_tree
from xnav.tui.review.change_tree import SymbolNode
from xnav.tui.review.lists import Uses
from xnav.tui.state.session import Session


async def next_hunk(session: Session, direction: int) -> None:
    """In a change, on into the next file. Elsewhere, to the next lines that differ from HEAD."""
    source = session.source
    session.keep_preview()
    session.layout.set_focus("source")
    if not session.view.is_review:
        return await _next_uncommitted_hunk(session, direction)
    tree = await _tree(session)
    file = change_tree.file_at_cursor(tree.roots, source)
    if not (file and source.step_to_hunk(direction)):
        following = _files_beyond(tree, file, direction)
        if not following:
            return session.say(f"That was the {'last' if direction > 0 else 'first'} hunk of the change.")
        await session.open_node(following[0], keep=True)
        if direction < 0 and source.page and source.page.hunk_starts:
            source.show_hunk_at(source.page.hunk_starts[-1])
    _arrive(session, tree, change_tree.node_of_hunk(tree.roots, source))
    if source.page and source.position in (starts := source.page.hunk_starts):
        here = change_tree.file_at_cursor(tree.roots, source)
        files = f", file {tree.roots.index(here) + 1} of {len(tree.roots)}" if here else ""
        session.display.note = f"hunk {starts.index(source.position) + 1} of {len(starts)}{files}"


async def next_symbol(session: Session, direction: int) -> None:
    if not session.view.is_review:
        raise XnavError(f"No change is open. {session.keymap.key('review')} opens one.")
    session.keep_preview()
    session.layout.set_focus("source")
    tree = await _tree(session)
    symbols = [node for file in tree.roots for node in file.children or () if isinstance(node, SymbolNode)]
    if not symbols:
        raise XnavError(f"No symbol changed. {session.keymap.key('next_hunk')} steps through the lines that did.")
    node = _symbol_beyond(session, tree, symbols, direction)
    if node is None:
        return session.say(f"That was the {'last' if direction > 0 else 'first'} symbol of the change.")
    await session.open_node(node, keep=True)
    _arrive(session, tree, node)
    session.display.note = f"symbol {symbols.index(node) + 1} of {len(symbols)}"


async def start(session: Session, *, stays: bool) -> None:
    """Select a symbol of the change that was just opened. Its first hunk is often only an include."""
    tree = await _tree(session)
    nodes = (node for file in tree.roots for node in file.children or ())
    first = min(nodes, key=lambda node: node.rows[0].kind == "file", default=None)
    if first and not stays:
        await session.open_node(first, keep=False)
        session.history.preview_origin = None
    _arrive(session, tree, change_tree.node_at_cursor(tree.roots, session.source))


def show_uses(session: Session, node: Node | None) -> None:
    """Put a symbol's uses in the list, and leave the keys where they are."""
    results = session.results
    if session.view.is_proposed:
        return  # The list holds what the patch leaves out.
    if not isinstance(node, SymbolNode):
        if isinstance(results, Uses):
            list_filling.attach(session, None)
        return
    if not (isinstance(results, Uses) and results.symbol == node.symbol and results.side.view is node.side.view):
        uses = Uses(node.side.view, node.symbol)
        uses.narrowing = session.narrowing._replace(role=None)
        list_filling.attach(session, uses)


async def _tree(session: Session) -> Tree:
    await tree_loading.load(session, tab="changes")
    return session.sidebar.trees["changes"]


def _arrive(session: Session, tree: Tree, node: Node | None) -> None:
    if node:
        if node.parent and not node.parent.open:
            tree.set_open(node.parent, True)
            tree.rebuild()
        tree.select(node)
    show_uses(session, node)


def _files_beyond(tree: Tree, file: Node | None, direction: int) -> list[Node]:
    """From a file outside the change, the way leads back to the one that was last selected."""
    if file is None:
        return [tree.current.lineage()[-1]] if tree.current else []
    at = tree.roots.index(file)
    return tree.roots[at + 1 :] if direction > 0 else tree.roots[:at][::-1]


def _symbol_beyond(session: Session, tree: Tree, symbols: list[SymbolNode], direction: int) -> SymbolNode | None:
    source, selected = session.source, tree.current
    file = change_tree.file_at_cursor(tree.roots, source)
    here = selected if file is None else change_tree.node_at_cursor(tree.roots, source)
    # Several symbols can share a line, and then only the selection says which of them was reached.
    if isinstance(selected, SymbolNode) and selected.parent is file:
        here = selected if source.position in change_tree.span_on_page(selected, source) else here
    if isinstance(here, SymbolNode):
        at = symbols.index(here) + direction
        return symbols[at] if 0 <= at < len(symbols) else None
    for node in symbols[::direction]:
        files_apart = tree.roots.index(node.lineage()[-1]) - (tree.roots.index(here) if here else -direction)
        lines_apart = (
            change_tree.span_on_page(node, source).start - source.position if node.parent is file else direction
        )
        if (files_apart or lines_apart) * direction > 0:
            return node
    return None


async def _next_uncommitted_hunk(session: Session, direction: int) -> None:
    if document := session.source.document:
        await git_marks.mark_uncommitted(session, document)
    if not session.source.step_to_hunk(direction):
        where = "below" if direction > 0 else "above"
        session.say(f"No line {where} differs from HEAD. {session.keymap.key('review')} opens a whole change.")
