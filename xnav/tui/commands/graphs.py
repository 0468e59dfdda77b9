"""The questions whose answers are trees."""

from collections.abc import Callable, Iterable

from xnav.model import CLASS_KINDS, FUNCTION_KINDS, Location, Relation, Row, Symbol, XnavError
from xnav.model.rows import split_name
from xnav.tui.background import list_filling, tree_loading
from xnav.tui.commands import selection
from xnav.tui.panes.graph import Graph, GraphRoot, Links
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.views import Navigator
from xnav.tui.state.session import Session

_Ask = Callable[[Navigator, Symbol], Iterable[list[Row]]]
_Lead = Callable[[Navigator, Row], Symbol | None]
CALLABLE_KINDS = (*FUNCTION_KINDS, "macro")


async def callers(session: Session) -> None:
    subject = await function_in_focus(session, pointers=True)
    empty = f"Nothing calls it. {session.keymap.key('references')} lists its other uses."

    def caveat(navigator: Navigator) -> str:
        spots = navigator.blind_spots(subject.symbol, calls=True)
        return f"No call was found, but {spots[0]}." if spots else empty

    graph = _graph("Callers of", subject, _callers, CALLERS, empty)
    graph.explain_empty = caveat
    list_filling.show(session, graph)


async def callees(session: Session) -> None:
    subject = await function_in_focus(session, pointers=False)
    empty = f"It calls nothing in this tree. {session.keymap.key('callers')} shows its callers."
    list_filling.show(session, _graph("Calls made by", subject, _callees, CALLEES, empty))


async def arguments(session: Session) -> None:
    def ask(navigator: Navigator, parameter: Symbol) -> Iterable[list[Row]]:
        return navigator.arguments(parameter)

    subject = await selection.subject(session)
    if subject.symbol.kind != "parameter":
        raise XnavError("Put the cursor on a parameter.")
    links = _links(
        "callers",
        "argument",
        ask,
        lambda nav, row: nav.parameter_passed(row),
        lambda row: f"{row.scope}: {row.message}",
    )
    list_filling.show(session, _graph("Passed for", subject, ask, links, "Nothing calls its function."))


async def hierarchy(session: Session, *, upward: bool) -> None:
    def ask(navigator: Navigator, symbol: Symbol) -> list[list[Row]]:
        return [(navigator.bases if upward else navigator.derived)(symbol, direct=True)]

    subject, key = await class_in_focus(session), session.keymap.key
    relation: Relation
    if upward:
        relation, title, empty = "bases", "Bases of", f"It has no bases. {key('derived')} shows derived classes."
    else:
        relation, title, empty = "derived", "Derived from", f"Nothing derives from it. {key('bases')} shows bases."
    links = _links(relation, "class", ask, lambda nav, row: nav.symbol_at(row.location), lambda row: row.symbol)
    list_filling.show(session, _graph(title, subject, ask, links, empty))


async def inclusion(session: Session, *, upward: bool) -> None:
    def ask(navigator: Navigator, path: str) -> list[list[Row]]:
        return [navigator.includers(path) if upward else navigator.includes(path)]

    def name(row: Row) -> str:
        return row.path if upward else row.symbol

    def identity(navigator: Navigator, row: Row) -> str | None:
        return name(row) if navigator.is_indexed(name(row)) else None

    path = (await selection.location(session)).path
    root = GraphRoot(path, lambda nav: (nav.text_row(path, 1, 1, ""), path), lambda nav: ask(nav, path))
    links = Links("includers" if upward else "includes", "file", lambda nav, row: ask(nav, name(row)), name, identity)
    key = session.keymap.key
    if upward:
        title, empty = "Files that include", f"Nothing includes it. {key('includes')} shows what it includes."
    else:
        title, empty = "Included by", f"It includes nothing. {key('includers')} shows what includes it."
    list_filling.show(session, Graph(f"{title} {path}", root, links, empty))


def _links(relation: Relation, noun: str, ask: _Ask, lead: _Lead, name: Callable[[Row], str]) -> Links:
    def expand(navigator: Navigator, row: Row) -> Iterable[list[Row]]:
        symbol = lead(navigator, row)
        return ask(navigator, symbol) if symbol else []

    def identity(navigator: Navigator, row: Row) -> Location | None:
        symbol = lead(navigator, row)
        return symbol.location if symbol and symbol.sites else None

    return Links(relation, noun, expand, name, identity)


def _callees(navigator: Navigator, symbol: Symbol) -> Iterable[list[Row]]:
    """In source order, each call followed by the other functions that it may reach."""
    rows = (row for batch in navigator.callees(symbol) for row in batch)
    return [sorted(rows, key=lambda row: row.location)]


def _callers(navigator: Navigator, symbol: Symbol) -> Iterable[list[Row]]:
    return navigator.callers(symbol)


def _why_no_root(navigator: Navigator, row: Row) -> str:
    caller = navigator.caller(row)
    return navigator.why_no_root(caller) if caller else ""


CALLERS = _links(
    "callers", "call", _callers, lambda nav, row: nav.caller(row), lambda row: row.scope or row.path
)._replace(why_it_stops=_why_no_root)
CALLEES = _links("callees", "call", _callees, lambda nav, row: nav.callee(row), lambda row: row.symbol or row.name)


def root_at(subject: TrackedSymbol, ask: _Ask) -> GraphRoot:
    def find(navigator: Navigator) -> tuple[Row, Location]:
        return navigator.text_row(*subject.symbol.location, subject.symbol.name), subject.symbol.location

    return GraphRoot(subject.symbol.qualified, find, lambda nav: ask(nav, subject.symbol))


def _graph(title: str, subject: TrackedSymbol, ask: _Ask, links: Links, empty: str) -> Graph:
    title = f"{title} {subject.symbol.qualified}"
    return Graph(title, root_at(subject, ask), links, empty, subjects=[subject], opens_whole=links.noun == "class")


async def function_in_focus(session: Session, *, pointers: bool) -> TrackedSymbol:
    """With `pointers`, a variable or a field counts too."""
    return await _of_kind(session, CALLABLE_KINDS + (("field", "variable") if pointers else ()), "function")


async def class_in_focus(session: Session) -> TrackedSymbol:
    return await _of_kind(session, tuple(CLASS_KINDS), "class")


async def _of_kind(session: Session, kinds: tuple[str, ...], noun: str) -> TrackedSymbol:
    """The symbol in focus if it is of the right kind, else the nearest one around the cursor that is."""
    found = [symbol for symbol in await selection.symbols(session) if symbol.kind in kinds]
    if not found:
        outline = await tree_loading.outline(session, selection.document(session))
        rows = [node.rows[0] for node in outline.around(session.source.line)]
        found = await session.ask(lambda nav: [symbol for row in rows for symbol in _named(nav, row, kinds)])
    if not found:
        raise XnavError(f"Put the cursor on a {noun}, or inside one.")
    return await selection.subject_of(session, found[0])


def _named(navigator: Navigator, row: Row, kinds: tuple[str, ...]) -> list[Symbol]:
    """A method that is defined outside its class still counts as inside it."""
    if row.kind in kinds:
        return navigator.symbols_at(row.location)[:1]
    owner = split_name(row.symbol)[0] if row.kind in FUNCTION_KINDS else ""
    return [symbol for symbol in navigator.find(owner) if symbol.kind in kinds] if owner else []
