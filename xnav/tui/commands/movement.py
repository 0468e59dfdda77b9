"""Moving within a pane, and through the history."""

import asyncio
import math
import re
from contextlib import suppress

from xnav.fuzzy import has_capital
from xnav.model import Location, XnavError
from xnav.tui.background import decorations, list_filling, tree_loading
from xnav.tui.commands import prompts, selection
from xnav.tui.panes import brackets
from xnav.tui.panes.dialogs import Menu, Prompt, TextBox
from xnav.tui.review import stepping
from xnav.tui.state.activity import SLOW_SECONDS
from xnav.tui.state.session import Session
from xnav.tui.state.threads import in_thread

FAR = 10**9


async def vertically(session: Session, rows: int = 0, pages: float = 0) -> None:
    dialog, results = session.dialog, session.results
    if isinstance(dialog, TextBox):
        dialog.top = max(dialog.top + rows + int(pages * dialog.height), 0)
    elif isinstance(dialog, Menu):
        dialog.move_to(dialog.cursor + rows + int(pages * dialog.height))
    elif session.focus == "source":
        if abs(rows) == FAR:
            session.remember()
        session.source.move_lines(rows + int(pages * session.source.height), scroll=bool(pages))
    elif session.focus == "tree":
        tree = await tree_loading.ready_for_key(session)
        tree.move_to(tree.cursor + rows + int(pages * tree.height))
        await preview_outline(session)
    elif results:
        count = rows + int(pages * results.height)
        await list_filling.wait_for_row(
            session, results, math.inf if rows == FAR else results.cursor + max(count, 0) + 2
        )
        results.move_to(results.cursor + count)
        await preview_row(session)


async def next_name(session: Session, direction: int) -> None:
    source = session.source
    if source.page and session.project.is_scanned:
        # Only the index knows which operators are overloaded. It gets a moment, but never holds the cursor up.
        beyond = next((position for position, _ in source.names_beyond(direction)), source.position)
        with suppress(TimeoutError):
            async with asyncio.timeout(SLOW_SECONDS):
                for document, line in map(source.page.origin, (source.position, beyond)):
                    await decorations.learn_names(session, document, line)
    source.step(direction)


async def other_end(session: Session) -> None:
    document, source = selection.document(session), session.source
    line, index = source.line, source.index
    there = await in_thread(lambda: brackets.other_end(document, line, index))
    if there is None:
        raise XnavError("No bracket or #if here has another end.")
    if document is source.document:
        session.remember()
        source.put(*there)


async def preview_row(session: Session) -> None:
    if session.results and (node := session.results.current) and node.rows:
        await session.open_node(node, session.results.side, keep=False)


async def preview_outline(session: Session) -> None:
    if (node := session.sidebar.tree.current) and node.rows:
        if session.sidebar.tab == "changes":
            stepping.show_uses(session, node)
        await session.open_node(node, keep=False)


async def step_through_list(session: Session, direction: int) -> None:
    """Go to the next or previous row, leaving the keys with the pane that has them."""
    results = session.results
    if results is None:
        raise XnavError(f"There is no list. {session.keymap.key('references')} lists a name's references.")
    await list_filling.wait_for_row(session, results, results.cursor + 4)
    before = results.current
    there = session.source.location
    if results.moved or not before or (there and before.rows and before.rows[0].location[:2] == there[:2]):
        results.move_to(results.cursor + direction)
        if results.current is before:
            return session.say("That was the last row." if direction > 0 else "That was the first row.")
    results.moved = True
    if session.focus == "list":
        await preview_row(session)
    elif (node := results.current) and node.rows:
        await session.open_node(node, results.side, keep=True)


