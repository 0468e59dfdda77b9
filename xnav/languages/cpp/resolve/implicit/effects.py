"""What an expression does to the object that a name in it stands for: whether it changes it, or calls what it holds.

The object is followed outwards from its name, through its parts, its elements and their addresses, to what takes it.
"""

from collections.abc import Sequence
from typing import Literal

from xnav.languages.cpp.ir.declarations import CONST, FUNCTIONS, STATIC, Decl
from xnav.languages.cpp.ir.occurrence import Consumer, Enclosing, Occurrence, object_of
from xnav.languages.cpp.ir.written import Expr, WrittenType, unqualified_word, words_of
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import sinks
from xnav.languages.cpp.resolve.inference import (
    calls,
    classes,
    expressions,
    initialisation,
    operators,
    overloads,
    signatures,
    standard_library,
)
from xnav.languages.cpp.resolve.lookup import macros, members
from xnav.languages.cpp.resolve.results import Call, Function
from xnav.languages.cpp.resolve.types import (
    Builtin,
    ClassType,
    Dependent,
    Environment,
    Outside,
    Pointer,
    Type,
    Unknown,
    Variable,
)
from xnav.languages.prelude import PRELUDE
from xnav.model import HOLDER_KINDS, Effect
from xnav.patterns import lazy_pattern

_Held = Literal["object", "address"]
"""Whether an expression is some of the object, or a pointer or an iterator into it."""

_OPAQUE = (Unknown, Dependent, Outside, Variable)
_STRENGTH: list[Effect] = ["", "may change", "changes"]
_HANDS_ON = lazy_pattern(r"\w\s*\((?:[^()]*,)?\s*\(?\w+\)?\s*[,)]")


def effect_of(context: Context, path: str, occurrence: Occurrence, named: Decl | None) -> Effect:
    if named is not None and sinks.may_be_called(context, path, occurrence, named):
        return "may call"
    if named is not None and named.kind not in HOLDER_KINDS:
        return ""
    if not occurrence.enclosing:
        return "may change" if occurrence.role == "address" else ""
    is_scalar = named is not None and named.detail.type[0] in ("ptr", "builtin") and occurrence.role == "read"
    if is_scalar and (context.is_c(path) or all(_is_dereferenced(each) for each in occurrence.enclosing)):
        return ""
    env = Environment(occurrence.scope, path, {})
    return max((_effect_in(context, each, named, env) for each in occurrence.enclosing), key=_STRENGTH.index)


def _is_dereferenced(around: Enclosing) -> bool:
    """Whether more is done to a name than to move it, which leaves a pointer or a number as it is."""
    return around.whole is not around.name and not (around.whole[0] == "call" and around.whole[1][0] == "name")


def _effect_in(context: Context, around: Enclosing, named: Decl | None, env: Environment) -> Effect:
    name, whole, consumer = around
    if named is not None and _is_only_copied(context, named, whole is name, consumer, env.path):
        return ""
    steps = [whole]
    while steps[-1] is not name:
        steps.append(object_of(steps[-1]) or name)
    steps.pop()
    # Only in C++ does a const method make an object const that is not declared so.
    if not context.is_c(env.path) and expressions.type_of(context, name, env).const:
        return ""
    held: _Held = "object"
    inner, is_sure = name, True
    for outer in reversed(steps):
        is_array = held == "object" and _is_array(context, inner, env)
        found = _step(context, inner, outer, "address" if is_array else held, env)
        if found == "unknown":
            found, is_sure = "object", False
        if found != "object" and found != "address":
            return "may change" if found and not is_sure else found
        inner, held = outer, found
    if consumer[0] == "changed":
        effect: Effect = "changes" if held == "object" else ""
    else:
        is_address = held == "address" or _is_array(context, whole, env)
        effect = _consumed(context, consumer, is_address, env)
    return "may change" if effect and not is_sure else effect


def _is_only_copied(context: Context, named: Decl, is_bare: bool, consumer: Consumer, path: str) -> bool:
    """A test on the type as it is written, which spares most names any more work. C has no references."""
    written = named.detail.type[0]
    if is_bare:
        is_referable = not context.is_c(path) and consumer[0] != "escapes"
        return written == "const" or not (is_referable or written == "array" or consumer[0] == "changed")
    return written == "const"


