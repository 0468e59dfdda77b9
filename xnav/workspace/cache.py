"""Where the index of a tree is kept, and where the user's own data is."""

import os
import zlib

INDEX_SUFFIX = ".sqlite"


def cache_folder() -> str:
    if chosen := os.environ.get("XNAV_CACHE"):
        return os.path.abspath(chosen)
    return _xdg_folder("XDG_CACHE_HOME", "~/.cache")


def data_folder() -> str:
    """For what the user would miss: bookmarks, history and remembered build options."""
    return _xdg_folder("XDG_DATA_HOME", "~/.local/share")


def is_index_name(name: str) -> bool:
    """Whether `index_path` could give this file name. The cache folder may hold other programs' files."""
    checksum = name.removesuffix(INDEX_SUFFIX).rpartition("-")[2]
    return name.endswith(INDEX_SUFFIX) and len(checksum) == 16 and not checksum.strip("0123456789abcdef")


def index_path(root: str, with_folders: tuple[str, ...] = ()) -> str:
    """The index file for a root, which need not exist yet.

    Each set of added folders has its own, so that a navigator with an SDK and an editor without can run together.
    """
    real = os.fsencode(os.path.realpath(root))
    name = os.path.basename(real)[:40].decode("ascii", "ignore")
    label = "".join(letter for letter in name if letter.isalnum() or letter == "_") or "tree"
    key = b"\0".join([real, *map(os.fsencode, with_folders)])
    return os.path.join(cache_folder(), f"{label}-{zlib.crc32(key):08x}{zlib.adler32(key):08x}{INDEX_SUFFIX}")


def text_index_path(index: str) -> str:
    """The file that holds the words of a tree's other text files, beside its index."""
    return index + ".text"


def _xdg_folder(variable: str, default: str) -> str:
    # Not platformdirs: importing it would add a fifth to the time of a warm query.
    base = os.environ.get(variable, "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(default), "xnav")
