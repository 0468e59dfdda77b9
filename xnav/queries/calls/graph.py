"""The call graph: callers, callees, and a shortest path. A function-like macro is a node like any function."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xnav.model import FUNCTION_KINDS, Location, Row, Symbol
from xnav.model.rows import by_file, doubted, hit_span, is_call, meant, merge
from xnav.queries.calls.pointers import VALUE_ROLES, Pointers, Work
from xnav.queries.calls.stores import HOLDER_KINDS
from xnav.queries.core import Core

# Listing a function's callees costs about as much as looking for its callers in this many files.
_FILES_PER_BODY = 4
_DISPATCHED_KINDS = frozenset({"method", "destructor"})


class _Step(NamedTuple):
    """A call, and the function at its other end."""

    row: Row
    other: Symbol


def callers(core: Core, symbol: Symbol, pointers: Pointers | None = None) -> Iterator[list[Row]]:
    """Direct and virtual calls in path order, then those through pointers, which only the first pass reveals."""
    uses: list[Row] = []

    def direct() -> Iterator[list[Row]]:
        for batch in core.references(symbol):
            uses.extend(row for row in batch if row.role in VALUE_ROLES)
            yield _calls(batch)

    def virtual(base: Symbol) -> Iterator[list[Row]]:
        for batch in core.references(base):
            yield [_reaching(row, symbol, base) for row in _calls(batch) if _may_dispatch(row)]

    bases = core.symbols_of(core.overridden(symbol)) if symbol.kind in _DISPATCHED_KINDS else []
    yield from merge([direct(), *map(virtual, bases)]) if bases else direct()
    if not uses or symbol.kind not in FUNCTION_KINDS:
        return
    pointers = pointers or Pointers(core)
    rows = []
    for holder in (yield from pointers.holders(symbol, uses)):
        rows += [_reaching(row, symbol, holder) for row in _calls((yield from pointers.references(holder)))]
    yield from by_file(sorted(rows, key=lambda row: row.path))


def callees(core: Core, symbol: Symbol, reach: bool) -> Iterator[list[Row]]:
    """The calls in a function; then, with `reach`, a possible row for each other function that they may reach."""
    calls = sorted(_calls_in_bodies(core, symbol), key=lambda row: row.path)
    yield from by_file(calls)
    if not reach:
        return
    open_calls = [row for row in calls if not row.exact or row.kind in _DISPATCHED_KINDS | HOLDER_KINDS]
    steps = yield from _destinations(core, open_calls, Pointers(core))
    named = {(row.location, row.symbol) for row in calls}
    yield from by_file(row for row, _ in steps if (row.location, row.symbol) not in named)


def caller(core: Core, row: Row) -> Symbol | None:
    """The function or macro in which a call stands."""
    if row.function:
        return core.symbol_at(row.function)
    macros = (entry for entry in core.outline(row.path) if entry.row.kind == "macro")
    around = next((entry for entry in macros if entry.first_line <= row.line <= entry.last_line), None)
    return core.symbol_at(around.row.location) if around else None


def callee(core: Core, row: Row) -> Symbol | None:
    """The function that a row of `callees` leads to."""
    named = core.symbols_at(row.location)
    fitting = [each for each in named if each.qualified == row.symbol]
    fitting = fitting or [each for each in core.find(row.symbol) if each.qualified == row.symbol]
    if len(fitting) > 1 and named and named[0].qualified != row.symbol:
        reached = _finished(_reached(core, row, named[0], Pointers(core)))
        fitting = [each for each in reached if each.qualified == row.symbol]
    return next(iter(fitting or named), None)


def call_path(core: Core, sources: Sequence[Symbol], goals: Sequence[Symbol], exact: bool) -> Iterator[list[Row]]:
    """Empty batches while it searches, then each call of the path in a batch of its own.

    The search runs from both ends, a whole layer at a time, always from the end that is cheaper to extend.
    """
    pointers = Pointers(core)
    routes: list[dict[Location, list[Row]]] = [{each.location: [] for each in end} for end in (sources, goals)]
    layers = [list(sources), list(goals)]
    while all(layers):
        side = int((yield from _is_cheaper_backwards(core, *layers)))
        own, opposite = routes[side], routes[1 - side]
        grown: dict[Location, tuple[Symbol, list[Row]]] = {}
        paths = []
        for symbol in layers[side]:
            for row, other in (yield from _steps(core, symbol, pointers, backwards=bool(side))):
                if exact and not row.exact:
                    continue
                route = [row, *own[symbol.location]] if side else [*own[symbol.location], row]
                if (rest := opposite.get(other.location)) is not None:
                    paths.append(rest + route if side else route + rest)
                known = grown.get(other.location)
                if other.location not in own and (known is None or _cost(route) < _cost(known[1])):
                    grown[other.location] = other, route
        if paths:
            yield from ([row] for row in min(paths, key=_cost))
            return
        own.update((location, route) for location, (_, route) in grown.items())
        layers[side] = [symbol for symbol, _ in grown.values()]


def _is_cheaper_backwards(core: Core, front: list[Symbol], back: list[Symbol]) -> Work[bool]:
    """Costs are in files to read. Finding what a pointer may hold reads those that name it."""
    budget = sum(core.index.word_count(symbol.name) for symbol in back) - _FILES_PER_BODY * len(front)
    for symbol in front:
        if budget < 0:
            break
        pointers = {row.name for row in _calls_in_bodies(core, symbol) if row.kind in HOLDER_KINDS}
        budget -= sum(map(core.index.word_count, pointers))
        yield []
    return budget < 0


def _cost(route: list[Row]) -> tuple[int, int]:
    return len(route), sum(not row.exact for row in route)


def _steps(core: Core, symbol: Symbol, pointers: Pointers, backwards: bool) -> Work[list[_Step]]:
    if not backwards:
        return (yield from _destinations(core, _calls_in_bodies(core, symbol), pointers))
    found = []
    for batch in callers(core, symbol, pointers):
        found += [_Step(row, other) for row in batch if (other := caller(core, row))]
        yield []
    return found


def _destinations(core: Core, calls: Iterable[Row], pointers: Pointers) -> Work[list[_Step]]:
    steps = []
    for row in calls:
        named = meant(core.symbols_at(row.location))
        steps += [_Step(doubted(_renamed(row, each), each.doubt), each) for each in named]
        for each in named[:1]:
            reached = yield from _reached(core, row, each, pointers)
            steps += [_Step(_reaching(row, other, each), other) for other in reached]
        yield []
    return steps


def _calls_in_bodies(core: Core, symbol: Symbol) -> Iterator[Row]:
    if symbol.kind not in FUNCTION_KINDS and symbol.kind != "macro":
        return
    for definition in core.definitions(symbol):
        if definition.role != "definition" or definition.path not in core.index.paths():
            continue
        own = definition.location
        for entry in core.outline(definition.path):
            if entry.row.location == own:
                for row in _calls(core.rows_in(own.path, entry.first_line, entry.last_line)):
                    # Another function may share the first or the last line.
                    is_inside = row.function == own or symbol.kind == "macro" or own.line < row.line < entry.last_line
                    if is_inside:
                        yield row
                break


def _reached(core: Core, row: Row, named: Symbol, pointers: Pointers) -> Work[list[Symbol]]:
    """The functions that a call may reach besides the one that it names."""
    if named.kind in HOLDER_KINDS:
        return (yield from pointers.held(named))
    if named.kind in _DISPATCHED_KINDS and _may_dispatch(row) and named.location.path in core.index.paths():
        return core.symbols_of(core.overrides(named))
    return []


def _reaching(row: Row, function: Symbol, through: Symbol) -> Row:
    way = "the pointer" if through.kind in HOLDER_KINDS else "the base method"
    return _renamed(row, function)._replace(exact=False, doubt=f"called through {way} {through.qualified}")


def _renamed(row: Row, symbol: Symbol) -> Row:
    return row._replace(symbol=symbol.qualified, kind=symbol.kind)


def _calls(rows: Iterable[Row]) -> list[Row]:
    return [row._replace(role="call") for row in rows if is_call(row)]


def _may_dispatch(row: Row) -> bool:
    """`Base::method()` calls that very method."""
    start = hit_span(row)[0]
    return not row.text[max(start - 40, 0) : start].rstrip().endswith("::")


def _finished(work: Work[list[Symbol]]) -> list[Symbol]:
    while True:
        try:
            next(work)
        except StopIteration as end:
            return list(end.value)
