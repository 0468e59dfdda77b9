"""Finding the symbols that the tree uses and does not declare, and their place in its class hierarchy."""

import re

from xnav.languages.cpp.ir.written import last_word, unmodified
from xnav.languages.cpp.lexical import to_bytes, word_offsets
from xnav.model import Row, Symbol
from xnav.model.rows import last_name
from xnav.queries.analysis import Analysis
from xnav.queries.references.outside import offsets_by_spelling, symbol_of
from xnav.queries.symbols.finder import SymbolFinder
from xnav.queries.symbols.words import is_no_name

_TRIED_IN_A_FILE = 8
"""If this many uses of one spelling in a file are all the tree's own, its other uses there are taken to be too."""
_LONGEST_TYPE = 400


def symbol_at(symbols: SymbolFinder, path: str, offset: int) -> Symbol | None:
    occurrence = symbols.occurrence_at(path, offset)
    if occurrence is None or is_no_name(symbols.context.text(path), occurrence):
        return None
    return symbol_of(symbols.places, path, occurrence, symbols.resolver.meaning(path, occurrence))


def type_at(symbols: SymbolFinder, path: str, offset: int) -> Symbol | None:
    """The type from outside the tree that the name at an offset is declared with."""
    decls = [decl for symbol in symbols.at(path, offset)[:1] for decl in symbols.declarations(symbol)[:1]]
    written = unmodified(decls[0].detail.type) if decls else None
    if written is None or (written[0] != "name" and written[0] != "tag"):
        return None
    home, end = decls[0].written_at
    spelled = word_offsets(
        symbols.context.text(home), to_bytes(last_word(written[1])), max(end - _LONGEST_TYPE, 0), end
    )
    return symbol_at(symbols, home, spelled[-1]) if spelled else None


def outside_symbols_named(analysis: Analysis, name: str, own: list[Symbol]) -> list[Symbol]:
    """Those that a name fits. The tree's `own` symbols of the name hide them, unless those are only fields."""
    if not re.fullmatch(r"(?:::)?(?:\w+::)*\w+", name) or (own and "::" in name):
        return []
    if any(symbol.kind != "field" for symbol in own):
        return []
    found: dict[bytes, Symbol] = {}
    call = re.compile(rb"(?<![\w.>:*])%s\(" % re.escape(to_bytes(name)))
    for path in sorted(analysis.index.words.files(last_name(name))):
        analysis.checkpoint()
        if not own:
            _add_spellings(analysis.finder, path, name, found)
        elif called := call.search(analysis.index.indexed_text(path)):
            symbol = symbol_at(analysis.finder, path, called.start())
            if symbol and symbol.qualified == name:
                return [symbol]
    return list({(symbol.qualified, symbol.kind in ("method", "field")): symbol for symbol in found.values()}.values())


def _add_spellings(symbols: SymbolFinder, path: str, name: str, found: dict[bytes, Symbol]) -> None:
    """Add a symbol for each new way in which a file spells a name from outside the tree that `name` fits."""
    word = last_name(name)
    for spelling, offsets in offsets_by_spelling(symbols.context.text(path), word).items():
        for offset in () if spelling in found else offsets[:_TRIED_IN_A_FILE]:
            symbol = symbol_at(symbols, path, offset)
            if symbol is None:
                continue
            if spelling == b"." and name == word:
                # The last word alone fits the members of every class, which one search can find together.
                found[spelling] = symbol._replace(qualified=word, doubt="")
            elif name == f"::{symbol.qualified}" or f"::{symbol.qualified}".endswith(f"::{name}"):
                found[spelling] = symbol
            elif _may_be_inherited(symbols, name, symbol, spelling):
                found.setdefault(b"?", symbol._replace(qualified=name.removeprefix("::"), doubt=""))
                continue
            else:
                continue
            break


def base_rows(symbols: SymbolFinder, symbol: Symbol, direct: bool) -> list[Row]:
    """A row for each base from outside the tree, where it is written."""
    resolver, rows = symbols.resolver, []
    for derived, word, qualified in resolver.outside_bases(
        resolver.classes_named(symbols.declarations(symbol)), direct
    ):
        path, offset = derived.written_at
        head = re.compile(rb":[^{;]*?\b(%s)\b(?!\s*::)" % re.escape(to_bytes(word)))
        written = head.search(symbols.context.text(path), offset, offset + derived.end - derived.offset)
        rows.append(symbols.places.row(path, written.start(1) if written else offset, word, qualified, "class", "type"))
    return rows


def _may_be_inherited(symbols: SymbolFinder, name: str, used: Symbol, spelling: bytes) -> bool:
    """Whether `name` is of a scope that the tree mentions, from which a use without a qualifier may come."""
    scope = last_name(name.removesuffix(last_name(name)).removesuffix("::"))
    return bool(scope) and spelling in (b"", b".") and used.location.path in symbols.context.spelling(scope)
