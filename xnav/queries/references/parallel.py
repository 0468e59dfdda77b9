"""Sharing long searches for references among processes."""

import gc
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from xnav.indexing.index import Index
from xnav.model import BuildOptions, Row, Symbol, XnavError
from xnav.queries.symbols.finder import Symbols
from xnav.workspace.file_source import FileSource

if TYPE_CHECKING:
    from xnav.processes.pool import Pool

OWN_ROWS, OWN_FILES = 40, 100
"""The asking process searches until it has a screenful, so that the first rows wait for no other to start."""
FEWEST_FILES = 150
"""A worker takes about as long to start and to load the common headers as this many files take to search."""
MOST_WORKERS = 4
"""Each holds its own copy of the common headers."""

_NOMINAL_BYTES = 32 << 10


class Workers:
    """Serves one search at a time. Between searches the processes keep what they have worked out, until dismissed.

    If the asking process `joins` in, it works from the first file and the others from the last. Few headers are then
    loaded twice, but the later rows come all at once.
    """

    def __init__(self, index: Index, checkpoint: Callable[[], None], joins: bool) -> None:
        self._index, self._checkpoint, self.joins = index, checkpoint, joins
        self._idle: Pool[list[Row] | None] | None = None
        self._is_busy = self._is_outdated = False

    def are_worth(self, files: int) -> bool:
        return files >= FEWEST_FILES and self._index.jobs > 1 and not self._index.has_overlays

    def dismiss(self) -> None:
        if self._idle:
            self._idle.close()
        self._idle, self._is_outdated = None, True

    def rows(self, symbol: Symbol, paths: list[str], own: Callable[[str], Iterator[list[Row]]]) -> Iterator[list[Row]]:
        """A batch a file in the order given. `own` searches what the workers cannot."""
        if self._is_busy:
            yield from (batch for path in paths for batch in own(path))
            return
        from xnav.processes.pool import Pool

        pool = self._idle or Pool(
            min(self._index.jobs - self.joins, MOST_WORKERS), _prepare, self._index.source, self._index.build.given
        )
        self._idle, self._is_busy, self._is_outdated = None, True, False
        tasks: list[tuple[Any, int]] = [((symbol, path), _NOMINAL_BYTES) for path in paths]
        arrived: dict[str, object] = {}
        position = 0
        try:
            with closing(pool.run(tasks[::-1] if self.joins else tasks, helped=self.joins)) as outcomes:
                for some in outcomes:
                    arrived.update((task[1], rows) for task, rows in some)
                    if self.joins and (taken := pool.take_back()):
                        arrived[taken[1]] = None
                    self._checkpoint()
                    while position < len(paths) and paths[position] in arrived:
                        rows = arrived.pop(paths[position])
                        yield from filter(None, [rows]) if isinstance(rows, list) else own(paths[position])
                        position += 1
        finally:
            self._idle, self._is_busy = pool, False
            if self._is_outdated:
                self.dismiss()


def _prepare(source: FileSource, build: BuildOptions) -> Callable[[Any], list[Row] | None]:
    index = Index(source, jobs=1, build=build)
    index.refresh()
    # Each function read leaves a cycle behind. Collected young, their memory is reused while it is still cached.
    gc.set_threshold(3_000, 20, 1_000)
    current: Symbols | None = None
    faults: list[str] = []

    def rows(task: tuple[Symbol, str]) -> list[Row] | None:
        nonlocal current
        symbol, path = task
        current = Symbols.renewed(current, index, lambda _, fault: faults.append(fault))
        try:
            search = current.search(symbol)
            found = [row for batch in search.rows(path) for row in batch] if search else None
        except XnavError:
            return None
        if faults or index.has_changed(path):
            # The asking process searches this file itself, and so can tell the user.
            faults.clear()
            return None
        return found

    return rows
