"""Constant expressions, as far as they choose between specialisations and overloads."""

import operator
from collections.abc import Callable

from xnav.languages.cpp.ir.declarations import DEFINITION, Decl
from xnav.languages.cpp.ir.written import UNKNOWN, Expr
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import (
    calls,
    expressions,
    overloads,
    standard_library,
    templates,
    written_types,
)
from xnav.languages.cpp.resolve.lookup import scopes
from xnav.languages.cpp.resolve.memo import depth_limited, memoized
from xnav.languages.cpp.resolve.results import Call, Function, Hit
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    Builtin,
    ClassType,
    Constant,
    Declared,
    Dependent,
    Environment,
    Pack,
    Type,
    Unknown,
    Variable,
    plain,
)
from xnav.languages.prelude import PRELUDE

Value = int | str
"""A number or a truth, or the name of an enumerator whose number is not known."""

_LARGEST = 1 << 64
_SIZES = {"bool": 1, "char": 1, "short": 2, "int": 4, "float": 4, "long": 8, "long long": 8, "double": 8}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod,
    "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


def truth(context: Context, expr: Expr, env: Environment) -> bool | None:
    value = value_of(context, expr, env)
    return bool(value) if isinstance(value, int) else None


def as_argument(context: Context, expr: Expr, env: Environment) -> Type:
    value = value_of(context, expr, env)
    return UNKNOWN_TYPE if value is None else Constant(value)


def of_token(token: str) -> Type:
    if token in ("true", "false"):
        return Constant(token == "true")
    digits = token.rstrip("uUlL")
    if digits.isdecimal() and len(digits) <= 20:
        return Constant(int(digits))
    return Constant(token) if token.isalnum() else UNKNOWN_TYPE


def of_declaration(context: Context, hit: Hit, arguments: tuple[Type, ...] | None) -> Type:
    """The value of an enumerator, a constant, a variable template or a concept."""
    decl, owner = hit
    if decl.kind == "enumerator" and decl.detail.value is None:
        return Constant(decl.name)
    if decl.kind not in ("variable", "enumerator", "concept") or decl.detail.value is None:
        return UNKNOWN_TYPE
    value = _initial_value(context, decl, owner and plain(owner), arguments)
    if value is None:
        return Constant(decl.name) if decl.kind == "enumerator" and not templates.bindings_of(owner) else UNKNOWN_TYPE
    return Constant(value)


@depth_limited(None)
def value_of(context: Context, expr: Expr, env: Environment) -> Value | None:
    match expr:
        case ("boolean", value) | ("number", value, _):
            return value
        case ("zero",):
            return 0
        case ("name", _):
            named = written_types.evaluate(context, expr, env, "name")
            return context.memo.unless_assumed(named.value if isinstance(named, Constant) else None)
        case ("call", ("name", name) as callee, ()):
            functions, call, _, _ = expressions.callee_of(context, callee, (), env)
            if len(functions) == 1:
                return _returned_value(context, functions[0], call)
            # A trait such as `std::is_same<A, B>()` converts to its value.
            return None if functions else value_of(context, ("name", (*name, ("value", None))), env)
        case ("unary", "!" | "not", operand):
            holds = truth(context, operand, env)
            return None if holds is None else not holds
        case ("unary", "sizeof", ("name", _) as operand):
            return _size(written_types.evaluate(context, operand, env))
        case ("unary", "-", operand):
            return _arithmetic("-", 0, value_of(context, operand, env))
        case ("binary", "&&" | "and" | "||" | "or" as sign, left, right):
            return _logical(context, sign in ("||", "or"), left, right, env)
        case ("binary", sign, left, right):
            first = value_of(context, left, env)
            return None if first is None else _arithmetic(sign, first, value_of(context, right, env))
    return None


def _size(of: Type) -> int | None:
    """The length of a pack, or the size of a built-in type on a 64-bit Unix."""
    if isinstance(of, Pack):
        return None if any(isinstance(each, (Unknown, Dependent, Variable)) for each in of.items) else len(of.items)
    return _SIZES.get(of.spelling.rpartition("signed ")[2]) if isinstance(of, Builtin) else None


@memoized(None)
def _initial_value(
    context: Context, decl: Decl, owner: Declared | None, arguments: tuple[Type, ...] | None
) -> Value | None:
    if decl.path == PRELUDE and isinstance(owner, ClassType) and standard_library.is_built_in(owner):
        return standard_library.trait(context, owner)
    bindings = templates.bindings_of(owner)
    if arguments is not None:
        bindings[decl] = templates.with_defaults(context, decl, arguments, bindings)
    return value_of(context, decl.detail.value or UNKNOWN, Environment(scopes.head_of(decl), decl.path, bindings))


def _returned_value(context: Context, function: Function, call: Call) -> Value | None:
    """What a function template without parameters gives, if it has one `return`."""
    decl, owner = hit = next((each for each in function if each.decl.flags & DEFINITION), function[0])
    returned = calls.return_values(context, decl) if decl.detail.template and decl.path != PRELUDE else []
    if len(returned) != 1:
        return None
    bindings = {**templates.bindings_of(owner), decl: overloads.deduce(context, hit, call)}
    return value_of(context, returned[0][1], Environment(returned[0][0], decl.path, bindings))


def _logical(context: Context, decisive: bool, left: Expr, right: Expr, env: Environment) -> bool | None:
    first = truth(context, left, env)
    if first is decisive:
        return decisive
    second = truth(context, right, env)
    return second if second is decisive or first is not None else None


def _arithmetic(sign: str, left: Value, right: Value | None) -> Value | None:
    if isinstance(left, str) or isinstance(right, str):
        # Two enumerators may have one value, so only equal names say anything.
        return sign == "==" if left == right and sign in ("==", "!=") else None
    if right is None or sign not in _ARITHMETIC or (sign in "/%" and (left < 0 or right <= 0)):
        return None
    result = _ARITHMETIC[sign](left, right)
    return result if abs(result) <= _LARGEST else None
