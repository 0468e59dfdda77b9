"""Finishing and deepening the index in the background, and reading the symbol catalogue as it grows."""

import asyncio
import math
import time

from xnav.model import Cancelled, Progress
from xnav.tui.background import decorations, list_filling
from xnav.tui.panes.views import DISK
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session

HEAD_START_SECONDS = 2.0
TREE_RELOAD_SECONDS = 5.0
KEY_REST_SECONDS = 0.125


async def finish_index(session: Session) -> None:
    def on_progress(progress: Progress) -> None:
        if session.navigator_thread.closing:
            raise Cancelled
        session.project.indexing.update(progress if progress.done < progress.total or not progress.total else None)
        session.display.redraw_soon()

    def on_deepened(progress: Progress) -> None:
        session.project.is_deep = progress.done == progress.total

    # What is on screen, and what was typed ahead, come first.
    for name in ("keys", "stream", "decorations"):
        await session.tasks.wait_at_most(name, HEAD_START_SECONDS)
    try:
        await session.ask(lambda nav: nav.complete_index_in_background(on_progress), Priority.BESIDE_LIST, DISK)
        await _update_status(session)
        pause = 0.01
        while not await session.ask(lambda nav: nav.is_index_complete, Priority.BESIDE_LIST, DISK):
            await asyncio.sleep(pause := min(2 * pause, 0.5))
            await _read_catalogue(session, time.monotonic() + pause)
    finally:
        session.project.indexing.update(None)
        session.display.redraw_soon()
    for document in session.documents:
        document.checked_for_use = set()
    await _update_status(session)
    await _read_catalogue(session)
    if session.project.deepens:
        near = session.source.path
        await session.ask(lambda nav: nav.deepen_index_in_background(near, on_deepened), Priority.IDLE, DISK)


async def _update_status(session: Session) -> None:
    session.project.status = await session.ask(lambda nav: nav.status(), Priority.BESIDE_LIST, DISK)
    session.project.build = await session.ask(lambda nav: nav.build(), Priority.BESIDE_LIST, DISK)
    session.display.redraw_soon()


async def _read_catalogue(session: Session, deadline: float = math.inf) -> None:
    """In the pauses between keys, so that the symbol search is ready when it is wanted."""
    more = True
    while more and time.monotonic() < deadline:
        if list_filling.is_filling(session) or not session.current_key.has_rested(KEY_REST_SECONDS):
            await asyncio.sleep(KEY_REST_SECONDS / 2)
        else:
            more = await session.ask(lambda nav: nav.read_ahead(), Priority.IDLE, DISK)
    if deadline == math.inf or time.monotonic() > session.project.symbols_read_at + TREE_RELOAD_SECONDS:
        session.project.symbols_read_at = time.monotonic()
        decorations.update(session)
