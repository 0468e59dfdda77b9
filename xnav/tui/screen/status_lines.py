"""The last two rows: where the cursor is and what is going on, then the keys that apply or a message."""

import os

from xnav.model import Progress
from xnav.tui.panes.dialogs import Picker, Prompt, Question, TextBox
from xnav.tui.panes.spans import Line, between, restyled, tail, width_of
from xnav.tui.state.session import Session

_PHASES = {"discover": "finding files", "scan": "scanning", "extract": "reading"}


def status(session: Session, width: int) -> Line:
    dialog = session.dialog
    if isinstance(dialog, Prompt) and not isinstance(dialog, Picker):
        return dialog.draw_rows(width)[-1]
    right = _activity(session)
    room = width - width_of(right)
    location = session.source.location
    if location is None:
        left: Line = [(f" {os.path.basename(session.root)}", "strong")]
    else:
        scope = tail(session.source.scope, room // 2)
        place = tail(f"{location.path}:{location.line}:{location.column}", room - len(scope) - 4)
        left = [(f" {place}", "strong"), (f"  {scope}", "")]
    return restyled(between(left, right, width), "status")


def footer(session: Session, width: int) -> Line:
    keymap = session.keymap
    if isinstance(session.dialog, Question):
        return [(" y", "key"), (" yes  ", ""), ("n", "key"), (" no", "")]
    if session.current_key.is_slow:
        return [(" Working… ", "warning"), (keymap.key("cancel"), "key"), (" cancels", "")]
    if session.display.message:
        return [(f" {session.display.message.text}", session.display.message.style)]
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


def _activity(session: Session) -> Line:
    parts = []
    if session.project.status and session.project.status.skipped:
        parts.append(f"{len(session.project.status.skipped):,} skipped ({session.keymap.key('status')})")
    if progress := session.question_progress.shown:
        parts.append(_bar(_PHASES[progress.phase], progress))
    elif progress := session.project.indexing.shown:
        parts.append(_bar("indexing", progress))
    return [(f" {part} ", "") for part in parts]


def _bar(label: str, progress: Progress) -> str:
    if not progress.total:
        return f"{label}… {progress.done or ''}"
    share = min(progress.done / progress.total, 1)
    return f"{label} {('■' * round(10 * share)).ljust(10, '·')} {int(100 * share):>2}%"


def _applies(session: Session, action: str) -> bool:
    dialog = session.dialog
    if action == "complete":
        return isinstance(dialog, Prompt) and dialog.complete is not None
    if action == "remove_choice":
        return isinstance(dialog, Picker) and dialog.choice is not None and dialog.choice.remove is not None
    if isinstance(dialog, TextBox):
        if action == "search_box":
            return not dialog.beside_cursor
        return action == "close" or dialog.overflows
    if dialog:
        return True
    if action == "back":
        return bool(session.history.past)
    if session.focus == "list":
        return session.results is not None or action in ("next_pane", "help", "quit")
    return session.source.document is not None or action not in (
        "follow",
        "references",
        "callers",
        "peek",
        "edit",
        "menu",
    )
