"""Writing the list to a file."""

import os
import shlex

from xnav.model import Row, XnavError
from xnav.model.rows import by_line
from xnav.presentation.wording import vimgrep
from xnav.tui.panes.dialogs import Prompt, Question
from xnav.tui.panes.spans import plural
from xnav.tui.state.session import Session
from xnav.workspace.text import describe


def save_quickfix(session: Session) -> None:
    results = session.results
    if results is None:
        raise XnavError(f"There is no list to save. {session.keymap.key('references')} lists a name's references.")

    async def save(name: str, mode: str) -> None:
        await session.tasks.finish("stream")
        lines = [_quickfix_line(session.root, hits[0]) for hits in by_line(results.rows())]
        try:
            with open(os.path.expanduser(name), mode, encoding="utf-8", errors="surrogateescape") as file:
                file.writelines(lines)
        except FileExistsError:
            session.dialog = Question(f"{name} exists. Replace it?", lambda yes: replace(name, yes))
        except OSError as error:
            raise XnavError(f"Cannot write {name}: {describe(error)}.") from error
        else:
            part = " of an unfinished list" * bool(results.stopped)
            session.say(f"Saved {plural(len(lines), 'line')}{part}. Open with: vim -q {shlex.quote(name)}")

    async def replace(name: str, yes: bool) -> None:
        if yes:
            await save(name, "w")

    session.dialog = Prompt("Save as", lambda name: save(name, "x"), text="errors.err")


def _quickfix_line(root: str, row: Row) -> str:
    return vimgrep(row, os.path.relpath(os.path.join(root, row.path))) + "\n"
