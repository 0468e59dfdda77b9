"""Starting processes of xnav's own that cannot outlive it."""

import fcntl
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

from xnav.model import XnavError
from xnav.workspace.text import describe

# -P keeps the current folder off the module path: a tree's own `re.py` must not be imported.
_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[2:]; from xnav.processes.child import serve; serve(int(sys.argv[1]))"


class Child:
    """A process that calls `main(connection, *arguments)`.

    It is a fresh interpreter, since forking is unsafe among threads, and it is not a `multiprocessing.Process`,
    which would import the parent's whole front end again.
    """

    def __init__(self) -> None:
        packages = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
        module_path = [folder for folder in sys.path if os.path.isabs(folder)]
        try:
            ours, theirs = socket.socketpair()
            with ours, theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _BOOTSTRAP, str(theirs.fileno()), *module_path, packages],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    process_group=0,  # Ctrl+C is for the parent to act on
                )
                self.connection: Connection[Any, Any] = Connection(ours.detach())
        except OSError as error:
            raise XnavError(f"cannot start a process to index with: {describe(error)}") from None

    def call(self, main: Any, *arguments: Any) -> None:
        self.send((main, arguments))

    def send(self, message: Any) -> None:
        """Send to a child that may have died, which the next `recv` then shows."""
        try:
            self.connection.send_bytes(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        except OSError:
            self._process.kill()

    def kill(self) -> int:
        """End the process, and return its exit status: minus the signal, if one ended it."""
        self._process.kill()
        assert self._process.stdin is not None
        self._process.stdin.close()
        return self._process.wait()


def serve(descriptor: int) -> None:
    _die_with_parent()
    connection: Connection[Any, Any] = Connection(descriptor)
    main, arguments = connection.recv()
    main(connection, *arguments)


def _die_with_parent() -> None:
    """When the parent ends, however it does, standard input closes."""

    def exit_at_end_of_input() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=exit_at_end_of_input, daemon=True).start()
    # That thread cannot run while C code holds the interpreter. Linux then kills the process with SIGIO. macOS and
    # the BSDs discard that signal, so there a worker lasts until the C code returns or its processor time is up.
    if sys.platform == "linux":
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, fcntl.fcntl(0, fcntl.F_GETFL) | os.O_ASYNC)
