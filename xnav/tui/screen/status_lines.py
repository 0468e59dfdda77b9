"""The last two rows: where the cursor is and what is going on, then the keys that apply or a message."""

import os

from xnav.model import BuildOptions, Progress
from xnav.tui.panes.dialogs import Picker, Prompt, Question, TextBox
from xnav.tui.panes.spans import Line, between, fit, restyled, tail, width_of
from xnav.tui.panes.views import DISK
from xnav.tui.review.lists import CommitList
from xnav.tui.state.session import Session

_BLAME_KEYS = ("open_commit", "blame_parent")
_REVIEW_KEYS = ("save_quickfix", "next_hunk", "next_change", "show_changes", "commit")
"""These two sets lead the footer where they apply."""
_PHASES = {"discover": "finding files", "scan": "scanning", "extract": "reading", "resolve": "resolving"}


def status(session: Session, width: int) -> Line:
    dialog = session.dialog
    if isinstance(dialog, Prompt) and not isinstance(dialog, Picker):
        return dialog.draw_rows(width)[-1]
    badge, right = _view_badge(session, width), _activity(session)
    room = width - width_of(badge + right)
    location = session.source.location
    if location is None:
        left: Line = [(f" {os.path.basename(session.root)}", "strong")]
    else:
        scope = tail(session.source.scope, room // 2)
        place = tail(f"{location.path}:{location.line}:{location.column}", room - len(scope) - 4)
        left = [(f" {place}", "strong"), (f"  {scope}", "")]
        if subject := _subject(session):
            left = [(f" {tail(f'{location.path}:{location.line}', room // 3)}", "strong"), (f"  {subject}", "")]
    return badge + restyled(between(left, right, width - width_of(badge)), "status")


def _view_badge(session: Session, width: int) -> Line:
    """What is on show, if it is not the files on disk, and the way back to those."""
    view = session.source.document.side.view if session.source.document else session.view
    if view is DISK.view:
        return []
    text = f" {'review' if view.is_review else 'at'} {view.label} "
    return [*fit([(text, "focus")], min(width_of([(text, "")]), width // 2))]


def _subject(session: Session) -> str:
    """That of the line's commit while blame is on show, or else of the commit that is being looked at."""
    document, line = session.source.document, session.source.line
    if document and session.source.show_blame and document.blame and line <= len(document.blame):
        commit = document.blame[line - 1].commit
        return commit.subject if commit else ""
    if document and document.side.view.is_proposed:
        return "not applied"
    return document.side.view.subject if document and document.side.view.is_review else ""


def footer(session: Session, width: int) -> Line:
    keymap = session.keymap
    if isinstance(session.dialog, Question):
        return [(" y", "key"), (" yes  ", ""), ("n", "key"), (" no", "")]
    if session.current_key.is_slow:
        return [(" Working… ", "warning"), (keymap.key("cancel"), "key"), (" cancels", "")]
    if session.display.message:
        return [(f" {session.display.message.text}", session.display.message.style)]
    hints = [(key, action) for key, action in keymap.footer(session.context) if _applies(session, action.name)]
    hints.sort(key=lambda hint: (hint[1].name not in _BLAME_KEYS, hint[1].name not in _REVIEW_KEYS))
    # The ways out stay when the rest no longer fits.
    last = [hint for hint in hints if hint[1].name in ("leave", "help", "quit")]
    last.sort(key=lambda hint: hint[1].name != "leave")
    room = width - sum(len(key) + len(action.footer) + 3 for key, action in last)
    left: Line = []
    for key, action in hints:
        if (key, action) not in last and (room := room - len(key) - len(action.footer) - 3) >= 0:
            left += [(f" {key}", "key"), (f" {action.footer} ", "")]
    right = [span for key, action in last for span in ((f" {key}", "key"), (f" {action.footer} ", ""))]
    return between(left, right, width)


def _activity(session: Session) -> Line:
    parts = [session.display.note] if session.display.note else []
    if session.project.status and session.project.status.skipped:
        parts.append(f"{len(session.project.status.skipped):,} skipped ({session.keymap.key('status')})")
    if progress := session.question_progress.shown:
        parts.append(_bar(progress.activity or _PHASES[progress.phase], progress))
    elif progress := session.project.indexing.shown:
        parts.append(_bar("indexing", progress))
    build = session.project.build
    if build and not parts and (build.kind != "none" or build.options != BuildOptions()):
        parts.append(f"{tail(build.label, 24)} ({session.keymap.key('build')})")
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
    if action in ("next_hunk", "next_change", "show_changes"):
        return session.view.is_review
    if action == "save_quickfix":
        return session.view.is_proposed
    if action in _BLAME_KEYS:
        return session.source.show_blame
    if action == "commit":
        is_history = session.focus == "list" and isinstance(session.results, CommitList)
        return is_history or session.source.show_blame or bool(session.view.is_review and session.view.subject)
    if action == "leave":
        return session.view is not DISK.view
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
