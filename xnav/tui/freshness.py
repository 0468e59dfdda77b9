"""The first scan, the background index, and noticing what changes on disk.

Changes are found by polling, which works on network file systems and needs no watch for each folder.
"""

import asyncio
import gc
import math
import time
from typing import TYPE_CHECKING

from xnav.model import Cancelled, Progress, XnavError
from xnav.tui import looks, streaming
from xnav.tui.document import stamp_of
from xnav.tui.session import Session
from xnav.tui.worker import Priority

if TYPE_CHECKING:
    from xnav.queries.navigator import Navigator

POLL_SECONDS = 0.4
"""For the open file. The whole tree is looked at less often, to take a small share of one core."""
TREE_POLL_SECONDS = 1.0
POLLS_SHARE = 0.04
QUIET_SECONDS = 0.5
HEAD_START_SECONDS = 2.0
TREE_RELOAD_SECONDS = 5.0
COLLECT_AFTER = 100
CLOCK_TICK_NANOSECONDS = 20_000_000
"""File times come from a coarser clock than `time_ns`."""
CHEAP_SECONDS = 0.015
"""A tree that takes less than this to look at is looked at before every question."""


def start(session: Session) -> None:
    session.started = True
    session.worker.start()
    session.spawn("scan", _first_scan(session))


async def refresh(session: Session, *, quiet: bool = False) -> None:
    """Catch up with the files on disk."""
    # Shielded, since the Navigator reports each change only once.
    await asyncio.shield(_refresh(session, quiet))


def look_soon(session: Session) -> None:
    session.refreshed_at = -math.inf


async def before_question(session: Session) -> None:
    await session.finish("scan")
    is_cheap = session.refresh_cost < CHEAP_SECONDS and session.refreshed_at < session.busy_since
    if is_cheap or _open_file_changed(session):
        await refresh(session)


async def was_outdated(session: Session, path: str) -> bool:
    """Whether an answer came from before the last change to its file. The next one will not."""
    stamp, epoch = stamp_of(session.root, path), session.epoch
    if stamp is None or session.refresh_clock < stamp[2] <= time.time_ns():
        await refresh(session)
    return session.epoch != epoch


async def _first_scan(session: Session) -> None:
    try:
        await _refresh(session, quiet=False)
    except Exception as error:
        return session.host.stop(error)
    session.spawn("watch", _watch(session))


async def _refresh(session: Session, quiet: bool) -> None:
    def look(navigator: "Navigator") -> list[str] | None:
        began = time.monotonic()
        session.polling = quiet
        try:
            changed = navigator.refresh()
        finally:
            session.polling = False
        if session.epoch and not changed:
            session.refresh_cost = time.monotonic() - began
            return None
        # What a scan costs says nothing of what a look costs.
        session.refresh_cost = session.refresh_cost or len(navigator.index.paths()) * 1e-5
        return sorted(navigator.index.paths())

    clock = time.time_ns() - CLOCK_TICK_NANOSECONDS
    paths = await session.ask(look, Priority.STREAM if quiet else Priority.KEY)
    session.refreshed_at, session.refresh_clock = time.monotonic(), clock
    await session.reload()
    if paths is not None:
        session.paths = paths
        session.epoch += 1
        if session.epoch > 1:
            session.forget_conclusions()
            streaming.attach(session, session.results)
            session.spawn("pins", _find_pins_again(session))
        elif session.results:
            session.results.epoch = session.epoch
        session.spawn("index", _index(session))
    looks.wake(session)


async def _watch(session: Session) -> None:
    complaint = ""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        now = time.monotonic()
        # A full collection stops every thread, so `main` leaves it to a pause in the typing.
        if gc.get_count()[2] >= COLLECT_AFTER and now > session.key_time + 4 * QUIET_SECONDS:
            gc.collect()
        interval = max(TREE_POLL_SECONDS, session.refresh_cost / POLLS_SHARE)
        overdue = (now - session.refreshed_at) / interval
        if _open_file_changed(session) or overdue > (1 if now > session.key_time + QUIET_SECONDS else 5):
            try:
                await refresh(session, quiet=True)
                complaint = ""
            except Exception as error:
                session.refreshed_at = now
                if str(error) != complaint:
                    session.report(error)
                complaint = str(error)


def _open_file_changed(session: Session) -> bool:
    document = session.source.document
    return document is not None and document.stamp != stamp_of(session.root, document.path)


async def _find_pins_again(session: Session) -> None:
    for colour, subject in list(session.pinned.items()):
        try:
            await session.ask(subject.find_again)
        except XnavError:
            session.pin(colour, None)
        else:
            session.pin(colour, session.pinned.get(colour))
    looks.wake(session)


async def _index(session: Session) -> None:
    """Finish the index in the background, and read the symbol catalogue as it grows."""

    def on_progress(progress: Progress) -> None:
        if session.worker.closing:
            raise Cancelled
        session.indexing = progress if progress.done < progress.total or not progress.total else None
        session.from_thread(session.changed)

    # What is on screen, and what was typed ahead, come first.
    for name in ("keys", "stream", "looks"):
        if task := session.tasks.get(name):
            await asyncio.wait([task], timeout=HEAD_START_SECONDS)
    session.indexing_since = time.monotonic()
    try:
        await session.ask(lambda nav: nav.index.start_background(on_progress), Priority.STREAM)
        await _count(session)
        pause = 0.01
        while not await session.ask(lambda nav: nav.index.is_complete, Priority.STREAM):
            await asyncio.sleep(pause := min(2 * pause, 0.5))
            await _read_catalogue(session, time.monotonic() + pause)
    finally:
        session.indexing = None
        session.changed()
    session.forget_usage()
    await _count(session)
    await _read_catalogue(session)


async def _count(session: Session) -> None:
    session.status = await session.ask(lambda nav: nav.index.status(), Priority.STREAM)
    session.changed()


async def _read_catalogue(session: Session, deadline: float = math.inf) -> None:
    """In the pauses between keys, so that the symbol search is ready when it is wanted."""
    more = True
    while more and time.monotonic() < deadline:
        if streaming.is_filling(session) or time.monotonic() < session.key_time + QUIET_SECONDS / 4:
            await asyncio.sleep(QUIET_SECONDS / 8)
        else:
            more = await session.ask(lambda nav: nav.read_ahead(), Priority.IDLE)
    if deadline == math.inf or time.monotonic() > session.catalogue_version + TREE_RELOAD_SECONDS:
        session.catalogue_version = time.monotonic()
        looks.wake(session)
