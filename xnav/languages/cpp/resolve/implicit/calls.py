"""The functions that an operation calls without naming them: operators, conversions, constructors and destructors."""

from collections.abc import Container, Iterator, Sequence

from xnav.languages.cpp.ir.declarations import FRIEND, FUNCTIONS, LOCAL, STATIC, Decl
from xnav.languages.cpp.ir.operations import Operand, Operands, Operation
from xnav.languages.cpp.ir.written import Expr, plain_name
from xnav.languages.cpp.resolve import guesses
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.implicit import lifetimes
from xnav.languages.cpp.resolve.implicit.lifetimes import ImplicitCall, calling
from xnav.languages.cpp.resolve.inference import (
    calls,
    classes,
    expressions,
    operators,
    overloads,
    signatures,
    standard_library,
)
from xnav.languages.cpp.resolve.lookup import members, namespaces, scopes
from xnav.languages.cpp.resolve.results import UNKNOWN_OPERAND, Call, Function, Meaning
from xnav.languages.cpp.resolve.types import (
    BOOL,
    VOID,
    Builtin,
    ClassType,
    Dependent,
    EnumType,
    Environment,
    Pointer,
    Type,
    Unknown,
    Zero,
    components,
    lvalue,
    plain,
    qualified,
)
from xnav.languages.prelude import PRELUDE

_SIZE = Builtin("unsigned long")
_TESTS = frozenset({"operator!", "operator&&", "operator||"})
_BUILT_IN_FOR_CLASSES = frozenset({"operator&", "operator,", "operator="})
_LOOP_OPERATORS = frozenset({"operator!=", "operator==", "operator++", "operator*"})


def implicit_calls(context: Context, path: str, operation: Operation) -> Iterator[ImplicitCall]:
    context.memo.guess = ""
    at, env = operation.offset, Environment(operation.scope, path, {})
    match operation.action:
        case ("operator", sign, operands):
            yield from _operator(context, at, sign, operands, env)
        case ("invoke", callee, arguments):
            yield from _invocation(context, at, callee, arguments, env)
        case ("suffix", suffix, literal):
            yield from _literal_operator(context, at, suffix, literal, env)
        case ("initialise", target, arguments):
            yield from lifetimes.initialisation(context, at, expressions.decltype(context, target, env), arguments, env)
        case ("convert", target, operand):
            source = _returned(context, operand.value, env) if target == ("result",) else None
            yield from lifetimes.conversion(context, operand, expressions.decltype(context, target, env), env, source)
        case ("iterate", whole):
            yield from _iteration(context, at, expressions.type_of(context, whole, env), env)
        case ("destroy", value):
            yield from lifetimes.destruction(context, at, expressions.decltype(context, value, env), path)
        case ("allocate", keyword, pointer, placement):
            yield from _allocation(context, at, keyword, expressions.type_of(context, pointer, env), placement, env)
        case ("subobjects", function, initialised):
            yield from lifetimes.subobjects(context, at, function, initialised, env)


def may_call(operation: Operation, name: str) -> bool:
    """A test by form alone, which spares a search for one function most of the operations that it meets."""
    action = operation.action
    if name.startswith("~"):
        return action[0] not in ("suffix", "iterate")
    if not name.startswith("operator") or members.is_conversion_name(name):
        return action[0] != "destroy" or name.isidentifier()
    match action:
        case ("operator", sign, _):
            return name in operators.names_tried(sign)
        case ("suffix", suffix, _):
            return name == f'operator""{suffix}'
        case ("allocate", keyword, _, _):
            return name == f"operator {keyword}"
    return name == "operator()" if action[0] == "invoke" else action[0] == "iterate" and name in _LOOP_OPERATORS


def operand_classes(context: Context, function: Decl) -> list[str]:
    """The names of the tree's classes and enums of which a value must be at hand to call a function unnamed."""
    owner = scopes.owner(context, function)
    if isinstance(owner, ClassType):
        return [owner.decl.name] if owner.decl.name else []
    pending, found = list(signatures.parameter_types(context, function)), []
    for each in pending:
        if isinstance(each, (ClassType, EnumType)) and each.decl.path != PRELUDE and each.decl.name:
            found.append(each.decl.name)
        else:
            pending += components(each)
    if not found and function.flags & FRIEND and function.parent:
        return [function.parent.name]
    return list(dict.fromkeys(found))


