"""Which constructor makes an object."""

from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import classes, overloads, signatures
from xnav.languages.cpp.resolve.inference.overloads import Call, Function
from xnav.languages.cpp.resolve.lookup import members
from xnav.languages.cpp.resolve.results import Hit
from xnav.languages.cpp.resolve.types import ClassType, Type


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


def _copies(context: Context, constructor: Hit, made: ClassType) -> bool:
    return any(_is_of_class(first, made) for first in signatures.parameter_types(context, *constructor)[:1])


def _is_of_class(of: Type, made: ClassType) -> bool:
    return isinstance(of, ClassType) and classes.is_same(of, made)
