"""The types of expressions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import FUNCTIONS, MUTABLE, STATIC, TAGS, Decl
from xnav.languages.cpp.ir.written import (
    PACK_EXPANSION,
    UNKNOWN,
    Expr,
    QualifiedName,
    last_word,
    mentions,
    template_arguments,
    unqualified_word,
    words_of,
)
from xnav.languages.cpp.lexical import to_bytes, to_text
from xnav.languages.cpp.preprocess.macro_definitions import parse_macro
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import (
    aggregates,
    callbacks,
    calls,
    classes,
    operators,
    overloads,
    templates,
    written_types,
)
from xnav.languages.cpp.resolve.lookup import macros, members, names, scopes
from xnav.languages.cpp.resolve.memo import depth_limited
from xnav.languages.cpp.resolve.results import DEPENDENT_SCOPE, NOTHING, UNKNOWN_RECEIVER, Call, Found, Function
from xnav.languages.cpp.resolve.types import (
    BOOL,
    DEPENDENT,
    ILL_FORMED,
    INT,
    UNKNOWN_TYPE,
    BracedList,
    Builtin,
    ClassType,
    Closure,
    Constant,
    Dependent,
    EnumType,
    Environment,
    FunctionType,
    Outside,
    Pointer,
    Type,
    Unknown,
    Zero,
    is_ill_formed,
    is_known,
    plain,
    pointer_to,
    qualified,
)

LONGEST_LIST = 16
"""How many items of a braced list are given a type."""

_WORTH_KEEPING = frozenset({"name", "member", "call", "unary", "binary", "index", "either"})
_TYPE_KINDS = TAGS | {"typedef"}


class Referent(NamedTuple):
    """What a name or a member access finds."""

    found: Found
    receiver: Type | None = None
    """The object that it is used on."""


class Callee(NamedTuple):
    """What stands before a call's brackets: functions, or else a type or a value."""

    functions: list[Function]
    call: Call
    value: Type = UNKNOWN_TYPE
    is_type: bool = False


def type_of(context: Context, expr: Expr, env: Environment) -> Type:
    if expr[0] in _WORTH_KEEPING:
        memo, (scope, path, bindings) = context.memo, env
        fallback: Type = UNKNOWN_TYPE
        key = (expr if expr[0] == "name" else id(expr), scope, path, *bindings.items())
        return memo.ask(memo.recent, key, fallback, _compound, context, expr, env)
    match expr:
        case ("list", _) | ("lambda", _, _):
            return _closure_or_list(context, expr, env)
        case ("typed", written_type):
            return written_types.evaluate(context, written_type, env)
        case ("number", _, spelling):
            return Builtin(spelling)
        case ("this",):
            own = scopes.enclosing_class(context, env)
            return pointer_to(own) if own else UNKNOWN_TYPE
        case ("zero",):
            return Zero()
        case ("boolean", _):
            return BOOL
        case ("initialised", name):
            return _value(context, name, Referent(initialised(context, name, env)), env)
    return _source_or_sink(context, expr, env)


def decltype(context: Context, expr: Expr, env: Environment) -> Type:
    """For a variable or a field, the type that it is declared with. For any other expression, its type and category."""
    match expr:
        case ("name", name):
            referent = named(context, name, env)
        case ("member", receiver, is_arrow, name):
            referent = accessed(context, receiver, is_arrow, name, env)
        case ("initialised", name):
            referent = Referent(initialised(context, name, env))
        case _:
            found = type_of(context, expr, env)
            return INT if isinstance(found, Zero) else found
    if referent.found.hits and referent.found.first.kind in ("variable", "field", "local", "parameter"):
        decl, owner = referent.found.hits[0]
        if not scopes.is_template_parameter(decl):
            return written_types.declared_type(context, decl, owner, None, env)
    return _value(context, name, referent, env)


def callee_of(context: Context, callee: Expr, arguments: Sequence[Expr], env: Environment) -> Callee:
    match callee:
        case ("name", name):
            referent, unqualified = named(context, name, env), unqualified_word(name)
        case ("unary", "()", ("name", name)):
            referent, unqualified = named(context, name, env), None
        case ("member", receiver, is_arrow, name):
            referent, unqualified = accessed(context, receiver, is_arrow, name, env), None
        case _:
            return Callee([], calls.call_of(context, arguments, env), type_of(context, callee, env))
    found = referent.found
    if not found.hits or found.first.kind in FUNCTIONS:
        call = calls.call_of(context, arguments, env, referent.receiver, name)
        if functions := calls.candidates(context, found.hits, call, unqualified):
            return Callee(functions, call)
    value = _value(context, name, referent, env)
    if not found.hits and isinstance(value, Unknown) and not value.is_ill_formed and callee[0] == "name":
        value = Unknown("::".join(words_of(name)))
    return Callee([], calls.call_of(context, arguments, env), value, bool(found.hits) and is_type(found.first))


