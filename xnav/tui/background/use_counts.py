"""The number of uses beside each symbol of the tree, and the order by it. Only a deep index makes them cheap."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from xnav.model import DECLARING_ROLES, Row, XnavError
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.sidebar import Tree
from xnav.tui.panes.views import Navigator
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session

# Finding the calls that spell no name is too slow to do for a whole screen.
_UNCOUNTED = ("namespace", "folder", "constructor", "destructor")
_COUNTS_PER_SORT = 100


async def count_visible(session: Session) -> None:
    """Stops as soon as a key changes the screen. A tree that is sorted by use has all of its rows counted."""
    tree = session.sidebar.tree
    if not session.layout.tree_shown or session.sidebar.tab not in ("outline", "symbols") or session.view.is_review:
        return
    sorts = tree.is_by_use and not tree.filter
    nodes = tree.items if sorts else tree.items[tree.top : tree.top + tree.height]
    nodes = [
        node for node in nodes if node.uses is None and node.kind not in _UNCOUNTED and "operator" not in node.name
    ]
    for start in range(0, len(nodes), _COUNTS_PER_SORT):
        for node in nodes[start : start + _COUNTS_PER_SORT]:
            if not session.source.decorations_are_stale:
                await _count(session, node)
        if sorts and tree.is_by_use and not tree.filter:
            _sort(tree)
            session.display.redraw_soon()
        if session.source.decorations_are_stale:
            return


async def _count(session: Session, node: Node) -> None:
    rows = uses = 0
    with suppress(XnavError):
        async for batches in session.navigator_thread.stream(partial(_stored_references, node), Priority.IDLE):
            if session.source.decorations_are_stale:
                return
            rows += sum(map(len, batches))
            uses += sum(row.exact and row.role not in DECLARING_ROLES for batch in batches for row in batch)
    if rows:
        node.uses = uses
        session.display.redraw_soon()


def _sort(tree: Tree) -> None:
    """Namespaces stay first. What has no count keeps the order in which it was loaded, which is an estimate."""
    for siblings in [tree.roots, *(node.children for node in tree.items if node.children)]:
        siblings.sort(key=lambda node: (node.kind not in ("namespace", "folder"), -(node.uses or 0)))
    tree.rebuild()


def _stored_references(node: Node, navigator: Navigator) -> Iterator[list[Row]]:
    """Nothing if the symbol's own file has changed since the index was deepened."""
    path = node.match.path if node.match else node.rows[0].path
    if not navigator.has_symbols(path) or not navigator.is_deep(path):
        return
    symbol = navigator.symbol_at(navigator.locate(node.match) if node.match else node.rows[0].location)
    if symbol:
        yield from navigator.references(symbol)
