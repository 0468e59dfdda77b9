"""Finding the top folder of a tree."""

import os
import re
from typing import NamedTuple

from xnav.workspace.cache import index_path
from xnav.workspace.settings import SETTINGS_FILE
from xnav.workspace.text import Unreadable, read_text


class Root(NamedTuple):
    path: str
    chosen_by: str
    """What makes this folder the root, in words for `xnav status`."""


def find_root(start: str) -> Root:
    """In a repository the root follows from the disk alone. Outside one, the outermost index also counts."""
    folders = folders_upward(os.path.realpath(start))
    work_tree = next(filter(is_work_tree, folders), None)
    top = work_tree and _superproject_or_self(work_tree)
    marked = next(filter(_has_settings, folders), None)
    if marked and (top is None or len(marked) >= len(top) or _is_indexed_from(marked, top)):
        return Root(marked, f"its {SETTINGS_FILE}")
    if top:
        return Root(top, "the git work tree" if top == work_tree else "the superproject of this git submodule")
    # The nearest index would let one question in a subfolder narrow all later ones.
    if indexed := next(filter(_has_index, reversed(folders)), None):
        return Root(indexed, "the outermost folder that has an index")
    return Root(folders[0], "the current folder")


def needs_consent(root: str) -> bool:
    """Whether crawling `root` is likely an accident: it is, or holds, the home folder and was never set up."""
    root = os.path.realpath(root)
    holds_home = root in folders_upward(os.path.realpath(os.path.expanduser("~")))
    return holds_home and not _has_settings(root) and not _has_index(root)


def is_work_tree(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def folders_upward(folder: str) -> list[str]:
    """An absolute folder and all those that hold it, nearest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _superproject_or_self(work_tree: str) -> str:
    """Reads `.gitmodules`, since git may be missing or may refuse a tree that has another owner."""
    outer = next(filter(is_work_tree, folders_upward(work_tree)[1:]), None)
    if outer is None:
        return work_tree
    try:
        modules = os.fsdecode(read_text(outer, ".gitmodules"))
    except Unreadable:
        return work_tree
    path = re.escape(os.path.relpath(work_tree, outer))
    is_submodule = re.search(rf'(?m)^[ \t]*(?i:path)[ \t]*=[ \t]*"?(?:\./)?{path}/?"?[ \t]*(?:[#;]|$)', modules)
    return _superproject_or_self(outer) if is_submodule else work_tree


def _is_indexed_from(root: str, work_tree: str) -> bool:
    """Settings above a repository gather several clones into one tree, unless that tree leaves the repository out."""
    from xnav.workspace.discovery import reaches

    return reaches(root, os.path.relpath(work_tree, root) + "/")


def _has_settings(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, SETTINGS_FILE))


def _has_index(folder: str) -> bool:
    return os.path.isfile(index_path(folder))
