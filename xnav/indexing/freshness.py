"""Comparing a snapshot with the files as they are now, without reading a file. Every command starts here."""

from collections.abc import Callable
from typing import NamedTuple

from xnav.indexing.snapshot import Snapshot
from xnav.languages.prelude import PRELUDE, PRELUDE_FILE
from xnav.workspace.file_source import FileSource
from xnav.workspace.listing import Listing
from xnav.workspace.stamps import differing

_FILES_PER_STEP = 500


class Difference(NamedTuple):
    listing: Listing | None
    """None when the files must be discovered again."""
    slots: list[int]
    """The files whose stamps differ."""


def compare(source: FileSource, snapshot: Snapshot, checkpoint: Callable[[], None] = lambda: None) -> Difference | None:
    """What may have changed, or None if nothing has. `checkpoint` is called every few milliseconds."""
    listing, stamps = source.confirm(snapshot.listing), []
    for first in range(0, len(snapshot.paths), _FILES_PER_STEP):
        checkpoint()
        stamps += file_stamps(source, snapshot.paths[first : first + _FILES_PER_STEP])
    slots = differing(snapshot.stamps.tolist(), stamps)
    return Difference(listing, slots) if slots or listing is not snapshot.listing else None


def file_stamps(source: FileSource, paths: list[str]) -> list[int]:
    """The stamps of files, of which the first may be the prelude."""
    return source.current_stamps([PRELUDE_FILE, *paths[1:]] if paths[:1] == [PRELUDE] else paths)
