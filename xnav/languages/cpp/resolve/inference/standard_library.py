"""What the prelude cannot declare: built-in traits, the parts of a tuple, and what containers make and own."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import DEFINITION, VIRTUAL, Decl
from xnav.languages.cpp.ir.written import Expr, mentions
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import aggregates, classes, conversions, expressions, overloads, written_types
from xnav.languages.cpp.resolve.lookup import members
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import Call, Hit
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    Builtin,
    ClassType,
    Closure,
    Constant,
    Dependent,
    EnumType,
    Environment,
    FunctionType,
    Pointer,
    Type,
    flattened,
    plain,
    pointer_to,
    without_reference,
)
from xnav.languages.prelude import PRELUDE
from xnav.model import Effect

_INTEGERS = frozenset(
    {"int", "long", "short", "char", "bool", "unsigned", "wchar_t", "char8_t", "char16_t", "char32_t"}
)
_OWNERS = frozenset({
    "vector", "deque", "list", "forward_list", "array", "set", "multiset", "unordered_set", "unordered_multiset",
    "stack", "queue", "priority_queue", "pair", "tuple", "variant", "optional", "expected",
})  # fmt: skip
_STRING_PREFIXES = {"char": "", "wchar_t": "w", "char16_t": "u16", "char32_t": "u32"}
_CHANGE_ALL = frozenset({"swap", "iter_swap", "swap_ranges", "tie", "getline", "move", "rotate", "nth_element"})
_CHANGE_FIRST = frozenset({
    "exchange", "advance", "erase", "erase_if", "back_inserter", "front_inserter", "inserter", "sort", "stable_sort",
    "partial_sort", "reverse", "shuffle", "fill", "fill_n", "generate", "generate_n", "iota", "replace", "replace_if",
    "remove", "remove_if", "unique", "partition", "stable_partition", "inplace_merge", "next_permutation",
    "prev_permutation", "make_heap", "push_heap", "pop_heap", "sort_heap",
})  # fmt: skip
_COPY = frozenset({
    "copy", "copy_n", "copy_if", "copy_backward", "transform", "merge", "unique_copy", "reverse_copy", "remove_copy",
    "remove_copy_if", "partial_sum", "set_union", "set_intersection", "set_difference",
})  # fmt: skip
_READ = frozenset({
    "all_of", "any_of", "none_of", "count", "count_if", "find", "find_if", "find_if_not", "adjacent_find", "search",
    "equal", "mismatch", "includes", "accumulate", "reduce", "inner_product", "distance", "binary_search",
    "lower_bound", "upper_bound", "equal_range", "min_element", "max_element", "minmax_element", "is_sorted",
    "lexicographical_compare", "size",
})  # fmt: skip
_GIVE_ACCESS = frozenset(
    {"ref", "addressof", "get", "begin", "rbegin", "data", "for_each", "visit", "apply", "forward"}
)
_TRIVIAL_CLASSES = frozenset({"pair", "optional", "array", "basic_string_view", "reference_wrapper"})


def is_standard(of: Type, *names: str) -> bool:
    """Whether a type is one of the prelude's classes, by name."""
    return isinstance(of, ClassType) and of.decl.path == PRELUDE and of.decl.name in names


def is_stream(context: Context, of: ClassType, name: str = "ostream") -> bool:
    """Whether a class is one of the standard streams, whose `<<` or `>>` gives the stream whatever it is given."""
    return of.decl.path == PRELUDE and any(is_standard(each, name) for each, _ in classes.ancestors(context, of))


def piped(context: Context, left: Expr, right: Expr, env: Environment) -> Expr | None:
    """The call that `range | view(arguments)` stands for, if the right side is one of the standard's views."""
    adaptor, arguments = (right[1], right[2]) if right[0] == "call" else (right, ())
    if adaptor[0] != "name" or (len(adaptor[1]) == 1 and right[0] != "call"):
        return None
    found = expressions.named(context, adaptor[1], env).found
    is_view = found.hits and found.first.path == PRELUDE and found.first.parent and found.first.parent.name == "views"
    return ("call", adaptor, (left, *arguments)) if is_view else None


