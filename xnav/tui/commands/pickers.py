"""Getting somewhere by typing: a symbol, a file, a query, a bookmark."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from xnav.model import Location, XnavError
from xnav.queries.symbol_search import fuzzy
from xnav.tui import freshness, looks, streaming
from xnav.tui.commands import ask_for, lists, moves, prompts
from xnav.tui.dialogs import Picker, Prompt
from xnav.tui.nodes import Node
from xnav.tui.session import Session
from xnav.tui.source import Place
from xnav.tui.spans import Line
from xnav.tui.target import split_place
from xnav.tui.worker import Priority, in_turn
from xnav.workspace.userdata import Mark

if TYPE_CHECKING:
    from xnav.queries.navigator import Navigator

CHOICES = 100
_SEARCH_HINT: list[Line] = [
    [(" defs:NAME  refs:NAME  full:WORD  path:TEXT  type:c  hist:WORD", "key"), ("  choose files", "note")],
    [(" role:write  kind:method  in:parse*", "key"), ("  narrow the rows", "note")],
    [(' "a phrase"  get*Ty  /regex/  word~  AND OR NOT  -term  ( )', "key")],
]


def jump_to_symbol(session: Session) -> None:
    pick_symbol(session, "Symbol", session.go)


def pick_symbol(session: Session, label: str, chosen: Callable[[Location], Awaitable[None]]) -> None:
    def matches(text: str, final: bool, navigator: "Navigator") -> tuple[list[Node], bool]:
        found = navigator.match_symbols(text, CHOICES, wait=final)
        nodes = [Node(match, match.qualified, kind=match.kind, detail=match.path, value=match) for match in found]
        return nodes, navigator.has_more_matches

    async def search(text: str, final: bool) -> AsyncIterator[list[Node]]:
        if final:
            await freshness.before_question(session)
        more = bool(text.strip())
        if not more:
            yield []
        shown = None
        while more:
            nodes, more = await session.ask(partial(matches, text.strip(), final))
            picker.note = "still indexing: more may appear" if session.indexing else ""
            # Painting takes its time from the search.
            if (found := [node.key for node in nodes]) != shown:
                shown = found
                yield nodes

    async def choose(node: Node) -> None:
        if await freshness.was_outdated(session, node.value.path):
            again = await session.ask(lambda nav: matches(node.name, True, nav)[0])
            same = [other for other in again if other.name == node.name]
            if not same:
                raise XnavError(f"{node.name} is no longer there")
            node = min(same, key=lambda other: other.detail != node.detail)
        await chosen(await session.ask(lambda nav: nav.locate(node.value)))

    def empty(text: str) -> str:
        if not text.strip():
            return "Type a name, part of one, or its initials."
        return f"No symbol fits '{text}'. {session.keymap.key('search')} searches the text."

    picker = Picker(label, search, choose, empty)
    prompts.open_picker(session, picker)


def open_file(session: Session) -> None:
    async def search(text: str, _: bool) -> AsyncIterator[list[Node]]:
        await session.finish("scan")
        pattern, line, column = split_place(text.strip())
        recent = [visit.place.location.path for visit in reversed(session.past) if visit.place and not pattern]
        paths = await in_turn(lambda: fuzzy.rank(pattern, session.paths, CHOICES))
        yield [Node(path, path, value=Location(path, line, column)) for path in dict.fromkeys(recent + paths)]

    picker = Picker("File", search, lambda node: session.go(node.value), lambda text: f"No file fits '{text}'.")
    prompts.open_picker(session, picker)


def search(session: Session) -> None:
    async def accept(query: str) -> None:
        # Imported here, to keep the query parser out of the first paint.
        from xnav.queries.text_search.query import QueryError

        if not query.strip():
            return
        await freshness.before_question(session)
        try:
            await session.ask(lambda nav: nav.search(query))
        except QueryError as error:
            prompt.error = error.position, error.reason
            prompt.field.set(query[: error.position], query[error.position :])
            session.dialog = prompt
            return
        lists.show_search(session, query)
        ask_for.keep_in_history(session, "search", query)
        session.spawn("preview", _preview_first(session))

    async def complete(text: str, cursor: int) -> list[str]:
        return await session.ask(lambda nav: nav.complete_query(text, cursor), Priority.LOOKS)

    history = session.saved.history.get("search", ())
    session.dialog = prompt = Prompt("Search", accept, history=history, hint=_SEARCH_HINT, complete=complete)


def toggle_bookmark(session: Session) -> None:
    ask_for.document(session)
    session.saved = session.user_data.load()
    here = [mark for line, mark in session.marks_here() if line == session.source.line]
    for mark in here:
        session.user_data.remove_bookmark(mark)
    if not here and (new := session.mark()):
        session.user_data.add_bookmark(new)
    _load_bookmarks(session)
    session.say("Bookmark removed." if here else f"Bookmarked. {session.keymap.key('bookmarks')} lists bookmarks.")


def bookmarks(session: Session) -> None:
    async def search(text: str, _: bool) -> AsyncIterator[list[Node]]:
        marks = {f"{_title(mark)}  {mark.path}:{mark.line}": mark for mark in reversed(session.saved.bookmarks)}
        chosen = [marks[line] for line in fuzzy.rank(text, marks, len(marks))]
        yield [Node(mark, _title(mark), detail=f"{mark.path}:{mark.line}", value=mark) for mark in chosen]

    async def choose(node: Node) -> None:
        await go_to_mark(session, node.value)

    async def remove(node: Node) -> None:
        session.user_data.remove_bookmark(node.value)
        _load_bookmarks(session)

    def empty(text: str) -> str:
        return "No bookmark fits." if text else f"No bookmarks yet. {session.keymap.key('bookmark')} marks a line."

    _load_bookmarks(session)
    prompts.open_picker(session, Picker("Bookmark", search, choose, empty, remove=remove))


async def go_to_mark(session: Session, mark: Mark) -> None:
    await session.document(mark.path)
    session.remember()
    session.origin = None
    await session.return_to(Place(Location(*mark[:3]), mark.text, session.source.height // 3))
    session.set_focus("source")


def _title(mark: Mark) -> str:
    return f"{mark.scope}  {mark.text.strip()[:60]}".strip()


def _load_bookmarks(session: Session) -> None:
    session.saved = session.user_data.load()
    session.mark_lines()


async def _preview_first(session: Session) -> None:
    """Dropped by the next key, so that it never moves the source under one."""
    if results := session.results:
        await streaming.reach(session, results, 0)
        await moves.preview_row(session)
        looks.wake(session)
        session.host.redraw()
