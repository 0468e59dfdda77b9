"""Which files of a work tree git tracks or ignores."""

import os
from typing import NamedTuple

from xnav.model import XnavError
from xnav.workspace.git.process import run_git

_CONFIGURATION_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class IgnoreConfiguration(NamedTuple):
    excludes_file: str
    """The user's own list of what to ignore, which need not exist."""
    ignore_case: bool
    configuration_files: list[str]
    """The files that say so, or could say otherwise."""


def tracked_files(root: str) -> list[str]:
    """The files under `root` that git tracks, in submodules too."""
    return run_git(root, "ls-files", "-z", "--cached", "--recurse-submodules").split("\0")[:-1]


def ignore_configuration(work_tree: str) -> IgnoreConfiguration:
    """What the system's, the user's and the repository's configuration say together. With no git, the defaults."""
    user_folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    excludes_file, ignore_case = os.path.join(user_folder, "ignore"), False
    files = {
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        os.path.join(user_folder, "config"),
    }
    try:
        fields = run_git(work_tree, "config", "--list", "--includes", "--show-origin", "-z").split("\0")
    except XnavError:
        fields = []
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = setting.partition("\n")
        if key == "core.excludesfile":
            excludes_file = os.path.expanduser(value)
        elif key == "core.ignorecase":
            ignore_case = not has_value or value.lower() not in ("", "0", "false", "no", "off")
        if origin.startswith("file:"):
            path = os.path.join(work_tree, origin.removeprefix("file:"))
            files.add(path)
            if key.startswith("include") and key.endswith(".path"):
                files.add(os.path.join(os.path.dirname(path), os.path.expanduser(value)))
    return IgnoreConfiguration(os.path.join(work_tree, excludes_file), ignore_case, sorted(files))


def configuration_environment() -> tuple[str, ...]:
    """The values of the variables that choose git's configuration files."""
    return tuple(os.environ.get(name, "") for name in _CONFIGURATION_VARIABLES)
