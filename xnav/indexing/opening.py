"""Opening the index of a tree, and replacing one that cannot be used."""

import os
import zlib
from functools import cache

import xnav
from xnav.indexing.progress import Reporter
from xnav.model import XnavError
from xnav.store import files, locks
from xnav.store.database import Database

DAMAGED = "the index was damaged; rebuilding it"
OUTDATED = "the index was made by another version of xnav; rebuilding it"


def open_database(root: str, path: str, reporter: Reporter, *, reopening: bool) -> Database:
    """With `reopening`, another version's index is newer than this process, and is left alone."""
    while True:
        identity = files.identity(path)
        notice = ""
        if identity is not None:
            try:
                database = Database(path)
                try:
                    if (database.get("maker"), database.get("root")) == (maker(), os.fsencode(root)):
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
            files.create(path, {"maker": maker(), "root": os.fsencode(root)})


@cache
def maker() -> bytes:
    """What identifies the code that fills an index. It follows the source, so nobody has to remember to raise it."""
    package = os.path.dirname(xnav.__file__)
    checksum = 0
    for layer in ("workspace", "languages", "store", "indexing"):
        for folder, _, names in sorted(os.walk(os.path.join(package, layer))):
            for name in sorted(names) if "resolve" not in folder.removeprefix(package) else ():
                if name.endswith((".py", ".h", ".hpp")) and not name.startswith(("highlight", "userdata")):
                    with open(os.path.join(folder, name), "rb", buffering=0) as file:
                        checksum = zlib.crc32(file.read(), checksum)
    return f"{xnav.__version__} {checksum:08x}".encode()
