"""The places where C++ may call a function without naming it, with all that is needed to work out which one later."""

from typing import Literal, NamedTuple, TypeAlias

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.written import Expr


class Operand(NamedTuple):
    """An expression, and the offset of its first token."""

    offset: int
    value: Expr
    items: "tuple[Operand, ...]" = ()
    """What is inside it, if it is a braced list."""
    is_designated: bool = False


Operands: TypeAlias = tuple[Operand, ...]

ApplyOperator: TypeAlias = tuple[Literal["operator"], str, Operands]
"""The sign and the operands. The postfix operators are spelled `x++` and `x--`."""
ApplySuffix: TypeAlias = tuple[Literal["suffix"], str, Expr]
"""A user-defined literal's suffix, and the literal without it."""
Invoke: TypeAlias = tuple[Literal["invoke"], Operand, Operands]
"""What stands before a call's brackets, at its last name, and the arguments. The operation is at the bracket."""
Initialise: TypeAlias = tuple[Literal["initialise"], Expr, Operands]
"""Direct initialisation of the type of an expression, as in `T x(a, b)`, `new T(a, b)` or a cast."""
Convert: TypeAlias = tuple[Literal["convert"], Expr, Operand]
"""Copy initialisation of the type of an expression, as in `T x = a` or `return a`, or initialisation by braces."""
Iterate: TypeAlias = tuple[Literal["iterate"], Expr]
"""The range of a `for` loop."""
Destroy: TypeAlias = tuple[Literal["destroy"], Expr]
"""The end of the life of a value, unless its type is a reference."""
Allocate: TypeAlias = tuple[Literal["allocate"], str, Expr, Operands]
"""`new`, `new[]`, `delete` or `delete[]`, the pointer that it gives or takes, and its placement arguments."""
Subobjects: TypeAlias = tuple[Literal["subobjects"], Decl, tuple[Expr, ...]]
"""A constructor or a destructor, which also makes or ends the bases and fields, and those that it names itself."""

Action: TypeAlias = (
    ApplyOperator | ApplySuffix | Invoke | Initialise | Convert | Iterate | Destroy | Allocate | Subobjects
)

TRUTH: Expr = ("typed", ("builtin", "bool"))
"""What a condition initialises."""


class Operation(NamedTuple):
    offset: int
    """That of the token which causes it, or of the macro that makes that token."""
    scope: Decl | None
    action: Action