def named(context: Context, name: QualifiedName, env: Environment) -> Referent:
    found = names.find(context, name, env, "name")
    is_member = bool(found.hits) and found.hits[0].owner is not None
    return Referent(found, scopes.enclosing_class(context, env) if is_member else None)


def initialised(context: Context, name: QualifiedName, env: Environment) -> Found:
    """The member or base that a constructor's initialiser names."""
    own = scopes.enclosing_class(context, env)
    found = names.find_in(context, own, last_word(name), env.path, "name") if own and len(name) == 1 else NOTHING
    return found if found.hits else names.find(context, name, env, "qualifier")


def accessed(context: Context, of: Expr, is_arrow: bool, name: QualifiedName, env: Environment) -> Referent:
    """The member after `.` or `->`."""
    receiver = operators.object_of(context, type_of(context, of, env), is_arrow, env.path)
    if len(name) > 1:
        # The qualifier in `object.Base::member` is looked for in the object's class first.
        inner = (
            Environment(receiver.decl, env.path, templates.bindings_of(receiver))
            if isinstance(receiver, ClassType)
            else env
        )
        found = names.find(context, name, inner, "name")
        return Referent(found if found.hits else names.find(context, name, env, "name"), receiver)
    if isinstance(receiver, ClassType):
        return Referent(members.expected(context, receiver, last_word(name), "name"), receiver)
    if isinstance(receiver, Outside):
        return Referent(NOTHING, receiver)
    return Referent(Found((), DEPENDENT_SCOPE if isinstance(receiver, Dependent) else UNKNOWN_RECEIVER), receiver)


@depth_limited(UNKNOWN_TYPE)
def macro_type(context: Context, macro: Decl, env: Environment) -> Type:
    """The type of a macro that is a literal or another name. Others are expanded before parsing, if it matters."""
    definition = parse_macro(to_bytes(macros.text(context, macro)))
    body = [token for token in definition.body if token not in (b"(", b")", b"-")]
    if definition.parameters is not None or not body:
        return UNKNOWN_TYPE
    if body[0].startswith(b'"'):
        return pointer_to(Builtin("char", const=True))
    if len(body) == 1 and re.fullmatch(rb"0[xX][0-9a-fA-F]+|\d+", body[0]):
        return INT
    is_qualified_name = definition.alias_of and all(token == b"::" for token in body[1::2])
    if not is_qualified_name or body == [to_bytes(macro.name)]:
        return UNKNOWN_TYPE
    name = tuple((to_text(word), None) for word in body[::2])
    return (
        type_of(context, ("name", name), env)
        if len(name) == 1
        else written_types.evaluate(context, ("name", name), env)
    )


def is_type(decl: Decl) -> bool:
    return decl.kind in _TYPE_KINDS or (scopes.is_template_parameter(decl) and decl.detail.type == UNKNOWN)


def _compound(context: Context, expr: Expr, env: Environment) -> Type:
    match expr:
        case ("name", name):
            return _value(context, name, named(context, name, env), env)
        case ("call", callee, arguments):
            return _called(context, callee, arguments, env)
        case ("member", receiver, is_arrow, name):
            return _value(context, name, accessed(context, receiver, is_arrow, name, env), env)
        case ("unary", "sizeof", _):
            return Builtin("unsigned long")
        case ("unary", sign, operand):
            return operators.unary(context, sign, type_of(context, operand, env), env)
        case ("binary", ",", left, right):
            # In a `decltype`, what stands before a comma is there to be tested.
            tested = type_of(context, left, env)
            context.memo.assumes |= not is_known(tested)
            return ILL_FORMED if is_ill_formed(tested) else type_of(context, right, env)
        case ("binary", sign, left, right):
            return operators.binary(context, sign, left, right, env)
        case ("index", whole, index):
            return operators.subscript(context, type_of(context, whole, env), index, env)
        case ("either", first, second):
            return operators.conditional(context, type_of(context, first, env), type_of(context, second, env), env.path)
    return UNKNOWN_TYPE


@depth_limited(UNKNOWN_TYPE)
def _closure_or_list(context: Context, expr: Expr, env: Environment) -> Type:
    match expr:
        case ("list", items):
            known = [type_of(context, each, env) for each in items[:LONGEST_LIST]]
            return BracedList(tuple(known))
        case ("lambda", result, arity):
            return Closure(plain(type_of(context, result, env)), arity)
    return UNKNOWN_TYPE


