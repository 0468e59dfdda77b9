"""Follows functions into the pointers that hold them, and from a pointer back to the functions it may hold.

Both directions rest on one test, `_receivers`: going backwards only finds the places that are worth testing.
Order and conditions are ignored, so whatever is found here is `possible`.
"""

import re

from xnav.model import CLASS_KINDS, DECLARING_ROLES, FUNCTION_KINDS, Location, Row, Symbol
from xnav.model.rows import split_name
from xnav.queries.calls.stores import HOLDER_KINDS, Storing
from xnav.queries.core import Core

VALUE_ROLES = frozenset({"address", "read", "use"})

# Redis hands its socket reader through five pointers before it is called.
MAX_HANDOVERS = 8
_INITIALISED = re.compile(rb"[^;{}()]*+\)?\s*+\{")


class Pointers:
    """Remembers its findings, so it serves one question."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._storing = Storing(core)
        self._references: dict[Location, list[Row]] = {}
        self._holders: dict[Location, list[Symbol]] = {}
        self._held: dict[Location, list[Symbol]] = {}
        self._depth = 0

    def references(self, symbol: Symbol) -> list[Row]:
        if symbol.location not in self._references:
            self._references[symbol.location] = [row for batch in self._core.references(symbol) for row in batch]
        return self._references[symbol.location]

    def holders(self, function: Symbol, uses: list[Row] | None = None) -> list[Symbol]:
        """The pointers that a function may be stored in. `uses` saves looking for its references again."""
        if uses is not None:
            self._references[function.location] = uses
        return self._closure(function, self._holders, forwards=True)

    def held(self, holder: Symbol) -> list[Symbol]:
        """The functions that may be stored in a pointer."""
        found = self._closure(holder, self._held, forwards=False)
        return [symbol for symbol in found if symbol.kind in FUNCTION_KINDS]

    def _closure(self, start: Symbol, known: dict[Location, list[Symbol]], forwards: bool) -> list[Symbol]:
        if start.location in known or self._depth > MAX_HANDOVERS:
            return known.get(start.location, [])
        # Passing a pointer through a pointer asks the opposite question, which may lead back here.
        found = known[start.location] = []
        seen, layer = {start.location}, [start]
        self._depth += 1
        for _ in range(MAX_HANDOVERS):
            reached: list[Symbol] = []
            for symbol in layer:
                reached += self._next_holders(symbol) if forwards else self._sources(symbol)
            fresh = list({each.location: each for each in reached if each.location not in seen}.values())
            seen.update(symbol.location for symbol in fresh)
            found += fresh
            layer = [each for each in fresh if each.kind in HOLDER_KINDS and self._storing.may_hold_function(each)]
        self._depth -= 1
        return found

    def _next_holders(self, value: Symbol) -> list[Symbol]:
        found = []
        for row in self.references(value):
            if row.role in VALUE_ROLES and (row.exact or value.kind in FUNCTION_KINDS):
                found += self._receivers(row, value)
                self._core.checkpoint()
        return found

    def _receivers(self, row: Row, value: Symbol) -> list[Symbol]:
        store = self._storing.store(row, value)
        if store.callee is None:
            return list(store.holders)
        if store.callee.kind in HOLDER_KINDS:
            callees = self.held(store.callee)
        else:
            callees = [store.callee, *self._core.symbols_of(self._core.overrides(store.callee))]
        return [parameter for callee in callees for parameter in self._storing.parameter(callee, store.argument)]

    def _sources(self, holder: Symbol) -> list[Symbol]:
        """The functions and other pointers that are written into a pointer."""
        places = [row for row in self.references(holder) if row.role in ("write", "definition")]
        spans = [(row, b",;") for row in places]
        if holder.kind == "parameter":
            spans += [(row, b",;") for row in self._calls_of_owner(holder)]
        elif holder.kind == "field":
            spans += [(row, b";") for row in self._initialisers_of_owner(holder)]
        found = []
        for place, stops in spans:
            code, start = self._storing.place(place)
            if code.at(after := code.past_name(start)) == b")":
                start = after + 1
            for row in self._storing.rows(code, start + 1, code.item_end(start, stops)):
                is_value = row.role in VALUE_ROLES and row.kind in FUNCTION_KINDS | HOLDER_KINDS
                value = self._named_by(row) if is_value else None
                if value and (value.kind in FUNCTION_KINDS or self._storing.may_hold_function(value)):
                    receivers = self._receivers(row, value)
                    if any(receiver.location == holder.location for receiver in receivers):
                        found.append(value)
            self._core.checkpoint()
        return found

    def _named_by(self, row: Row) -> Symbol | None:
        """Asking by place reads the whole statement again, and a table's has thousands of names."""
        named = self._core.find(row.symbol) if row.exact and not row.function else []
        return named[0] if len(named) == 1 else self._core.symbol_at(row.location)

    def _calls_of_owner(self, parameter: Symbol) -> list[Row]:
        row = self._core.row_at(parameter.location)
        function = self._core.symbol_at(row.function) if row and row.function else None
        if function is None:
            return []
        rows = []
        for callee in [
            function,
            *self._core.symbols_of(self._core.overridden(function)),
            *self.holders(function),
        ]:
            rows += [row for row in self.references(callee) if row.role == "call"]
        return rows

    def _initialisers_of_owner(self, field: Symbol) -> list[Row]:
        """Where braces follow the field's class, under any of its names, or a class that holds it."""
        rows, seen = [], set()
        types = self._owners(field)
        while types:
            named = types.pop()
            if named.location in seen:
                continue
            seen.add(named.location)
            if named.kind in HOLDER_KINDS:
                rows += [row for row in self.references(named) if row.role in ("write", "definition")]
                types += self._owners(named) if named.kind == "field" else []
                continue
            for row in self.references(named):
                code, start = self._storing.place(row)
                if row.role not in DECLARING_ROLES and _INITIALISED.match(code.text, start):
                    rows.append(row)
                elif not row.function:
                    types += self._declared_with(row)
        return rows

    def _owners(self, field: Symbol) -> list[Symbol]:
        """The class that declares a field, and whatever is declared straight after its closing brace."""
        code, start = self._storing.place(field)
        closing = code.closed(code.opener(code.text.find(b";", start)))
        trailing = self._storing.rows(code, closing, code.item_end(closing, b"{;"))
        owners = self._core.symbols_of(row for row in trailing if row.role in DECLARING_ROLES)
        scope = split_name(field.qualified)[0]
        named = self._core.find(scope) if scope else []
        is_own = [any(site[0] == field.location.path for site in symbol.sites) for symbol in named]
        return owners + [each for each, own in zip(named, is_own, strict=True) if own and each.kind in CLASS_KINDS]

    def _declared_with(self, type_row: Row) -> list[Symbol]:
        """The typedefs, macros and by-value fields that a type's line declares."""
        if "*" in type_row.text or "(" in type_row.text:
            return []
        rows = self._core.rows_in(type_row.path, type_row.line, type_row.line)
        declared = (row for row in rows if row.role in DECLARING_ROLES and row.kind in ("typedef", "macro", "field"))
        return self._core.symbols_of(declared)
