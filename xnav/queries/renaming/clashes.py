"""The reasons to refuse a new name. Each check raises XnavError."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain

from xnav.languages.cpp.ir.declarations import CLASSES, Decl
from xnav.languages.cpp.lexical import C_KEYWORDS, CPP_KEYWORDS, to_bytes
from xnav.languages.prelude import PRELUDE
from xnav.model import DECLARING_ROLES, LOCAL_KINDS, Location, Row, Symbol, XnavError
from xnav.model.rows import by_file, by_line
from xnav.queries.analysis import Analysis
from xnav.queries.system_headers import system_declarations
from xnav.workspace.file_kinds import is_c_source
from xnav.workspace.git.patch_writing import replaced

MOST_FILES_PREPROCESSED = 20
"""The system's headers are searched for the new name from this many of the edited files."""

_OPERATOR_WORDS = frozenset({"and_eq", "bitand", "bitor", "compl", "not_eq", "or_eq", "xor_eq"})


def is_identifier(name: str) -> bool:
    return name.replace("$", "_").isidentifier()


def check_name(old: str, new: str) -> None:
    if not is_identifier(new):
        raise XnavError(f"'{new}' is not an identifier")
    if new in C_KEYWORDS:
        raise XnavError(f"{new} is a keyword")
    if new == old:
        raise XnavError(f"it is already called {new}")


def check_edits(analysis: Analysis, symbols: list[Symbol], edits: list[Row], old: str, new: str) -> None:
    paths = sorted({row.path for row in edits})
    if new in CPP_KEYWORDS | _OPERATOR_WORDS and not all(map(is_c_source, paths)):
        raise XnavError(f"{new} is a keyword of C++")
    for rival in _rivals(analysis, symbols, paths, new):
        row = analysis.finder.places.declaration_row(rival)
        where = "of the standard library" if row.path == PRELUDE else f"at {row.path}:{row.line}"
        raise XnavError(f"{new} clashes with the {row.kind} {row.symbol} {where}")
    if spelling := {path for path in analysis.index.words.files(new) if analysis.index.has_facts_for(path)}:
        _check_meanings(analysis, symbols, edits, spelling, old, new)


def _rivals(analysis: Analysis, symbols: list[Symbol], paths: list[str], new: str) -> Iterator[Decl]:
    """The declarations of the new name that cannot stand beside the renamed ones, whether or not they are used."""
    finder = analysis.finder
    resolver, context = finder.resolver, finder.context
    decls = [decl for symbol in symbols if symbol.kind not in LOCAL_KINDS for decl in finder.declarations(symbol)]
    is_macro = symbols[0].kind == "macro"
    homes = {resolver.home_of(decl) for decl in decls if resolver.class_of(decl) is None}

    def is_rival(decl: Decl) -> bool:
        return is_macro or decl.kind == "macro" or resolver.home_of(decl) in homes

    for path in paths:
        analysis.checkpoint()
        yield from filter(is_rival, resolver.visible(path, new))
    is_linked = not all(map(resolver.is_internal, decls)) and symbols[0].kind in ("function", "variable")
    for other in context.everywhere(new, member=False):
        meets = any(decl.path in context.visible(other.path) for decl in decls)
        links = is_linked and other.kind in ("function", "variable") and not resolver.is_internal(other)
        if is_rival(other) and (meets or links):
            yield other
    for holder in dict.fromkeys(filter(None, map(resolver.class_of, decls))):
        if holder.name == new:
            yield holder
        for each in (holder, *resolver.derived_classes([holder], False)):
            yield from resolver.members_named(each, new)
    for decl in decls:
        yield from (
            each for each in decl.children if each.name == new and decl.kind in CLASSES and not context.is_c(decl.path)
        )
        if decl.kind == "enumerator" and decl.parent:
            yield from (each for each in decl.parent.children if each.name == new)
    if symbols[0].kind in LOCAL_KINDS:
        yield from _local_rivals(analysis, symbols[0], new)
    for path in paths[:: len(paths) // MOST_FILES_PREPROCESSED + 1]:
        analysis.checkpoint()
        end = Location(path, len(analysis.lines(path)))
        yield from filter(is_rival, system_declarations(finder.places, Symbol(new, new, "function", end, ())))


def _local_rivals(analysis: Analysis, symbol: Symbol, new: str) -> Iterator[Decl]:
    """Any local of the function counts, as one that hid another would mislead even where it compiled."""
    finder, (path, offset, _) = analysis.finder, symbol.sites[0]
    stored = finder.context.facts(path)
    if around := stored and stored.around(offset):
        first, last = (finder.places.line_of(path, each) for each in (around.start, around.end))
        declaring = (row for row in analysis.rows_in(path, first, last, [new]) if row.role in DECLARING_ROLES)
        for other in analysis.symbols_of(declaring):
            if other.kind in LOCAL_KINDS and (other.kind == "label") == (symbol.kind == "label"):
                yield from (decl for decl in finder.declarations(other) if around.start <= decl.offset < around.end)


def _check_meanings(
    analysis: Analysis, symbols: list[Symbol], edits: list[Row], spelling: set[str], old: str, new: str
) -> None:
    """Makes the edits in memory. Each must still mean what it did, and no name that was there may come to mean that."""
    growth = len(to_bytes(new)) - len(to_bytes(old))
    moved = {
        row.location._replace(column=row.column + growth * earlier)
        for rows in by_line(edits)
        for earlier, row in enumerate(rows)
    }
    places = {rows[0].path: [row.location for row in rows] for rows in by_file(edits)}
    homes = {path for symbol in symbols for path, _, _ in symbol.sites}
    visible = analysis.finder.context.visible
    seeing = (path for path in spelling if any(home in visible(path) for home in homes))
    paths = sorted({*places, *(() if symbols[0].kind in LOCAL_KINDS else seeing)})
    with closing(analysis.beside(None)) as after:
        for path in paths:
            after.index.overlay(path, replaced(analysis.index.read(path), places.get(path, ()), old, new))
        after.refresh()
        for row in chain.from_iterable(after.rows_in(path, names=[new]) for path in paths):
            after.checkpoint()
            meant = [each for each in after.symbols_at(row.location) if each.name == new and not each.doubt]
            is_ours = any(after.site_location(site) in moved for each in meant for site in each.sites)
            if meant and row.location in moved and not is_ours:
                path, line, _ = meant[0].location
                rival = f"the {meant[0].kind} {meant[0].qualified} at {path}:{line}"
                raise XnavError(f"{new} clashes with {rival}, which {row.path}:{row.line} would then mean")
            if (is_ours or symbols[0].kind == "macro") and row.location not in moved:
                raise XnavError(
                    f"{new} clashes with the {new} at {row.path}:{row.line}, which would change its meaning"
                )
