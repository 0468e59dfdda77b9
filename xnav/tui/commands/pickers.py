"""Getting somewhere by typing: a symbol, a file or a query."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import NamedTuple

from xnav import fuzzy
from xnav.model import Location, Match, QueryError, XnavError
from xnav.model.targets import parse_target, read_name, split_place
from xnav.tui.background import file_watching, tree_loading
from xnav.tui.commands import lists, movement, prompts
from xnav.tui.panes.dialogs import Choice, Picker, Prompt
from xnav.tui.panes.spans import Line
from xnav.tui.panes.views import Navigator
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session
from xnav.tui.state.threads import in_turn

CHOICES = 100
RETRY_SECONDS = 0.3
_SEARCH_HINT: list[Line] = [
    [(" defs:NAME  refs:NAME  full:WORD  path:TEXT  type:c  hist:WORD", "key"), ("  choose files", "note")],
    [(" role:write  kind:method  in:parse*", "key"), ("  narrow the rows", "note")],
    [(' "a phrase"  get*Ty  /regex/  word~  AND OR NOT  -term  ( )', "key")],
]


class _Found(NamedTuple):
    matches: list[Match]
    has_more: bool
    is_index_complete: bool


def pick_symbol(
    session: Session, label: str, chosen: Callable[[Location], Awaitable[None]], *, functions_only: bool = False
) -> None:
    def find(text: str, final: bool, navigator: Navigator) -> _Found:
        # An opening bracket asks for functions.
        name, folders = fuzzy.split_folders(text)
        if functions_only and not read_name(name).kinds:
            text = " ".join([*(f"path:{folder}" for folder in folders), f"{name}("])
        is_index_complete = navigator.is_index_complete
        matches = navigator.match_symbols(text, CHOICES, wait=final)
        return _Found(matches, navigator.has_more_matches, is_index_complete)

    async def search(text: str, final: bool) -> AsyncIterator[list[Choice]]:
        if final:
            await file_watching.before_question(session)
        if not text.strip():
            yield []
            return
        if not functions_only and parse_target(fuzzy.split_folders(text)[0] or text.strip()).path:
            yield await _file_choices(session, text)
            return
        shown, is_thorough = None, final
        while True:
            found = await session.ask(partial(find, text.strip(), is_thorough))
            picker.note = "" if found.is_index_complete else "still indexing: more may appear"
            # Painting takes its time from the search.
            if found.matches != shown:
                shown = found.matches
                yield [
                    Choice(match, match.qualified, partial(choose, match), kind=match.kind, detail=match.path)
                    for match in shown
                ]
            # A key that was typed ahead needs only the first choice, which a thorough search has right at once.
            if found.has_more and not (final and found.matches):
                continue
            if found.matches or found.is_index_complete:
                return
            # The name may be in a file that has not been read yet, so it is too soon to say that nothing fits.
            await asyncio.sleep(RETRY_SECONDS)
            is_thorough = True

    async def choose(match: Match) -> None:
        if await file_watching.was_outdated(session, match.path):
            again = await session.ask(partial(find, match.qualified, True))
            namesakes = [other for other in again.matches if other.qualified == match.qualified]
            if not namesakes:
                raise XnavError(f"{match.qualified} is no longer there")
            match = next((other for other in namesakes if other.path == match.path), namesakes[0])
        await chosen(await session.ask(lambda nav: nav.locate(match)))

    def empty(text: str) -> str:
        if not fuzzy.split_folders(text)[0]:
            return "Type a name, part of one, or its initials. A word like src/ narrows it."
        if functions_only:
            return f"No function fits '{text}'."
        return f"No symbol fits '{text}'. {session.keymap.key('search')} searches the text."

    picker = Picker(
        label, search, empty, letters_to_mark=lambda text: read_name(fuzzy.split_folders(text)[0]).qualified
    )
    prompts.open_picker(session, picker)


def open_file(session: Session) -> None:
    async def search(text: str, _: bool) -> AsyncIterator[list[Choice]]:
        yield await _file_choices(session, text)

    picker = Picker("File", search, lambda text: f"No file fits '{text}'.", lambda text: _place(session, text).path)
    prompts.open_picker(session, picker)


async def _file_choices(session: Session, text: str) -> list[Choice]:
    all_paths = await tree_loading.all_paths(session)
    typed = _place(session, text)
    recent = [visit.place.location.path for visit in reversed(session.history.past) if visit.place and not typed.path]
    paths = await in_turn(lambda: fuzzy.rank(typed.path, all_paths, CHOICES))
    return [
        Choice(path, path, partial(session.go, typed._replace(path=path), session.view.new))
        for path in dict.fromkeys(recent + paths)
    ]


def _place(session: Session, text: str) -> Location:
    """A typed or pasted place. Its path is a pattern, without what says only where the tree or a build folder is."""
    pattern, line, column = split_place(text.strip())
    return Location(re.sub(r"^(?:\.\.?/)+", "", pattern.removeprefix(f"{session.root}/")), line, column)


def search(session: Session) -> None:
    async def accept(query: str) -> None:
        if not query.strip():
            return
        await file_watching.before_question(session)
        try:
            await session.ask(lambda nav: nav.search(query))
        except QueryError as error:
            prompt.error = error.position, error.reason
            prompt.field.set(query[: error.position], query[error.position :])
            session.dialog = prompt
            return
        lists.show_search(session, query)
        prompts.keep_in_history(session, "search", query)
        movement.preview_first_row_soon(session)

    async def complete(text: str, cursor: int) -> list[str]:
        return await session.ask(lambda nav: nav.complete_query(text, cursor), Priority.DECORATION)

    history = session.saved.prompt_history("search")
    session.dialog = prompt = Prompt("Search", accept, history=history, hint=_SEARCH_HINT, complete=complete)
