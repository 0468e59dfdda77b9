"""Sharing the analysis of many files among processes. They hand their results to the process that asked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from xnav.garbage import collect_mostly_the_young
from xnav.indexing.index import Index, WorkerSetup
from xnav.indexing.results.stored import Handover
from xnav.model import Row, Symbol, XnavError

if TYPE_CHECKING:
    from xnav.processes.pool import Pool
    from xnav.queries.analysis import Analysis

WORTH_STARTING = 150_000
"""A worker takes about as long to start and to load the common headers as this many bytes take to analyse."""
WORTH_WAKING = 15_000
MOST_WORKERS = 4
"""For a list. Each holds its own copy of the common headers."""
_SIZE_OF_A_COST = 27
"""A batch is then about eight analyses of a word. In longer ones, a worker would be left to finish a list alone."""


class Outcome(NamedTuple):
    rows: list[Row]
    handover: Handover


class Workers:
    """Serves one search at a time. Between searches the processes keep what they have worked out, until dismissed.

    If they `are_joined` by the asking process, that works from the first file and they from the last. Few headers are
    then loaded twice, but the later rows come all at once.
    """

    def __init__(self, analysis: "Analysis", are_joined: bool) -> None:
        self._analysis, self._index, self.are_joined = analysis, analysis.index, are_joined
        self._idle: Pool[Outcome | None] | None = None
        self._is_busy = self._is_outdated = False

    def are_worth(self, cost: int, files: int) -> bool:
        is_free = self._index.jobs > 1 and not self._is_busy
        return is_free and files > 3 and cost >= (WORTH_WAKING if self._idle else WORTH_STARTING)

    def dismiss(self) -> None:
        if self._idle:
            self._idle.close()
        self._idle, self._is_outdated = None, True

    def rows(
        self, symbol: Symbol, paths: list[str], costs: dict[str, int], own: Callable[[str], list[Row]]
    ) -> Iterator[tuple[str, list[Row]]]:
        """The rows of each file, in the order given. Workers take the files in `costs`, and `own` the rest."""
        from xnav.processes.pool import large_first

        results = self._index.results
        results.flush()
        pool = self._idle or self._pool(min(self._index.jobs - self.are_joined, MOST_WORKERS))
        self._idle, self._is_busy, self._is_outdated = None, True, False
        tasks: list[tuple[Any, int]] = [((symbol, path), _SIZE_OF_A_COST * cost) for path, cost in costs.items()]
        # The asking process hands out work between its own files, so those should be the short ones.
        tasks = large_first(tasks[::-1]) if self.are_joined else tasks
        awaited, arrived, position = set(costs), {}, 0
        try:
            with closing(pool.run(tasks, helped=self.are_joined)) as batches:
                for batch in batches:
                    for task, outcome in batch:
                        awaited.remove(task[1])
                        if isinstance(outcome, Outcome):
                            results.take_over(outcome.handover)
                            arrived[task[1]] = outcome.rows
                    if self.are_joined and (taken := pool.take_back()):
                        awaited.remove(taken[1])
                        arrived[taken[1]] = own(taken[1])
                    self._analysis.checkpoint()
                    while position < len(paths) and (path := paths[position]) not in awaited:
                        yield path, arrived.pop(path) if path in arrived else own(path)
                        position += 1
        finally:
            self._idle, self._is_busy = pool, False
            if self._is_outdated:
                self.dismiss()

    def analyse(self, paths: Sequence[str], nice: int) -> Iterator[list[str]]:
        """Analyse whole files, on all cores. Yields those that are done, or none when none has been for a while."""
        results = self._index.results
        tasks: list[tuple[Any, int]] = [((None, path), 4 * self._index.size(path)) for path in paths]
        with closing(self._pool(self._index.jobs, nice)) as pool, closing(pool.run(tasks)) as batches:
            for batch in batches:
                for _, outcome in batch:
                    if isinstance(outcome, Outcome):
                        results.take_over(outcome.handover)
                yield [task[1] for task, _ in batch]

    def _pool(self, jobs: int, nice: int = 0) -> "Pool[Outcome | None]":
        from xnav.processes.pool import Pool

        analysis = self._analysis
        return Pool(jobs, _Worker, type(analysis), self._index.worker_setup(), analysis.marks_inactive, nice=nice)


class _Worker:
    """Its outcome is None where something went wrong. The asking process then tries itself, and can tell the user."""

    def __init__(self, make_analysis: "type[Analysis]", setup: WorkerSetup, marks_inactive: bool) -> None:
        self._faults: list[str] = []
        self._index = Index.for_worker(setup, self._faults.append)
        self._analysis = make_analysis(self._index, marks_inactive=marks_inactive)
        self._symbol: Symbol | None = None
        self._search: Any = None

    def __call__(self, task: Any) -> Outcome | None:
        symbol, path = task
        collect_mostly_the_young()
        self._analysis.checkpoint()
        try:
            rows = self._rows(symbol, path) if symbol else self._analyse(path)
        except XnavError:
            return None
        handover = self._index.results.hand_over()
        if self._faults or self._index.has_changed(path):
            self._faults.clear()
            self._analysis.forget()
            return None
        return Outcome(rows, handover)

    def _analyse(self, path: str) -> list[Row]:
        self._analysis.analyse_whole(path)
        return []

    def _rows(self, symbol: Symbol, path: str) -> list[Row]:
        from xnav.queries.references.listing import search_for

        if symbol != self._symbol or self._search.finder is not self._analysis.finder:
            self._index.results.forget_lookups()
            self._symbol, self._search = symbol, search_for(self._analysis, symbol)
        rows: list[Row] = self._search.rows(path, None)
        return rows
