"""What an index holds, and which files it has had to skip."""

from xnav.indexing.index import Index
from xnav.languages.prelude import PRELUDE
from xnav.model import Skipped, Status
from xnav.workspace.listing import OTHER_WORK_TREE, SAME_FILE


def status_of(index: Index) -> Status:
    from xnav.indexing.cache_folder import index_bytes

    paths = index.view.path_of_scan
    counts = [count for scan, count in index.database.declaration_counts() if paths.get(scan, PRELUDE) != PRELUDE]
    size = index_bytes(index.path)
    return Status(index.root, index.path, len(index.paths()), len(counts), sum(counts), size, skipped_by(index))


def skipped_by(index: Index) -> tuple[Skipped, ...]:
    view = index.view
    problems = {view.path_of_scan.get(scan): problem for scan, problem in index.database.problems()}
    problems |= {path: facts.problem for path, facts in index.private_facts.items()}
    found = {path: reason for path, reason in problems.items() if path}
    found |= view.snapshot.problems | dict(view.snapshot.listing.skipped)
    return tuple(Skipped(path, reason) for path, reason in sorted(found.items()) if reason)


def unread_code_of(index: Index) -> list[Skipped]:
    return [each for each in skipped_by(index) if not each.reason.startswith((OTHER_WORK_TREE, SAME_FILE))]
