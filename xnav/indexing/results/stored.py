"""The results that are true of one view of the tree under one build.

There are two kinds. An *analysis* says what the names in a file, or in a part of it, resolve to, and files each use
under its target. Any other result is derived from analyses and facts, such as the definitions of a symbol.

New results wait in memory, and go to the index in batches. Under an overlay they stay in memory, and the stored
results that saving the overlay would mark are hidden.
"""

import pickle
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from xnav.indexing.results.builds import BuildCheck, build_ids, watch_inputs
from xnav.languages import dependencies
from xnav.languages.dependencies import Dependencies, flattened
from xnav.store import files
from xnav.store.results import Result, Selection

if TYPE_CHECKING:
    from xnav.indexing.index import Index

Value = TypeVar("Value")

QUICKLY_SETTLED_BYTES = 300_000
"""A short question goes without results, rather than wait for more changed source than this to be compared."""
MOST_OVERLAID_FILES = 500
"""If overlays change the facts of more files than this, no stored result is used."""
_SECONDS_PER_BATCH = 1.0
_SECONDS_KEPT_BY_WORKERS = 5 * _SECONDS_PER_BATCH
_PATIENCE_SECONDS = 0.1
_MOST_LOOKUPS_HELD = 2_000
_MOST_KEYS_HELD = 5_000

Extents = dict[str, list[str]]
"""By path, the extent of each analysis under some key."""
UsesByPath = dict[str, list[tuple[bytes, bytes]]]
"""By path, the value of each analysis that has uses of some targets, and those uses."""


class Handover(NamedTuple):
    """What a worker has worked out, for the process that asked to keep."""

    results: list[Result]
    stamps: dict[str, int]
    probes: dict[str, bool]


