"""The facts of one view: which files have them, extracting those that lack them, and storing the results."""

import time
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from xnav.indexing.macros import FileSurroundings, MacroTable
from xnav.indexing.progress import Reporter
from xnav.indexing.view import View
from xnav.store.database import FactsRow
from xnav.store.files import Damaged, unless_busy

if TYPE_CHECKING:
    from collections.abc import Generator

    from xnav.indexing.extraction import Extracted
    from xnav.processes.pool import Pool

POOL_BYTES = 400 << 10
"""Below this much source, extracting it here takes less than starting workers."""

_STORE_SECONDS = 0.5
_PATIENCE_SECONDS = 1.0  # a question does not wait for another process's long scan just to store what it knows


class FactsCache:
    """Facts live in the index, but for those that are true only here, which are *private*.

    Those are the facts of `unsaved` files, which depend on an overlay, and any that were extracted
    after the disk or the index had moved on from this view.
    """

    def __init__(
        self,
        view: View,
        version: int,
        unsaved: Collection[str],
        jobs: int,
        reporter: Reporter,
        on_growth: Callable[[], None],
    ) -> None:
        """`on_growth` is called when more files are found to have facts."""
        self.view = view
        self.macros = MacroTable(view)
        self.private: dict[str, FactsRow] = {}
        self._on_growth = on_growth
        self._version = version
        self.unsaved = unsaved
        self._jobs = jobs
        self.reporter = reporter
        self._private_terms: dict[str, list[str]] = {}
        self._stored: set[int] = set()
        self._last_facts = 0
        self._all_stored: bool | None = None
        self._ensured_mask = 0
        self._surroundings: dict[str, FileSurroundings] = {}
        self._pool: Pool[str, Extracted] | None = None

    def close(self) -> None:
        """Let the workers go. They are started again if need be."""
        if self._pool:
            self._pool.close()
            self._pool = None

    def inherit(self, earlier: "FactsCache") -> None:
        """Take over the private facts that an edit to a buffer has left true."""
        before, after = earlier.view, self.view
        for path, facts in earlier.private.items():
            if path in earlier.unsaved and path in self.unsaved and before.epoch(path) == after.epoch(path):
                self._keep_privately(path, facts)

    def surroundings(self, path: str) -> FileSurroundings:
        if path not in self._surroundings:
            self._surroundings = {path: FileSurroundings(self.macros, path)}
        return self._surroundings[path]

    def all_stored(self) -> bool:
        """Whether the index has facts for every file of the snapshot that it holds."""
        if not self._all_stored:
            self._all_stored = self.view.database.is_complete(self._version)
            if self._all_stored:
                self._on_growth()
                self.close()
        return self._all_stored

    def stored(self) -> set[int]:
        """The scans that have stored facts, whoever extracted them."""
        if added := self.view.database.facts_after(self._last_facts):
            self._last_facts = added[-1][0]
            self._stored.update(scan for _, scan in added)
            self._on_growth()
        return self._stored

    def ensure(self, paths: Iterable[str]) -> None:
        if self._all_stored or (self._all_stored is None and self.all_stored()):
            lacking = [path for path in paths if path in self.unsaved] if self.unsaved else []
        else:
            stored, scans = self.stored(), self.view.snapshot.scans
            lacking = [
                path
                for path in paths
                if (slot := self.view.slot(path)) is not None and (scans[slot] not in stored or path in self.unsaved)
            ]
        self.extract([path for path in dict.fromkeys(lacking) if path not in self.private])

    def ensure_unsaved(self) -> None:
        """Extract what no other process can. While others still work on the index, only the buffers are taken."""
        if self.unsaved:
            self.ensure(sorted(self.unsaved if self.all_stored() else self.view.buffers))

    def ensure_visible(self, paths: Iterable[str]) -> None:
        if self._all_stored and not self.unsaved:
            return
        if fresh := self.view.visible(paths, without=self._ensured_mask):
            self.ensure(fresh)
            self._ensured_mask |= fresh.mask

    def packed(self, path: str) -> bytes | None:
        slot = self.view.slot(path)
        if slot is None:
            return None
        # Another process may drop the facts just after they are stored. Then they are extracted to be private.
        for _ in range(2):
            if found := self._stored_or_private(path, slot):
                break
            self.extract([path])
        else:
            found = self._stored_or_private(path, slot)
        if found is None:
            raise Damaged
        [packed] = found
        try:
            return None if packed is None else zlib.decompress(packed)
        except zlib.error:
            raise Damaged from None

    def files_declaring(self, term: str) -> set[str]:
        paths = self.view.path_of_scan
        found = {paths[scan] for scan in self.view.database.scans_with_term(term) if scan in paths}
        return {path for path in found if path not in self.unsaved}.union(self._private_terms.get(term.lower(), ()))

    def extracted(self) -> dict[str, int]:
        """The files that have facts, each with a number that changes when they do."""
        snapshot = self.view.snapshot
        stored = set(snapshot.scans) if self.all_stored() else self.stored()
        found = {
            path: epoch
            for path, scan, epoch in zip(snapshot.paths, snapshot.scans, snapshot.epochs, strict=True)
            if scan and scan in stored and path not in self.unsaved
        }
        return found | {path: zlib.crc32(facts.packed or b"") for path, facts in self.private.items()}

    def outdated(self) -> list[str]:
        """The files whose facts were extracted while the disk or the index was not as this view has it."""
        return [path for path in self.private if path not in self.unsaved]

    def extract_the_rest(self, nice: int) -> None:
        stored, paths = self.stored(), self.view.path_of_scan
        lacking = [path for scan, path in paths.items() if scan not in stored]
        with closing(self):
            self.extract(lacking, done=len(paths) - len(lacking), for_store=True, nice=nice)

    def extract(self, paths: list[str], *, done: int = 0, for_store: bool = False, nice: int = 0) -> None:
        """Extract files, counting progress from `done`. With `for_store`, stop once nothing can be stored."""
        if not paths:
            return
        total = done + len(paths)
        pending: list[tuple[str, Extracted]] = []
        due = time.monotonic() + _STORE_SECONDS
        try:
            with closing(self._outcomes(paths, nice)) as batches:
                self.reporter.report("extract", done, total)
                for batch in batches:
                    pending += batch
                    done += len(batch)
                    if time.monotonic() > due or done == total:
                        ready, pending = pending, []
                        if not self._keep(ready, for_store) and for_store:
                            return
                        due = time.monotonic() + _STORE_SECONDS
                    self.reporter.report("extract", done, total)
        finally:
            self._keep(pending, for_store)

    def _stored_or_private(self, path: str, slot: int) -> tuple[bytes | None] | None:
        if path in self.private:
            return (self.private[path].packed,)
        return None if path in self.unsaved else self.view.database.facts(self.view.snapshot.scans[slot])

    def _outcomes(self, paths: list[str], nice: int) -> "Generator[list[tuple[str, Extracted]], None, None]":
        from xnav.indexing import extraction

        view = self.view
        extract = extraction.declarations_of
        sizes = {path: view.snapshot.sizes[view.slot(path) or 0] for path in paths}
        if not nice and sum(sizes.values()) < (POOL_BYTES // 4 if self._pool else POOL_BYTES):
            for path in paths:
                yield [(path, extraction.extract_file(extract, self.macros, path))]
            return
        from xnav.processes.pool import Crash, Pool, large_first

        if self._pool is None:
            arguments = (extract, view.source, view.database.path, view.snapshot, view.buffers)
            self._pool = Pool(self._jobs, extraction.extractor, *arguments, nice=nice)
        with closing(self._pool.run(large_first(sorted(sizes.items())))) as batches:
            for batch in batches:
                yield [
                    (
                        path,
                        extraction.Extracted(extraction.failure(got.reason), True) if isinstance(got, Crash) else got,
                    )
                    for path, got in batch
                ]

    def _keep(self, outcomes: "list[tuple[str, Extracted]]", for_store: bool) -> bool:
        """Store what may be stored, and keep the rest here. Return whether the index still takes facts."""
        if not outcomes:
            return True
        shared = {path: each.facts for path, each in outcomes if each.is_current and path not in self.unsaved}
        index_takes_facts = not shared or self._store(shared, for_store)
        for path, (facts, _) in outcomes:
            if not (index_takes_facts and path in shared):
                self._keep_privately(path, facts)
        self._on_growth()
        return index_takes_facts

    def _keep_privately(self, path: str, facts: FactsRow) -> None:
        self.private[path] = facts
        for term in facts.terms.lower().split():
            self._private_terms.setdefault(term, []).append(path)

    def _store(self, found: dict[str, FactsRow], patiently: bool) -> bool:
        database, scans = self.view.database, self.view.snapshot.scans
        with unless_busy(), database.writing() if patiently else database.writing(_PATIENCE_SECONDS):
            if database.is_current(self._version):
                for path, facts in found.items():
                    database.add_facts(scans[self.view.slot(path) or 0], facts)
                return True
        return False
