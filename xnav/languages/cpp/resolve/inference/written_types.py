"""From a type as it is written to the type that it means: aliases followed and template arguments substituted."""

from collections.abc import Iterable, Sequence
from itertools import chain

from xnav.languages.cpp.ir.declarations import (
    DEFINITION,
    FUNCTIONS,
    LOCAL,
    SPECIALISED,
    TAGS,
    TRAILING,
    Decl,
    is_member,
)
from xnav.languages.cpp.ir.written import (
    UNKNOWN,
    QualifiedName,
    WrittenType,
    is_deduced,
    last_word,
    mentions,
    template_arguments,
)
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import ranking
from xnav.languages.cpp.resolve.inference import constants, deduction, expressions, templates
from xnav.languages.cpp.resolve.lookup import macros, members, names, scopes
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import CIRCULAR, DEPENDENT_SCOPE, Hit, Sort
from xnav.languages.cpp.resolve.types import (
    DEPENDENT,
    ILL_FORMED,
    UNKNOWN_TYPE,
    VOID,
    Bindings,
    Builtin,
    ClassType,
    Constant,
    Declared,
    EnumType,
    Environment,
    FunctionType,
    Namespace,
    Outside,
    Pack,
    Pointer,
    Type,
    Unknown,
    Variable,
    flattened,
    has_variables,
    is_known,
    lvalue,
    plain,
    pointer_to,
    qualified,
    size_of,
)
from xnav.languages.prelude import PRELUDE

LARGEST_ARGUMENT = 150
"""A template argument that is made of more types than this is taken as unknown, so that runaway templates end."""


def evaluate(context: Context, written: WrittenType, env: Environment, sort: Sort = "qualifier") -> Type:
    """With the sort `name`, a name may also be a constant's, as in a template argument."""
    match written:
        case ("name" | "qualifier", name):
            return _named(context, name, env, sort)
        case ("builtin", spelling):
            return Builtin(spelling)
        case ("ptr" | "array", target):
            return pointer_to(evaluate(context, target, env))
        case ("const", inner):
            found = evaluate(context, inner, env)
            return qualified(found, True, found.ref)
        case ("ref", inner):
            return lvalue(evaluate(context, inner, env))
        case ("rref", inner):
            found = evaluate(context, inner, env)
            return qualified(found, found.const, found.ref or "&&")
        case ("tag", name):
            return _named(context, name, env, "tag")
        case ("pack", pattern):
            return _expanded(context, pattern, env, sort)
        case ("fn", ("name", name), ()) if sort == "name" and _is_function(context, name, env):
            # As a template argument, `f<T>()` reads like the type of a function.
            return constants.as_argument(context, ("call", ("name", name), ()), env)
        case ("fn", result, parameters):
            taken = flattened([evaluate(context, each, env) for each in parameters])
            return FunctionType(evaluate(context, result, env), taken)
        case ("value", token):
            return constants.of_token(token)
        case ("constant", expr):
            return constants.as_argument(context, expr, env)
        case ("decltype", expr):
            return expressions.decltype(context, expr, env)
        case ("in_place", index) if stored := context.facts(env.path):
            return scopes.own_type(context, stored.decl(index), env.bindings)
    return UNKNOWN_TYPE


def evaluate_arguments(
    context: Context, written: Sequence[WrittenType] | None, env: Environment
) -> tuple[Type, ...] | None:
    if written is None:
        return None
    found = flattened([_argument(context, each, env) for each in written])
    room = LARGEST_ARGUMENT * 2
    sizes = [size_of(each) for each in found]
    if sum(sizes) > room:
        return (UNKNOWN_TYPE,) * min(len(found), room)
    return tuple([each if size < LARGEST_ARGUMENT else UNKNOWN_TYPE for each, size in zip(found, sizes, strict=True)])


def named_type(context: Context, hits: Sequence[Hit], arguments: tuple[Type, ...] | None, env: Environment) -> Type:
    """The type, namespace or constant that a lookup found."""
    decl, owner = hits[0]
    if arguments and any(isinstance(each, Unknown) and each.is_ill_formed for each in arguments):
        return ILL_FORMED
    if decl.kind == "typedef":
        return _aliased(context, hits, arguments, env)
    if decl.kind in TAGS:
        return _class_or_enum(context, [hit.decl for hit in hits if hit.decl.kind in TAGS], owner, arguments)
    if decl.kind == "namespace":
        if decl.detail.type != UNKNOWN:
            return declared_type(context, decl, None, None, env)
        return Namespace(scopes.space_of(decl))
    if scopes.is_template_parameter(decl) and decl.parent:
        bound = env.bindings.get(decl.parent)
        value = bound[decl.index] if bound and decl.index < len(bound) else DEPENDENT
        if arguments is not None and isinstance(value, ClassType) and value.arguments is None:
            return _class_or_enum(context, list(value.decls), None, arguments)
        return value
    return constants.of_declaration(context, hits[0], arguments)


