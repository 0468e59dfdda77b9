"""Every guess that the resolver makes. Each is tried only where the language's rules have given nothing.

A guess leaves its reason in the memo, which passes it on to all that is worked out from it. A name that is resolved
with its help is therefore only `possible`, and says why.
"""

from collections.abc import Sequence
from typing import TypeVar

from xnav.languages.cpp.ir.declarations import FUNCTIONS
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import mentions, words_of
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import ranking, sinks
from xnav.languages.cpp.resolve.inference import aggregates, calls, classes, overloads
from xnav.languages.cpp.resolve.lookup import members, other_languages, scopes
from xnav.languages.cpp.resolve.results import (
    DEPENDENT_SCOPE,
    GENERATED_NAME,
    UNKNOWN_BASE,
    Call,
    Found,
    Function,
    Hit,
    Meaning,
)
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    ClassType,
    Dependent,
    EnumType,
    Environment,
    Outside,
    Pointer,
    Type,
    lvalue,
    plain,
    pointer_to,
    qualified,
)
from xnav.languages.prelude import PRELUDE

Guessed = TypeVar("Guessed")


def only_visible_member(context: Context, path: str, occurrence: Occurrence) -> Function | None:
    """Code that compiles names a member of a class that it can see. If only one has the name, it is likely that one."""
    seen = members.visible(context, path, occurrence.name)
    if not seen or len({decl.parent for decl in seen}) > 1 or seen[0].path == PRELUDE:
        return None
    if occurrence.role == "call" and sinks.is_data(context, seen[0]):
        return None
    owner = scopes.owner(context, seen[0])
    holder = owner if isinstance(owner, (ClassType, EnumType)) else None
    functions = overloads.functions(context, [Hit(decl, holder) for decl in seen])
    if occurrence.arguments is not None and seen[0].kind in FUNCTIONS:
        call = calls.call_of(context, occurrence.arguments, Environment(occurrence.scope, path, {}))
        functions = overloads.viable(functions, call)
    if len(functions) > 1:
        return None
    return _guessed(context, functions[0], "its object's type is not known, but only one class in sight has the name")


def generated_name(context: Context, path: str, occurrence: Occurrence, unresolved: Meaning) -> Meaning | None:
    """A value that nothing declares is in a header that the build generates, if a generator's input defines it."""
    if (
        occurrence.reference[0] != "name"
        or occurrence.role == "call"
        or words_of(occurrence.reference[1])[:1] == ["std"]
    ):
        return None
    if unresolved.doubt in (DEPENDENT_SCOPE, UNKNOWN_BASE):
        return None
    decls = ranking.nearest(context, other_languages.generated(context, occurrence.name), path)
    groups = tuple((decl,) for decl in decls)
    return Meaning(groups, GENERATED_NAME, unresolved.reach, is_guess=bool(unresolved.doubt)) if groups else None


def member_of_dependent_base(context: Context, found: Found) -> Found:
    """Unqualified lookup skips a dependent base, but some compilers search it when nothing else has the name."""
    return _guessed(context, found, "only a base that depends on a template argument has the name")


def member_of_primary_template(context: Context, found: Found) -> Found:
    """Where too little is known of the arguments to select a specialisation, the template itself is the likeliest."""
    return _guessed(context, found, f"a specialisation of the template may have its own `{found.first.name}`")


def result_of_cast(context: Context, call: Call) -> Type | None:
    """A call `f<Class>(x)` whose result could not be worked out converts `x`, as `dynamic_cast` does."""
    if call.arity != 1 or call.template_arguments is None or len(call.template_arguments) != 1:
        return None
    (target,), source = call.template_arguments, call.types()[0]
    if isinstance(target, Dependent):
        return target
    if isinstance(target, Pointer):
        found: Type = plain(target)
    elif not isinstance(target, ClassType):
        return None
    elif isinstance(source, ClassType) and classes.derives_from(
        context, classes.complete(context, target, call.path), source
    ):
        found = qualified(target, target.const or source.const, "&")
    else:
        is_const = isinstance(source, Pointer) and source.target.const
        found = pointer_to(qualified(target, target.const or is_const, ""))
    return _guessed(context, found, "the result of a call was taken to be its template argument, as a cast's is")


def pointee_of_outside_template(context: Context, value: Outside) -> Type:
    """A template from outside the tree that has `*` or `->` is a smart pointer to, or an iterator of, its argument."""
    if not value.arguments:
        return UNKNOWN_TYPE
    reason = f"`{value.name}` is not in the tree, and was taken to point to its first template argument"
    return _guessed(context, lvalue(value.arguments[0]), reason)


def view_of_container(context: Context, view: ClassType, source: Type, env: Environment) -> list[Type]:
    """The template arguments of a view, such as a span, that is made from a container: the container's elements."""
    if not isinstance(source, ClassType) or not aggregates.is_range(context, view):
        return []
    first = view.decl.detail.template[0].name
    if not any(mentions(each.detail.type, first) for each in members.own(context, view, "data")):
        return []
    element = plain(aggregates.element(context, source, env))
    return _guessed(context, [element], f"`{view.decl.name}` was taken to hold the elements of its argument")


def result_of_operator(context: Context, sign: str, operands: Sequence[Type]) -> Type:
    """An overloaded operator whose function was not found gives a value of its operand's class."""
    operand = next(each for each in operands if isinstance(each, (ClassType, Outside)))
    if sign == "*" and len(operands) == 1:
        return UNKNOWN_TYPE
    found = operand if sign in ("<<", ">>", "++", "--") else plain(operand)
    if isinstance(operand, Outside):
        return found if operand.is_standard or sign in ("<<", ">>") else UNKNOWN_TYPE
    return _guessed(context, found, f"the result of `{sign.removeprefix('x')}` was taken to be of its operand's class")


def element_for_callback(context: Context, element: Type) -> Type:
    """A function that takes a range or an iterator and then a lambda calls it with the elements."""
    return _guessed(context, element, "the lambda was taken to be called with the elements of the first argument")


def emplaced_element(context: Context, method: Hit) -> tuple[Type, int] | None:
    """A container's `emplace_back` makes its first template argument from all the arguments, as the standard's does."""
    decl, owner = method
    parameters = decl.detail.parameters
    if not decl.name.startswith("emplace") or len(parameters) != 1 or parameters[0].type[0] != "pack":
        return None
    if not isinstance(owner, ClassType) or not owner.arguments:
        return None
    return _guessed(context, (owner.arguments[0], 0), f"`{decl.name}` was taken to make an element of its arguments")


def _guessed(context: Context, guess: Guessed, reason: str) -> Guessed:
    context.memo.guess = context.memo.guess or reason
    return guess
