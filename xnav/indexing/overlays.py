"""A view of the tree with other texts for some files: an editor's buffers, or a revision's. None of it is stored."""

import zlib
from collections.abc import Mapping

from xnav.indexing.invalidation import effects, with_includes_resolved
from xnav.indexing.scanning import digest_of, scan_text
from xnav.indexing.snapshot import with_files
from xnav.indexing.view import Buffer, View
from xnav.store.database import ScanRow
from xnav.workspace.file_kinds import is_fragment


def overlaid(
    saved: View, texts: Mapping[str, bytes | None], aliases: dict[str, str], *, is_rough: bool = False
) -> tuple[View, set[str]]:
    """The view, and the files for which stored facts will not do. A file whose text is None is left out.

    `aliases` are its links to indexed files.
    A rough view keeps the stored facts of the other files, even where the overlays change a macro that they use.
    """
    before = saved.snapshot
    buffers: dict[str, Buffer] = {}
    rows: dict[str, ScanRow] = {}
    removed = {path for path, text in texts.items() if text is None and path in saved.slots}
    for path, text in sorted(texts.items()):
        if text is None:
            continue
        digest = digest_of(text)
        if path in saved.slots and before.digests[saved.slots[path]] == digest:
            continue
        if scan := scan_text(saved.source.group, path, text):
            buffers[path] = Buffer(-1 - len(buffers), text, scan)
            rows[path] = ScanRow(buffers[path].scan_id, 0, digest, len(text))
        elif path in saved.slots:
            removed.add(path)
    changed = buffers.keys() | removed
    if not changed and aliases == before.listing.aliases:
        return saved, set()
    paths = before.paths
    if removed or not all(path in saved.slots for path in buffers):
        paths = [paths[0], *sorted({*paths[1:], *buffers} - removed)]
    after = with_files(before, paths, rows, {})._replace(listing=before.listing._replace(aliases=aliases))
    view = View(saved.source, saved.database, after, buffers)
    after = with_includes_resolved(saved, view, view.to_resolve_again(saved, changed))
    digests = (row.digest for row in rows.values())
    after = after._replace(version=hash((before.version, *digests, _checksum([sorted(changed), aliases]))))
    hidden = [before.scans[saved.slots[path]] for path in changed if path in saved.slots]
    view = View(saved.source, saved.database, after, buffers, hidden)

    if is_rough:
        unsaved, answers_differ = set(buffers), not saved.database.is_complete(before.version)
    else:
        unsaved, answers_differ = effects(saved, view, changed)
    if answers_differ:
        # Only extracting a file shows what it asks for.
        extracted = {scan_id for _, scan_id in saved.database.facts_after(0)}
        unsaved.update(path for scan_id, path in view.path_of_scan.items() if scan_id not in extracted)
    # Typing in a function changes nothing for other files, so their epochs depend only on what they can ask for.
    seen_by_others = _checksum(
        [
            (path, [include[0] for include in each.scan.includes], each.scan.macros, is_fragment(path) and each.text)
            for path, each in buffers.items()
        ]
        + [sorted(removed), aliases]
    )
    for path in unsaved:
        if (slot := view.slot(path)) is not None:
            after.epochs[slot] = hash((before.version, seen_by_others, after.digests[slot]))
    return view, unsaved


def _checksum(value: object) -> int:
    return zlib.crc32(ascii(value).encode())
