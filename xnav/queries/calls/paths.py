"""Call paths between two functions, the best first."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import count, product
from typing import NamedTuple

from xnav.model import Row, Symbol
from xnav.model.rows import Identity, identity
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.calls.graph import CallGraph, reaching

HANDLER_DETOUR = 5
"""A path through an assertion, a log or an error handler ranks as if it were this many calls longer.

Forbidding such paths outright would mean searching the whole graph before the only path could be shown.
"""

# Listing a function's callees costs about as much as looking for its callers in this many files.
_FILES_PER_BODY = 4
_CHEAP_FILES = 16
_LEAST_WORK = 400
"""Looking for a better path may read this many files, or an eighth of those read so far."""
_CALL = 2
"""A call's length. One through a pointer or a base method has two halves."""
_NAME_PARTS = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_HANDLER_WORD = lazy_pattern(
    r"\w*assert\w*|\w*error|err|panic|abort|fatal|die|bug|oops|oom|crash|fail|failed|failure|unreachable"
    r"|warn|warning|[dv]?log|logv|logf|logger|logging|syslog|v?printk|debug|dbg|trace|backtrace"
)
_CHECKING_MACRO = lazy_pattern(r"(?:^|_)[DQP]?CHECK(?:_|$)")


_Key = tuple[Identity, bool]
"""A symbol, and whether it stands for all that a call of it may reach."""


class _Path(NamedTuple):
    rank: int
    rows: tuple[Row, ...]
    functions: tuple[Identity, ...]


def call_paths(
    analysis: Analysis,
    sources: Sequence[Symbol],
    goals: Sequence[Symbol],
    *,
    exact: bool,
    via: Sequence[Sequence[Symbol]],
    avoid: Sequence[Symbol],
) -> Iterator[list[Row]]:
    """Each path is one batch. Each item of `via` is all that one name may mean, and they are passed in order."""

    def paths(first: Sequence[Symbol], last: Sequence[Symbol]) -> Iterator[_Path]:
        return _PathSearch(analysis, exact, set(map(identity, avoid)), first, last).paths()

    ends = {identity(symbol) for symbol in (*sources, *goals)}
    waypoints = [each for each in via if ends.isdisjoint(map(identity, each))]
    answers = []
    for chosen in product(*waypoints):
        stops = [sources, *([symbol] for symbol in dict.fromkeys(chosen)), goals]
        answers.append(reduce(_joined, map(paths, stops, stops[1:])))
    for path in heapq.merge(*answers, key=lambda path: path.rank):
        yield list(path.rows)


def is_error_handler(symbol: Symbol) -> bool:
    """Whether a function is named like an assertion, a log or an error handler."""
    if symbol.kind == "macro" and _CHECKING_MACRO.search(symbol.name):
        return True
    return any(_HANDLER_WORD.fullmatch(word.lower()) for word in _NAME_PARTS.findall(symbol.name))


