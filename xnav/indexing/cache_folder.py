"""The indexes in the cache folder, for listing and removing."""

import contextlib
import os
from typing import NamedTuple

from xnav.model import XnavError
from xnav.store import files
from xnav.workspace.cache import cache_folder, is_index_name, text_index_path
from xnav.workspace.text import describe


class CachedIndex(NamedTuple):
    root: str
    """Empty if the index is too damaged to say."""
    path: str
    size: int
    modified: float

    @property
    def is_orphan(self) -> bool:
        """Whether its tree is gone."""
        return not os.path.isdir(self.root)


def list_indexes() -> list[CachedIndex]:
    folder = cache_folder()
    try:
        paths = [os.path.join(folder, name) for name in os.listdir(folder) if is_index_name(name)]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise XnavError(f"{folder}: {describe(error)}") from None
    found = []
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            found.append(CachedIndex(_root_of(path), path, index_bytes(path), os.path.getmtime(path)))
    return sorted(found)


def remove_index(index: CachedIndex | str) -> None:
    """Remove an index, given as listed or by the path of its file."""
    path = index if isinstance(index, str) else index.path
    if not is_index_name(os.path.basename(path)):
        raise XnavError(f"{path}: not an index of xnav's")
    try:
        files.remove(text_index_path(path))
        files.remove(path)
    except OSError as error:
        raise XnavError(f"{path}: {describe(error)}") from None


def index_bytes(path: str) -> int:
    """With the words of the tree's text files, which are kept beside it."""
    return files.size_on_disk(path) + files.size_on_disk(text_index_path(path))


def _root_of(path: str) -> str:
    try:
        return os.fsdecode(files.read_root(path))
    except files.DatabaseError:
        return ""
