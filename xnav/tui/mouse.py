"""Clicks and the wheel. Everything they do has a key too."""

from xnav.tui.commands import lists, moves, prompts
from xnav.tui.dialogs import Prompt, Question
from xnav.tui.layout import Box
from xnav.tui.session import Session

WHEEL_ROWS = 3


async def click(session: Session, boxes: dict[str, Box], x: int, y: int) -> None:
    """Select what is there; if it is selected already, follow it."""
    if session.dialog:
        return None if isinstance(session.dialog, Question) else await prompts.dismiss(session)
    if not (pane := _focus(session, boxes, x, y)):
        return
    box, source = boxes[pane], session.source
    row = y - box.y - 1
    if pane == "source":
        if source.document and 0 <= row < len(source.visible_lines):
            before = source.location
            source.line = source.visible_lines[row]
            source.move_to_cell(max(x - box.x - source.gutter_width(box.width) + source.left, 0))
            if source.location == before:
                await lists.follow(session)
    elif rows := session.tree if pane == "tree" else session.results:
        row -= bool(session.tree.filter) if pane == "tree" else any(session.narrowing)
        if 0 <= row < len(rows.items) - rows.top:
            before_node, session.tree.steered = rows.current, pane == "tree"
            rows.move_to(rows.top + row)
            if rows.current is before_node:
                await lists.open_selection(session)
            else:
                await moves.vertically(session)


async def wheel(session: Session, boxes: dict[str, Box], x: int, y: int, direction: int) -> None:
    if isinstance(session.dialog, Prompt):
        await prompts.move(session, direction)
    elif session.dialog is None and _focus(session, boxes, x, y) == "source":
        session.source.move_lines(direction * WHEEL_ROWS, scroll=True)
    elif not isinstance(session.dialog, Question):
        await moves.vertically(session, direction)


def _focus(session: Session, boxes: dict[str, Box], x: int, y: int) -> str | None:
    pane = next((name for name, box in boxes.items() if box.holds(x, y)), None)
    if pane and pane != session.focus:
        session.keep_preview()
        session.set_focus(pane)
    return pane
