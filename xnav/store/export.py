"""Writing the database of `xnav export`. docs/commands.md describes its tables."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

import sqlite_utils

from xnav.model import XnavError

APPLICATION_ID = b"xnav"
"""SQLite keeps these four bytes in a file's header, where they tell an earlier export from any other file."""
SCHEMA_VERSION = 1
LOCK_SECONDS = 5.0
"""How long to wait for a program that is in the middle of reading or writing an earlier export."""

_APPLICATION_ID_OFFSET = 68
_CALLS = """
    SELECT refs.caller_id, caller.qualified AS caller, refs.symbol_id AS callee_id, callee.qualified AS callee,
        files.path, refs.line, refs.exact
    FROM refs
    JOIN symbols AS callee ON callee.id = refs.symbol_id
    JOIN files ON files.id = refs.file_id
    LEFT JOIN symbols AS caller ON caller.id = refs.caller_id
    WHERE refs.role = 'call'
"""


class FileRecord(NamedTuple):
    id: int
    path: str


class SymbolRecord(NamedTuple):
    id: int
    name: str
    qualified: str
    kind: str
    file_id: int
    line: int


class ReferenceRecord(NamedTuple):
    symbol_id: int
    file_id: int
    line: int
    column: int
    role: str
    exact: int
    caller_id: int | None


Record = FileRecord | SymbolRecord | ReferenceRecord

_TABLES: dict[type[Record], str] = {FileRecord: "files", SymbolRecord: "symbols", ReferenceRecord: "refs"}
_FOREIGN_KEYS = {"file_id": "files", "symbol_id": "symbols", "caller_id": "symbols"}


class Export:
    def __init__(self, database: sqlite_utils.Database) -> None:
        self._database = database
        for record, table in _TABLES.items():
            columns = {name: str if hint is str else int for name, hint in record.__annotations__.items()}
            foreign_keys = [(name, _FOREIGN_KEYS[name], "id") for name in columns if name in _FOREIGN_KEYS]
            database.create_table(table, columns, pk="id" if "id" in columns else None, foreign_keys=foreign_keys)

    def add(self, kind: type[Record], records: Iterable[Record]) -> None:
        rows = (dict(zip(kind._fields, map(_storable, record), strict=True)) for record in records)
        self._database.table(_TABLES[kind]).insert_all(rows)


@contextmanager
def exporting(path: str) -> Iterator[Export]:
    """The file appears only once it is whole, and replaces nothing but an earlier export."""
    destination = os.path.realpath(path)
    draft = f"{destination}.{os.getpid()}.part"
    try:
        _check_replaceable(path)
        _remove_abandoned_drafts(destination)
        # The draft of a new file becomes that file. Any other is only copied, into a file that may be private.
        os.close(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600 if os.path.exists(path) else 0o666))
        with closing(sqlite_utils.Database(draft, execute_plugins=False)) as database:
            database.execute("PRAGMA journal_mode = OFF")
            database.execute("PRAGMA synchronous = OFF")
            database.execute(f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}")
            database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            yield Export(database)
            database.index_foreign_keys()
            database.table("symbols").create_index(["qualified"])
            database.table("symbols").create_index(["name"])
            database.create_view("calls", _CALLS)
        _check_replaceable(path)
        (_copy if os.path.exists(destination) else _move)(draft, destination)
    except OSError as error:
        raise XnavError(f"cannot write {path}: {error.strerror}") from error
    except sqlite3.Error as error:
        raise XnavError(f"cannot write {path}: {error}") from error
    finally:
        with suppress(OSError):
            os.remove(draft)


def _copy(draft: str, destination: str) -> None:
    """A program may have the file open, so only SQLite can replace its contents: in one transaction, under its locks.

    The file also keeps its mode, its owner and its links.
    """

    def stop_if_locked(status: int, _remaining: int, _total: int) -> None:
        # Python would try again for ever.
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise sqlite3.OperationalError("database is locked")

    with closing(sqlite3.connect(draft)) as source, closing(sqlite3.connect(destination, LOCK_SECONDS)) as target:
        source.backup(target, progress=stop_if_locked)


def _move(draft: str, destination: str) -> None:
    # SQLite would apply the journal of a removed database to the next file of that name.
    for suffix in ("-wal", "-shm", "-journal"):
        with suppress(FileNotFoundError):
            os.remove(destination + suffix)
    os.replace(draft, destination)


def _check_replaceable(path: str) -> None:
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise XnavError(f"{path}: not a file")
    if not _is_export_or_empty(path):
        raise XnavError(f"{path}: exists and is not an export of xnav's; remove it, or name another file")
    try:
        additions = _additions(path)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise XnavError(f"{path}: {error}; remove it, or name another file") from error
    if additions:
        raise XnavError(f"{path}: a new export would lose its {', '.join(additions)}; remove it, or name another file")


def _is_export_or_empty(path: str) -> bool:
    with open(path, "rb") as file:
        header = file.read(_APPLICATION_ID_OFFSET + len(APPLICATION_ID))
    return not header or header[_APPLICATION_ID_OFFSET:] == APPLICATION_ID


def _additions(path: str) -> list[str]:
    """What a user has added to an export. An index does not count, as it holds nothing of its own."""
    with closing(sqlite3.connect(os.path.realpath(path), LOCK_SECONDS)) as database:
        named = database.execute("SELECT type, name FROM sqlite_master WHERE type != 'index'").fetchall()
        own_names = (*_TABLES.values(), "calls")
        found = [f"{kind} {name}" for kind, name in named if name not in own_names and not name.startswith("sqlite_")]
        for record, table in _TABLES.items():
            columns = database.execute("SELECT name FROM pragma_table_info(?)", [table])
            found += [f"column {table}.{name}" for (name,) in columns if name not in record._fields]
    return found


def _remove_abandoned_drafts(destination: str) -> None:
    """A process that was killed outright could not remove its own."""
    folder, name = os.path.split(destination)
    for sibling in os.listdir(folder) if os.access(folder, os.R_OK) else ():
        draft = re.fullmatch(rf"{re.escape(name)}\.([0-9]{{1,9}})\.part", sibling)
        if draft and not _is_another_process(int(draft[1])):
            with suppress(OSError):
                if _is_export_or_empty(path := os.path.join(folder, sibling)):
                    os.remove(path)


def _is_another_process(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    # In a container, each run may have the same id.
    return process_id != os.getpid()


def _storable(value: object) -> object:
    """SQLite takes no text that is not UTF-8."""
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return value
