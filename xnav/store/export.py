"""Writing the database of `xnav export`. docs/commands.md describes its tables."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

import sqlite_utils

from xnav.model import XnavError

APPLICATION_ID = b"xnav"
"""SQLite keeps these four bytes in a file's header, where they tell an earlier export from any other file."""
SCHEMA_VERSION = 1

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
    _check_replaceable(path)
    draft = f"{os.path.realpath(path)}.{os.getpid()}.part"
    try:
        os.close(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666))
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
        os.replace(draft, os.path.realpath(path))
    except OSError as error:
        raise XnavError(f"cannot write {path}: {error.strerror}") from error
    except sqlite3.Error as error:
        raise XnavError(f"cannot write {path}: {error}") from error
    finally:
        with suppress(OSError):
            os.remove(draft)


def _check_replaceable(path: str) -> None:
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise XnavError(f"{path}: not a file")
    with open(path, "rb") as file:
        header = file.read(_APPLICATION_ID_OFFSET + len(APPLICATION_ID))
    if header and header[_APPLICATION_ID_OFFSET:] != APPLICATION_ID:
        raise XnavError(f"{path}: exists and is not an export of xnav's; remove it, or name another file")


def _storable(value: object) -> object:
    """SQLite takes no text that is not UTF-8."""
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return value
