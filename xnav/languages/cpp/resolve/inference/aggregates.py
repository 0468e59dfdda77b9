"""The types of the parts of a value: a range's elements, and what braces or a structured binding reach by position."""

from xnav.languages.cpp.ir.declarations import TAGS
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import calls, classes, operators, standard_library, written_types
from xnav.languages.cpp.resolve.lookup import members, scopes
from xnav.languages.cpp.resolve.results import Call
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    BracedList,
    ClassType,
    Dependent,
    Environment,
    Pointer,
    Type,
    flattened,
    lvalue,
    qualified,
)


def element(context: Context, whole: Type, env: Environment) -> Type:
    if isinstance(whole, BracedList):
        return whole.items[0] if whole.items else UNKNOWN_TYPE
    iterator = _begin(context, whole, env) if isinstance(whole, ClassType) else whole
    return operators.unary(context, "*", iterator, env)


def is_range(context: Context, of: ClassType) -> bool:
    return bool(members.member(context, of, "begin").hits)


def part(context: Context, whole: Type, position: int, env: Environment) -> Type:
    if isinstance(whole, Pointer):
        return whole.target
    if not isinstance(whole, ClassType):
        return whole if isinstance(whole, Dependent) else UNKNOWN_TYPE
    whole = classes.complete(context, whole, env.path)
    if standard_library.is_standard(whole, "tuple", "variant"):
        items = flattened(whole.arguments or ())
        return lvalue(items[position]) if position < len(items) else UNKNOWN_TYPE
    if is_range(context, whole):
        return element(context, whole, env)
    fields = classes.fields(context, whole)
    if position >= len(fields):
        return UNKNOWN_TYPE
    decl, owner = fields[position]
    found = (
        scopes.own_type(context, decl, {}) if decl.kind in TAGS else written_types.declared_type(context, decl, owner)
    )
    return qualified(found, found.const or whole.const, "&")


def position_after(context: Context, whole: Type, designated: str, distance: int, path: str) -> int | None:
    """The position of the part that comes so many places after a designated field."""
    whole = classes.complete(context, whole, path)
    names = [hit.decl.name for hit in classes.fields(context, whole)] if isinstance(whole, ClassType) else []
    return names.index(designated) + distance if designated in names else None


def _begin(context: Context, whole: ClassType, env: Environment) -> Type:
    if is_range(context, classes.complete(context, whole, env.path)):
        return calls.method_result(context, whole, "begin", env)
    call = Call.with_types([whole], env.path)
    functions = calls.candidates(context, (), call, "begin")
    return calls.result(context, functions, call, env) if functions else UNKNOWN_TYPE
