"""What lookup and resolution give, and the reasons why they may be in doubt."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.resolve.types import Declared, Type

NOT_INCLUDED = "no header that this file includes declares it"
GENERATED_NAME = "no code declares it, but a generator's input defines the name"
UNKNOWN_BASE = "a base class could not be found"
UNKNOWN_SCOPE = "the name before `::` could not be resolved"
UNKNOWN_RECEIVER = "the type before `.` or `->` could not be worked out"
UNDEFINED_CLASS = "its class has no definition in the tree"
NO_SUCH_MEMBER = "the class that it was taken to belong to has no such member"
UNKNOWN_OPERAND = "the type of an operand could not be worked out"
DEPENDENT_SCOPE = "it depends on a template argument"
CIRCULAR = "its meaning is circular, or nests too deeply to work out"
OVERLOADED = "the arguments do not single out one overload"
UNCOUNTED = "a designator, an `#if` or braces that are left out hide which field is at this position"
UNPARSED = "the code around it could not be parsed"
IN_MACRO = "it is in a macro, and depends on where that is used"
UNDECLARED = "no declaration of it is in scope"

Sort = Literal["name", "tag", "qualifier"]
"""What a lookup may find: anything, a tag after `struct` and its kin, or a type or namespace."""


class Hit(NamedTuple):
    """A declaration that lookup found."""

    decl: Decl
    owner: Declared | None = None
    """The class or enum in which it was found."""


class Found(NamedTuple):
    hits: tuple[Hit, ...] = ()
    doubt: str = ""
    """With hits, why they may be wrong. With none, why the name may still be something in the tree."""
    likeliest: tuple[Hit, ...] = ()
    """With no hits, the members of a primary template, which a specialisation may replace."""

    @property
    def first(self) -> Decl:
        return self.hits[0].decl


NOTHING = Found()

Function = tuple[Hit, ...]
"""The declarations of one function."""


class Call(NamedTuple):
    arity: int | None
    """How many arguments there are, or None with a pack expansion among them."""
    types: Callable[[], Sequence[Type]]
    """The arguments' types, which are worked out only when their number does not decide."""
    receiver: Type | None
    template_arguments: tuple[Type, ...] | None
    path: str

    @staticmethod
    def with_types(types: Sequence[Type], path: str, receiver: Type | None = None) -> "Call":
        return Call(len(types), lambda: types, receiver, None, path)


Group = tuple[Decl, ...]
"""Declarations of one entity, as far as the file that uses it sees them."""


class Meaning(NamedTuple):
    """What one occurrence of a name refers to."""

    groups: tuple[Group, ...] = ()
    doubt: str = ""
    """With groups, why none is certain. With none, why it may be any declaration of the name within `reach`."""
    reach: Literal["any", "member"] = "any"
    is_guess: bool = False
    """Whether the groups are only the likeliest, so that it may still be any other declaration within `reach`."""

    @property
    def first(self) -> Decl | None:
        return self.groups[0][0] if self.groups else None


class OutsideName(NamedTuple):
    qualified: str
    """Only the last word, for a member of a class that could not be worked out."""
    is_member: bool
    """Whether it follows `.` or `->`."""
