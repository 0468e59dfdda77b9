"""The whole screen, as lines of styled text."""

import os
import textwrap
import time

from xnav.model import Progress
from xnav.tui import overlays
from xnav.tui.dialogs import Picker, Prompt, Question, Sheet
from xnav.tui.layout import Box, arrange
from xnav.tui.results import Results
from xnav.tui.session import SLOW_SECONDS, Session
from xnav.tui.sidebar import TABS
from xnav.tui.spans import Line, between, fit, plural, restyled, shown, tail, width_of

RULE = ("─", "border")
_PHASES = {"discover": "finding files", "scan": "scanning", "extract": "reading"}


def draw(session: Session, width: int, height: int) -> list[Line]:
    boxes = arrange(session, width, height)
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
    rows += [fit(_status(session, width), width), fit(_footer(session, width), width)]
    if session.message and not session.dialog and len(session.message[0]) >= width - 1:
        text, style = session.message
        parts = textwrap.wrap(shown(text), max(width - 2, 1), max_lines=min(4, height), placeholder="…")
        rows[len(rows) - len(parts) :] = [fit([(f" {part}", style)], width) for part in parts]
    return rows[-height:]


def _title(text: str, focused: bool) -> Line:
    return [RULE, (f" {text} ", "focus" if focused else "title")]


def _tree(session: Session, box: Box, focused: bool) -> tuple[Line, list[Line]]:
    tree = session.tree
    pad = " " * (box.width > 26)
    title: Line = [RULE if pad else (" ", "")]
    for tab in TABS:
        style = "faint" if tab != session.tab else "focus" if focused else "title"
        title += [(f"{pad}{tab.title()}{pad}", style), ("" if pad else " ", "")]
    above: list[Line] = [[(" / ", "key"), (tree.filter, "strong")]] if tree.filter else []
    lines = tree.draw(box.width, box.height - 1 - len(above), focused)
    return title, above + (lines or _advice(_empty_tree(session), box.width))


def _empty_tree(session: Session) -> str:
    key = session.keymap.key
    if session.tab == "outline" and not session.source.document:
        return f"No file is open. {key('open_file')} opens one."
    if not session.epoch or session.tree.version is None:
        return "Reading…" if session.started else ""
    if session.tree.filter:
        return f"Nothing fits. {key('escape')} clears the filter."
    if not session.paths:
        return "No C or C++ files here."
    if session.tab == "outline":
        return f"This file declares nothing. {key('show_symbols')} shows the project's symbols."
    return f"Symbols appear here as indexing goes on. {key('symbol')} finds one now."


def _source(session: Session, box: Box, focused: bool) -> tuple[Line, list[Line]]:
    source = session.source
    lines = source.draw(box.width, box.height - 1, focused)
    if source.document is None:
        return _title("xnav", focused), _welcome(session, box)
    right: Line = []
    for colour, symbol in sorted(source.pins.items()):
        right += [(f" {symbol.name[:16]} ", f"pin{colour}"), RULE]
    if session.origin:
        right += [(" preview ", "note"), RULE]
    right = right if width_of(right) < box.width - 16 else fit(right, max(box.width - 16, 0))
    title = _title(tail(source.document.path, box.width - width_of(right) - 4), focused)
    return between(title, right, box.width, RULE), lines


def _welcome(session: Session, box: Box) -> list[Line]:
    lines: list[Line] = [[], [("   ", ""), (os.path.basename(session.root) or session.root, "title")]]
    if session.epoch and not session.paths:
        advice = (
            "There are no C or C++ files here. Start xnav in a source tree, or name one: xnav DIR. "
            "Files with other extensions can be added in .xnav.toml."
        )
        return lines + _advice(advice, box.width, indent=3)
    lines += [[("   ", ""), (plural(len(session.paths), "file") if session.epoch else "", "note")], []]
    for name in ("symbol", "open_file", "search", "show_symbols", "bookmarks", "palette", "help", "quit"):
        lines.append([(f"{session.keymap.key(name):>9}  ", "key"), (session.keymap.actions[name].description, "")])
    return lines


