"""Running one job over many files on all cores, so that a crash or a hang costs only its file."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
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
_FEWEST_BATCHES_IF_HELPED = 48
"""A short job is then cut finer, so that the caller does not wait long for a worker's last batches."""
_MOST_QUEUED = 8
_TICK_SECONDS = 0.02
_READY = "ready"

Result = TypeVar("Result")


class Crash(NamedTuple):
    reason: str


class Pool(Generic[Result]):
    """Each worker calls `prepare(*arguments)` once, and then calls the result on one path after another."""

    def __init__(self, jobs: int, prepare: Callable[..., Callable[[str], Result]], *arguments: Any, nice: int = 0):
        self._jobs = jobs
        self._start = (prepare, arguments, nice, CPU_SECONDS_PER_FILE)
        self._workers: dict[Connection[Any, Any], _PoolMember] = {}
        self._waiting: deque[list[str]] = deque()

    def run(
        self, files: Iterable[tuple[str, int]], *, helped: bool = False
    ) -> Generator[list[tuple[str, Result | Crash]], None, None]:
        """Take paths with their sizes, and yield outcomes as they come, or an empty list when none has for a while.

        A caller that has `helped` set is not kept waiting while there are files for it to `take_back`.
        """
        waiting = self._waiting = _batches(list(files), _FEWEST_BATCHES_IF_HELPED if helped else 1)
        try:
            while waiting or any(worker.batches for worker in self._workers.values()):
                self._hand_out(waiting)
                yield self._collect(waiting, 0 if helped and waiting else _TICK_SECONDS)
        except BaseException:
            self.close()
            raise

    def take_back(self) -> str | None:
        """The last of the files that no worker has yet."""
        if not self._waiting:
            return None
        return self._waiting[-1].pop() if len(self._waiting[-1]) > 1 else self._waiting.pop()[0]

    def close(self) -> None:
        for connection in list(self._workers):
            self._dismiss(connection)

    def _hand_out(self, waiting: deque[list[str]]) -> None:
        missing = min(self._jobs - len(self._workers), len(waiting))
        for child in [Child() for _ in range(missing)]:
            self._workers[child.connection] = _PoolMember(child)
            child.call(_work, *self._start)
        # Further batches keep a worker busy while the first one's results are stored. Near the end there are fewer.
        for depth in range(1, 1 + min(2 + len(waiting) // (16 * self._jobs), _MOST_QUEUED)):
            for worker in self._workers.values():
                if waiting and len(worker.batches) < depth:
                    worker.batches.append(waiting.popleft())
                    worker.child.send(worker.batches[-1])

    def _collect(self, waiting: deque[list[str]], patience: float) -> list[tuple[str, Result | Crash]]:
        outcomes: list[tuple[str, Result | Crash]] = []
        ready = wait(list(self._workers), patience)
        for connection, worker in list(self._workers.items()):
            if connection not in ready:
                # Counted in ticks, so that time spent suspended is not held against anyone.
                worker.silence += patience if worker.batches and not ready else 0
                if worker.silence > SILENT_SECONDS:
                    outcomes += self._bury(connection, waiting)
                continue
            try:
                message = connection.recv()
            except (EOFError, OSError):
                outcomes += self._bury(connection, waiting)
                continue
            worker.silence = 0
            if isinstance(message, Exception):
                raise message
            if message == _READY:
                worker.is_ready = True
            else:
                outcomes += zip(worker.batches.popleft(), message, strict=True)
        return outcomes

    def _bury(self, connection: "Connection[Any, Any]", waiting: deque[list[str]]) -> list[tuple[str, Crash]]:
        """Put a dead worker's files back. Those that it was on go singly, so that the next death names one."""
        worker = self._workers[connection]
        status = self._dismiss(connection)
        if not worker.is_ready:
            raise XnavError(f"a process to index with could not start ({_describe(status)})")
        suspects = worker.batches.popleft() if worker.batches else []
        waiting.extend(worker.batches)
        if worker.silence > SILENT_SECONDS or status == -signal.SIGPROF:
            reason = "took too long to read"
        else:
            reason = f"crashed the process that read it ({_describe(status)})"
        if isinstance(suspects, _Retry):
            return [(suspects[0], Crash(reason))]
        waiting.extend(_Retry([path]) for path in suspects)
        return []

    def _dismiss(self, connection: "Connection[Any, Any]") -> int:
        status = self._workers.pop(connection).child.kill()
        connection.close()
        return status


class _Retry(list[str]):
    """A file whose worker died once. That may have been another file's doing, or someone's `kill`."""


class _PoolMember:
    def __init__(self, child: Child) -> None:
        self.child = child
        self.batches: deque[list[str]] = deque()
        self.silence = 0.0
        self.is_ready = False


def large_first(files: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """The few large files first, so that none is left to run alone at the end. The rest keep their order."""
    large = sum(size for _, size in files) // 100
    return sorted(files, key=lambda file: -file[1] if file[1] > large else 0)


def _batches(files: list[tuple[str, int]], fewest: int) -> deque[list[str]]:
    batches: deque[list[str]] = deque()
    room, most_bytes = 0, min(_BATCH_BYTES, sum(size for _, size in files) // fewest)
    for path, size in files:
        if size > room or not batches or len(batches[-1]) == _BATCH_FILES:
            batches.append([])
            room = most_bytes
        batches[-1].append(path)
        room -= size
    return batches


def _describe(status: int) -> str:
    return (signal.strsignal(-status) or f"signal {-status}").lower() if status < 0 else f"exit status {status}"


def _work(
    connection: "Connection[Any, Any]",
    prepare: Callable[..., Callable[[str], object]],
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
        batches: SimpleQueue[list[str]] = SimpleQueue()
        Thread(target=lambda: deque(map(batches.put, iter(connection.recv, None)), 0), daemon=True).start()
        while True:
            results = []
            for path in batches.get():
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)  # its signal kills
                results.append(job(path))
            connection.send(results)
    except Exception as error:
        # A fault of the index itself, not of one file.
        connection.send(for_another_process(error))
