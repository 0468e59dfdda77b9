"""Whether a call may change an object that it is given."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import CONST, FUNCTIONS, STATIC
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import Expr, WrittenType
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import (
    classes,
    expressions,
    initialisation,
    operators,
    overloads,
    signatures,
    standard_library,
)
from xnav.languages.cpp.resolve.lookup import members
from xnav.languages.cpp.resolve.results import Call, Function
from xnav.languages.cpp.resolve.types import ClassType, Environment, Type
from xnav.languages.prelude import PRELUDE


def is_mutated(context: Context, path: str, occurrence: Occurrence) -> bool:
    """Whether a name's object goes to a non-const reference, or to a non-const method that has no const twin."""
    if occurrence.given_to is None:
        return False
    env = Environment(occurrence.scope, path, {})
    whole, position = occurrence.given_to
    match whole:
        case ("call", callee, arguments):
            return _is_mutated_by_call(context, callee, arguments, position, env)
        case ("binary", sign, left, right):
            return _is_mutated_by_operator(context, sign, (left, right), position, env)
        case ("index", left, right):
            return _is_mutated_by_operator(context, "[]", (left, right), position, env)
    return False


def _is_mutated_by_call(
    context: Context, written: Expr, arguments: Sequence[Expr], position: int, env: Environment
) -> bool:
    functions, call, value, is_type = expressions.callee_of(context, written, arguments, env)
    if is_type:
        functions = initialisation.constructors_for(context, value, call)
    elif isinstance(value, ClassType) and position:
        value = classes.complete(context, value, env.path)
        hits = members.member(context, value, "operator()").hits
        functions, call = overloads.functions(context, hits) if hits else [], call._replace(receiver=value)
    if not position:
        return bool(functions) and _change_receiver(functions)
    if not any(_may_take_reference(each, position - 1) for each in functions):
        return False
    return all(_changes_argument(context, each, position - 1) for each in overloads.choose(context, functions, call))


def _is_mutated_by_operator(
    context: Context, sign: str, operands: Sequence[Expr], position: int, env: Environment
) -> bool:
    first = expressions.type_of(context, operands[0], env)
    if not isinstance(first, ClassType):
        return False
    if standard_library.is_stream(context, first, "istream" if sign == ">>" else "ostream") and sign != "[]":
        return not position or sign == ">>"
    types: list[Type] = [first, expressions.type_of(context, operands[1], env)]
    choices = operators.overloaded(context, sign, types, env)
    return bool(choices) and all(_changes_operand(context, function, call, position) for function, call, _ in choices)


def _changes_operand(context: Context, function: Function, call: Call, position: int) -> bool:
    if not isinstance(call.receiver, ClassType):
        return _changes_argument(context, function, position)
    if position:
        return _changes_argument(context, function, position - 1)
    return _change_receiver([(hit,) for hit in members.member(context, call.receiver, function[0].decl.name).hits])


def _change_receiver(overloads: Sequence[Function]) -> bool:
    """Whether there is a method among some overloads that has no const twin, and none that is known to be harmless."""
    decls = [each[0].decl for each in overloads]
    return all(decl.kind in FUNCTIONS and not decl.flags & (CONST | STATIC) for decl in decls)


def _may_take_reference(function: Function, position: int) -> bool:
    """A test on the type as it is written, which spares most arguments the choice among overloads."""
    parameters = function[0].decl.detail.parameters
    written: WrittenType | None = parameters[min(position, len(parameters) - 1)].type if parameters else None
    return written is not None and (
        written[0] in ("name", "pack") or (written[0] == "ref" and written[1][0] != "const")
    )


def _changes_argument(context: Context, function: Function, position: int) -> bool:
    decl = function[0].decl
    if decl.path == PRELUDE and not standard_library.changes_arguments(decl):
        return False
    parameters = signatures.parameter_types(context, *function[0])
    is_repeated = bool(parameters) and signatures.is_pack(decl.detail.parameters[-1].type)
    taken = parameters[position : position + 1] or (parameters[-1:] if is_repeated else ())
    return any(each.ref == "&" and not each.const for each in taken)
