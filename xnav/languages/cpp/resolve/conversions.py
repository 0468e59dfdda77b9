"""How well an argument fits a parameter, and when two declarations have the same parameters."""

from collections.abc import Sequence
from typing import Any

from xnav.languages.cpp.ir.declarations import CONST, EXPLICIT, OPEN, RVALUE_ONLY, SPECIALISED, TAKES_ARGUMENTS, Decl
from xnav.languages.cpp.ir.written import Expr
from xnav.languages.cpp.resolve.instances import Instances
from xnav.languages.cpp.resolve.matching import (
    Deduced,
    flatten,
    has_variables,
    is_pack_variable,
    same_class,
    unify,
    unify_all,
    variables_of,
    written_path,
)
from xnav.languages.cpp.resolve.program import Program
from xnav.languages.cpp.resolve.types import LVALUE, RVALUE, VAGUE, Context, Hit, Type

# The standard's ranks, with fractions for its tie-breakers. Lower is better.
EXACT, ADDS_CONST, PROMOTION, CONVERSION, USER, ELLIPSIS, UNLIKELY = 0.0, 0.1, 1.0, 2.0, 3.0, 4.0, 5.0
IMPOSSIBLE = 100.0
Rank = float | None
"""None where a type is not known well enough to say."""

_PROMOTED = {"bool", "char", "signed char", "unsigned char", "short", "unsigned short", "wchar_t", "char16_t"}


