"""What can be told of the place that a value goes to from its spelling alone."""

from collections.abc import Iterator

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import Expr, last_word

BY_POSITION = "{"
"""What `words_naming` gives for a place in braces, which names no holder."""
RETURNED = "return"
"""And for the result of the enclosing function."""


def sink_of_element(occurrence: Occurrence) -> Expr | None:
    """What an element or a member of a name's object goes into."""
    for name, whole, consumer in occurrence.enclosing:
        match consumer:
            case ("bound", target) if whole is not name:
                return target
            case ("passed", ("call", callee, _), position) if whole is not name:
                return ("argument", callee, position)
    return None


def words_naming(sink: Expr) -> Iterator[str]:
    """The names of the holders and callees that a sink may mean."""
    match sink:
        case ("name" | "initialised", name) | ("member", _, _, name) | ("typed", ("name", name)):
            yield last_word(name)
        case ("argument", ("member", container, _, method), _):
            yield last_word(method)
            yield from words_naming(container)
        case ("index", whole, _) | ("unary", _, whole) | ("argument", whole, _):
            yield from words_naming(whole)
        case ("slot", whole, _) | ("after", whole, _, _):
            yield BY_POSITION
            yield from words_naming(whole)
        case ("result",):
            yield RETURNED
        case ("onward", first, then):
            yield from words_naming(first)
            yield from words_naming(then)


def is_by_value(decl: Decl) -> bool:
    """Whether a field or an alias is of a named type, or an array of it, and not a pointer or a function."""
    written = decl.detail.type
    while written[0] == "const" or written[0] == "array":
        written = written[1]
    return written[0] in ("name", "tag")
