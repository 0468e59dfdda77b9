"""An index as files in the cache: creating, opening, locking and removing it, and naming what went wrong."""

import contextlib
import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator

from xnav.model import XnavError
from xnav.workspace.text import describe

BUSY_SECONDS = 60.0
_LOCK_POLL_SECONDS = 0.02
_NEARLY_FULL_BYTES = 1 << 20
_COMPANIONS = ("-wal", "-shm", "-journal")
_LOCKS = ("create", "scan", "extract")
_OPTIONS = "PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32768; PRAGMA temp_store=MEMORY; PRAGMA cell_size_check=ON"


class Damaged(Exception):
    """The index fails a check of xnav's own."""


class CacheError(Exception):
    """The system refused something in the cache folder. Other `OSError`s, a caller's broken pipe say, are not ours."""


def connect(path: str) -> sqlite3.Connection:
    """Open an index that exists."""
    escaped = "".join(f"%{byte:02x}" for byte in os.fsencode(path))
    connection = sqlite3.connect(
        f"file:{escaped}?mode=rw", uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        connection.executescript(_OPTIONS)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def create(path: str, meta: dict[str, bytes]) -> None:
    """Put an empty index in place of any other. Whoever has the old one open goes on reading that."""
    from xnav.store.schema import create_tables

    draft = path + ".new"
    with _in_cache():
        _unlink(draft, ("", *_COMPANIONS))
        # SQLite gives its other files the same permissions.
        os.close(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    with contextlib.closing(connect(draft)) as connection:
        connection.executescript("PRAGMA synchronous=OFF; PRAGMA journal_mode=MEMORY")
        create_tables(connection)
        connection.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
        connection.execute("PRAGMA journal_mode=WAL")
    with _in_cache():
        # The old index goes first: SQLite would apply its log to the new one, or start another beside it.
        _unlink(path, ("", *_COMPANIONS))
        os.replace(draft, path)


def remove(path: str) -> None:
    _unlink(path + ".new", ("", *_COMPANIONS))
    _unlink(path, ("", *_COMPANIONS, *(f".{name}-lock" for name in _LOCKS)))


def size_on_disk(path: str) -> int:
    total = 0
    for suffix in ("", "-wal"):
        with contextlib.suppress(OSError):
            total += os.path.getsize(path + suffix)
    return total


def identity(path: str) -> int | None:
    """A number that changes when the index is replaced, or None if there is none."""
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


@contextlib.contextmanager
def locked(path: str, name: str, while_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Take turns with other processes at one job. The system frees the lock however its holder ends."""
    with _in_cache():
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        descriptor = os.open(f"{path}.{name}-lock", os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                while_waiting()
                time.sleep(_LOCK_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


def is_damage(error: Exception) -> bool:
    """Whether rebuilding the index is the cure."""
    if isinstance(error, Damaged) or (isinstance(error, sqlite3.OperationalError) and not _code(error)):
        return True  # the second is text that is not UTF-8
    # The statements are fixed, so a plain error means that a table is not what it was.
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def is_busy(error: Exception) -> bool:
    return _code(error) == sqlite3.SQLITE_BUSY


def explain(path: str, error: Exception) -> XnavError:
    """One line that names the cause of a fault in the cache."""
    folder = os.path.dirname(path)
    if is_busy(error):
        return XnavError(f"another xnav has held {path} for {BUSY_SECONDS:.0f} seconds; is it suspended?")
    if isinstance(error, CacheError):
        cause = str(error)
    elif is_damage(error):
        cause = "even a new one reads back damaged"
    elif _code(error) == sqlite3.SQLITE_FULL or _is_nearly_full(folder):
        cause = "no space left on device"
    elif _code(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
        cause = "permission denied, or a read-only file system"
    else:
        cause = str(error)
    return XnavError(f"cannot keep the index in {folder}: {cause} (XNAV_CACHE chooses another folder)")


@contextlib.contextmanager
def _in_cache() -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise CacheError("not a directory") from None
    except OSError as error:
        raise CacheError(describe(error)) from None


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _is_nearly_full(folder: str) -> bool:
    try:
        space = os.statvfs(folder)
    except OSError:
        return False
    return space.f_bavail * space.f_frsize < _NEARLY_FULL_BYTES


def _unlink(path: str, suffixes: tuple[str, ...]) -> None:
    for suffix in suffixes:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path + suffix)
