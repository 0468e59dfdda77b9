"""Completing an index in other processes, where the work cannot hold up an interface through the GIL."""

import contextlib
import os
import select
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from xnav.faults import contain
from xnav.indexing.index import Index
from xnav.indexing.opening import format_version
from xnav.model import Cancelled, Progress, XnavError
from xnav.processes.child import Child
from xnav.workspace.file_source import FileSource

_WORKER_NICE = 16
_NICE = 3  # only a little: this process takes the write lock, and a question may be waiting for that


class Background:
    """The callbacks are called from a thread of this job's own."""

    def __init__(
        self, complete: Any, *arguments: Any, on_progress: Callable[[Progress], None], on_notice: Callable[[str], None]
    ) -> None:
        self.on_progress = on_progress
        self._on_notice = on_notice
        self._is_stopped = False
        self._child = Child()
        self._child.call(_main, format_version(), complete, arguments)
        self._thread = threading.Thread(target=self._listen, name="xnav-index", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        # The thread ends by itself. Waiting for it could deadlock with a callback that waits for the caller.
        self._is_stopped = True
        self._child.kill()

    def _listen(self) -> None:
        with self._child.connection as connection, contextlib.suppress(EOFError, OSError, Cancelled):
            try:
                while (message := connection.recv()) is not None and not self._is_stopped:
                    if isinstance(message, Progress):
                        self.on_progress(message)
                    else:
                        self._on_notice(message)
            except EOFError:
                if not self._is_stopped:
                    self._on_notice("indexing in the background stopped early; `xnav index` finishes it")
            finally:
                self._child.kill()


def complete_in_background(
    source: FileSource, jobs: int, on_progress: Callable[[Progress], None], on_notice: Callable[[str], None]
) -> None:
    def report(progress: Progress) -> None:
        if progress.phase == "extract" and progress.done < progress.total:
            on_progress(progress)

    with contextlib.closing(Index(source, jobs=jobs, on_progress=report, on_notice=on_notice)) as index:
        index.recovering(lambda: index.complete(nice=_WORKER_NICE))
        count = len(index.paths())
    on_progress(Progress("extract", count, count))


def _main(connection: "Connection[Any, Any]", parent: bytes, complete: Any, arguments: tuple[Any, ...]) -> None:
    def report(progress: Progress) -> None:
        # A suspended navigator reads nothing. Waiting for it would keep the index locked against other commands.
        if progress.done == progress.total or select.select([], [connection], [], 0)[1]:
            connection.send(progress)

    os.nice(_NICE)
    try:
        if parent != format_version():
            raise XnavError("xnav was updated while it ran; start it again to finish the index")
        complete(*arguments, report, connection.send)
    except XnavError as error:
        connection.send(str(error))
    except Exception as error:
        connection.send(f"indexing in the background stopped: {contain(error)}")
    connection.send(None)
