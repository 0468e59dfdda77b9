"""Calls: which functions a call may reach, and the type that it gives."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from xnav.languages.cpp.ir.declarations import DEFINITION, FUNCTIONS, SPECIALISED, TRAILING, Decl
from xnav.languages.cpp.ir.written import Expr, is_deduced
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.constants import Constants
from xnav.languages.cpp.resolve.namespaces import MACROS
from xnav.languages.cpp.resolve.overloads import Call, Function
from xnav.languages.cpp.resolve.program import Program
from xnav.languages.cpp.resolve.types import (
    LVALUE,
    UNKNOWN_TYPE,
    VAGUE,
    Context,
    Found,
    Hit,
    Type,
    pointer_to,
)  # fmt: skip


class Calls(Constants):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._results: dict[tuple[Any, ...], Type] = {}
        self._returned: dict[Decl, list[tuple[Decl | None, Expr]]] = {}

    @abstractmethod
    def object_of(self, value: Type, is_arrow: bool, path: str) -> Type: ...

    @abstractmethod
    def part_of(self, whole: Type, position: int, context: Context) -> Type: ...

    def call(self, callee: Expr | None, arguments: Sequence[Expr], receiver: Type | None, context: Context) -> Call:
        written = callee[-1][-1][1] if callee else None
        known: list[Type] = []

        def types() -> list[Type]:
            if not known:
                known[:] = [self.type_of(each, context) for each in arguments]
            return known

        count = None if ("expansion",) in arguments else len(arguments)
        return Call(count, types, receiver, self.arguments_of(written, context), context.path)

    def candidates(self, callee: Expr, found: Found, call: Call) -> list[Function]:
        """The functions that a call's name and number of arguments allow, with those found through its arguments."""
        hits = found.hits
        name = callee[1][0][0] if callee[0] == "name" and len(callee[1]) == 1 else None
        if isinstance(name, str) and all(decl.kind == "function" and owner is None for decl, owner in hits):
            hits += self._by_arguments(name, hits, call)
        if len(hits) > 1 and self.is_c(call.path) and call.path.endswith(".c"):
            return [list(hits)]
        return self.viable(self.functions(hits), call) if hits else []

    def method_result(self, receiver: Type, name: str, context: Context, arguments: Sequence[Expr] = ()) -> Type:
        receiver = self.complete(receiver, context.path)
        hits = [hit for hit in self.member(receiver, name, "name").hits if hit[0].kind in FUNCTIONS]
        call = self.call(None, arguments, receiver, context)
        return self.result(self.viable(self.functions(hits), call), call, context) if hits else UNKNOWN_TYPE

    def result(self, functions: list[Function], call: Call, context: Context) -> Type:
        first = functions[0][0][0]
        if any(each[0][0].detail.type != first.detail.type or each[0][0].detail.template for each in functions[1:]) or (
            len(functions) > 1 and first.detail.type == ("auto",)
        ):
            functions = self.choose(functions, call)
            first = functions[0][0][0]
        found = self._result_of(functions[0], call, context)
        for function in functions[1:4]:
            if function[0][0].detail.type != first.detail.type and _core(
                self._result_of(function, call, context)
            ) != _core(found):
                return UNKNOWN_TYPE
        return found

    def _result_of(self, function: Function, call: Call, context: Context) -> Type:
        decl, owner = function[0]
        explicit = call.template_arguments
        is_get = decl.path == PRELUDE and decl.name in ("get", "get_if") and call.arity
        if is_get and explicit and explicit[0].kind == "value":
            whole, position = call.types()[0], int(explicit[0].what) if explicit[0].what.isdigit() else 99
            if decl.name == "get":
                return self.part_of(whole, position, context)
            return pointer_to(self.part_of(whole.inner, position, context))
        deduces = is_deduced(decl.detail.type)
        if deduces and (converted := self._cast_result(call, related=True)):
            return converted
        arguments = self.deduce(function[0], call) if decl.detail.template else None
        found = UNKNOWN_TYPE if deduces else self.declared_type(decl, owner, arguments, context)
        if found.kind == "unknown" and (deduces or decl.flags & TRAILING):
            found = self._deduced_result(function, arguments)
        if found.kind == "unknown" or (found.kind == "ptr" and found.inner.kind == "unknown"):
            return self._cast_result(call, related=False) or found
        return found

    def _cast_result(self, call: Call, related: bool) -> Type | None:
        """A call `f<Class>(x)` whose result takes metaprogramming to work out converts `x`, as `dynamic_cast` does."""
        if call.arity != 1 or len(call.template_arguments or ()) != 1 or not call.template_arguments:
            return None
        target, source = call.template_arguments[0], call.types()[0]
        if target.kind == "dependent":
            return target
        if target.kind == "ptr" and (source.kind == "class" or not related):
            return target.plain
        if target.kind != "class":
            return None
        if source.kind == "class":
            family = self.ancestors(self.complete(target, call.path))
            if any(each.kind == "class" and each.what[0].name == source.what[0].name for each, _ in family):
                return target.qualified(target.const or source.const, LVALUE)
            pointee = self.object_of(source, True, call.path)
            return pointer_to(target.qualified(target.const or (pointee.const and pointee[:2] != source[:2]), 0))
        return pointer_to(target.qualified(target.const or (source.kind == "ptr" and source.inner.const), 0))

    def _deduced_result(self, function: Function, arguments: tuple[Type, ...] | None) -> Type:
        decl, owner = next((hit for hit in function if hit[0].flags & DEFINITION), function[0])
        key = (decl, owner and owner[:4], arguments)
        if key not in self._results:
            self._results[key] = UNKNOWN_TYPE
            if decl not in self._returned:
                source = self.program.source(decl.path) if decl.facts else None
                self._returned[decl] = source.returned(decl) if source else []
            bindings = self.bindings_of(owner) | ({decl: arguments} if arguments else {})
            values = (
                self.type_of(expr, Context(scope, decl.path, bindings)) for scope, expr in self._returned[decl][:3]
            )
            found = next((value for value in values if value.kind not in VAGUE), UNKNOWN_TYPE)
            self._results[key] = found.plain if decl.detail.type == ("auto",) and found.ref != LVALUE else found
        return self._results[key]

    def _by_arguments(self, name: str, hits: Sequence[Hit], call: Call) -> tuple[Hit, ...]:
        """Argument-dependent lookup."""
        own = {self.space_of(decl) for decl, _ in hits}
        others = {
            space: decls for space, decls in self.seen(call.path, name).items() if space not in own and space != MACROS
        }
        if not others or not call.arity:
            return ()
        spaces = set()
        pending = list(call.types())
        for each in pending:
            if each.kind in ("class", "enum") and len(pending) < 50:
                family = self.ancestors(self.complete(each, call.path))
                spaces |= {self.space_of(base.what[0]) for base, _ in family if base.kind in ("class", "enum")}
            pending += each.args or () if each.kind in ("ptr", "class") else ()
        decls = [decl for space in others if space in spaces for decl in others[space]]
        return tuple((decl, None) for decl in decls if decl.kind == "function" and not decl.flags & SPECIALISED)

    def is_c(self, path: str) -> bool:
        stored = self.program.facts(path)
        return stored is not None and stored.is_c


def _core(of: Type) -> object:
    """What matters of a type to the member that follows it."""
    while of.kind == "ptr":
        of = of.inner
    return of.what[0].name if of.kind in ("class", "enum") else of.kind
