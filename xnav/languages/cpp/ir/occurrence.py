"""One use or declaration of a name, with all that is needed to work out its meaning later."""

from typing import Literal, NamedTuple, TypeAlias

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.written import (
    UNKNOWN,
    Expr,
    Initialised,
    Member,
    Name,
    QualifiedName,
    Qualifier,
    Tag,
    Unknown,
)
from xnav.model import Role

Imported: TypeAlias = tuple[Literal["imported"], QualifiedName]
"""The name in a using-declaration."""
MacroName: TypeAlias = tuple[Literal["macro"], str]
"""A name in a directive, which can only be a macro's."""

Reference: TypeAlias = Unknown | Name | Tag | Qualifier | Member | Initialised | Imported | MacroName
"""How a name is written, up to and including itself. That decides how it is looked up."""


Consumer: TypeAlias = (
    tuple[Literal["changed", "called", "escapes", "unused"]]
    | tuple[Literal["bound"], Expr]
    | tuple[Literal["passed"], Expr, int]
    | tuple[Literal["constructs"], Expr, tuple[Expr, ...], int]
)
"""What takes the value of an expression: an assignment to it or a call of it, nothing that the parser follows, nothing
at all, a variable or a cast, a call or an operator at some position, or the constructor of a target."""


_STD_MOVE = (("std", None), ("move", None))


class Enclosing(NamedTuple):
    """The largest expression that is made from a name by `object_of`, and what takes its value."""

    name: Expr
    whole: Expr
    consumer: Consumer


def object_of(expr: Expr) -> Expr | None:
    """The operand of which an expression gives a member, an element or an address, or which it moves."""
    if expr[0] == "member" or expr[0] == "index" or expr[0] == "element" or expr[0] == "slot":
        return expr[1]
    if expr[0] == "call":
        _, callee, arguments = expr
        if callee[0] == "name" and len(arguments) == 1 and callee[1] == _STD_MOVE:
            return arguments[0]
        return callee[1] if callee[0] == "member" else None
    if expr[0] == "unary":
        return expr[2] if expr[1] in ("&", "*") else None
    return expr[2] if expr[0] == "binary" and expr[1] in ("+", "-") else None


class Occurrence(NamedTuple):
    offset: int
    name: str
    role: Role
    scope: Decl | None
    """Where lookup starts."""
    reference: Reference = UNKNOWN
    arguments: tuple[Expr, ...] | None = None
    """Set where the name is called, or names a type that is constructed."""
    declares: Decl | None = None
    setting: Literal["", "unparsed", "macro"] = ""
    """`unparsed` in code that the parser could not read, `macro` in a macro's body."""
    sink: Expr | None = None
    """What the name's value, or its call's, goes into. That chooses among overloads that are not called."""
    is_bracketed: bool = False
    """A callee in brackets, as in `(f)(x)`, is not looked for in its arguments' namespaces."""
    fault: str = ""
    """What went wrong in xnav while it read the name, which then has no certain meaning."""
    is_implicit: bool = False
    """The name is not spelled: `offset` is that of the token which causes the use."""
    enclosing: tuple[Enclosing, ...] = ()
    """A macro's argument may have several."""
