"""What a name stands for if it is a macro that only gives another name, such as `b`, `a::b` or `(a.b)`."""

from collections.abc import Callable, Iterator

from xnav.languages.cpp.ir.occurrence import Occurrence, Reference
from xnav.languages.cpp.ir.written import Identifier, QualifiedName
from xnav.languages.cpp.lexical import to_bytes, to_text
from xnav.languages.cpp.preprocess.macro_definitions import Macro


def through_aliases(
    occurrence: Occurrence, macro_of: Callable[[bytes], Macro | None], local: Callable[[str], Identifier]
) -> Iterator[Occurrence]:
    """An occurrence for each name on the way, as an alias may name another."""
    seen = set()
    while occurrence.name not in seen and (macro := macro_of(to_bytes(occurrence.name))) and macro.alias_of:
        seen.add(occurrence.name)
        tokens = [to_text(token) for token in macro.body if token not in (b"(", b")")]
        reference = _replaced(occurrence.reference, ["", *tokens] if tokens[0] == "::" else tokens, local)
        occurrence = occurrence._replace(name=tokens[-1], reference=reference, is_implicit=True)
        yield occurrence


def _replaced(reference: Reference, tokens: list[str], local: Callable[[str], Identifier]) -> Reference:
    """`tokens` take the place of the last word. Words alternate with `::`, `.` or `->`."""
    end = next((at for at, token in enumerate(tokens) if token in (".", "->")), len(tokens))
    name: QualifiedName = tuple((word, None) for word in tokens[:end:2])
    match reference:
        case ("member", receiver, is_arrow, old):
            reference = ("member", receiver, is_arrow, (*old[:-1], *name))
        case ("name", old) if len(old) == 1 == end:
            reference = ("name", ((local(tokens[0]), old[0][1]),))
        case ("name" | "tag" | "qualifier" | "initialised" | "imported" as form, old):
            reference = (form, (*old[:-1], *name))  # type: ignore[assignment]
        case _:
            return ("macro", tokens[-1])
    for link, word in zip(tokens[end::2], tokens[end + 1 :: 2], strict=True):
        reference = ("member", reference, link == "->", ((word, None),))  # type: ignore[assignment]
    return reference