def declared_type(
    context: Context,
    decl: Decl,
    owner: Declared | None = None,
    arguments: tuple[Type, ...] | None = None,
    env: Environment | None = None,
) -> Type:
    """The type written in a declaration, as a member of `owner` and with its own template's `arguments`.

    A local's type also depends on the arguments of the templates around it, which `env` has.
    """
    if not decl.flags & LOCAL or owner is not None:
        is_instance = owner is not None and templates.is_instance(owner)
        return _member_type(context, decl, plain(owner) if owner and is_instance else None, arguments)
    bindings = tuple(env.bindings.items()) if env and env.bindings else ()
    fallback: Type = UNKNOWN_TYPE
    memo = context.memo
    return memo.ask(memo.recent, (decl, arguments, bindings), fallback, _local_type, context, decl, arguments, bindings)


@memoized(UNKNOWN_TYPE)
def _member_type(context: Context, decl: Decl, owner: Declared | None, arguments: tuple[Type, ...] | None) -> Type:
    return _written_type(context, decl, arguments, templates.bindings_of(owner))


def _local_type(
    context: Context, decl: Decl, arguments: tuple[Type, ...] | None, bindings: Iterable[tuple[Decl, tuple[Type, ...]]]
) -> Type:
    return _written_type(context, decl, arguments, dict(bindings))


def _written_type(context: Context, decl: Decl, arguments: tuple[Type, ...] | None, bindings: Bindings) -> Type:
    detail = decl.detail
    if arguments is not None and detail.template:
        bindings[decl] = templates.with_defaults(context, decl, arguments, bindings)
    env = Environment(decl if decl.flags & TRAILING else scopes.head_of(decl), decl.path, bindings)
    if hidden := _hidden_by_alias(context, decl):
        written = template_arguments(detail.type[1]) if detail.type[0] == "name" else None
        return named_type(context, hidden, evaluate_arguments(context, written, env), env)
    if detail.value is None:
        return evaluate(context, detail.type, env)
    if is_deduced(detail.type):
        return deduction.of_auto(detail.type, expressions.type_of(context, detail.value, env))
    found = evaluate(context, detail.type, env)
    if isinstance(found, ClassType) and found.arguments is None and found.decl.detail.template:
        return _with_deduced_arguments(context, found, expressions.type_of(context, detail.value, env))
    return found


def _hidden_by_alias(context: Context, alias: Decl) -> tuple[Hit, ...]:
    """In a class's `using Box = Box<T>`, the alias is not yet declared, so the second name is from further out."""
    match alias.detail.type:
        case ("name", ((word, _),)) if alias.kind == "typedef" and word == alias.name and is_member(alias):
            outside = Environment(alias.parent and alias.parent.parent, alias.path, {})
            return names.find(context, ((alias.name, None),), outside, "qualifier").hits
    return ()


def _with_deduced_arguments(context: Context, template: ClassType, value: Type) -> Type:
    """The type of a variable whose declaration names a class template without arguments."""
    if isinstance(value, ClassType) and value.decl.name == template.decl.name:
        return qualified(value, template.const, template.ref)
    return template._replace(arguments=templates.with_defaults(context, template.decl, (), {}))


def _is_function(context: Context, name: QualifiedName, env: Environment) -> bool:
    return any(hit.decl.kind in FUNCTIONS for hit in names.find(context, name, env, "name").hits)


def _argument(context: Context, written: WrittenType, env: Environment) -> Type:
    assumed = context.memo.assumes
    context.memo.assumes = False
    found = evaluate(context, written, env, "name")
    if isinstance(found, Constant):
        # A trait of a type that is not known has no known value, whatever its primary template says.
        found = context.memo.unless_assumed(found) or UNKNOWN_TYPE
    context.memo.assumes |= assumed
    return found


def _expanded(context: Context, pattern: WrittenType, env: Environment, sort: Sort) -> Type:
    """A pack expansion such as `const T&...`: the pattern once for each item of the packs that it names."""
    packs = {
        (template, position): argument
        for template, arguments in env.bindings.items()
        for position, (parameter, argument) in enumerate(zip(template.detail.template, arguments, strict=False))
        if isinstance(argument, Pack) and mentions(pattern, parameter.name)
    }
    if not packs:
        return evaluate(context, pattern, env, sort)
    items = []
    for turn in range(min(len(pack.items) for pack in packs.values())):
        bindings = dict(env.bindings)
        for (template, position), pack in packs.items():
            bound = bindings[template]
            bindings[template] = (*bound[:position], pack.items[turn], *bound[position + 1 :])
        items.append(evaluate(context, pattern, Environment(env.scope, env.path, bindings), sort))
    return Pack(tuple(items))


