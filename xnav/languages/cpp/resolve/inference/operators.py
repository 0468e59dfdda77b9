"""Operators: the function that an overloaded one calls, and the type that any gives."""

from collections.abc import Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import DEFINITION, FRIEND, OPEN
from xnav.languages.cpp.ir.written import Expr
from xnav.languages.cpp.resolve import guesses
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import (
    calls,
    classes,
    conversions,
    expressions,
    overloads,
    signatures,
    standard_library,
)
from xnav.languages.cpp.resolve.lookup import members, namespaces, scopes
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import Call, Function, Hit
from xnav.languages.cpp.resolve.types import (
    BOOL,
    DEPENDENT,
    INT,
    NULLPTR,
    UNKNOWN_TYPE,
    Builtin,
    ClassType,
    Dependent,
    EnumType,
    Environment,
    FunctionType,
    Outside,
    Pointer,
    Space,
    Type,
    Unknown,
    Zero,
    lvalue,
    plain,
    pointer_to,
)

MOST_ARROWS = 8
"""How many times `operator->` may give another class that has one."""

_SPELLED_OUT = {
    "not": "!",
    "and": "&&",
    "or": "||",
    "compl": "~",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "not_eq": "!=",
}
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_ONLY_MEMBERS = frozenset({"=", "[]", "()", "->"})
_REWRITTEN_AS = {"!=": "==", "<": "<=>", ">": "<=>", "<=": "<=>", ">=": "<=>"}
_ARITHMETIC = [
    "int", "unsigned int", "long", "long long", "unsigned long", "unsigned long long", "__int128", "unsigned __int128",
    "float", "double", "long double",
]  # fmt: skip


class Choice(NamedTuple):
    """A function that an operator may call."""

    function: Function
    call: Call
    is_sure: bool
    """Whether every operand is known to fit it."""


def function_name(sign: str) -> str:
    return "operator" + _SPELLED_OUT.get(sign, sign).removeprefix("x")


def names_tried(sign: str) -> list[str]:
    """The names of the functions that an operator may call: its own, and that which a comparison is rewritten to."""
    name = function_name(sign)
    rewritten = _REWRITTEN_AS.get(name.removeprefix("operator"))
    return [name, "operator" + rewritten] if rewritten else [name]


def is_only_member(name: str) -> bool:
    return name.removeprefix("operator") in _ONLY_MEMBERS


def overloaded(context: Context, sign: str, operands: Sequence[Type], env: Environment) -> list[Choice]:
    """The best of the member and non-member functions for an operator. None fit where the built-in one applies."""
    if not any(isinstance(each, (ClassType, EnumType)) for each in operands):
        return []
    operands = (*operands, INT) if sign in ("x++", "x--") else tuple(operands)
    name, path, space = function_name(sign), env.path, scopes.namespace_around(context, env.path, env.scope)
    found = _overloaded(context, name, operands, path, space)
    rewritten = _REWRITTEN_AS.get(name.removeprefix("operator"))
    if not found and len(operands) == 2 and (rewritten or name in ("operator==", "operator<=>")):
        # Since C++20 a comparison may also be made by `==` or `<=>`, with its operands either way round.
        name = "operator" + rewritten if rewritten else name
        found = _overloaded(context, name, operands, path, space) if rewritten else []
        found = found or _overloaded(context, name, operands[::-1], path, space)
    return found


def unary(context: Context, sign: str, operand: Type, env: Environment) -> Type:
    sign = _SPELLED_OUT.get(sign, sign)
    if sign == "&":
        return pointer_to(operand)
    if sign == "!":
        return BOOL
    if isinstance(operand, ClassType):
        return _result(context, sign, [operand], env) or guesses.result_of_operator(context, sign, [operand])
    if sign != "*":
        return INT if sign in "+-~" and isinstance(operand, (Zero, EnumType)) else operand
    if isinstance(operand, Pointer):
        return lvalue(operand.target)
    if isinstance(operand, Outside):
        return guesses.pointee_of_outside_template(context, operand)
    return operand if isinstance(operand, (Dependent, FunctionType)) else UNKNOWN_TYPE


def binary(context: Context, sign: str, left_expr: Expr, right_expr: Expr, env: Environment) -> Type:
    sign = _SPELLED_OUT.get(sign, sign)
    if sign in _COMPARISONS:
        return BOOL
    if sign == "|" and (adapted := standard_library.piped(context, left_expr, right_expr, env)):
        return expressions.type_of(context, adapted, env)
    left = expressions.type_of(context, left_expr, env)
    if sign == "<<" and isinstance(left, ClassType) and standard_library.is_stream(context, left):
        return lvalue(left)
    right = expressions.type_of(context, right_expr, env)
    if found := _result(context, sign, [left, right], env):
        return found
    if isinstance(left, (ClassType, Outside)) or isinstance(right, ClassType):
        return guesses.result_of_operator(context, sign, [left, right])
    if sign in ("<<", ">>"):
        return _promoted(left, INT)
    if isinstance(left, Pointer) or isinstance(right, Pointer):
        return Builtin("long") if left.tag == right.tag else plain(left if isinstance(left, Pointer) else right)
    if isinstance(left, EnumType) and isinstance(right, EnumType) and not left.decl.flags & OPEN:
        return plain(left)
    return _promoted(left, right)


def subscript(context: Context, whole: Type, index: Expr, env: Environment) -> Type:
    if isinstance(whole, ClassType):
        return calls.method_result(context, whole, "operator[]", env, (index,))
    if isinstance(whole, (Zero, Builtin)):
        whole = expressions.type_of(context, index, env)
    return unary(context, "*", whole, env)


