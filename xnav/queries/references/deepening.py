"""Resolving every reference ahead of time. Each file's result is stored as it comes, so a killed run loses little."""

import gc
import os
from collections.abc import Callable
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING

from xnav.indexing.index import Index
from xnav.model import BuildOptions, Progress, XnavError
from xnav.queries.symbols.finder import Symbols
from xnav.workspace.file_sets import closeness
from xnav.workspace.file_source import FileSource

if TYPE_CHECKING:
    from xnav.indexing.background import Background

IDLE = 19
"""The niceness at which a process gets only the time that no other wants."""
BYTES_PER_RESOLVER = 2_000_000
"""What is worked out for one file mostly serves no other, and takes about 100 times the file's size."""
FEW_BYTES = 100_000
"""Below this much source, resolving it here takes less than starting workers."""


def deepen(index: Index, report: Callable[[Progress], None], near: str = "", nice: int = 0) -> list[str]:
    """Resolve the files that have no result, outwards from `near`. Returns those whose result could not be stored."""
    if index.has_overlays:
        raise XnavError("references are stored only for the files as they are saved")
    index.complete(nice=nice)
    total = len(index.paths())
    uses = Symbols(index, lambda *_: None).recent.uses
    stored = uses.stored
    stored.catch_up_wholly(lambda: report(Progress("resolve", 0, total)))
    stored.remove_those_of_absent_files()
    lacking = []
    for path in index.paths():
        if not uses.is_deep(path):
            lacking.append(path)
        report(Progress("resolve", 0, total))
    if near:
        lacking.sort(key=lambda path: -closeness(path, near))
    done, failed = total - len(lacking), []
    sizes = [(path, index.size(path)) for path in lacking]
    if not nice and (index.jobs == 1 or sum(size for _, size in sizes) < FEW_BYTES):
        resolve = _Resolving(index)
        for done, path in enumerate(lacking, done + 1):  # noqa: B020
            failed += [] if resolve(path) else [path]
            report(Progress("resolve", done, total))
        return failed
    from xnav.processes.pool import Pool

    pool = Pool(index.jobs, _prepare, index.source, index.build.given, nice=nice)
    with closing(pool), closing(pool.run(sizes)) as batches:
        for batch in batches:
            done += len(batch)
            failed += [path for path, outcome in batch if outcome is not True]
            report(Progress("resolve", done, total))
            if failed and batch and not stored.is_current():
                raise XnavError("the tree has changed meanwhile; what was resolved so far is kept")
    return failed


class BackgroundDeepening:
    """Deepens in other processes, which never hold up a key. It starts again when the tree or the build changes."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._background: Background | None = None
        self._state: tuple[int, BuildOptions] | None = None

    def start(self, near: str, on_progress: Callable[[Progress], None]) -> None:
        from xnav.indexing.background import Background

        index = self._index
        state = index.saved_version, index.build.given
        if state == self._state and self._background and self._background.is_running:
            self._background.on_progress = on_progress
            return
        if state == self._state:
            on_progress(Progress("resolve", len(index.paths()), len(index.paths())))
            return
        self.stop()
        self._state = state
        # One core is left to the user's own questions, since a busy twin slows it even at the lowest priority.
        arguments = index.source, max(index.jobs - 1, 1), index.build.given, near
        self._background = Background(
            _deepen_in_background, *arguments, on_progress=on_progress, on_notice=lambda _: None
        )

    def stop(self) -> None:
        if self._background:
            self._background.stop()
        self._background = self._state = None


class _Resolving:
    """Resolves one file after another. A call says whether the result was stored."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._symbols: Symbols | None = None
        self._bytes_read = 0

    def __call__(self, path: str) -> bool:
        if self._bytes_read > BYTES_PER_RESOLVER:
            self._symbols, self._bytes_read = None, 0
            # A resolver is full of cycles, which a worker seldom looks for by itself.
            gc.collect()
        self._bytes_read += self._index.size(path)
        # A name that a fault costs leaves its file unstored. The question that next needs the file reports the fault.
        self._symbols = Symbols.renewed(self._symbols, self._index, lambda *_: None)
        uses = self._symbols.recent.uses
        try:
            for _ in chain(uses.resolve_file(path, is_ahead=True), uses.resolve_implicit_calls(path, is_ahead=True)):
                continue
        except XnavError:
            self._symbols = None
            return False
        return uses.is_deep(path)


def _prepare(source: FileSource, build: BuildOptions) -> _Resolving:
    index = Index(source, jobs=1, build=build)
    index.refresh()
    return _Resolving(index)


def _deepen_in_background(
    source: FileSource,
    jobs: int,
    build: BuildOptions,
    near: str,
    on_progress: Callable[[Progress], None],
    on_notice: Callable[[str], None],
) -> None:
    def report(progress: Progress) -> None:
        if 0 < progress.done < progress.total:
            on_progress(progress)

    os.nice(IDLE)
    with closing(Index(source, jobs=jobs, build=build, on_notice=on_notice)) as index:
        index.refresh()
        deepen(index, report, near, IDLE)
        on_progress(Progress("resolve", len(index.paths()), len(index.paths())))
