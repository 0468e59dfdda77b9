"""What the focused pane points at: a file, a place or a symbol. If there is none, XnavError gives advice."""

from xnav.model import Location, Symbol, XnavError
from xnav.tui.background import file_watching, list_filling, tree_loading
from xnav.tui.panes.document import Document
from xnav.tui.panes.graph import Graph
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.state.session import Session


def document(session: Session) -> Document:
    if session.source.document is None:
        key = session.keymap.key
        raise XnavError(f"No file is open. {key('open_file')} opens one, and {key('symbol')} jumps to a symbol.")
    return session.source.document


async def location(session: Session) -> Location:
    """What the focused pane points at. The source pane is brought there too."""
    await file_watching.before_question(session)
    there = None
    if session.focus == "tree":
        there = await tree_location(session)
    elif session.focus == "list" and (results := session.results):
        await list_filling.wait_for_row(session, results, results.cursor)
        there = results.current.rows[0].location if results.current and results.current.rows else None
    if there and there != session.source.location:
        await session.preview(there)
    return there or document(session).location(session.source.line, session.source.index)


async def place(session: Session) -> Location:
    """`location` without its wait in the source pane. That cursor needs no index, so it works during the first scan."""
    if session.focus != "source":
        return await location(session)
    return document(session).location(session.source.line, session.source.index)


async def tree_location(session: Session) -> Location | None:
    node = (await tree_loading.ready_for_key(session)).current
    if node is None or node.kind == "folder":
        return None
    if node.kind == "file":
        return Location(str(node.key))
    if match := node.match:
        return await session.ask(lambda nav: nav.locate(match))
    return node.rows[0].location


async def symbols(session: Session) -> list[Symbol]:
    """What the name in focus may mean, best first. One from outside the tree has no sites."""
    there = await location(session)
    results = session.results
    if session.focus == "list" and isinstance(results, Graph) and (node := results.current) and node.parent:
        # A node of a call tree stands for a function, though its row is a call.
        named = results.identity_of(node)
        there = named if isinstance(named, Location) else there
    return await session.ask(lambda nav: nav.symbols_at(there, outside=True) if nav.has_symbols(there.path) else [])


async def required_symbols(session: Session) -> list[Symbol]:
    if found := await symbols(session):
        return found
    raise no_symbol(session)


async def subject(session: Session) -> TrackedSymbol:
    return await subject_of(session, (await required_symbols(session))[0])


async def subject_of(session: Session, symbol: Symbol) -> TrackedSymbol:
    return await session.ask(lambda nav: TrackedSymbol(nav, symbol))


def no_symbol(session: Session) -> XnavError:
    key, name = session.keymap.key, session.source.name
    if (token := session.source.token) and token.kind == "header":
        return XnavError(f"That is a file. {key('follow')} opens it, and there {key('includers')} shows its includers.")
    if not name:
        return XnavError(f"The cursor is not on a name. {key('next_name')} moves to the next one.")
    return XnavError(f"{name} is not a symbol. {key('search')} searches the text.")
