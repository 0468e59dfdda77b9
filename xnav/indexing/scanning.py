"""Reading and scanning the files that changed."""

import time
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from functools import partial
from hashlib import sha1
from typing import Any, NamedTuple, TypeVar

from xnav.indexing.snapshot import NO_SCAN
from xnav.indexing.view import read_source
from xnav.languages.interface import Scan
from xnav.languages.prelude import PRELUDE, PRELUDE_FILE
from xnav.languages.registry import language_of
from xnav.languages.words import file_words
from xnav.store.database import Database, ScanRow
from xnav.workspace.file_kinds import DOUBTFUL_KINDS, FileGroup, file_kind
from xnav.workspace.file_source import FileSource
from xnav.workspace.stamps import UNSETTLED
from xnav.workspace.text import Unreadable

POOL_FILES = 300
"""Below this many files, scanning them all takes less than starting workers."""
FILES_WITH_LATE_WORDS = 2000
"""A scan of at least this many new files leaves their words for later."""

_COMMIT_SECONDS = 2.0
_USUAL_FILE_BYTES = 8 << 10
_MOST_JOBS = 6  # the one process that writes keeps up with two or three


Outcome = TypeVar("Outcome")


class Scanned(NamedTuple):
    stamp: int
    digest: int = 0
    size: int = 0
    scan: Scan | None = None
    """None if there is a problem, or if the text is what it was."""
    problem: str | None = None


def scan_files(
    source: FileSource,
    encoding: str,
    database: Database,
    known: Mapping[str, ScanRow | None],
    jobs: int,
    on_scanned: Callable[[int], None],
) -> tuple[dict[str, ScanRow], dict[str, str]]:
    """Scan the keys of `known` and store those with new text. Return each one's row, and the problems."""
    rows: dict[str, ScanRow] = {}
    problems: dict[str, str] = {}
    digests = {path: row.digest for path, row in known.items() if row and row.id != NO_SCAN}
    committed = time.monotonic()
    with_words = any(known.values()) or len(known) < FILES_WITH_LATE_WORDS

    def crashed(path: str, reason: str) -> Scanned:
        return Scanned(source.stamp_to_keep(path), problem=reason)

    outcomes = each_file(list(known), jobs, crashed, scanner, source, encoding, digests, with_words)
    with database.writing(), closing(outcomes) as batches:
        for batch in batches:
            for path, (stamp, digest, size, scanned, problem) in batch:
                if problem is not None:
                    rows[path], problems[path] = ScanRow(NO_SCAN, stamp, 0, 0), problem
                elif scanned is not None:
                    rows[path] = database.add_scan(path, stamp, digest, size, scanned)
                elif row := known[path]:
                    rows[path] = row._replace(stamp=stamp)
            if time.monotonic() - committed > _COMMIT_SECONDS:
                database.commit_so_far()
                committed = time.monotonic()
            try:
                on_scanned(len(rows))
            except BaseException:
                database.commit_so_far()
                raise
    return rows, problems


def scan_text(group: FileGroup, path: str, text: bytes, with_words: bool = True) -> Scan | None:
    """None for a file that was taken for code by its name, and is none."""
    if group == "text":
        return Scan(file_words(text), [], {})
    language = language_of(path)
    scan = language.scan(text) if language.recognises(text) else None
    return scan._replace(words=file_words(text)) if scan and scan.words is None and with_words else scan


def digest_of(text: bytes) -> int:
    return int.from_bytes(sha1(text, usedforsecurity=False).digest()[:8], signed=True)


def scanner(
    source: FileSource, encoding: str, digests: Mapping[str, int], with_words: bool
) -> Callable[[str], Scanned]:
    return partial(_scan_file, source, encoding, digests, with_words)


def _scan_file(source: FileSource, encoding: str, digests: Mapping[str, int], with_words: bool, path: str) -> Scanned:
    stamp = source.stamp_to_keep(PRELUDE_FILE if path == PRELUDE else path)
    try:
        text = read_source(source, path, encoding)
    except Unreadable as error:
        is_reported = not error.missing and source.group == "code" and file_kind(path) not in DOUBTFUL_KINDS
        return Scanned(UNSETTLED if error.passing else stamp, problem=error.reason if is_reported else "")
    digest = digest_of(text)
    if digests.get(path) == digest:
        return Scanned(stamp, digest, len(text))
    scan = scan_text(source.group, path, text, with_words or path == PRELUDE)
    return Scanned(stamp, problem="") if scan is None else Scanned(stamp, digest, len(text), scan)


def each_file(
    paths: list[str],
    jobs: int,
    crashed: Callable[[str, str], Outcome],
    prepare: Callable[..., Callable[[str], Outcome]],
    *arguments: Any,
    nice: int = 0,
) -> Generator[list[tuple[str, Outcome]], None, None]:
    """Run a quick job on many files, in a `Pool` if that pays. `crashed` makes an outcome of a path and a reason."""
    if len(paths) < POOL_FILES or jobs == 1:
        job = prepare(*arguments)
        yield from ([(path, job(path))] for path in paths)
        return
    from xnav.processes.pool import Crash, Pool

    with closing(Pool(min(jobs, _MOST_JOBS), prepare, *arguments, nice=nice)) as pool:
        for batch in pool.run((path, _USUAL_FILE_BYTES) for path in paths):
            yield [(path, crashed(path, got.reason) if isinstance(got, Crash) else got) for path, got in batch]