def hands_on(context: Context, path: str, operation: Operation, class_names: Container[str]) -> bool:
    """Whether a call gives a value of one of some classes to code in which xnav cannot see its type.

    That is a template, a macro, or a function from outside the tree.
    """
    if operation.action[0] != "invoke":
        return False
    _, callee, arguments = operation.action
    env = Environment(operation.scope, path, {})
    functions, call, _, is_type = expressions.callee_of(context, callee.value, [each.value for each in arguments], env)
    decls = [function[0].decl for function in functions]
    if is_type or (decls and not any(decl.detail.template or decl.path == PRELUDE for decl in decls)):
        return False
    return any(each.decl.name in class_names for each in calls.associated(context, call.types(), path))


def _operator(context: Context, at: int, sign: str, operands: Operands, env: Environment) -> Iterator[ImplicitCall]:
    name = operators.function_name(sign)
    first = expressions.type_of(context, operands[0].value, env)
    if operators.is_only_member(name) and not isinstance(first, (ClassType, Unknown, Dependent)):
        # A built-in assignment or subscript may still convert its other operand.
        for operand in operands[1:]:
            yield from lifetimes.conversion(context, operand, plain(first) if sign == "=" else _SIZE, env)
        return
    if sign == "->" and isinstance(first, ClassType):
        yield from _arrows(context, at, first, env)
        return
    types = [first, *(expressions.type_of(context, each.value, env) for each in operands[1:])]
    if choices := operators.overloaded(context, sign, types, env):
        doubt = "" if choices[0].is_sure or not _may_be_built_in(context, types, env.path) else UNKNOWN_OPERAND
        yield from calling(context, at, [each.function for each in choices], doubt)
        function, call, _ = choices[0]
        if len(choices) == 1 and function[0].decl.name == name:
            given = operands[1:] if call.receiver else operands
            yield from lifetimes.passing(context, [function], call, given, env)
    elif _is_open(name, types):
        yield from (ImplicitCall(at, each, Meaning((), UNKNOWN_OPERAND)) for each in operators.names_tried(sign))
    elif name == "operator=" and isinstance(first, ClassType):
        yield from lifetimes.conversion(context, operands[1], qualified(first, True, "&"), env)
    elif name not in _BUILT_IN_FOR_CLASSES or (name == "operator&" and len(operands) == 2):
        yield from _built_in_operands(context, name, operands, types, env)


def _is_open(name: str, operands: Sequence[Type]) -> bool:
    """Whether nothing is known of the operands that could bring an overloaded operator into play."""
    deciding = operands[:1] if operators.is_only_member(name) else operands
    return name not in _BUILT_IN_FOR_CLASSES and all(isinstance(each, (Unknown, Dependent)) for each in deciding)


def _may_be_built_in(context: Context, operands: Sequence[Type], path: str) -> bool:
    """Whether an operator with an operand of unknown type could do without the one function that fits the others."""
    first = operands[0]
    if not isinstance(first, ClassType):
        return True
    return bool(members.conversion_functions(context, classes.complete(context, first, path)))


def _built_in_operands(
    context: Context, name: str, operands: Operands, types: Sequence[Type], env: Environment
) -> Iterator[ImplicitCall]:
    """A built-in operator takes a class through its conversion function."""
    if name in _TESTS:
        for operand in operands:
            yield from lifetimes.initialisation(context, operand.offset, BOOL, (operand,), env)
    elif all(isinstance(each, (ClassType, Builtin, Zero, Pointer)) for each in types):
        for operand, of in zip(operands, types, strict=True):
            if isinstance(of, ClassType) and not standard_library.is_stream(context, of):
                hits = members.conversion_functions(context, classes.complete(context, of, env.path))
                yield from calling(context, operand.offset, [(hit,) for hit in hits])


def _arrows(context: Context, at: int, value: Type, env: Environment) -> Iterator[ImplicitCall]:
    for _ in range(operators.MOST_ARROWS):
        choices = operators.overloaded(context, "->", [value], env) if isinstance(value, ClassType) else []
        if not choices:
            return
        functions = [each.function for each in choices]
        yield from calling(context, at, functions)
        value = calls.result(context, functions, choices[0].call, env)


def _invocation(
    context: Context, at: int, written: Operand, arguments: Operands, env: Environment
) -> Iterator[ImplicitCall]:
    functions, call, value, is_type = expressions.callee_of(context, written.value, [a.value for a in arguments], env)
    if is_type:
        made = calls.constructed(context, value, [each.value for each in arguments], env)
        yield from lifetimes.initialisation(context, written.offset, made, arguments, env)
    elif functions:
        functions = overloads.choose(context, functions, call)
        yield from _by_container(context, written.offset, functions, call, arguments, env)
        yield from lifetimes.passing(context, functions, call, arguments, env)
    elif isinstance(value, ClassType):
        value = classes.complete(context, value, env.path)
        call = call._replace(receiver=value, template_arguments=None)
        functions = calls.candidates(context, members.member(context, value, "operator()").hits, call)
        functions = overloads.choose(context, functions, call) if functions else []
        yield from calling(context, at, functions)
        yield from lifetimes.passing(context, functions, call, arguments, env)
    elif isinstance(value, (Unknown, Dependent)) and _is_local_variable(written.value):
        yield ImplicitCall(at, "operator()", Meaning((), UNKNOWN_OPERAND))