async def fold(session: Session, opened: bool | None = None) -> None:
    results = session.results
    if session.focus == "tree":
        if node := (await tree_loading.ready_for_key(session)).current:
            if opened is False and not (node.open and node.children) and node.parent:
                session.sidebar.tree.select(node.parent)
            else:
                await tree_loading.set_open(session, node, not node.open if opened is None else opened)
    elif results:
        await list_filling.wait_for_row(session, results, results.cursor)
        if node := results.current:
            results.set_open(node, not node.open and node.kind != "line" if opened is None else opened)
            if results.streams:
                results.shown_at = math.inf
            list_filling.attach(session, results)
            if results.current is not node:
                await preview_row(session)


async def fold_all(session: Session, opened: bool) -> None:
    if results := session.results:
        await list_filling.wait_for_row(session, results, math.inf)
        results.set_all_open(opened)
        list_filling.attach(session, results)


async def next_definition(session: Session, direction: int) -> None:
    if document := session.source.document:
        outline = await tree_loading.outline(session, document)
        rows = [node.rows[0] for node in outline.nodes if (node.rows[0].line - session.source.line) * direction > 0]
        if row := min(rows, key=lambda row: row.line * direction, default=None):
            session.source.show(document, row.line, row.column)


def go_to_line(session: Session) -> None:
    async def accept(text: str) -> None:
        match = re.fullmatch(r"\s*([0-9]{1,9})(?::([0-9]{1,9}))?:?\s*", text)
        if text == "q":
            session.terminal.stop()
        elif match is None and text:
            raise XnavError(f"'{text}' is not a line number")
        elif match:
            await session.go(Location(document.path, int(match[1]), int(match[2] or 1)), document.side)

    document = selection.document(session).page.documents[0]
    session.dialog = Prompt("Line", accept)


def find_in_file(session: Session) -> None:
    source, document = session.source, selection.document(session)
    start, last = source.place, source.pattern

    async def back(_: str) -> None:
        source.pattern, source.show_pattern = last, False
        if start and source.page is document.page:
            source.show(document, start.location.line, start.location.column, start.row)

    async def look(text: str) -> None:
        await back(text)
        if text:
            source.pattern = re.compile(re.escape(text), 0 if has_capital(text) else re.IGNORECASE)
            source.show_pattern = True
            source.find(1, inclusive=True)

    async def accept(text: str) -> None:
        await back(text)
        session.remember()
        await look(text)
        if not text or not source.find(1, inclusive=True):
            find_again(session, 1)
        prompts.keep_in_history(session, "find", text)

    session.dialog = Prompt("Find", accept, change=look, cancel=back, history=session.saved.prompt_history("find"))


def find_again(session: Session, direction: int) -> None:
    source = session.source
    if source.pattern is None:
        raise XnavError(f"Nothing was looked for yet. {session.keymap.key('find')} finds text in this file.")
    before = source.position, source.index
    source.show_pattern = True
    if not source.find(direction):
        session.say(f"Not in this file. {session.keymap.key('search')} searches the whole tree.", "warning")
    elif ((source.position, source.index) > before) != (direction > 0):
        session.say("Continued from the top." if direction > 0 else "Continued from the bottom.")


async def travel(session: Session, direction: int) -> None:
    """Go back or forward, with the list and the focus as they were."""
    here = session.visit()
    visit = session.history.take_next(here, direction)
    if visit is None:
        return session.say("There is nothing to go forward to." if direction > 0 else "There is nothing to go back to.")
    if visit.place:
        await session.return_to(visit.place)
    session.history.leave(here, direction)
    if visit.results and visit.results.items:
        visit.results.move_to(visit.list_cursor)
    list_filling.attach(session, visit.results)
    session.layout.set_focus(visit.focus)


def preview_first_row_soon(session: Session) -> None:
    """Once the list has a row. The next key drops this, so that it never moves the source under one."""

    async def preview() -> None:
        if results := session.results:
            await list_filling.wait_for_row(session, results, 0)
            await preview_row(session)
            decorations.update(session)
            session.terminal.redraw()

    session.tasks.start("preview", preview())
