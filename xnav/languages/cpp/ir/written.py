"""Types and expressions as the source writes them.

They name nothing outside their file, so they stay true whatever happens to other files. Each is a tuple whose first
item is its tag: mypy checks these like classes, while they cost next to nothing to make and `marshal` can store them.
Take them apart with `match`, or with the functions at the end of this module.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from xnav.languages.cpp.ir.declarations import Decl

Identifier: TypeAlias = "str | Decl | Decltype"
"""A word, or the local that the reader knows it to mean. Before `::` also `decltype(...)`, or "" as in `::a`."""
NamePart: TypeAlias = tuple[Identifier, "tuple[WrittenType, ...] | None"]
"""An identifier, with its template arguments if it has any."""
QualifiedName: TypeAlias = tuple[NamePart, ...]
"""The parts of `a::b<T>`."""

Unknown: TypeAlias = tuple[Literal["unknown"]]
Name: TypeAlias = tuple[Literal["name"], QualifiedName]
"""A type's name or a value's: only lookup can tell."""

# Types.

Tag: TypeAlias = tuple[Literal["tag"], QualifiedName]
"""The name after `struct`, `class`, `union` or `enum`."""
Qualifier: TypeAlias = tuple[Literal["qualifier"], QualifiedName]
"""A name where only a scope can stand: before `::`, or after `using namespace`."""
Builtin: TypeAlias = tuple[Literal["builtin"], str]
Auto: TypeAlias = tuple[Literal["auto"]]
Decltype: TypeAlias = tuple[Literal["decltype"], "Expr"]
DefinedInPlace: TypeAlias = tuple[Literal["in_place"], int]
"""A class or enum that is defined where it is used, by its index among the file's declarations."""
Modifier: TypeAlias = Literal["ptr", "ref", "rref", "array", "const", "pack"]
Modified: TypeAlias = tuple[Modifier, "WrittenType"]
Signature: TypeAlias = tuple[Literal["fn"], "WrittenType", "tuple[WrittenType, ...]"]
"""A function type's result and parameters."""
Value: TypeAlias = tuple[Literal["value"], str]
"""A template argument that is one token."""
Constant: TypeAlias = tuple[Literal["constant"], "Expr"]
"""A template argument that is any other expression."""

WrittenType: TypeAlias = (
    Unknown | Name | Tag | Qualifier | Builtin | Auto | Decltype | DefinedInPlace | Modified | Signature | Value
    | Constant
)  # fmt: skip

# Expressions.

This: TypeAlias = tuple[Literal["this"]]
Zero: TypeAlias = tuple[Literal["zero"]]
"""The literal 0, which is also a null pointer."""
Number: TypeAlias = tuple[Literal["number"], int, str]
"""Any other integer literal, with the spelling of its type."""
Boolean: TypeAlias = tuple[Literal["boolean"], bool]
Typed: TypeAlias = tuple[Literal["typed"], "WrittenType"]
"""A value whose type is plain to see: any other literal, a cast, or `new`."""
Member: TypeAlias = tuple[Literal["member"], "Expr", bool, QualifiedName]
"""The object, whether `->` follows it, and the member's name."""
Initialised: TypeAlias = tuple[Literal["initialised"], QualifiedName]
"""A member or base in a constructor's initialiser list."""
Call: TypeAlias = tuple[Literal["call"], "Expr", "tuple[Expr, ...]"]
BracedList: TypeAlias = tuple[Literal["list"], "tuple[Expr, ...]"]
Subscript: TypeAlias = tuple[Literal["index"], "Expr", "Expr"]
Unary: TypeAlias = tuple[Literal["unary"], str, "Expr"]
"""The postfix operators are spelled `x++` and `x--`. The brackets around a callee's name are `()`."""
Binary: TypeAlias = tuple[Literal["binary"], str, "Expr", "Expr"]
Conditional: TypeAlias = tuple[Literal["either"], "Expr", "Expr"]
"""The two values of `?:`."""
Lambda: TypeAlias = tuple[Literal["lambda"], "Expr", int | None]
"""What a lambda returns, and how many arguments it takes if that is fixed."""
PackExpansion: TypeAlias = tuple[Literal["expansion"]]

# These stand for what a value comes out of or goes into.

