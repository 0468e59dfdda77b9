"""Which variable, field or parameter a function's address goes into: by `=`, as an argument, or by its place."""

from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import CLASSES, FUNCTIONS, Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import Expr, last_word, unqualified_word
from xnav.languages.cpp.lexical import WORD
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import aggregates, classes, expressions, written_types
from xnav.languages.cpp.resolve.lookup import macros, members
from xnav.languages.cpp.resolve.types import (
    Builtin,
    ClassType,
    EnumType,
    Environment,
    FunctionType,
    Pointer,
    Type,
    components,
)
from xnav.languages.prelude import PRELUDE
from xnav.model import HOLDER_KINDS


class Destination(NamedTuple):
    """Where a value goes: into holders, or as an argument to functions or through pointers."""

    holders: tuple[Decl, ...] = ()
    callees: tuple[Decl, ...] = ()
    argument: int = 0
    is_guess: bool = False
    """Whether the holders were chosen only by their name or their shape."""


class _Value(NamedTuple):
    """A function or a pointer, where it is named."""

    decl: Decl
    offset: int
    env: Environment
    is_in_macro: bool = False
    """Whether it is the argument of a macro, which may stand for any number of the items in braces."""


def destination(context: Context, path: str, occurrence: Occurrence, named: Decl) -> Destination:
    """`named` is the function or pointer that the occurrence names."""
    value = _Value(named, occurrence.offset, Environment(occurrence.scope, path, {}))
    return _into(context, occurrence.sink, value) if occurrence.sink else Destination()


def may_hold_function(context: Context, holder: Decl) -> bool:
    """False for the likes of `void *data`, through which a function would seem to flow everywhere."""
    held = _pointee(written_types.declared_type(context, holder))
    if isinstance(held, FunctionType):
        return True
    if isinstance(held, ClassType):
        is_wrapper = any(isinstance(_pointee(each), FunctionType) for each in components(held))
        held = classes.complete(context, held, holder.path)
        return is_wrapper or bool(members.member(context, held, "operator()").hits)
    return not context.is_c(holder.path) and not isinstance(held, (Builtin, EnumType))


def parameter(context: Context, function: Decl, position: int) -> Decl | None:
    """A definition's parameter. The index does not store these, so the function's head is read again."""
    source, text = context.source(function.path), context.text(function.path)
    if source is None or position >= len(function.detail.parameters):
        return None
    body = text.find(b"{", function.offset, function.end)
    # A default argument may have braces too, and then the rest of the function is read as well.
    end = body if body >= 0 and b"=" not in text[function.offset : body] else function.end
    declared = (
        each.declares
        for each in source.occurrences([word.start() for word in WORD.finditer(text, function.offset, end)])
    )
    own = [
        each for each in declared if each and each.kind == "parameter" and each.parent is function and each.index < 0
    ]
    if len(own) == len(function.detail.parameters):
        return own[position]
    # Some have no names, so their types must tell which is which.
    wanted = function.detail.parameters[position].type
    earlier = sum(each.type == wanted for each in function.detail.parameters[:position])
    alike = [each for each in own if each.detail.type == wanted]
    return alike[min(earlier, len(alike) - 1)] if alike else None


def _into(context: Context, sink: Expr, value: _Value) -> Destination:
    match sink:
        case ("name" | "member" | "initialised", *_):
            named, is_guess = _named(context, sink, value.env)
            return Destination(tuple(decl for decl in named if decl.kind in HOLDER_KINDS), is_guess=is_guess)
        case ("index", whole, _) | ("unary", "*", whole):
            return _into(context, whole, value)
        case ("slot", whole, position):
            return _in_braces(context, whole, position, value)
        case ("after", whole, designated, distance):
            aggregate = expressions.type_of(context, whole, value.env)
            place = aggregates.position_after(context, aggregate, designated, distance, value.env.path)
            return _in_braces(context, whole, place, value)
        case ("argument", callee, position):
            return _given_to(context, callee, position, value)
        case ("onward", first, then):
            found = _into(context, first, value)
            if found.holders or found.callees:
                return found
            # A cast, a macro or a wrapper from outside the tree: the value goes wherever the whole of that does.
            return _into(context, then, value._replace(is_in_macro=value.is_in_macro or first[0] == "argument"))
    return Destination()


