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
    """What the name's value goes into, which chooses among overloads that are not called."""
    fault: str = ""
    """What went wrong in xnav while it read the name, which then has no certain meaning."""
    is_implicit: bool = False
    """The name is not spelled: `offset` is that of the token which causes the use."""
    given_to: tuple[Expr, int] | None = None
    """The call or operator that takes the name's object, and where: 0 as the receiver, or as an argument from 1."""
