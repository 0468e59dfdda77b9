"""A function's parameters, and when two declarations have the same ones."""

from collections.abc import Iterable, Sequence

from xnav.languages.cpp.ir.declarations import CONST, RVALUE_ONLY, TAKES_ARGUMENTS, Decl
from xnav.languages.cpp.ir.written import WrittenType
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import deduction, templates, written_types
from xnav.languages.cpp.resolve.lookup import scopes
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import Hit
from xnav.languages.cpp.resolve.types import (
    Builtin,
    ClassType,
    Constant,
    Declared,
    Dependent,
    EnumType,
    Environment,
    FunctionType,
    Outside,
    Pointer,
    Type,
    Unknown,
    Variable,
    components,
    flattened,
    has_variables,
    plain,
)


def parameter_types(
    context: Context, function: Decl, owner: Declared | None = None, arguments: tuple[Type, ...] | None = None
) -> tuple[Type, ...]:
    """A function's parameters. Without `arguments`, its own template's parameters are left as variables."""
    if not function.detail.parameters:
        return ()
    instance = plain(owner) if owner and templates.is_instance(owner) else None
    return _parameter_types(context, function, instance, arguments)


def accepts(decls: Iterable[Decl], count: int) -> bool:
    """Whether a function can take so many arguments. Any of its declarations may hold the defaults."""
    for decl in decls:
        parameters = decl.detail.parameters
        has_pack = bool(parameters) and is_pack(parameters[-1].type)
        least = sum(not parameter.has_default for parameter in parameters) - has_pack
        if least <= count and (count <= len(parameters) or has_pack or decl.flags & TAKES_ARGUMENTS):
            return True
    return False


def is_pack(written: WrittenType) -> bool:
    return written[0] == "pack"


def are_same(context: Context, one: Hit, other: Hit) -> bool:
    """Whether two functions take the same parameters, however each spells them."""
    a, b = one.decl, other.decl
    mine, theirs = a.detail.parameters, b.detail.parameters
    if len(mine) != len(theirs) or (a.flags ^ b.flags) & (CONST | RVALUE_ONLY | TAKES_ARGUMENTS):
        return False
    if a.parent is b.parent and written_parameters(a) == written_parameters(b):
        return True
    return all(map(_is_same_parameter, parameter_types(context, *one), parameter_types(context, *other)))


def written_parameters(function: Decl) -> list[WrittenType]:
    return [parameter.type for parameter in function.detail.parameters]


def takes_exactly(context: Context, function: Hit, parameters: Sequence[Type]) -> bool:
    own = parameter_types(context, *function)
    pairs = zip(own, parameters, strict=False)
    return len(own) == len(parameters) and all(has_variables(a) or _is_same_parameter(a, b) for a, b in pairs)


def outline(context: Context, function: Hit) -> tuple[str, ...] | None:
    """What two functions with the same parameters are sure to share. None if a parameter's type is unknown."""
    found = []
    for parameter in parameter_types(context, *function):
        while isinstance(parameter, Pointer):
            parameter = parameter.target
        if isinstance(parameter, Unknown):
            return None
        found.append(_last_name(parameter))
    return tuple(found)


@memoized(())
def _parameter_types(
    context: Context, function: Decl, owner: Declared | None, arguments: tuple[Type, ...] | None
) -> tuple[Type, ...]:
    bindings = templates.bindings_of(owner)
    if function.detail.template:
        bindings[function] = arguments or deduction.variables_of(function)
    env = Environment(function, function.path, bindings)
    found = [_adjusted(written_types.evaluate(context, each.type, env)) for each in function.detail.parameters]
    return flattened(found)


def _adjusted(parameter: Type) -> Type:
    return Pointer(parameter) if isinstance(parameter, FunctionType) else parameter


def _is_same_parameter(one: Type, other: Type) -> bool:
    return one.ref == other.ref and (_alike(one, other) if one.ref else _alike(plain(one), plain(other)))


def _alike(one: Type, other: Type) -> bool:
    """Equal, as far as both are known."""
    if isinstance(one, Unknown) or isinstance(other, Unknown):
        return True
    if one.const != other.const or _last_name(one) != _last_name(other):
        return False
    if isinstance(one, (Dependent, Variable)) and isinstance(other, (Dependent, Variable)):
        return True
    if one.tag != other.tag:
        return isinstance(one, Outside) or isinstance(other, Outside)
    if isinstance(one, (ClassType, EnumType)) and isinstance(other, (ClassType, EnumType)):
        # One declaration may spell more of the scopes around the class than the other.
        shorter, longer = sorted([scopes.written_path(one.decl), scopes.written_path(other.decl)], key=len)
        if longer[len(longer) - len(shorter) :] != shorter:
            return False
    mine, theirs = flattened(components(one)), flattened(components(other))
    if isinstance(one, FunctionType) and len(mine) != len(theirs):
        return False
    return all(map(_alike, mine, theirs))


def _last_name(of: Type) -> str:
    if isinstance(of, (ClassType, EnumType)):
        return of.decl.name
    if isinstance(of, Outside):
        return of.name.rpartition("::")[2]
    if isinstance(of, Builtin):
        return of.spelling
    return str(of.value) if isinstance(of, Constant) else ""
