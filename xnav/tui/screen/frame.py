"""The whole screen, as lines of styled text."""

import os
import textwrap

from xnav.tui.panes import source_drawing
from xnav.tui.panes.dialogs import Prompt, Question
from xnav.tui.panes.results import Results
from xnav.tui.panes.sidebar import TABS
from xnav.tui.panes.spans import Line, between, fit, plural, shown, tail, width_of
from xnav.tui.screen import overlays, status_lines
from xnav.tui.state.layout import Box
from xnav.tui.state.session import Session

RULE = ("─", "border")


def draw(session: Session) -> list[Line]:
    """A fault in drawing leaves a blank screen with a line that says where. The keys still work, to lead away."""
    try:
        return _draw(session)
    except Exception as error:
        session.display.report(error)
        width, height = session.layout.size
        return _with_message(session, [fit([], width)] * height)


def _draw(session: Session) -> list[Line]:
    width, height = session.layout.size
    boxes = session.arrange_panes()
    rows: list[Line] = [[] for _ in range(max(height - 2, 1))]
    for name, box in boxes.items():
        title, lines = _PANES[name](session, box, session.focus == name)
        lines = [title, *lines, *[[]] * box.height]
        for offset in range(box.height):
            row = rows[box.y + offset]
            if box.x:
                row.append(("│" if offset else "┬", "border"))
            row += fit(lines[offset], box.width, (" ", "") if offset else RULE)
    overlays.cover(session, rows, width, boxes)
    rows += [fit(status_lines.status(session, width), width), fit(status_lines.footer(session, width), width)]
    message = session.display.message
    if message and not isinstance(session.dialog, Prompt | Question) and len(message.text) >= width - 1:
        return _with_message(session, rows[-height:])
    return rows[-height:]


def _with_message(session: Session, rows: list[Line]) -> list[Line]:
    """The rows, with the message wrapped over the last of them."""
    width, height = session.layout.size
    if session.display.message:
        text, style = session.display.message
        parts = textwrap.wrap(shown(text), max(width - 2, 1), max_lines=min(4, height), placeholder="…")
        rows[len(rows) - len(parts) :] = [fit([(f" {part}", style)], width) for part in parts]
    return rows


def _title(text: str, focused: bool) -> Line:
    return [RULE, (f" {text} ", "focus" if focused else "title")]


def _tree(session: Session, box: Box, focused: bool) -> tuple[Line, list[Line]]:
    tree = session.sidebar.tree
    pad = " " * (box.width > 26)
    title: Line = [RULE if pad else (" ", "")]
    for tab in ("changes",) if session.sidebar.tab == "changes" else TABS:
        style = "faint" if tab != session.sidebar.tab else "focus" if focused else "title"
        label = "By use" if session.sidebar.trees[tab].is_by_use else tab.title()
        title += [(f"{pad}{label}{pad}", style), ("" if pad else " ", "")]
    if session.sidebar.tab == "changes" and tree.roots:
        symbols = sum(len(file.children or ()) for file in tree.roots)
        counts = [plural(len(tree.roots), "file"), *[plural(symbols, "symbol")] * (box.width > 36)]
        title.append((f"{', '.join(counts)} ", "note"))
    above: list[Line] = [[(" / ", "key"), (tree.filter, "strong")]] if tree.filter else []
    lines = tree.draw(box.width, box.height - 1 - len(above), focused)
    return title, above + (lines or _advice(_empty_tree(session), box.width))


def _empty_tree(session: Session) -> str:
    key = session.keymap.key
    if session.sidebar.tab == "outline" and not session.source.document:
        return f"No file is open. {key('open_file')} opens one."
    if not session.project.is_scanned or session.sidebar.tree.version is None:
        return "Reading…" if session.project.may_be_read else ""
    if session.sidebar.tree.filter:
        return f"Nothing fits. {key('escape')} clears the filter."
    if session.sidebar.tab == "changes":
        return f"No file differs any more. {key('leave')} returns to the files on disk."
    if not session.project.paths:
        return "No C or C++ files here."
    if session.sidebar.tab == "outline":
        return f"This file declares nothing. {key('show_symbols')} shows the project's symbols."
    return f"Symbols appear here as indexing goes on. {key('symbol')} finds one now."


def _source(session: Session, box: Box, focused: bool) -> tuple[Line, list[Line]]:
    source = session.source
    lines = source_drawing.draw(source, focused)
    if source.document is None:
        return _title("xnav", focused), _welcome(session, box)
    right: Line = []
    for colour, pin in sorted(source.pins.items()):
        right += [(f" {pin.symbol.name[:16]} ", f"pin{colour}"), RULE]
    if source.document.side.is_old:
        right += [(" old side ", "removed"), RULE]
    if session.history.preview_origin:
        right += [(" preview ", "note"), RULE]
    right = right if width_of(right) < box.width - 16 else fit(right, max(box.width - 16, 0))
    title = _title(tail(source.document.path, box.width - width_of(right) - 4), focused)
    return between(title, right, box.width, RULE), lines


def _welcome(session: Session, box: Box) -> list[Line]:
    lines: list[Line] = [[], [("   ", ""), (os.path.basename(session.root) or session.root, "title")]]
    if session.project.is_scanned and not session.project.paths:
        advice = (
            "There are no C or C++ files here. Start xnav in a source tree, or name one: xnav DIR. "
            "Files with other extensions can be added in .xnav.toml."
        )
        return lines + _advice(advice, box.width, indent=3)
    lines += [
        [("   ", ""), (plural(len(session.project.paths), "file") if session.project.is_scanned else "", "note")],
        [],
    ]
    for name in ("symbol", "open_file", "search", "show_symbols", "bookmarks", "palette", "help", "quit"):
        lines.append([(f"{session.keymap.key(name):>9}  ", "key"), (session.keymap.actions[name].description, "")])
    return lines


def _list(session: Session, box: Box, focused: bool) -> tuple[Line, list[Line]]:
    results, key = session.results, session.keymap.key
    if results is None:
        advice = f" No list yet: {key('references')} on a name lists its references, and {key('search')} searches."
        return _title("References", focused), [[(advice, "note")]]
    above = [_narrowed(session, results)] if any(results.narrowing) else []
    below: list[Line] = [[(f" {results.footnote}", "warning")]] if results.footnote else []
    lines = results.draw(box.width, box.height - 1 - len(above) - len(below), focused)
    if not lines and not results.streams:
        hidden = f"Every row is hidden. {key('show_all')} shows them."
        lines = _advice(hidden if results.hidden else results.stopped or results.empty, box.width)
    counts: Line = [(f" {' · '.join(results.counts)} ", "")]
    if results.streams:
        counts.append(("· searching… ", "warning"))
    elif results.stopped:
        counts.append((f"· {results.stopped[:20]}: not the whole list ", "error"))
    title = _title(results.title, focused)
    if results.detail and width_of(title + counts) + len(results.detail) + 4 < box.width:
        title.append((f" {results.detail} ", "note"))
    return between(title, [*counts, RULE], box.width, RULE), above + lines + below


def _narrowed(session: Session, results: Results) -> Line:
    what = f" {results.hidden:,} hidden: {', '.join(results.narrowing.describe())}"
    return [(what, "warning"), (f"   {session.keymap.key('show_all')} shows all", "note")]


def _advice(text: str, width: int, indent: int = 1) -> list[Line]:
    return [[], *([(" " * indent + line, "note")] for line in textwrap.wrap(text, max(width - indent - 1, 1)))]


_PANES = {"tree": _tree, "source": _source, "list": _list}
