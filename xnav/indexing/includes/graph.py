"""What each file sees through its includes, and which files see it."""

from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterable
from functools import cached_property

from xnav.indexing.snapshot import Snapshot
from xnav.workspace.file_sets import Visible

SCANS_BEFORE_TABLE = 60
"""Most questions want the includers of a file or two. A table of them all costs about this many passes."""


class Graph:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._scans = 0
        self._masks: dict[int, int] = {}
        # Files get their bits as they are first reached, so the headers that everything includes have the low
        # ones and most masks stay short.
        self._numbered = snapshot.paths[:1]
        self._bits = dict.fromkeys(self._numbered, 0)

    def visible(self, slots: Iterable[int], without: int = 0) -> Visible:
        """The prelude, these files and all that they include, less the files of the mask `without`."""
        mask = 1
        for slot in slots:
            if slot and slot not in self._masks:
                self._close(slot)
            mask |= self._masks.get(slot, 0)
        return Visible(mask & ~without, self._bits, self._numbered)

    def includers(self, slot: int) -> list[int]:
        self._scans += 1
        if self._scans > SCANS_BEFORE_TABLE:
            return self._includers[slot]
        offsets, targets = self._snapshot.offsets, self._packed_targets
        packed, found, at = array(offsets.typecode, [slot]).tobytes(), [], -1
        while (at := targets.find(packed, at + 1)) >= 0:
            if not at % len(packed):
                found.append(bisect_right(offsets, at // len(packed)) - 1)
        return found

    @cached_property
    def _packed_targets(self) -> bytes:
        """Bytes are searched many times as quickly as an array."""
        return self._snapshot.targets.tobytes()

    @cached_property
    def _includers(self) -> list[list[int]]:
        found: list[list[int]] = [[] for _ in self._snapshot.paths]
        for includer in range(len(found)):
            for target in self._snapshot.included(includer):
                found[target].append(includer)
        return found

    def transitive_includers(self, slots: Collection[int]) -> set[int]:
        """These files and all that include them, at any depth."""
        if 0 in slots:
            return set(range(len(self._snapshot.paths)))
        found = set(slots)
        fresh = found
        while fresh:
            fresh = {includer for slot in fresh for includer in self.includers(slot)} - found
            found |= fresh
        return found

    def _close(self, start: int) -> None:
        """Give a mask to every file that `start` reaches. By Tarjan's method, files in a cycle get theirs together."""
        masks, included = self._masks, self._snapshot.included
        unfinished = [start]
        place, lowest = {start: 0}, {start: 0}
        trail = [(start, iter(included(start)))]
        while trail:
            slot, targets = trail[-1]
            for target in targets:
                if target in masks:
                    continue
                if target not in place:
                    place[target] = lowest[target] = len(unfinished)
                    unfinished.append(target)
                    trail.append((target, iter(included(target))))
                    break
                lowest[slot] = min(lowest[slot], place[target])
            else:
                trail.pop()
                if lowest[slot] == place[slot]:
                    self._finish(unfinished[place[slot] :][::-1])
                    del unfinished[place[slot] :]
                else:
                    parent = trail[-1][0]
                    lowest[parent] = min(lowest[parent], lowest[slot])

    def _finish(self, cycle: list[int]) -> None:
        masks, snapshot = self._masks, self._snapshot
        mask = (1 << len(cycle)) - 1 << len(self._numbered)
        for slot in cycle:
            self._bits[snapshot.paths[slot]] = len(self._numbered)
            self._numbered.append(snapshot.paths[slot])
            for target in snapshot.included(slot):
                if target in masks:
                    mask |= masks[target]
        for slot in cycle:
            masks[slot] = mask
