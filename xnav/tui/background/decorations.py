"""What is drawn over the source once it is known: the styles of names, occurrences, and the tree's selection.

It is worked out between keys, and the most useful comes first.
"""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from itertools import chain, groupby, islice
from typing import Any

from xnav.model import LOCAL_KINDS, Location, Name, Symbol, XnavError
from xnav.tui.background import git_marks, list_filling, tree_loading, use_counts
from xnav.tui.panes.document import Document
from xnav.tui.panes.views import Navigator
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session

REST_SECONDS = 0.05
"""Occurrences light up once the cursor rests this long. A held key repeats sooner, and so sends fewer bytes."""
LOOK_AHEAD_SECONDS, LOOK_AHEAD_ROWS = 0.5, 20
"""While the cursor rests on a name, its references are looked for until either is reached."""
MOST_FILES_TO_LOOK_AHEAD = 20_000
"""In a larger tree, one step of that search can take a good part of a second, and would hold up a jump."""
LINES_AT_ONCE = 24
NAMES_AT_ONCE = 16
LONGEST_STYLED_LINE = 10_000
"""A longer line gets no styles: a one-line table of a megabyte has 170,000 names, and shows twenty."""


def update(session: Session) -> None:
    """Have the decorations catch up with the screen. One task does it, and goes round again if asked meanwhile."""
    session.source.decorations_are_stale = True
    if session.project.may_be_read and not session.tasks.is_running("decorations"):
        session.tasks.start("decorations", _work(session))


