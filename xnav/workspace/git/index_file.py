"""Which index a repository has in force. `git commit -a` and `git commit PATH` give a hook a temporary one."""

import os

from xnav.model import XnavError
from xnav.workspace.git.process import run_git
from xnav.workspace.root import folders_upward, is_work_tree


def index_in_force(repository: str) -> str:
    """The file that `GIT_INDEX_FILE` names, if that is this repository's. Empty for the repository's usual index."""
    named = os.environ.get("GIT_INDEX_FILE")
    if not named:
        return ""
    try:
        here = os.getcwd()
    except OSError:
        here = os.sep
    # git reads a relative name from the top of the work tree, wherever in that tree it was started.
    top = next(filter(is_work_tree, folders_upward(here)), here)
    path = os.path.join(top, named)
    folder = os.path.dirname(path)
    if not os.path.isdir(folder):
        return ""  # The hook has gone into a submodule, where `.git/index` names nothing.
    try:
        # A file inside a git folder is that repository's. Any other is meant for the repository that git would find.
        is_git_folder = os.path.isfile(os.path.join(folder, "HEAD"))
        owner = folder if is_git_folder else os.environ.get("GIT_DIR") or _git_folder(top)
        return path if os.path.samefile(owner, _git_folder(repository)) else ""
    except (OSError, XnavError):
        return ""


def _git_folder(repository: str) -> str:
    return run_git(repository, "rev-parse", "--absolute-git-dir").removesuffix("\n")
