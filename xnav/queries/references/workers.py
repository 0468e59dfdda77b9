"""Sharing the work of one question among processes. They hand their results to the process that asked."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from xnav.garbage import collect_mostly_the_young
from xnav.indexing.index import Index, WorkerSetup
from xnav.indexing.results.stored import Handover
from xnav.model import XnavError

if TYPE_CHECKING:
    from xnav.processes.pool import Pool
    from xnav.queries.analysis import Analysis

    _Pool = Pool[tuple["Job", Any], "Outcome | None"]

WORTH_STARTING = 150_000
"""A worker takes about as long to start and to load the common headers as this many bytes take to analyse."""
WORTH_WAKING = 15_000
MOST_WORKERS = 4
"""For one question. Each holds its own copy of the common headers."""
_SECONDS_BETWEEN_POLLS = 0.01

Item = TypeVar("Item", bound=Hashable)
Value = TypeVar("Value")


class Job(NamedTuple):
    """A worker calls `prepare(analysis, *arguments)`, and then calls the result on one item after another."""

    prepare: Callable[..., Callable[[Any], Any]]
    arguments: tuple[object, ...] = ()

    def __hash__(self) -> int:
        """Each task is hashed with its job, and a symbol among the arguments may have thousands of declarations."""
        return hash(self.prepare)


class Outcome(NamedTuple):
    value: Any
    handover: Handover


class Workers:
    """Serves one job at a time. Between jobs the processes keep what they have worked out, until dismissed.

    If they `are_joined` by the asking process, that works from the first item and they from the last. Few headers are
    then loaded twice, but the later values come all at once.
    """

    def __init__(self, analysis: "Analysis", are_joined: bool) -> None:
        self._analysis, self._index, self.are_joined = analysis, analysis.index, are_joined
        self._idle: _Pool | None = None
        self._is_outdated = False
        self._poll: Callable[[], None] | None = None
        """That of the job which has them."""
        self._next_poll = 0.0

    @property
    def are_free(self) -> bool:
        return self._index.jobs > 1 and not self._poll

    def are_worth(self, cost: int, files: int) -> bool:
        return self.are_free and files > 3 and cost >= (WORTH_WAKING if self.have_started else WORTH_STARTING)

    @property
    def have_started(self) -> bool:
        return bool(self._poll or self._idle)

    def start(self) -> None:
        """Let one get ready for a job that is likely to come."""
        if self.are_free and not self.have_started and self._index.words.are_stored:
            self._idle = self._pool_for_a_job()
            self._idle.start(1)

    def keep_busy(self) -> None:
        """Hand out more work while the asking process is in the middle of a long item of its own."""
        if self._poll and self.are_joined and time.monotonic() > self._next_poll:
            with self._index.recorder.interrupted():
                self._poll()
            self._next_poll = time.monotonic() + _SECONDS_BETWEEN_POLLS

    def borrow(self, poll: Callable[[], None]) -> "_Pool":
        pool = self._idle or self._pool_for_a_job()
        self._idle, self._poll, self._is_outdated = None, poll, False
        return pool

    def give_back(self, pool: "_Pool") -> None:
        self._idle, self._poll = pool, None
        if self._is_outdated:
            self.dismiss()

    def dismiss(self) -> None:
        if self._idle:
            self._idle.close()
        self._idle, self._is_outdated = None, True

    def analyse(self, paths: Sequence[str], nice: int) -> Iterator[list[str]]:
        """Analyse whole files, on all cores. Yields those that are done, or none when none has been for a while."""
        results, job = self._index.results, Job(_whole_files)
        tasks = [((job, path), 4 * self._index.size(path)) for path in paths]
        with closing(self._pool(self._index.jobs, nice)) as pool, closing(pool.run(tasks)) as batches:
            for batch in batches:
                for _, outcome in batch:
                    if isinstance(outcome, Outcome):
                        results.take_over(outcome.handover)
                yield [path for (_, path), _ in batch]

    def _pool_for_a_job(self) -> "_Pool":
        return self._pool(min(self._index.jobs - self.are_joined, MOST_WORKERS))

    def _pool(self, jobs: int, nice: int = 0) -> "_Pool":
        from xnav.processes.pool import Pool

        analysis = self._analysis
        return Pool(jobs, _Worker, type(analysis), self._index.worker_setup(), analysis.marks_inactive, nice=nice)


class SharedJob(Generic[Item, Value]):
    """A job's items, which the workers take while the asking process waits for one after another. Close it after use.

    `own` gives an item's value in the asking process, wherever no worker has given one.
    """

    def __init__(self, analysis: "Analysis", job: Job, own: Callable[[Item], Value]) -> None:
        self._analysis, self._workers, self._job, self._own = analysis, analysis.workers, job, own
        self._results = analysis.index.results
        self._pool: _Pool | None = None
        self._awaited: set[Item] = set()
        self._arrived: dict[Item, Value] = {}

    def add(self, items: Iterable[tuple[Item, int]]) -> None:
        """Each comes with its size. Workers take them in this order, before any that were added earlier."""
        tasks = [((self._job, item), size) for item, size in items if item not in self._awaited]
        if tasks and (self._pool or self._workers.are_free):
            self._pool = self._pool or self._workers.borrow(self._poll)
            self._pool.add(tasks)
            self._awaited.update(item for (_, item), _ in tasks)

    def value(self, wanted: Item) -> Value:
        while self._pool and wanted in self._awaited:
            taken = self._pool.take_back() if self._workers.are_joined else None
            if taken:
                self._awaited.remove(taken[1])
            self._poll(waits=taken is None)
            if taken:
                self._arrived[taken[1]] = self._own(taken[1])
            self._analysis.checkpoint()
        return self._arrived.pop(wanted) if wanted in self._arrived else self._own(wanted)

    def close(self) -> None:
        if pool := self._pool:
            if self._awaited:
                pool.close()
            self._pool, self._awaited = None, set()
            self._workers.give_back(pool)

    def _poll(self, *, waits: bool = False) -> None:
        for (_, item), outcome in self._pool.poll(waits=waits) if self._pool else ():
            self._awaited.remove(item)
            if isinstance(outcome, Outcome):
                self._results.take_over(outcome.handover)
                if outcome.value is not None:
                    self._arrived[item] = outcome.value
        if not self._awaited:
            # What the asking process is at may have work of its own to share.
            self.close()


class _Worker:
    """Its outcome is None where something went wrong. The asking process then tries itself, and can tell the user."""

    def __init__(self, make_analysis: "type[Analysis]", setup: WorkerSetup, marks_inactive: bool) -> None:
        # A worker gets no task until it is ready, so it loads the resolver before it says so.
        import_module("xnav.queries.symbols.finder")
        self._make_analysis, self._setup, self._marks_inactive = make_analysis, setup, marks_inactive
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._faults: list[str] = []
        index = Index.for_worker(self._setup, self._faults.append)
        self._analysis = self._make_analysis(index, marks_inactive=self._marks_inactive)
        self._prepared: dict[Job, Callable[[Any], Any]] = {}
        """For the last job alone."""

    def __call__(self, task: tuple[Job, Any]) -> Outcome | None:
        (job, item), analysis = task, self._analysis
        collect_mostly_the_young()
        analysis.checkpoint()
        try:
            if job not in self._prepared:
                self._prepared = {job: job.prepare(analysis, *job.arguments)}
            value = self._prepared[job](item)
        except XnavError:
            return None
        if self._faults or analysis.index.has_outdated_facts:
            # Its later results must not rest on these, which the asking process never gets.
            analysis.close()
            self._start_afresh()
            return None
        return Outcome(value, analysis.index.results.hand_over())


def _whole_files(analysis: "Analysis") -> Callable[[str], None]:
    def analyse(path: str) -> None:
        analysis.analyse_whole(path)

    return analyse
