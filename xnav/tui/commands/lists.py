"""Following names, and the questions whose answers are lists."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING

from xnav.model import Location, Role, Row, Symbol, XnavError
from xnav.queries.rows import CLASS_KINDS, by_file, distinct, doubted, split_name
from xnav.queries.targets import each_definition, meant
from xnav.tui import freshness, streaming, trees
from xnav.tui.commands import ask_for, moves
from xnav.tui.dialogs import Prompt
from xnav.tui.results import POSSIBLE, Listing, Narrowing, Part, Subject
from xnav.tui.session import Session

if TYPE_CHECKING:
    from xnav.queries.navigator import Navigator

DERIVED, BASE_METHODS, OVERRIDERS = "Derived classes", "Overrides", "Overridden by"
DECLARATIONS, REFERENCES = "Declarations", "References"


async def follow(session: Session) -> None:
    """Enter, in the source pane."""
    here = await ask_for.location(session)
    name = session.source.name
    included = await session.ask(lambda nav: nav.include_at(here) if here.path in nav.index.paths() else [])
    if included:
        return await _open_one_of(session, name, included)
    if (token := session.source.token) and token.kind == "header":
        raise XnavError(f"{name} is not in this tree.")
    symbols = await ask_for.symbols(session)
    if not symbols:
        raise ask_for.no_symbol(session)
    row = await session.ask(lambda nav: nav.row_at(here))
    if row and row.role == "definition":
        return await _list_uses(session, await ask_for.subject_of(session, symbols[0]))
    rows = await session.ask(lambda nav: _first_definitions(nav, meant(symbols)))
    if rows and await freshness.was_outdated(session, rows[0].path):
        await follow(session)
    elif row and (not rows or (row.role == "declaration" and all(other.role != "definition" for other in rows))):
        await _list_uses(session, await ask_for.subject_of(session, symbols[0]))
    else:
        await _go_or_list(session, "Definitions", meant(symbols), rows, each_definition)


async def open_selection(session: Session) -> None:
    """Enter, in the tree or the list."""
    if session.focus == "tree":
        there = await ask_for.tree_location(session)
        return await session.go(there) if there else await moves.fold(session)
    if results := session.results:
        await streaming.reach(session, results, results.cursor)
        if (node := results.current) and node.kind == "file":
            await moves.fold(session, opened=True)
        elif node:
            results.moved = True
            await session.go(node.rows[0].location)


async def go_to_name(session: Session, name: str) -> bool:
    symbols = await session.ask(lambda nav: nav.find(name))
    rows = await session.ask(lambda nav: _first_definitions(nav, symbols))
    if len(rows) > 1:
        await session.go(rows[0].location)
    if rows:
        await _go_or_list(session, "Definitions", symbols, rows, each_definition)
    return bool(rows)


async def declaration(session: Session) -> None:
    symbols = meant(await ask_for.symbols(session))
    if not symbols:
        raise ask_for.no_symbol(session)
    rows = await session.ask(lambda nav: _declarations(nav, symbols))
    if not rows:
        raise XnavError(f"{symbols[0].qualified} has no declaration apart from its definition.")
    await _go_or_list(session, DECLARATIONS, symbols, rows, _declarations)


async def references(session: Session) -> None:
    symbols = await ask_for.symbols(session)
    name = session.source.name
    if not symbols:
        if not re.fullmatch(r"[\w$]+", name):
            raise ask_for.no_symbol(session)
        query = "refs:" + name.replace("$", r"\$")
        return show_search(session, query, detail="by spelling: it is not declared in this tree")
    subject = await ask_for.subject_of(session, symbols[0])
    near = session.source.document.path if session.source.document else ""
    part = Part(lambda nav: nav.references(subject.symbol, near=near))
    streaming.show(session, _listing_of(subject, [part], ("", POSSIBLE)))
    if len(symbols) > 1 and symbols[0].doubt:
        others = f"{session.keymap.key('follow')} on the name lists the others"
        session.say(f"This may be one of {len(symbols)} symbols. Showing {symbols[0].qualified}; {others}.", "warning")


async def overrides(session: Session) -> None:
    subject = await ask_for.subject(session)
    symbol = subject.symbol
    if symbol.kind not in ("method", "destructor"):
        raise XnavError(f"{symbol.qualified} is not a method.")
    empty = f"It overrides nothing, and nothing overrides it. {session.keymap.key('callers')} shows its callers."
    listing = Listing(
        f"Overrides of {symbol.qualified}", _relatives(subject), empty, headings=_HEADINGS, subjects=[subject]
    )
    streaming.show(session, listing)


async def unused(session: Session) -> None:
    async def accept(text: str) -> None:
        scope = text.strip().removeprefix("./").rstrip("/").removesuffix(".") if text.strip() else ""
        await session.finish("scan")
        if scope and not any(path == scope or path.startswith(f"{scope}/") for path in session.paths):
            raise XnavError(f"There is no source file or folder called {scope}.")
        part = Part(lambda nav: nav.unused([scope] if scope else []), lambda _: "")
        empty = f"Every definition there is used. {session.keymap.key('unused')} looks somewhere else."
        streaming.show(session, Listing(f"Unused in {scope or 'the whole tree'}", [part], empty))

    async def complete(text: str, _: int) -> list[str]:
        rests = (path[len(text) :] for path in session.paths if path.startswith(text))
        return list(dict.fromkeys(text + "".join(rest.partition("/")[:2]) for rest in rests))

    start = session.source.document.path if session.source.document else ""
    if session.focus == "tree" and session.tab == "files":
        start = str(node.key) if (node := (await trees.steer(session)).current) else ""
    hint = [[(" A file or a folder. Leave it empty for the whole tree.", "note")]]
    session.dialog = Prompt("Unused in", accept, text=start, complete=complete, hint=hint)


async def next_occurrence(session: Session, direction: int) -> None:
    subject, document = await ask_for.subject(session), ask_for.document(session)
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


def show_search(session: Session, query: str, detail: str = "") -> None:
    part = Part(lambda nav: nav.search(query), lambda _: "")
    empty = f"Nothing matches. Terms are whole words; try a * at the end, or {session.keymap.key('symbol')} for a name."
    streaming.show(session, Listing(f"Lines matching {query}", [part], empty, detail=detail))


def only(session: Session, role: Role) -> None:
    narrow(session, session.narrowing._replace(role=None if session.narrowing.role == role else role))


def hide_possible(session: Session) -> None:
    narrow(session, session.narrowing._replace(exact_only=not session.narrowing.exact_only))


def hide_tests(session: Session) -> None:
    narrow(session, session.narrowing._replace(no_tests=not session.narrowing.no_tests))


def keep_to_path(session: Session) -> None:
    before = session.narrowing.path

    async def change(text: str) -> None:
        narrow(session, session.narrowing._replace(path=text))

    hint = [[(" Part of a path. Start with ! to hide that path instead.", "note")]]
    session.dialog = Prompt("Path", change, text=before, change=change, cancel=lambda _: change(before), hint=hint)


def narrow(session: Session, narrowing: Narrowing) -> None:
    if session.results:
        session.narrowing = narrowing
        session.results.narrow(narrowing)


_HEADINGS = (DERIVED, BASE_METHODS, OVERRIDERS, DECLARATIONS, REFERENCES, POSSIBLE)


async def _list_uses(session: Session, subject: Subject) -> None:
    def is_alone(navigator: "Navigator") -> bool:
        if navigator.is_referenced(subject.symbol):
            return False
        return not any(batch for part in _relatives(subject) for batch in part.produce(navigator))

    def section(row: Row) -> str | None:
        if not row.exact:
            return POSSIBLE
        if row.role == "definition" and (row.path, row.text) == here:
            return None
        return DECLARATIONS if row.role in ("declaration", "definition") else REFERENCES

    here = ask_for.document(session).path, session.source.text_line.text
    if await session.ask(is_alone):
        return session.say(f"{subject.symbol.qualified} is unreferenced: nothing in this tree uses it.", "warning")
    parts = [*_relatives(subject), Part(lambda nav: nav.references(subject.symbol, near=here[0]), section)]
    streaming.show(session, _listing_of(subject, parts, _HEADINGS))


def _listing_of(subject: Subject, parts: Sequence[Part], headings: Sequence[str]) -> Listing:
    symbol = subject.symbol
    scope = split_name(symbol.qualified)[0]
    detail = f"{symbol.kind} in {scope}" if scope else symbol.kind
    empty = "Nothing refers to it any more."
    title = f"Lines matching refs:{symbol.name}"
    return Listing(title, parts, empty, detail=detail, headings=headings, subjects=[subject])


def _relatives(subject: Subject) -> list[Part]:
    def part(heading: str, ask: Callable[["Navigator", Symbol], list[Row]]) -> Part:
        return Part(lambda nav: by_file(sorted(ask(nav, subject.symbol), key=lambda row: row.path)), lambda _: heading)

    if subject.symbol.kind in CLASS_KINDS:
        return [part(DERIVED, lambda nav, symbol: nav.derived(symbol))]
    if subject.symbol.kind in ("method", "destructor"):
        return [
            part(BASE_METHODS, lambda nav, symbol: nav.overridden(symbol)),
            part(OVERRIDERS, lambda nav, symbol: nav.overrides(symbol)),
        ]
    return []


async def _go_or_list(
    session: Session,
    noun: str,
    symbols: list[Symbol],
    rows: list[Row],
    ask: Callable[["Navigator", Iterable[Symbol]], Iterable[Row]],
) -> None:
    if len(rows) == 1:
        await session.go(rows[0].location)
        if rows[0].doubt:
            session.say(f"Only possible: {rows[0].doubt}", "warning")
        return
    subjects = await session.ask(lambda nav: [Subject(nav, symbol) for symbol in symbols])
    part = Part(lambda nav: _in_order(ask(nav, [subject.symbol for subject in subjects])), lambda _: "")
    title = f"{noun} of {symbols[0].name}"
    streaming.show(session, Listing(title, [part], "There are none.", detail="best first", subjects=subjects))
    if rows:
        await session.preview(rows[0].location)


async def _open_one_of(session: Session, spelled: str, paths: list[str]) -> None:
    if len(paths) == 1:
        return await session.go(Location(paths[0]))
    part = Part(lambda nav: ([nav.text_row(path, 1, 1, "")] for path in paths), lambda _: "")
    streaming.show(session, Listing(f"Files that {spelled} may name", [part], "There are none."))
    await session.preview(Location(paths[0]))


def _declarations(navigator: "Navigator", symbols: Iterable[Symbol]) -> list[Row]:
    return distinct(doubted(row, symbol.doubt) for symbol in symbols for row in navigator.declarations(symbol))


def _first_definitions(navigator: "Navigator", symbols: Iterable[Symbol]) -> list[Row]:
    """Enough of each symbol's to choose between going there and listing them."""
    return distinct(row for symbol in symbols for row in islice(each_definition(navigator, [symbol]), 2))


def _in_order(rows: Iterable[Row]) -> Iterator[list[Row]]:
    return (list(batch) for _, batch in groupby(rows, key=lambda row: row.path))
