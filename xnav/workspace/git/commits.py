"""What commits say of themselves, and which of them changed a file."""

import os
from collections.abc import Generator, Iterable
from contextlib import closing

from xnav.model.changes import Commit
from xnav.workspace.git.objects import ObjectReader
from xnav.workspace.git.process import GitProcess, run_git

# `rev-list` reads none of the settings by which `log` runs programs or changes its output.
_FORMAT = ("--encoding=UTF-8", "--format=%x00%H%x00%h%x00%P%x00%aN%x00%aI%x00%s%x00%b%x00")
_FIELDS = 8


def describe_commits(repository: str, hashes: Iterable[str]) -> dict[str, Commit]:
    """The commits with these whole hashes."""
    listed = "".join(each + "\n" for each in hashes)
    if not listed:
        return {}
    output = run_git(repository, "rev-list", "--no-walk=unsorted", *_FORMAT, "--stdin", standard_input=listed)
    fields = output.split("\0")
    commits = {}
    for start in range(1, len(fields), _FIELDS):
        whole, short, parents, author, date, subject, body = fields[start : start + _FIELDS - 1]
        commits[whole] = Commit(whole, short, tuple(parents.split()), author, date, subject, body.strip())
    return commits


def starting_commit(root: str, repository: str, commit: str, objects: ObjectReader) -> str | None:
    """Where the history of a repository within a tree starts, when the tree is at a commit or, with none, on disk."""
    if not commit:
        return objects.find_commit(repository, "HEAD")
    if repository == root:
        return commit
    return run_git(root, "rev-parse", f"{commit}:./{os.path.relpath(repository, root)}").strip()


def recent_commits(repository: str, start: str, limit: int) -> list[Commit]:
    """The latest commits that lead up to `start`, a whole hash, and touch this folder."""
    hashes = run_git(repository, "rev-list", f"--max-count={limit}", start, "--", ".").split()
    return list(describe_commits(repository, hashes).values())


def file_history(repository: str, start: str, path: str) -> Generator[tuple[str, int, list[str]], None, None]:
    """The commits from `start` back that changed a file, as git finds them.

    Each comes with the time at which it was made, and the nearest earlier commits that changed the file.
    """
    with closing(GitProcess(repository, "rev-list", "--timestamp", "--parents", start, "--", path)) as git:
        for line in git.output:
            time, commit, *parents = os.fsdecode(line).split()
            yield commit, int(time), parents
        git.check()
