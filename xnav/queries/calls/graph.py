"""The call graph, one step at a time.

A function-like macro is a node like any function, and so is a lambda that is stored. Any other lambda is a part of the
function that it stands in.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from xnav.model import DECLARING_ROLES, FUNCTION_KINDS, HOLDER_KINDS, LAMBDA, VALUE_ROLES, Location, Row, Symbol
from xnav.model.rows import by_file, doubted, hit_span, is_call, meant, merge
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.calls.signals import connections

if TYPE_CHECKING:
    from xnav.queries.calls.pointers import Pointers

_DISPATCHED_KINDS = frozenset({"method", "destructor"})
_MACRO_TEST = lazy_pattern(r"\s*#\s*(?:if|elif|undef)")
_HANDED_OUT = "it is handed to code outside the tree, which may call it"


class Step(NamedTuple):
    """A call, and the symbol at its other end."""

    row: Row | None
    """None between a pointer or a base method and a function that it may reach."""
    other: Symbol
    is_indirect: bool = False
    """Whether `other` is a pointer or a base method that stands for all that a call of it may reach."""


class CallGraph:
    """Remembers its findings, so it serves one question."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._calls_of = analysis.index.recorder.cache(
            lambda each: analysis.remembered("calls", each, partial(self._calls_in, each))
        )
        self._symbol_at = analysis.index.recorder.cache(analysis.symbol_at)

    @cached_property
    def _pointers(self) -> "Pointers":
        from xnav.queries.calls.pointers import Pointers

        return Pointers(self._analysis)

    def callers(self, symbol: Symbol) -> Iterator[list[Row]]:
        """Direct and virtual calls in path order, then those through pointers, which only the first pass reveals."""
        analysis, has_any = self._analysis, False
        for batch in analysis.index.results.remembered_batches(
            analysis.key("callers", symbol), partial(self._callers, symbol)
        ):
            has_any = has_any or bool(batch)
            yield batch
        if not has_any:
            yield from analysis.uses_outside_the_code(symbol)

    def _callers(self, symbol: Symbol) -> Iterator[list[Row]]:
        uses: list[Row] = []

        def direct() -> Iterator[list[Row]]:
            for batch in self._analysis.references(symbol):
                uses.extend(row for row in batch if row.role in VALUE_ROLES)
                yield _calls_of(symbol, batch)

        if symbol.kind in HOLDER_KINDS and not any(map(is_call, self._pointers.references(symbol))):
            # What is never called has its uses for callers.
            yield from by_file(row for row in self._pointers.references(symbol) if row.role not in DECLARING_ROLES)
            return
        yield from merge([direct(), self.calls_through_bases(symbol)]) if self.bases(symbol) else direct()
        if not (uses or symbol.name == LAMBDA) or symbol.kind not in FUNCTION_KINDS:
            return
        rows = []
        for holder in self._pointers.holders(symbol):
            rows += [reaching(row, symbol, holder) for row in _calls(self._pointers.references(holder))]
        rows += self._through_signals(symbol, uses)
        yield from by_file(sorted(rows, key=lambda row: row.path))

    def _through_signals(self, slot: Symbol, uses: list[Row]) -> list[Row]:
        """Where a slot is connected, and where its signals are emitted."""
        rows = []
        signals: dict[Location, Symbol] = {}
        for row, name, signal in connections(self._analysis, uses):
            doubt = f"connected here to the signal {name}" if name else "connected here to a signal"
            rows.append(row._replace(role="call", exact=False, doubt=doubt))
            signals.update({signal.location: signal} if signal else {})
        for signal in signals.values():
            emitted = _calls(chain.from_iterable(self._analysis.references(signal)))
            doubt = f"called through the signal {signal.qualified}"
            rows += [_renamed(row, slot)._replace(exact=False, doubt=doubt) for row in emitted]
        return rows

    def calls_through_bases(self, symbol: Symbol) -> Iterator[list[Row]]:
        """The calls of the methods that this one overrides, which may arrive at it."""

        def through(base: Symbol) -> Iterator[list[Row]]:
            for batch in self.virtual_calls(base):
                yield [reaching(row, symbol, base) for row in batch]

        return merge(map(through, self.bases(symbol)))

    def virtual_calls(self, method: Symbol) -> Iterator[list[Row]]:
        """The calls of a method that may arrive at one which overrides it."""
        for batch in self._analysis.references(method):
            yield [row for row in batch if is_call(row) and _may_dispatch(row)]

    def callees(self, symbol: Symbol, reach: bool) -> Iterator[list[Row]]:
        """The calls in a function; then, with `reach`, a possible row for each other function that they may reach."""
        calls = sorted(self._calls_of(symbol), key=lambda row: row.path)
        yield from by_file(calls)
        if not reach:
            return
        open_calls = [row for row in calls if not row.exact or row.kind in _DISPATCHED_KINDS | HOLDER_KINDS]
        named = {(row.location, row.symbol) for row in calls}
        rows = (
            each
            for row, other, is_indirect in self._destinations(open_calls)
            if row
            for each in ([reaching(row, one, other) for one in self._reached(other)] if is_indirect else [row])
        )
        yield from by_file(row for row in rows if (row.location, row.symbol) not in named)

    def caller(self, row: Row) -> Symbol | None:
        """The function, stored lambda or macro in which a call stands."""
        if row.role == "text":
            return None
        if stored := self._stored_lambda_around(row):
            return stored
        if row.function:
            found = self._symbol_at(row.function)
            if found is None or found.qualified != row.scope:
                # A macro has made the function's name from the word there.
                made = self._analysis.finder.made_at(row.function.path, self._analysis.offset(row.function))
                found = next((each for each in made if each.qualified == row.scope), found)
            return found
        macros = (entry for entry in self._analysis.outline(row.path) if entry.row.kind == "macro")
        around = next((entry for entry in macros if entry.first_line <= row.line <= entry.last_line), None)
        return self._analysis.symbol_at(around.row.location) if around else None

    def callee(self, row: Row) -> Symbol | None:
        """The function that a row of `callees` leads to."""
        named = self._analysis.symbols_at(row.location, outside=True)
        fitting = [each for each in named if each.qualified == row.symbol]
        if not fitting and row.kind in FUNCTION_KINDS:
            fitting = [each for each in self._analysis.called_at(row.location) if each.qualified == row.symbol]
        fitting = fitting or [each for each in self._analysis.find(row.symbol) if each.qualified == row.symbol]
        if len(fitting) > 1 and named and named[0].qualified != row.symbol:
            fitting = [each for each in self._reached(named[0]) if each.qualified == row.symbol]
        return next(iter(fitting or named), None)

    def steps_to(self, symbol: Symbol, is_indirect: bool) -> list[Step]:
        def steps() -> list[Step]:
            rows = list(chain.from_iterable(self._analysis.references(symbol)))
            calls, ways = _calls_of(symbol, rows), self.bases(symbol)
            if is_indirect:
                calls, ways = [row for row in calls if symbol.kind in HOLDER_KINDS or _may_dispatch(row)], []
            elif symbol.kind in FUNCTION_KINDS and (
                (uses := [row for row in rows if row.role in VALUE_ROLES]) or symbol.name == LAMBDA
            ):
                calls, ways = calls + self._through_signals(symbol, uses), ways + self._pointers.holders(symbol)
            direct = [Step(row, other) for row in calls if (other := self.caller(row))]
            return direct + [Step(None, each, True) for each in ways]

        return self._analysis.remembered(f"steps to {is_indirect}", symbol, steps)

    def steps_from(self, symbol: Symbol, is_indirect: bool) -> list[Step]:
        def steps() -> list[Step]:
            if is_indirect:
                return [Step(None, each) for each in self._reached(symbol)]
            return self._destinations(self._calls_of(symbol))

        return self._analysis.remembered(f"steps from {is_indirect}", symbol, steps)

    def bases(self, symbol: Symbol) -> list[Symbol]:
        return self._analysis.symbols_of(self._analysis.overridden(symbol)) if symbol.kind in _DISPATCHED_KINDS else []

    def _destinations(self, calls: Iterable[Row]) -> list[Step]:
        steps = []
        for row in calls:
            self._analysis.checkpoint()
            # The word of a call that is not spelled names something else, such as the macro that makes it.
            if row.implicit or not row.name.isidentifier():
                named = [*filter(None, [self.callee(row)])]
            else:
                named = meant(self._analysis.symbols_at(row.location, outside=True))
            steps += [Step(doubted(_renamed(row, each), each.doubt), each) for each in named]
            steps += [Step(row, each, True) for each in named[:1] if self._is_indirect(row, each)]
        return steps

    def _stored_lambda_around(self, row: Row) -> Symbol | None:
        finder = self._analysis.finder
        offset = finder.places.offset(row.location)
        for each in reversed(finder.lambdas(row.path, offset)):
            if each.declares and each.declares.start < offset < each.declares.end:
                function = finder.declared_by([each.declares], row.path)
                if function and self._pointers.is_stored(function):
                    return function
        return None

    def _calls_in(self, symbol: Symbol) -> list[Row]:
        if symbol.name != LAMBDA:
            return [row for row in self._calls_in_bodies(symbol) if not self._stored_lambda_around(row)]
        analysis, places = self._analysis, self._analysis.finder.places
        calls = []
        for decl in analysis.finder.declarations(symbol):
            lines = decl.path, places.line_of(decl.path, decl.start), places.line_of(decl.path, decl.end)
            for row in _with_implicit(_calls(analysis.rows_in(*lines)), analysis.implicit_calls(*lines)):
                if decl.start < places.offset(row.location) < decl.end:
                    inner = self._stored_lambda_around(row)
                    calls += [] if inner and inner.location > symbol.location else [row]
        return calls

    def _calls_in_bodies(self, symbol: Symbol) -> list[Row]:
        if not symbol.sites or (symbol.kind not in FUNCTION_KINDS and symbol.kind != "macro"):
            return []
        analysis, calls = self._analysis, []
        for definition in analysis.definitions(symbol):
            own = definition.location
            if definition.role != "definition" or own.path not in analysis.index.paths():
                continue
            entry = next((entry for entry in analysis.outline(own.path) if entry.row.location == own), None)
            if entry is None:
                continue
            lines = own.path, entry.first_line, entry.last_line
            for row in _with_implicit(_calls(analysis.rows_in(*lines)), analysis.implicit_calls(*lines)):
                if row.implicit and row.function == own and row.scope != symbol.qualified:
                    continue  # One use of a macro may make several functions.
                if row.kind == "macro" and row.location <= own:
                    continue  # It makes the function's head.
                # Another function may share the first or the last line.
                if row.function == own or symbol.kind == "macro" or own.line < row.line < entry.last_line:
                    calls.append(row)
        return calls

    def _is_indirect(self, row: Row, named: Symbol) -> bool:
        """Whether a call may reach other functions than the one that it names."""
        if named.kind not in _DISPATCHED_KINDS:
            return named.kind in HOLDER_KINDS
        return _may_dispatch(row) and self._analysis.is_indexed(named.location.path)

    def _reached(self, named: Symbol) -> list[Symbol]:
        if named.kind in HOLDER_KINDS:
            return self._pointers.held(named)
        return self._analysis.symbols_of(self._analysis.overrides(named))


