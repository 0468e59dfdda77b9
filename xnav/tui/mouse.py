"""Clicks and the wheel. Everything they do has a key too."""

from xnav.tui.commands import following, movement, prompts
from xnav.tui.panes.dialogs import Prompt, Question
from xnav.tui.state.layout import Pane
from xnav.tui.state.session import Session

WHEEL_ROWS = 3


async def click(session: Session, x: int, y: int) -> None:
    """Select what is there; if it is selected already, follow it."""
    if session.dialog:
        return None if isinstance(session.dialog, Question) else await prompts.dismiss(session)
    boxes = session.arrange_panes()
    if not (pane := _focus(session, x, y)):
        return
    box, source = boxes[pane], session.source
    row = y - box.y - 1
    if pane == "source":
        if source.document and 0 <= row < len(source.screen_rows):
            before = source.location
            source.move_to_screen_cell(source.screen_rows[row], x - box.x)
            if source.location == before:
                await following.follow(session)
    elif rows := session.sidebar.tree if pane == "tree" else session.results:
        row -= bool(session.sidebar.tree.filter) if pane == "tree" else any(session.narrowing)
        if 0 <= row < len(rows.items) - rows.top:
            before_node, session.sidebar.tree.moved_by_user = rows.current, pane == "tree"
            rows.move_to(rows.top + row)
            if rows.current is before_node:
                await following.open_selection(session)
            else:
                await movement.vertically(session)


async def wheel(session: Session, x: int, y: int, direction: int) -> None:
    if isinstance(session.dialog, Prompt):
        await prompts.move(session, direction)
    elif session.dialog is None and _focus(session, x, y) == "source":
        session.source.move_lines(direction * WHEEL_ROWS, scroll=True)
    elif not isinstance(session.dialog, Question):
        await movement.vertically(session, direction)


def _focus(session: Session, x: int, y: int) -> Pane | None:
    pane = next((name for name, box in session.arrange_panes().items() if box.holds(x, y)), None)
    if pane and pane != session.focus:
        session.keep_preview()
        session.layout.set_focus(pane)
    return pane
