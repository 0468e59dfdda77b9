"""Which variable, field or parameter a function's address goes into: by `=`, as an argument, or by its place."""

from itertools import islice
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import CLASSES, FUNCTIONS, Decl
from xnav.languages.cpp.ir.occurrence import Enclosing, Occurrence
from xnav.languages.cpp.ir.sinks import sink_of_element, words_naming
from xnav.languages.cpp.ir.written import (
    UNKNOWN,
    Expr,
    Name,
    last_word,
    plain_name,
    template_arguments,
    unmodified,
    unqualified_word,
)
from xnav.languages.cpp.lexical import WORD, to_bytes, to_text
from xnav.languages.cpp.preprocess.macro_definitions import parse_macro
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import aggregates, classes, expressions, standard_library, written_types
from xnav.languages.cpp.resolve.lookup import macros, members
from xnav.languages.cpp.resolve.memo import depth_limited
from xnav.languages.cpp.resolve.results import Call
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    Builtin,
    ClassType,
    Closure,
    EnumType,
    Environment,
    FunctionType,
    Pointer,
    Type,
    components,
)
from xnav.languages.prelude import PRELUDE
from xnav.model import HOLDER_KINDS
from xnav.patterns import lazy_pattern

_WRAPPING = frozenset(
    {"move", "forward", "bind", "bind_front", "mem_fn", "ref", "cref", "make_pair", "swap", "exchange"}
)
"""The standard's functions whose results hold the function that they are given, and that do not call it."""
_NUMBER_TYPE = lazy_pattern(r"s?size_t|u?int(?:\d+|ptr)_t")
_CONNECTING = frozenset({"connect", "disconnect", "singleShot"})
"""Signals and slots have a rule of their own, in `queries/calls/signals.py`."""


class Destination(NamedTuple):
    """Where a value goes: into holders, or as an argument to functions or through pointers."""

    holders: tuple[Decl, ...] = ()
    """A function among them stands for its result."""
    callees: tuple[Decl, ...] = ()
    argument: int = 0
    is_guess: bool = False
    """Whether the holders were chosen only by their name or their shape."""
    is_outside: bool = False
    """Whether code outside the tree is given it, and so may call it."""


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
    if occurrence.sink:
        return _into(context, occurrence.sink, value)
    sink = sink_of_element(occurrence)
    return _into(context, sink, value) if sink and _is_container(context, named) else Destination()


def may_be_called(context: Context, path: str, occurrence: Occurrence, named: Decl) -> bool:
    """Whether a function or a pointer is handed to outside code there, or an element of a container is called."""
    is_function = named.kind in FUNCTIONS
    if not is_function and (named.kind not in HOLDER_KINDS or _is_written_as_data(named)):
        return False
    if any(map(_calls_element, occurrence.enclosing)):
        return is_function or _holds_functions(written_types.declared_type(context, named))
    sink, env = occurrence.sink, Environment(occurrence.scope, path, {})
    if sink is None or (sink[0] != "argument" and sink[0] != "onward"):
        return False
    if not is_function:
        first = sink[1] if sink[0] == "onward" else sink
        if first[0] == "argument" and first[1][0] == "name" and _is_of_the_tree(context, first[1], env):
            return False
        if not _holds_functions(written_types.declared_type(context, named)) or _is_container(context, named):
            return False
    return _into(context, sink, _Value(named, occurrence.offset, env)).is_outside


def _is_of_the_tree(context: Context, callee: Name, env: Environment) -> bool:
    return bool(_named(context, callee, env)[0] or macros.visible(context, env.path, last_word(callee[1])))


def _is_written_as_data(holder: Decl) -> bool:
    """A test that spares most names the working out of their types."""
    written = unmodified(holder.detail.type)
    if written[0] == "name":
        return _NUMBER_TYPE.fullmatch(last_word(written[1])) is not None
    return written[0] in ("builtin", "tag")


def _calls_element(around: Enclosing) -> bool:
    _, whole, consumer = around
    is_of_entry = whole[0] == "call" and whole[1][0] == "member" and last_word(whole[1][3]) == "second"
    return is_of_entry or consumer[0] == "called"


def may_hold_function(context: Context, holder: Decl) -> bool:
    """False for the likes of `void *data`, through which a function would seem to flow everywhere."""
    held = _pointee(written_types.declared_type(context, holder))
    if _holds_functions(held):
        return True
    if isinstance(held, ClassType):
        return bool(members.member(context, classes.complete(context, held, holder.path), "operator()").hits)
    return not context.is_c(holder.path) and not isinstance(held, (Builtin, EnumType))


