"""The names in a stretch of a file, each with whatever it resolves to."""

from collections.abc import Collection, Iterator

from xnav.languages.cpp.ir.declarations import DEFINITION
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.operations import Operation
from xnav.languages.cpp.lexical import C_KEYWORDS, CPP_KEYWORDS, WORD_BYTES, to_text
from xnav.languages.cpp.resolve.results import Meaning
from xnav.languages.prelude import PRELUDE
from xnav.languages.registry import language_of
from xnav.model import Look, Name, Row
from xnav.model.rows import doubted
from xnav.queries.references.file_analysis import role_of
from xnav.queries.references.made_names import doubt_and_scope_of_made, row_of_made
from xnav.queries.symbols.finder import SymbolFinder
from xnav.queries.symbols.implicit_calls import calls_between, token_at
from xnav.queries.symbols.places import Places


def rows_in(places: Places, path: str, start: int, end: int, names: Collection[str] | None) -> list[Row]:
    """With no `names`, the rows of the names that macros make are among them."""
    resolved = list(meanings(places, path, start, end, names))
    rows = [row_of(places, path, *each) for each in resolved]
    source = places.context.source(path) if names is None else None
    made = source.implicit_occurrences([occurrence.offset for occurrence, _ in resolved]) if source else []
    for occurrence in made:
        if (meaning := places.resolver.meaning(path, occurrence)).groups:
            doubt, scope = doubt_and_scope_of_made(places, path, occurrence)
            row = doubted(row_of(places, path, occurrence, meaning), doubt)
            row = row._replace(scope=scope.qualified, function=scope.function)
            rows.append(row_of_made(row, token_at(places.context.text(path), occurrence.offset), occurrence.name))
    return sorted(rows, key=lambda row: row.location) if made else rows


def row_of(places: Places, path: str, occurrence: Occurrence, meaning: Meaning) -> Row:
    if occurrence.declares is not None and occurrence.declares.name:
        return places.declaration_row(occurrence.declares)
    decl = meaning.first
    symbol = places.resolver.qualified_name(decl) if decl else occurrence.name
    reference = occurrence.reference
    is_qualified = reference[0] == "member" or (reference[0] == "name" and len(reference[1]) > 1)
    if is_qualified and (decl is None or decl.path == PRELUDE):
        outside = places.resolver.outside_name(path, occurrence, meaning)
        symbol = outside.qualified if outside else symbol
    kind = places.resolver.kind_of(decl) if decl else "unknown"
    role, effect = places.resolver.role(path, occurrence, meaning)
    offset = occurrence.offset - occurrence.name.startswith("~")
    return places.row(path, offset, occurrence.name, symbol, kind, role_of(role, decl), meaning.doubt, effect)


def looks(symbols: SymbolFinder, path: str, start: int, end: int) -> list[Name]:
    found = []
    for occurrence, meaning in meanings(symbols.places, path, start, end, None):
        _, line, column = symbols.places.location(path, occurrence.offset)
        name = symbols.places.as_written(path, occurrence.offset, occurrence.name.lstrip("~"))
        found.append(Name(line, column, name, _look(occurrence, meaning)))
        symbols.checkpoint()
    return found


def operator_signs(symbols: SymbolFinder, path: str, start: int, end: int) -> list[Name]:
    """The signs that call one of the tree's overloaded operators."""

    def is_sign(operation: Operation) -> bool:
        return start <= operation.offset < end and operation.action[0] in ("operator", "invoke")

    text, found = symbols.context.text(path), {}
    for offset, name, meaning in calls_between(symbols.resolver, path, start, end, is_sign):
        if name.startswith("operator") and not name.startswith("operator ") and text[offset] not in WORD_BYTES:
            _, line, column = symbols.places.location(path, offset)
            look: Look = "ambiguous" if len(meaning.groups) > 1 else "reference"
            found[offset] = Name(line, column, token_at(text, offset), look)
    return list(found.values())


def _look(occurrence: Occurrence, meaning: Meaning) -> Look:
    """By the definitions that the file sees. Finding the others would take a search of the tree for each name."""
    if occurrence.role == "definition":
        return "definition"
    if not meaning.groups:
        return "ambiguous" if meaning.doubt else "unknown"
    group = meaning.groups[0]
    first = group[0]
    if first.path == PRELUDE:
        return "unknown"
    definitions = sum(bool(decl.flags & DEFINITION) for decl in group)
    return "ambiguous" if len(meaning.groups) > 1 or (definitions > 1 and first.kind != "namespace") else "reference"


def meanings(
    places: Places, path: str, start: int, end: int, names: Collection[str] | None
) -> Iterator[tuple[Occurrence, Meaning]]:
    source = places.context.source(path)
    if source is None:
        return
    language, data = language_of(path), places.context.text(path)
    keywords = C_KEYWORDS if source.facts.is_c else CPP_KEYWORDS | {"override", "final"}
    if names is not None and len(names) < 8:
        wanted = (name for name in names if name and name not in keywords)
        offsets = sorted({offset for name in wanted for offset in language.offsets_of(name, data, start, end)})
    else:
        words = None if names is None else {word for name in names for word in language.spellings(name)}
        spelled = ((word.start(), to_text(word[0])) for word in language.name_pattern.finditer(data, start, end))
        offsets = [offset for offset, word in spelled if word not in keywords and (words is None or word in words)]
    for occurrence in source.occurrences(offsets):
        yield occurrence, places.resolver.meaning(path, occurrence)
