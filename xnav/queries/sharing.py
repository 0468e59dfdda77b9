"""Sharing a long search for references among processes."""

from collections.abc import Callable, Iterator
from contextlib import closing

from xnav.indexing.index import Index
from xnav.model import Row, Symbol, XnavError
from xnav.queries.symbols import Symbols

OWN_FILES = 8
"""Searched by the asking process, so that the first rows wait for no other to start."""
FEWEST_FILES = 150
"""A worker takes about as long to start and to load the common headers as this many files take to search."""
MOST_WORKERS = 4
"""Each holds its own copy of the common headers."""

_NOMINAL_BYTES = 32 << 10


def can_share(index: Index, files: int) -> bool:
    return files >= FEWEST_FILES and index.jobs > 1 and not index.has_overlays


def shared_rows(
    index: Index, symbol: Symbol, paths: list[str], own_rows: Callable[[str], Iterator[list[Row]]]
) -> Iterator[list[Row]]:
    """A batch a file in the order given. A file that a worker fails on is left to `own_rows`."""
    from xnav.indexing.pool import Pool

    arrived: dict[str, object] = {}
    position = 0
    pool = Pool(min(index.jobs, MOST_WORKERS), _prepare, index.root, symbol)
    with closing(pool), closing(pool.run((path, _NOMINAL_BYTES) for path in paths)) as outcomes:
        for some in outcomes:
            arrived.update(some)
            yield []
            while position < len(paths) and paths[position] in arrived:
                rows = arrived.pop(paths[position])
                yield from [rows] if isinstance(rows, list) else own_rows(paths[position])
                position += 1


def _prepare(root: str, symbol: Symbol) -> Callable[[str], list[Row] | None]:
    index = Index(root, jobs=1)
    index.refresh()
    current: Symbols | None = None

    def rows(path: str) -> list[Row] | None:
        nonlocal current
        current = Symbols.renewed(current, index)
        try:
            search = current.search(symbol)
            return [row for batch in search.rows(path) for row in batch] if search else None
        except XnavError:
            return None

    return rows
