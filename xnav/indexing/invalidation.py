"""What follows when files change: their includes are resolved again, and some facts no longer hold.

A file's facts depend on its text, on which files it sees, and on the macros and fragments that it asked for.
"""

import zlib
from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from xnav.indexing.macros import reaches_everywhere
from xnav.indexing.snapshot import Snapshot
from xnav.indexing.view import View
from xnav.languages.prelude import PRELUDE
from xnav.languages.surroundings import fragment_key
from xnav.workspace.file_kinds import folded_name, is_fragment, is_source, made_from

_MOST_COMPARISONS = 50  # past this many files with other includes, comparing what each sees saves too little


class Effects(NamedTuple):
    stale: set[str]
    """The files whose stored facts no longer hold."""
    answers_differ: bool
    """Whether some macro or fragment is not what it was, which may matter to any file not yet extracted."""


def with_includes_resolved(
    old: View, new: View, changed: Collection[str], tick: Callable[[], None] = lambda: None
) -> Snapshot:
    """The new snapshot with its includes resolved. `changed` are the files that came, went or have other text."""
    before, after = old.snapshot, new.snapshot
    if _same_files(before, after):
        offsets, targets = before.offsets, before.targets
        for path in changed:
            if old.spellings(path) != new.spellings(path):
                slot = new.slots[path]
                start, end = offsets[slot], offsets[slot + 1]
                included = _included(new, path)
                growth = len(included) - (end - start)
                targets = targets[:start] + included + targets[end:]
                offsets = offsets[: slot + 1] + array("i", [offset + growth for offset in offsets[slot + 1 :]])
        return after._replace(offsets=offsets, targets=targets)
    # A file that comes or goes can only change the includes that spell its name.
    moved = (old.slots.keys() ^ new.slots.keys()).union(before.listing.aliases, after.listing.aliases)
    names = {folded_name(each) for path in moved for each in (path, made_from(path))}
    renumbered = [new.slots.get(path, -1) for path in before.paths]
    offsets, targets = array("i", [0]), array("i")
    for path in after.paths:
        tick()
        if path in changed or (path in old.slots and _may_name(old, path, names)):
            targets += _included(new, path)
        elif path in old.slots:
            targets.extend([renumbered[target] for target in before.included(old.slots[path])])
        offsets.append(len(targets))
    return after._replace(offsets=offsets, targets=targets)


def effects(old: View, new: View, changed: Collection[str]) -> Effects:
    """What the `changed` files mean for the facts of the others."""
    present = {path for path in changed if new.slot(path) is not None}
    if not any(old.snapshot.scans) or old.snapshot.listing.aliases != new.snapshot.listing.aliases:
        return Effects({PRELUDE, *new.slots}, answers_differ=True)
    with_other_includes = _with_other_includes(old, new, changed)
    stale = present | new.with_includers(_seeing_other_files(old, new, with_other_includes))
    stale |= _set_up_otherwise(old, new, {*changed, *with_other_includes})

    before, after = old.macros_of(changed), new.macros_of(changed)
    definers = []
    names: set[bytes] = set()
    everywhere: set[bytes] = set()
    for path in before.keys() | after.keys():
        was, now = before.get(path, {}), after.get(path, {})
        if differing := {name for name in was.keys() | now.keys() if was.get(name) != now.get(name)}:
            definers.append(path)
            names |= differing
            if not is_source(path):
                everywhere.update(_reaching_everywhere(differing, was, now))
    everywhere.update(fragment_key(path) for path in changed if is_fragment(path))
    seeing_a_changed_macro = new.with_includers(definers)
    if not stale.issuperset(seeing_a_changed_macro):
        stale |= seeing_a_changed_macro & _files_asking_for(new, names - everywhere)
    stale |= _files_asking_for(new, everywhere)
    return Effects(stale, answers_differ=bool(everywhere or not present.issuperset(seeing_a_changed_macro)))


def _set_up_otherwise(old: View, new: View, includers: Collection[str]) -> set[str]:
    """The headers that take a macro from a source file that includes them, and may now get another."""
    sources, found = list(filter(is_source, includers)), set()
    before, after = old.macros_of(sources), new.macros_of(sources)
    for path in before.keys() | after.keys():
        was, now, headers = before.get(path, {}), after.get(path, {}), {*old.included(path), *new.included(path)}
        has_same_headers = old.included(path) == new.included(path) and old.spellings(path) == new.spellings(path)
        names = (name for name in was.keys() | now.keys() if not has_same_headers or was.get(name) != now.get(name))
        found |= headers & _files_asking_for(new, _reaching_everywhere(names, was, now))
    return found


def _reaching_everywhere(names: Iterable[bytes], *versions: Mapping[bytes, Sequence[bytes]]) -> list[bytes]:
    return [name for name in names if any(reaches_everywhere(name, each.get(name, ())) for each in versions)]


def _with_other_includes(old: View, new: View, changed: Collection[str]) -> list[str]:
    before, after = old.snapshot, new.snapshot
    if before.targets == after.targets and before.offsets == after.offsets and before.paths == after.paths:
        return []
    suspects = changed if _same_files(before, after) else new.slots
    renumbered = [new.slots.get(path, -1) for path in before.paths]
    return [
        path
        for path in suspects
        if path in old.slots
        and [renumbered[target] for target in before.included(old.slots[path])] != list(after.included(new.slots[path]))
    ]


def _seeing_other_files(old: View, new: View, with_other_includes: list[str]) -> list[str]:
    """All of them, unless none sees anything new or loses anything."""
    if len(with_other_includes) <= _MOST_COMPARISONS and all(
        set(old.visible([p])) == set(new.visible([p])) for p in with_other_includes
    ):
        return []
    return with_other_includes


def _files_asking_for(view: View, names: Collection[bytes]) -> set[str]:
    """The files that hold one of the names, or whose extraction asked for it. Those without facts may be left out."""
    found: set[str] = set()
    if not names:
        return found
    scans = [] if view.words.are_stored else view.database.facts_after(0)
    extracted = [view.path_of_scan[scan] for _, scan in scans if scan in view.path_of_scan]
    for name in names:
        if not name.startswith(b"/"):
            found.update(view.words.among(name.decode("utf-8", "surrogateescape"), extracted))
    checksums = set(map(zlib.crc32, names))
    for scan, asked in view.database.asked():
        if scan in view.path_of_scan and not checksums.isdisjoint(memoryview(asked).cast("I")):
            found.add(view.path_of_scan[scan])
    return found


def _same_files(before: Snapshot, after: Snapshot) -> bool:
    return (
        before.paths == after.paths
        and before.problems.keys() == after.problems.keys()
        and before.listing.aliases == after.listing.aliases
    )


def _included(view: View, path: str) -> "array[int]":
    resolve, slots = view.include_search.resolve, view.slots
    return array("i", sorted({slots[target] for each in view.spellings(path) for target in resolve(path, each)}))


def _may_name(view: View, path: str, names: set[str]) -> bool:
    return not names.isdisjoint(map(folded_name, view.spellings(path)))