Element: TypeAlias = tuple[Literal["element"], "Expr"]
"""An element of a range."""
Slot: TypeAlias = tuple[Literal["slot"], "Expr", int]
"""An aggregate's part at a position."""
SlotAfter: TypeAlias = tuple[Literal["after"], "Expr", str, int]
"""An aggregate's part so many places after the one that a designator named."""
Argument: TypeAlias = tuple[Literal["argument"], "Expr", int]
"""A callee's parameter at a position."""
Onward: TypeAlias = tuple[Literal["onward"], "Expr", "Expr"]
"""A cast or an argument, and what the result of that cast or call goes into in turn."""
Callback: TypeAlias = tuple[Literal["callback"], "Expr", "tuple[Expr, ...]", int, int]
"""A lambda's parameter: the callee that takes the lambda, the values before it, its position, and the parameter's."""
Result: TypeAlias = tuple[Literal["result"]]
"""The result of the enclosing function."""

Expr: TypeAlias = (
    Unknown | Name | This | Zero | Number | Boolean | Typed | Member | Initialised | Call | BracedList | Subscript
    | Unary | Binary | Conditional | Lambda | PackExpansion | Element | Slot | SlotAfter | Argument | Onward | Result
    | Callback
)  # fmt: skip

UNKNOWN: Unknown = ("unknown",)
AUTO: Auto = ("auto",)
PACK_EXPANSION: PackExpansion = ("expansion",)


def plain_name(identifier: Identifier) -> Name:
    """A name with no qualifier and no template arguments."""
    return ("name", ((identifier, None),))


def conjunction(earlier: Expr | None, condition: Expr) -> Expr:
    return condition if earlier is None else ("binary", "&&", earlier, condition)


def last_word(name: QualifiedName) -> str:
    """The `b` of `a::b<T>`. It is empty if the name ends in a `decltype`."""
    identifier, _ = name[-1]
    if isinstance(identifier, str):
        return identifier
    return "" if isinstance(identifier, tuple) else identifier.name


def template_arguments(name: QualifiedName) -> tuple[WrittenType, ...] | None:
    """The `T` of `a::b<T>`."""
    _, arguments = name[-1]
    return arguments


def unqualified_word(name: QualifiedName) -> str | None:
    """The word, if the name has no qualifier and is not known to be a local."""
    identifier, _ = name[0]
    return identifier if len(name) == 1 and isinstance(identifier, str) else None


def words_of(name: QualifiedName) -> list[str]:
    """The words of `a<T>::b`, without their template arguments."""
    return [identifier for identifier, _ in name if identifier and isinstance(identifier, str)]


def unmodified(written: WrittenType) -> WrittenType:
    """A type without the `const`, pointers and references around it."""
    while True:
        match written:
            case ("const" | "ref" | "rref" | "ptr", inner):
                written = inner
            case _:
                return written


def is_deduced(written: WrittenType) -> bool:
    return unmodified(written) == AUTO


def substituted(written: WrittenType, variables: dict[str, WrittenType]) -> WrittenType:
    """A type with a value of its type in the place of each of some variables."""

    def replace(part: Any) -> Any:
        match part:
            case ("decltype", ("name", ((str() as word, None),))) if word in variables:
                return variables[word]
            case ("name", ((str() as word, None),)) if word in variables:
                return ("typed", ("ref", variables[word]))
        return tuple(map(replace, part)) if isinstance(part, tuple) else part

    found: WrittenType = replace(written)
    return found


def mentions(written: WrittenType | Expr, word: str) -> bool:
    """Whether a word is among the names that a type or an expression is made of."""
    return word in words_in(written)


def words_in(written: WrittenType | Expr) -> Iterator[str]:
    """Every name in a type or an expression, at any depth."""
    inner: tuple[WrittenType | Expr, ...] = ()
    match written:
        case ("name" | "tag" | "qualifier" | "initialised", name):
            yield from _words_in_name(name)
        case ("member", receiver, _, name):
            yield from _words_in_name(name)
            inner = (receiver,)
        case ("ptr" | "ref" | "rref" | "array" | "const" | "pack" | "typed", modified):
            inner = (modified,)
        case ("decltype" | "constant", operand) | ("unary", _, operand):
            inner = (operand,)
        case ("fn", result, parameters):
            inner = (result, *parameters)
        case ("call", callee, arguments):
            inner = (callee, *arguments)
        case ("list", items):
            inner = items
        case ("index" | "either", left, right) | ("binary", _, left, right):
            inner = (left, right)
    for each in inner:
        yield from words_in(each)


def _words_in_name(name: QualifiedName) -> Iterator[str]:
    for identifier, arguments in name:
        if isinstance(identifier, tuple):
            yield from words_in(identifier)
        else:
            yield identifier if isinstance(identifier, str) else identifier.name
        for argument in arguments or ():
            yield from words_in(argument)
