"""Comparing a snapshot with the disk without reading a file. Every command starts here."""

from typing import NamedTuple

from xnav.indexing.snapshot import Snapshot
from xnav.languages.cpp.prelude import PRELUDE, PRELUDE_FILE
from xnav.workspace.listing import Listing, confirm
from xnav.workspace.stamps import current_stamps, differing


class Difference(NamedTuple):
    listing: Listing | None
    """None when the files must be discovered again."""
    slots: list[int]
    """The files whose stamps differ."""


def compare(root: str, snapshot: Snapshot) -> Difference | None:
    """What may have changed, or None if nothing has."""
    listing = confirm(root, snapshot.listing)
    slots = differing(snapshot.stamps.tolist(), file_stamps(root, snapshot.paths))
    return Difference(listing, slots) if slots or listing is not snapshot.listing else None


def file_stamps(root: str, paths: list[str]) -> list[int]:
    """The stamps of files, of which the first may be the prelude."""
    return current_stamps(root, [PRELUDE_FILE, *paths[1:]] if paths[:1] == [PRELUDE] else paths)