def emplaced(method: Hit, call: Call) -> tuple[Type, int] | None:
    """The type that a container's method makes from its arguments, and how many of them come before those."""
    decl, owner = method
    if decl.path != PRELUDE or "emplace" not in decl.name or not isinstance(owner, ClassType) or not owner.arguments:
        return None
    if decl.name == "try_emplace":
        return owner.arguments[1], 1
    return owner.arguments[0], int(decl.name == "emplace" and owner.decl.name == "__sequence")


def wrapped(constructor: Hit, source: Type) -> Type | None:
    """What the constructor of an `optional` makes of a value."""
    owner = constructor.owner
    if not isinstance(owner, ClassType) or not is_standard(owner, "optional") or not owner.arguments:
        return None
    return None if is_standard(source, "optional", "nullopt_t") else owner.arguments[0]


def owned(owner: ClassType) -> tuple[Sequence[Type], str]:
    """The types of the objects that end with one of the prelude's classes, and why they may not."""
    held = flattened(owner.arguments or ())
    if owner.decl.name == "shared_ptr":
        return held[:1], "it runs here only if this is the last owner"
    if owner.decl.name == "unique_ptr":
        # An array has the type of a pointer here, and a second argument is a deleter of the user's own.
        return [held[0].target if isinstance(held[0], Pointer) else held[0]] if len(held) == 1 else [], ""
    return held[:2] if owner.decl.name.endswith("map") else held if owner.decl.name in _OWNERS else (), ""


def effect_on_argument(function: str, position: int, count: int, is_address: bool) -> Effect:
    """What a function of `std` does to an object that it is given, or to what a pointer or an iterator leads to."""
    if function in _CHANGE_ALL or (function in _CHANGE_FIRST and position <= is_address):
        return "changes"
    if function in _COPY and is_address:
        # A second range to read from also follows the first.
        return "" if position < 2 else "changes" if count == 3 or position == count - 2 > 2 else "may change"
    if is_address:
        return "" if function in _READ or function in _CHANGE_FIRST else "may change"
    return "may change" if function in _GIVE_ACCESS and not position else ""


def is_built_in(trait: ClassType) -> bool:
    return trait.decl.name.startswith("__is_")


def trait(context: Context, asked: ClassType) -> bool | None:
    arguments = flattened(asked.arguments or ())
    if not arguments or not all(map(_is_classified, arguments)):
        return None
    subject, other = arguments[0], arguments[-1]
    spelling = subject.spelling if isinstance(subject, Builtin) and not subject.ref else ""
    match asked.decl.name:
        case "__is_trivial":
            return _is_trivial(context, without_reference(subject))
        case "__is_base_of":
            return _is_base_of(context, subject, other)
        case "__is_convertible":
            return conversions.is_convertible(context, subject, other)
        case "__is_constructible":
            return _is_constructible(context, subject, other)
        case "__is_assignable":
            return _is_assignable(context, subject, other)
        case "__is_integral":
            return spelling.rpartition(" ")[2] in _INTEGERS
        case "__is_floating_point":
            return spelling.endswith(("float", "double"))
        case "__is_unsigned":
            return spelling.startswith(("unsigned", "bool"))
        case "__is_enum":
            return isinstance(subject, EnumType) and not subject.ref
        case "__is_class":
            return isinstance(subject, ClassType) and not subject.ref
    return None


def result_of(context: Context, function: Decl, call: Call, env: Environment) -> Type | None:
    """The result of `std::get<1>(whole)` and `std::get_if<1>(&whole)`."""
    explicit = call.template_arguments
    if function.name not in ("get", "get_if") or not call.arity or not explicit:
        return None
    index, whole = explicit[0], call.types()[0]
    if not isinstance(index, Constant):
        return None
    if not isinstance(index.value, int):
        return UNKNOWN_TYPE
    if function.name == "get_if" and isinstance(whole, Pointer):
        return pointer_to(aggregates.part(context, whole.target, index.value, env))
    return aggregates.part(context, whole, index.value, env)


