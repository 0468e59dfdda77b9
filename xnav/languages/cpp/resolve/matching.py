"""Matching types against patterns, as template argument deduction does."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import HOISTED, Decl
from xnav.languages.cpp.resolve.types import VAGUE, Type

Deduced = dict[int, Type]


def variables_of(template: Decl) -> tuple[Type, ...]:
    """What stands for each of a template's parameters in a pattern."""
    variables = (Type("variable", position) for position in range(len(template.detail.template)))
    return tuple(
        Type("pack", None, (variable._replace(args=()),)) if parameter[2] == "pack" else variable
        for variable, parameter in zip(variables, template.detail.template, strict=True)
    )


def is_pack_variable(pattern: Type) -> bool:
    return pattern.kind == "variable" and pattern.args is not None


def unify(pattern: Type, actual: Type, deduced: Deduced) -> bool | None:
    """Whether a type fits a pattern, or None if that cannot be told."""
    if pattern.kind == "variable":
        if pattern.const and not actual.const:
            return None if actual.kind in VAGUE else False
        value = actual.qualified(actual.const and not pattern.const, 0)
        earlier = deduced.setdefault(pattern.what, value)
        return True if earlier is value else unify(earlier, value, {})
    if pattern.kind in VAGUE or actual.kind in VAGUE or actual.kind == "variable":
        return None
    if pattern.kind != actual.kind or pattern.const != actual.const:
        return None if "outside" in (pattern.kind, actual.kind) and pattern.kind != actual.kind else False
    if pattern.kind in ("class", "enum"):
        if not same_class(pattern, actual):
            return False
    elif pattern.what != actual.what:
        return False
    if pattern.args is None or actual.args is None:
        return True
    return unify_all(pattern.args, actual.args, deduced)


def unify_all(patterns: Sequence[Type], actuals: Sequence[Type], deduced: Deduced) -> bool | None:
    patterns, actuals = flatten(patterns), flatten(actuals)
    verdict: bool | None = True
    for position, pattern in enumerate(patterns):
        if is_pack_variable(pattern):
            deduced.setdefault(pattern.what, Type("pack", None, tuple(actuals[position:])))
            return verdict
        if position == len(actuals):
            return False
        fits = unify(pattern, actuals[position], deduced)
        if fits is False:
            return False
        verdict = verdict and fits
    return verdict if len(patterns) == len(actuals) else False


def flatten(types: Sequence[Type]) -> list[Type]:
    return [item for each in types for item in ((each.args or ()) if each.kind == "pack" else (each,))]


def same_class(one: Type, other: Type) -> bool:
    """Two files can know one class through different declarations, so this compares where they are declared."""
    a, b = one.what[0], other.what[0]
    return a is b or (a.name == b.name and bool(a.name) and written_path(a) == written_path(b))


def written_path(decl: Decl) -> tuple[str, ...]:
    """The names of the scopes around a declaration, as far as its own file says."""
    names = [name for name, _ in decl.detail.qualifier if name and isinstance(name, str)]
    while decl.parent is not None and not decl.flags & HOISTED:
        decl = decl.parent
        names[:0] = [name for name, _ in decl.detail.qualifier if name and isinstance(name, str)] + [decl.name] * bool(
            decl.name
        )
    return tuple(names)


def weight(pattern: Type) -> int:
    """How much a pattern fixes: of two that fit, the heavier is the more specialised."""
    if pattern.kind == "variable":
        return pattern.const - is_pack_variable(pattern)
    return 0 if pattern.kind in VAGUE else 2 + pattern.const + sum(map(weight, pattern.args or ()))


def is_dependent(of: Type) -> bool:
    return of.kind == "dependent" or any(map(is_dependent, of.args or ()))


def has_variables(pattern: Type) -> bool:
    return pattern.kind == "variable" or any(map(has_variables, pattern.args or ()))
