"""How far each part of the tree's meaning has moved since the first result was stored.

An edit changes the drift of a read by the exclusive or of its old and its new fingerprint. So only the files that
change are ever fingerprinted, and undoing an edit, as going back to a branch does, restores the drift exactly.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping

from xnav.indexing.view import View
from xnav.languages import reads
from xnav.store.database import Database, deserialised, serialised
from xnav.workspace.file_kinds import is_source

_KEY = "drift"


class Drift:
    def __init__(self, of_reads: dict[int, int], for_includers: dict[str, int]) -> None:
        self.of_reads = of_reads
        """By a read's checksum. Those that have not moved are left out."""
        self.for_includers = for_includers
        """By file: the drift of what it includes, and of all else that matters to every file that sees it."""

    @staticmethod
    def load(database: Database) -> "Drift | None":
        """None until a result is stored. Edits cost nothing extra before that."""
        stored = database.get(_KEY)
        return None if stored is None else Drift(*deserialised(stored))

    @staticmethod
    def begin(database: Database) -> None:
        if not database.has(_KEY):
            Drift({}, {}).save(database)

    def save(self, database: Database) -> None:
        database.put(_KEY, serialised((self.of_reads, self.for_includers)))

    def move(self, fingerprints: Mapping[str, int]) -> None:
        """Add the fingerprints of a version that comes, or take away those of one that goes. The two are the same."""
        for read, fingerprint in fingerprints.items():
            key = checksum(read)
            if moved := self.of_reads.pop(key, 0) ^ fingerprint:
                self.of_reads[key] = moved

    def move_for_includers(self, path: str, fingerprint: int) -> None:
        if moved := self.for_includers.pop(path, 0) ^ fingerprint:
            self.for_includers[path] = moved

    def of(self, checksums: Iterable[int]) -> list[tuple[int, int]]:
        moved = self.of_reads
        return sorted((key, moved[key]) for key in moved.keys() & checksums) if moved else []


def checksum(read: str) -> int:
    """Two reads that share one are taken for one read, which can only cost a result that was still good."""
    return zlib.crc32(read.encode("utf-8", "surrogateescape"))


def note_update(old: View, new: View, changed: Collection[str], stale: Collection[str]) -> None:
    """Record what an update does to texts, macros and includes, and keep the facts that it is about to remove.

    What it does to declarations is known only once the new versions are extracted: `StoredResults` does that.
    """
    database = new.database
    if (drift := Drift.load(database)) is None:
        return
    for view in (old, new):
        for path in changed:
            if (slot := view.slot(path)) is not None:
                drift.move({reads.whole_file(path): reads.digest(view.snapshot.digests[slot])})
    _note_macros(drift, old.macros_of(changed), new.macros_of(changed))
    for path in _may_include_others(old, new, changed):
        if (before := _included(old, path)) != (after := _included(new, path)):
            drift.move_for_includers(path, reads.digest(before) ^ reads.digest(after))
    drift.save(database)

    for path in {*changed, *stale}:
        slot = old.slot(path)
        scan, digest = (0, 0) if slot is None else (old.snapshot.scans[slot], old.snapshot.digests[slot])
        # No result has read a file that was never extracted, so that matters only if it has other text now.
        if path in changed or database.facts(scan):
            database.results.keep_former_facts(path, scan, digest)


def _note_macros(
    drift: Drift, before: Mapping[str, Mapping[bytes, list[bytes]]], after: Mapping[str, Mapping[bytes, list[bytes]]]
) -> None:
    for path in before.keys() | after.keys():
        was, now = before.get(path, {}), after.get(path, {})
        for name in was.keys() | now.keys():
            if was.get(name) == now.get(name):
                continue
            moved = reads.digest((path, name, was.get(name))) ^ reads.digest((path, name, now.get(name)))
            if is_source(path):
                drift.move_for_includers(path, moved)
            else:
                drift.move({reads.macro_texts(name): moved})


def _may_include_others(old: View, new: View, changed: Collection[str]) -> Collection[str]:
    before, after = old.snapshot, new.snapshot
    are_same_files = old.slots.keys() == new.slots.keys() and before.listing.aliases == after.listing.aliases
    return changed if are_same_files else old.slots.keys() | new.slots.keys()


def _included(view: View, path: str) -> list[str]:
    slot = view.slots.get(path)
    return [] if slot is None else [view.snapshot.paths[target] for target in view.snapshot.included(slot)]
