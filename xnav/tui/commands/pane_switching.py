"""Moving between panes, and choosing which are on show."""

from xnav.model import XnavError
from xnav.tui.background import list_filling, tree_loading
from xnav.tui.panes.dialogs import Prompt
from xnav.tui.panes.sidebar import Tab
from xnav.tui.state.layout import PANES
from xnav.tui.state.session import Session


def next_pane(session: Session, direction: int) -> None:
    session.keep_preview()
    panes = [pane for pane in PANES if pane != "tree" or session.layout.tree_wanted is not False]
    session.layout.set_focus(panes[(panes.index(session.focus) + direction) % len(panes)])
    if session.focus == "tree":
        show_tab(session, session.sidebar.tab, chosen=session.sidebar.tab_was_chosen)


def show_tab(session: Session, tab: Tab, *, chosen: bool = True) -> None:
    session.keep_preview()
    session.sidebar.tab, session.sidebar.tab_was_chosen = tab, chosen
    session.layout.set_focus("tree")
    session.sidebar.tree.moved_by_user, session.sidebar.tree.followed = False, None


async def sort_by_use(session: Session) -> None:
    show_tab(session, "symbols")
    tree = session.sidebar.tree
    tree.is_by_use, tree.filter = not tree.is_by_use, ""
    # The cursor goes to the top, where the answer is, and does not follow the source.
    tree.moved, tree.moved_by_user = False, tree.is_by_use
    await tree_loading.load(session)
    session.say("The most used symbols come first." if tree.is_by_use else "The symbols are sorted by name.")


def show_changes(session: Session) -> None:
    session.keep_preview()
    if not session.view.is_review:
        raise XnavError(f"No change is open. {session.keymap.key('review')} opens one.")
    session.follow_view()
    show_tab(session, "changes", chosen=False)


def toggle_tree(session: Session) -> None:
    session.layout.tree_wanted = not session.layout.tree_shown
    if session.focus == "tree":
        session.keep_preview()
        session.layout.set_focus("source")


def toggle_wrapping(session: Session) -> None:
    viewport = session.source.viewport
    viewport.wraps = not viewport.wraps
    session.say("Long lines are wrapped." if viewport.wraps else "Long lines scroll sideways.")


def zoom(session: Session) -> None:
    session.layout.zoomed = not session.layout.zoomed


def filter_tree(session: Session) -> None:
    tree = session.sidebar.tree

    async def change(text: str) -> None:
        tree.filter, tree.moved, tree.moved_by_user = text, False, bool(text)

    async def accept(_: str) -> None:
        await tree_loading.load(session)

    session.dialog = Prompt("Filter", accept, text=tree.filter, change=change, cancel=lambda _: change(""), list_=tree)


async def escape(session: Session) -> None:
    """Undo the nearest thing: a running search, a filter, a preview, a highlight, the zoom, and last the list."""
    if session.focus == "tree" and session.sidebar.tree.filter:
        session.sidebar.tree.filter, session.sidebar.tree.moved_by_user = "", False
    elif (
        session.focus == "list"
        and session.results
        and not session.current_key.was_typed_ahead_of(session.results.shown_at)
        and list_filling.stop(session)
    ):
        pass
    elif session.focus != "source":
        session.layout.set_focus("source")
        await session.end_preview()
    elif session.source.show_pattern:
        session.source.show_pattern = False
    elif session.layout.zoomed:
        session.layout.zoomed = False
    elif session.results:
        session.remember()
        list_filling.attach(session, None)
