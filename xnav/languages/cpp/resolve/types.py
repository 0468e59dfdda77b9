"""Types with their names resolved.

Each class ends in the same three fields. `const` and `ref` qualify it; for an expression, `ref` is its value category.
`tag` only keeps the classes from comparing equal, as tuples otherwise would.
"""

from typing import Literal, NamedTuple, TypeAlias, TypeVar

from xnav.languages.cpp.ir.declarations import Decl

Reference = Literal["", "&", "&&"]
Space = tuple[str, ...]
"""A namespace's path. Anonymous namespaces take no part in it."""


class Unknown(NamedTuple):
    callee: str = ""
    """After a call of a name from outside the tree, that name, since it may be a class."""
    is_ill_formed: bool = False
    """Whether it is known that there is no such type, which takes a template out of an overload set."""
    const: bool = False
    ref: Reference = ""
    tag: str = "unknown"


class Dependent(NamedTuple):
    """It depends on a parameter of the template in which it stands."""

    const: bool = False
    ref: Reference = ""
    tag: str = "dependent"


class Builtin(NamedTuple):
    spelling: str
    const: bool = False
    ref: Reference = ""
    tag: str = "builtin"


class Zero(NamedTuple):
    """The literal 0: an `int` that is also a null pointer."""

    const: bool = False
    ref: Reference = ""
    tag: str = "zero"


class Pointer(NamedTuple):
    """A pointer or an array."""

    target: "Type"
    const: bool = False
    ref: Reference = ""
    tag: str = "pointer"


class FunctionType(NamedTuple):
    result: "Type"
    parameters: "tuple[Type, ...] | None" = None
    """None for a name that may have several overloads."""
    const: bool = False
    ref: Reference = ""
    tag: str = "function"


class Closure(NamedTuple):
    result: "Type"
    arity: int | None
    """How many arguments it takes, if that is fixed."""
    const: bool = False
    ref: Reference = ""
    tag: str = "closure"


class ClassType(NamedTuple):
    decls: tuple[Decl, ...]
    """Its definitions, of which `#if` arms may give several, or else a forward declaration."""
    arguments: "tuple[Type, ...] | None" = None
    """One for each parameter of the template or specialisation. None inside the template itself."""
    outer: "ClassType | None" = None
    """The class that it is a member of."""
    const: bool = False
    ref: Reference = ""
    tag: str = "class"

    @property
    def decl(self) -> Decl:
        return self.decls[0]


class EnumType(NamedTuple):
    decls: tuple[Decl, ...]
    outer: ClassType | None = None
    const: bool = False
    ref: Reference = ""
    tag: str = "enum"

    @property
    def decl(self) -> Decl:
        return self.decls[0]


class Outside(NamedTuple):
    """A type that the tree does not declare."""

    name: str
    arguments: "tuple[Type, ...] | None" = None
    const: bool = False
    ref: Reference = ""
    tag: str = "outside"

    @property
    def is_standard(self) -> bool:
        return self.name.startswith("std::")


class Namespace(NamedTuple):
    """What a name before `::` may be instead of a type."""

    space: Space
    const: bool = False
    ref: Reference = ""
    tag: str = "namespace"


class Constant(NamedTuple):
    """A template argument that is a value: a number, a truth, or the name of an enumerator."""

    value: int | str
    const: bool = False
    ref: Reference = ""
    tag: str = "constant"


class Variable(NamedTuple):
    """In a pattern, a template parameter that is being deduced."""

    position: int
    is_pack: bool = False
    const: bool = False
    ref: Reference = ""
    tag: str = "variable"


class Pack(NamedTuple):
    """The arguments of a parameter pack."""

    items: "tuple[Type, ...]"
    const: bool = False
    ref: Reference = ""
    tag: str = "pack"


class BracedList(NamedTuple):
    items: "tuple[Type, ...]"
    const: bool = False
    ref: Reference = ""
    tag: str = "list"


Type: TypeAlias = (
    Unknown | Dependent | Builtin | Zero | Pointer | FunctionType | Closure | ClassType | EnumType | Outside
    | Namespace | Constant | Variable | Pack | BracedList
)  # fmt: skip
SomeType = TypeVar("SomeType", bound=Type)

Declared: TypeAlias = ClassType | EnumType
"""A type that has declarations and members."""

UNKNOWN_TYPE = Unknown()
ILL_FORMED = Unknown(is_ill_formed=True)
DEPENDENT = Dependent()
VOID, BOOL, INT, NULLPTR = Builtin("void"), Builtin("bool"), Builtin("int"), Builtin("nullptr")

Bindings = dict[Decl, tuple[Type, ...]]
"""The arguments of each template that a type is being worked out inside."""


class Environment(NamedTuple):
    """Where a name or an expression stands."""

    scope: Decl | None
    path: str
    bindings: Bindings


def qualified(of: SomeType, const: bool, ref: Reference) -> SomeType:
    if of.const == const and of.ref == ref:
        return of
    return tuple.__new__(type(of), (*of[:-3], const, ref, of.tag))


def plain(of: SomeType) -> SomeType:
    """A type without `const`, and without being a reference."""
    return qualified(of, False, "") if of.const or of.ref else of


def without_reference(of: SomeType) -> SomeType:
    return qualified(of, of.const, "") if of.ref else of


def lvalue(of: SomeType) -> SomeType:
    return qualified(of, of.const, "&")


def pointer_to(target: Type) -> Pointer:
    return Pointer(without_reference(target))


def components(of: Type) -> tuple[Type, ...]:
    """The types that a type is made of."""
    if isinstance(of, (ClassType, Outside)):
        return of.arguments or ()
    if isinstance(of, Pointer):
        return (of.target,)
    if isinstance(of, (Pack, BracedList)):
        return of.items
    if isinstance(of, FunctionType):
        return (of.result, *(of.parameters or ()))
    return (of.result,) if isinstance(of, Closure) else ()


def flattened(types: "tuple[Type, ...] | list[Type]") -> tuple[Type, ...]:
    """The types with each pack replaced by its items."""
    for each in types:
        if isinstance(each, Pack):
            return tuple([item for each in types for item in (each.items if isinstance(each, Pack) else (each,))])
    return tuple(types)


def size_of(of: Type) -> int:
    """How many types a type is made of, at any depth."""
    parts = components(of)
    return 1 + sum(map(size_of, parts)) if parts else 1


def is_dependent(of: Type) -> bool:
    return isinstance(of, Dependent) or any(map(is_dependent, components(of)))


def has_variables(pattern: Type) -> bool:
    return isinstance(pattern, Variable) or any(map(has_variables, components(pattern)))


def is_known(of: Type) -> bool:
    """Whether nothing in a type is left open."""
    return not isinstance(of, (Unknown, Dependent, Variable)) and all(map(is_known, components(of)))


def is_ill_formed(of: Type) -> bool:
    return of.is_ill_formed if isinstance(of, Unknown) else any(map(is_ill_formed, components(of)))
