"""Opening the index of a tree, and replacing one that cannot be used."""

import os
import zlib
from functools import cache

import xnav
from xnav.indexing.progress import Reporter
from xnav.model import XnavError
from xnav.store import files, locks
from xnav.store.database import Database
from xnav.workspace.file_source import FileSource

DAMAGED = "the index was damaged; rebuilding it"
OUTDATED = "the index was made by another version of xnav; rebuilding it"

_FRONT_ENDS = ("cli", "editors", "presentation", "tui", "__pycache__")


def open_database(source: FileSource, path: str, reporter: Reporter, *, reopening: bool) -> Database:
    """With `reopening`, another version's index is newer than this process, and is left alone."""
    root = source.root
    while True:
        identity = files.identity(path)
        notice = ""
        if identity is None:
            from xnav.indexing.siblings import copy_sibling

            if copy_sibling(source, path, reporter):
                continue
        else:
            try:
                database = Database(path)
                try:
                    if database.get("root") == os.fsencode(root) and is_of_this_version(database):
                        return database
                except files.DatabaseError:
                    database.close()
                    raise
                database.close()
                if reopening:
                    raise XnavError("another version of xnav has rebuilt the index; start this one again")
                notice = OUTDATED
            except files.DatabaseError as error:
                if not files.is_damage(error) and files.identity(path) == identity:
                    raise
                notice = OUTDATED if files.is_of_another_format(error) else DAMAGED
        replace_database(root, path, identity, reporter, notice)


def replace_database(root: str, path: str, identity: int | None, reporter: Reporter, notice: str = "") -> None:
    """Put an empty index in place of the one with this identity, unless another process just has."""
    with locks.locked(path, "create", reporter.waiting()):
        if files.identity(path) == identity:
            if notice:
                reporter.notice(notice)
            meta = {"format": format_version(), "installation": _installation(), "root": os.fsencode(root)}
            files.create(path, meta)


def is_of_this_version(database: Database) -> bool:
    """Reading all of xnav's source would take a tenth of a warm query, so its stamps are compared first."""
    if database.get("installation") == _installation():
        return True
    if is_same := database.get("format") == format_version():
        database.put_if_free({"installation": _installation()})
    return is_same


@cache
def format_version() -> bytes:
    """Identifies the code that fills an index. It follows the source, so nobody has to remember to raise it."""
    checksum = 0
    for entry in sorted(_source_files(), key=lambda entry: entry.path):
        with open(entry, "rb", buffering=0) as file:
            checksum = zlib.crc32(file.read(), checksum)
    return f"{xnav.__version__} {checksum:08x}".encode()


@cache
def _installation() -> bytes:
    return b"%d" % sum(hash((entry.inode(), entry.stat().st_ctime_ns)) for entry in _source_files())


def _source_files() -> "list[os.DirEntry[str]]":
    found, folders = [], [os.path.dirname(xnav.__file__)]
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.name.endswith((".py", ".h", ".hpp")):
                found.append(entry)
            elif entry.name not in _FRONT_ENDS and entry.is_dir():
                folders.append(entry.path)
    return found
