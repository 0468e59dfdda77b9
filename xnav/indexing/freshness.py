"""Comparing a snapshot with the files as they are now, without reading a file. Every command starts here."""

from typing import NamedTuple

from xnav.indexing.snapshot import Snapshot
from xnav.languages.prelude import PRELUDE, PRELUDE_FILE
from xnav.workspace.file_source import FileSource
from xnav.workspace.listing import Listing
from xnav.workspace.stamps import differing


class Difference(NamedTuple):
    listing: Listing | None
    """None when the files must be discovered again."""
    slots: list[int]
    """The files whose stamps differ."""


def compare(source: FileSource, snapshot: Snapshot) -> Difference | None:
    """What may have changed, or None if nothing has."""
    listing = source.confirm(snapshot.listing)
    slots = differing(snapshot.stamps.tolist(), file_stamps(source, snapshot.paths))
    return Difference(listing, slots) if slots or listing is not snapshot.listing else None


def file_stamps(source: FileSource, paths: list[str]) -> list[int]:
    """The stamps of files, of which the first may be the prelude."""
    return source.current_stamps([PRELUDE_FILE, *paths[1:]] if paths[:1] == [PRELUDE] else paths)
