"""Taking a list or a graph away, in a file or through the clipboard."""

import os
import shlex
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from xnav.model import XnavError
from xnav.model.rows import by_line
from xnav.presentation.graphs import graph_text
from xnav.presentation.wording import vimgrep
from xnav.tui.panes.dialogs import Choice, Menu, Prompt, Question
from xnav.tui.panes.graph import Graph
from xnav.tui.panes.results import Results
from xnav.tui.panes.spans import plural
from xnav.tui.state.session import Session
from xnav.workspace.text import describe

GRAPH_FORMS = {"tree": ("an indented tree", "txt"), "dot": ("DOT", "dot"), "mermaid": ("Mermaid", "mmd")}
"""Each form's name in the menu, and the extension of its files."""


def save_quickfix(session: Session) -> None:
    def text() -> str:
        rows = (max(hits, key=lambda row: row.exact) for hits in by_line(results.rows()))
        return "".join(f"{vimgrep(row, os.path.relpath(os.path.join(session.root, row.path)))}\n" for row in rows)

    request = session.view.request
    if request and request.is_proposed and request.patch and session.focus != "list":
        patch = request.patch.decode("utf-8", "surrogateescape")
        return _ask_where_to_save(session, None, "rename.patch", lambda: patch, "Apply with: git apply {}")
    results = _results(session)
    _ask_where_to_save(session, results, "errors.err", text, "Open with: vim -q {}")


def export_graph(session: Session) -> None:
    graph = _results(session)
    if not isinstance(graph, Graph):
        raise XnavError(f"This list is no graph. {session.keymap.key('save_quickfix')} saves it.")

    def text(form: str) -> str:
        return graph_text(form, graph.links.relation, graph.branches())

    async def save(form: str) -> None:
        name = f"{graph.links.relation}.{GRAPH_FORMS[form][1]}"
        _ask_where_to_save(session, graph, name, partial(text, form), "They are in {}")

    async def copy(form: str) -> None:
        await session.tasks.finish("stream")
        session.terminal.copy(copied := text(form))
        session.say(f"Copied {_size(graph, copied)} as {GRAPH_FORMS[form][0]}.")

    choices = [
        Choice((verb, form), f"{verb} as {name}", partial(act, form), detail=case(form[0]))
        for verb, act, case in (("Save", save, str.lower), ("Copy", copy, str.upper))
        for form, (name, _) in GRAPH_FORMS.items()
    ]
    session.dialog = Menu("The graph as it is shown", choices)


def _results(session: Session) -> Results:
    if session.results is None:
        raise XnavError(f"There is no list to save. {session.keymap.key('references')} lists a name's references.")
    return session.results


def _ask_where_to_save(
    session: Session, results: Results | None, name: str, text: Callable[[], str], advice: str
) -> None:
    async def save(path: str, mode: str) -> None:
        await session.tasks.finish("stream")
        content = text()
        try:
            with open(os.path.expanduser(path), mode, encoding="utf-8", errors="surrogateescape") as file:
                file.write(content)
        except FileExistsError:
            session.dialog = Question(f"{path} exists. Replace it?", partial(replace, path))
        except OSError as error:
            raise XnavError(f"Cannot write {path}: {describe(error)}.") from error
        except ValueError as error:
            raise XnavError(f"Cannot write {path}: not a possible file name.") from error
        else:
            session.say(f"Saved {_size(results, content)}. {advice.format(shlex.quote(os.path.expanduser(path)))}")

    async def replace(path: str, yes: bool) -> None:
        if yes:
            await save(path, "w")

    folder = _folder_outside(session.root)
    suggestion = folder and os.path.join(folder, name)
    session.dialog = Prompt("Save as", lambda path: save(path, "x"), text=suggestion)


def _folder_outside(root: str) -> str:
    """Where a saved file does not show up among the changes of the work tree; empty if there is no such folder."""
    for folder in ("~", tempfile.gettempdir()):
        real = Path(os.path.expanduser(folder)).resolve()
        if real.is_dir() and os.access(real, os.W_OK) and not real.is_relative_to(Path(root).resolve()):
            return folder
    return ""


def _size(results: Results | None, text: str) -> str:
    return plural(text.count("\n"), "line") + " of an unfinished list" * bool(results and results.stopped)
