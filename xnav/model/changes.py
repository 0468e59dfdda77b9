"""The plain records of commits and changes."""

from typing import NamedTuple

from xnav.model import Location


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
