"""What is known of a type's size and of its parts."""

from typing import Literal, NamedTuple

Place = tuple[str, int]
"""A path and an offset."""


class Doubt(NamedTuple):
    """An `#if` that the build does not decide. With no path, a macro whose value is a guess."""

    path: str
    position: int
    text: str


Doubts = frozenset[Doubt]
NO_DOUBTS: Doubts = frozenset()


class Unknown(Exception):
    """Something cannot be read or worked out. The message says what, to the user."""


class Shape(NamedTuple):
    size: int | None = None
    align: int | None = None
    why: str = ""
    """Why either is missing."""
    doubts: Doubts = NO_DOUBTS
    sort: Literal["", "integer", "function", "incomplete", "flexible", "empty", "reference"] = ""
    fields: "tuple[Field, ...]" = ()
    element: "Shape | None" = None
    is_realigned: bool = False
    """An attribute has set its alignment, or that of a part."""
    is_pod: bool | None = True
    """Whether a derived class leaves its tail padding alone. None where compilers differ."""
    data_size: int | None = None
    """A class's size without its tail padding."""
    is_dynamic: bool = False
    empty_classes: frozenset[Place] = frozenset()
    """Those that it is or holds. Two objects of one such class may not share an address."""
    digest: int = 0
    """Stands for the places of all its parts."""

    def resting_on(self, doubts: Doubts) -> "Shape":
        return self if doubts <= self.doubts else self._replace(doubts=self.doubts | doubts)


class Field(NamedTuple):
    name: str
    """Empty for an anonymous struct or union, and for a bit-field that only pads."""
    place: Place
    shape: Shape
    kind: Literal["field", "base", "vptr"] = "field"
    bits: int | None = None
    is_packed: bool = False
    align: int = 0
    """What an attribute asks for."""
    doubts: Doubts = NO_DOUBTS
    """Those of its position."""
    start: int | None = None
    """In bits."""
    why: str = ""
    """Why it has no start."""
    lead: int = 0
    """Stands for all that comes before it."""
