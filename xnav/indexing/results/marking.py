"""Marking the stored results that a change makes untrue. This is the only check that a result ever gets.

An update marks what its scans tell. What it does to declarations is known only once the new versions are extracted, so
the index is *unsettled* until a question wants results and that has been done.
"""

import os
import zlib
from collections.abc import Collection, Iterator

from xnav.indexing.facts_cache import FactsCache
from xnav.indexing.results.changes import Changes, Version, words_and_marks
from xnav.indexing.view import View
from xnav.languages import dependencies
from xnav.store.database import Database
from xnav.store.results import Dependent

_PATIENCE_SECONDS = 2.0


def affected(database: Database, changed: Collection[str], *, with_retired: bool = False) -> list[Dependent]:
    """The results that depend on what has changed, directly or through other results."""
    if dependencies.EVERYTHING in changed:
        return database.results.every(with_retired)
    found: set[Dependent] = set()
    while changed:
        more = set(database.results.dependents(changed, with_retired)) - found
        found |= more
        changed = {
            dependencies.analyses_of(each.path) if each.is_analysis else dependencies.result_under(each.key)
            for each in more
        }
    return list(found)


def mark_update(old: View, new: View, changed: Collection[str], stale: Collection[str]) -> None:
    """Within an update's transaction, before it removes the `stale` facts."""
    database = new.database
    renew_epoch(database)
    if not database.results.exist():
        return
    if not database.has("unsettled"):
        database.put("unsettled", b"%d" % old.state)
    changes = Changes()
    changes.add_scans(old, new, changed)
    _retire(database, changes)
    for path in {*changed, *stale}:
        slot = old.slot(path)
        scan = 0 if slot is None else old.snapshot.scans[slot]
        # No result has read a file that was never extracted, so that matters only if it has other text now.
        if path in changed or database.facts(scan):
            database.results.keep_former_facts(path, scan, old.digest(path))


def settle(facts: FactsCache) -> None:
    """Finish what updates have begun. `facts` are those of the saved tree."""
    view, database = facts.view, facts.view.database
    paths = database.results.former_paths()
    facts.ensure(paths)

    def versions() -> Iterator[tuple[str, Version, Version]]:
        for done, path in enumerate(paths):
            facts.reporter.report("resolve", done, len(paths))
            packed, digest = database.results.former_facts(path)
            yield path, Version(packed and zlib.decompress(packed), digest), _version(facts, path)

    changes = Changes()
    changes.add_declarations(view, versions())
    changes.add_words(view, paths, database.results.dependencies_after(dependencies.WORD_PREFIX))
    with database.writing(_PATIENCE_SECONDS):
        last_state = database.get("unsettled")
        if last_state and database.is_current(view.snapshot.version) and not facts.outdated():
            _retire(database, changes)
            database.results.revive(view.state, int(last_state))
            database.results.remove_former_facts()
            database.remove("unsettled")
            renew_epoch(database)


def overlay_changes(saved: FactsCache, overlaid: FactsCache) -> Changes:
    """What saving the overlays would change."""
    old, new = saved.view, overlaid.view
    changed = new.buffers.keys() | (old.slots.keys() - new.slots.keys())
    paths = sorted(changed.union(overlaid.unsaved))
    for facts in (saved, overlaid):
        facts.ensure(paths)
    changes = Changes()
    changes.add_scans(old, new, changed)
    changes.add_declarations(new, ((path, _version(saved, path), _version(overlaid, path)) for path in paths))
    changes.add_words(new, changed, {word for each in new.buffers.values() for word in words_and_marks(each.scan)})
    return changes


def renew_epoch(database: Database) -> None:
    """Tell other processes that some results have gone, so that they stop reading and adding any."""
    database.put("epoch", os.urandom(8))


def _version(facts: FactsCache, path: str) -> Version:
    return Version(facts.packed(path), facts.view.digest(path))


def _retire(database: Database, changes: Changes) -> None:
    """An analysis is kept, as going back to a branch makes it true again. What was derived from analyses is cheap."""
    results = affected(database, changes)
    database.results.retire([each.id for each in results if each.is_analysis], int(database.get("unsettled") or 0))
    database.results.remove([each.id for each in results if not each.is_analysis])
