"""Setting and listing bookmarks, and returning to them and to the last place."""

from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from xnav import fuzzy
from xnav.model import Location, XnavError
from xnav.tui.background import decorations, file_watching, tree_loading
from xnav.tui.commands import prompts, selection
from xnav.tui.panes.dialogs import Choice, Picker
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.saved import find_mark
from xnav.tui.state.session import Session
from xnav.workspace.userdata import Mark


async def toggle(session: Session) -> None:
    await file_watching.before_question(session)
    document = selection.document(session)
    await tree_loading.outline(session, document)
    # Another navigator on this tree may have changed them.
    session.saved.load()
    here = [mark for line, mark in session.saved.bookmarks_in(document) if line == session.source.line]
    for mark in here:
        session.saved.remove_bookmark(mark)
    if not here and (new := session.mark_at_cursor()):
        session.saved.add_bookmark(new)
    session.show_bookmarks()
    session.say("Bookmark removed." if here else f"Bookmarked. {session.keymap.key('bookmarks')} lists bookmarks.")


def pick(session: Session) -> None:
    async def search(text: str, _: bool) -> AsyncIterator[list[Choice]]:
        marks = {f"{_title(mark)}  {mark.path}:{mark.line}": mark for mark in reversed(session.saved.bookmarks)}
        yield [choice(marks[line]) for line in fuzzy.rank(text, marks, len(marks))]

    def choice(mark: Mark) -> Choice:
        go = partial(_go_to, session, mark)
        return Choice(mark, _title(mark), go, detail=f"{mark.path}:{mark.line}", remove=partial(remove, mark))

    def remove(mark: Mark) -> None:
        session.saved.remove_bookmark(mark)
        session.show_bookmarks()

    def empty(text: str) -> str:
        return "No bookmark fits." if text else f"No bookmarks yet. {session.keymap.key('bookmark')} marks a line."

    session.saved.load()
    session.show_bookmarks()
    prompts.open_picker(session, Picker("Bookmark", search, empty))


async def show_last_place(session: Session, mark: Mark) -> None:
    """This does not wait for the scan, so it goes by the text alone."""
    with suppress(XnavError):
        document = await session.documents.open(mark.path, session.view.new)
        await session.go(Location(mark.path, find_mark(mark, document).line, mark.column), document.side)


async def correct_last_place(session: Session, mark: Mark, shown: Location) -> None:
    """Once the outline is known, move the cursor into the mark's scope, unless the user has moved it."""
    await session.tasks.finish("scan")
    document = session.source.document
    if document is None:
        return
    with suppress(XnavError):
        await tree_loading.outline(session, document, Priority.DECORATION)
    if session.source.document is not document or session.source.location != shown:
        return
    if (line := find_mark(mark, document).line) != shown.line:
        session.source.show(document, line, mark.column)
        decorations.update(session)


async def _go_to(session: Session, mark: Mark) -> None:
    await session.tasks.finish("scan")
    await file_watching.was_outdated(session, mark.path)
    document = await session.documents.open(mark.path, session.view.new)
    await tree_loading.outline(session, document)
    line, is_sure = find_mark(mark, document)
    await session.go(Location(mark.path, line, mark.column), document.side)
    if not is_sure:
        session.say(f"{mark.scope} is no longer in this file. This line is the most like the bookmark's.", "warning")


def _title(mark: Mark) -> str:
    return f"{mark.scope}  {mark.text.strip()[:60]}".strip()
