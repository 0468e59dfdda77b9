"""Follows functions into the pointers that hold them, and from a pointer back to the functions it may hold.

Both directions rest on one test, `_receivers`: going backwards only finds the places that are worth testing.
Order and conditions are ignored, so a call through a pointer is always `possible`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TypeVar

from xnav.languages.cpp.ir.sinks import BY_POSITION, RETURNED
from xnav.model import DECLARING_ROLES, FUNCTION_KINDS, HOLDER_KINDS, LAMBDA, LOCAL_KINDS, VALUE_ROLES, Row, Symbol
from xnav.model.rows import by_file, checksum
from xnav.queries.analysis import Analysis
from xnav.queries.calls import flows
from xnav.queries.calls.flows import Flow
from xnav.queries.symbols.finder import SymbolFinder

Answer = TypeVar("Answer")

# A callback may pass a parameter or two, a container, an iterator, a getter's result and a local before it is called.
MAX_HANDOVERS = 10


class Pointers:
    """The steps that a function's address can take. Each is worked out once, and so this serves one question."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        once = analysis.index.recorder.cache
        self.references = once(lambda symbol: [row for batch in analysis.references(symbol) for row in batch])
        self.uses_before_braces = once(self._uses_before_braces)
        self.flows_of = once(lambda value: analysis.remembered("flows of", value, partial(self._flows_of, value)))
        self.flows_towards = once(self._remembered_flows_towards)
        self.may_hold_function = once(
            lambda each: each.kind in HOLDER_KINDS and flows.may_hold_function(analysis.finder, each)
        )
        self.parameters = once(lambda function, position: flows.parameters(analysis.finder, function, position))
        self.overriders = once(lambda function: analysis.symbols_of(analysis.overrides(function)))
        self.owner_and_bases = once(self._owner_and_bases)

    def holders(self, function: Symbol) -> list[Symbol]:
        """The pointers that a function may be stored in."""
        return self._analysis.remembered("holders", function, lambda: _Closures(self).holders(function))

    def is_stored(self, function: Symbol) -> bool:
        """Whether a function may come to be in a field, or in a variable outside any function."""
        return self._analysis.remembered("is stored", function, lambda: _Closures(self).is_stored(function))

    def held(self, holder: Symbol) -> list[Symbol]:
        """The functions that may be stored in a pointer."""
        return self._analysis.remembered("held", holder, lambda: _Closures(self).held(holder))

    def stores(self, holder: Symbol) -> Iterator[list[tuple[Symbol, list[Flow]]]]:
        """Those of `held` that are stored directly, each with the places that do so. Then the rest, with none."""
        closures, direct = _Closures(self), dict[_Key, list[Flow]]()
        for flow in closures.flows_into(holder) if self.may_hold_function(holder) else ():
            if flow.value.kind in FUNCTION_KINDS:
                direct.setdefault(_key(flow.value), []).append(flow)
        yield [(some[0].value, some) for some in direct.values()]
        yield [(function, []) for function in self.held(holder) if _key(function) not in direct]

    def _flows_of(self, value: Symbol) -> list[Flow]:
        if value.name == LAMBDA:
            return flows.flows_of_lambda(self._analysis.finder, value)
        if flows.is_result(value):
            uses = [row for row in self._references_of_function(value) if row.role == "call" and row.exact]
        else:
            is_function = value.kind in FUNCTION_KINDS
            uses = [row for row in self.references(value) if row.role in VALUE_ROLES and (row.exact or is_function)]
        found = self._each_file(uses, lambda symbols, rows: flows.flows_of(symbols, value, rows))
        return [flow for some in found for flow in some]

    def _references_of_function(self, result: Symbol) -> list[Row]:
        """With those of the methods that it overrides."""
        functions = self._with_bases(self._analysis.symbol_at(result.location))
        return [row for each in functions for row in self.references(each)]

    def _remembered_flows_towards(self, holder: Symbol, callees: tuple[Symbol, ...]) -> list[Flow]:
        question = f"flows towards {checksum([*map(_key, callees)])}"
        return self._analysis.remembered(question, holder, partial(self._flows_towards, holder, callees))

    def _flows_towards(self, holder: Symbol, callees: tuple[Symbol, ...]) -> list[Flow]:
        """Those that may end in a pointer. For a parameter, `callees` are all through which its function is called."""
        self._analysis.report_search(f"Finding what is stored in {holder.qualified}")
        if flows.is_result(holder):
            functions = [*filter(None, [self._analysis.symbol_at(holder.location)])]
            functions += [each for function in functions for each in self.overriders(function)]
            bodies = [row for each in functions for row in self._analysis.definitions(each)]
            found = self._each_file(bodies, lambda symbols, rows: flows.flows_around(symbols, rows, {RETURNED}))
            return [flow for some in found for flow in some]
        places = [
            row for row in self.references(holder) if row.role in ("write", "definition", "read", "mutate", "use")
        ]
        places = [row for row in places if row.role != "read" or _is_assigned_element(row)]
        words: set[str] | None = {holder.name, BY_POSITION}
        if holder.kind == "parameter":
            places += [row for callee in callees for row in self.references(callee) if row.role == "call"]
            # A constructor's arguments follow the name of whatever it makes.
            is_unnamed = any(callee.kind == "constructor" for callee in callees)
            words = None if is_unnamed else {holder.name, *(callee.name for callee in callees)}
        elif holder.kind == "field":
            places += self._initialisers_of_owner(holder)
        places = self._with_uses_of_macros(places)
        words = words and words | {row.name for row in places if row.kind == "macro"}
        found = self._each_file(places, lambda symbols, rows: flows.flows_around(symbols, rows, words))
        return [flow for some in found for flow in some]

    def _owner_and_bases(self, parameter: Symbol) -> list[Symbol]:
        """A parameter's function, and the methods that it overrides."""
        row = self._analysis.row_at(parameter.location)
        return self._with_bases(self._analysis.symbol_at(row.function) if row and row.function else None)

    def _with_bases(self, function: Symbol | None) -> list[Symbol]:
        return [function, *self._analysis.symbols_of(self._analysis.overridden(function))] if function else []

    def _initialisers_of_owner(self, field: Symbol) -> list[Row]:
        """Where braces follow the field's class, under any of its names, or a class that holds it."""
        rows: list[Row] = []
        seen, types = set(), flows.owners(self._analysis.finder, field)
        while types:
            named = types.pop()
            if _key(named) in seen:
                continue
            seen.add(_key(named))
            if named.kind in HOLDER_KINDS:
                rows += [row for row in self.references(named) if row.role in ("write", "definition")]
                types += flows.owners(self._analysis.finder, named) if named.kind == "field" else []
                continue
            uses = self.uses_before_braces(named)
            for braced, declared in self._each_file(uses, flows.initialisers):
                rows += braced
                types += declared
            aliases = (row for row in uses if _is_whole_of_a_macro(row))
            types += [macro for some in self._each_file(aliases, flows.macros_around) for macro in some]
        return rows

    def _uses_before_braces(self, named: Symbol) -> list[Row]:
        """A designator is a use of its field, so the files that have only those need not be searched for the type."""
        analysis = self._analysis
        if not (others := flows.files_with_only_designators(analysis.finder, named.name)):
            return self.references(named)
        return [row for batch in analysis.references(named, set(analysis.index.paths()) - others) for row in batch]

    def _with_uses_of_macros(self, places: list[Row]) -> list[Row]:
        """What a macro's body stores, it stores where the macro is used."""
        found, layer, seen = list(places), places, set[_Key]()
        while layer:
            macros = [macro for some in self._each_file(layer, flows.macros_around) for macro in some]
            fresh = {_key(macro): macro for macro in macros if _key(macro) not in seen}
            seen.update(fresh)
            layer = [row for each in fresh.values() for row in self.references(each) if row.role not in DECLARING_ROLES]
            found += layer
        return found

    def _each_file(self, rows: Iterable[Row], ask: Callable[[SymbolFinder, Sequence[Row]], Answer]) -> Iterator[Answer]:
        for batch in by_file(rows):
            yield ask(self._analysis.finder, batch)
            self._analysis.checkpoint()


