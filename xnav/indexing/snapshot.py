"""The state of a whole tree at one refresh: its files, their scans and the includes between them.

It is stored as one value, in columns, so that a warm query loads it in a millisecond and always sees one
consistent tree.
"""

from array import array
from collections.abc import Mapping
from typing import Any, NamedTuple

from xnav.store.database import ScanRow, deserialised, serialised
from xnav.workspace.listing import Listing
from xnav.workspace.settings import Settings

NO_SCAN = 0


class Snapshot(NamedTuple):
    """A file's *slot* is its position in `paths` and in the arrays. The prelude has slot 0; the rest are sorted."""

    version: int
    """A random number, drawn anew whenever any answer may have changed."""
    listing: Listing
    paths: list[str]
    problems: dict[str, str]
    """Why a file has no scan. The reason is empty if it is simply not there."""
    last_scan: int
    scans: "array[int]"
    stamps: "array[int]"
    digests: "array[int]"
    sizes: "array[int]"
    epochs: "array[int]"
    """The version at which the file's text, or anything that its facts depend on, last changed."""
    offsets: "array[int]"
    targets: "array[int]"
    """The slots that each file includes: those of slot `n` are `targets[offsets[n] : offsets[n + 1]]`."""

    def included(self, slot: int) -> "array[int]":
        return self.targets[self.offsets[slot] : self.offsets[slot + 1]]

    def row(self, slot: int) -> ScanRow:
        return ScanRow(self.scans[slot], self.stamps[slot], self.digests[slot], self.sizes[slot])


def empty_snapshot() -> Snapshot:
    listing = Listing(Settings(), {}, [], [], [], [], [], [], name_encoding="")
    scans, stamps, digests, sizes, epochs = (array("q") for _ in range(5))
    return Snapshot(0, listing, [], {}, 0, scans, stamps, digests, sizes, epochs, array("i", [0]), array("i"))


def with_files(old: Snapshot, paths: list[str], rows: Mapping[str, ScanRow], problems: Mapping[str, str]) -> Snapshot:
    """A copy for new `paths`, in which `rows` replace what was known. Its includes are still the old ones."""
    slots = {path: slot for slot, path in enumerate(paths)}
    columns = (old.scans, old.stamps, old.digests, old.sizes, old.epochs)
    if paths == old.paths:
        scans, stamps, digests, sizes, epochs = (column[:] for column in columns)
    else:
        old_slots = {path: slot for slot, path in enumerate(old.paths)}
        sources = [old_slots.get(path, -1) for path in paths]
        scans, stamps, digests, sizes, epochs = (
            array("q", [column[source] if source >= 0 else 0 for source in sources]) for column in columns
        )
    for path, row in rows.items():
        slot = slots[path]
        scans[slot], stamps[slot], digests[slot], sizes[slot] = row
    kept = {path: reason for path, reason in old.problems.items() if path in slots and path not in rows}
    return old._replace(
        paths=paths, problems=kept | dict(problems), scans=scans, stamps=stamps, digests=digests, sizes=sizes,
        epochs=epochs,
    )  # fmt: skip


def changed_paths(old: Snapshot, new: Snapshot) -> set[str]:
    """The files that came, went, or have another epoch."""
    if old.version == new.version:
        return set()
    if not old.paths:
        return set(new.paths).difference(new.problems)
    before, after = (
        {path: epoch for path, scan, epoch in zip(each.paths, each.scans, each.epochs, strict=True) if scan}
        for each in (old, new)
    )
    return {path for path, epoch in after.items() if before.get(path) != epoch} | (before.keys() - after.keys())


def pack(snapshot: Snapshot) -> bytes:
    listing = _plain(snapshot.listing)
    columns = [(column.typecode, column.tobytes()) for column in snapshot if isinstance(column, array)]
    return serialised((snapshot.version, listing, snapshot[2 : -len(columns)], columns))


def unpack(stored: bytes) -> Snapshot:
    version, listing, rest, columns = deserialised(stored)
    arrays = [array(typecode, data) for typecode, data in columns]
    return Snapshot._make([version, _listing(listing), *rest, *arrays])


def _plain(listing: Listing) -> tuple[object, ...]:
    added = tuple((folder, _plain(each)) for folder, each in listing.added)
    return tuple((listing._asdict() | {"settings": tuple(listing.settings), "added": added}).values())


def _listing(plain: tuple[Any, ...]) -> Listing:
    fields = dict(zip(Listing._fields, plain, strict=True))
    fields["settings"] = Settings(*fields["settings"])
    fields["added"] = tuple((folder, _listing(each)) for folder, each in fields["added"])
    return Listing(**fields)