class _End:
    """One end of a search: the nodes that it has reached, and those of them that it has not yet opened."""

    def __init__(self) -> None:
        self.depths: dict[_Key, int] = {}
        self.work = 0
        self._by_priority: list[tuple[int, int, int, _Key]] = []
        self._by_depth: list[tuple[int, int, _Key]] = []
        self._opened: set[_Key] = set()
        self._order = count()

    def add(self, key: _Key, depth: int, cost: int) -> None:
        """A node that costs much to open waits as if it lay deeper."""
        self.depths[key], order = depth, next(self._order)
        delay = _CALL * (cost // _CHEAP_FILES).bit_length() // 2
        heapq.heappush(self._by_priority, (depth + delay, cost, order, key))
        heapq.heappush(self._by_depth, (depth, order, key))

    def take(self) -> _Key:
        while (entry := heapq.heappop(self._by_priority))[-1] in self._opened:
            continue
        _, cost, _, key = entry
        self._opened.add(key)
        self.work += cost
        return key

    @property
    def least_open_depth(self) -> float:
        while self._by_depth and self._by_depth[0][-1] in self._opened:
            heapq.heappop(self._by_depth)
        return self._by_depth[0][0] if self._by_depth else math.inf


class _PathSearch:
    """Explores the graph from both ends, with as much work at each. Costs are in files to read.

    A pointer or a base method is a node between its callers and the functions that it may reach. The two ends can meet
    there, and then neither has to find all that is stored in it or all who call it.
    """

    def __init__(
        self,
        analysis: Analysis,
        exact: bool,
        avoided: Collection[Identity],
        sources: Sequence[Symbol],
        goals: Sequence[Symbol],
    ) -> None:
        self._analysis, self._graph, self._exact = analysis, CallGraph(analysis), exact
        self._sources, self._goals = ({(identity(each), False): each for each in end} for end in (sources, goals))
        self._symbols: dict[_Key, Symbol] = self._sources | self._goals
        self._avoided = {(each, False) for each in avoided}.difference(self._symbols)
        self._calls: dict[_Key, dict[_Key, Row | None]] = defaultdict(dict)
        self._callers: dict[_Key, list[_Key]] = defaultdict(list)
        self._ends = _End(), _End()
        for backwards, keys in enumerate((self._sources, self._goals)):
            for key in keys:
                self._ends[backwards].add(key, 0, 0)

    def paths(self) -> Iterator[_Path]:
        """A path is given once no better one is left to find, or once the search for one has had its share of work."""
        given: set[tuple[Identity, ...]] = set()
        due = _LEAST_WORK
        while True:
            proven, work = self._proven_rank(), self._work()
            for path in self._known_paths():
                if path.functions in given:
                    continue
                if path.rank > proven and work < due:
                    break
                proven = max(proven, path.rank)
                given.add(path.functions)
                yield path
                due = work + max(_LEAST_WORK, work // 8)
            if (proven := self._proven_rank()) == math.inf:
                return
            due = due if work < due else work + max(_LEAST_WORK, work // 8)
            while self._proven_rank() == proven and self._work() < due:
                self._open(backwards=self._ends[1].work < self._ends[0].work)

    def _work(self) -> int:
        return sum(end.work for end in self._ends)

    def _proven_rank(self) -> float:
        """A path that is not known leaves what the front has opened, and later enters what the back has."""
        return sum(end.least_open_depth for end in self._ends)

    def _open(self, backwards: bool) -> None:
        end, graph = self._ends[backwards], self._graph
        key = end.take()
        symbol, is_indirect = self._symbols[key], key[1]
        self._analysis.checkpoint()
        self._analysis.report_search(f"Following the calls {'of' if backwards else 'in'} {symbol.qualified}")
        for row, other, is_other_indirect in (graph.steps_to if backwards else graph.steps_from)(symbol, is_indirect):
            there = identity(other), is_other_indirect
            if there in self._avoided or (self._exact and not (row and row.exact and not is_other_indirect)):
                continue
            self._symbols.setdefault(there, other)
            caller, callee = (there, key) if backwards else (key, there)
            calls = self._calls[caller]
            if callee not in calls:
                self._callers[callee].append(caller)
            if callee not in calls or _precedence(row) < _precedence(calls[callee]):
                calls[callee] = row
            depth = end.depths[key] + self._length(caller, callee, there)
            if depth < end.depths.get(there, math.inf):
                end.add(there, depth, self._cost(there, backwards))

    def _cost(self, key: _Key, backwards: bool) -> int:
        return self._analysis.index.words.count(self._symbols[key].name) + 1 if backwards or key[1] else _FILES_PER_BODY

    def _length(self, caller: _Key, callee: _Key, entered: _Key) -> int:
        is_end = entered in self._sources or entered in self._goals
        is_detour = not is_end and not entered[1] and is_error_handler(self._symbols[entered])
        return (_CALL // 2 if caller[1] or callee[1] else _CALL) + _CALL * HANDLER_DETOUR * is_detour

    def _known_paths(self) -> Iterator[_Path]:
        """Those along the calls that have been found, by rank and then by how few of their calls are only possible."""
        left, order = self._distances_to_goals(), count()
        waiting: list[tuple[int, int, int, int, int, tuple[_Key, ...]]]
        waiting = [(left[key], 0, 0, next(order), 0, (key,)) for key in self._sources if key in left]
        heapq.heapify(waiting)
        while waiting:
            _, doubts, _, _, rank, keys = heapq.heappop(waiting)
            here = keys[-1]
            if here in self._goals and len(keys) > 1:
                yield _Path(rank, self._rows(keys), tuple(key[0] for key in keys[1:] if not key[1]))
                continue
            self._analysis.checkpoint()
            for there, row in self._calls[here].items():
                if there in left and (there in self._goals or not (there in keys or there in self._sources)):
                    further = rank + self._length(here, there, there)
                    more = doubts + (row is not None and (there[1] or not row.exact))
                    entry = (further + left[there], more, -len(keys), next(order), further, (*keys, there))
                    heapq.heappush(waiting, entry)

    def _distances_to_goals(self) -> dict[_Key, int]:
        found: dict[_Key, int] = {}
        order = count()
        waiting = [(0, next(order), key) for key in self._goals]
        while waiting:
            distance, _, key = heapq.heappop(waiting)
            if key not in found:
                found[key] = distance
                for caller in self._callers[key]:
                    heapq.heappush(waiting, (distance + self._length(caller, key, key), next(order), caller))
        return found

    def _rows(self, keys: tuple[_Key, ...]) -> tuple[Row, ...]:
        rows = []
        for here, there, following in zip(keys, keys[1:], (*keys[2:], keys[-1]), strict=False):
            if row := self._calls[here][there]:
                rows.append(reaching(row, self._symbols[following], self._symbols[there]) if there[1] else row)
        return tuple(rows)


def _precedence(row: Row | None) -> tuple[object, ...]:
    return (not row.exact, row.location) if row else ()


def _joined(firsts: Iterator[_Path], seconds: Iterator[_Path]) -> Iterator[_Path]:
    """Every path of one leg followed by every path of the next, the best first."""
    legs = (firsts, seconds)
    known: tuple[list[_Path], list[_Path]] = ([], [])
    waiting: list[tuple[int, int, int]] = []

    def has(leg: int, number: int) -> bool:
        if number == len(known[leg]) and (path := next(legs[leg], None)):
            known[leg].append(path)
        return number < len(known[leg])

    def offer(first: int, second: int) -> None:
        if has(0, first) and has(1, second):
            heapq.heappush(waiting, (known[0][first].rank + known[1][second].rank, first, second))

    offer(0, 0)
    while waiting:
        rank, first, second = heapq.heappop(waiting)
        yield _Path(rank, known[0][first].rows + known[1][second].rows, ())
        offer(first, second + 1)
        if second == 0:
            offer(first + 1, 0)
