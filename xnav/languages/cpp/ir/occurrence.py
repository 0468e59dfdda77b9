"""One use or declaration of a name, with all that is needed to work out its meaning later."""

from typing import NamedTuple

from xnav.languages.cpp.ir.facts import UNKNOWN, Decl, Expr
from xnav.model import Role


class Occurrence(NamedTuple):
    offset: int
    name: str
    role: Role
    scope: Decl | None
    """Where lookup starts."""
    expr: Expr = UNKNOWN
    """A `name`, `tag` or `member` expression that ends at this name, `qualifier` before `::`, `initialised` in a
    constructor's list, or `macro` in a directive."""
    arguments: tuple[Expr, ...] | None = None
    """Set where the name is called, or names a type that is constructed."""
    declares: Decl | None = None
    setting: str = ""
    """`unparsed` in code that the parser could not read, `macro` in a macro's body."""
    sink: Expr | None = None
    """What the name's value goes into, which chooses among overloads that are not called."""
