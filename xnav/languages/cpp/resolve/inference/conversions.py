"""How well an argument fits a parameter."""

from collections.abc import Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import EXPLICIT, OPEN, SPECIALISED, Decl
from xnav.languages.cpp.ir.written import mentions
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import (
    classes,
    constraints,
    deduction,
    overloads,
    signatures,
    standard_library,
    written_types,
)
from xnav.languages.cpp.resolve.inference.deduction import Deduced
from xnav.languages.cpp.resolve.lookup import members
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import Hit
from xnav.languages.cpp.resolve.types import (
    INT,
    NULLPTR,
    VOID,
    BracedList,
    Builtin,
    ClassType,
    Closure,
    Dependent,
    EnumType,
    FunctionType,
    Outside,
    Pointer,
    Type,
    Unknown,
    Variable,
    Zero,
    components,
    has_variables,
    is_known,
    plain,
    qualified,
)
from xnav.languages.prelude import PRELUDE

# The standard's ranks, with fractions for its tie-breakers. Lower is better.
EXACT, ADDS_CONST, PROMOTION, CONVERSION, USER, ELLIPSIS = 0.0, 0.1, 1.0, 2.0, 3.0, 4.0
UNLIKELY = 5.0
"""It does not fit as far as xnav can see, but a type may have been worked out wrongly."""
IMPOSSIBLE = 100.0
Rank = float | None
"""None where a type is not known well enough to say."""

BINDS_CONST_REFERENCE = ADDS_CONST / 50
_POINTS_TO_CONST = ADDS_CONST / 25
_UNSURE = 0.5
"""Added to a user-defined conversion that may not apply."""
_PROMOTED = {"bool", "char", "signed char", "unsigned char", "short", "unsigned short", "wchar_t", "char16_t"}


class UserConversion(NamedTuple):
    rank: float
    functions: tuple[Hit, ...] = ()
    """The constructors or conversion functions that fit best."""


def rank(context: Context, parameter: Type, argument: Type, deduced: Deduced, path: str, user: bool = True) -> Rank:
    """`user` allows a constructor or a conversion function, of which a conversion may use only one."""
    if isinstance(argument, (Unknown, Dependent)) or isinstance(parameter, (Unknown, Dependent)):
        is_constructed = (
            isinstance(argument, Unknown) and isinstance(parameter, Outside) and parameter.name == argument.callee
        )
        return EXACT if is_constructed else None
    if isinstance(argument, Closure) and _takes_other_arguments(parameter, argument):
        return IMPOSSIBLE
    if isinstance(parameter, Variable):
        return _rank_deduced(parameter, argument, deduced)
    found = standard(context, parameter, argument, deduced, path)
    if found == IMPOSSIBLE and user and may_convert(parameter, argument):
        found = user_defined(context, plain(parameter), argument, path, False).rank
    if found is None or found >= IMPOSSIBLE or not parameter.ref:
        return found
    is_lvalue = argument.ref == "&" and (found < PROMOTION or (found < USER and isinstance(parameter, ClassType)))
    if parameter.ref == "&&":
        return IMPOSSIBLE if is_lvalue else found
    if parameter.const:
        return found if is_lvalue and argument.const else found + BINDS_CONST_REFERENCE
    return found if is_lvalue and not argument.const else found + UNLIKELY


def is_sure(found: Rank) -> bool:
    """Whether a rank is that of a conversion which is known to exist."""
    return found is not None and found < USER + _UNSURE


def may_convert(parameter: Type, argument: Type) -> bool:
    """Whether a user-defined conversion could serve. Its result is a temporary, and deduces nothing."""
    if not isinstance(parameter, ClassType) and not isinstance(argument, ClassType):
        return False
    binds_temporary = (
        parameter.ref != "&" or parameter.const or standard_library.is_standard(argument, "reference_wrapper")
    )
    return binds_temporary and not has_variables(parameter)


def is_convertible(context: Context, source: Type, target: Type) -> bool | None:
    if not is_known(source) or not is_known(target):
        return None
    homes = [each.decl.path for each in (source, target) if isinstance(each, ClassType) and each.decl.path != PRELUDE]
    found = rank(context, target, source, {}, homes[0] if homes else PRELUDE)
    if found is None or USER + _UNSURE <= found < IMPOSSIBLE:
        return None
    return found < IMPOSSIBLE


