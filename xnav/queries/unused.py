"""Definitions that nothing uses: one rule for the command's list and for the source pane's unreferenced look."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.registry import language_of
from xnav.model import CLASS_KINDS, FUNCTION_KINDS, LOCAL_KINDS, Entry, Location, Row, Symbol
from xnav.model.rows import doubted, hit_span, last_name, split_name
from xnav.queries.analysis import Analysis
from xnav.queries.blind_spots import blind_spots
from xnav.queries.skipped import SkippedText
from xnav.queries.symbols.finder import SymbolFinder
from xnav.workspace.file_kinds import is_source

MOST_FILES_FOR_A_LOOK = 140
"""Resolving more files than this for each definition on the screen would make scrolling costly."""
MOST_FILES_WHILE_INDEXING = 3
"""Each may have all its headers to extract first, which cannot give way to a key."""

_NOT_WRITTEN = re.compile(r"=\s*(?:delete|default)\b")


def unused(analysis: Analysis, paths: Iterable[str]) -> Iterator[list[Row]]:
    """`paths` are files or folders; none stands for the whole tree."""
    wanted = {path.strip("/") for path in paths}
    folders = tuple(f"{path}/" for path in wanted)
    everything = not wanted or bool(wanted & {"", "."})
    skipped = SkippedText(analysis.index)
    for path in sorted(
        each for each in analysis.index.paths() if everything or each in wanted or each.startswith(folders)
    ):
        entries = analysis.outline(path)
        rows = [entry.row for entry in entries if _may_be_unused(entry.row) and entry.row.kind not in LOCAL_KINDS]
        if rows and not analysis.is_analysed(path):
            analysis.analyse_whole(path)
        rows = _not_known_to_be_used(analysis.finder, rows)
        if found := [
            row for row in rows if (each := _defined_by(analysis, row)) and _is_unused(analysis, each, row, entries)
        ]:
            yield [doubted(row, skipped.doubt(row.name)) for row in found]
        analysis.checkpoint()


def looks_unused(analysis: Analysis, location: Location) -> bool:
    row = analysis.row_at(location) if location.path in analysis.index.paths() else None
    symbol = _defined_by(analysis, row) if row and _may_be_unused(row) else None
    if row is None or symbol is None or _takes_long_to_search(analysis, symbol):
        return False
    if not _is_unused(analysis, symbol, row, analysis.outline(row.path) if _is_type(row) else []):
        return False
    return symbol.kind in LOCAL_KINDS or not SkippedText(analysis.index).doubt(symbol.name)


def _not_known_to_be_used(symbols: SymbolFinder, rows: list[Row]) -> list[Row]:
    """Stored uses rule out most definitions, which is far quicker than gathering each one's symbol."""

    def declared_by(row: Row) -> Decl | None:
        facts = symbols.context.facts(row.path)
        decls = facts.at(symbols.places.offset(row.location)) if facts else []
        return decls[0] if len(decls) == 1 and decls[0].name == row.name else None

    decls = [declared_by(row) for row in rows]
    used = symbols.surely_used(filter(None, decls))
    return [row for row, decl in zip(rows, decls, strict=True) if decl not in used]


def _takes_long_to_search(analysis: Analysis, symbol: Symbol) -> bool:
    if symbol.kind in LOCAL_KINDS:
        return False
    if _is_called_unnamed(symbol):
        # The search for all that can hold a value of its class cannot give way to a key.
        scope = last_name(split_name(symbol.qualified)[0])
        if not analysis.is_analysed(symbol.location.path) or analysis.index.word_count(scope) > MOST_FILES_FOR_A_LOOK:
            return True
    if not analysis.index.is_complete:
        return analysis.index.word_count(symbol.name) > MOST_FILES_WHILE_INDEXING
    home = symbol.location.path
    is_private = is_source(home) and all(path == home for path, _, _ in symbol.sites)
    if is_private or analysis.index.word_count(symbol.name) <= MOST_FILES_FOR_A_LOOK:
        return False
    paths = analysis.index.may_declare(symbol.name)
    return sum(not analysis.is_analysed(path) for path in paths) > MOST_FILES_FOR_A_LOOK


def _defined_by(analysis: Analysis, row: Row) -> Symbol | None:
    symbol = analysis.symbol_at(row.location)
    return symbol if symbol and row.name in language_of(row.path).spellings(symbol.name) else None


def _is_unused(analysis: Analysis, symbol: Symbol, row: Row, outline: list[Entry]) -> bool:
    if _is_called_unnamed(symbol) and any(blind_spots(analysis, symbol)):
        # Finding that out mostly takes one file, and a search for such calls takes many.
        return False
    if analysis.is_referenced(symbol) or (symbol.kind == "method" and analysis.overridden(symbol)):
        return False
    return not (_is_used_unnamed(analysis, row, outline) or any(blind_spots(analysis, symbol)))


def _is_called_unnamed(symbol: Symbol) -> bool:
    return symbol.kind == "constructor" or not symbol.name.isidentifier()


def _is_type(row: Row) -> bool:
    return row.kind in CLASS_KINDS or row.kind == "enum"


def _may_be_unused(row: Row) -> bool:
    if row.role != "definition" or row.kind in ("namespace", "destructor") or not row.name:
        return False
    if row.kind in FUNCTION_KINDS and _NOT_WRITTEN.search(row.text):
        return False
    return language_of(row.path).shows_uses(row.kind, row.name)


def _is_used_unnamed(analysis: Analysis, row: Row, outline: list[Entry]) -> bool:
    """A type is used by what is declared after its closing brace, and an enum through its enumerators."""
    if not _is_type(row):
        return False
    entries = dropwhile(lambda entry: entry.row.location != row.location, outline)
    own = next(entries, None)
    if own is None:
        return False
    for entry in entries:
        if entry.row.line > own.last_line:
            break
        if entry.depth <= own.depth:
            return re.search(r"}[\w\s*()]*$", entry.row.text[: hit_span(entry.row)[0]]) is not None
        if own.row.kind == "enum" and any(map(analysis.is_referenced, analysis.symbols_at(entry.row.location))):
            return True
    return False
