"""Hiding some rows of a list, and showing the lines around them."""

from collections.abc import Callable

from xnav.model import Role
from xnav.tui.background import list_filling
from xnav.tui.panes.dialogs import Prompt
from xnav.tui.panes.results import Narrowing
from xnav.tui.state.session import Session

CONTEXT_LINES = 2


def only(session: Session, role: Role) -> None:
    _narrow(session, session.narrowing._replace(role=None if session.narrowing.role == role else role))
    list_filling.attach(session, session.results)


def hide_possible(session: Session) -> None:
    _narrow(session, session.narrowing._replace(exact_only=not session.narrowing.exact_only))


def hide_tests(session: Session) -> None:
    _narrow(session, session.narrowing._replace(no_tests=not session.narrowing.no_tests))


def keep_to_path(session: Session) -> None:
    narrowing = session.narrowing
    hint = " Part of a path. Start with ! to hide that path instead."
    _narrow_as_typed(session, "Path", narrowing.path, lambda text: narrowing._replace(path=text), hint)


def keep_to_text(session: Session) -> None:
    narrowing = session.narrowing
    hint = " Part of a line, such as case or |=. Start with ! to hide such lines instead."
    _narrow_as_typed(session, "Text", narrowing.text, lambda text: narrowing._replace(text=text), hint)


def show_all(session: Session) -> None:
    _narrow(session, Narrowing())


async def toggle_context(session: Session) -> None:
    session.context_lines = 0 if session.context_lines else CONTEXT_LINES
    if session.results:
        session.results.show_context(session.context_lines)
        session.arrange_panes()
        await list_filling.load_context(session)


def _narrow_as_typed(session: Session, title: str, before: str, to: Callable[[str], Narrowing], hint: str) -> None:
    async def change(text: str) -> None:
        _narrow(session, to(text))

    hints = [[(hint, "note")]]
    session.dialog = Prompt(title, change, text=before, change=change, cancel=lambda _: change(before), hint=hints)


def _narrow(session: Session, narrowing: Narrowing) -> None:
    if session.results:
        session.narrowing = narrowing
        session.results.narrow(narrowing)
