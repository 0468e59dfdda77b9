"""The types of a generic lambda's parameters, which come from the function that calls it back."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.written import UNKNOWN, Expr, words_of
from xnav.languages.cpp.resolve import guesses
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import aggregates, classes, expressions, operators, overloads
from xnav.languages.cpp.resolve.types import (
    DEPENDENT,
    ClassType,
    Environment,
    FunctionType,
    Pointer,
    Type,
    components,
    is_known,
)
from xnav.languages.prelude import PRELUDE

_OVER_ELEMENTS = frozenset({
    "all_of", "any_of", "none_of", "for_each", "count_if", "find_if", "find_if_not", "adjacent_find", "copy_if",
    "remove_if", "remove_copy_if", "replace_if", "erase_if", "unique", "transform", "partition", "stable_partition",
    "partition_point", "is_partitioned", "sort", "stable_sort", "partial_sort", "is_sorted", "nth_element",
    "min_element", "max_element", "minmax_element", "make_heap", "push_heap", "pop_heap", "sort_heap",
    "filter", "take_while", "drop_while",
})  # fmt: skip
"""The standard's algorithms and views that give a callback nothing but elements of their first range."""
_ELEMENT_AT = {"accumulate": 1, "lower_bound": 0, "upper_bound": 1}
"""Those that give it an element in one position, and their own last value in the other."""


def parameter_type(
    context: Context, callee: Expr, earlier: Sequence[Expr], position: int, parameter: int, env: Environment
) -> Type:
    """The lambda is the argument at `position`, after the values `earlier`."""
    functions, call, _, _ = expressions.callee_of(context, callee, [*earlier[:position], UNKNOWN], env)
    is_own = any(function[0].decl.path != PRELUDE for function in functions)
    if is_own and len(functions) == 1:
        taken = overloads.parameters_in(context, functions[0][0], call)[position : position + 1]
        given = _signature(taken[0]) if taken else ()
        if parameter < len(given) and is_known(given[parameter]):
            return given[parameter]
    if not earlier or callee[0] != "name":
        return DEPENDENT
    name = words_of(callee[1])[-1:] or [""]
    if name[0] in _ELEMENT_AT and not is_own and parameter != _ELEMENT_AT[name[0]]:
        return expressions.type_of(context, earlier[-1], env)
    element = _element(context, expressions.type_of(context, earlier[0], env), env)
    if not is_known(element):
        return DEPENDENT
    is_second_range = name == ["transform"] and parameter > 0
    if not is_own and name[0] in (*_OVER_ELEMENTS, *_ELEMENT_AT) and not is_second_range:
        return element
    return guesses.element_for_callback(context, element)


def _signature(callback: Type) -> tuple[Type, ...]:
    """The parameters of a function pointer, or of a wrapper such as `std::function`."""
    inner = next(iter(components(callback)), None)
    return inner.parameters or () if isinstance(inner, FunctionType) else ()


def _element(context: Context, first: Type, env: Environment) -> Type:
    """That of a range or of an iterator."""
    if isinstance(first, ClassType) and aggregates.is_range(context, classes.complete(context, first, env.path)):
        return aggregates.element(context, first, env)
    return operators.unary(context, "*", first, env) if isinstance(first, (ClassType, Pointer)) else DEPENDENT
