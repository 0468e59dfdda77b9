"""A template's arguments and their defaults, and the specialisation that they select."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import DEFINITION, QUALIFIED, SPECIALISED, TAGS, Decl
from xnav.languages.cpp.ir.terms import MEMBER
from xnav.languages.cpp.ir.written import words_in
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import constants, deduction, written_types
from xnav.languages.cpp.resolve.inference.deduction import Deduced
from xnav.languages.cpp.resolve.lookup import names, scopes
from xnav.languages.cpp.resolve.memo import depth_limited, memoized
from xnav.languages.cpp.resolve.types import (
    DEPENDENT,
    UNKNOWN_TYPE,
    Bindings,
    ClassType,
    Declared,
    EnumType,
    Environment,
    Pack,
    Type,
    components,
    has_variables,
    is_ill_formed,
    is_known,
    plain,
    qualified,
)


class Selection(NamedTuple):
    chosen: ClassType
    rivals: tuple[Decl, ...] = ()
    """The specialisations that might fit better, were more known of the arguments."""


def is_instance(of: Declared) -> bool:
    """Whether a type, or a class around it, has template arguments."""
    holder: Declared | None = of
    while holder is not None:
        if isinstance(holder, ClassType) and holder.arguments is not None:
            return True
        holder = holder.outer
    return False


def bindings_of(of: Declared | None) -> Bindings:
    found: Bindings = {}
    while of is not None:
        if isinstance(of, ClassType):
            if of.arguments is not None:
                for decl in of.decls:
                    found[decl] = of.arguments
            elif of.decl.flags & QUALIFIED and of.outer and of.outer.arguments:
                # A member class defined outside its template repeats that template's parameters.
                found[of.decl] = of.outer.arguments
        of = of.outer
    return found


def with_defaults(
    context: Context, template: Decl, arguments: Sequence[Type], outer: Bindings, also: Sequence[Decl] = ()
) -> tuple[Type, ...]:
    """One argument for each of a template's parameters. Defaults may come from the declarations in `also`."""
    bound: list[Type] = []
    for position, parameter in enumerate(template.detail.template):
        if parameter.sort == "pack":
            is_packed = position < len(arguments) and isinstance(arguments[position], Pack)
            bound.append(arguments[position] if is_packed else Pack(tuple(arguments[position:])))
        elif position < len(arguments):
            bound.append(arguments[position])
        else:
            bound.append(default_argument(context, (template, *also), bound, outer))
    return tuple(bound)


@depth_limited(UNKNOWN_TYPE)
def default_argument(context: Context, decls: Sequence[Decl], earlier: Sequence[Type], outer: Bindings) -> Type:
    """The default of the parameter that follows those with the `earlier` arguments."""
    position = len(earlier)
    for decl in decls:
        parameters = decl.detail.template
        if position < len(parameters) and (default := parameters[position].default):
            env = Environment(scopes.head_of(decl), decl.path, {**outer, decl: tuple(earlier)})
            return written_types.evaluate(context, default, env, "name")
    return UNKNOWN_TYPE


def primary_of(context: Context, specialisation: Decl) -> list[Decl]:
    name = (*specialisation.detail.qualifier, (specialisation.name, None))
    found = names.find(context, name, Environment(specialisation.parent, specialisation.path, {}), "tag")
    return [decl for decl, _ in found.hits if decl.kind in TAGS and not decl.flags & SPECIALISED]


def select(context: Context, of: ClassType, path: str) -> Selection:
    """The specialisation of a class template that its arguments select where `path` uses it."""
    primary = of.decl
    if not of.arguments or primary.flags & SPECIALISED:
        return Selection(of)
    own = specialisations(context, primary, path)
    if not own and not specialisations(context, primary, primary.path) and not _has_classes(of.arguments):
        return Selection(of)
    chosen, rivals = _select(context, plain(of), own) or Selection(of, (primary,))
    context.memo.assumes |= bool(rivals)
    return Selection(qualified(chosen, of.const, of.ref), rivals)


