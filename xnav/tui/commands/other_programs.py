"""Handing things to other programs: the editor, the shell and the clipboard."""

import os
import shlex
import shutil
import signal
import subprocess
import time

from xnav.model import XnavError
from xnav.model.rows import byte_column
from xnav.tui.background import file_watching
from xnav.tui.commands import selection
from xnav.tui.panes.document import TextLine
from xnav.tui.state.session import Session
from xnav.workspace.terminal import visible
from xnav.workspace.text import describe

SIGNAL_SECONDS = 0.05
"""Another thread may be the one that takes a signal, a moment after it was sent."""

# Each editor's way to name a place. Vim counts columns in bytes, Emacs and nano in cells of the screen, with tabs
# of 8, and the others in characters.
_PLACE_ARGUMENTS = {
    "vim nvim gvim mvim view vim.basic vim.nox vim.gtk3": ("+call cursor({line},{byte})", "{path}"),
    "nano pico": ("+{line},{cell}", "{path}"),
    "emacs emacsclient emacs-nox emacs-gtk emacs-lucid": ("+{line}:{cell}", "{path}"),
    "kak micro gedit": ("+{line}:{column}", "{path}"),
    "hx helix subl zed": ("{path}:{line}:{column}",),
    "code codium code-insiders cursor": ("--goto", "{path}:{line}:{column}"),
}


async def edit(session: Session) -> None:
    there = await selection.place(session)
    if not selection.document(session).side.is_on_disk:
        raise XnavError(f"This is not the file on disk. {session.keymap.key('leave')} returns to the files there.")
    path = os.path.abspath(os.path.join(session.root, there.path))
    if not os.path.isfile(path):
        raise XnavError(f"{there.path} is not a file on disk.")
    command = editor_command(path, there.line, session.source.text_line.text, session.source.index)
    faults: list[str] = []

    def run() -> None:
        # Ctrl+C is meant for the editor, but reaches every process of the terminal.
        before = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            if status := subprocess.run(command, check=False).returncode:
                faults.append(f"{command[0]} ended with status {status}.")
        except OSError as error:
            faults.append(f"Cannot run {command[0]}: {describe(error)}. Set $VISUAL or $EDITOR.")
        finally:
            signal.signal(signal.SIGINT, before)

    session.terminal.hand_over(run)
    await file_watching.refresh(session)
    if faults:
        raise XnavError(faults[0])


def editor_command(path: str, line: int, text: str, index: int) -> list[str]:
    """The command that opens the user's editor at an index in the text of a line."""
    try:
        words = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "") or ["vi"]
    except ValueError as error:
        raise XnavError(f"$VISUAL or $EDITOR is not a command: {error}") from error
    # `vi` and `editor` are usually links to one that can do better than a line number.
    names = {os.path.basename(name) for name in (words[0], os.path.realpath(shutil.which(words[0]) or words[0]))}
    known = (forms for editors, forms in _PLACE_ARGUMENTS.items() if names & set(editors.split()))
    forms = next(known, ("+{line}", "{path}"))
    columns = {"byte": byte_column(text, index), "cell": TextLine(text).cell(index) + 1, "column": index + 1}
    return words + [form.format(path=path, line=line, **columns) for form in forms]


async def copy_location(session: Session) -> None:
    there = await selection.place(session)
    copy(session, f"{there.path}:{there.line}:{there.column}")


async def copy_name(session: Session) -> None:
    symbols = await selection.symbols(session)
    if not (symbols or session.source.name):
        raise selection.no_symbol(session)
    copy(session, symbols[0].qualified if symbols else session.source.name)


async def copy_line(session: Session) -> None:
    await selection.place(session)
    copy(session, session.source.text_line.text.strip())


def suspend(session: Session) -> None:
    continued: list[bool] = []

    def stop() -> None:
        # Unlike SIGSTOP, SIGTSTP is discarded where no shell could continue the process, as under `ssh -t host xnav`.
        on_continue = signal.signal(signal.SIGCONT, lambda *_: continued.append(True))
        try:
            os.killpg(0, signal.SIGTSTP)
            time.sleep(SIGNAL_SECONDS)
        finally:
            signal.signal(signal.SIGCONT, on_continue)

    session.terminal.hand_over(stop)
    if not continued:
        session.say(f"There is no shell to suspend to. {session.keymap.key('quit')} quits.", "warning")


def copy(session: Session, text: str) -> None:
    # Pasted into a shell, a control character would act. And a terminal may drop the copy unseen, so it is shown too.
    session.terminal.copy(visible(text))
    session.say(f"Copied {text}")
