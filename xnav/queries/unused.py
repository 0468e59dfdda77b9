"""Definitions that nothing uses: one rule for the command's list and for the source pane's unreferenced look."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from xnav.languages.cpp.ir.declarations import DEFINITION, STATIC, TAGS, Decl
from xnav.languages.registry import language_of
from xnav.model import CLASS_KINDS, FUNCTION_KINDS, LOCAL_KINDS, Location, Row, Symbol
from xnav.model.rows import doubted, last_name, split_name
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.blind_spots import blind_spots, is_called_by_the_language
from xnav.queries.skipped import SkippedText
from xnav.queries.symbols.finder import SymbolFinder
from xnav.queries.symbols.outline import outlined
from xnav.workspace.file_kinds import is_c_source, is_source

MOST_FILES_FOR_A_LOOK = 140
"""Resolving more files than this for each definition on the screen would make scrolling costly."""
MOST_FILES_WHILE_INDEXING = 3
"""Each may have all its headers to extract first, which cannot give way to a key."""

_NOT_WRITTEN = lazy_pattern(r"=\s*(?:delete|default)\b")


def unused(analysis: Analysis, paths: Iterable[str]) -> Iterator[list[Row]]:
    """`paths` are files or folders; none stands for the whole tree."""
    wanted = {path.rstrip("/") for path in paths}
    folders = tuple(f"{path}/" for path in wanted)
    everything = not wanted or bool(wanted & {"", "."})
    skipped = SkippedText(analysis.index)
    for path in sorted(
        each for each in analysis.index.paths() if everything or each in wanted or each.startswith(folders)
    ):
        analysis.report_search(f"Looking for uses of what {path} defines")
        with analysis.index.results.in_memory():
            rows = _not_known_to_be_used(analysis, path)
            found = [row for row in rows if (each := _defined_by(analysis, row)) and _is_unused(analysis, each, row)]
        if found:
            yield [doubted(row, skipped.doubt(row.name)) for row in found]
        analysis.checkpoint()


def looks_unused(analysis: Analysis, location: Location) -> bool:
    row = analysis.row_at(location) if location.path in analysis.index.paths() else None
    symbol = _defined_by(analysis, row) if row and _may_be_unused(row) else None
    if row is None or symbol is None or _takes_long_to_search(analysis, symbol):
        return False
    if analysis.text_files.paths_if_ready() is None or not _is_unused(analysis, symbol, row):
        return False
    return symbol.kind in LOCAL_KINDS or not SkippedText(analysis.index).doubt(symbol.name)


def _not_known_to_be_used(analysis: Analysis, path: str) -> list[Row]:
    """Stored uses rule out most definitions, which is far quicker than a search for each."""
    finder = analysis.finder
    named = (decl for decl in outlined(finder.places, path) if decl.name and decl.kind != "namespace")
    decls = [
        decl for decl in named if finder.resolver.is_definition(decl) and not (decl.kind in TAGS and decl.declarator)
    ]
    if decls and not analysis.is_analysed(path):
        analysis.analyse_whole(path)
    for declarations in (lambda decl: [decl], partial(_prototypes, finder), lambda decl: finder.entity([decl])):
        entities = {decl: declarations(decl) for decl in decls}
        used = finder.surely_used(chain.from_iterable(entities.values()))
        decls = [decl for decl, entity in entities.items() if used.isdisjoint(entity)]
    return list(filter(_may_be_unused, finder.places.declaration_rows(decls)))


def _prototypes(finder: SymbolFinder, definition: Decl) -> list[Decl]:
    """C has no overloads, so those that a function's file sees are its own."""
    is_c = definition.kind == "function" and is_c_source(definition.path)
    seen = finder.resolver.visible(definition.path, definition.name) if is_c else ()
    return [decl for decl in seen if decl.kind == "function" and not decl.flags & (DEFINITION | STATIC)]


def _takes_long_to_search(analysis: Analysis, symbol: Symbol) -> bool:
    if symbol.kind in LOCAL_KINDS:
        return False
    if is_called_by_the_language(symbol):
        # The search for all that can hold a value of its class cannot give way to a key.
        scope = last_name(split_name(symbol.qualified)[0])
        if not analysis.is_analysed(symbol.location.path) or analysis.index.words.count(scope) > MOST_FILES_FOR_A_LOOK:
            return True
    if not analysis.index.is_complete:
        return analysis.index.words.count(symbol.name) > MOST_FILES_WHILE_INDEXING
    home = symbol.location.path
    is_private = is_source(home) and all(path == home for path, _, _ in symbol.sites)
    if is_private or analysis.index.words.count(symbol.name) <= MOST_FILES_FOR_A_LOOK:
        return False
    paths = analysis.index.words.may_declare(symbol.name)
    return sum(not analysis.is_analysed(path) for path in paths) > MOST_FILES_FOR_A_LOOK


def _defined_by(analysis: Analysis, row: Row) -> Symbol | None:
    symbol = analysis.symbol_at(row.location)
    return symbol if symbol and row.name in language_of(row.path).spellings(symbol.name) else None


def _is_unused(analysis: Analysis, symbol: Symbol, row: Row) -> bool:
    if is_called_by_the_language(symbol) and any(blind_spots(analysis, symbol)):
        # Finding that out mostly takes one file, and a search for such calls takes many.
        return False
    if analysis.is_referenced(symbol) or (symbol.kind == "method" and analysis.overridden(symbol)):
        return False
    return not (_is_used_unnamed(analysis, row) or any(blind_spots(analysis, symbol)))


def _may_be_unused(row: Row) -> bool:
    if row.role != "definition" or row.kind in ("namespace", "destructor") or not row.name:
        return False
    if row.kind in FUNCTION_KINDS and _NOT_WRITTEN.search(row.text):
        return False
    return language_of(row.path).shows_uses(row.kind, row.name)


def _is_used_unnamed(analysis: Analysis, row: Row) -> bool:
    """A type is used by what is declared after its closing brace, and an enum through its enumerators."""
    finder = analysis.finder
    facts = finder.context.facts(row.path) if row.kind in CLASS_KINDS or row.kind == "enum" else None
    for own in facts.at(finder.places.offset(row.location))[:1] if facts else ():
        if own.declarator:
            return True
        enumerators = (finder.declared_by([each], row.path) for each in own.children if each.kind == "enumerator")
        return any(map(analysis.is_referenced, filter(None, enumerators)))
    return False