def conditional(context: Context, first: Type, second: Type, path: str) -> Type:
    """The type of `test ? first : second`."""
    if (
        isinstance(first, (Unknown, Zero))
        or plain(first) == NULLPTR
        or standard_library.is_standard(first, "nullopt_t")
    ):
        return second
    if isinstance(first, Pointer) and isinstance(second, Pointer):
        one, other = classes.complete(context, first.target, path), second.target
        if isinstance(one, ClassType) and isinstance(other, ClassType) and classes.derives_from(context, one, other):
            return second
    return first


def object_of(context: Context, value: Type, is_arrow: bool, path: str) -> Type:
    """The class whose member `.` or `->` names. A pointer too many or too few is forgiven."""
    for _ in range(MOST_ARROWS):
        if isinstance(value, (Pointer, FunctionType)):
            value, is_arrow = lvalue(value.target if isinstance(value, Pointer) else value.result), False
            continue
        if is_arrow and isinstance(value, Outside):
            if context.is_c(path):
                return value
            value, is_arrow = guesses.pointee_of_outside_template(context, value), False
            continue
        value = classes.complete(context, value, path)
        if not is_arrow or not isinstance(value, ClassType):
            break
        arrow = members.member(context, value, "operator->")
        if not arrow.hits:
            return UNKNOWN_TYPE if arrow.doubt else value
        value = calls.method_result(context, value, "operator->", Environment(None, path, {}))
    return value


def _result(context: Context, sign: str, operands: Sequence[Type], env: Environment) -> Type | None:
    choices = overloaded(context, sign, operands, env)
    results = {calls.result(context, [each.function], each.call, env) for each in choices}
    if len(results) > 1 and len(plain_results := set(map(plain, results))) == 1:
        return plain_results.pop()
    return results.pop() if len(results) == 1 else None


@memoized([])
def _overloaded(context: Context, name: str, operands: tuple[Type, ...], path: str, space: Space) -> list[Choice]:
    first = classes.complete(context, operands[0], path)
    as_member = Call.with_types(operands[1:], path, first)
    as_function = Call.with_types(operands, path)
    candidates: list[overloads.Candidate] = []
    if isinstance(first, ClassType) and (hits := members.member(context, first, name).hits):
        functions = (each for each in overloads.functions(context, hits) if overloads.takes(each, len(operands) - 1))
        candidates += [overloads.candidate(context, each, as_member) for each in functions]
    member_functions = [each.function for each in candidates]
    for function in _non_members(context, name, as_function, space):
        found = overloads.candidate(context, function, as_function)
        candidates.append(found._replace(ranks=found.ranks[1:], parameters=found.parameters[1:]))
    fitting = overloads.within(candidates, conversions.UNLIKELY)
    if not any(isinstance(each, ClassType) for each in operands):
        # With only enums for operands, a function must take one of them as it is.
        fitting = [each for each in fitting if _takes_enum(each, operands)]
    if not fitting and _must_be_member(context, first, name):
        fitting = overloads.within(candidates[: len(member_functions)], conversions.IMPOSSIBLE)
    return [
        Choice(each.function, as_member if each.function in member_functions else as_function, None not in each.ranks)
        for each in (overloads.best(context, fitting) if fitting else ())
    ]


def _must_be_member(context: Context, first: Type, name: str) -> bool:
    """Whether nothing but a member could make the operator valid, however badly the operands seem to fit it."""
    if name.removeprefix("operator") not in _ONLY_MEMBERS - {"="} or not isinstance(first, ClassType):
        return False
    return not members.conversion_functions(context, first)


def _takes_enum(candidate: "overloads.Candidate", operands: Sequence[Type]) -> bool:
    pairs = zip(operands, candidate.ranks, strict=False)
    return any(isinstance(each, EnumType) and rank is not None and rank < conversions.PROMOTION for each, rank in pairs)


def _non_members(context: Context, name: str, call: Call, space: Space) -> list[Function]:
    """The operator functions in the namespaces around the use and around the operands, and the operands' friends."""
    if is_only_member(name) or not namespaces.visible(context, call.path, name):
        return []
    hits = namespaces.unqualified(context, space, name, call.path, "name", ()).hits
    hits += calls.by_arguments(context, name, hits, call)
    befriending = {decl: each for each in calls.associated(context, call.types(), call.path) for decl in each.decls}
    usable = [hit for hit in hits if len(hit.decl.detail.parameters) == call.arity]
    declared = tuple(hit for hit in usable if not hit.decl.flags & FRIEND)
    # A friend is found only through its class, whose template arguments its parameters may name.
    friends = [
        Hit(decl, befriending[decl.parent]) for decl, _ in usable if decl.flags & FRIEND and decl.parent in befriending
    ]
    functions = overloads.functions(context, declared) if declared else []
    return functions + [
        (friend,)
        for friend in friends
        if friend.decl.flags & DEFINITION
        or not any(signatures.are_same(context, friend, each[0]) for each in functions)
    ]


def _promoted(left: Type, right: Type) -> Type:
    """The usual arithmetic conversions."""
    if not all(isinstance(each, (Builtin, Zero, EnumType)) for each in (left, right)):
        return DEPENDENT if isinstance(left, Dependent) or isinstance(right, Dependent) else UNKNOWN_TYPE
    spellings = [each.spelling for each in (left, right) if isinstance(each, Builtin) and each.spelling in _ARITHMETIC]
    return Builtin(max(spellings, key=_ARITHMETIC.index, default="int"))
