"""Moving: within a pane, between panes, and through the history."""

import math
import re

from xnav.model import Location, XnavError
from xnav.queries.symbol_search.fuzzy import has_capital
from xnav.tui import streaming, trees
from xnav.tui.commands import ask_for
from xnav.tui.dialogs import Prompt, Sheet
from xnav.tui.session import PANES, Session, Visit

FAR = 10**9


async def vertically(session: Session, rows: int = 0, pages: float = 0) -> None:
    dialog, results = session.dialog, session.results
    if isinstance(dialog, Sheet):
        dialog.top = max(dialog.top + rows + int(pages * dialog.height), 0)
    elif session.focus == "source":
        session.source.move_lines(rows + int(pages * session.source.height), scroll=bool(pages))
    elif session.focus == "tree":
        tree = await trees.steer(session)
        tree.move_to(tree.cursor + rows + int(pages * tree.height))
        await preview_outline(session)
    elif results:
        count = rows + int(pages * results.height)
        await streaming.reach(session, results, math.inf if rows == FAR else results.cursor + max(count, 0) + 2)
        results.move_to(results.cursor + count)
        await preview_row(session)


async def preview_row(session: Session) -> None:
    if session.results and (node := session.results.current) and node.rows:
        await session.preview(node.rows[0].location)


async def preview_outline(session: Session) -> None:
    if (node := session.tree.current) and node.rows:
        await session.preview(node.rows[0].location)


async def step_through_list(session: Session, direction: int) -> None:
    """Go to the next or previous row, leaving the keys with the pane that has them."""
    results = session.results
    if results is None:
        raise XnavError(f"There is no list. {session.keymap.key('references')} lists a name's references.")
    await streaming.reach(session, results, results.cursor + 4)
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
        await session.go(node.rows[0].location)


async def fold(session: Session, opened: bool | None = None) -> None:
    results = session.results
    if session.focus == "tree":
        if node := (await trees.steer(session)).current:
            if opened is False and not (node.open and node.children) and node.parent:
                session.tree.select(node.parent)
            else:
                await trees.set_open(session, node, not node.open if opened is None else opened)
    elif results:
        await streaming.reach(session, results, results.cursor)
        if node := results.current:
            results.set_open(node, not node.open and node.kind != "line" if opened is None else opened)
            if results.streams:
                results.shown_at = math.inf
            streaming.attach(session, results)
            if results.current is not node:
                await preview_row(session)


async def fold_all(session: Session, opened: bool) -> None:
    if results := session.results:
        await streaming.reach(session, results, math.inf)
        results.set_all_open(opened)
        streaming.attach(session, results)


async def next_definition(session: Session, direction: int) -> None:
    if document := session.source.document:
        outline = await trees.outline(session, document)
        rows = [node.rows[0] for node in outline.nodes if (node.rows[0].line - session.source.line) * direction > 0]
        if row := min(rows, key=lambda row: row.line * direction, default=None):
            session.source.show(document, row.line, row.column)


def go_to_line(session: Session) -> None:
    async def accept(text: str) -> None:
        match = re.fullmatch(r"\s*([0-9]{1,9})(?::([0-9]{1,9}))?:?\s*", text)
        if text == "q":
            session.host.stop()
        elif match is None and text:
            raise XnavError(f"'{text}' is not a line number")
        elif match:
            await session.go(Location(document.path, int(match[1]), int(match[2] or 1)))

    document = ask_for.document(session)
    session.dialog = Prompt("Line", accept)


def find_in_file(session: Session) -> None:
    source, document = session.source, ask_for.document(session)
    start, last = source.place, source.pattern

    async def back(_: str) -> None:
        source.pattern, source.show_pattern = last, False
        if start and source.document is document:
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
        ask_for.keep_in_history(session, "find", text)

    session.dialog = Prompt("Find", accept, change=look, cancel=back, history=session.saved.history.get("find", ()))


def find_again(session: Session, direction: int) -> None:
    source = session.source
    if source.pattern is None:
        raise XnavError(f"Nothing was looked for yet. {session.keymap.key('find')} finds text in this file.")
    before = source.line, source.index
    source.show_pattern = True
    if not source.find(direction):
        session.say(f"Not in this file. {session.keymap.key('search')} searches the whole tree.", "warning")
    elif ((source.line, source.index) > before) != (direction > 0):
        session.say("Continued from the top." if direction > 0 else "Continued from the bottom.")


def next_pane(session: Session, direction: int) -> None:
    session.keep_preview()
    panes = [pane for pane in PANES if pane != "tree" or session.tree_shown]
    session.set_focus(panes[(panes.index(session.focus) + direction) % len(panes)])
    if session.focus == "tree":
        show_tab(session, session.tab, chosen=session.tab_chosen)


def show_tab(session: Session, tab: str, *, chosen: bool = True) -> None:
    session.keep_preview()
    session.tab, session.tab_chosen = tab, chosen
    session.set_focus("tree")
    session.tree.steered, session.tree.followed = False, None


def toggle_tree(session: Session) -> None:
    session.tree_shown = not session.tree_shown
    if session.focus == "tree":
        session.keep_preview()
        session.set_focus("source")


def zoom(session: Session) -> None:
    session.zoomed = not session.zoomed


def filter_tree(session: Session) -> None:
    tree = session.tree

    async def change(text: str) -> None:
        tree.filter, tree.moved, tree.steered = text, False, bool(text)

    async def accept(_: str) -> None:
        await trees.load(session)

    session.dialog = Prompt("Filter", accept, text=tree.filter, change=change, cancel=lambda _: change(""), list_=tree)


async def escape(session: Session) -> None:
    """Undo the nearest thing: a running search, a filter, a preview, a highlight, the zoom, and last the list."""
    if session.focus == "tree" and session.tree.filter:
        session.tree.filter, session.tree.steered = "", False
    elif (
        session.focus == "list"
        and session.results
        and not session.typed_ahead(session.results)
        and streaming.stop(session)
    ):
        pass
    elif session.focus != "source":
        session.set_focus("source")
        await session.end_preview()
    elif session.source.show_pattern:
        session.source.show_pattern = False
    elif session.zoomed:
        session.zoomed = False
    elif session.results:
        session.remember()
        streaming.attach(session, None)


async def travel(session: Session, direction: int) -> None:
    ahead, behind = (session.future, session.past) if direction > 0 else (session.past, session.future)
    here = session.visit()
    while ahead and _same(ahead[-1], here):
        ahead.pop()
    if not ahead:
        return session.say("There is nothing to go forward to." if direction > 0 else "There is nothing to go back to.")
    visit = ahead.pop()
    if visit.place:
        await session.return_to(visit.place)
    behind.append(here)
    session.origin = None
    if visit.results and visit.results.items:
        visit.results.move_to(visit.cursor)
    streaming.attach(session, visit.results)
    session.set_focus(visit.focus)


def _same(one: Visit, other: Visit) -> bool:
    places = [visit.place and visit.place.location for visit in (one, other)]
    return places[0] == places[1] and one[1:] == other[1:]
