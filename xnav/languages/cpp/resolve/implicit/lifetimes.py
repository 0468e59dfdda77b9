"""The constructors, conversion functions and destructors that run when an object is made or ends."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeGuard

from xnav.languages.cpp.ir.declarations import INITIALISED, Decl
from xnav.languages.cpp.ir.operations import Operand, Operands
from xnav.languages.cpp.ir.written import Expr, WrittenType, last_word
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import (
    aggregates,
    calls,
    classes,
    expressions,
    overloads,
    standard_library,
    written_types,
)
from xnav.languages.cpp.resolve.inference import initialisation as choosing
from xnav.languages.cpp.resolve.lookup import members, scopes
from xnav.languages.cpp.resolve.meaning import groups_of
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import OVERLOADED, UNCOUNTED, Call, Function, Hit, Meaning
from xnav.languages.cpp.resolve.types import (
    NULLPTR,
    Builtin,
    ClassType,
    Dependent,
    Environment,
    Pointer,
    Type,
    Unknown,
    Zero,
    has_variables,
    plain,
)
from xnav.languages.prelude import PRELUDE


class ImplicitCall(NamedTuple):
    """Or, if it means a field, the value that braces give that field by its position."""

    offset: int
    name: str
    meaning: Meaning
    """With no groups, the call may be of any function of the name."""


def calling(context: Context, at: int, functions: Sequence[Function], doubt: str = "") -> Iterator[ImplicitCall]:
    """The call of one of some functions, as far as the tree declares them."""
    doubt = OVERLOADED if len(functions) > 1 else doubt or context.memo.guess
    if len(functions) == 1 and (decl := functions[0][0].decl).path != PRELUDE:
        yield ImplicitCall(at, decl.name, Meaning(groups_of(functions), doubt))
        return
    in_tree = [each for each in functions if each[0].decl.path != PRELUDE]
    for name in dict.fromkeys(each[0].decl.name for each in in_tree):
        yield ImplicitCall(at, name, Meaning(groups_of(each for each in in_tree if each[0].decl.name == name), doubt))


def initialisation(
    context: Context, at: int, made: Type, arguments: Operands, env: Environment
) -> Iterator[ImplicitCall]:
    """Direct initialisation, which may use explicit constructors and conversion functions."""
    if made.ref or not isinstance(made, ClassType):
        for operand in arguments if len(arguments) == 1 else ():
            yield from conversion(context, operand, made, env, is_explicit=True)
        return
    if not arguments:
        for functions in _default_constructors(context, plain(made), env.path):
            yield from calling(context, at, functions)
        return
    call = calls.call_of(context, [each.value for each in arguments], env)
    if functions := choosing.constructors_for(context, made, call):
        yield from calling(context, at, functions, choosing.doubt_of_copy(context, made, call))
        yield from passing(context, functions, call, arguments, env)
    elif len(arguments) == 1:
        yield from conversion(context, arguments[0], made, env, is_explicit=True)


def conversion(
    context: Context,
    operand: Operand,
    target: Type,
    env: Environment,
    source: Type | None = None,
    *,
    is_explicit: bool = False,
) -> Iterator[ImplicitCall]:
    """Copy initialisation. `source` stands in for the operand's own type."""
    if isinstance(target, (Unknown, Dependent)) or has_variables(target):
        return
    if operand.value[0] == "list":
        yield from _list_initialisation(context, operand.offset, plain(target), operand.items, env)
        return
    source = source or expressions.type_of(context, operand.value, env)
    if not isinstance(source, ClassType) and not isinstance(target, ClassType):
        return
    functions, doubt = choosing.converting(context, source, target, env.path, is_explicit)
    yield from calling(context, operand.offset, functions, doubt)
    if len(functions) == 1 and (function := functions[0][0]).decl.path == PRELUDE:
        # A wrapper such as `optional<T>` passes the value on, which may convert it once more.
        inner = standard_library.wrapped(function, source)
        yield from conversion(context, operand, inner, env, source) if inner else ()


def passing(
    context: Context, functions: Sequence[Function], call: Call, arguments: Operands, env: Environment
) -> Iterator[ImplicitCall]:
    """What makes each parameter from its argument, where the functions that may be called agree on its type."""
    if not functions or not arguments or call.arity is None:
        return
    taken = [overloads.parameters_in(context, each[0], call) for each in functions]
    for operand, *types in zip(arguments, *taken, strict=False):
        if len(types) == 1 or all(plain(each) == plain(types[0]) for each in types):
            is_scalar = isinstance(types[0], (Builtin, Pointer)) and operand.value[0] != "list"
            if is_scalar and not isinstance(expressions.type_of(context, operand.value, env), ClassType):
                continue
            made = list(conversion(context, operand, types[0], env))
            yield from made
            temporary = plain(types[0]) if made else expressions.type_of(context, operand.value, env)
            yield from destruction(context, operand.offset, temporary, env.path)


def destruction(context: Context, at: int, ended: Type, path: str) -> Iterator[ImplicitCall]:
    for function, doubt in _destructors(context, plain(ended), path) if _is_object(ended) else ():
        yield from calling(context, at, [function], doubt)