@depth_limited(UNKNOWN_TYPE)
def _source_or_sink(context: Context, expr: Expr, env: Environment) -> Type:
    match expr:
        case ("element", whole):
            return aggregates.element(context, type_of(context, whole, env), env)
        case ("slot", whole, position):
            return aggregates.part(context, type_of(context, whole, env), position, env)
        case ("after", whole, designated, distance):
            aggregate = type_of(context, whole, env)
            place = aggregates.position_after(context, aggregate, designated, distance, env.path)
            return UNKNOWN_TYPE if place is None else aggregates.part(context, aggregate, place, env)
        case ("argument", callee, position):
            return _parameter(context, callee, position, env)
        case ("callback", callee, earlier, position, parameter):
            return callbacks.parameter_type(context, callee, earlier, position, parameter, env)
        case ("onward", first, _):
            return type_of(context, first, env)
        case ("result",):
            scope = env.scope
            while scope is not None and scope.kind not in FUNCTIONS and scope.kind != "lambda":
                scope = scope.parent
            if scope is not None and scope.kind == "lambda":
                return written_types.evaluate(context, scope.detail.type, env)
            if scope is not None:
                return written_types.declared_type(context, scope, None, None, env)
    return UNKNOWN_TYPE


def _parameter(context: Context, callee: Expr, position: int, env: Environment) -> Type:
    """The type of a parameter, if all the overloads or constructors that have one at its position agree on it."""
    functions, call, value, _ = callee_of(context, callee, (PACK_EXPANSION,), env)
    if not functions and isinstance(value, ClassType):
        hits = members.constructors(context, classes.complete(context, value, env.path))
        functions = [(hit,) for hit in hits]
    taken = (overloads.parameters_in(context, each[0], call)[position : position + 1] for each in functions)
    found = [each for parameters in taken for each in parameters if plain(each) != plain(value)]
    return found[0] if len(set(map(plain, found))) == 1 else UNKNOWN_TYPE


def _value(context: Context, name: QualifiedName, referent: Referent, env: Environment) -> Type:
    found, receiver = referent
    if not found.hits:
        return _undeclared_value(context, name, referent, env)
    decl, owner = found.hits[0]
    if scopes.is_template_parameter(decl) and decl.detail.type != UNKNOWN:
        return plain(written_types.evaluate(context, decl.detail.type, env))
    if is_type(decl):
        arguments = written_types.evaluate_arguments(context, template_arguments(name), env)
        named_type = written_types.named_type(context, found.hits, arguments, env)
        return UNKNOWN_TYPE if isinstance(named_type, Constant) else named_type
    if decl.kind == "enumerator" and decl.parent:
        return EnumType((decl.parent,))
    value = written_types.declared_type(context, decl, owner, None, env)
    if decl.kind in FUNCTIONS:
        return FunctionType(value)
    for other, holder in found.hits[1:4] if isinstance(value, (Unknown, Outside)) else ():
        value = written_types.declared_type(context, other, holder, None, env)
    if len(found.hits) > 1 and decl.kind in ("field", "variable"):
        value = written_types.either(
            value, (written_types.declared_type(context, *hit, None, env) for hit in found.hits[1:])
        )
    inherits_const = decl.kind == "field" and receiver is not None and receiver.const and not value.ref
    is_const = value.const or (inherits_const and not decl.flags & MUTABLE)
    return qualified(value, is_const or (isinstance(value, ClassType) and _is_const_copy(decl, env.scope)), "&")


def _is_const_copy(variable: Decl, scope: Decl | None) -> bool:
    """Whether a lambda that is not `mutable` has captured a variable by value on the way to a scope."""
    is_automatic = variable.kind in ("local", "parameter") and not variable.flags & STATIC
    while is_automatic and scope is not None and scope is not variable.parent:
        copied = scope.detail.value if scope.kind == "lambda" else None
        if copied and mentions(copied, variable.name) == (copied[0] == "list"):
            return True
        scope = scope.parent
    return False


def _undeclared_value(context: Context, name: QualifiedName, referent: Referent, env: Environment) -> Type:
    found, receiver = referent
    if found.doubt == DEPENDENT_SCOPE:
        return DEPENDENT
    if receiver is not None:
        return ILL_FORMED if members.surely_lacks(context, receiver, found, env.path) else UNKNOWN_TYPE
    if len(name) > 1:
        scope = written_types.evaluate(context, ("qualifier", name[:-1]), env)
        return ILL_FORMED if members.surely_lacks(context, scope, found, env.path) else UNKNOWN_TYPE
    word = unqualified_word(name)
    defined = macros.visible(context, env.path, word) if word else None
    return macro_type(context, defined[-1], env) if defined else UNKNOWN_TYPE


def _called(context: Context, callee: Expr, arguments: Sequence[Expr], env: Environment) -> Type:
    functions, call, value, names_type = callee_of(context, callee, arguments, env)
    if functions:
        return calls.result(context, functions, call, env)
    if names_type:
        return calls.constructed(context, value, arguments, env)
    return _value_called(context, value, arguments, env)


def _value_called(context: Context, value: Type, arguments: Sequence[Expr], env: Environment) -> Type:
    if isinstance(value, ClassType):
        return calls.method_result(context, value, "operator()", env, arguments)
    value = value.target if isinstance(value, Pointer) else value
    if isinstance(value, (FunctionType, Closure)):
        return value.result
    return value if isinstance(value, (Dependent, Unknown)) else UNKNOWN_TYPE