async def _work(session: Session) -> None:
    await session.tasks.finish("scan")
    while session.source.decorations_are_stale and session.project.generation:
        # A parse can hold the interpreter for a while, so what the key did is shown first.
        await session.terminal.painted()
        session.source.decorations_are_stale = False
        await list_filling.load_context(session)
        if _previews_another_view(session):
            # Reading a revision for each commit that the cursor passes in a history would hold up the next key.
            continue
        git_marks.update(session)
        for document, lines in session.source.visible_lines_by_document():
            await _style_lines(session, document, lines)
        await _update_tree(session)
        await _dim_inactive_arms(session)
        await _style_lines_nearby(session)
        if (rest := session.current_key.typed_at + REST_SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(rest)
        await session.tasks.finish("keys")
        while (
            not session.source.decorations_are_stale
            and not session.tasks.is_running("keys")
            and (step := _next_step(session))
        ):
            await step
            session.terminal.redraw()
        if not session.source.decorations_are_stale and session.project.is_deep:
            await use_counts.count_visible(session)


def _previews_another_view(session: Session) -> bool:
    return session.source.document is not None and session.source.document.side.view is not session.view


async def _update_tree(session: Session) -> None:
    session.terminal.redraw()
    await session.tasks.finish("keys")
    if document := session.source.document:
        await tree_loading.outline(session, document, Priority.DECORATION)
    if session.layout.tree_shown:
        await tree_loading.load(session, Priority.DECORATION)
        await tree_loading.follow(session)
    session.terminal.redraw()


async def _dim_inactive_arms(session: Session) -> None:
    document = session.source.document
    if document is None or document.inactive is not None:
        return
    styles, lines = document.name_styles, []
    with suppress(XnavError):
        lines = await session.ask(lambda nav: nav.inactive_lines(document.path), Priority.DECORATION, document.side)
    if styles is document.name_styles:
        document.inactive = lines
        session.terminal.redraw()


async def _style_lines_nearby(session: Session) -> None:
    """Lines that the next scroll will show, so that it paints them once."""
    for document, shown in session.source.visible_lines_by_document()[:1]:
        await _style_lines(session, document, range(shown.stop, shown.stop + len(shown)))
        await _style_lines(session, document, range(shown.start - len(shown), shown.start))


async def _style_lines(session: Session, document: Document, lines: range) -> None:
    for line in range(lines.start - (lines.start - 1) % LINES_AT_ONCE, lines.stop, LINES_AT_ONCE):
        if document.page is session.source.page and line not in document.name_styles:
            await session.tasks.finish("keys")
            await learn_names(session, document, line)


async def learn_names(session: Session, document: Document, line: int) -> None:
    """Have the document know the styles of the names around a line, and the overloaded operators there."""
    first = line - (line - 1) % LINES_AT_ONCE
    block = range(first, min(first + LINES_AT_ONCE, len(document.lines) + 1))
    styles = document.name_styles
    if first > 0 and block and first not in styles:
        names: list[Name] = []
        try:
            names = await session.ask(partial(_names, document, block), Priority.DECORATION, document.side)
        except Exception as error:
            session.display.report(error)
        # If files have changed meanwhile, the document has started afresh and the answer is out of date.
        if styles is document.name_styles:
            document.learn_names(block, names)


def _names(document: Document, block: range, navigator: Navigator) -> list[Name]:
    runs = groupby(block, lambda line: len(document.lines[line - 1]) <= LONGEST_STYLED_LINE)
    short_runs = [list(run) for is_short, run in runs if is_short]
    try:
        asks = navigator.names, navigator.operators
        return [name for run in short_runs for ask in asks for name in ask(document.path, run[0], run[-1])]
    except XnavError:
        # A file that was skipped, or has just gone, is still shown, only without styles.
        return []


def _next_step(session: Session) -> Awaitable[None] | None:
    source, document = session.source, session.source.document
    if document is None or _previews_another_view(session):
        return None
    lit = source.lit_spellings()
    unknown = [(line, index) for line, index, name in source.visible_names() if name in lit]
    unknown = [place for place in unknown if place not in document.symbols]
    if unknown:
        return _resolve(session, document, sorted(unknown, key=lambda at: abs(at[0] - source.line))[:NAMES_AT_ONCE])
    if list_filling.is_filling(session):
        return session.tasks.wait_at_most("stream", REST_SECONDS)
    place = (source.line, source.token.start if source.token else -1)
    symbols = document.symbols.get(place) if len(session.project.paths) <= MOST_FILES_TO_LOOK_AHEAD else None
    if symbols and symbols[0].sites and symbols[0] not in document.looked_ahead:
        return _look_ahead(session, document, symbols[0])
    for line, index, _ in source.visible_names():
        is_definition = document.name_styles.get(line, {}).get(index) == "definition"
        if is_definition and (line, index) not in document.checked_for_use:
            return _check_usage(session, document, line, index)
    return None


async def _resolve(session: Session, document: Document, places: list[tuple[int, int]]) -> None:
    symbols = document.symbols
    locations = [document.location(*place) for place in places]
    found = await session.ask(
        lambda nav: [_symbols_at(nav, location) for location in locations], Priority.DECORATION, document.side
    )
    symbols.update(zip(places, found, strict=True))


async def _look_ahead(session: Session, document: Document, symbol: Symbol) -> None:
    """Have the first screen of a list stored before it is asked for."""
    document.looked_ahead.add(symbol)
    answer = session.ask(partial(_first_references, symbol, document.path), Priority.IDLE, document.side)
    with suppress(TimeoutError):
        await asyncio.wait_for(_wait_until_stale(session, answer), LOOK_AHEAD_SECONDS)


def _first_references(symbol: Symbol, near: str, navigator: Navigator) -> None:
    # Until the index is complete, a search would have to wait for the files that it needs.
    if navigator.is_index_complete and symbol.kind not in LOCAL_KINDS:
        with suppress(XnavError):
            list(islice(chain.from_iterable(navigator.references(symbol, near=near)), LOOK_AHEAD_ROWS))


async def _wait_until_stale(session: Session, answer: asyncio.Future[Any]) -> None:
    """A search may be long, and whatever a key changes on screen comes before it."""
    try:
        while not (answer.done() or session.source.decorations_are_stale):
            await asyncio.wait([answer], timeout=REST_SECONDS)
    finally:
        answer.cancel()


async def _check_usage(session: Session, document: Document, line: int, index: int) -> None:
    styles, checked, location = document.name_styles, document.checked_for_use, document.location(line, index)
    answer = session.ask(lambda nav: nav.looks_unused(location), Priority.IDLE, document.side)
    await _wait_until_stale(session, answer)
    if not answer.cancelled():
        checked.add((line, index))
        with suppress(XnavError):
            if answer.result():
                styles[line][index] = "unreferenced"


def _symbols_at(navigator: Navigator, location: Location) -> list[Symbol]:
    try:
        row = navigator.row_at(location)
        if row and row.kind == "namespace":
            # Gathering every file that opens `llvm` takes half a second, and its name is enough to tell it apart.
            return [Symbol(row.name, row.symbol, row.kind, location, ())]
        return navigator.symbols_at(location, outside=True)
    except XnavError:
        return []