def _named(context: Context, expr: Expr, env: Environment) -> tuple[list[Decl], bool]:
    """What an expression names, and whether that is a guess."""
    match expr:
        case ("name", name):
            found = expressions.named(context, name, env).found
        case ("initialised", name):
            found = expressions.initialised(context, name, env)
        case ("member", receiver, is_arrow, name):
            found = expressions.accessed(context, receiver, is_arrow, name, env).found
            if found.doubt and not found.hits:
                namesakes = members.visible(context, env.path, last_word(name))
                return [decl for decl in namesakes if decl.path != PRELUDE], True
        case ("index", whole, _) | ("unary", "*", whole):
            return _named(context, whole, env)
        case _:
            return [], False
    return [hit.decl for hit in found.hits if hit.decl.path != PRELUDE], bool(found.doubt)


def _given_to(context: Context, callee: Expr, position: int, value: _Value) -> Destination:
    word = unqualified_word(callee[1]) if callee[0] == "name" else None
    named, is_guess = _named(context, callee, value.env)
    if word and not named and macros.visible(context, value.env.path, word):
        return Destination()
    first = named[0] if named else None
    if first and (
        first.kind in FUNCTIONS or (first.kind in HOLDER_KINDS and not _is_initialised(context, callee, first, value))
    ):
        return Destination((), tuple(named), position, is_guess or len(named) > 1)
    made = classes.complete(context, expressions.type_of(context, callee, value.env), value.env.path)
    if isinstance(made, ClassType) and made.decl.path != PRELUDE:
        return Destination((), tuple(hit.decl for hit in members.constructors(context, made)), position)
    return Destination(tuple(decl for decl in named if decl.kind in HOLDER_KINDS))


def _is_initialised(context: Context, callee: Expr, holder: Decl, value: _Value) -> bool:
    """Whether the brackets in `holder(value)` give it its first value, and do not call it."""
    if callee[0] == "initialised":
        return True
    if holder.path != value.env.path or holder.kind == "parameter" or holder.offset > value.offset:
        return False
    return context.text(holder.path).find(b";", holder.offset, value.offset) < 0


def _in_braces(context: Context, whole: Expr, position: int | None, value: _Value) -> Destination:
    path = value.env.path
    written = classes.complete(context, expressions.type_of(context, whole, value.env), path)
    aggregate = classes.complete(context, _pointee(written), path)
    if (
        not isinstance(aggregate, ClassType)
        or aggregate.decl.path == PRELUDE
        or aggregates.is_range(context, aggregate)
    ):
        return _into(context, whole, value)
    if position is not None and written is aggregate and (constructors := members.constructors(context, aggregate)):
        return Destination((), tuple(hit.decl for hit in constructors), position)
    fields = [hit.decl for hit in classes.fields(context, aggregate)]
    placed = _first_field(fields[position]) if position is not None and position < len(fields) else None
    is_countable = isinstance(written, ClassType) and not value.is_in_macro
    if placed and is_countable and may_hold_function(context, placed):
        return Destination((placed,))
    # Macros and #if hide how many items come before, so any field of the function's shape may be the one.
    arity = _arity(context, value.decl)
    fitting = tuple(field for field in fields if arity is not None and _arity(context, field) == arity)
    return Destination(fitting or ((placed,) if placed else ()), is_guess=True)


def _first_field(part: Decl) -> Decl | None:
    """Braces give an anonymous union or struct its value through its first field."""
    if part.kind not in CLASSES:
        return part
    return next((child for child in part.children if child.kind == "field"), None)


def _arity(context: Context, decl: Decl) -> int | None:
    """How many parameters a function or a pointer to one has. None for anything else."""
    if decl.kind in FUNCTIONS:
        return len(decl.detail.parameters)
    held = _pointee(written_types.declared_type(context, decl)) if decl.kind in HOLDER_KINDS else None
    if isinstance(held, ClassType):
        # A wrapper such as `std::function` has the signature among its arguments.
        held = next((each for each in components(held) if isinstance(each, FunctionType)), None)
    return len(held.parameters) if isinstance(held, FunctionType) and held.parameters is not None else None


def _pointee(of: Type) -> Type:
    while isinstance(of, Pointer):
        of = of.target
    return of
