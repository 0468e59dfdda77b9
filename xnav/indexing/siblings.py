"""Starting the index of a new work tree, clone or copy from that of a tree with mostly the same files."""

import contextlib
import os

from xnav.indexing.cache_folder import list_indexes
from xnav.indexing.opening import is_of_this_version
from xnav.indexing.progress import Reporter
from xnav.indexing.snapshot import pack, unpack
from xnav.model import XnavError
from xnav.store import files, locks
from xnav.store.database import Database, deserialised
from xnav.workspace.cache import text_index_path
from xnav.workspace.file_source import FileSource

SAMPLED_FILES = 32
LEAST_SHARED = 0.75
"""Another tree is a sibling if this share of a sample of its files has the same paths here."""


def copy_sibling(source: FileSource, path: str, reporter: Reporter) -> bool:
    """Returns whether the tree has an index now. The next update reads each file, and scans only those that differ."""
    try:
        others = [each.path if source.group == "code" else text_index_path(each.path) for each in list_indexes()]
    except XnavError:
        return False
    likeness = {other: _likeness(source.root, other) for other in others}
    sibling = max(likeness, key=likeness.__getitem__, default=None)
    if sibling is None or likeness[sibling][0] < LEAST_SHARED:
        return False
    # A sibling that cannot be read is no fault of this tree's, which then starts from nothing.
    with locks.locked(path, "create", reporter.waiting()), contextlib.suppress(files.DatabaseError):
        if files.identity(path) is None:
            files.create(path, {"root": os.fsencode(source.root)}, template=sibling, adapt=_without_listing)
    return files.identity(path) is not None


def sample_of(paths: list[str]) -> list[str]:
    """What other trees compare themselves with. A tiny tree is quicker to index than to copy."""
    return paths[1 :: len(paths) // SAMPLED_FILES] if len(paths) > SAMPLED_FILES else []


def _likeness(root: str, index_path: str) -> tuple[float, int]:
    """The share of the sampled files that are here, and how many files have facts."""
    with contextlib.suppress(files.DatabaseError), contextlib.closing(Database(index_path)) as database:
        sample = deserialised(stored) if (stored := database.get("sample")) else []
        shared = sum(os.path.lexists(os.path.join(root, path)) for path in sample) / (len(sample) or 1)
        if shared >= LEAST_SHARED and is_of_this_version(database):
            return shared, database.count_facts()
    return 0, 0


def _without_listing(snapshot: bytes) -> bytes:
    """The list of files rests on the other tree's git folder too, so it is made to fail its check."""
    unpacked = unpack(snapshot)
    return pack(unpacked._replace(listing=unpacked.listing._replace(name_encoding="")))
