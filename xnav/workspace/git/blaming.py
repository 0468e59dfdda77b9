"""Who last changed each line of a file."""

from typing import NamedTuple

from xnav.workspace.git.process import run_git, without_filters


class BlameLine(NamedTuple):
    commit: str
    """The full hash, or empty for a line that is not committed."""
    author: str
    time: int
    """When it was written, in seconds since 1970."""
    summary: str


def blame(root: str, path: str) -> list[BlameLine]:
    """Who last changed each line of a file as it is on disk."""
    output = run_git(root, "blame", "--porcelain", "--no-textconv", "--", path, overrides=without_filters(root))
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
