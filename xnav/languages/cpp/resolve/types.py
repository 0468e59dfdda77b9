"""Types with their names resolved."""

from typing import Any, NamedTuple

from xnav.languages.cpp.ir.declarations import Decl

LVALUE, RVALUE = 1, 2


class Type(NamedTuple):
    """`what` and `args` depend on the kind.

    class, enum   its declarations; template arguments, or None inside the template itself
    ptr           arrays too; the one argument is what it points to
    fn            the result, then the parameters
    lambda        how many arguments it takes, if that is fixed; the result
    prim, value   a built-in type's spelling, or a constant's
    namespace     its path
    outside       the name of a type that the tree does not declare
    variable      the position of a template parameter being deduced
    pack, list    several types: a parameter pack, a braced list
    unknown       after a call of a name from outside the tree, that name, since it may be a class
    dependent
    """

    kind: str
    what: Any = None
    args: "tuple[Type, ...] | None" = None
    outer: "Type | None" = None
    """The class that it is a member of."""
    const: bool = False
    ref: int = 0
    """A reference's sort, or an expression's value category."""

    def qualified(self, const: bool, ref: int) -> "Type":
        return Type(self[0], self[1], self[2], self[3], const, ref)

    @property
    def plain(self) -> "Type":
        return Type(self[0], self[1], self[2], self[3]) if self[4] or self[5] else self

    @property
    def inner(self) -> "Type":
        return self.args[0] if self.args else UNKNOWN_TYPE


Bindings = dict[Decl, tuple[Type, ...]]
"""The arguments of each template that a type is being worked out inside."""


class Context(NamedTuple):
    scope: Decl | None
    path: str
    bindings: Bindings


Hit = tuple[Decl, Type | None]
"""A declaration that lookup found, and the class in which it found it."""


class Found(NamedTuple):
    hits: tuple[Hit, ...] = ()
    doubt: str = ""
    """With hits, why they may be wrong. With none, why the name may still be something in the tree."""


NOTHING = Found()
UNKNOWN_TYPE = Type("unknown")
DEPENDENT = Type("dependent")
BOOL, INT = Type("builtin", "bool"), Type("builtin", "int")
VAGUE = frozenset({"unknown", "dependent"})


def pointer_to(inner: Type) -> Type:
    return Type("ptr", None, (inner.qualified(inner.const, 0) if inner.ref else inner,))


def depth_of(of: Type) -> int:
    return 1 + max(map(depth_of, of.args), default=0) if of.args else 1