def standard(context: Context, parameter: Type, argument: Type, deduced: Deduced, path: str) -> Rank:
    """The rank without user-defined conversions, and before any reference is bound."""
    if isinstance(parameter, Outside) or isinstance(argument, Outside):
        return _rank_outside(parameter, argument, deduced)
    if isinstance(argument, BracedList):
        return _rank_list(context, parameter, argument.items, deduced, path)
    if isinstance(parameter, Builtin):
        return _rank_arithmetic(context, parameter.spelling, argument)
    if isinstance(parameter, Pointer):
        return _rank_pointer(context, parameter.target, argument, deduced, path)
    if isinstance(parameter, ClassType) and isinstance(argument, ClassType):
        return _rank_class(context, parameter, argument, deduced, path)
    if isinstance(parameter, EnumType) and isinstance(argument, EnumType) and classes.is_same(parameter, argument):
        return EXACT
    return IMPOSSIBLE


@memoized(UserConversion(IMPOSSIBLE))
def user_defined(context: Context, parameter: Type, argument: Type, path: str, is_explicit: bool) -> UserConversion:
    """Direct initialisation `is_explicit`, and may use an explicit conversion function."""
    ways: list[tuple[float, float, Hit]] = []
    if isinstance(parameter, ClassType):
        constructors = members.constructors(context, classes.complete(context, parameter, path))
        for constructor in sorted(constructors, key=lambda each: bool(each.decl.detail.template)):
            # No template can beat an exact fit, so a guess in judging one must not cast doubt on that.
            if constructor.decl.detail.template and any(way[:2] < (USER, ADDS_CONST) for way in ways):
                break
            if not constructor.decl.flags & EXPLICIT and signatures.accepts([constructor.decl], 1):
                ways.append((*_rank_constructor(context, constructor, argument, path), constructor))
    if isinstance(argument, ClassType):
        for function in members.conversion_functions(context, classes.complete(context, argument, path), is_explicit):
            found = rank(context, parameter, written_types.declared_type(context, *function), {}, path, user=False)
            overall = USER + _UNSURE if found is None else USER + found / 20 if found < UNLIKELY else IMPOSSIBLE
            ways.append((overall, overloads.rank_receiver(function.decl, argument), function))
    best = min(((overall, inner) for overall, inner, _ in ways), default=(IMPOSSIBLE, 0))
    if best[0] >= IMPOSSIBLE:
        return UserConversion(IMPOSSIBLE)
    return UserConversion(best[0], tuple(hit for overall, inner, hit in ways if (overall, inner) == best))


def _rank_constructor(context: Context, constructor: Hit, argument: Type, path: str) -> tuple[float, float]:
    """The rank of converting by a constructor, and how well its own parameter fits."""
    parameters = signatures.parameter_types(context, *constructor)
    deduced: Deduced = {}
    found = rank(context, parameters[0], argument, deduced, path, user=False) if parameters else None
    if found is None:
        return USER + _UNSURE, UNLIKELY
    if found >= UNLIKELY:
        return IMPOSSIBLE, found
    if not constructor.decl.detail.template:
        return USER, found
    is_enabled = constraints.are_satisfied(context, constructor, overloads.completed(context, constructor, deduced))
    if is_enabled is False:
        return IMPOSSIBLE, found
    # Of two that fit alike, the one that is no template wins.
    return USER if is_enabled else USER + _UNSURE, found + ADDS_CONST


def _rank_deduced(parameter: Variable, argument: Type, deduced: Deduced) -> Rank:
    if isinstance(argument, BracedList):
        return IMPOSSIBLE
    value = INT if isinstance(argument, Zero) else argument
    is_forwarded = parameter.ref == "&&" and not parameter.const and argument.ref == "&"
    keeps_const = value.const and bool(parameter.ref) and not parameter.const
    value = qualified(value, keeps_const, "&" if is_forwarded else "")
    earlier = deduced.setdefault(parameter.position, value)
    if earlier is not value and deduction.unify(plain(earlier), plain(value), {}) is False:
        return UNLIKELY
    if parameter.ref != "&":
        return EXACT
    if parameter.const:
        return EXACT if argument.const and argument.ref == "&" else BINDS_CONST_REFERENCE
    return EXACT if argument.const or argument.ref == "&" else UNLIKELY


def _rank_outside(parameter: Type, argument: Type, deduced: Deduced) -> Rank:
    if isinstance(parameter, Outside) and isinstance(argument, Outside) and parameter.name == argument.name:
        deduction.unify(plain(parameter), plain(argument), deduced)
        return EXACT
    is_compound = isinstance(parameter, (ClassType, Pointer)) or isinstance(argument, (ClassType, Pointer))
    return UNLIKELY if is_compound else None


