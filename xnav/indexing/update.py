"""Bringing the stored snapshot into line with the files on disk. The caller holds the scan lock.

Scans are committed as they come, and the snapshot is replaced last, in one transaction with the removal of stale
facts. So a process killed at any moment leaves a true index, and scans for the next one to pick up.
"""

import os

from xnav.indexing.freshness import Difference, file_stamps
from xnav.indexing.invalidation import effects, with_includes_resolved
from xnav.indexing.progress import Reporter
from xnav.indexing.results.marking import mark_update
from xnav.indexing.scanning import scan_files
from xnav.indexing.siblings import sample_of
from xnav.indexing.snapshot import NO_SCAN, Snapshot, pack, with_files
from xnav.indexing.view import View
from xnav.languages.prelude import PRELUDE
from xnav.store.database import ScanRow, serialised
from xnav.workspace.listing import Listing

_LARGE_UPDATE_FILES = 1000


def update(old: View, difference: Difference, jobs: int, reporter: Reporter) -> Snapshot:
    source, database, before = old.source, old.database, old.snapshot
    paths, listing, touched = _what_to_read(old, difference, reporter)
    encoding = listing.settings.encoding

    # What an interrupted run scanned is as good as new if the file's stamp still matches.
    leftovers = database.scans_after(before.last_scan)
    usable = dict(leftovers) if database.get("scan encoding") == encoding.encode() else {}
    candidates = [path for path in touched if path in usable] if usable else []
    stamps = file_stamps(source, candidates)
    rows = {path: usable[path] for path, stamp in zip(candidates, stamps, strict=True) if usable[path].stamp == stamp}
    if database.get("scan encoding") != encoding.encode():
        with database.writing():
            database.remove_scans([row.id for _, row in leftovers])
            database.put("scan encoding", encoding.encode())

    known = {path: _row(old, path) for path in touched if path not in rows}
    resumed = len(rows)
    scanned, problems = scan_files(
        source, encoding, database, known, jobs, lambda done: reporter.report("scan", resumed + done, len(touched))
    )
    rows |= scanned

    after = with_files(before, paths, rows, problems)._replace(listing=listing)
    changed = {path for path, row in rows.items() if row.id != (_row(old, path) or _NO_ROW).id}
    if paths != before.paths:
        changed |= old.slots.keys() - set(paths)
    retired = {row.id for _, row in leftovers} - {row.id for row in rows.values()}
    retired.update(row.id for path in changed if (row := _row(old, path)))
    last_scan = max(before.last_scan, *after.scans, *retired)
    after = after._replace(last_scan=last_scan)

    if changed or paths != before.paths or listing.aliases != before.listing.aliases:
        new = View(source, database, after)
        after = with_includes_resolved(old, new, new.to_resolve_again(old, changed), reporter.repeat)
        after = after._replace(version=int.from_bytes(os.urandom(7)) + 1)
    if after == before:
        return before
    with database.writing():
        # Inside the transaction, so that no facts are stored between finding the stale ones and removing them.
        if after.version != before.version:
            _drop_stale_facts(old, View(source, database, after), changed)
        database.remove_scans(retired)
        if retired:
            database.compact()
        database.publish(after.version, pack(after))
        database.put("sample", serialised(sample_of(after.paths)))
    if len(touched) > _LARGE_UPDATE_FILES:
        database.shrink_log()
    return after


def _what_to_read(old: View, difference: Difference, reporter: Reporter) -> tuple[list[str], Listing, list[str]]:
    """All paths, the listing, and the paths that may have other text than their scan."""
    before = old.snapshot
    touched = [before.paths[slot] for slot in difference.slots]
    if difference.listing is not None:
        return before.paths, difference.listing, touched
    files, listing = old.source.discover(lambda count: reporter.report("discover", count, 0))
    for path, warning in listing.warnings:
        if (path, warning) not in before.listing.warnings:
            reporter.notice(f"{path}: {warning}")
    paths = [PRELUDE, *files]
    if listing.settings.encoding != before.listing.settings.encoding:
        return paths, listing, paths
    untouched = set(before.paths).difference(touched)
    return paths, listing, [path for path in paths if path not in untouched]


def _drop_stale_facts(old: View, new: View, changed: set[str]) -> None:
    stale = effects(old, new, changed).stale
    mark_update(old, new, changed, stale)
    slots = [slot for path in stale if (slot := new.slot(path)) is not None]
    for slot in slots:
        new.snapshot.epochs[slot] = new.snapshot.version
    new.database.remove_facts([new.snapshot.scans[slot] for slot in slots])


def _row(view: View, path: str) -> ScanRow | None:
    slot = view.slot(path)
    return None if slot is None else view.snapshot.row(slot)


_NO_ROW = ScanRow(NO_SCAN, 0, 0, 0)
