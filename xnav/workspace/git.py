"""The only calls to git. A repository's own configuration can name programs to run, and none of them is run."""

import os
from typing import NamedTuple

from xnav.model import XnavError
from xnav.workspace.text import describe

TIMEOUT_SECONDS = 300


class BlameLine(NamedTuple):
    commit: str
    """The full hash, or empty for a line that is not committed."""
    author: str
    time: int
    """When it was written, in seconds since 1970."""
    summary: str


def blame(root: str, path: str) -> list[BlameLine]:
    """Who last changed each line of a file as it is on disk."""
    output = _git(root, "blame", "--porcelain", "--no-textconv", "--", path, overrides=_without_filters(root))
    lines: list[BlameLine] = []
    commits: dict[str, dict[str, str]] = {}
    commit = None
    for line in output.split("\n")[:-1]:
        key, _, value = line.partition(" ")
        if commit is None:
            commit = key
            commits.setdefault(commit, {})
        elif line.startswith("\t"):
            about = commits[commit]
            shown = commit if commit.strip("0") else ""
            written = int(about.get("author-time", 0))
            lines.append(BlameLine(shown, about.get("author", ""), written, about.get("summary", "") if shown else ""))
            commit = None
        else:
            commits[commit][key] = value
    return lines


def files_with_commit_word(root: str, word: str) -> set[str]:
    """The files touched by a commit whose message has `word`. Case matters only if it has a capital."""
    literal = "".join("\\" + letter if letter in r".*+?[\(){|^$" else letter for letter in word.replace("\n", " "))
    options = ["--extended-regexp", f"--grep=(^|[^[:alnum:]_]){literal}($|[^[:alnum:]_])"]
    if word == word.lower():
        options.append("--regexp-ignore-case")
    options += ["--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-notes", "--root"]
    output = _git(root, "log", *options, "--format=", "--name-only", "--relative", "-z")
    return set(output.split("\0")) - {""}


def tracked_files(root: str) -> list[str]:
    """The files under `root` that git tracks, in submodules too."""
    return _git(root, "ls-files", "-z", "--cached", "--recurse-submodules").split("\0")[:-1]


def personal_ignore_file(work_tree: str) -> tuple[str, list[str]]:
    """The user's own list of what to ignore in every repository, and the files that may choose another."""
    folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    try:
        chosen = _git(work_tree, "config", "--global", "--includes", "--path", "core.excludesFile").rstrip("\n")
    except XnavError:
        chosen = os.path.join(folder, "ignore")
    return os.path.join(work_tree, chosen), [os.path.expanduser("~/.gitconfig"), os.path.join(folder, "config")]


def _without_filters(root: str) -> list[str]:
    """Settings that switch off every clean filter, through which blame would pass the file on disk."""
    keys = _git(root, "config", "--list", "--name-only", "-z").split("\0")
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    if any("=" in driver for driver in drivers):
        raise XnavError("git: this repository has a filter that cannot be switched off")
    return [f"{driver}.{setting}" for driver in drivers for setting in ("clean=", "process=", "required=false")]


def _git(root: str, *arguments: str, overrides: list[str] | None = None) -> str:
    import subprocess

    command = ["git", "-C", root, "--no-pager", "--no-optional-locks", "--literal-pathspecs"]
    for setting in ("core.fsmonitor=", f"core.hooksPath={os.devnull}", *(overrides or ())):
        command += ["-c", setting]
    # Inside a hook, git's variables describe another repository.
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # A partial clone fetches what it lacks, through a transport that its configuration chooses.
    environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
    try:
        done = subprocess.run(
            [*command, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=TIMEOUT_SECONDS,
        )
    except FileNotFoundError:
        raise XnavError("git is not installed") from None
    except OSError as error:
        raise XnavError(f"git: {describe(error)}") from None
    except subprocess.TimeoutExpired:
        raise XnavError(f"git gave no answer within {TIMEOUT_SECONDS} seconds") from None
    except ValueError:
        raise XnavError("git cannot be asked about text that holds a NUL") from None
    if done.returncode:
        complaint = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        raise XnavError(f"git: {complaint or f'failed with status {done.returncode}'}")
    return os.fsdecode(done.stdout)


_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG")
