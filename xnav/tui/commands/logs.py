"""Walking a log that is pasted or piped in: a compiler's messages, a backtrace, or what the program printed."""

import re

from xnav.model import Row, XnavError
from xnav.tui.background import file_watching, list_filling
from xnav.tui.commands import movement
from xnav.tui.panes.ordered_list import OrderedList
from xnav.tui.state.session import Session

# A row has its place in a column of its own, and an address says nothing about the source.
_ADDRESS = re.compile(r"\b(?:(?:at|by) )?0x[0-9a-fA-F]{6,}:? +(?:in +)?")
_PLACE_AT_END = re.compile(r" +(?:at +)?\(?\S+:\d+(?::\d+)?\)?$")


async def walk(session: Session, log: str) -> None:
    await file_watching.before_question(session)
    if not await session.ask(lambda nav: any(nav.trace(log))):
        raise XnavError("That text names no line or function of this tree, and no string here prints it.")
    empty = "The log names no line or function of this tree any more."
    frames = OrderedList(
        "Log", lambda nav: nav.trace(log), empty, noun="place", heading=lambda row: row.heading, caption=_caption
    )
    list_filling.show(session, frames)
    movement.preview_first_row_soon(session)


def _caption(row: Row) -> str:
    return _PLACE_AT_END.sub("", _ADDRESS.sub("", row.message))
