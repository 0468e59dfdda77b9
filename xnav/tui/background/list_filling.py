"""Filling the list pane while the keys go on."""

import time
from functools import partial

from xnav.model import DECLARING_ROLES, XnavError
from xnav.presentation.wording import unread_code
from xnav.tui.panes.listing import Listing
from xnav.tui.panes.results import Results
from xnav.tui.panes.views import Navigator
from xnav.tui.state.display import TICK_SECONDS
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session

LONG_LIST = 2000
RECENT_VISITS = 6
"""Further back than this, a long list gives up its rows, and is asked for again if the user returns to it."""


def show(session: Session, results: Results) -> None:
    """Open a new list. Narrowing carries over from the last one, except to a role or a text."""
    results.side = session.side
    session.keep_preview()
    session.remember()
    results.narrowing = session.narrowing._replace(role=None, text="")
    results.generation = session.project.generation
    results.restart()
    session.layout.set_focus("list")
    attach(session, results)
    recent = [visit.results for visit in session.history.past[-RECENT_VISITS:]]
    for _, old, _, _ in session.history.past:
        if old and old not in recent and len(old.items) > LONG_LIST:
            old.restart()
            old.generation = -1


def attach(session: Session, results: Results | None) -> None:
    """Put a list in the pane and fill it. It starts again if it was left unfinished, or files have changed since."""
    if results is not session.results and stop(session) and session.results:
        session.results.generation = -1
    session.results = results
    if results is None:
        return
    session.narrowing = results.narrowing
    results.show_context(session.context_lines)
    if results.generation != session.project.generation:
        results.generation = session.project.generation
        results.restart()
        session.tasks.start("stream", _fill(session, results, again=True))
    elif results.streams and not is_filling(session):
        session.tasks.start("stream", _fill(session, results, again=False))


def is_filling(session: Session) -> bool:
    return session.tasks.is_running("stream")


def stop(session: Session) -> bool:
    if not (session.results and is_filling(session)):
        return False
    session.tasks.cancel("stream")
    _cut_short(session.results, "stopped")
    return True


async def wait_for_row(session: Session, results: Results, index: float) -> None:
    """Wait until a key that was typed ahead would act just as it would on the whole list."""
    if results.items and not session.current_key.was_typed_ahead_of(results.shown_at):
        return
    while is_filling(session) and not (index < len(results.items) and results.is_settled_at(int(index))):
        await session.tasks.wait_at_most("stream", 0.005)


def _shows_no_use(results: Results) -> bool:
    results.rebuild()
    return all(row.role in DECLARING_ROLES for row in results.rows())


def _cut_short(results: Results, reason: str) -> None:
    results.streams.clear()
    results.stopped = reason
    results.rebuild()


async def _fill(session: Session, results: Results, *, again: bool) -> None:
    drawn = 0.0
    try:
        if again:
            results.stopped = ""
            for subject in results.subjects:
                await session.ask(subject.find_again, side=results.side)
        while results.streams:
            stream = results.streams[0]
            async for batches in session.navigator_thread.stream(stream.produce, side=results.side):
                for batch in batches:
                    stream.accept(batch)
                filled = len(results.items) > results.cursor + results.height
                if not filled or time.monotonic() > drawn + TICK_SECONDS:
                    drawn = time.monotonic()
                    results.rebuild()
                    session.terminal.redraw()
                    await load_context(session)
            if results.explain_empty and len(results.streams) == 1:
                results.rebuild()
                if len(results.items) <= 1:
                    results.empty = await session.ask(results.explain_empty, side=results.side)
            if len(results.streams) == 1 and not results.footnote and _shows_no_use(results):
                results.footnote = unread_code(await session.ask(lambda nav: nav.unread_code(), side=results.side))
            del results.streams[0]
            results.rebuild()
        await load_context(session)
    except Exception as error:
        _cut_short(results, str(error) if isinstance(error, XnavError) else "failed")
        raise
    finally:
        session.terminal.redraw()


async def load_context(session: Session) -> None:
    """Read the files whose lines are to be shown around the rows on screen."""
    listing = session.results
    if isinstance(listing, Listing):
        for path in listing.files_without_context():
            listing.keep_text(path, await session.ask(partial(_lines_of, path), Priority.DECORATION, listing.side))
            session.terminal.redraw()


def _lines_of(path: str, navigator: Navigator) -> list[str]:
    try:
        return navigator.lines(path)
    except XnavError:
        return []
