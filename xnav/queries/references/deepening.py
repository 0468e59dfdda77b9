"""Analysing files ahead of any question. Results are stored as they come, so a killed run loses little."""

import os
from collections.abc import Callable
from contextlib import closing
from itertools import accumulate
from typing import TYPE_CHECKING

from xnav.indexing.index import Index
from xnav.model import BuildOptions, Progress, XnavError
from xnav.queries.analysis import Analysis
from xnav.queries.references.workers import WORTH_STARTING
from xnav.store.files import BUSY_SECONDS
from xnav.workspace.file_sets import outwards
from xnav.workspace.file_source import FileSource

if TYPE_CHECKING:
    from xnav.indexing.background import Background

IDLE = 19
"""The niceness at which a process gets only the time that no other wants."""
WHOLE_TREE_BYTES = 24_000_000
"""The background resolves a tree of at most this much source, which takes one core about three minutes."""
NEIGHBOURHOOD_BYTES = 2_000_000
"""Of a larger tree, it resolves this much around the open file."""


def deepen(analysis: Analysis, paths: list[str] | None = None, nice: int = 0) -> list[str]:
    """Analyse those of the files that lack a whole analysis. Returns those whose analysis could not be stored."""
    index = analysis.index
    if index.has_overlays:
        raise XnavError("references are stored only for the files as they are saved")
    index.complete(nice=nice)
    paths = list(index.paths()) if paths is None else paths
    lacking = [path for path in paths if not analysis.is_analysed(path)]
    done, results = len(paths) - len(lacking), index.results
    if nice or (index.jobs > 1 and sum(map(index.size, lacking)) >= WORTH_STARTING):
        batches = analysis.workers.analyse(lacking, nice)
    else:
        batches = ([analysis.analyse_whole(path).path] for path in lacking)
    for batch in batches:
        done += len(batch)
        index.reporter.report("resolve", done, len(paths))
        if not results.is_shared:
            raise XnavError("the tree has changed meanwhile; what was resolved so far is kept")
    results.flush(BUSY_SECONDS)
    return [path for path in lacking if not analysis.is_analysed(path)]


def within_budget(index: Index, near: str) -> list[str]:
    """The files that the background resolves, outwards from one."""
    paths = outwards(index.paths(), near)
    if sum(index.view.snapshot.sizes) <= WHOLE_TREE_BYTES:
        return paths
    totals = accumulate(map(index.size, paths))
    return [path for path, total in zip(paths, totals, strict=True) if total <= NEIGHBOURHOOD_BYTES]


class BackgroundDeepening:
    """Deepens in other processes, which never hold up a key. It starts again when its files or the build change."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._background: Background | None = None
        self._state: tuple[int, BuildOptions, str] | None = None

    def start(self, near: str, on_progress: Callable[[Progress], None]) -> None:
        """`on_progress` counts against all of the tree's files, so it reaches its total only if they are all done."""
        from xnav.indexing.background import Background

        index, snapshot = self._index, self._index.saved_view.snapshot
        folder = "" if sum(snapshot.sizes) <= WHOLE_TREE_BYTES else os.path.dirname(near)
        state = snapshot.version, index.given_build, folder
        if state == self._state and self._background:
            self._background.on_progress = on_progress
            return
        self.stop()
        self._state = state
        # One core is left to the user's own questions, since a busy twin slows it even at the lowest priority.
        arguments = index.source, max(index.jobs - 1, 1), index.given_build, near
        self._background = Background(
            _deepen_in_background, *arguments, on_progress=on_progress, on_notice=lambda _: None
        )

    def stop(self) -> None:
        if self._background:
            self._background.stop()
        self._background = self._state = None


def _deepen_in_background(
    source: FileSource,
    jobs: int,
    build: BuildOptions,
    near: str,
    on_progress: Callable[[Progress], None],
    on_notice: Callable[[str], None],
) -> None:
    def work() -> None:
        index.refresh()
        paths = within_budget(index, near)
        deepen(Analysis(index), paths, IDLE)
        on_progress(Progress("resolve", len(paths), len(index.paths())))

    os.nice(IDLE)
    with closing(Index(source, jobs=jobs, build=build, on_notice=on_notice)) as index:
        index.recovering(work)
