"""The door from the layers above to stored results.

A result is kept with its reads and a *seal*: a number made from the drift of those reads, the answers to its questions
and the code that worked it out. It is used only while the same recipe gives the same seal.
"""

import os
import zlib
from array import array
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import TYPE_CHECKING

import xnav
from xnav.indexing.open_index import OpenIndex, recovering
from xnav.indexing.results.drift import Drift, checksum
from xnav.indexing.view import View
from xnav.languages import reads
from xnav.languages.reads import Fingerprints, Question, Reads
from xnav.languages.registry import PRELUDE
from xnav.store import files
from xnav.store.database import deserialised, serialised
from xnav.store.results import FormerFacts
from xnav.workspace.file_sets import FileGroup
from xnav.workspace.text import Unreadable

if TYPE_CHECKING:
    from xnav.indexing.index import Index

FILES_PER_CATCH_UP = 200
"""Comparing this many files with their former selves takes a second or two."""

_PATIENCE_SECONDS = 0.1

Fingerprinter = Callable[[str, bytes, int], Fingerprints]
"""Takes a path, its packed facts and the digest of its text."""


class StoredResults:
    """Holds until a file or the build changes. Under an overlay it neither finds nor keeps anything."""

    def __init__(self, index: "Index", open_index: OpenIndex, fingerprinter: Fingerprinter) -> None:
        self._index = index
        self._open_index = open_index
        self._fingerprinter = fingerprinter
        self._version = open_index.saved.snapshot.version if open_index.saved else None
        self._has_seen_overlays = open_index.has_overlays
        self._is_drift_loaded = False
        self._drift: Drift | None = None
        self._drifted_files = FileGroup(())
        self._answers: dict[Question, object] = {}

    @recovering
    def find(self, path: str, topic: str) -> bytes | None:
        result_id = self._standing(path, topic)
        value = None if result_id is None else self._open_index.database.results.value(result_id)
        return None if value is None else zlib.decompress(value)

    @recovering
    def has(self, path: str, topic: str) -> bool:
        return self._standing(path, topic) is not None

    @recovering
    def keep(self, path: str, topic: str, value: bytes, read: Reads, *, patiently: bool = False) -> bool:
        """Store a result, unless the tree has moved on. A question does not wait for a busy index to do so."""
        if not self._is_ready() or self._open_index.facts_cache.private:
            return False
        view = self._open_index.facts_cache.view
        keys, questions = reads.flattened(read)
        texts = [each for each in reads.whole_files(keys) if each != PRELUDE]
        if reads.UNREPEATABLE in keys or not _are_as_scanned(view, texts) or any(map(self._index.has_changed, texts)):
            return False
        checksums = array("I", sorted(set(map(checksum, keys))))
        asked = sorted(questions)
        seal = self._seal(checksums, asked)
        packed_reads = serialised((checksums.tobytes(), zlib.compress(serialised([*map(tuple, asked)]), 1)))
        compressed = zlib.compress(value)
        database = view.database
        try:
            with database.writing(files.BUSY_SECONDS if patiently else _PATIENCE_SECONDS):
                if not database.is_current(view.snapshot.version):
                    return False
                Drift.begin(database)
                database.results.add(path, topic, seal, packed_reads, compressed)
        except files.DatabaseError as error:
            if files.is_busy(error):
                return False
            raise
        return True

    @recovering
    def is_current(self) -> bool:
        """Whether no other process has found the tree changed."""
        return self._open_index.database.is_current(self._open_index.facts_cache.view.snapshot.version)

    def catch_up_wholly(self, tick: Callable[[], None]) -> None:
        """A question spends only a moment on past edits, and goes without results if that does not cover them."""
        left = None
        while left != (left := self._catch_up()) and left:
            tick()

    @recovering
    def _catch_up(self) -> int:
        """Work out what edits did to the declarations of some files. Returns how many files are left."""
        open_index = self._open_index
        view = open_index.facts_cache.view
        database = view.database
        former = database.results.former_facts(FILES_PER_CATCH_UP)
        if former and database.is_current(view.snapshot.version):
            open_index.facts_cache.ensure([each.path for each in former])
            moves = [(each, self._fingerprints_before_and_after(view, each)) for each in former]
            with database.writing():
                drift = Drift.load(database)
                if drift and database.is_current(view.snapshot.version) and not open_index.facts_cache.private:
                    for each, versions in moves:
                        for version in versions if database.results.remove_former_facts(each.path) else ():
                            drift.move(version.by_read)
                            drift.move_for_includers(each.path, version.for_includers)
                    drift.save(database)
        self._is_drift_loaded = False
        return database.results.count_former_facts()

    @recovering
    def remove_those_of_absent_files(self) -> None:
        view = self._open_index.facts_cache.view
        if absent := [path for path in view.database.results.paths() if path not in view.slots]:
            with view.database.writing():
                view.database.results.remove(absent)

    def _standing(self, path: str, topic: str) -> int | None:
        if not self._is_ready():
            return None
        for row in self._open_index.database.results.versions(path, topic):
            checksums, questions = deserialised(row.reads)
            asked = map(Question._make, deserialised(zlib.decompress(questions)))
            if self._seal(memoryview(checksums).cast("I"), asked) == row.seal:
                return row.id
        return None

    def _is_ready(self) -> bool:
        """Whether the drift is known for the very state of the tree that this process sees."""
        self._has_seen_overlays |= self._open_index.has_overlays
        if self._has_seen_overlays:
            return False
        view = self._open_index.facts_cache.view
        self._version = self._version or view.snapshot.version
        if view.snapshot.version != self._version:
            # The index has caught up by itself, so the caller's conclusions may be of an earlier tree.
            return False
        if not self._is_drift_loaded:
            self._drift = self._drift_of(view)
            self._is_drift_loaded, self._answers = True, {}
            self._drifted_files = FileGroup(self._drift.for_includers if self._drift else ())
        return self._drift is not None

    def _drift_of(self, view: View) -> Drift | None:
        database = view.database
        if database.results.count_former_facts() and self._catch_up():
            return None
        drift = Drift.load(database) or Drift({}, {})
        # Versions never repeat, so if this one still stands, no update came between the statements above.
        return drift if database.is_current(view.snapshot.version) else None

    def _seal(self, checksums: Iterable[int], questions: Iterable[Question]) -> int:
        assert self._drift is not None
        for question in (questions := list(questions)):
            if question not in self._answers:
                self._answers[question] = self._answer(question)
        return reads.digest((_resolver_version(), self._drift.of(checksums), [self._answers[q] for q in questions]))

    def _answer(self, question: Question) -> int:
        index, path = self._index, question.path
        assert self._drift is not None
        match question.about:
            case "visible":
                # Whatever changes the files that one sees must first change the includes of a file that it saw.
                moved = self._drift.for_includers
                seen = index.visible(path).among(self._drifted_files) if moved else []
                compilation = self._open_index.compilation
                added, generated = compilation.additions(path)
                versions = [(each, compilation.build.inputs.watch(each)) for each in generated]
                return reads.digest((sorted(added), versions, [(each, moved[each]) for each in seen]))
            case "includers":
                return reads.digest(sorted(index.includers(path)))
            case "includes":
                return reads.digest(index.includes(path))
            case "viewpoint":
                return reads.digest(index.build.viewpoint(path))
            case "compiles":
                return reads.digest((index.build.compiles(path), index.build.lists_its_sources))
            case "host":
                return reads.digest(index.build.including_source(path))
            case "entered":
                return reads.digest(sorted(index.build.entered_files(path)))
            case "truth":
                return index.build.truth(path, question.offset)

    def _fingerprints_before_and_after(self, view: View, former: FormerFacts) -> list[Fingerprints]:
        slot = view.slot(former.path)
        before = (former.packed and zlib.decompress(former.packed), former.digest)
        after = (None, 0) if slot is None else (self._index.facts(former.path), view.snapshot.digests[slot])
        if before == after:
            return []
        return [self._fingerprinter(former.path, packed, digest) for packed, digest in (before, after) if packed]


def _are_as_scanned(view: View, paths: Collection[str]) -> bool:
    """A file may be saved while a result is being worked out from it."""
    from xnav.indexing.freshness import file_stamps
    from xnav.indexing.scanning import digest_of

    slots = [view.slot(path) for path in paths]
    for path, slot, stamp in zip(paths, slots, file_stamps(view.source, list(paths)), strict=True):
        if slot is None:
            return False
        try:
            if stamp != view.snapshot.stamps[slot] and digest_of(view.read(path)) != view.snapshot.digests[slot]:
                return False
        except Unreadable:
            return False
    return True


@cache
def _resolver_version() -> int:
    """Follows the code that works results out. A change to any other code that matters rebuilds the whole index."""
    package = os.path.dirname(xnav.__file__)
    version = 0
    for layer in ("languages/cpp/resolve", "queries/references", "queries/symbols"):
        for folder, _, names in sorted(os.walk(os.path.join(package, layer))):
            for name in sorted(name for name in names if name.endswith(".py")):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    version = zlib.crc32(file.read(), version)
    return version
