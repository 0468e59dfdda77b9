"""The number of uses beside each symbol of the tree. It is shown only once a deep index makes it cheap."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from xnav.model import DECLARING_ROLES, Row, XnavError
from xnav.tui.panes.nodes import Node
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session

if TYPE_CHECKING:
    from xnav.queries.front_end import FrontEndNavigator

# Finding the calls that spell no name is too slow to do for a whole screen.
_UNCOUNTED = ("namespace", "folder", "constructor", "destructor")


async def count_visible(session: Session) -> None:
    """Stops as soon as a key changes the screen."""
    tree = session.sidebar.tree
    if not session.layout.tree_shown or session.sidebar.tab not in ("outline", "symbols") or session.view.is_review:
        return
    for node in tree.items[tree.top : tree.top + tree.height]:
        if node.uses is not None or node.kind in _UNCOUNTED or "operator" in node.name:
            continue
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


def _stored_references(node: Node, navigator: "FrontEndNavigator") -> Iterator[list[Row]]:
    """Nothing if the symbol's own file has changed since the index was deepened."""
    path = node.match.path if node.match else node.rows[0].path
    if not navigator.has_symbols(path) or not navigator.is_deep(path):
        return
    symbol = navigator.symbol_at(navigator.locate(node.match) if node.match else node.rows[0].location)
    if symbol:
        yield from navigator.references(symbol)
