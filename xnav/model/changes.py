"""The plain records of commits and changes."""

from typing import Literal, NamedTuple

from xnav.model import Entry, Location, Row


class Commit(NamedTuple):
    hash: str
    short_hash: str
    """A start of the hash that no other object of the repository has."""
    parents: tuple[str, ...]
    author: str
    date: str
    """When it was written, in ISO 8601, by the author's own clock."""
    subject: str
    body: str


class BlameLine(NamedTuple):
    commit: Commit | None
    """The commit that last changed the line, or None if it is not committed."""
    origin: Location
    """Where the line stood in that commit."""


class Permalink(NamedTuple):
    address: str
    is_pushed: bool
    """False if no remote branch is known to hold the commit, so that the link may lead nowhere yet."""
    doubt: str = ""
    """Why the link's host may be wrong: the remote names an SSH alias."""


class ChangeRequest(NamedTuple):
    """Which change to review. With no field set, it is the work tree and its untracked files against HEAD."""

    commits: str = ""
    """A commit against its first parent, or `A..B` or `A...B` as `git diff` reads them."""
    is_staged: bool = False
    patch: bytes | None = None
    """A unified diff that the work tree already holds."""
    since: str = ""
    """The work tree and its untracked files, against the merge base of HEAD and this revision."""
    is_proposed: bool = False
    """Whether the work tree need not hold `patch` yet. The new side is then the tree as it would be."""

    @property
    def is_on_disk(self) -> bool:
        """Whether the new side is the work tree."""
        return not (self.commits or self.is_staged or self.is_proposed)


class ChangedFile(NamedTuple):
    path: str
    """Its path on the new side, or on the old one if it was removed."""
    old_path: str
    status: Literal["added", "removed", "modified", "renamed"]


class ChangedSymbol(NamedTuple):
    """A symbol, or with the kind `file` some lines of code that belong to none."""

    row: Row
    """Its `change` says what happened. It points into the new side, or into the old one if it was removed."""
    old: Entry | None
    new: Entry | None
    altered_type: Entry | None = None
    """On the new side, the type whose objects are laid out or made differently because of it."""


class Hunk(NamedTuple):
    """Lines of the old side that gave way to lines of the new. Both are indexes from 0, and either may be empty."""

    old: range
    new: range


class FileDiff(NamedTuple):
    file: ChangedFile
    old_lines: list[str]
    new_lines: list[str]
    hunks: list[Hunk]
    problem: str = ""
    """Why a side could not be read as text. Then there are no lines."""
