"""Calls: which functions a call may reach, and the type that it gives."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import DEFINITION, FUNCTIONS, SPECIALISED, TRAILING, Decl, guide_name
from xnav.languages.cpp.ir.written import AUTO, PACK_EXPANSION, Expr, QualifiedName, is_deduced, template_arguments
from xnav.languages.cpp.resolve import guesses
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import ranking
from xnav.languages.cpp.resolve.inference import (
    classes,
    conversions,
    deduction,
    expressions,
    overloads,
    signatures,
    standard_library,
    templates,
    written_types,
)
from xnav.languages.cpp.resolve.inference.deduction import Deduced
from xnav.languages.cpp.resolve.lookup import members, namespaces, scopes
from xnav.languages.cpp.resolve.memo import cached, memoized
from xnav.languages.cpp.resolve.results import Call, Function, Hit
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    BracedList,
    ClassType,
    Declared,
    Dependent,
    EnumType,
    Environment,
    Pointer,
    Type,
    Unknown,
    components,
    plain,
)
from xnav.languages.prelude import PRELUDE
from xnav.workspace.file_kinds import is_c_source

MOST_ASSOCIATED = 50
"""How many of the types that a call's arguments are made of lead lookup to their namespaces."""


def call_of(
    context: Context,
    arguments: Sequence[Expr],
    env: Environment,
    receiver: Type | None = None,
    name: QualifiedName | None = None,
) -> Call:
    """A call with its arguments as they are written, and with the template arguments of the callee's `name`."""
    known: list[Type] = []

    def types() -> list[Type]:
        if not known:
            known[:] = [expressions.type_of(context, each, env) for each in arguments]
        return known

    explicit = written_types.evaluate_arguments(context, template_arguments(name), env) if name else None
    return Call(None if PACK_EXPANSION in arguments else len(arguments), types, receiver, explicit, env.path)


def candidates(context: Context, hits: tuple[Hit, ...], call: Call, unqualified: str | None = None) -> list[Function]:
    """The functions that a call's name and number of arguments allow.

    If the name is `unqualified`, those that are found through the arguments count too.
    """
    if unqualified and all(decl.kind == "function" and owner is None for decl, owner in hits):
        hits += by_arguments(context, unqualified, hits, call)
    if len(hits) > 1 and is_c_source(call.path):
        return [hits]
    return overloads.viable(overloads.functions(context, hits), call) if hits else []


def by_arguments(context: Context, name: str, known: Sequence[Hit], call: Call) -> tuple[Hit, ...]:
    """Argument-dependent lookup, in the namespaces that the `known` declarations are not from."""
    table = namespaces.visible(context, call.path, name)
    if not call.arity or not table:
        return ()
    others = table.keys() - {namespaces.MACROS} - {scopes.space_of(hit.decl) for hit in known}
    if not others:
        return ()
    others &= {scopes.space_of(each.decl) for each in associated(context, call.types(), call.path)}
    decls = [decl for space in table if space in others for decl in table[space]]
    return tuple(Hit(decl) for decl in decls if decl.kind == "function" and not decl.flags & SPECIALISED)


def associated(context: Context, arguments: Sequence[Type], path: str) -> list[Declared]:
    """The classes and enums whose namespaces and friends argument-dependent lookup searches."""
    found: list[Declared] = []
    pending = list(arguments)
    for each in pending:
        if isinstance(each, (ClassType, EnumType)):
            family = classes.ancestors(context, classes.complete(context, each, path))
            found += [base for base, _ in family if isinstance(base, (ClassType, EnumType))]
            found += [each.outer] if each.outer else []
        if len(pending) < MOST_ASSOCIATED:
            pending += components(each)
    return found


def method_result(
    context: Context, receiver: ClassType, name: str, env: Environment, arguments: Sequence[Expr] = ()
) -> Type:
    receiver = classes.complete(context, receiver, env.path)
    hits = tuple(hit for hit in members.member(context, receiver, name).hits if hit.decl.kind in FUNCTIONS)
    call = call_of(context, arguments, env, receiver)
    return result(context, candidates(context, hits, call), call, env) if hits else UNKNOWN_TYPE


def result(context: Context, functions: list[Function], call: Call, env: Environment) -> Type:
    """What a call of one of these gives. Overloads that write the same result need no choosing."""
    if len(functions) > 1 and not _write_one_result(functions):
        functions = overloads.usual(context, overloads.choose(context, functions, call))
    found = _result_of(context, functions[0], call, env)
    written = functions[0][0].decl.detail.type
    for other in functions[1:4]:
        if other[0].decl.detail.type != written and _core(_result_of(context, other, call, env)) != _core(found):
            return UNKNOWN_TYPE
    return found


