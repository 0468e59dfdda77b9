"""What takes a function template out of an overload set: a failed substitution, or an unmet `requires`."""

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.written import WrittenType, template_arguments, unmodified, words_in
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import constants, templates, written_types
from xnav.languages.cpp.resolve.memo import cached, memoized
from xnav.languages.cpp.resolve.results import Hit
from xnav.languages.cpp.resolve.types import (
    Declared,
    Dependent,
    Environment,
    Pointer,
    Type,
    Unknown,
    is_ill_formed,
    plain,
)


def are_satisfied(context: Context, function: Hit, arguments: tuple[Type, ...]) -> bool | None:
    """Whether a function template can be called with these template arguments, or None if that cannot be told."""
    decl, owner = function
    return _are_satisfied(context, decl, owner and plain(owner), arguments) if is_constrained(context, decl) else True


def is_constrained(context: Context, function: Decl) -> bool:
    return bool(function.detail.constraint or _tests(context, function))


@memoized(None)
def _are_satisfied(context: Context, decl: Decl, owner: Declared | None, arguments: tuple[Type, ...]) -> bool | None:
    env = Environment(decl, decl.path, {**templates.bindings_of(owner), decl: arguments})
    constraint = decl.detail.constraint
    verdict = context.memo.unless_assumed(constraint is None or constants.truth(context, constraint, env))
    for written in _tests(context, decl) if verdict is not False else ():
        holds = context.memo.unless_assumed(_is_well_formed(written_types.evaluate(context, written, env, "name")))
        if holds is False:
            return False
        verdict = verdict and holds
    return verdict


def _is_well_formed(found: Type) -> bool | None:
    if is_ill_formed(found):
        return False
    return None if isinstance(found.target if isinstance(found, Pointer) else found, (Unknown, Dependent)) else True


@cached
def _tests(context: Context, function: Decl) -> list[WrittenType]:
    """The types in a template's head, result and defaulted parameters that substitution may make ill-formed."""
    detail = function.detail
    own = {parameter.name for parameter in detail.template}
    written = [each for parameter in detail.template for each in (parameter.type, parameter.default) if each]
    written += [detail.type, *(parameter.type for parameter in detail.parameters if parameter.has_default)]
    return [each for each in written if _may_fail(each) and not own.isdisjoint(words_in(each))] if own else []


def _may_fail(written: WrittenType) -> bool:
    match unmodified(written):
        case ("decltype", _):
            return True
        case ("name", name):
            return len(name) > 1 or template_arguments(name) is not None
    return False
