"""The occurrences of a symbol that is declared inside a function or a macro."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.resolve.context import word_of
from xnav.languages.cpp.resolve.results import Meaning
from xnav.languages.registry import language_of
from xnav.model import Row, Symbol
from xnav.queries.references.file_analysis import role_of
from xnav.queries.references.search import is_called_unnamed
from xnav.queries.symbols.finder import SymbolFinder
from xnav.queries.symbols.implicit_calls import calls_between, row_of_call


def rows_of_local(finder: SymbolFinder, symbol: Symbol, decls: Sequence[Decl]) -> list[Row]:
    """A local is seen in one declaration only, so its uses are not stored."""
    context, places, first, sites = finder.context, finder.places, decls[0], set(symbol.sites)
    path, data, stored = first.path, context.text(first.path), context.facts(first.path)
    around = first.parent if first.parent and first.parent.kind == "macro" else stored and stored.around(first.offset)
    span = (around.start, around.end) if around else (0, len(data))
    found = {decl.offset: places.declaration_row(decl) for decl in decls}
    offsets = sorted(set(language_of(path).offsets_of(word_of(first.name), data, *span)).difference(found))
    source = context.source(path)
    for occurrence in source.occurrences(offsets) if source else ():
        meaning = Meaning() if occurrence.declares else finder.resolver.meaning(path, occurrence)
        if first.kind == "constructor":
            meaning = finder.resolver.constructors_called(path, occurrence, meaning)
        elif occurrence.name != first.name:
            continue
        is_meant = any(decl.site in sites for group in meaning.groups for decl in group)
        if is_meant or finder.resolver.could_be(meaning, occurrence.role, first):
            role, effect = finder.resolver.role(path, occurrence, meaning)
            role = "call" if first.kind == "constructor" else role_of(role, first)
            offset = occurrence.offset - (first.kind == "destructor")
            named = first.name, symbol.qualified, symbol.kind
            found[offset] = places.row(path, offset, *named, role, meaning.doubt, effect)
    if is_called_unnamed(first) and stored:
        for offset, _, meaning in calls_between(finder.resolver, path, *span):
            is_meant = any(decl.site in sites for group in meaning.groups for decl in group)
            if is_meant and not (offset in found and (found[offset].exact or meaning.doubt)):
                named = first.name, symbol.qualified, symbol.kind
                found[offset] = row_of_call(places, places.scope(path, offset), path, offset, *named, meaning.doubt)
    return [found[offset] for offset in sorted(found)]