def subobjects(
    context: Context, at: int, function: Decl, initialised: Sequence[Expr], env: Environment
) -> Iterator[ImplicitCall]:
    """What a constructor or a destructor calls for the bases and fields that it does not mention."""
    owner = scopes.owner(context, function)
    if not isinstance(owner, ClassType):
        return
    if function.kind == "destructor":
        for _, part in _parts(context, owner):
            yield from destruction(context, at, part, env.path)
        return
    names = {last_word(each[1]) for each in initialised if each[0] == "initialised"}
    named = [each for each in (expressions.decltype(context, each, env) for each in initialised) if _is_object(each)]
    if any(isinstance(each, ClassType) and classes.is_same(each, owner) for each in named):
        # It delegates to another constructor, which does all of this.
        return
    for field, part in _parts(context, owner):
        if field is None:
            is_made = part.decl.name in names or any(each.decl is part.decl for each in named)
        else:
            is_made = field.name in names or bool(field.flags & INITIALISED)
        yield from () if is_made else initialisation(context, at, part, (), env)


def _list_initialisation(
    context: Context, at: int, made: Type, items: Operands, env: Environment
) -> Iterator[ImplicitCall]:
    if not isinstance(made, ClassType):
        # An array has the type of a pointer here, so one item may also be a pointer's own value.
        is_array = isinstance(made, Pointer) and not (len(items) == 1 and _is_address(context, items[0], env))
        each_made = made.target if isinstance(made, Pointer) and is_array else made
        for item in items:
            yield from conversion(context, item, each_made, env, is_explicit=not is_array)
        return
    made = classes.complete(context, made, env.path)
    call = calls.call_of(context, [each.value for each in items], env)
    if items and (listed := choosing.list_constructors(context, made, call)):
        functions, element = listed
        yield from calling(context, at, functions)
        for item in items:
            yield from conversion(context, item, element, env)
    elif not items or members.constructors(context, made):
        yield from initialisation(context, at, made, items, env)
    else:
        fields = [] if aggregates.is_range(context, made) else [hit.decl for hit in classes.fields(context, made)]
        doubt = ""
        for position, item in enumerate(items):
            part = plain(aggregates.part(context, made, position, env))
            yield from conversion(context, item, part, env)
            field = fields[position] if position < len(fields) else None
            if field and context.is_conditional(field.path, field.offset) != context.is_conditional(
                *made.decl.site[:2]
            ):
                doubt = UNCOUNTED
            if field and field.kind == "field" and not item.is_designated:
                yield ImplicitCall(item.offset, field.name, Meaning(((field,),), doubt))
            if item.is_designated or (field and _may_take_more(context, field, part, item, env)):
                doubt = UNCOUNTED


def _may_take_more(context: Context, field: Decl, part: Type, item: Operand, env: Environment) -> bool:
    """Whether the inner braces of an array or an aggregate are left out, so that the next items are its too."""
    if item.value[0] == "list":
        return False
    is_aggregate = isinstance(part, ClassType) and not members.constructors(context, part)
    if not is_aggregate and field.detail.type[0] != "array":
        return False
    return not isinstance(expressions.type_of(context, item.value, env), ClassType if is_aggregate else Pointer)


@memoized(())
def _default_constructors(context: Context, made: ClassType, path: str) -> tuple[list[Function], ...]:
    """A class's own, or else those that the one which the compiler makes calls. Each list is one choice."""
    made = classes.complete(context, made, path)
    if members.own(context, made, members.CONSTRUCTORS):
        return (choosing.constructors_for(context, made, Call.with_types([], path)),)
    parts = (part for field, part in _parts(context, made) if not (field and field.flags & INITIALISED))
    return tuple(functions for part in parts for functions in _default_constructors(context, plain(part), path))


@memoized(())
def _destructors(context: Context, ended: ClassType, path: str) -> tuple[tuple[Function, str], ...]:
    """A class's own, or else those of all that it owns, each with the reason why it may not run."""
    ended = classes.complete(context, ended, path)
    if own := members.own(context, ended, "~" + ended.decl.name):
        return ((tuple(Hit(each, ended) for each in own), ""),)
    if ended.decl.path == PRELUDE:
        owned, doubt = standard_library.owned(ended)
    else:
        owned, doubt = [part for _, part in _parts(context, ended)], ""
    found = (each for part in owned if _is_object(part) for each in _destructors(context, plain(part), path))
    return tuple({function[0].decl: (function, inner or doubt) for function, inner in found}.values())


def _parts(context: Context, whole: ClassType) -> Iterator[tuple[Decl | None, ClassType]]:
    """The bases, and then the fields, that are objects of a class. A union's fields are left to its user."""
    yield from ((None, base) for base in classes.bases(context, whole) if isinstance(base, ClassType))
    for field in context.parts(whole.decl) if whole.decl.kind != "union" else ():
        if field.kind == "field":
            found = written_types.declared_type(context, field, whole)
            found = _element_of_array(found, field.detail.type)
            if _is_object(found):
                yield field, found


def _element_of_array(of: Type, written: WrittenType) -> Type:
    """An array has the type of a pointer here, so only its declaration tells the two apart."""
    while written[0] == "array" and isinstance(of, Pointer):
        of, written = of.target, written[1]
    return of


def _is_address(context: Context, operand: Operand, env: Environment) -> bool:
    found = expressions.type_of(context, operand.value, env)
    return isinstance(found, (Pointer, Zero, Unknown, Dependent)) or plain(found) == NULLPTR


def _is_object(of: Type) -> TypeGuard[ClassType]:
    return isinstance(of, ClassType) and not of.ref
