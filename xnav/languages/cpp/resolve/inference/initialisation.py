"""Which constructor or conversion function makes an object."""

from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import classes, conversions, overloads, signatures
from xnav.languages.cpp.resolve.lookup import members
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import UNKNOWN_BASE, UNKNOWN_OPERAND, Call, Function, Hit
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    ClassType,
    Dependent,
    Type,
    Unknown,
    components,
    plain,
    qualified,
)


def constructors_for(context: Context, made: Type, call: Call) -> list[Function]:
    """The best constructors for some arguments. None fits where the compiler makes the constructor itself."""
    made = classes.complete(context, made, call.path)
    if not isinstance(made, ClassType) or not (hits := members.constructors(context, made)):
        return []
    functions = overloads.viable(overloads.functions(context, hits), call)
    if call.arity is not None:
        functions = [each for each in functions if overloads.takes(each, call.arity)]
    if call.arity == 1 and _is_of_class(call.types()[0], made):
        functions = [each for each in functions if _copies(context, each[0], made)]
    return overloads.choose(context, functions, call) if functions else []


def doubt_of_copy(context: Context, made: ClassType, call: Call) -> str:
    """One argument of unknown type may be an object of the class, which a constructor that is not written copies."""
    return UNKNOWN_OPERAND if call.arity == 1 and isinstance(call.types()[0], (Unknown, Dependent)) else ""


@memoized(([], ""))
def converting(
    context: Context, source: Type, target: Type, path: str, is_explicit: bool
) -> tuple[list[Function], str]:
    """The constructors or conversion functions that make one value from another, and why they may not be called."""
    if isinstance(source, (Unknown, Dependent)) or not conversions.may_convert(target, source):
        return [], ""
    fits = conversions.standard(context, target, source, {}, path)
    if fits is not None and fits >= conversions.UNLIKELY:
        hits = conversions.user_defined(context, plain(target), source, path, is_explicit).functions
        may_derive = fits < conversions.IMPOSSIBLE and isinstance(source, ClassType) and isinstance(target, ClassType)
        return overloads.functions(context, hits) if hits else [], UNKNOWN_BASE if may_derive else ""
    if target.ref or not isinstance(target, ClassType) or not isinstance(source, ClassType):
        return [], ""
    if not source.ref and classes.is_same(source, target):
        # A temporary is made in the very place of the object that it initialises.
        return [], ""
    return constructors_for(context, target, Call.with_types([qualified(target, source.const, source.ref)], path)), ""


def list_constructors(context: Context, made: ClassType, call: Call) -> tuple[list[Function], Type] | None:
    """Braces prefer a constructor that takes an `initializer_list`. Gives those that fit, and the list's element."""
    items = call.types()
    if len(items) == 1 and _is_of_class(items[0], made):
        return None
    hits = [hit for hit in members.constructors(context, made) if conversions.takes_initializer_list(hit.decl)]
    ways: list[tuple[float, Function, Type]] = []
    for function in overloads.functions(context, hits) if hits else ():
        element = next(iter(components(signatures.parameter_types(context, *function[0])[0])), UNKNOWN_TYPE)
        worst = max(conversions.rank(context, element, item, {}, call.path) or 0 for item in items)
        if worst < conversions.UNLIKELY and overloads.takes(function, 1):
            ways.append((worst, function, element))
    best = [way for way in ways if way[0] == min(rank for rank, _, _ in ways)]
    return ([function for _, function, _ in best], best[0][2]) if best else None


def _copies(context: Context, constructor: Hit, made: ClassType) -> bool:
    return any(_is_of_class(first, made) for first in signatures.parameter_types(context, *constructor)[:1])


def _is_of_class(of: Type, made: ClassType) -> bool:
    return isinstance(of, ClassType) and classes.is_same(of, made)
