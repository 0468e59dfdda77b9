"""Working out a list of references that is not stored: which files to visit, in which process, and what to keep."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from xnav.model import Row, Symbol
from xnav.queries.references.locals import rows_of_local
from xnav.queries.references.outside import OutsideSearch
from xnav.queries.references.search import FileRows, Search, is_local
from xnav.queries.references.workers import Job, SharedJob
from xnav.workspace.file_sets import outwards

if TYPE_CHECKING:
    from xnav.queries.analysis import Analysis

OWN_ROWS, OWN_FILES = 40, 100
"""An interactive process searches until it has a screenful, so that the first rows wait for no other to start."""
_FILES_PER_LOT = 256
_SIZE_OF_A_COST = 27
"""A batch is then about eight analyses of a word. In longer ones, a worker would be left to finish a list alone."""


def search_for(analysis: "Analysis", symbol: Symbol) -> Search | OutsideSearch | None:
    """None for a local, and for a symbol that is no longer declared."""
    finder = analysis.finder
    decls = finder.declarations(symbol)
    if symbol.sites and is_local(decls):
        return None
    results = analysis.index.results
    results.open()
    return (
        Search(finder, results, symbol, decls, analysis.checkpoint) if decls else OutsideSearch(finder, results, symbol)
    )


def references(
    analysis: "Analysis", symbol: Symbol, key: str, only_paths: Collection[str] | None, near: str
) -> Iterator[list[Row]]:
    """A whole list is stored under `key`, as the key of its rows and the files that have any."""
    index = analysis.index
    with index.results.deriving() as read:
        with index.recorder.recording(read):
            search = search_for(analysis, symbol)
            paths = search.paths() if search else set()
            stored: dict[str, FileRows] = search.results.values(search.key) if search else {}
        if search is None:
            decls = analysis.finder.declarations(symbol)
            if decls and (only_paths is None or decls[0].path in only_paths):
                rows = rows_of_local(analysis.finder, symbol, decls)
                yield from [] if index.has_changed(decls[0].path) else [rows]
            return
        chosen = outwards(paths if only_paths is None else paths.intersection(only_paths), near)
        listed = []
        for path, rows in index.recorder.steps(_each_file(analysis, symbol, search, chosen, stored), read):
            if rows and not index.has_changed(path):
                listed.append(path)
                yield rows
        if only_paths is None:
            search.results.keep(key, "", (search.key, listed), read)
        else:
            index.recorder.note(read)


def _each_file(
    analysis: "Analysis", symbol: Symbol, search: Search | OutsideSearch, paths: list[str], stored: dict[str, FileRows]
) -> Iterator[tuple[str, list[Row]]]:
    index, workers, results = analysis.index, analysis.workers, search.results

    def own_rows(path: str) -> list[Row]:
        nonlocal search
        analysis.checkpoint()
        if search.finder is not analysis.finder and index.is_using(results):
            search = search_for(analysis, symbol) or search
        return search.rows(path, stored.get(path)) if index.has_facts_for(path) else []

    costs = {path: cost for path in paths if path not in stored and (cost := search.cost(path))}
    left, slow_files, rows, files_done = sum(costs.values()), list(costs), 0, 0
    for position, path in enumerate(paths):
        if path in costs:
            has_a_screenful = rows >= OWN_ROWS or files_done >= OWN_FILES or (workers.are_joined and index.is_complete)
            if has_a_screenful and workers.are_worth(left, len(slow_files) - files_done):
                for first in range(files_done, len(slow_files), _FILES_PER_LOT):
                    _ensure_visible(analysis, slow_files[first : first + _FILES_PER_LOT])
                    analysis.checkpoint()
                costs_left = {each: costs[each] for each in slow_files[files_done:]}
                yield from _with_workers(analysis, symbol, paths[position:], costs_left, own_rows)
                return
            if files_done & (files_done - 1) == 0:
                # Extracting in doubling lots uses every analysis, and still gives the first rows early.
                _ensure_visible(analysis, slow_files[files_done : max(1, 2 * files_done)])
            left, files_done = left - costs[path], files_done + 1
        found = own_rows(path)
        rows += len(found)
        yield path, found


def _with_workers(
    analysis: "Analysis", symbol: Symbol, paths: list[str], costs: dict[str, int], own: Callable[[str], list[Row]]
) -> Iterator[tuple[str, list[Row]]]:
    """The rows of each file, in the order given. Workers take the files in `costs`, and `own` the rest."""
    from xnav.processes.pool import large_first

    analysis.index.flush()
    sizes = [(path, _SIZE_OF_A_COST * cost) for path, cost in costs.items()]
    with closing(SharedJob(analysis, Job(_rows_in_worker, (symbol,)), own)) as job:
        # The asking process hands out work between its own files, so those should be the short ones.
        job.add(large_first(sizes[::-1]) if analysis.workers.are_joined else sizes)
        for path in paths:
            yield path, job.value(path)


def _rows_in_worker(analysis: "Analysis", symbol: Symbol) -> Callable[[str], list[Row] | None]:
    search: Search | OutsideSearch | None = None

    def rows(path: str) -> list[Row] | None:
        nonlocal search
        if search is None or search.finder is not analysis.finder:
            analysis.index.results.forget_lookups()
            search = search_for(analysis, symbol)
        return search.rows(path, None) if search else None

    return rows


def _ensure_visible(analysis: "Analysis", paths: list[str]) -> None:
    index = analysis.index
    with index.recorder.recording([]):
        index.ensure_visible([path for path in paths if path in index.paths()])