def _with_implicit(spelled: list[Row], implicit: list[Row]) -> list[Row]:
    return sorted(dict.fromkeys(spelled + implicit), key=lambda row: row.location) if implicit else spelled


def reaching(row: Row, function: Symbol, through: Symbol) -> Row:
    way = "the pointer" if through.kind in HOLDER_KINDS else "the base method"
    doubt = f"called through {way} {through.qualified}"
    return row._replace(symbol=function.qualified, kind=function.kind, role="call", exact=False, doubt=doubt)


def _renamed(row: Row, symbol: Symbol) -> Row:
    return row._replace(symbol=symbol.qualified, kind=symbol.kind)


def _calls_of(symbol: Symbol, rows: Iterable[Row]) -> list[Row]:
    """Each use of a macro runs the calls in its body, with brackets or not."""
    if symbol.kind != "macro":
        return _calls(rows)
    expanded = (row for row in rows if row.role not in DECLARING_ROLES and not _MACRO_TEST.match(row.text))
    return [row._replace(role="call") for row in expanded]


def _calls(rows: Iterable[Row]) -> list[Row]:
    calls = (row if row.role == "call" else row._replace(role="call") for row in rows if is_call(row))
    return [doubted(row, _HANDED_OUT) if row.effect and row.kind in FUNCTION_KINDS else row for row in calls]


def _may_dispatch(row: Row) -> bool:
    """`Base::method()` calls that very method."""
    start = hit_span(row)[0]
    return not row.text[max(start - 40, 0) : start].rstrip().endswith("::")
