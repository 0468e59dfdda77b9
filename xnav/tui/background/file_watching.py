"""The first scan, and noticing what changes on disk.

Changes are found by polling, which works on network file systems and needs no watch for each folder.
"""

import asyncio
import gc
import math
import time

from xnav.model import XnavError
from xnav.tui.background import decorations, indexing, list_filling
from xnav.tui.panes.document import stamp_of
from xnav.tui.panes.views import DISK, Navigator
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session

POLL_SECONDS = 0.4
"""For the open file. The whole tree is looked at less often, to take a small share of one core."""
TREE_POLL_SECONDS = 1.0
POLLS_SHARE = 0.04
TEXT_POLL_SECONDS = 10.0
"""The longest pause between two looks at the files that have no symbols."""
QUIET_SECONDS = 0.5
COLLECT_AFTER = 100
"""How many collections of the middle generation make a full one due."""
SECONDS_A_FILE = 1e-5
CLOCK_TICK_NANOSECONDS = 20_000_000
"""File times come from a coarser clock than `time_ns`."""
CHEAP_SECONDS = 0.015
"""A tree that takes less than this to look at is looked at before every question."""


def start(session: Session) -> None:
    session.project.may_be_read = True
    session.navigator_thread.start()
    session.tasks.start("scan", _first_scan(session))


async def refresh(session: Session, *, quiet: bool = False) -> None:
    """Catch up with the files on disk."""
    # Shielded, since the Navigator reports each change only once.
    await asyncio.shield(_refresh(session, quiet))


def refresh_soon(session: Session) -> None:
    session.project.last_refresh.ended_at = -math.inf


async def before_question(session: Session) -> None:
    await session.tasks.finish("scan")
    last = session.project.last_refresh
    is_cheap_and_due = last.seconds < CHEAP_SECONDS and last.ended_at < session.current_key.started_at
    if is_cheap_and_due or _open_file_changed(session):
        await refresh(session)


def ask_everything_again(session: Session) -> None:
    """Drop all that was learnt from the index, since the files or the build have changed."""
    session.project.generation += 1
    for document in filter(None, {*session.documents, session.source.document}):
        document.forget()
    list_filling.attach(session, session.results)
    session.tasks.start("pins", _find_pins_again(session))


def follow_view(session: Session) -> None:
    """Call this after anything that may have led into another revision or change."""
    if session.follow_view():
        session.tasks.start("pins", _find_pins_again(session))


async def was_outdated(session: Session, path: str) -> bool:
    """Whether an answer came from before the last change to its file. The next one will not."""
    stamp, generation = stamp_of(session.root, path), session.project.generation
    if stamp is None or session.project.last_refresh.started_at_file_time < stamp[2] <= time.time_ns():
        await refresh(session)
    return session.project.generation != generation


async def _first_scan(session: Session) -> None:
    try:
        await _refresh(session, quiet=False)
    except Exception as error:
        return session.terminal.stop(error)
    session.tasks.start("watch", _watch(session))


async def _refresh(session: Session, quiet: bool) -> None:
    project, timing = session.project, session.project.last_refresh

    def paths_if_changed(navigator: Navigator) -> list[str] | None:
        began = time.monotonic()
        timing.is_silent = quiet
        try:
            changed = navigator.refresh()
        finally:
            timing.is_silent = False
        if project.is_scanned and not changed:
            timing.seconds = time.monotonic() - began
            return None
        # What a scan costs says nothing of what a check costs, so that is estimated until one has been timed.
        timing.seconds = timing.seconds or len(navigator.paths()) * SECONDS_A_FILE
        return sorted(navigator.paths())

    file_time = time.time_ns() - CLOCK_TICK_NANOSECONDS
    paths = await session.ask(paths_if_changed, Priority.BESIDE_LIST if quiet else Priority.KEY, DISK)
    timing.ended_at, timing.started_at_file_time = time.monotonic(), file_time
    if project.is_scanned and (paths is not None or _reviewed_file_changed(session)):
        session.navigator_thread.disk_version += 1
    await session.reload_source()
    if paths is not None:
        project.set_paths(paths, project.text_paths)
        if project.is_scanned:
            ask_everything_again(session)
        else:
            project.generation = 1
            if session.results:
                session.results.generation = 1
        session.tasks.start("index", indexing.finish_index(session))
    if project.text_check_due <= time.monotonic() and not session.tasks.is_running("text files"):
        session.tasks.start("text files", _list_text_files(session))
    decorations.update(session)


async def _list_text_files(session: Session) -> None:
    def look(navigator: Navigator) -> list[str] | None:
        began = time.monotonic()
        try:
            return navigator.text_paths_if_ready()
        finally:
            session.project.text_check_due = began + min((time.monotonic() - began) / POLLS_SHARE, TEXT_POLL_SECONDS)

    paths = await session.ask(look, Priority.BESIDE_LIST, DISK)
    if paths is not None and paths != session.project.text_paths:
        session.project.set_paths(session.project.paths, paths)
        decorations.update(session)


async def _watch(session: Session) -> None:
    complaint = ""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        now = time.monotonic()
        # A full collection stops every thread, so `main` leaves it to a pause in the typing.
        if gc.get_count()[2] >= COLLECT_AFTER and session.current_key.has_rested(4 * QUIET_SECONDS):
            gc.collect()
        interval = max(TREE_POLL_SECONDS, session.project.last_refresh.seconds / POLLS_SHARE)
        overdue = (now - session.project.last_refresh.ended_at) / interval
        if _open_file_changed(session) or overdue > (1 if session.current_key.has_rested(QUIET_SECONDS) else 5):
            try:
                await refresh(session, quiet=True)
                complaint = ""
            except Exception as error:
                session.project.last_refresh.ended_at = now
                if str(error) != complaint:
                    session.display.report(error)
                complaint = str(error)


def _open_file_changed(session: Session) -> bool:
    document = session.source.document
    return document is not None and session.documents.is_outdated(document)


def _reviewed_file_changed(session: Session) -> bool:
    """A file with no symbols is part of a change too, though the index does not notice it."""
    return session.view.is_review and _open_file_changed(session)


async def _find_pins_again(session: Session) -> None:
    for colour, pin in list(session.source.pins.items()):
        try:
            await session.ask(pin.find_again, side=session.view.new)
        except XnavError:
            session.source.pins.pop(colour, None)
    decorations.update(session)
