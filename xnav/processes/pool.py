"""Running one job over many files on all cores, so that a crash or a hang costs only its file."""

import gc
import os
import signal
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, NamedTuple, TypeVar

from xnav.faults import for_another_process
from xnav.model import XnavError
from xnav.processes.child import Child

CPU_SECONDS_PER_FILE = 120.0
SILENT_SECONDS = 600.0
"""How long a worker may take without using the processor, as on a dead network share."""

_BATCH_BYTES = 256 << 10
_BATCH_FILES = 64
_FEWEST_BATCHES_LEFT = 8
_MOST_QUEUED = 8
_TICK_SECONDS = 0.02
_READY = "ready"

Task = TypeVar("Task")
Result = TypeVar("Result")


class Crash(NamedTuple):
    reason: str


class Pool(Generic[Task, Result]):
    """Each worker calls `prepare(*arguments)` once, and then calls the result on one task after another.

    A task is mostly a file's path. It comes with the file's size, or with what it is worth in bytes.
    """

    def __init__(self, jobs: int, prepare: Callable[..., Callable[[Task], Result]], *arguments: Any, nice: int = 0):
        self._jobs = jobs
        self._start = (prepare, arguments, nice, CPU_SECONDS_PER_FILE)
        self._workers: dict[Connection[Any, Any], _PoolMember] = {}
        self._waiting: OrderedDict[Task, int] = OrderedDict()
        self._bytes_waiting = 0
        self._put_back: deque[list[Task]] = deque()

    def run(self, tasks: Iterable[tuple[Task, int]]) -> Generator[list[tuple[Task, Result | Crash]], None, None]:
        """Yield outcomes as they come, or an empty list when none has for a while."""
        self.add(tasks)
        try:
            while self._waiting or self._put_back or any(worker.batches for worker in self._workers.values()):
                yield self.poll(waits=True)
        except BaseException:
            self.close()
            raise

    def start(self, count: int) -> None:
        """Start this many more workers, within its limit. Otherwise they start when there are tasks for them."""
        for child in [Child() for _ in range(min(count, self._jobs - len(self._workers)))]:
            self._workers[child.connection] = _PoolMember(child)
            child.call(_work, *self._start)

    def add(self, tasks: Iterable[tuple[Task, int]]) -> None:
        """Workers take these in the order given, before any that were added earlier."""
        for task, size in reversed(list(tasks)):
            self._bytes_waiting += size - self._waiting.get(task, 0)
            self._waiting[task] = size
            self._waiting.move_to_end(task, last=False)

    def poll(self, *, waits: bool) -> list[tuple[Task, Result | Crash]]:
        """Keep the workers busy, and return the outcomes that have come. If it `waits`, that is only for a moment."""
        self.start(len(self._waiting) + len(self._put_back))
        # Further batches keep a worker busy while the first one's results are stored. Near the end there are fewer.
        for depth in range(1, 1 + min(2 + self._bytes_waiting // (16 * self._jobs * _BATCH_BYTES), _MOST_QUEUED)):
            for worker in self._workers.values():
                # A task is not sent to a worker that is still starting, as the caller may get to it sooner.
                if (self._waiting or self._put_back) and worker.is_ready and len(worker.batches) < depth:
                    worker.batches.append(self._next_batch() if self._waiting else self._put_back.popleft())
                    worker.child.send(worker.batches[-1])
        return self._collect(_TICK_SECONDS if waits else 0)

    def take_back(self) -> Task | None:
        """The last of the tasks that no worker has yet."""
        if not self._waiting:
            return None
        task, size = self._waiting.popitem()
        self._bytes_waiting -= size
        return task

    def close(self) -> None:
        self._waiting, self._bytes_waiting, self._put_back = OrderedDict(), 0, deque()
        for connection in list(self._workers):
            self._dismiss(connection)

    def _next_batch(self) -> list[Task]:
        """Batches shrink towards the end, so that nobody waits long for a worker's last one."""
        batch: list[Task] = []
        room = min(_BATCH_BYTES, self._bytes_waiting // (_FEWEST_BATCHES_LEFT * self._jobs))
        for task, size in islice(self._waiting.items(), _BATCH_FILES):
            room -= size
            if batch and room < 0:
                break
            batch.append(task)
        self._bytes_waiting -= sum(map(self._waiting.pop, batch))
        return batch

    def _collect(self, patience: float) -> list[tuple[Task, Result | Crash]]:
        outcomes: list[tuple[Task, Result | Crash]] = []
        ready = wait(list(self._workers), patience)
        for connection, worker in list(self._workers.items()):
            if connection not in ready:
                # Counted in ticks, so that time spent suspended is not held against anyone.
                worker.silence += patience if (worker.batches or not worker.is_ready) and not ready else 0
                if worker.silence > SILENT_SECONDS:
                    outcomes += self._bury(connection)
                continue
            try:
                message = connection.recv()
            except (EOFError, OSError):
                outcomes += self._bury(connection)
                continue
            worker.silence = 0
            if isinstance(message, Exception):
                raise message
            if message == _READY:
                worker.is_ready = True
            else:
                outcomes += zip(worker.batches.popleft(), message, strict=True)
        return outcomes

    def _bury(self, connection: "Connection[Any, Any]") -> list[tuple[Task, Crash]]:
        """Put a dead worker's files back. Those that it was on go singly, so that the next death names one."""
        worker = self._workers[connection]
        status = self._dismiss(connection)
        if not worker.is_ready:
            raise XnavError(f"a process to index with could not start ({_describe(status)})")
        suspects = worker.batches.popleft() if worker.batches else []
        self._put_back.extend(worker.batches)
        if worker.silence > SILENT_SECONDS or status == -signal.SIGPROF:
            reason = "took too long to read"
        else:
            reason = f"crashed the process that read it ({_describe(status)})"
        if isinstance(suspects, _Retry):
            return [(suspects[0], Crash(reason))]
        self._put_back.extend(_Retry([path]) for path in suspects)
        return []

    def _dismiss(self, connection: "Connection[Any, Any]") -> int:
        status = self._workers.pop(connection).child.kill()
        connection.close()
        return status


class _Retry(list[Any]):
    """A file whose worker died once. That may have been another file's doing, or someone's `kill`."""


class _PoolMember:
    def __init__(self, child: Child) -> None:
        self.child = child
        self.batches: deque[list[Any]] = deque()
        self.silence = 0.0
        self.is_ready = False


def large_first(files: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """The few large files first, so that none is left to run alone at the end. The rest keep their order."""
    large = sum(size for _, size in files) // 100
    return sorted(files, key=lambda file: -file[1] if file[1] > large else 0)


def _describe(status: int) -> str:
    return (signal.strsignal(-status) or f"signal {-status}").lower() if status < 0 else f"exit status {status}"


def _work(
    connection: "Connection[Any, Any]",
    prepare: Callable[..., Callable[[Any], object]],
    arguments: tuple[Any, ...],
    nice: int,
    cpu_seconds: float,
) -> None:
    os.nice(nice)
    try:
        job = prepare(*arguments)
        # Extraction allocates millions of objects that are freed by count alone.
        gc.freeze()
        gc.set_threshold(100_000)
        connection.send(_READY)
        # If the next batch were left unread, a large one and a large result would each wait for the other's reader.
        batches: SimpleQueue[list[object]] = SimpleQueue()
        Thread(target=lambda: deque(map(batches.put, iter(connection.recv, None)), 0), daemon=True).start()
        while True:
            results = []
            for task in batches.get():
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)  # its signal kills
                results.append(job(task))
            connection.send(results)
    except Exception as error:
        # A fault of the index itself, not of one file.
        connection.send(for_another_process(error))
