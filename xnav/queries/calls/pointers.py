"""Follows functions into the pointers that hold them, and from a pointer back to the functions it may hold.

Both directions rest on one test, `_receivers`: going backwards only finds the places that are worth testing.
Order and conditions are ignored, so a call through a pointer is always `possible`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TypeVar

from xnav.languages.cpp.ir.sinks import BY_POSITION
from xnav.model import DECLARING_ROLES, FUNCTION_KINDS, HOLDER_KINDS, Row, Site, Symbol
from xnav.model.rows import by_file
from xnav.queries.calls import flows
from xnav.queries.calls.flows import VALUE_ROLES, Flow
from xnav.queries.core import Core
from xnav.queries.symbols.finder import Symbols

Answer = TypeVar("Answer")

# Redis hands its socket reader through five pointers before it is called.
MAX_HANDOVERS = 8


class Pointers:
    """Remembers its findings, so it serves one question."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._references: dict[Site, list[Row]] = {}
        self._holders: dict[Site, list[Symbol]] = {}
        self._held: dict[Site, list[Symbol]] = {}
        self._depth = 0
        self.flows_into = cache(self._flows_into)
        self._parameters = cache(self._find_parameters)

    def references(self, symbol: Symbol) -> list[Row]:
        if _key(symbol) not in self._references:
            self._references[_key(symbol)] = [row for batch in self._core.references(symbol) for row in batch]
        return self._references[_key(symbol)]

    def holders(self, function: Symbol, uses: list[Row] | None = None) -> list[Symbol]:
        """The pointers that a function may be stored in. `uses` saves looking for its references again."""
        if uses is not None:
            self._references[_key(function)] = uses
        return self._closure(function, self._holders, forwards=True)

    def held(self, holder: Symbol) -> list[Symbol]:
        """The functions that may be stored in a pointer."""
        found = self._closure(holder, self._held, forwards=False) if self._may_hold_function(holder) else []
        return [symbol for symbol in found if symbol.kind in FUNCTION_KINDS]

    def stores(self, holder: Symbol) -> list[tuple[Symbol, list[Flow]]]:
        """Each of `held`, with the places that store it directly. It has none if it arrives through other pointers."""
        direct: dict[Site, list[Flow]] = {}
        held = self.held(holder)
        for flow in self.flows_into(holder) if held else ():
            direct.setdefault(_key(flow.value), []).append(flow)
        return [(function, direct.get(_key(function), [])) for function in held]

    def _closure(self, start: Symbol, known: dict[Site, list[Symbol]], forwards: bool) -> list[Symbol]:
        if _key(start) in known or self._depth > MAX_HANDOVERS:
            return known.get(_key(start), [])
        # Passing a pointer through a pointer asks the opposite question, which may lead back here.
        found = known[_key(start)] = []
        seen, layer = {_key(start)}, [start]
        self._depth += 1
        for _ in range(MAX_HANDOVERS):
            reached: list[Symbol] = []
            for symbol in layer:
                reached += self._next_holders(symbol) if forwards else [flow.value for flow in self.flows_into(symbol)]
            fresh = {_key(each): each for each in reached if _key(each) not in seen}
            seen.update(fresh)
            found += fresh.values()
            layer = list(filter(self._may_hold_function, fresh.values()))
        self._depth -= 1
        return found

    def _may_hold_function(self, symbol: Symbol) -> bool:
        return symbol.kind in HOLDER_KINDS and self._core.with_symbols(partial(flows.may_hold_function, holder=symbol))

    def _next_holders(self, value: Symbol) -> list[Symbol]:
        is_function = value.kind in FUNCTION_KINDS
        uses = [row for row in self.references(value) if row.role in VALUE_ROLES and (row.exact or is_function)]
        found = self._each_file(uses, lambda symbols, rows: flows.flows_of(symbols, value, rows))
        return [holder for some in found for flow in some for holder in self._receivers(flow)]

    def _receivers(self, flow: Flow) -> list[Symbol]:
        return flow.holders + [each for callee in flow.callees for each in self._parameters(callee, flow.argument)]

    def _find_parameters(self, callee: Symbol, position: int) -> list[Symbol]:
        if callee.kind in HOLDER_KINDS:
            functions = self.held(callee)
        else:
            functions = [callee, *self._core.symbols_of(self._core.overrides(callee))]
        ask = self._core.with_symbols
        return [
            each
            for function in functions
            for each in ask(partial(flows.parameters, function=function, position=position))
        ]

    def _flows_into(self, holder: Symbol) -> list[Flow]:
        """Where functions and other pointers are written into a pointer."""
        places = [row for row in self.references(holder) if row.role in ("write", "definition", "read", "mutate")]
        places = [row for row in places if row.role != "read" or _is_assigned_element(row)]
        words: set[str] | None = {holder.name, BY_POSITION}
        if holder.kind == "parameter":
            callees = self._owner_and_its_stand_ins(holder)
            places += [row for callee in callees for row in self.references(callee) if row.role == "call"]
            # A constructor's arguments follow the name of whatever it makes.
            is_unnamed = any(callee.kind == "constructor" for callee in callees)
            words = None if is_unnamed else {holder.name, *(callee.name for callee in callees)}
        elif holder.kind == "field":
            places += self._initialisers_of_owner(holder)
        found = self._each_file(
            self._with_uses_of_macros(places), lambda symbols, rows: flows.flows_around(symbols, rows, words)
        )
        return [flow for some in found for flow in some if _key(holder) in map(_key, self._receivers(flow))]

    def _owner_and_its_stand_ins(self, parameter: Symbol) -> list[Symbol]:
        """A parameter's function, the methods that it overrides, and the pointers that hold it."""
        row = self._core.row_at(parameter.location)
        function = self._core.symbol_at(row.function) if row and row.function else None
        if function is None:
            return []
        return [function, *self._core.symbols_of(self._core.overridden(function)), *self.holders(function)]

    def _initialisers_of_owner(self, field: Symbol) -> list[Row]:
        """Where braces follow the field's class, under any of its names, or a class that holds it."""
        rows: list[Row] = []
        seen, types = set(), self._core.with_symbols(partial(flows.owners, field=field))
        while types:
            named = types.pop()
            if _key(named) in seen:
                continue
            seen.add(_key(named))
            uses = self.references(named)
            if named.kind in HOLDER_KINDS:
                rows += [row for row in uses if row.role in ("write", "definition")]
                types += self._core.with_symbols(partial(flows.owners, field=named)) if named.kind == "field" else []
                continue
            for braced, declared in self._each_file(uses, flows.initialisers):
                rows += braced
                types += declared
            aliases = (row for row in uses if _is_whole_of_a_macro(row))
            types += [macro for some in self._each_file(aliases, flows.macros_around) for macro in some]
        return rows

    def _with_uses_of_macros(self, places: list[Row]) -> list[Row]:
        """What a macro's body stores, it stores where the macro is used."""
        found, layer, seen = list(places), places, set[Site]()
        while layer:
            macros = [macro for some in self._each_file(layer, flows.macros_around) for macro in some]
            fresh = {_key(macro): macro for macro in macros if _key(macro) not in seen}
            seen.update(fresh)
            layer = [row for each in fresh.values() for row in self.references(each) if row.role not in DECLARING_ROLES]
            found += layer
        return found

    def _each_file(self, rows: Iterable[Row], ask: Callable[[Symbols, Sequence[Row]], Answer]) -> Iterator[Answer]:
        for batch in by_file(rows):
            yield self._core.with_symbols(partial(_with_rows, ask, batch))
            self._core.checkpoint()


def _with_rows(ask: Callable[[Symbols, Sequence[Row]], Answer], rows: Sequence[Row], symbols: Symbols) -> Answer:
    return ask(symbols, rows)


def _key(symbol: Symbol) -> Site:
    """A symbol's best definition depends on where it was found from, but its sites do not."""
    return min(symbol.sites, default=("", 0, symbol.qualified))


def _is_assigned_element(row: Row) -> bool:
    """In `hooks[i] = work` and `*out = work` the name itself is only read."""
    return "=" in row.text and (f"{row.name}[" in row.text or f"*{row.name}" in row.text)


def _is_whole_of_a_macro(row: Row) -> bool:
    return row.text.lstrip().startswith("#") and row.text.rstrip().endswith(row.name)