def _step(
    context: Context, inner: Expr, outer: Expr, held: _Held, env: Environment
) -> _Held | Effect | Literal["unknown"]:
    """What `outer` holds of the object, or its effect if that is settled. `unknown` may be a part of it."""
    match outer:
        case ("unary", "&", _):
            return "address"
        case ("call", ("name", _), _):
            return "changes" if held == "object" else held
        case ("binary", _, _, _):
            return "address" if held == "address" else ""
        case ("member", _, False, _) | ("slot", _, _) | ("element", _):
            return "object" if outer[0] == "element" else held
        case ("call", ("member", _, is_arrow, _) as method, arguments):
            reached = _dereferenced(context, inner, "->", held, env) if is_arrow else held
            if reached != "object":
                return "" if reached == "address" else reached
            functions, _, value, _ = expressions.callee_of(context, method, arguments, env)
            if not functions:
                return "may change" if isinstance(value, (Unknown, Dependent)) else ""
            return _through_member(context, [each[0].decl for each in functions], outer, env)
    sign = "[]" if outer[0] == "index" else "->" if outer[0] == "member" else "*"
    return _dereferenced(context, inner, sign, held, env)


def _dereferenced(
    context: Context, inner: Expr, sign: str, held: _Held, env: Environment
) -> _Held | Effect | Literal["unknown"]:
    if held == "address":
        return "object"
    of = classes.complete(context, expressions.type_of(context, inner, env), env.path)
    if isinstance(of, ClassType):
        decls = [hit.decl for hit in members.member(context, of, f"operator{sign}").hits]
        changing = list(filter(_may_change_receiver, decls))
        # With a const twin it gives a part. With none, `[]` inserts as a map's does, and `*` leads elsewhere.
        return "object" if 0 < len(changing) < len(decls) else "changes" if changing and sign == "[]" else ""
    if sign != "[]" or not isinstance(of, _OPAQUE):
        return ""
    return "may change" if isinstance(of, Outside) and of.arguments else "unknown"


def _through_member(context: Context, methods: list[Decl], call: Expr, env: Environment) -> _Held | Effect:
    """A method that is not const changes its object, unless it has a const twin. Then it gives access to a part."""
    changing = list(filter(_may_change_receiver, methods))
    if len(changing) in (0, len(methods)):
        return "changes" if changing else ""
    result = expressions.type_of(context, call, env)
    return "object" if result.ref else "" if isinstance(result, Builtin) else "address"


def _may_change_receiver(method: Decl) -> bool:
    return method.kind in FUNCTIONS and not method.flags & (CONST | STATIC)


def _is_array(context: Context, expr: Expr, env: Environment) -> bool:
    """An array has the type of a pointer here, so only its declaration tells the two apart."""
    rank = 0
    while expr[0] == "index":
        expr, rank = expr[1], rank + 1
    if expr[0] == "name":
        found = expressions.named(context, expr[1], env).found
    elif expr[0] == "member":
        found = expressions.accessed(context, expr[1], expr[2], expr[3], env).found
    else:
        return False
    if not found.hits or found.first.kind == "parameter":
        return False
    written = found.first.detail.type
    while rank and written[0] == "array":
        written, rank = written[1], rank - 1
    return written[0] == "array" and written[1][0] != "const"


def _consumed(context: Context, consumer: Consumer, is_address: bool, env: Environment) -> Effect:
    match consumer:
        case ("bound", target):
            return _bound(context, target, is_address, env)
        case ("passed", ("call", callee, arguments), position):
            return _passed(context, callee, arguments, position, is_address, env)
        case ("passed", ("binary", sign, left, right), position):
            return _as_operand(context, sign, (left, right), position, env)
        case ("constructs", target, arguments, position):
            made = expressions.decltype(context, target, env)
            if made.ref or not isinstance(made, ClassType):
                return _bound(context, target, is_address, env)
            return _constructs(context, made, calls.call_of(context, arguments, env), position, is_address)
        case ("escapes",) if is_address:
            return "may change"
    return ""


def _bound(context: Context, target: Expr, is_address: bool, env: Environment) -> Effect:
    """A pointer or a reference that is kept may be used to change the object later."""
    of = expressions.decltype(context, target, env)
    if isinstance(of, _OPAQUE) and not of.ref and not is_address:
        return ""
    if is_address and isinstance(of, ClassType):
        of = operators.unary(context, "*", of, env) if members.member(context, of, "operator*").hits else of
        return "may change" if of.ref and not of.const else ""
    return "may change" if _taken_as(of, is_address) else ""


