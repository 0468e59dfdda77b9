"""Going to what a name or a row leads to, or listing the choices if there are several."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from xnav.model import Location, Row, Symbol, XnavError
from xnav.model.rows import distinct, doubted, file_row, meant
from xnav.tui.background import file_watching, list_filling, tree_loading
from xnav.tui.commands import lists, movement, selection
from xnav.tui.panes.listing import Listing, RowSource
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.views import Navigator
from xnav.tui.review import stepping
from xnav.tui.state.session import Session


class _Lead(NamedTuple):
    """Where Enter leads from a name."""

    headers: Sequence[str] = ()
    symbols: Sequence[Symbol] = ()
    definitions: Sequence[Row] = ()
    uses: lists.SymbolUses | None = None
    """If there is nowhere else to go, as from a definition."""


async def follow(session: Session) -> None:
    """Enter, in the source pane."""
    here = await selection.location(session)
    name, token = session.source.name, session.source.token
    headers, symbols, definitions, uses = await session.ask(lambda nav: _lead_from(nav, here))
    if len(headers) == 1:
        await session.go(Location(headers[0]))
    elif headers:
        await _list_files(session, f"Files that {name} may name", headers)
    elif token and token.kind == "header":
        raise XnavError(f"{name} is neither in this tree nor among the system's headers.")
    elif definitions and await file_watching.was_outdated(session, definitions[0].path):
        await follow(session)
    elif uses:
        lists.show_uses(session, uses)
    elif not symbols and not definitions:
        raise selection.no_symbol(session)
    elif not definitions and not symbols[0].sites:
        advice = f"{session.keymap.key('references')} lists its uses"
        raise XnavError(f"{symbols[0].qualified} is declared neither in this tree nor in a system header. {advice}.")
    else:
        await _go_or_list(session, "Definitions", symbols, definitions)


def _lead_from(navigator: Navigator, here: Location) -> _Lead:
    if not navigator.has_symbols(here.path):
        return _Lead()
    if headers := navigator.include_at(here):
        return _Lead(headers)
    if built := navigator.built_definition(here):
        return _Lead(definitions=[built])
    symbols = navigator.symbols_at(here, outside=True)
    if not symbols:
        return _Lead()
    row = navigator.row_at(here)
    if row and row.role == "definition":
        return _Lead(uses=lists.uses_of(navigator, symbols[0]))
    definitions = _first_definitions(navigator, meant(symbols))
    if definitions:
        is_dead_end = row and row.role == "declaration" and all(each.role != "definition" for each in definitions)
    else:
        is_dead_end = row and bool(symbols[0].sites)
    uses = lists.uses_of(navigator, symbols[0]) if is_dead_end else None
    return _Lead((), meant(symbols), definitions, uses)


async def open_selection(session: Session) -> None:
    """Enter, in the tree or the list."""
    if session.focus == "tree" and session.sidebar.tab == "changes":
        if node := (await tree_loading.ready_for_key(session)).current:
            stepping.show_uses(session, node)
            await session.open_node(node, keep=True)
        return
    if session.focus == "tree":
        there = await selection.tree_location(session)
        return await session.go(there) if there else await movement.fold(session)
    if results := session.results:
        await list_filling.wait_for_row(session, results, results.cursor)
        if (node := results.current) and node.kind == "file":
            await movement.fold(session, opened=True)
        elif node:
            results.moved = True
            await session.open_node(node, results.side, keep=True)


async def go_to_name(session: Session, name: str) -> bool:
    symbols = await session.ask(lambda nav: nav.find(name))
    rows = await session.ask(lambda nav: _first_definitions(nav, symbols))
    if len(rows) > 1:
        await session.go(rows[0].location)
    if rows:
        await _go_or_list(session, "Definitions", symbols, rows)
    return bool(rows)


async def declaration(session: Session) -> None:
    symbols = meant(await selection.required_symbols(session))
    rows = await session.ask(lambda nav: _declarations(nav, symbols))
    if not rows:
        raise XnavError(f"{symbols[0].qualified} has no declaration apart from its definition.")
    await _go_or_list(session, "Declarations", symbols, rows, _declarations)


async def type_definition(session: Session) -> None:
    here = await selection.location(session)
    types = await session.ask(lambda nav: nav.types_at(here) if nav.has_symbols(here.path) else [])
    rows = await session.ask(lambda nav: _first_definitions(nav, types))
    if not rows:
        if not session.source.name:
            raise selection.no_symbol(session)
        raise XnavError(f"The type of {session.source.name} is built in, or its definition could not be found.")
    await _go_or_list(session, "Types", types, rows)


async def counterpart(session: Session) -> None:
    """Switch between a source file and its header, to where the cursor last was there."""
    path = (await selection.location(session)).path
    paths = await session.ask(lambda nav: nav.counterparts(path))
    if not paths:
        raise XnavError(
            f"No header or source file goes with {path}. {session.keymap.key('includes')} shows its includes."
        )
    if len(paths) > 1:
        return await _list_files(session, f"Files that go with {path}", paths)
    places = (visit.place for visit in reversed(session.history.past) if visit.place)
    await session.go(next((place.location for place in places if place.location.path == paths[0]), Location(paths[0])))


async def next_occurrence(session: Session, direction: int) -> None:
    subject, document = await selection.subject(session), selection.document(session)
    batches = await session.ask(lambda nav: list(nav.references(subject.symbol, [document.path])))
    places = sorted({(row.line, row.column) for batch in batches for row in batch})[::direction]
    token = session.source.token
    here = document.location(session.source.line, token.start if token else session.source.index)[1:]
    # A destructor's name starts one column before the cursor does.
    beyond = [at for at in places if (at > here if direction > 0 else at < (here[0], here[1] - 1))]
    if places:
        line, column = (beyond or places)[0]
        session.source.show(document, line, column)
        session.say(f"{sorted(places).index((line, column)) + 1} of {len(places)} in this file", "")


async def _go_or_list(
    session: Session,
    noun: str,
    symbols: Sequence[Symbol],
    rows: Sequence[Row],
    ask: Callable[[Navigator, Iterable[Symbol]], Iterable[Row]] = lambda nav, symbols: nav.each_definition_of(symbols),
) -> None:
    if len(rows) == 1:
        await session.go(rows[0].location)
        if rows[0].doubt:
            session.say(f"Only possible: {rows[0].doubt}", "warning")
        return
    asking_path = session.source.path
    subjects, is_board_unchosen = await session.ask(
        lambda nav: ([TrackedSymbol(nav, symbol) for symbol in symbols], nav.unchosen_boards(list(rows), asking_path))
    )
    part = RowSource(lambda nav: _in_order(ask(nav, [subject.symbol for subject in subjects])), lambda _: "")
    title = f"{noun} of {symbols[0].name}"
    list_filling.show(session, Listing(title, [part], "There are none.", detail="best first", subjects=subjects))
    if rows:
        await session.preview(rows[0].location)
    if is_board_unchosen:
        session.say(f"Several boards define it, and none is chosen. {session.keymap.key('build')} chooses one.", "")


async def _list_files(session: Session, title: str, paths: Sequence[str]) -> None:
    first_lines = RowSource(
        lambda nav: ([file_row(path, "".join(nav.lines(path)[:1]))] for path in paths), lambda _: ""
    )
    list_filling.show(session, Listing(title, [first_lines], "There are none."))
    await session.preview(Location(paths[0]))


def _declarations(navigator: Navigator, symbols: Iterable[Symbol]) -> list[Row]:
    return distinct(doubted(row, symbol.doubt) for symbol in symbols for row in navigator.declarations(symbol))


def _first_definitions(navigator: Navigator, symbols: Iterable[Symbol]) -> list[Row]:
    """Enough of each symbol's to choose between going there and listing them."""
    return distinct(row for symbol in symbols for row in islice(navigator.each_definition_of([symbol]), 2))


def _in_order(rows: Iterable[Row]) -> Iterator[list[Row]]:
    return (list(batch) for _, batch in groupby(rows, key=lambda row: row.path))
