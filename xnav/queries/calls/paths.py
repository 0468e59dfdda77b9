"""Call paths between two functions, the best first."""

import heapq
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, reduce
from itertools import count, product
from typing import NamedTuple

from xnav.model import HOLDER_KINDS, Row, Symbol
from xnav.model.rows import Identity, identity
from xnav.queries.analysis import Analysis
from xnav.queries.calls.graph import CallGraph, Step

HANDLER_DETOUR = 5
"""A path through an assertion, a log or an error handler ranks as if it were this many calls longer.

Forbidding such paths outright would mean searching the whole graph before the only path could be shown.
"""

# Listing a function's callees costs about as much as looking for its callers in this many files.
_FILES_PER_BODY = 4
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_HANDLER_WORD = re.compile(
    r"\w*assert\w*|\w*error|err|panic|abort|fatal|die|bug|oops|oom|crash|fail|failed|failure|unreachable"
    r"|warn|warning|[dv]?log|logv|logf|logger|logging|syslog|v?printk|debug|dbg|trace|backtrace"
)
_CHECKING_MACRO = re.compile(r"(?:^|_)[DQP]?CHECK(?:_|$)")


class _Path(NamedTuple):
    """The calls, each with the function that it reaches."""

    rank: int
    steps: tuple[Step, ...]


class _Alternatives(NamedTuple):
    """The paths that begin with some steps, and then go to none of the functions in `taken`."""

    start: Sequence[Symbol]
    steps: tuple[Step, ...]
    taken: frozenset[Identity]
    passes_handlers: bool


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
    search = _PathSearch(analysis, exact, set(map(identity, avoid)))
    ends = {identity(symbol) for symbol in (*sources, *goals)}
    waypoints = [each for each in via if ends.isdisjoint(map(identity, each))]
    answers = []
    for chosen in product(*waypoints):
        stops = [sources, *([symbol] for symbol in dict.fromkeys(chosen)), goals]
        answers.append(reduce(_joined, map(search.paths, stops, stops[1:])))
    for path in heapq.merge(*answers, key=lambda path: path.rank):
        yield [step.row for step in path.steps]


def is_error_handler(symbol: Symbol) -> bool:
    """Whether a function is named like an assertion, a log or an error handler."""
    if symbol.kind == "macro" and _CHECKING_MACRO.search(symbol.name):
        return True
    return any(_HANDLER_WORD.fullmatch(word.lower()) for word in _NAME_PARTS.findall(symbol.name))


class _PathSearch:
    """Remembers the calls that it has found, so that looking for the next path reads little again."""

    def __init__(self, analysis: Analysis, exact: bool, avoided: Collection[Identity]) -> None:
        self._analysis, self._exact, self._avoided = analysis, exact, avoided
        self._graph = CallGraph(analysis)
        self._steps = cache(self._find_steps)

    def paths(self, sources: Sequence[Symbol], goals: Sequence[Symbol]) -> Iterator[_Path]:
        """Lawler's method: each path that is found divides the alternatives that held it by where they leave it.

        A set of alternatives is searched only as deep as the rank that is being looked for, and then waits its turn
        again. So one that holds no path at all does not delay those that do.
        """
        order = count()
        waiting = [
            (1, next(order), _Alternatives(sources, (), frozenset(), passes_handlers=False)),
            (1 + HANDLER_DETOUR, next(order), _Alternatives(sources, (), frozenset(), passes_handlers=True)),
        ]
        given = set()
        while waiting:
            rank, _, alternatives = heapq.heappop(waiting)
            most_steps = rank - HANDLER_DETOUR * alternatives.passes_handlers - len(alternatives.steps)
            rest = self._shortest(alternatives, goals, most_steps)
            if rest is None:
                heapq.heappush(waiting, (rank + 1, next(order), alternatives))
            elif rest:
                steps = alternatives.steps + rest
                if (functions := tuple(identity(step.other) for step in steps)) not in given:
                    given.add(functions)
                    yield _Path(rank, steps)
                for others in _leaving(alternatives, steps):
                    heapq.heappush(waiting, (rank, next(order), others))

    def _shortest(self, among: _Alternatives, goals: Sequence[Symbol], most_steps: int) -> tuple[Step, ...] | None:
        """The rest of the best path. It is empty if there is none, and None if any would need more steps.

        The search runs from both ends, a whole layer at a time, always from the end that is cheaper to extend.
        """
        layers = [[among.steps[-1].other] if among.steps else list(among.start), list(goals)]
        routes: list[dict[Identity, tuple[Step, ...]]] = [dict.fromkeys(map(identity, end), ()) for end in layers]
        starts, ends = map(set, routes)
        closed = {*self._avoided, *map(identity, among.start), *(identity(step.other) for step in among.steps)}
        for _ in range(most_steps):
            backwards = self._is_cheaper_backwards(*layers)
            own, opposite = routes[backwards], routes[not backwards]
            grown: dict[Identity, tuple[Symbol, tuple[Step, ...]]] = {}
            found = []
            for symbol in layers[backwards]:
                here = identity(symbol)
                for row, other in self._steps(symbol, backwards):
                    there = identity(other)
                    caller, callee = (there, here) if backwards else (here, there)
                    if caller in starts and callee in among.taken:
                        continue
                    is_barred = there in closed or (not among.passes_handlers and is_error_handler(other))
                    if is_barred and there not in (starts if backwards else ends):
                        continue
                    route = (Step(row, symbol), *own[here]) if backwards else (*own[here], Step(row, other))
                    if there in opposite:
                        found.append(opposite[there] + route if backwards else route + opposite[there])
                    elif there not in own and (there not in grown or _cost(route) < _cost(grown[there][1])):
                        grown[there] = other, route
            if found or not grown:
                return min(found, key=_cost, default=())
            own.update((there, route) for there, (_, route) in grown.items())
            layers[backwards] = [symbol for symbol, _ in grown.values()]
        return None

    def _find_steps(self, symbol: Symbol, backwards: bool) -> list[Step]:
        steps = self._graph.steps_to(symbol) if backwards else self._graph.steps_from(symbol)
        return [step for step in steps if step.row.exact or not self._exact]

    def _is_cheaper_backwards(self, front: list[Symbol], back: list[Symbol]) -> bool:
        """Costs are in files to read. Finding what a pointer may hold reads those that name it."""
        word_count = self._analysis.index.word_count
        budget = sum(word_count(symbol.name) for symbol in back) - _FILES_PER_BODY * len(front)
        for symbol in front:
            if budget < 0:
                break
            self._analysis.checkpoint()
            pointers = {row.name for row in self._graph.calls_in(symbol) if row.kind in HOLDER_KINDS}
            budget -= sum(map(word_count, pointers))
        return budget < 0


def _leaving(alternatives: _Alternatives, steps: tuple[Step, ...]) -> Iterator[_Alternatives]:
    """The other paths among some alternatives, by the step at which they leave this one."""
    for shared in range(len(alternatives.steps), len(steps)):
        taken = alternatives.taken if shared == len(alternatives.steps) else frozenset()
        yield alternatives._replace(steps=steps[:shared], taken=taken | {identity(steps[shared].other)})


def _cost(route: tuple[Step, ...]) -> tuple[int, int]:
    return len(route), sum(not step.row.exact for step in route)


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
        yield _Path(rank, known[0][first].steps + known[1][second].steps)
        offer(first, second + 1)
        if second == 0:
            offer(first + 1, 0)
