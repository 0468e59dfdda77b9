"""The steps of a walk from a change. Each leads from one thing to its uses and to what holds them, and is stored."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from xnav.model import CLASS_KINDS, DECLARING_ROLES, FUNCTION_KINDS, Entry, Location, Row, Symbol
from xnav.model.rows import distinct
from xnav.queries.analysis import Analysis
from xnav.queries.calls.graph import CallGraph
from xnav.queries.changes.includers import declared_by_itself
from xnav.queries.symbols.outline import Outline
from xnav.workspace.file_kinds import is_fragment

MOST_FILES_HELD = 256
"""A walk keeps coming back to the same files."""


class Declared(NamedTuple):
    """Enough of an outline's entry to find its symbols."""

    location: Location
    qualified: str
    name: str

    @staticmethod
    def by(entry: Entry) -> "Declared":
        return Declared(entry.row.location, entry.row.symbol, entry.row.name)


class Fixture(NamedTuple):
    """A class that tests may name. They do so outside their bodies, so its step leaves out the uses in a body."""

    qualified: str


class BaseMethod(NamedTuple):
    """Its step has its virtual calls, which all the methods that override it share."""

    symbol: Symbol


Subject = Declared | Fixture | BaseMethod


class Step(NamedTuple):
    subject: Subject
    finds_holders: bool
    """The last steps of a walk need none."""


class Uses(NamedTuple):
    rows: list[Row]
    overriding: list[tuple[Symbol, BaseMethod]]
    """Each method with each of its base methods. The rows lack the calls through those."""


class Found(NamedTuple):
    uses: Uses
    holders: list[list[Entry]]
    """Those of each row in order, if the step finds them."""


class Steps:
    """Remembers its findings, so it serves one question."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._calls = analysis, CallGraph(analysis)
        cache = analysis.index.recorder.cache
        # Outlines go when their finder does, or they would keep all that it has loaded in memory.
        self._outlines = lru_cache(maxsize=1)(lambda places: cache(partial(Outline, places), MOST_FILES_HELD))
        self._is_own = cache(partial(declared_by_itself, analysis))

    def key(self, step: Step) -> str:
        if isinstance(step.subject, BaseMethod):
            return self._analysis.key(f"virtual calls {step.finds_holders}", step.subject.symbol)
        return f"uses {step.finds_holders} {step.subject} {self._analysis.marks_inactive}"

    def is_stored(self, step: Step) -> bool:
        return self._analysis.index.results.has(self.key(step))

    def take(self, step: Step) -> Found:
        def find() -> Found:
            with results.in_memory():
                uses = self._uses_from(step.subject)
            return Found(uses, [*map(self.holders_of, uses.rows)] if step.finds_holders else [])

        self._analysis.checkpoint()
        results = self._analysis.index.results
        return results.remembered(self.key(step), find)

    def symbols_of(self, declared: Declared) -> list[Symbol]:
        location, qualified, name = declared
        # One macro can make several declarations at one place.
        here = self._analysis.symbols_at(location)
        symbols = [each for each in here if each.qualified == qualified][:1] or here[:1]
        if is_fragment(location.path):
            # Each namespace or class that includes a fragment has a symbol of its own there.
            symbols += [each for each in self._analysis.find(name) if each.location == location]
        return list(dict.fromkeys(symbols))

    def uses_of(self, symbols: list[Symbol]) -> Uses:
        found = Uses([], [])
        for symbol in symbols:
            self._analysis.checkpoint()
            rows = [row for row in chain(*self._analysis.references(symbol)) if row.role not in DECLARING_ROLES]
            # `callers` repeats the search. It adds the calls through pointers, which need a use that is no call.
            if symbol.kind in FUNCTION_KINDS and any(row.role != "call" for row in rows):
                rows += chain(*self._calls.callers(symbol))
            else:
                found.overriding.extend((symbol, BaseMethod(base)) for base in self._calls.bases(symbol))
            found.rows.extend(distinct(rows))
        return found

    def holders_of(self, row: Row) -> list[Entry]:
        """The innermost declarations. There are several if one statement, or one use of a macro, makes them all."""
        places = self._analysis.finder.places
        around: list[Entry] = self._outlines(places)(row.path).around(row.line)
        around = [*filter(self._is_own(row.path), around)] if around else []
        if len(around) < 2:
            return around
        if functions := [each for each in around if is_function_body(each) and each.row.location == row.function]:
            return functions
        offset = places.offset(row.location)
        return innermost([entry for entry in around if entry.start <= offset < entry.end] or around)

    def _uses_from(self, subject: Subject) -> Uses:
        match subject:
            case Declared():
                return self.uses_of(self.symbols_of(subject))
            case Fixture(qualified):
                rows, _ = self.uses_of([each for each in self._analysis.find(qualified) if each.kind in CLASS_KINDS])
                return Uses([row for row in rows if not row.function or row.function.line == row.line], [])
            case BaseMethod(symbol):
                return Uses([*chain(*self._calls.virtual_calls(symbol))], [])


def steps_in_worker(analysis: Analysis) -> Callable[[Step], None]:
    """A step reaches the asking process as a stored result, which takes little memory until the walk comes to it."""
    steps = Steps(analysis)

    def store(step: Step) -> None:
        for _, base in steps.take(step).uses.overriding:
            if not steps.is_stored(to_calls := step._replace(subject=base)):
                steps.take(to_calls)

    return store


def is_function_body(entry: Entry) -> bool:
    return entry.row.kind in FUNCTION_KINDS and entry.row.role == "definition"


def innermost(entries: list[Entry]) -> list[Entry]:
    shortest = min((entry.end - entry.start for entry in entries), default=0)
    return [entry for entry in entries if entry.end - entry.start == shortest]