def returns_functions(context: Context, decl: Decl) -> bool:
    return decl.kind in ("function", "method") and _holds_functions(written_types.declared_type(context, decl))


def is_data(context: Context, decl: Decl) -> bool:
    """Whether a declaration is a field that surely cannot be called."""
    if decl.kind != "field":
        return False
    held = _pointee(written_types.declared_type(context, decl))
    return isinstance(held, (Builtin, EnumType, ClassType)) and not may_hold_function(context, decl)


def parameters_of(pointer: Type) -> tuple[Type, ...] | None:
    """Those of the function that a pointer, or a wrapper such as `std::function`, holds."""
    held = _pointee(pointer)
    found = next((each for each in (held, *components(held)) if isinstance(each, FunctionType)), None)
    return found.parameters if found else None


def _holds_functions(of: Type) -> bool:
    """Whether a type is a function, or points to, wraps or contains some."""
    return isinstance(of, (FunctionType, Closure)) or any(map(_holds_functions, components(of)))


def _is_container(context: Context, holder: Decl) -> bool:
    """Whether it is a container of functions, or an iterator or an entry of one."""
    held = _pointee(written_types.declared_type(context, holder))
    is_wrapper = any(isinstance(each, FunctionType) for each in (held, *components(held)))
    return not is_wrapper and not isinstance(held, Closure) and _holds_functions(held)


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
        case ("result",) if (scope := value.env.scope) and returns_functions(context, scope):
            return Destination((scope,))
        case ("onward", first, then):
            found = _into(context, first, value)
            if found.holders or found.callees:
                return found
            # A cast, a macro or a wrapper from outside the tree: the value goes wherever the whole of that does.
            onward = _into(context, then, value._replace(is_in_macro=value.is_in_macro or first[0] == "argument"))
            return onward._replace(is_outside=onward.is_outside or found.is_outside)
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
    if word and not named and (defined := macros.visible(context, value.env.path, word)):
        return _through_macro(context, defined[-1], position, value)
    first = named[0] if named else None
    if first and (
        first.kind in FUNCTIONS or (first.kind in HOLDER_KINDS and not _is_initialised(context, callee, first, value))
    ):
        return Destination((), tuple(named), position, is_guess or len(named) > 1)
    made, position = _made_by(context, callee, position, value.env)
    if isinstance(made, ClassType) and made.decl.path != PRELUDE:
        constructors = tuple(hit.decl for hit in members.constructors(context, made))
        if constructors or named:
            return Destination((), constructors, position)
    if callee[0] == "member" and not named:
        # A container from outside the tree keeps what its methods are given.
        named = _named(context, callee[1], value.env)[0]
    holders = tuple(decl for decl in named if decl.kind in HOLDER_KINDS and may_hold_function(context, decl))
    is_kept = any(_holds_functions(written_types.declared_type(context, each)) for each in holders)
    is_wrapped = _holds_functions(made) or (callee[0] == "name" and last_word(callee[1]) in _WRAPPING)
    is_connected = not _CONNECTING.isdisjoint(islice(words_naming(callee), 1))
    return Destination(holders, is_outside=not (is_kept or is_wrapped or is_connected))


@depth_limited(Destination())
def _through_macro(context: Context, macro: Decl, position: int, value: _Value) -> Destination:
    """A macro that reads as a call is not expanded, but may hand its argument to a function."""
    handovers = parse_macro(to_bytes(macros.text(context, macro))).arguments.handovers
    for parameter, receiver, onward in reversed(handovers):
        if parameter == position and to_text(receiver) != macro.name:
            found = _given_to(context, plain_name(to_text(receiver)), onward, value)
            if found.callees:
                return found
    return Destination()


def _made_by(context: Context, callee: Expr, position: int, env: Environment) -> tuple[Type, int]:
    """The type whose constructor gets an argument, and the argument's position there."""
    made = expressions.type_of(context, callee, env)
    if callee[0] == "name" and last_word(callee[1]) in ("make_shared", "make_unique"):
        made = written_types.evaluate(context, (template_arguments(callee[1]) or (UNKNOWN,))[0], env)
    elif callee[0] == "member" and (
        hits := expressions.accessed(context, callee[1], callee[2], callee[3], env).found.hits
    ):
        made, skipped = standard_library.emplaced(hits[0], Call.with_types([], env.path)) or (UNKNOWN_TYPE, 0)
        position -= skipped
    return classes.complete(context, made, env.path), max(position, 0)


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
    parameters = parameters_of(written_types.declared_type(context, decl)) if decl.kind in HOLDER_KINDS else None
    return None if parameters is None else len(parameters)


def _pointee(of: Type) -> Type:
    while isinstance(of, Pointer):
        of = of.target
    return of