def _by_container(
    context: Context, at: int, functions: list[Function], call: Call, arguments: Operands, env: Environment
) -> Iterator[ImplicitCall]:
    """What a container or a smart pointer makes of the arguments that it is given, or ends when it is reset."""
    function = functions[0][0]
    if function.decl.path == PRELUDE and function.decl.name in ("reset", "clear") and call.receiver:
        yield from lifetimes.destruction(context, at, plain(call.receiver), env.path)
    emplaced = standard_library.emplaced(function, call) or guesses.emplaced_element(context, function)
    if emplaced:
        made, skipped = emplaced
        yield from lifetimes.initialisation(context, at, plain(made), arguments[skipped:], env)


def _literal_operator(
    context: Context, at: int, suffix: str, literal: Expr, env: Environment
) -> Iterator[ImplicitCall]:
    hits = expressions.named(context, plain_name(f'operator""{suffix}')[1], env).found.hits
    functions = overloads.functions(context, hits) if hits else []
    value = expressions.type_of(context, literal, env)
    if isinstance(value, Pointer):
        given: list[Type] = [value, _SIZE]
    elif isinstance(value, Builtin) and value.spelling in ("char", "float", "double"):
        given = [value if value.spelling == "char" else Builtin("long double")]
    else:
        given = [Builtin("unsigned long long")]
    call = Call.with_types(given, env.path)
    yield from calling(context, at, overloads.choose(context, overloads.viable(functions, call), call) if hits else [])


def _iteration(context: Context, at: int, whole: Type, env: Environment) -> Iterator[ImplicitCall]:
    if not isinstance(whole, ClassType):
        return
    whole = lvalue(classes.complete(context, whole, env.path))
    ends: list[Type] = []
    for name in ("begin", "end"):
        hits = tuple(hit for hit in members.member(context, whole, name).hits if hit.decl.kind in FUNCTIONS)
        call = Call.with_types([], env.path, whole) if hits else Call.with_types([whole], env.path)
        if functions := calls.candidates(context, hits, call, None if hits else name):
            yield from calling(context, at, overloads.choose(context, functions, call))
            ends.append(lvalue(calls.result(context, functions, call, env)))
    for sign, operands in (("!=", ends), ("++", ends[:1]), ("*", ends[:1])) if len(ends) == 2 else ():
        yield from calling(context, at, [each.function for each in operators.overloaded(context, sign, operands, env)])


def _allocation(
    context: Context, at: int, keyword: str, pointer: Type, placement: Operands, env: Environment
) -> Iterator[ImplicitCall]:
    name, is_new = f"operator {keyword}", keyword.startswith("new")
    target = classes.complete(context, pointer.target, env.path) if isinstance(pointer, Pointer) else pointer
    if not is_new and isinstance(pointer, Pointer):
        yield from lifetimes.destruction(context, at, plain(target), env.path)
    own = members.member(context, target, name).hits if isinstance(target, ClassType) else ()
    hits = own or namespaces.unqualified(context, (), name, env.path, "name", ()).hits
    given = [_SIZE if is_new else Pointer(VOID), *(expressions.type_of(context, a.value, env) for a in placement)]
    call = Call.with_types(given, env.path)
    functions = overloads.functions(context, hits) if hits else []
    fitting = [each for each in functions if overloads.takes(each, len(given))]
    if own and not is_new and not fitting:
        # A class's `operator delete` may take the size as well.
        fitting = [each for each in functions if overloads.takes(each, 2)]
    elif not own:
        # The standard library's own, which the tree does not declare, serves where these do not fit.
        fitting = [each.function for each in overloads.fitting(context, fitting, call)]
    yield from calling(context, at, overloads.choose(context, fitting, call) if fitting else [])


def _returned(context: Context, value: Expr, env: Environment) -> Type | None:
    """A local that a function returns is moved, not copied."""
    if not _is_local_variable(value):
        return None
    declared = expressions.decltype(context, value, env)
    return None if declared.ref else qualified(declared, declared.const, "&&")


def _is_local_variable(value: Expr) -> bool:
    match value:
        case ("name", ((identifier, _),)) if not isinstance(identifier, (str, tuple)):
            is_variable = identifier.kind in ("local", "parameter") and not scopes.is_template_parameter(identifier)
            return is_variable and identifier.flags & (LOCAL | STATIC) == LOCAL
    return False
