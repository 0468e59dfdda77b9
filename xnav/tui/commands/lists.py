"""The questions whose answers are lists."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xnav.model import CLASS_KINDS, DECLARING_ROLES, HOLDER_KINDS, Row, Symbol, XnavError
from xnav.model.rows import by_file, split_name, streamed
from xnav.presentation.wording import through_bases, unread_code
from xnav.tui.background import list_filling, tree_loading
from xnav.tui.commands import graphs, selection
from xnav.tui.panes.dialogs import Prompt
from xnav.tui.panes.listing import POSSIBLE, Footnote, Listing, RowSource
from xnav.tui.panes.ordered_list import OrderedList
from xnav.tui.panes.spans import plural
from xnav.tui.panes.tracked_symbol import TrackedFamily, TrackedSymbol
from xnav.tui.panes.views import Navigator
from xnav.tui.state.session import Session

DERIVED, BASE_METHODS, OVERRIDERS = "Derived classes", "Overrides", "Overridden by"
INDIRECT = "From the headers that it includes"
DECLARATIONS, REFERENCES, BY_POSITION = "Declarations", "References", "Set by position"


async def references(session: Session) -> None:
    here = await selection.location(session)
    if (token := session.source.token) and token.kind == "header":
        names = RowSource(lambda nav: by_file(nav.names_taken(here)), lambda row: INDIRECT * bool(row.message))
        empty = "This file is seen to take no name from it. Only headers of the tree are looked at."
        title = f"Names taken from {session.source.name}"
        return list_filling.show(session, Listing(title, [names], empty, headings=("", INDIRECT), remark=_names))
    symbols = await selection.required_symbols(session)
    subject = await selection.subject_of(session, symbols[0])
    near = session.source.path
    part = RowSource(lambda nav: nav.references(subject.symbol, near=near))
    list_filling.show(session, _listing_of(session, subject, [part], ("", POSSIBLE)))
    if len(symbols) > 1 and symbols[0].doubt:
        others = f"{session.keymap.key('follow')} on the name lists the others"
        session.say(f"This may be one of {len(symbols)} symbols. Showing {symbols[0].qualified}; {others}.", "warning")


async def overrides(session: Session) -> None:
    subject = await selection.subject(session)
    symbol, key = subject.symbol, session.keymap.key
    if symbol.kind in ("method", "destructor"):
        empty = f"It overrides nothing, and nothing overrides it. {key('callers')} shows its callers."
        title = f"Overrides of {symbol.qualified}"
        listing = Listing(title, _relatives(subject), empty, headings=_HEADINGS, subjects=[subject])
    elif symbol.kind in HOLDER_KINDS:
        stored = RowSource(lambda nav: streamed(nav.each_implementation, [subject.symbol]), lambda _: "")
        empty = f"No function is seen to be stored in it. {key('references')} lists its uses."
        listing = Listing(f"Functions stored in {symbol.qualified}", [stored], empty, subjects=[subject], remark=_table)
    else:
        raise XnavError(f"{symbol.qualified} is neither a method nor a function pointer.")
    list_filling.show(session, listing)


async def family(session: Session) -> None:
    subject = await selection.subject(session)
    tracked = TrackedFamily(subject)
    members = len(await session.ask(tracked.members))
    uses = RowSource(lambda nav: streamed(nav.references, tracked.members(nav)), _section_by_role)
    listing = Listing(
        f"Family of {subject.symbol.qualified}",
        [uses],
        "Nothing refers to it any more.",
        detail=plural(members, "symbol"),
        headings=_HEADINGS,
        subjects=[subject],
    )
    list_filling.show(session, listing)


async def members(session: Session) -> None:
    subject = await graphs.class_in_focus(session)
    name = subject.symbol.qualified
    bases = await session.ask(lambda nav: [row.symbol for row in nav.bases(subject.symbol)])
    headings = {base: f"From {base}" for base in bases}
    rows = RowSource(
        lambda nav: by_file(nav.class_members(subject.symbol, inherited=True)), lambda row: headings.get(row.scope, "")
    )
    sections = ["", *headings.values()]
    list_filling.show(
        session, Listing(f"Members of {name}", [rows], "It has none.", headings=sections, subjects=[subject])
    )


async def unused(session: Session) -> None:
    async def accept(text: str) -> None:
        scope = text.strip().removeprefix("./").rstrip("/").removesuffix(".") if text.strip() else ""
        await session.tasks.finish("scan")
        if scope and not any(path == scope or path.startswith(f"{scope}/") for path in session.project.paths):
            raise XnavError(f"There is no source file or folder called {scope}.")
        part = RowSource(lambda nav: nav.unused([scope] if scope else []), lambda _: "")
        empty = f"Nothing there is sure to be unused. {session.keymap.key('unused')} looks somewhere else."
        list_filling.show(session, Listing(f"Unused in {scope or 'the whole tree'}", [part], empty))

    async def complete(text: str, _: int) -> list[str]:
        rests = (path[len(text) :] for path in session.project.paths if path.startswith(text))
        return list(dict.fromkeys(text + "".join(rest.partition("/")[:2]) for rest in rests))

    start = session.source.path
    if session.focus == "tree" and session.sidebar.tab == "files":
        start = str(node.key) if (node := (await tree_loading.ready_for_key(session)).current) else ""
    hint = [[(" A file or a folder. Leave it empty for the whole tree.", "note")]]
    session.dialog = Prompt("Unused in", accept, text=start, complete=complete, hint=hint)


async def include_path(session: Session) -> None:
    async def accept(text: str) -> None:
        header = text.strip().strip('<>"')
        chain = OrderedList(
            f"How {path} includes {header}",
            lambda nav: [nav.include_path(path, header)],
            "It does not include that header.",
            noun="step",
            heading=lambda _: "",
        )
        list_filling.show(session, chain)

    async def complete(text: str, _: int) -> list[str]:
        return [each for each in session.project.paths if f"/{text}" in f"/{each}"]

    path, token = (await selection.location(session)).path, session.source.token
    start = session.source.name if token and token.kind == "header" else ""
    hint = [[(" A header's path, or the end of it.", "note")]]
    session.dialog = Prompt("Header", accept, text=start, complete=complete, hint=hint)


def show_search(session: Session, query: str) -> None:
    part = RowSource(lambda nav: nav.search(query), lambda _: "")
    empty = f"Nothing matches. Terms are whole words; try a * at the end, or {session.keymap.key('symbol')} for a name."
    list_filling.show(session, Listing(f"Lines matching {query}", [part], empty))


_HEADINGS = (DERIVED, BASE_METHODS, OVERRIDERS, DECLARATIONS, REFERENCES, POSSIBLE)


class SymbolUses(NamedTuple):
    subject: TrackedSymbol
    why_empty: str
    """What to say in place of a list that would have no rows."""


def uses_of(navigator: Navigator, symbol: Symbol) -> SymbolUses:
    subject = TrackedSymbol(navigator, symbol)
    relatives = (batch for part in _relatives(subject) for batch in part.produce(navigator))
    if navigator.is_referenced(symbol) or any(relatives):
        return SymbolUses(subject, "")
    if caveat := next(iter(navigator.blind_spots(symbol)), "") or unread_code(navigator.unread_code()):
        return SymbolUses(subject, f"No use of {symbol.qualified} was found, but {caveat}.")
    return SymbolUses(subject, f"{symbol.qualified} is unreferenced: nothing in this tree uses it.")


def show_uses(session: Session, uses: SymbolUses) -> None:
    def section(row: Row) -> str | None:
        is_this_one = row.exact and row.role == "definition" and (row.path, row.text) == here
        return None if is_this_one else _section_by_role(row)

    if uses.why_empty:
        return session.say(uses.why_empty, "warning")
    subject, here = uses.subject, (selection.document(session).path, session.source.text_line.text)
    parts = [*_relatives(subject), RowSource(lambda nav: nav.references(subject.symbol, near=here[0]), section)]
    list_filling.show(session, _listing_of(session, subject, parts, _HEADINGS))


def _listing_of(
    session: Session, subject: TrackedSymbol, parts: Sequence[RowSource], headings: Sequence[str]
) -> Listing:
    symbol = subject.symbol
    scope = split_name(symbol.qualified)[0]
    detail = f"{symbol.kind} in {scope}" if scope else symbol.kind
    detail = detail if symbol.sites else f"{symbol.qualified}, from outside the tree"
    empty = "Nothing refers to it any more."
    title = f"Lines matching refs:{symbol.name}"
    footnote = None
    if symbol.kind in ("method", "destructor"):
        advice = f"{session.keymap.key('family')} shows them"
        footnote = Footnote(
            lambda nav: nav.calls_through_bases(subject.symbol), lambda n: f"{through_bases(n)}: {advice}"
        )
    if symbol.kind == "field":
        parts = [*parts, RowSource(lambda nav: nav.positional_writes(subject.symbol), lambda _: BY_POSITION, "write")]
        headings = [*headings[:-1], BY_POSITION, headings[-1]]
    return Listing(title, parts, empty, detail=detail, headings=headings, subjects=[subject], footnote=footnote)


def _section_by_role(row: Row) -> str:
    if not row.exact:
        return POSSIBLE
    return DECLARATIONS if row.role in DECLARING_ROLES else REFERENCES


def _names(rows: Sequence[Row]) -> str:
    return ", ".join(row.name for row in rows)


def _table(rows: Sequence[Row]) -> str:
    return rows[0].message


def _relatives(subject: TrackedSymbol) -> list[RowSource]:
    def part(heading: str, ask: Callable[[Navigator, Symbol], list[Row]]) -> RowSource:
        return RowSource(
            lambda nav: by_file(sorted(ask(nav, subject.symbol), key=lambda row: row.path)), lambda _: heading
        )

    if subject.symbol.kind in CLASS_KINDS:
        return [part(DERIVED, lambda nav, symbol: nav.derived(symbol))]
    if subject.symbol.kind in ("method", "destructor"):
        return [
            part(BASE_METHODS, lambda nav, symbol: nav.overridden(symbol)),
            part(OVERRIDERS, lambda nav, symbol: nav.overrides(symbol)),
        ]
    return []