def _passed(
    context: Context, callee: Expr, arguments: Sequence[Expr], position: int, is_address: bool, env: Environment
) -> Effect:
    if context.is_c(env.path) and callee[0] == "name":
        # C has no overloads, and telling its declarations apart by their types may take running the preprocessor.
        hits = expressions.named(context, callee[1], env).found.hits
        taken = [each.type for hit in hits[:1] for each in hit.decl.detail.parameters[position : position + 1]]
        if taken and (plain := _taken_as_written(taken[0], is_address)) is not None:
            return plain
        if not hits or hits[0].decl.kind in FUNCTIONS:
            return _unknown(is_address)
    functions, call, value, is_type = expressions.callee_of(context, callee, arguments, env)
    if is_type:
        return _constructs(context, value, call, position, is_address)
    words = words_of(callee[1]) if callee[0] == "name" else []
    first = functions[0][0].decl if functions else None
    if words and (first.path == PRELUDE and first.parent if first else words[0] == "std"):
        return standard_library.effect_on_argument(words[-1], position, len(arguments), is_address)
    if isinstance(value, ClassType):
        value = classes.complete(context, value, env.path)
        hits = members.member(context, value, "operator()").hits
        functions, call = overloads.functions(context, hits) if hits else [], call._replace(receiver=value)
    if functions:
        return _taken_by(context, functions, call, position, is_address)
    if (parameters := sinks.parameters_of(value)) is not None:
        return _taken_as(parameters[position], is_address) if position < len(parameters) else _unknown(is_address)
    if is_address or context.is_c(env.path):
        return _unknown(is_address)
    word = unqualified_word(callee[1]) if callee[0] == "name" else None
    # A macro that writes to its argument has been expanded, so one that is left can only hand it on.
    defined = macros.visible(context, env.path, word) if word else []
    bodies = (macros.text(context, each).partition(")")[2] for each in defined)
    return "may change" if not defined or any(map(_HANDS_ON.search, bodies)) else ""


def _constructs(context: Context, made: Type, call: Call, position: int, is_address: bool) -> Effect:
    if functions := initialisation.constructors_for(context, made, call):
        return _taken_by(context, functions, call, position, is_address)
    is_open = isinstance(made, (Outside, Dependent)) and not (isinstance(made, Outside) and made.is_standard)
    return "may change" if is_open or (is_address and not standard_library.short_name(made)) else ""


def _as_operand(context: Context, sign: str, operands: Sequence[Expr], position: int, env: Environment) -> Effect:
    first = expressions.type_of(context, operands[0], env)
    is_stream = isinstance(first, ClassType) and standard_library.is_stream(
        context, first, "istream" if sign == ">>" else "ostream"
    )
    if is_stream or isinstance(first, Outside):
        return "" if position and sign != ">>" else "changes" if is_stream else "may change"
    if not isinstance(first, ClassType):
        return ""
    effects = []
    types: list[Type] = [first, expressions.type_of(context, operands[1], env)]
    for function, call, _ in operators.overloaded(context, sign, types, env):
        is_method = isinstance(call.receiver, ClassType)
        if is_method and not position:
            effects.append(_STRENGTH[2 * _may_change_receiver(function[0].decl)])
        else:
            effects.append(_taken_by(context, [function], call, position - is_method, False))
    return _agreed(effects)


def _taken_by(context: Context, functions: list[Function], call: Call, position: int, is_address: bool) -> Effect:
    def effect(function: Function) -> Effect:
        decl = function[0].decl
        written = decl.detail.parameters[position : position + 1]
        if written and (plain := _taken_as_written(written[0].type, is_address)) is not None:
            return plain
        parameters = signatures.parameter_types(context, *function[0])
        is_repeated = bool(parameters) and signatures.is_pack(decl.detail.parameters[-1].type)
        taken = parameters[position : position + 1] or (parameters[-1:] if is_repeated else ())
        if not taken:
            return _unknown(is_address and decl.path != PRELUDE)
        return _taken_as(taken[0], is_address)

    effects = [*map(effect, functions)]
    # Most overloads agree, which spares the choice among them.
    return effects[0] if len(set(effects)) == 1 else _agreed([*map(effect, overloads.choose(context, functions, call))])


def _taken_as_written(parameter: WrittenType, is_address: bool) -> Effect | None:
    """None if that takes looking up a name."""
    if parameter[0] == "builtin" or parameter[0] == "const":
        return "" if parameter[0] == "builtin" or not is_address else None
    if parameter[0] == "ptr" or parameter[0] == "array":
        return "changes" if is_address and parameter[1][0] != "const" else ""
    if parameter[0] == "ref" and not is_address:
        return "" if parameter[1][0] == "const" else "changes"
    return None


def _taken_as(parameter: Type, is_address: bool) -> Effect:
    if is_address and isinstance(parameter, Pointer):
        return "" if parameter.target.const else "changes"
    if is_address or parameter.const or not parameter.ref:
        return _unknown(is_address and isinstance(parameter, _OPAQUE))
    # `T &&` of a template takes an lvalue too.
    return "changes" if parameter.ref == "&" else _unknown(isinstance(parameter, _OPAQUE))


def _unknown(is_reachable: bool) -> Effect:
    return "may change" if is_reachable else ""


def _agreed(effects: list[Effect]) -> Effect:
    return effects[0] if len(set(effects)) == 1 else _unknown(bool(effects))
