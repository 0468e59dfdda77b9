"""An index as files in the cache: creating, opening and removing it, and naming what went wrong."""

import contextlib
import os
from collections.abc import Callable, Iterator

import apsw

from xnav.model import XnavError
from xnav.store.page_checksums import PAGE_BYTES, SIGNATURE_BYTES, Unsigned, checking_file_system
from xnav.store.page_checksums import Damaged as Damaged
from xnav.workspace.text import describe

DatabaseError = apsw.Error
"""Whatever goes wrong with the index itself, `Damaged` included."""

BUSY_SECONDS = 60.0
_NEARLY_FULL_BYTES = 1 << 20
_COMPANIONS = ("-wal", "-shm", "-journal")
_LOCKS = ("create", "scan", "words", "extract")
_OPTIONS = "PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32768; PRAGMA temp_store=MEMORY; PRAGMA cell_size_check=ON"


class CacheError(Exception):
    """The system refused something in the cache folder. Other `OSError`s, a caller's broken pipe say, are not ours."""


def connect(path: str) -> apsw.Connection:
    """Open an index that exists."""
    connection = _open(path, "mode=rw", is_checked=True)
    try:
        connection.set_busy_timeout(int(BUSY_SECONDS * 1000))
        connection.execute(_OPTIONS)
    except DatabaseError:
        connection.close()
        raise
    return connection


def read_root(path: str) -> bytes:
    """The root that an index of any version was made for. This writes nothing, so the disk may be read-only."""

    def read(*, is_checked: bool) -> bytes:
        with contextlib.closing(_open(path, "mode=ro&immutable=1", is_checked=is_checked)) as connection:
            root = connection.execute("SELECT value FROM meta WHERE key = 'root'").get
        if not isinstance(root, bytes):
            raise Damaged
        return root

    try:
        return read(is_checked=True)
    except Unsigned:
        return read(is_checked=False)


def _open(path: str, parameters: str, *, is_checked: bool) -> apsw.Connection:
    name = os.fsencode(os.path.realpath(path))
    # apsw can hand a layer of ours only those names that are UTF-8.
    is_checked = is_checked and name.decode("utf-8", "ignore").encode() == name
    return apsw.Connection(
        "file:" + "".join(f"%{byte:02x}" for byte in name) + "?" + parameters,
        apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI,
        checking_file_system().name if is_checked else None,
    )


def create(
    path: str, meta: dict[str, bytes], template: str | None = None, adapt: Callable[[bytes], bytes] = bytes
) -> None:
    """Put an empty index in place of any other, or a copy of a `template` with its snapshot adapted.

    Whoever has the old one open goes on reading that.
    """
    from xnav.store.schema import create_tables

    draft = path + ".new"
    with cache_errors():
        _unlink(draft, ("", *_COMPANIONS))
        # SQLite gives its other files the same permissions.
        os.close(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    with contextlib.closing(connect(draft)) as connection:
        connection.pragma("page_size", PAGE_BYTES)
        connection.reserve_bytes("main", SIGNATURE_BYTES)
        connection.pragma("synchronous", "OFF")
        connection.pragma("journal_mode", "MEMORY")
        if template is None:
            create_tables(connection)
        else:
            with contextlib.closing(connect(template)) as source, connection.backup("main", source, "main") as copy:
                copy.step()
            meta = meta | {"snapshot": adapt(connection.execute("SELECT value FROM meta WHERE key = 'snapshot'").get)}
        connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", meta.items())
        connection.pragma("journal_mode", "WAL")
    with cache_errors():
        # The old index goes first: SQLite would apply its log to the new one, or start another beside it.
        _unlink(path, ("", *_COMPANIONS))
        os.replace(draft, path)


def remove(path: str) -> None:
    _unlink(path + ".new", ("", *_COMPANIONS))
    _unlink(path, ("", *_COMPANIONS, *(lock_path("", job) for job in _LOCKS)))


def lock_path(path: str, job: str) -> str:
    return f"{path}.{job}-lock"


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


def is_damage(error: Exception) -> bool:
    """Whether rebuilding the index is the cure."""
    # The statements are fixed, so a plain error means that a table is not what it was.
    return isinstance(error, apsw.CorruptError | apsw.NotADBError | apsw.SQLError)


def is_of_another_format(error: Exception) -> bool:
    return isinstance(error, Unsigned)


def is_closed(error: Exception) -> bool:
    """Whether the index was replaced under a question that had given way to another."""
    return isinstance(error, apsw.ConnectionClosedError)


def unless_busy() -> contextlib.suppress:
    """Around work that can be left undone if another process is writing."""
    return contextlib.suppress(apsw.BusyError)


def explain(path: str, error: Exception) -> XnavError:
    """One line that names the cause of a fault in the cache."""
    folder = os.path.dirname(path)
    if isinstance(error, apsw.BusyError):
        return XnavError(f"another xnav has held {path} for {BUSY_SECONDS:.0f} seconds; is it suspended?")
    if isinstance(error, CacheError):
        cause = str(error)
    elif is_damage(error):
        cause = "even a new one reads back damaged"
    elif isinstance(error, apsw.FullError) or _is_nearly_full(folder):
        cause = "no space left on device"
    elif isinstance(error, apsw.ReadOnlyError | apsw.CantOpenError):
        cause = "permission denied, or a read-only file system"
    else:
        cause = str(error)
    return XnavError(f"cannot keep the index in {folder}: {cause} (XNAV_CACHE chooses another folder)")


@contextlib.contextmanager
def cache_errors() -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise CacheError("not a directory") from None
    except OSError as error:
        raise CacheError(describe(error)) from None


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
