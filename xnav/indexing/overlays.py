"""A view of the tree as it would be if an editor saved its buffers. Nothing of it is stored."""

import zlib
from collections.abc import Mapping

from xnav.indexing.invalidation import effects, with_includes_resolved
from xnav.indexing.scanning import digest_of
from xnav.indexing.snapshot import with_files
from xnav.indexing.view import Buffer, View
from xnav.languages.registry import language_of
from xnav.store.database import ScanRow
from xnav.workspace.file_kinds import is_fragment


def overlaid(saved: View, texts: Mapping[str, bytes]) -> tuple[View, set[str]]:
    """The view, and the files for which stored facts will not do."""
    before = saved.snapshot
    buffers: dict[str, Buffer] = {}
    rows: dict[str, ScanRow] = {}
    for path, text in sorted(texts.items()):
        digest = digest_of(text)
        if path not in saved.slots or before.digests[saved.slots[path]] != digest:
            buffers[path] = Buffer(-1 - len(buffers), text, language_of(path).scan(text))
            rows[path] = ScanRow(buffers[path].scan_id, 0, digest, len(text))
    if not buffers:
        return saved, set()
    paths = before.paths
    if not all(path in saved.slots for path in buffers):
        paths = [paths[0], *sorted({*paths[1:], *buffers})]
    after = with_files(before, paths, rows, {})
    after = with_includes_resolved(saved, View(saved.source, saved.database, after, buffers), buffers)
    after = after._replace(version=hash((before.version, *(row.digest for row in rows.values()), _checksum([*rows]))))
    view = View(saved.source, saved.database, after, buffers)

    extracted = {scan_id for _, scan_id in saved.database.facts_after(0)}
    unsaved, answers_differ = effects(saved, view, buffers)
    if answers_differ:
        # Only extracting a file shows what it asks for.
        unsaved.update(path for scan_id, path in view.path_of_scan.items() if scan_id not in extracted)
    # Typing in a function changes nothing for other files, so their epochs depend only on what they can ask for.
    seen_by_others = _checksum(
        [
            (path, [include[0] for include in each.scan.includes], each.scan.macros, is_fragment(path) and each.text)
            for path, each in buffers.items()
        ]
    )
    for path in unsaved:
        if (slot := view.slot(path)) is not None:
            after.epochs[slot] = hash((before.version, seen_by_others, after.digests[slot]))
    return view, unsaved


def _checksum(value: object) -> int:
    return zlib.crc32(ascii(value).encode())