@memoized(())
def specialisations(context: Context, primary: Decl, path: str) -> tuple[Decl, ...]:
    """The specialisations of a class template that a file sees."""
    name, wanted = primary.name, SPECIALISED | DEFINITION
    paths = context.visible_declaring(path, name) + context.visible_declaring(path, MEMBER + name)
    decls = (decl for other in dict.fromkeys(paths) for decl in context.named(other, name))
    special = [decl for decl in decls if decl.flags & wanted == wanted and decl.kind in TAGS]
    home = scopes.home_of(context, primary) if special else ()
    return tuple(decl for decl in special if scopes.home_of(context, decl) == home)


@memoized(None)
def _select(context: Context, of: ClassType, seen_by_user: tuple[Decl, ...]) -> Selection | None:
    primary, arguments = of.decl, of.arguments or ()
    paths = dict.fromkeys([primary.path, *_files_of(arguments)])
    candidates = dict.fromkeys(
        [*seen_by_user, *(each for path in paths for each in specialisations(context, primary, path))]
    )
    sure: list[tuple[int, ClassType]] = []
    unsure: list[tuple[int, ClassType]] = []
    for decl in candidates:
        pattern = _pattern(context, decl, primary)
        deduced: Deduced = {}
        fits = deduction.unify_all(pattern, arguments, deduced)
        if fits is False:
            continue
        own = tuple(deduced.get(position, UNKNOWN_TYPE) for position in range(len(decl.detail.template)))
        if fits is None or decl.detail.constraint is not None:
            fits = _fits_when_substituted(context, decl, primary, own, of)
        if fits is not False:
            (sure if fits else unsure).append((sum(map(deduction.weight, pattern)), ClassType((decl,), own, of.outer)))
    # If the template itself has no definition, code that compiles has selected one of those that may fit.
    fitting = sure or ([] if primary.flags & DEFINITION else unsure)
    if not fitting:
        return Selection(of, tuple(rival.decl for _, rival in unsure))
    weight, chosen = max(fitting, key=lambda each: each[0])
    return Selection(chosen, tuple(rival.decl for other, rival in unsure if other >= weight and rival is not chosen))


@depth_limited(None)
def _fits_when_substituted(
    context: Context, specialisation: Decl, primary: Decl, deduced: tuple[Type, ...], of: ClassType
) -> bool | None:
    """Test what deduction cannot see into, such as `enable_if_t<...>`, with the arguments that the rest deduced."""
    if not all(map(is_known, deduced)):
        return None
    bindings = {**bindings_of(of.outer), specialisation: deduced}
    env = Environment(scopes.head_of(specialisation), specialisation.path, bindings)
    written = written_types.evaluate_arguments(context, specialisation.detail.specialises, env) or ()
    if any(map(is_ill_formed, written)):
        return context.memo.unless_assumed(False)
    whole = with_defaults(context, primary, written, {}, primary_of(context, specialisation))
    fits = deduction.unify_all(whole, of.arguments or (), {})
    constraint = specialisation.detail.constraint
    return context.memo.unless_assumed(fits and (constraint is None or constants.truth(context, constraint, env)))


@memoized((UNKNOWN_TYPE,))
def _pattern(context: Context, specialisation: Decl, primary: Decl) -> tuple[Type, ...]:
    bindings = {specialisation: deduction.variables_of(specialisation)}
    env = Environment(scopes.head_of(specialisation), specialisation.path, bindings)
    own = {parameter.name for parameter in specialisation.detail.template}
    written: list[Type] = []
    for each in specialisation.detail.specialises or ():
        found = written_types.evaluate_arguments(context, [each], env) or ()
        # An argument that names parameters but deduces none, as `enable_if_t<...>`, is a test that is made later.
        is_test = not any(map(has_variables, found)) and not own.isdisjoint(words_in(each))
        written += [DEPENDENT] if is_test else found
    return with_defaults(context, primary, written, {}, primary_of(context, specialisation))


def _has_classes(arguments: Sequence[Type]) -> bool:
    return next(_files_of(arguments), None) is not None


def _files_of(arguments: Sequence[Type]) -> Iterator[str]:
    """A specialisation for a class is written where that class, or its template, is."""
    for argument in arguments:
        if isinstance(argument, (ClassType, EnumType)):
            yield argument.decl.path
        yield from _files_of(components(argument))
