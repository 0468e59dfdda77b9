"""What git adds to the gutter: the lines that differ from HEAD, and blame."""

import time
from contextlib import suppress

from xnav.model import XnavError
from xnav.model.changes import BlameLine
from xnav.tui.panes.document import Document
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session
from xnav.tui.state.threads import in_thread

MARKS_LAST_SECONDS = 5.0
"""A commit changes no file on disk, so git is asked again when the marks are this old and a key is pressed."""


def update(session: Session) -> None:
    source = session.source
    if source.show_blame and not session.tasks.is_running("blame"):
        session.tasks.start("blame", _blame_visible(session))
    document = source.document
    if document and time.monotonic() > document.marked_at + MARKS_LAST_SECONDS:
        session.tasks.start("marks", mark_uncommitted(session, document))


async def mark_uncommitted(session: Session, document: Document) -> None:
    document.marked_at = time.monotonic()
    if document.side.view.is_review or not document.side.is_on_disk:
        return
    navigator = await session.ask(lambda nav: nav, Priority.DECORATION, document.side)
    # A tree need not be a repository.
    with suppress(XnavError):
        hunks = await in_thread(lambda: navigator.uncommitted_hunks(document.path))
        if hunks != document.uncommitted:
            document.uncommitted = hunks
            session.terminal.redraw()


async def blame(session: Session, document: Document) -> list[BlameLine]:
    if not document.blame:
        navigator = await session.ask(lambda nav: nav, Priority.DECORATION, document.side)
        try:
            document.blame = await in_thread(lambda: navigator.blame(document.path))
        except XnavError:
            document.blame = []
            raise
    return document.blame


async def _blame_visible(session: Session) -> None:
    while lacking := [each for each, _ in session.source.visible_lines_by_document() if each.blame is None]:
        await blame(session, lacking[0])
        session.terminal.redraw()
