"""Why a line is there: its commit, that commit's change, the blame before it, and a symbol's history."""

import textwrap

from xnav.model import LOCAL_KINDS, Location, XnavError
from xnav.model.changes import Commit
from xnav.tui.background import git_marks, list_filling
from xnav.tui.commands import movement, other_programs, selection
from xnav.tui.panes.dialogs import TextBox
from xnav.tui.panes.spans import Line
from xnav.tui.panes.views import DISK, View
from xnav.tui.review import opening
from xnav.tui.review.lists import CommitList, view_of_commit
from xnav.tui.state.session import Session
from xnav.tui.state.threads import in_thread


def toggle_blame(session: Session) -> None:
    selection.document(session).blame = None
    session.source.show_blame = not session.source.show_blame


async def show_commit(session: Session) -> None:
    """The message of the commit that is selected in a history, that is under review, or that wrote the line."""
    key, results, view = session.keymap.key, session.results, session.view
    commit, advice = None, ""
    if session.focus == "list" and isinstance(results, CommitList):
        await list_filling.wait_for_row(session, results, results.cursor)
        commit = results.commit
    elif view.is_review and (session.focus != "source" or not session.source.show_blame):
        commit = await session.ask(lambda _: view.change.commit, side=view.new)
    if commit is None:
        commit = (await _blamed_line(session))[0]
        advice = f"{key('open_commit')} opens its change, and {key('blame_parent')} blames the line before it."
    shown = commit
    title = f"commit {commit.short_hash}"
    session.dialog = TextBox(title, lambda width: _message(shown, advice, width), beside_cursor=True)


async def open_commit(session: Session) -> None:
    commit, origin = await _blamed_line(session)
    await opening.show_change(session, await _change_of(session, commit, origin), origin)


async def blame_parent(session: Session) -> None:
    """Browse the revision before the line's commit, at what stood in the line's place."""
    commit, origin = await _blamed_line(session)
    view = await _change_of(session, commit, origin)

    def place_before(_: object) -> Location | None:
        file = next((file for file in view.change.files if file.path == origin.path), None)
        if file is None or file.status == "added":
            return None
        hunks = [hunk for hunk in view.change.diff(file).hunks if hunk.new.start < origin.line]
        if not hunks:
            return origin._replace(path=file.old_path)
        old, new = hunks[-1]
        if origin.line > new.stop:
            return Location(file.old_path, origin.line + old.stop - new.stop)
        return Location(file.old_path, min(old.start + origin.line - new.start, old.stop))

    there = await session.ask(place_before, side=view.new)
    if there is None or not commit.parents:
        raise XnavError(f"{commit.short_hash} added this file, so nothing came before.")
    parent = await opening.revision_view(session, commit.parents[0])
    await session.go(there, parent.new)
    list_filling.attach(session, None)
    session.source.show_blame = True


async def history(session: Session) -> None:
    """Of the symbol under the cursor; or, on a local name or none, of the definition around it."""
    symbols = await selection.symbols(session)
    symbols = [symbol for symbol in symbols if symbol.kind not in LOCAL_KINDS | {"namespace"}]
    here = await selection.location(session)
    if not symbols:
        symbols = await session.ask(
            lambda nav: nav.find(f"{here.path}:{here.line}") if nav.is_indexed(here.path) else []
        )
    if not symbols:
        raise selection.no_symbol(session)
    commits = CommitList(await selection.subject_of(session, symbols[0]))
    list_filling.show(session, commits)
    await list_filling.wait_for_row(session, commits, 0)
    await movement.preview_row(session)


async def copy_permalink(session: Session) -> None:
    await selection.place(session)
    document = selection.document(session)
    location = document.location(session.source.line, session.source.index)
    navigator = await session.ask(lambda nav: nav, side=document.side)
    link = await in_thread(lambda: navigator.permalink(location))
    other_programs.copy(session, link.address)
    # The warnings come first, as the link may fill the line.
    if warnings := list(filter(None, [link.doubt, "" if link.is_pushed else "no remote branch has that commit yet"])):
        session.say(f"Copied, but {', and '.join(warnings)}: {link.address}", "warning")


async def _blamed_line(session: Session) -> tuple[Commit, Location]:
    await selection.place(session)
    document, line = selection.document(session), session.source.line
    lines = await git_marks.blame(session, document)
    commit, origin = lines[line - 1] if line <= len(lines) else (None, Location(document.path))
    if commit is None:
        raise XnavError(f"This line is not committed. {session.keymap.key('review')} opens the uncommitted changes.")
    return commit, origin


async def _change_of(session: Session, commit: Commit, origin: Location) -> View:
    if not await session.ask(lambda nav: opening.is_commit(nav, commit.hash), side=DISK):
        raise XnavError(f"{commit.short_hash} is a commit of the submodule that holds {origin.path}; start xnav there.")
    return view_of_commit(commit)


def _message(commit: Commit, advice: str, width: int) -> list[Line]:
    def wrapped(text: str, style: str) -> list[Line]:
        parts = (part for line in text.split("\n") for part in textwrap.wrap(line, max(width, 10)) or [""])
        return [[(part, style)] for part in parts]

    lines = wrapped(commit.subject, "strong")
    lines += wrapped(f"{commit.author}, {commit.date[:16].replace('T', ' ')}", "note")
    lines += wrapped(advice, "key") if advice else []
    return lines + (wrapped(f"\n{commit.body}", "") if commit.body else [])