def _list(session: Session, box: Box, focused: bool) -> tuple[Line, list[Line]]:
    results, key = session.results, session.keymap.key
    if results is None:
        advice = f" No list yet: {key('references')} on a name lists its references, and {key('search')} searches."
        return _title("References", focused), [[(advice, "note")]]
    above = [_narrowed(session, results)] if any(results.narrowing) else []
    lines = results.draw(box.width, box.height - 1 - len(above), focused)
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
    return between(title, [*counts, RULE], box.width, RULE), above + lines


def _narrowed(session: Session, results: Results) -> Line:
    what = f" {results.hidden:,} hidden: {', '.join(results.narrowing.describe())}"
    return [(what, "warning"), (f"   {session.keymap.key('show_all')} shows all", "note")]


def _advice(text: str, width: int, indent: int = 1) -> list[Line]:
    return [[], *([(" " * indent + line, "note")] for line in textwrap.wrap(text, max(width - indent - 1, 1)))]


def _status(session: Session, width: int) -> Line:
    dialog = session.dialog
    if isinstance(dialog, Prompt) and not isinstance(dialog, Picker):
        return dialog.draw_line(width)
    right = _activity(session)
    room = width - width_of(right)
    location = session.source.location
    if location is None:
        left: Line = [(f" {os.path.basename(session.root)}", "strong")]
    else:
        scope = tail(session.scope(), room // 2)
        place = tail(f"{location.path}:{location.line}:{location.column}", room - len(scope) - 4)
        left = [(f" {place}", "strong"), (f"  {scope}", "")]
    return restyled(between(left, right, width), "status")


def _activity(session: Session) -> Line:
    now = time.monotonic()
    parts = []
    if session.status and session.status.skipped:
        parts.append(f"{len(session.status.skipped):,} skipped ({session.keymap.key('status')})")
    if session.progress and now > session.progress_since + SLOW_SECONDS:
        parts.append(_bar(_PHASES[session.progress.phase], session.progress))
    elif session.indexing and now > session.indexing_since + SLOW_SECONDS:
        parts.append(_bar("indexing", session.indexing))
    return [(f" {part} ", "") for part in parts]


def _bar(label: str, progress: Progress) -> str:
    if not progress.total:
        return f"{label}… {progress.done or ''}"
    share = min(progress.done / progress.total, 1)
    return f"{label} {('■' * round(10 * share)).ljust(10, '·')} {int(100 * share):>2}%"


def _footer(session: Session, width: int) -> Line:
    keymap = session.keymap
    if isinstance(session.dialog, Question):
        return [(" y", "key"), (" yes  ", ""), ("n", "key"), (" no", "")]
    if time.monotonic() > session.busy_since + SLOW_SECONDS:
        return [(" Working… ", "warning"), (keymap.key("cancel"), "key"), (" cancels", "")]
    if session.message:
        return [(f" {session.message[0]}", session.message[1])]
    hints = [(key, action) for key, action in keymap.footer(session.context) if _applies(session, action.name)]
    # The ways out stay when the rest no longer fits.
    last = [hint for hint in hints if hint[1].name in ("help", "quit")]
    room = width - sum(len(key) + len(action.footer) + 3 for key, action in last)
    left: Line = []
    for key, action in hints:
        if (key, action) not in last and (room := room - len(key) - len(action.footer) - 3) >= 0:
            left += [(f" {key}", "key"), (f" {action.footer} ", "")]
    right = [span for key, action in last for span in ((f" {key}", "key"), (f" {action.footer} ", ""))]
    return between(left, right, width)


def _applies(session: Session, action: str) -> bool:
    dialog = session.dialog
    if action == "complete":
        return isinstance(dialog, Prompt) and dialog.complete is not None
    if action == "remove_choice":
        return isinstance(dialog, Picker) and dialog.remove is not None
    if isinstance(dialog, Sheet):
        return action == "close" or dialog.overflows
    if action == "back":
        return bool(session.past)
    if session.focus == "list" and not dialog:
        return session.results is not None or action in ("next_pane", "help", "quit")
    return session.source.document is not None or action not in ("follow", "references", "callers", "peek", "edit")


_PANES = {"tree": _tree, "source": _source, "list": _list}
