"""Where the system's headers declare a name from outside the tree."""

import posixpath
import re
from collections.abc import Iterator

from xnav.languages.cpp.ir.declarations import FUNCTIONS, PUBLIC_KINDS, Decl
from xnav.languages.cpp.lexical import to_bytes, word_offsets
from xnav.languages.cpp.resolve.context import word_of
from xnav.model import Symbol
from xnav.model.rows import split_name
from xnav.patterns import lazy_pattern
from xnav.queries.symbols.places import Places

MOST_SYSTEM_HEADERS = 16
"""How many of the system's headers are parsed for one name, the likeliest first."""

_CLASS_KEY = lazy_pattern(rb"(?:class|struct|union|enum)\s++(?:\w++\s++)?\Z")
_CLASS_BODY = lazy_pattern(rb"\s*+[{:]")
_DECLARING = lazy_pattern(rb"(?:define\s++|\A\s*+(?:(?:extern|typedef|using)\b[^;(=]*+)?|\}\s*+)\Z")


def system_declarations(places: Places, symbol: Symbol) -> list[Decl]:
    """For a name from outside the tree, its best declarations in the system headers that its location sees."""
    path, offset = symbol.location.path, places.offset(symbol.location)
    context, resolver = places.context, places.resolver
    scope = [word for word in split_name(symbol.qualified)[0].split("::") if word]
    is_member = symbol.kind in ("method", "field")
    headers = context.preprocessor.system_headers_spelling(path, offset, word_of(symbol.name))
    if scope and scope != ["std"]:
        holding = context.preprocessor.system_headers_spelling(path, offset, scope[-1])
        headers = [each for each in headers if each in holding] or headers
    headers.sort(key=lambda header: _unlikeliness(header, context.text(header), symbol.name, scope))

    found: list[Decl] = []
    for header in headers[:MOST_SYSTEM_HEADERS]:
        decls = (decl for decl in context.named(header, symbol.name) if decl.kind in PUBLIC_KINDS)
        decls = (decl for decl in decls if _fits(resolver.home_of(decl), decl, scope, is_member))
        found += sorted(decls, key=lambda decl: resolver.unusualness(decl, path))
        built = [decl for decl in found if not context.is_left_out(decl.path, decl.offset)]
        # A library's functions and variables are only declared here, so the search for a definition would not end.
        if any(resolver.is_definition(decl) or decl.kind in (*FUNCTIONS, "variable") for decl in built):
            break
    return [decl for decl in found if resolver.is_definition(decl) or decl.kind in (*FUNCTIONS, "variable")] or found


def _unlikeliness(header: str, text: bytes, name: str, scope: list[str]) -> tuple[bool, bool, bool, bool]:
    """A guess from the text alone, which spares parsing the many headers that only use a name."""
    holder = scope[-1] if scope and scope != ["std"] else name
    opens_class = any(
        _CLASS_KEY.search(before) and _CLASS_BODY.match(after) for before, after in _surroundings(text, holder)
    )
    declares = any(_DECLARING.search(before) for before, _ in _surroundings(text, name))
    is_namesake = name in re.split(r"[_.]", posixpath.basename(header))
    return "/debug/" in header or "/parallel/" in header, not opens_class, not declares, not is_namesake


def _surroundings(text: bytes, word: str) -> Iterator[tuple[bytes, bytes]]:
    """At each place of a word, its line up to there, and a little of what follows."""
    spelled = to_bytes(word)
    for at in word_offsets(text, spelled):
        yield text[text.rfind(b"\n", 0, at) + 1 : at][-200:], text[at + len(spelled) : at + len(spelled) + 40]


def _fits(home: tuple[str, ...], decl: Decl, scope: list[str], is_member: bool) -> bool:
    """A library's inline namespaces have reserved names, and `std` also has the names of the C library."""
    if decl.kind == "macro":
        return not is_member and not scope
    if decl.kind == "constructor" or (is_member and decl.kind not in ("method", "field", "function")):
        return False
    public = [word for word in home if not word.startswith("__") or word in scope]
    if not scope:
        return bool(public) if is_member else public in ([], ["std"])
    # `std::string` is `std::basic_string`, and so on.
    return [word.removeprefix("basic_") for word in public] == [word.removeprefix("basic_") for word in scope] or (
        scope == ["std"] and not home
    )
