"""Matching types against patterns, as template argument deduction does."""

from xnav.languages.cpp.ir.declarations import SPECIALISED, Decl
from xnav.languages.cpp.ir.written import WrittenType
from xnav.languages.cpp.resolve.inference import classes
from xnav.languages.cpp.resolve.types import (
    INT,
    Builtin,
    ClassType,
    Constant,
    Dependent,
    EnumType,
    FunctionType,
    Namespace,
    Outside,
    Pack,
    Pointer,
    Type,
    Unknown,
    Variable,
    Zero,
    components,
    flattened,
    has_variables,
    lvalue,
    pointer_to,
    qualified,
)

Deduced = dict[int, Type]
"""The arguments found so far, by the position of their template parameters."""


def variables_of(template: Decl) -> tuple[Type, ...]:
    """What stands for each of a template's parameters in a pattern."""
    return tuple(
        Pack((Variable(position, is_pack=True),)) if parameter.sort == "pack" else Variable(position)
        for position, parameter in enumerate(template.detail.template)
    )


def pack_position(pattern: Type) -> int | None:
    """The parameter pack that a pattern expands, if it is an expansion."""
    while isinstance(pattern, Pointer):
        pattern = pattern.target
    return pattern.position if isinstance(pattern, Variable) and pattern.is_pack else None


def unify(pattern: Type, actual: Type, deduced: Deduced) -> bool | None:
    """Whether a type fits a pattern, or None if that cannot be told."""
    if isinstance(pattern, Variable):
        return _bind(pattern, actual, deduced)
    if isinstance(pattern, (Unknown, Dependent)) or isinstance(actual, (Unknown, Dependent, Variable)):
        return None
    if pattern.tag != actual.tag:
        return None if isinstance(pattern, Outside) or isinstance(actual, Outside) else False
    # The reader does not keep the `const` of a pointer itself, so it cannot count.
    if pattern.ref != actual.ref or (pattern.const != actual.const and not isinstance(pattern, Pointer)):
        return False
    if isinstance(pattern, (ClassType, EnumType)) and isinstance(actual, (ClassType, EnumType)):
        if not classes.is_same(pattern, actual):
            return False
        if (pattern.decl.flags | actual.decl.flags) & SPECIALISED and pattern.decl is not actual.decl:
            return None
    elif isinstance(pattern, Outside) and isinstance(actual, Outside):
        if pattern.name != actual.name:
            return False
    elif isinstance(pattern, FunctionType) and isinstance(actual, FunctionType):
        if pattern.parameters is None or actual.parameters is None:
            return unify(pattern.result, actual.result, deduced)
    elif isinstance(pattern, (Builtin, Constant, Namespace)):
        return pattern == actual
    wanted, given = components(pattern), components(actual)
    return unify_all(wanted, given, deduced) if wanted and given else True


def unify_all(patterns: tuple[Type, ...], actuals: tuple[Type, ...], deduced: Deduced) -> bool | None:
    patterns, actuals = flattened(patterns), flattened(actuals)
    verdict: bool | None = True
    for position, pattern in enumerate(patterns):
        if (pack := pack_position(pattern)) is not None:
            deduced.setdefault(pack, Pack(actuals[position:]))
            return verdict
        if position == len(actuals):
            return False
        fits = unify(pattern, actuals[position], deduced)
        if fits is False:
            return False
        verdict = verdict and fits
    return verdict if len(patterns) == len(actuals) else False


def weight(pattern: Type) -> int:
    """How much a pattern fixes: of two that fit, the heavier is the more specialised."""
    if isinstance(pattern, Variable):
        return pattern.const - pattern.is_pack
    if isinstance(pattern, (Unknown, Dependent)):
        return 0
    return 2 + pattern.const + sum(map(weight, components(pattern)))


def of_auto(written: WrittenType, value: Type, keeps_const: bool = False) -> Type:
    """The type of an `auto` declaration that is given a value."""
    match written:
        case ("const", inner):
            return qualified(of_auto(inner, value), True, "")
        case ("ptr", inner):
            return pointer_to(of_auto(inner, value.target if isinstance(value, Pointer) else value, True))
        case ("ref" | "rref", inner):
            return lvalue(of_auto(inner, value, True))
    return INT if isinstance(value, Zero) else qualified(value, value.const and keeps_const, "")


def _bind(variable: Variable, actual: Type, deduced: Deduced) -> bool | None:
    if (variable.const and not actual.const) or (variable.ref and variable.ref != actual.ref):
        return None if isinstance(actual, (Unknown, Dependent)) else False
    if variable.const and not variable.ref and actual.ref:
        return False
    value = qualified(actual, actual.const and not variable.const, "" if variable.ref else actual.ref)
    earlier = deduced.get(variable.position)
    if earlier is None:
        deduced[variable.position] = value
        return True
    return unify(earlier, value, {}) if not has_variables(earlier) else None