class Conversions(Instances):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._parameters: dict[tuple[Any, ...], tuple[Type, ...]] = {}
        self._user: dict[tuple[Type, Type], Rank] = {}

    def parameter_types(self, function: Decl, owner: Type | None) -> tuple[Type, ...]:
        """A function's parameters, with its own template's parameters left as variables."""
        bindings = self.bindings_of(owner)
        key = (function, owner[:4] if owner and bindings else None)
        if key not in self._parameters:
            self._parameters[key] = ()
            if function.detail.template:
                bindings[function] = variables_of(function)
            context = Context(function, function.path, bindings)
            self._parameters[key] = tuple(
                self._parameter_type(written, context) for written, _ in function.detail.parameters
            )
        return self._parameters[key]

    def same_parameters(
        self, one: Decl, other: Decl, owner: Type | None = None, other_owner: Type | None = None
    ) -> bool:
        """Whether two functions take the same parameters, however each spells them."""
        mine, theirs = one.detail.parameters, other.detail.parameters
        if len(mine) != len(theirs) or (one.flags ^ other.flags) & (CONST | RVALUE_ONLY | TAKES_ARGUMENTS):
            return False
        if one.parent is other.parent and [written for written, _ in mine] == [written for written, _ in theirs]:
            return True
        return all(map(_same_parameter, self.parameter_types(one, owner), self.parameter_types(other, other_owner)))

    def takes_exactly(self, function: Hit, parameters: Sequence[Type]) -> bool:
        own = self.parameter_types(*function)
        pairs = zip(own, parameters, strict=False)
        return len(own) == len(parameters) and all(has_variables(a) or _same_parameter(a, b) for a, b in pairs)

    def rank(self, parameter: Type, argument: Type, deduced: Deduced, path: str, user: bool = True) -> Rank:
        if argument.kind in VAGUE or parameter.kind in VAGUE:
            return EXACT if parameter.kind == "outside" and parameter.what == argument.what else None
        if _misfits(parameter.inner, argument):
            return IMPOSSIBLE
        if parameter.kind == "variable":
            return self._rank_deduced(parameter, argument, deduced)
        rank = self._standard(parameter, argument, deduced, path)
        if (
            rank == IMPOSSIBLE
            and user
            and (parameter.ref != LVALUE or parameter.const)
            and not has_variables(parameter)
        ):
            key = (parameter.plain, argument.qualified(argument.const, 0))
            if key not in self._user:
                self._user[key] = IMPOSSIBLE
                self._user[key] = self._user_defined(*key, path)
            rank = self._user[key]
        if rank is None or rank >= IMPOSSIBLE or not parameter.ref:
            return rank
        is_lvalue = argument.ref == LVALUE and (rank < PROMOTION or (rank < USER and parameter.kind == "class"))
        if parameter.ref == RVALUE:
            return IMPOSSIBLE if is_lvalue else rank
        if parameter.const:
            return rank if is_lvalue and argument.const else rank + ADDS_CONST / 50
        return rank if is_lvalue and not argument.const else rank + UNLIKELY

    def _parameter_type(self, written: Expr, context: Context) -> Type:
        found = self.evaluate(written, context)
        if found.kind == "pack":
            return found.inner if len(found.args or ()) == 1 else Type("unknown")
        return Type("ptr", None, (found,)) if found.kind == "fn" else found

    def _rank_deduced(self, parameter: Type, argument: Type, deduced: Deduced) -> Rank:
        if argument.kind == "list":
            return IMPOSSIBLE
        value = Type("builtin", "int") if argument.kind == "zero" else argument
        deduced.setdefault(
            parameter.what, value.qualified(value.const and bool(parameter.ref) and not parameter.const, 0)
        )
        if parameter.ref == LVALUE and not (parameter.const or argument.const or argument.ref == LVALUE):
            return UNLIKELY
        if parameter.ref == LVALUE and parameter.const and not argument.const:
            return ADDS_CONST / 50
        return EXACT

    def _standard(self, parameter: Type, argument: Type, deduced: Deduced, path: str) -> Rank:
        to, source = parameter.kind, argument.kind
        if "outside" in (to, source):
            if to == source and parameter.what == argument.what:
                unify(parameter.plain, argument.plain, deduced)
                return EXACT
            return UNLIKELY if "class" in (to, source) or "ptr" in (to, source) else None
        if source == "list":
            return self._rank_list(parameter, argument, deduced, path)
        if to == "builtin":
            return _rank_arithmetic(parameter.what, argument, self._underlying(argument))
        if to == "ptr":
            return self._rank_pointer(parameter.inner, argument, deduced, path)
        if to == source == "class":
            return self._rank_class(parameter, argument, deduced, path)
        return EXACT if to == source == "enum" and same_class(parameter, argument) else IMPOSSIBLE

    def _underlying(self, of: Type) -> str:
        if of.kind != "enum":
            return ""
        enum: Decl = of.what[0]
        found = self.declared_type(enum, None, None, Context(enum.parent, enum.path, {}))
        return str(found.what) if found.kind == "builtin" else "int"

    def _rank_list(self, parameter: Type, argument: Type, deduced: Deduced, path: str) -> Rank:
        items = argument.args or ()
        if parameter.kind != "class":
            if len(items) > 1:
                return IMPOSSIBLE
            return self.rank(parameter.plain, items[0], deduced, path) if items else EXACT
        if parameter.what[0].name == "initializer_list":
            if items:
                self.rank(parameter.inner, items[0], deduced, path)
            return EXACT - ADDS_CONST
        if len(items) == 1 and items[0].kind == "class" and same_class(parameter, items[0]):
            return EXACT
        constructors = self.constructors(self.complete(parameter, path))
        is_open = any(_takes(each, len(items)) or _takes_list(each) for each, _ in constructors)
        return USER if is_open or not constructors else UNLIKELY

    def _rank_pointer(self, target: Type, argument: Type, deduced: Deduced, path: str) -> Rank:
        if argument.kind == "zero" or argument[:2] == ("builtin", "nullptr"):
            return IMPOSSIBLE if has_variables(target) else CONVERSION
        if argument.kind in ("fn", "lambda"):
            if target.kind == "fn":
                unify(target.inner, argument.inner, deduced)
            return IMPOSSIBLE if target.kind not in ("fn", "variable") else EXACT if argument.kind == "fn" else USER
        if argument.kind != "ptr":
            return IMPOSSIBLE
        source = argument.inner
        extra = (
            ADDS_CONST / 25
            if target.const and not source.const
            else UNLIKELY
            if source.const and not target.const
            else 0
        )
        if target.kind == "variable":
            deduced.setdefault(target.what, source.qualified(source.const and not target.const, 0))
            return extra if target.const else EXACT
        if source.kind in VAGUE or target.kind in VAGUE:
            return None
        if target[:2] == ("builtin", "void") and source[:2] != target[:2]:
            return CONVERSION + 0.5 + extra
        if target.kind == source.kind == "class":
            rank = self._rank_class(target, source, deduced, path)
            return None if rank is None else rank + extra
        fits = unify(target.plain, source.plain, deduced)
        return None if fits is None else extra if fits else IMPOSSIBLE

    def _rank_class(self, parameter: Type, argument: Type, deduced: Deduced, path: str) -> Rank:
        if same_class(parameter, argument):
            candidates: Any = [(argument, 0)]
        else:
            candidates = self.ancestors(self.complete(argument, path))
        verdict = IMPOSSIBLE
        for each, distance in candidates:
            if each.kind != "class":
                verdict = UNLIKELY if each.kind in VAGUE or each.kind == "outside" else verdict
            elif same_class(parameter, each):
                comparable = (
                    parameter.args is not None and each.args is not None and not each.what[0].flags & SPECIALISED
                )
                if not comparable or unify_all(parameter.args or (), each.args or (), deduced) is not False:
                    return CONVERSION + distance / 100 if distance else EXACT
        return verdict

    def constructors(self, of: Type) -> list[tuple[Decl, Type]]:
        """A complete class's constructors, with those that it inherits by `using Base::Base`."""
        found = [(each, of) for decl in of.what for each in self.table(decl).get("", ())]
        usings = [each for decl in of.what for each in decl.children if each.kind == "using"]
        if any(len(parts := each.detail.type[1]) > 1 and parts[-2][0] == each.name for each in usings):
            for base, distance in self.ancestors(of):
                if distance == 1 and base.kind == "class":
                    found += [(each, base) for decl in base.what for each in self.table(decl).get("", ())]
        return found

    def _user_defined(self, parameter: Type, argument: Type, path: str) -> Rank:
        ranks = [IMPOSSIBLE]
        if parameter.kind == "class":
            for constructor, owner in self.constructors(self.complete(parameter, path)):
                if not constructor.flags & EXPLICIT and _takes(constructor, 1):
                    first = self.parameter_types(constructor, owner)[:1]
                    rank = (
                        self.rank(first[0].qualified(first[0].const, 0), argument, {}, path, user=False)
                        if first
                        else None
                    )
                    # A constructor template is usually constrained in ways that are not worked out.
                    is_loose = (
                        rank is None
                        or first[0].kind == "variable"
                        or (rank < UNLIKELY and "enable_if" in repr(constructor.detail))
                    )
                    ranks.append(
                        USER + 0.5 if is_loose else USER if rank is not None and rank < UNLIKELY else IMPOSSIBLE
                    )
        if argument.kind == "class":
            for each, _ in self.ancestors(self.complete(argument, path)):
                for operator in self._conversion_functions(each):
                    result = self.declared_type(operator, each, None, Context(None, path, {}))
                    rank = self.rank(parameter, result, {}, path, user=False)
                    ranks.append(USER + 0.5 if rank is None else USER + rank / 20 if rank < UNLIKELY else IMPOSSIBLE)
        return min(ranks)

    def _conversion_functions(self, of: Type) -> list[Decl]:
        tables = [self.table(decl) for decl in of.what] if of.kind == "class" else []
        found = [each for table in tables for name in table if name.startswith("operator ") for each in table[name]]
        return [each for each in found if not each.flags & EXPLICIT and each.name.split()[1] not in ("new", "delete")]


