"""Learning, between keys, how to draw what is on screen. The most useful comes first."""

import asyncio
import math
import time
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rich.cells import set_cell_size

from xnav.model import Location, Row, Symbol, XnavError
from xnav.queries.rows import DECLARING_ROLES, character_index
from xnav.tui import streaming, trees
from xnav.tui.document import Document
from xnav.tui.session import Session
from xnav.tui.worker import Priority, in_thread
from xnav.workspace import git
from xnav.workspace.file_kinds import is_source

if TYPE_CHECKING:
    from xnav.queries.navigator import Navigator

REST_SECONDS = 0.05
"""Occurrences light up once the cursor rests this long. A held key repeats sooner, and so sends fewer bytes."""
LINES_AT_ONCE = 24
NAMES_AT_ONCE = 16
LONGEST = 10_000
"""A longer line gets no looks: a one-line table of a megabyte has 170,000 names, and shows twenty."""
FILES_WHILE_INDEXING = 3
FILES_FOR_A_LOOK = 140
"""Beyond about this many, a search for references starts other processes, which scrolling should not do."""
_STYLES = {"unknown": "name"}


def wake(session: Session) -> None:
    session.looks_wanted = True
    if session.started and "looks" not in session.tasks:
        session.spawn("looks", _work(session))


async def _work(session: Session) -> None:
    await session.finish("scan")
    while session.looks_wanted and session.epoch:
        # A parse can hold the interpreter for a while, so what the key did is shown first.
        await session.host.painted()
        session.looks_wanted = False
        await _lines(session, session.source.visible_lines)
        await _tree(session)
        await _lines_nearby(session)
        if (rest := session.key_time + REST_SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(rest)
        await session.finish("keys")
        while not session.looks_wanted and "keys" not in session.tasks and (step := _next_step(session)):
            await step
            session.host.redraw()


async def _tree(session: Session) -> None:
    session.host.redraw()
    await session.finish("keys")
    if document := session.source.document:
        await trees.outline(session, document, Priority.LOOKS)
    if session.tree_shown:
        await trees.load(session, Priority.LOOKS)
        await trees.follow(session)
    session.host.redraw()


async def _lines_nearby(session: Session) -> None:
    """Lines that the next scroll will show, so that it paints them once."""
    shown = session.source.visible_lines
    await _lines(session, range(shown.stop, shown.stop + len(shown)))
    await _lines(session, range(shown.start - len(shown), shown.start))


async def _lines(session: Session, lines: range) -> None:
    document = session.source.document
    if document is None:
        return
    looks = document.looks
    for first in range(lines.start - (lines.start - 1) % LINES_AT_ONCE, lines.stop, LINES_AT_ONCE):
        block = range(first, min(first + LINES_AT_ONCE, len(document.lines) + 1))
        if first > 0 and block and first not in looks and document is session.source.document:
            await session.finish("keys")
            looks.update({line: {} for line in block})
            looks.update(await session.ask(partial(_looks_of, document, block), Priority.LOOKS))


def _looks_of(document: Document, block: range, navigator: "Navigator") -> dict[int, dict[int, str]]:
    looks: dict[int, dict[int, str]] = {}
    runs = [list(run) for short, run in groupby(block, lambda line: len(document.lines[line - 1]) <= LONGEST) if short]
    # A file that was skipped, or has just gone, is still shown, only without looks.
    with suppress(XnavError):
        for name in (name for run in runs for name in navigator.names(document.path, run[0], run[-1])):
            if name.line in block:
                index = character_index(document.lines[name.line - 1], name.column) + name.name.startswith("~")
                looks.setdefault(name.line, {})[index] = _STYLES.get(name.look, name.look)
    return looks


def _next_step(session: Session) -> Coroutine[Any, Any, None] | None:
    source, document = session.source, session.source.document
    if document is None:
        return None
    if source.show_blame and document.blame is None:
        document.blame = []
        session.spawn("blame", _blame(session, document))
    lit = source.lit_spellings()
    unknown = [(line, index) for line, index, name in source.visible_names() if name in lit]
    unknown = [place for place in unknown if place not in document.symbols]
    if unknown:
        return _resolve(session, document, sorted(unknown, key=lambda at: abs(at[0] - source.line))[:NAMES_AT_ONCE])
    if streaming.is_filling(session):
        return _after(session, "stream")
    for line, index, _ in source.visible_names():
        if document.looks.get(line, {}).get(index) == "definition" and document.usage_checks.get((line, index), True):
            return _check_usage(session, document, line, index)
    return None


async def _after(session: Session, name: str) -> None:
    await asyncio.wait([session.tasks[name]], timeout=REST_SECONDS)


async def _resolve(session: Session, document: Document, places: list[tuple[int, int]]) -> None:
    symbols = document.symbols
    locations = [document.location(*place) for place in places]
    found = await session.ask(lambda nav: [_symbols_at(nav, location) for location in locations], Priority.LOOKS)
    symbols.update(zip(places, found, strict=True))


async def _check_usage(session: Session, document: Document, line: int, index: int) -> None:
    """One slice of the search for a use, so that keys can come between."""
    looks, checks, location = document.looks, document.usage_checks, document.location(line, index)
    check = checks.get((line, index)) or session.worker.stream(partial(_until_used, location), Priority.IDLE)
    checks[line, index] = None
    signs = await anext(check, None)
    if signs is None:
        looks[line][index] = "unreferenced"
    elif not any(signs):
        checks[line, index] = check


def _until_used(location: Location, navigator: "Navigator") -> Iterator[bool]:
    for sign in _signs_of_use(location, navigator):
        yield sign
        if sign:
            return


def _signs_of_use(location: Location, navigator: "Navigator") -> Iterator[bool]:
    """Anything true means that the definition is not to be drawn as unreferenced. The cheapest signs come first."""
    symbols = _symbols_at(navigator, location)
    # What runs without being named is not called unreferenced.
    if not symbols or symbols[0].kind in ("namespace", "destructor") or symbols[0].qualified == "main":
        yield True
        return
    symbol, index = symbols[0], navigator.index
    yield symbol.kind == "method" and bool(navigator.overridden(symbol))
    yield from map(_has_use, navigator.references(symbol, [location.path]))
    # A long search would hold up the keys. While files are still to be indexed, this is asked again once they are.
    is_private = is_source(location.path) and all(site[0] == location.path for site in symbol.sites)
    if symbol.kind not in ("local", "parameter", "label"):
        most_files = FILES_WHILE_INDEXING if not index.is_complete else math.inf if is_private else FILES_FOR_A_LOOK
        yield index.word_count(symbol.name) > most_files
    yield from map(_has_use, navigator.references(symbol))


def _has_use(rows: list[Row]) -> bool:
    return any(row.role not in DECLARING_ROLES for row in rows)


def _symbols_at(navigator: "Navigator", location: Location) -> list[Symbol]:
    try:
        row = navigator.row_at(location)
        if row and row.kind == "namespace":
            # Gathering every file that opens `llvm` takes half a second, and its name is enough to tell it apart.
            return [Symbol(row.name, row.symbol, row.kind, location, ())]
        return navigator.symbols_at(location)
    except XnavError:
        return []


async def _blame(session: Session, document: Document) -> None:
    try:
        document.blame = await in_thread(lambda: [_who(line) for line in git.blame(session.root, document.path)])
    finally:
        session.changed()


def _who(line: git.BlameLine) -> str:
    if not line.commit:
        return "not committed"
    # A narrow gutter loses the end.
    return f"{time.strftime('%Y-%m-%d', time.gmtime(line.time))} {set_cell_size(line.author, 12)} {line.commit[:7]}"