class _Closures:
    """All that can be reached in several steps.

    Passing a pointer through a pointer asks the opposite question, which may lead back to the first. What such a cycle
    finds depends on where it is entered, so each stored answer starts with a new object.
    """

    def __init__(self, steps: Pointers) -> None:
        self._steps = steps
        self._holders: dict[_Key, list[Symbol]] = {}
        self._held: dict[_Key, list[Symbol]] = {}
        self._depth = 0
        self.flows_into = cache(self._flows_into)
        self._parameters = cache(self._find_parameters)

    def holders(self, function: Symbol) -> list[Symbol]:
        return [each for each in self._closure(function, self._holders, forwards=True) if not flows.is_result(each)]

    def is_stored(self, function: Symbol) -> bool:
        seen, layer = set[_Key](), [function]
        for _ in range(MAX_HANDOVERS):
            reached = (each for one in layer for flow in self._steps.flows_of(one) for each in self._receivers(flow))
            layer = [each for each in reached if _key(each) not in seen and self._steps.may_hold_function(each)]
            if any(each.kind not in LOCAL_KINDS for each in layer):
                return True
            seen.update(map(_key, layer))
        return False

    def held(self, holder: Symbol) -> list[Symbol]:
        found = self._closure(holder, self._held, forwards=False) if self._steps.may_hold_function(holder) else []
        return [symbol for symbol in found if symbol.kind in FUNCTION_KINDS]

    def _closure(self, start: Symbol, known: "dict[_Key, list[Symbol]]", forwards: bool) -> list[Symbol]:
        if _key(start) in known or self._depth > MAX_HANDOVERS:
            return known.get(_key(start), [])
        found = known[_key(start)] = []
        seen, layer = {_key(start)}, [start]
        self._depth += 1
        for _ in range(MAX_HANDOVERS):
            reached: list[Symbol] = []
            for symbol in layer:
                if forwards:
                    reached += [holder for flow in self._steps.flows_of(symbol) for holder in self._receivers(flow)]
                else:
                    reached += [flow.value for flow in self.flows_into(symbol)]
            fresh = {_key(each): each for each in reached if _key(each) not in seen}
            seen.update(fresh)
            found += fresh.values()
            layer = list(filter(self._steps.may_hold_function, fresh.values()))
        self._depth -= 1
        return found

    def _receivers(self, flow: Flow) -> list[Symbol]:
        return flow.holders + [each for callee in flow.callees for each in self._parameters(callee, flow.argument)]

    def _find_parameters(self, callee: Symbol, position: int) -> list[Symbol]:
        functions = self.held(callee) if callee.kind in HOLDER_KINDS else [callee, *self._steps.overriders(callee)]
        return [each for function in functions for each in self._steps.parameters(function, position)]

    def _flows_into(self, holder: Symbol) -> list[Flow]:
        """Where functions and other pointers are written into a pointer."""
        owners = self._steps.owner_and_bases(holder) if holder.kind == "parameter" else []
        callees = (*owners, *(self.holders(owners[0]) if owners else ()))
        found = self._steps.flows_towards(holder, callees)
        return [flow for flow in found if _key(holder) in map(_key, self._receivers(flow))]


_Key = int | str


def _key(symbol: Symbol) -> _Key:
    return symbol.id or symbol.qualified


def _is_assigned_element(row: Row) -> bool:
    """In `hooks[i] = work` and `*out = work` the name itself is only read."""
    return "=" in row.text and (f"{row.name}[" in row.text or f"*{row.name}" in row.text)


def _is_whole_of_a_macro(row: Row) -> bool:
    return row.text.lstrip().startswith("#") and row.text.rstrip().endswith(row.name)
