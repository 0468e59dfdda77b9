"""What most commands start from. Each raises XnavError, with advice, when there is none."""

from typing import TYPE_CHECKING

from xnav.model import Location, Symbol, XnavError
from xnav.tui import freshness, streaming, trees
from xnav.tui.document import Document
from xnav.tui.graph import Graph
from xnav.tui.results import Subject
from xnav.tui.session import Session
from xnav.workspace.userdata import HISTORY_LENGTH

if TYPE_CHECKING:
    from xnav.queries.navigator import Navigator


def document(session: Session) -> Document:
    if session.source.document is None:
        key = session.keymap.key
        raise XnavError(f"No file is open. {key('open_file')} opens one, and {key('symbol')} jumps to a symbol.")
    return session.source.document


async def location(session: Session) -> Location:
    """What the focused pane points at. The source pane is brought there too."""
    await freshness.before_question(session)
    there = None
    if session.focus == "tree":
        there = await tree_location(session)
    elif session.focus == "list" and (results := session.results):
        await streaming.reach(session, results, results.cursor)
        there = results.current.rows[0].location if results.current and results.current.rows else None
    if there and there != session.source.location:
        await session.preview(there)
    return there or document(session).location(session.source.line, session.source.index)


async def tree_location(session: Session) -> Location | None:
    node = (await trees.steer(session)).current
    if node is None or node.kind == "folder":
        return None
    if node.kind == "file":
        return Location(str(node.key))
    return node.rows[0].location if node.rows else await session.ask(lambda nav: nav.locate(node.value))


async def symbols(session: Session) -> list[Symbol]:
    """What the name in focus may mean, best first; none if it is not declared in the tree."""
    there = await location(session)
    results = session.results
    if session.focus == "list" and isinstance(results, Graph) and (node := results.current) and node.parent:
        # A node of a call tree stands for a function, though its row is a call.
        named = node.value
        there = named if isinstance(named, Location) else there
    return await session.ask(lambda nav: nav.symbols_at(there) if there.path in nav.index.paths() else [])


async def subject(session: Session) -> Subject:
    found = await symbols(session)
    if not found:
        raise no_symbol(session)
    return await subject_of(session, found[0])


async def subject_of(session: Session, symbol: Symbol) -> Subject:
    def make(navigator: "Navigator") -> Subject:
        return Subject(navigator, symbol)

    return await session.ask(make)


def no_symbol(session: Session) -> XnavError:
    key, name = session.keymap.key, session.source.name
    if (token := session.source.token) and token.kind == "header":
        return XnavError(f"That is a file. {key('follow')} opens it, and there {key('includers')} shows its includers.")
    if not name:
        return XnavError(f"The cursor is not on a name. {key('next_name')} moves to the next one.")
    return XnavError(f"{name} is not declared in this tree. {key('references')} lists where it is spelled.")


def keep_in_history(session: Session, prompt: str, text: str) -> None:
    if text.strip():
        earlier = [old for old in session.saved.history.get(prompt, []) if old != text]
        session.saved.history[prompt] = [*earlier, text][-HISTORY_LENGTH:]
        try:
            session.user_data.add_history(prompt, text)
        except XnavError as error:
            session.report(error)
