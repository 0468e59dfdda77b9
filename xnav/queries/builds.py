"""The questions that concern the build in force: what it leaves out, what it uses, and the system's headers."""

import posixpath
import re
from collections.abc import Iterator

from xnav.languages.cpp.ir.declarations import FUNCTIONS, PUBLIC_KINDS, Decl
from xnav.languages.cpp.lexical import to_bytes, word_offsets
from xnav.model import Location, Row, Symbol
from xnav.model.rows import split_name
from xnav.queries.symbols.finder import Symbols

MOST_SYSTEM_HEADERS = 16
"""How many of the system's headers are parsed for one name, the likeliest first."""

_CLASS_KEY = re.compile(rb"(?:class|struct|union|enum)\s++(?:\w++\s++)?\Z")
_CLASS_BODY = re.compile(rb"\s*+[{:]")
_DECLARING = re.compile(rb"(?:define\s++|\A\s*+(?:(?:extern|typedef|using)\b[^;(=]*+)?|\}\s*+)\Z")


def inactive_lines(symbols: Symbols, path: str) -> list[tuple[int, int]]:
    text, line_of = symbols.context.text(path), symbols.places.line_of
    # An arm starts at the end of its directive's line, and ends within the line of the next directive.
    spans = symbols.index.build.left_out_spans(path)
    lines = (
        (line_of(path, start) + 1, line_of(path, end) - 1 if end < len(text) else line_of(path, end - 1))
        for start, end in spans
    )
    return [(first, last) for first, last in lines if first <= last]


def built_definition(symbols: Symbols, path: str, offset: int) -> Row | None:
    """The definition that the build surely uses for the name at an offset."""
    resolver = symbols.resolver
    occurrence = symbols.occurrence_at(path, offset)
    if occurrence is None or occurrence.declares is not None:
        return None
    meaning = resolver.meaning(path, occurrence)
    if meaning.doubt or not meaning.groups or symbols.constructors_at(path, occurrence, meaning).groups:
        return None
    if meaning.groups[0][0].kind == "namespace":
        return None
    # What the file includes is usually enough, and gathering the rest would read every file that spells the name.
    seen = [decl for group in meaning.groups for decl in group]
    chosen = resolver.sole_choice(seen, path, offset, among_all=False)
    if chosen is None:
        chosen = resolver.sole_choice(
            [each for group in meaning.groups for each in symbols.entity(group)], path, offset
        )
    return None if chosen is None else symbols.places.declaration_row(chosen)


def included_file(symbols: Symbols, location: Location) -> str | None:
    """The one file that the `#include` on a line means."""
    start, end = symbols.places.span(location.path, location.line, location.line)
    if not re.match(rb"\s*+#.*?(?:include|import)", symbols.context.text(location.path)[start:end]):
        return None
    return symbols.index.build.included_at(location.path, start, end)


def system_declarations(symbols: Symbols, symbol: Symbol) -> list[Decl]:
    """For a name from outside the tree, its best declarations in the system headers that its location sees."""
    path, offset = symbol.location.path, symbols.places.offset(symbol.location)
    context, resolver = symbols.context, symbols.resolver
    scope = [word for word in split_name(symbol.qualified)[0].split("::") if word]
    is_member = symbol.kind in ("method", "field")
    headers = context.system_headers_spelling(path, offset, symbol.name)
    if scope and scope != ["std"]:
        holding = context.system_headers_spelling(path, offset, scope[-1])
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