def constructed(context: Context, made: Type, arguments: Sequence[Expr], env: Environment) -> Type:
    """A temporary's type. A class template that is named without arguments deduces them."""
    if not isinstance(made, ClassType) or made.arguments is not None:
        return plain(made)
    made = plain(classes.complete(context, made, env.path))
    own = scopes.enclosing_class(context, env) if made.decl.detail.template else made
    if isinstance(own, ClassType) and own.decls == made.decls:
        return made
    call = call_of(context, arguments, env)
    guides: list[Function] = [(Hit(each),) for each in context.named(made.decl.path, guide_name(made.decl.name))]
    guides = [each for each in guides if overloads.takes(each, len(arguments))]
    if fitting := overloads.fitting(context, guides, call):
        return plain(result(context, [each.function for each in overloads.best(context, fitting)], call, env))
    given = _deduced_by_constructors(context, made, call)
    if not given and call.arity == 1:
        source = call.types()[0]
        if isinstance(source, ClassType) and classes.is_same(source, made):
            return plain(source)
        given = guesses.view_of_container(context, made, source, env)
    if not given and arguments:
        # They may be in braces, for a constructor that takes an `initializer_list`.
        given = _deduced_by_constructors(context, made, Call.with_types([BracedList(tuple(call.types()))], env.path))
    return made._replace(arguments=templates.with_defaults(context, made.decl, given, {}))


def _deduced_by_constructors(context: Context, template: ClassType, call: Call) -> list[Type]:
    """The class's template arguments, as the most specialised constructor that fits the call deduces them."""
    pattern = template._replace(arguments=deduction.variables_of(template.decl))
    given: list[Type] = []
    most_fixed = -1
    for constructor in members.constructors(context, pattern) if call.arity else ():
        if constructor.decl.detail.template or not signatures.accepts([constructor.decl], call.arity or 0):
            continue
        deduced: Deduced = {}
        fits = conversions.IMPOSSIBLE not in overloads.ranks(context, constructor, call, deduced)
        fixed = sum(map(deduction.weight, signatures.parameter_types(context, *constructor)))
        if deduced and fits and fixed > most_fixed:
            most_fixed = fixed
            given = [deduced.get(position, UNKNOWN_TYPE) for position in range(max(deduced) + 1)]
    return given


def _write_one_result(functions: list[Function]) -> bool:
    written = functions[0][0].decl.detail.type
    others = [function[0].decl.detail for function in functions[1:]]
    return not is_deduced(written) and all(detail.type == written and not detail.template for detail in others)


def _result_of(context: Context, function: Function, call: Call, env: Environment) -> Type:
    if any(hit.decl.detail.type != function[0].decl.detail.type for hit in function[1:]):
        # `#if` arms may give it different results.
        function = tuple(sorted(function, key=lambda hit: ranking.unusualness(context, hit.decl, env.path)))
    decl, owner = function[0]
    if decl.path == PRELUDE and (special := standard_library.result_of(context, decl, call, env)):
        return special
    # A probe such as `test<T>(0)` is there to fail for some types, by parameters that were not checked here.
    context.memo.assumes |= bool(call.template_arguments and call.arity) and decl.path != PRELUDE
    arguments = overloads.deduce(context, function[0], call) if decl.detail.template else None
    is_auto = is_deduced(decl.detail.type)
    found = UNKNOWN_TYPE if is_auto else written_types.declared_type(context, decl, owner, arguments, env)
    if isinstance(found, Unknown) and (is_auto or decl.flags & TRAILING):
        defined = next((hit for hit in function if hit.decl.flags & DEFINITION), function[0])
        found = _returned_type(context, defined.decl, defined.owner and plain(defined.owner), arguments)
    if isinstance(found.target if isinstance(found, Pointer) else found, Unknown):
        return guesses.result_of_cast(context, call) or found
    return found


@memoized(UNKNOWN_TYPE)
def _returned_type(
    context: Context, function: Decl, owner: Declared | None, arguments: tuple[Type, ...] | None
) -> Type:
    bindings = templates.bindings_of(owner) | ({function: arguments} if arguments else {})
    for scope, expr in return_values(context, function)[:3]:
        found = expressions.type_of(context, expr, Environment(scope, function.path, bindings))
        if not isinstance(found, (Unknown, Dependent)):
            # The reader does not tell `decltype(auto)` from `auto`, so an lvalue stays one.
            return plain(found) if function.detail.type == AUTO and found.ref != "&" else found
    return UNKNOWN_TYPE


@cached
def return_values(context: Context, function: Decl) -> list[tuple[Decl | None, Expr]]:
    source = context.source(function.path) if function.facts else None
    return source.returned(function) if source else []


def _core(of: Type) -> str:
    """What matters of a type to the member that follows it."""
    while isinstance(of, Pointer):
        of = of.target
    return of.decl.name if isinstance(of, (ClassType, EnumType)) else of.tag
