"""Which files of a work tree git tracks or ignores."""

import os

from xnav.model import XnavError
from xnav.workspace.git.process import run_git


def tracked_files(root: str) -> list[str]:
    """The files under `root` that git tracks, in submodules too."""
    return run_git(root, "ls-files", "-z", "--cached", "--recurse-submodules").split("\0")[:-1]


def personal_ignore_file(work_tree: str) -> tuple[str, list[str]]:
    """The user's own list of what to ignore in every repository, and the files that may choose another."""
    folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    try:
        chosen = run_git(work_tree, "config", "--global", "--includes", "--path", "core.excludesFile").rstrip("\n")
    except XnavError:
        chosen = os.path.join(folder, "ignore")
    return os.path.join(work_tree, chosen), [os.path.expanduser("~/.gitconfig"), os.path.join(folder, "config")]