def _rank_list(context: Context, parameter: Type, items: Sequence[Type], deduced: Deduced, path: str) -> Rank:
    if not isinstance(parameter, ClassType):
        if len(items) > 1:
            return IMPOSSIBLE
        return rank(context, plain(parameter), items[0], deduced, path) if items else EXACT
    if parameter.decl.name == "initializer_list":
        if items and parameter.arguments:
            rank(context, parameter.arguments[0], items[0], deduced, path)
        return EXACT - ADDS_CONST
    if len(items) == 1 and isinstance(items[0], ClassType) and classes.is_same(parameter, items[0]):
        return EXACT
    constructors = [hit.decl for hit in members.constructors(context, classes.complete(context, parameter, path))]
    is_open = signatures.accepts(constructors, len(items)) or any(map(takes_initializer_list, constructors))
    return USER if is_open or not constructors else UNLIKELY


def takes_initializer_list(constructor: Decl) -> bool:
    return any(mentions(parameter.type, "initializer_list") for parameter in constructor.detail.parameters[:1])


def _rank_pointer(context: Context, target: Type, argument: Type, deduced: Deduced, path: str) -> Rank:
    if isinstance(argument, Zero) or plain(argument) == NULLPTR:
        return IMPOSSIBLE if has_variables(target) else CONVERSION
    if isinstance(argument, (FunctionType, Closure)):
        if isinstance(target, FunctionType):
            deduction.unify(target.result, argument.result, deduced)
        elif not isinstance(target, Variable):
            return IMPOSSIBLE
        return EXACT if isinstance(argument, FunctionType) else USER
    if not isinstance(argument, Pointer):
        return IMPOSSIBLE
    source = argument.target
    extra = 0.0 if target.const == source.const else _POINTS_TO_CONST if target.const else UNLIKELY
    if isinstance(target, Variable):
        deduced.setdefault(target.position, qualified(source, source.const and not target.const, ""))
        return extra if target.const else EXACT
    if isinstance(source, (Unknown, Dependent)) or isinstance(target, (Unknown, Dependent)):
        return None
    if plain(target) == VOID and plain(source) != VOID:
        return CONVERSION + 0.5 + extra
    if isinstance(target, ClassType) and isinstance(source, ClassType):
        return _rank_class(context, target, source, deduced, path) + extra
    fits = deduction.unify(plain(target), plain(source), deduced)
    return None if fits is None else extra if fits else IMPOSSIBLE


def _rank_class(context: Context, parameter: ClassType, argument: ClassType, deduced: Deduced, path: str) -> float:
    if _is_instance_of(parameter, argument, deduced):
        return EXACT
    verdict = IMPOSSIBLE
    for base, distance in classes.ancestors(context, classes.complete(context, argument, path)):
        if isinstance(base, (Unknown, Dependent, Outside)):
            verdict = UNLIKELY
        elif distance and isinstance(base, ClassType) and _is_instance_of(parameter, base, deduced):
            return CONVERSION + distance / 100
    return verdict


def _is_instance_of(parameter: ClassType, argument: ClassType, deduced: Deduced) -> bool:
    if not classes.is_same(parameter, argument):
        return False
    if parameter.arguments is None or argument.arguments is None:
        return True
    if (parameter.decl.flags | argument.decl.flags) & SPECIALISED and parameter.decl is not argument.decl:
        return True
    return deduction.unify_all(parameter.arguments, argument.arguments, deduced) is not False


def _rank_arithmetic(context: Context, to: str, argument: Type) -> float:
    source = "int" if isinstance(argument, Zero) else argument.spelling if isinstance(argument, Builtin) else None
    if source == to:
        return EXACT
    if to in ("void", "nullptr") or source in ("void", "nullptr"):
        return CONVERSION if isinstance(argument, Zero) else IMPOSSIBLE
    if source is not None:
        return PROMOTION if (to == "int" and source in _PROMOTED) or (to, source) == ("double", "float") else CONVERSION
    if isinstance(argument, EnumType) and argument.decl.flags & OPEN:
        fixed = written_types.declared_type(context, argument.decl)
        underlying = fixed.spelling if isinstance(fixed, Builtin) else "int"
        if to == underlying:
            return PROMOTION
        return PROMOTION + 0.5 if to == "int" and underlying in _PROMOTED else CONVERSION
    return CONVERSION + 0.8 if to == "bool" and isinstance(argument, (Pointer, FunctionType)) else IMPOSSIBLE


def _takes_other_arguments(parameter: Type, closure: Closure) -> bool:
    """Whether a lambda takes another number of arguments than a function pointer or wrapper would give it."""
    signature = next(iter(components(parameter)), None)
    if not isinstance(signature, FunctionType) or signature.parameters is None or closure.arity is None:
        return False
    if any(
        isinstance(each, (Unknown, Dependent)) or deduction.pack_position(each) is not None
        for each in signature.parameters
    ):
        return False
    return len(signature.parameters) != closure.arity