class Results:
    def __init__(self, index: "Index", earlier: "Results | None") -> None:
        self._index, self._recorder, self._inputs = index, index.recorder, index.inputs
        self._version, self._view, self._database = index.saved_view.snapshot.version, index.view, index.database
        self._has_overlays = index.has_overlays
        self._ids = build_ids(index.selection)
        self._is_open: bool = False
        self._earlier: Results | None = earlier and (earlier if earlier._is_open else earlier._earlier)
        self._check: BuildCheck | None = None
        self._epoch: bytes | None = None
        """None while the index's results cannot be used."""
        self._selection = Selection(self._ids)
        self._unsaved: dict[str, dict[tuple[str, str], Result]] = {}
        """By key, and then by path and extent."""
        self._unsaved_uses: dict[int, list[tuple[Result, bool, bytes]]] = {}
        self._unsaved_costs: dict[str, int] = {}
        self._extents: dict[str, Extents] = {}
        self._uses: dict[frozenset[int], UsesByPath] = {}
        self._lookups_of_target: dict[int, list[UsesByPath]] = {}
        self._data_version = 0
        self._held: dict[str, dict[str, tuple[Any, Dependencies]]] = {}
        """What was derived within `in_memory`, by key and then by path."""
        self._due = time.monotonic() + _SECONDS_PER_BATCH
        self._to_hand_over: list[Result] = []
        self._kept_until = time.monotonic() + _SECONDS_KEPT_BY_WORKERS

    def open(self, *, patiently: bool = True) -> bool:
        """Bring the marks up to date. Unless asked `patiently`, this gives up if that would take long."""
        if not self._is_open and (patiently or self._is_quick_to_open()):
            with self._recorder.recording([]):
                self._join_index()
                self._carry_over()
            self._is_open = True
        return self._is_open

    def is_outdated(self) -> bool:
        """Whether another process has marked results, or a file outside the index has changed."""
        if not self._is_open:
            return False
        return self._epoch != self._database.get("epoch") or self._check is None or self._check.is_outdated()

    @property
    def is_shared(self) -> bool:
        """Whether what is worked out reaches the index."""
        return self._epoch is not None and not self._has_overlays

    # Derived results.

    def remembered(self, key: str, compute: Callable[[], Value], *, patiently: bool = True) -> Value:
        """The stored value, or else a new one, which is stored with all that `compute` read."""
        if not self.open(patiently=patiently):
            return compute()
        value: Value
        for value in self.values(key).values():
            return value
        with self.deriving() as read:
            with self._recorder.recording(read):
                value = compute()
            self.keep(key, "", value, read)
        return value

    def remembered_batches(self, key: str, produce: Callable[[], Iterator[list[Value]]]) -> Iterator[list[Value]]:
        """The same for an answer that streams. It is stored if it is read to its end."""
        self.open()
        for batches in self.values(key).values():
            yield from batches
            return
        with self.deriving() as read:
            batches = []
            for batch in self._recorder.steps(produce(), read):
                batches += [batch] if batch else []
                yield batch
            self.keep(key, "", batches, read)

    @contextmanager
    def deriving(self) -> Iterator[Dependencies]:
        """Around the making of a result. If that ends early, whatever is being recorded depends on all that it read."""
        read: Dependencies = []
        unless_finished: Dependencies = [read]
        self._recorder.note(unless_finished)
        yield read
        unless_finished.clear()

    @contextmanager
    def in_memory(self) -> Iterator[None]:
        """Around work that derives many small results on its way, such as a step of a walk. Those are not stored, as
        packing them and looking for them in the index costs about as much as deriving them from analyses.
        """
        if len(self._held) > _MOST_KEYS_HELD:
            self._held = {}
        outer, self._recorder.is_in_memory = self._recorder.is_in_memory, True
        try:
            yield
        finally:
            self._recorder.is_in_memory = outer

    def has(self, key: str) -> bool:
        """Only for planning work, as nothing comes to depend on the answer."""
        return key in self._unsaved or (self._epoch is not None and self._database.results.has(key, self._selection))

    def values(self, key: str) -> dict[str, Any]:
        """The results under a key, by path. Whatever uses them depends on them, and must not change them."""
        if self._recorder.is_in_memory:
            held = self._held.get(key, {})
            self._recorder.note([read for _, read in held.values()])
            return {path: value for path, (value, _) in held.items()}
        packed: dict[str, bytes] = {}
        with self._reading() as is_usable:
            if is_usable:
                packed = self._database.results.values(key, self._selection)
        packed |= {each.path: each.value for each in self._unsaved.get(key, {}).values()}
        if packed:
            self._recorder.note(dependencies.result_under(key))
        return {path: pickle.loads(zlib.decompress(value)) for path, value in packed.items()}

    def keep(self, key: str, path: str, value: object, read: Dependencies) -> None:
        if self._recorder.is_in_memory:
            self._held.setdefault(key, {})[path] = value, read
            self._recorder.note(read)
        else:
            self.add(Result(key, path, _compressed(pickle.dumps(value, pickle.HIGHEST_PROTOCOL)), flattened(read)))

    # Analyses.

    def lookup(self, keys: Sequence[str], targets: frozenset[int]) -> tuple[list[Extents], UsesByPath]:
        """The files that have analyses under each key, and the uses of some targets. Both grow as more are added."""
        if (uses := self._uses.pop(targets, None)) is not None:
            # Filed under this very set, it is found next time without comparing thousands of targets.
            self._uses[targets] = uses
        if uses is None or not all(map(self._extents.__contains__, keys)):
            if len(self._uses) > _MOST_LOOKUPS_HELD:
                self._uses, self._lookups_of_target = {}, {}
            with self._reading() as is_usable:
                for key in keys:
                    if key not in self._extents:
                        self._load_extents(key, is_usable)
                if targets not in self._uses:
                    self._load_uses(targets, is_usable)
        return [self._extents[key] for key in keys], self._uses[targets]

    def analysis(self, key: str, path: str) -> Result | None:
        """One whose extent is the whole file."""
        with self._reading() as is_usable:
            stored = self._database.results.analysis(key, path, self._selection) if is_usable else None
        return stored or self._unsaved.get(key, {}).get((path, ""))

    def exact_users(self, targets: Collection[int]) -> list[tuple[int, str]]:
        """Each of the targets with some of the files that are known to have an exact use of it."""
        with self._reading() as is_usable:
            found = self._database.results.exact_users(targets, self._selection) if is_usable else []
        unsaved = self._unsaved_uses
        return found + [
            (each, result.path) for each in targets for result, is_exact, _ in unsaved.get(each, ()) if is_exact
        ]

    def cost(self, path: str) -> int:
        """That of all the analyses that a file has."""
        stored = 0 if self._epoch is None else self._database.results.cost(path, self._selection)
        return stored + self._unsaved_costs.get(path, 0)

    # Writing.

    def add(self, result: Result) -> bool:
        """Whatever is being recorded comes to depend on the result. Returns whether it could be kept."""
        if dependencies.UNREPEATABLE in result.dependencies or not self._index.is_using(self):
            self._recorder.note(dependencies.UNREPEATABLE)
            return False
        key, path = result.key, result.path
        self._recorder.note(dependencies.analyses_of(path) if result.cost else dependencies.result_under(key))
        self._unsaved.setdefault(key, {})[path, result.extent] = result
        if self._index.is_worker:
            self._to_hand_over.append(result)
        self._unsaved_costs[path] = self._unsaved_costs.get(path, 0) + result.cost
        if key in self._extents:
            self._extents[key].setdefault(path, []).append(result.extent)
        for target, is_exact, uses in result.uses:
            self._unsaved_uses.setdefault(target, []).append((result, is_exact, uses))
            for found in self._lookups_of_target.get(target, ()):
                found.setdefault(path, []).append((result.value, uses))
        if time.monotonic() > self._due:
            self.flush()
        return True

    def flush(self, patience: float = _PATIENCE_SECONDS) -> None:
        """A question does not wait for a busy index. What is left goes with the next batch."""
        self._due = time.monotonic() + _SECONDS_PER_BATCH
        index = self._index
        if (
            not (self._unsaved and self.is_shared and index.is_using(self))
            or index.is_worker
            or index.has_outdated_facts
        ):
            return
        ids, database = self._ids, self._database
        with files.unless_busy(), database.writing(patience):
            if database.get("epoch") != self._epoch or not database.is_current(self._version):
                self._leave_index()
                return
            database.results.add(
                (each, ids.macros if self._rests_on_macros(each) else ids.search) for each in self._each_unsaved()
            )
            watch_inputs(database, self._inputs)
            self._forget_unsaved()

    def hand_over(self) -> Handover:
        """A worker keeps its results for a while, as the process that takes them over does not store them at once."""
        results, self._to_hand_over = self._to_hand_over, []
        if time.monotonic() > self._kept_until:
            self._kept_until = time.monotonic() + _SECONDS_KEPT_BY_WORKERS
            self._forget_unsaved()
            self.forget_lookups()
        return Handover(results, *self._inputs.take_new())

    def take_over(self, handover: Handover) -> None:
        self._inputs.add(handover.stamps, handover.probes)
        for result in handover.results:
            self.add(result)

    def forget_lookups(self) -> None:
        """Let later lookups see what other processes have stored meanwhile."""
        self._extents, self._uses, self._lookups_of_target = {}, {}, {}

    @staticmethod
    def _rests_on_macros(result: Result) -> bool:
        # A derived result does not say what the results that it used rest on.
        return not result.cost or dependencies.PREPROCESSOR in result.dependencies

    def _each_unsaved(self) -> Iterator[Result]:
        return (result for some in self._unsaved.values() for result in some.values())

    def _forget_unsaved(self) -> None:
        self._unsaved, self._unsaved_uses, self._unsaved_costs = {}, {}, {}

    def _load_extents(self, key: str, is_usable: bool) -> None:
        found = self._extents[key] = {}
        stored = self._database.results.extents(key, self._selection) if is_usable else []
        for path, extent in (*stored, *self._unsaved.get(key, ())):
            found.setdefault(path, []).append(extent)

    def _load_uses(self, targets: frozenset[int], is_usable: bool) -> None:
        found = self._uses[targets] = {}
        for path, value, uses in (
            self._database.results.uses_of(targets, self._selection) if is_usable and targets else ()
        ):
            found.setdefault(path, []).append((value, uses))
        for target in targets:
            self._lookups_of_target.setdefault(target, []).append(found)
            for result, _, uses in self._unsaved_uses.get(target, ()):
                found.setdefault(result.path, []).append((result.value, uses))

    @contextmanager
    def _reading(self) -> Iterator[bool]:
        """One state of the index, and whether its results are still those of this view."""
        with self._database.reading() as data_version:
            if data_version != self._data_version and self._epoch is not None:
                self._data_version = data_version
                self.forget_lookups()
                if self._database.get("epoch") != self._epoch:
                    self._leave_index()
            yield self._epoch is not None

    def _leave_index(self) -> None:
        self._epoch = None
        self.forget_lookups()

    # Opening.

    def _is_quick_to_open(self) -> bool:
        if self._has_overlays:
            return False
        paths = self._database.results.former_paths()
        return sum(self._index.size(path) for path in paths if path in self._view.slots) < QUICKLY_SETTLED_BYTES

    def _join_index(self) -> None:
        index, database, version = self._index, self._database, self._version
        with files.unless_busy():
            if database.has("unsettled"):
                from xnav.indexing.results.marking import settle

                settle(index.saved_facts)
            epoch = database.get("epoch")
            if database.has("unsettled") or not database.is_current(version):
                return
            check = self._check = BuildCheck(self._view, self._inputs, self._ids, lambda: index.compilation.build)
            for problem in check.problems:
                index.tell_of_build(problem)
            if self._has_overlays:
                self._hide(check.changed.union(self._overlay_changes))
            elif check.has_news:
                epoch = self._mark_build(check, epoch)
            self._epoch = epoch

    def _mark_build(self, check: BuildCheck, epoch: bytes | None) -> bytes | None:
        database = self._database
        with database.writing(10 * _PATIENCE_SECONDS):
            if database.get("epoch") != epoch:
                return None
            if check.save() or check.changed:
                from xnav.indexing.results.marking import affected, renew_epoch

                database.results.remove([each.id for each in affected(database, check.changed, with_retired=True)])
                renew_epoch(database)
            return database.get("epoch")

    def _hide(self, changed: set[str]) -> None:
        from xnav.indexing.results.marking import affected

        self._selection = Selection(self._ids, {each.id for each in affected(self._database, changed)})

    @cached_property
    def _overlay_changes(self) -> dict[str, int]:
        if not self._has_overlays:
            return {}
        from xnav.indexing.results.marking import overlay_changes

        facts, revision = self._index.facts_cache, self._index.revision_files
        if len(facts.unsaved) > MOST_OVERLAID_FILES or (revision and revision.focus is not None):
            return {dependencies.EVERYTHING: self._view.snapshot.version}
        return overlay_changes(self._index.saved_facts, facts)

    def _carry_over(self) -> None:
        """Keep the analyses of the last overlays that the step to these has left true."""
        earlier, self._earlier, now = self._earlier, None, self._overlay_changes
        if earlier is None or (earlier._version, earlier._ids) != (self._version, self._ids):
            return
        before = earlier._overlay_changes
        changed = {each for each in before.keys() | now.keys() if before.get(each) != now.get(each)}
        if dependencies.EVERYTHING not in changed and self._inputs.inherit(earlier._inputs):
            for result in earlier._each_unsaved():
                if result.cost and changed.isdisjoint(result.dependencies):
                    self.add(result)


def _compressed(data: bytes) -> bytes:
    """Most results are small, and setting up zlib's usual tables takes five times as long as compressing one."""
    bits = min(max(len(data).bit_length(), 9), zlib.MAX_WBITS)
    compressor = zlib.compressobj(1, wbits=bits, memLevel=bits - 7)
    return compressor.compress(data) + compressor.flush()
