"""Finding the files that describe a build."""

import os
import posixpath
from collections.abc import Callable

from xnav.workspace.file_kinds import file_kind, is_source

NO_BUILD = "none"
DATABASE_NAME = "compile_commands.json"
FLAGS_NAME = "compile_flags.txt"
CONFIGURATION_NAME = ".config"
USUAL_FOLDERS = ("", "build")


def tree_path(root: str, path: str) -> str:
    """A path from the root if it lies in the tree, and else an absolute one."""
    path = posixpath.normpath(posixpath.join(root, path))
    return path[len(root) :].lstrip("/") if is_within(path, root) else path


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def may_be_header(path: str) -> bool:
    """For a file outside the index. The standard C++ headers, and Qt's, have no extension."""
    return (file_kind(path) == "c" and not is_source(path)) or (file_kind(path) == "bare" and "/include/" in path)


def build_files(path: str, is_file: Callable[[str], bool]) -> list[str]:
    """The file that a path names, or what a folder holds: a database or else a list of flags, and a configuration."""
    if is_file(path):
        return [path]
    inside = (posixpath.join(path, name) for name in (DATABASE_NAME, FLAGS_NAME, CONFIGURATION_NAME))
    database, flags, configuration = map(posixpath.normpath, inside)
    return list(filter(is_file, (database if is_file(database) else flags, configuration)))


def files_in_force(path: str, is_file: Callable[[str], bool]) -> list[str]:
    """Those that the options' path names, or with no path those of the first usual folder that holds any.

    As in clangd, a list of flags alone is the last resort.
    """
    if path:
        return [] if path == NO_BUILD else build_files(path, is_file)
    found = filter(None, (build_files(folder, is_file) for folder in USUAL_FOLDERS if not is_file(folder)))
    return min(found, key=lambda files: files == [FLAGS_NAME], default=[])


def build_files_to_offer(root: str, is_file: Callable[[str], bool]) -> list[str]:
    """Those in the root, in its folders, and in the folders of `build` and `out`."""
    folders = [""]
    for parent in ("", "build", "out", "out/build"):
        try:
            with os.scandir(os.path.join(root, parent)) as entries:
                folders += sorted(posixpath.join(parent, entry.name) for entry in entries if entry.is_dir())
        except OSError:
            continue
    return [path for folder in folders for path in build_files(folder, is_file)]


def is_database(root: str, path: str) -> bool:
    """A database is known by its name or by its first character. Anything else is taken for a configuration."""
    full = os.path.join(root, path)
    if path.endswith(".json") or not os.path.isfile(full):
        return path.endswith(".json")
    try:
        with open(full, "rb") as file:
            return file.read(200).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
    except OSError:
        return False