def _is_classified(of: Type) -> bool:
    return isinstance(of, (ClassType, EnumType, Pointer, Builtin, FunctionType, Closure))


def _is_constructible(context: Context, made: Type, source: Type) -> bool | None:
    """An explicit constructor or conversion function may serve where no implicit one does."""
    is_convertible = conversions.is_convertible(context, source, made)
    if is_convertible is not False or made.ref:
        return is_convertible
    if isinstance(made, ClassType):
        return _has_fitting(context, made, members.CONSTRUCTORS, source)
    path = source.decl.path if isinstance(source, ClassType) else PRELUDE
    return bool(conversions.user_defined(context, made, source, path, True).functions)


def _is_assignable(context: Context, target: Type, source: Type) -> bool | None:
    if target.const:
        return False
    is_convertible = conversions.is_convertible(context, source, plain(target))
    if is_convertible is False and isinstance(target, ClassType):
        return _has_fitting(context, target, "operator=", source)
    return is_convertible


def _has_fitting(context: Context, holder: ClassType, name: str, argument: Type) -> bool | None:
    """Whether a member takes an argument. The prelude leaves out too many to say that none does."""
    holder = classes.complete(context, plain(holder), holder.decl.path)
    is_constructor = name == members.CONSTRUCTORS
    hits = members.constructors(context, holder) if is_constructor else members.member(context, holder, name).hits
    functions = [each for each in overloads.functions(context, hits) if overloads.takes(each, 1)] if hits else []
    fitting = overloads.fitting(context, functions, Call.with_types([argument], holder.decl.path))
    if any(each.is_enabled and all(map(conversions.is_sure, each.ranks)) for each in fitting):
        return True
    return None if fitting or holder.decl.path == PRELUDE or not holder.decl.flags & DEFINITION else False


def short_name(of: Type) -> str:
    """`string` for `basic_string<char>`, and so on. Empty for any other type."""
    if not isinstance(of, ClassType) or not is_standard(of, "basic_string", "basic_string_view") or not of.arguments:
        return ""
    character = of.arguments[0]
    prefix = _STRING_PREFIXES.get(character.spelling) if isinstance(character, Builtin) else None
    return "" if prefix is None else f"std::{prefix}{of.decl.name.removeprefix('basic_')}"


def _is_base_of(context: Context, base: Type, derived: Type) -> bool | None:
    if not isinstance(base, ClassType) or not isinstance(derived, ClassType):
        return False
    family = [each for each, _ in classes.ancestors(context, classes.complete(context, derived, derived.decl.path))]
    if any(isinstance(each, ClassType) and classes.is_same(each, base) for each in family):
        return True
    return False if all(isinstance(each, ClassType) for each in family) else None


@memoized(True)
def _is_trivial(context: Context, of: Type) -> bool | None:
    """Whether a type has no destructor, copying or virtual function of its own, nor a part that has."""
    if not isinstance(of, ClassType) or of.ref:
        return None if isinstance(of, Dependent) else True
    of = classes.complete(context, of, of.decl.path)
    decl = of.decl
    if decl.path == PRELUDE:
        return decl.name in _TRIVIAL_CLASSES and all(_is_trivial(context, each) for each in of.arguments or ())
    if any(each.flags & VIRTUAL or _is_user_provided(context, each, decl) for each in context.parts(decl)):
        return False
    fields = (written_types.declared_type(context, each, of) for each in context.parts(decl) if each.kind == "field")
    verdicts = (_is_trivial(context, part) for part in (*classes.bases(context, of), *fields))
    return next((each for each in verdicts if not each), True)


def _is_user_provided(context: Context, member: Decl, holder: Decl) -> bool:
    """Whether a member is a destructor or a copy or move constructor that is not defaulted."""
    if member.kind == "constructor":
        parameters = member.detail.parameters
        if len(parameters) != 1 or member.detail.template or not mentions(parameters[0].type, holder.name):
            return False
    elif member.kind != "destructor":
        return False
    return b"default" not in context.text(member.path)[member.offset : member.end]
