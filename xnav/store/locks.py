"""Taking turns with other processes at one job on an index."""

import contextlib
import fcntl
import os
import time
from collections.abc import Callable, Iterator

from xnav.model import XnavError
from xnav.store.files import cache_errors, lock_path

STALLED_SECONDS = 10.0
"""A holder that shows no sign of life for this long is taken to be suspended, and nobody waits for it."""

_POLL_SECONDS = 0.02
_BEATS_PER_STALL = 10


@contextlib.contextmanager
def locked(index_path: str, job: str, while_waiting: Callable[[str], None]) -> Iterator[None]:
    """`while_waiting` is called over and over with the holder's name. A lock is freed however its holder ends."""
    with cache_errors():
        os.makedirs(os.path.dirname(index_path), mode=0o700, exist_ok=True)
        descriptor = os.open(lock_path(index_path, job), os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)
    try:
        _acquire(descriptor, while_waiting)
        with _showing_signs_of_life(descriptor):
            yield
    finally:
        os.close(descriptor)


def _acquire(descriptor: int, while_waiting: Callable[[str], None]) -> None:
    last_beat, silence = b"", 0.0
    while True:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        beat = os.pread(descriptor, 100, 0)
        # Counted in polls, so that the time for which this process itself was suspended is not held against another.
        last_beat, silence = beat, silence + _POLL_SECONDS if beat == last_beat else 0.0
        process_id = beat.partition(b" ")[0].decode("ascii", "ignore")
        holder = f"xnav process {process_id}" if process_id.isdigit() else "another xnav"
        if silence > STALLED_SECONDS:
            raise XnavError(f"{holder} was suspended while it indexed this tree; resume it (fg) or end it")
        while_waiting(holder)
        time.sleep(_POLL_SECONDS)


@contextlib.contextmanager
def _showing_signs_of_life(descriptor: int) -> Iterator[None]:
    """Keep rewriting the lock's file. Unlike a process's state, that can be seen from another container too."""
    import threading  # A warm query takes no lock.

    is_done = threading.Event()

    def beat() -> None:
        with contextlib.suppress(OSError):  # On a full disk the job itself will say so.
            os.pwrite(descriptor, b"%d %d\n" % (os.getpid(), time.monotonic_ns()), 0)

    def keep_beating() -> None:
        while not is_done.wait(STALLED_SECONDS / _BEATS_PER_STALL):
            beat()

    beat()
    thread = threading.Thread(target=keep_beating, name="xnav-lock", daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_done.set()
        thread.join()