def _takes(function: Decl, count: int) -> bool:
    return accepts([function], count)


def _takes_list(constructor: Decl) -> bool:
    return "initializer_list" in repr(constructor.detail.parameters[:1])


def accepts(decls: Sequence[Decl], count: int) -> bool:
    """Whether a function can take so many arguments. Any of its declarations may hold the defaults."""
    for decl in decls:
        parameters = decl.detail.parameters
        has_pack = bool(parameters) and _is_pack(parameters[-1][0])
        least = sum(not has_default for _, has_default in parameters) - has_pack
        if least <= count and (count <= len(parameters) or has_pack or decl.flags & TAKES_ARGUMENTS):
            return True
    return False


def _is_pack(written: Expr) -> bool:
    return bool(written[0] == "pack")


def _rank_arithmetic(to: str, argument: Type, underlying: str) -> float:
    source = "int" if argument.kind == "zero" else argument.what if argument.kind == "builtin" else None
    if source == to:
        return EXACT
    if to in ("void", "nullptr") or source in ("void", "nullptr"):
        return CONVERSION if argument.kind == "zero" else IMPOSSIBLE
    if source is not None:
        return PROMOTION if (to == "int" and source in _PROMOTED) or (to, source) == ("double", "float") else CONVERSION
    if argument.kind == "enum" and argument.what[0].flags & OPEN:
        return (
            PROMOTION
            if to == underlying
            else PROMOTION + 0.5
            if to == "int" and underlying in _PROMOTED
            else CONVERSION
        )
    return CONVERSION + 0.8 if to == "bool" and argument.kind in ("ptr", "fn") else IMPOSSIBLE


def _same_parameter(one: Type, other: Type) -> bool:
    return one.ref == other.ref and (_alike(one, other) if one.ref else _alike(one.plain, other.plain))


def _misfits(signature: Type, function: Type) -> bool:
    """Whether a lambda takes another number of arguments than a function type does."""
    if signature.kind != "fn" or function.kind != "lambda" or function.what is None or not signature.args:
        return False
    is_known = not any(each.kind in VAGUE or is_pack_variable(each) for each in signature.args[1:])
    return is_known and len(signature.args) - 1 != function.what


def _alike(one: Type, other: Type) -> bool:
    """Equal, as far as both are known."""
    if "unknown" in (one.kind, other.kind):
        return True
    if one.const != other.const:
        return False
    if {one.kind, other.kind} <= {"dependent", "variable"}:
        return True
    if one.kind != other.kind:
        names = {_last_name(one), _last_name(other)}
        return "outside" in (one.kind, other.kind) and len(names) == 1
    if one.kind in ("class", "enum"):
        a, b = written_path(one.what[0]), written_path(other.what[0])
        if one.what[0].name != other.what[0].name or a[len(a) - len(b) :] not in (b, a) or (a and b and a[-1] != b[-1]):
            return False
    elif _last_name(one) != _last_name(other):
        return False
    if one.args is None or other.args is None:
        return True
    mine, theirs = flatten(one.args), flatten(other.args)
    return (len(mine) == len(theirs) or one.kind != "fn") and all(map(_alike, mine, theirs))


def _last_name(of: Type) -> object:
    return (
        of.what[0].name
        if of.kind in ("class", "enum")
        else of.what.rpartition("::")[2]
        if of.kind == "outside"
        else of.what
    )
