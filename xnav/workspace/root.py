"""Finding the top folder of a tree."""

import os

from xnav.workspace.cache import index_path
from xnav.workspace.settings import SETTINGS_FILE


def find_root(start: str) -> str:
    """The nearest folder upward with settings, else with an index, else the git work tree, else `start`."""
    folders = folders_upward(os.path.realpath(start))
    for is_root in (_has_settings, _has_index, is_work_tree):
        for folder in folders:
            if is_root(folder):
                return folder
    return folders[0]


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


def _has_settings(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, SETTINGS_FILE))


def _has_index(folder: str) -> bool:
    return os.path.isfile(index_path(folder))