def _named(context: Context, name: QualifiedName, env: Environment, sort: Sort) -> Type:
    identifier, written_arguments = name[-1]
    if isinstance(identifier, tuple):
        return plain(evaluate(context, identifier, env))
    if len(name) > 1:
        scope = _named(context, name[:-1], env, "qualifier")
        return _named_in(context, scope, name, env, sort)
    if identifier == "":
        return Namespace(())
    found = names.find(context, name, env, sort)
    if found.hits:
        return named_type(context, found.hits, evaluate_arguments(context, written_arguments, env), env)
    if not isinstance(identifier, str) or found.doubt == CIRCULAR:
        return UNKNOWN_TYPE
    if defined := macros.visible(context, env.path, identifier):
        return expressions.macro_type(context, defined[-1], env)
    return Outside(identifier, evaluate_arguments(context, written_arguments, env))


def _named_in(context: Context, scope: Type, name: QualifiedName, env: Environment, sort: Sort) -> Type:
    word, written_arguments = last_word(name), template_arguments(name)
    if isinstance(scope, Variable) or (isinstance(scope, ClassType) and scope.arguments and has_variables(scope)):
        # Deduction does not look into what stands before `::`.
        return DEPENDENT
    found = names.find_in(context, scope, word, env.path, sort)
    if found.hits:
        return named_type(context, found.hits, evaluate_arguments(context, written_arguments, env), env)
    if isinstance(scope, (Namespace, Outside)):
        outer = "::".join(scope.space) if isinstance(scope, Namespace) else scope.name
        return Outside(f"{outer}::{word}", evaluate_arguments(context, written_arguments, env))
    if found.doubt == DEPENDENT_SCOPE:
        return DEPENDENT
    return ILL_FORMED if members.surely_lacks(context, scope, found, env.path) else UNKNOWN_TYPE


def _aliased(context: Context, hits: Sequence[Hit], arguments: tuple[Type, ...] | None, env: Environment) -> Type:
    found = _usual_alias(context, hits, arguments, env)
    # An alias such as `void_t` is there to test its arguments, so it is no better known than they are.
    return UNKNOWN_TYPE if arguments and found == VOID and not all(map(is_known, arguments)) else found


def _usual_alias(context: Context, hits: Sequence[Hit], arguments: tuple[Type, ...] | None, env: Environment) -> Type:
    """`#if` arms may define an alias several times. The usual one counts, if its type is known."""
    if len(hits) > 1:
        usual = min(hits, key=lambda hit: (hit.decl.path != PRELUDE, ranking.unusualness(context, hit.decl, env.path)))
        if usual.decl.kind != "typedef":
            return named_type(context, [usual, *hits], arguments, env)
        for decl, owner in [usual, *hits[:4]]:
            if not isinstance(found := declared_type(context, decl, owner, arguments, env), (Unknown, Outside)):
                return either(
                    found, (declared_type(context, *hit, arguments, env) for hit in hits if hit.decl.kind == "typedef")
                )
        hits = [usual]
    return declared_type(context, hits[0].decl, hits[0].owner, arguments, env)


def either(usual: Type, others: Iterable[Type]) -> Type:
    """Where each board or `#if` arm has a struct of its own for a name, a member's use is one of them all."""
    if isinstance(usual, Pointer):
        targets = (each.target for each in others if isinstance(each, Pointer))
        return usual._replace(target=either(usual.target, targets))
    if not isinstance(usual, ClassType) or usual.arguments or not usual.decl.flags & DEFINITION:
        return usual
    classes = (each for each in others if isinstance(each, ClassType) and not each.arguments)
    alike = (each for each in classes if each.decl.flags & DEFINITION and each.decl.path != PRELUDE)
    return usual._replace(decls=tuple(dict.fromkeys(chain(usual.decls, *(each.decls for each in alike)))))


def _class_or_enum(
    context: Context, decls: list[Decl], found_in: Declared | None, arguments: tuple[Type, ...] | None
) -> Type:
    outer = found_in if isinstance(found_in, ClassType) else None
    if outer is not None and decls[0] in outer.decls:
        # This is the injected class name: the class itself, or with arguments its template.
        if arguments is None:
            return outer
        if decls[0].flags & SPECIALISED:
            decls = templates.primary_of(context, decls[0])
            if not decls:
                return UNKNOWN_TYPE
        outer = outer.outer
    defined = tuple([decl for decl in decls if decl.flags & DEFINITION]) or (decls[0],)
    if defined[0].kind == "enum":
        return EnumType(defined, outer)
    if arguments is not None:
        arguments = templates.with_defaults(context, defined[0], arguments, templates.bindings_of(outer), decls) or None
    return ClassType(defined, arguments, outer)
