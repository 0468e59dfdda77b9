"""The occurrences of a name from outside the tree, which has no declarations to go by."""

from xnav.indexing.results.stored import Results
from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.lexical import to_bytes, word_offsets
from xnav.languages.cpp.resolve.results import Meaning, OutsideName
from xnav.model import Kind, Row, Symbol
from xnav.model.rows import split_name
from xnav.patterns import lazy_pattern
from xnav.queries.references.file_analysis import role_of
from xnav.queries.references.search import COST_OF_A_WORD, FileRows
from xnav.queries.symbols.finder import SymbolFinder
from xnav.queries.symbols.places import Places

MAY_BE_OWN = "the tree also declares this name"
OTHER_SPELLING = "it is from outside the tree, and is not spelled with the same qualifier"
OTHER_CLASS = "it is from outside the tree, and its class is another or is not known"

_MEMBER_KINDS = ("method", "field")
_LEAD = lazy_pattern(rb"(?:\.|->)\s*\Z|(?:\w*::)*\Z")
_LONGEST_LEAD = 80


class OutsideSearch:
    """The search for the references of a symbol that has no sites."""

    def __init__(self, finder: SymbolFinder, results: Results, symbol: Symbol) -> None:
        self.finder, self.results, self._symbol = finder, results, symbol
        self._places, self._resolver, self._context = finder.places, finder.resolver, finder.context
        self.key = f"rows {symbol.qualified} {symbol.kind} outside {finder.places.marks_inactive}"

    def paths(self) -> set[str]:
        return self._context.spelling(self._symbol.name)

    def cost(self, path: str) -> int:
        return COST_OF_A_WORD

    def rows(self, path: str, stored: FileRows | None) -> list[Row]:
        """A file's rows, in order."""
        if stored is not None:
            return stored[0]
        with self.results.deriving() as read:
            with self._context.recorder.recording(read):
                offsets = word_offsets(self._context.text(path), to_bytes(self._symbol.name))
                source = self._context.source(path) if offsets else None
                uses = (each for each in (source.occurrences(offsets) if source else ()) if each.declares is None)
                rows = [row for each in uses if (row := self._row(path, each, self._resolver.meaning(path, each)))]
            self.results.keep(self.key, path, (rows, None), read)
        return rows

    def _row(self, path: str, occurrence: Occurrence, meaning: Meaning) -> Row | None:
        name = self._resolver.outside_name(path, occurrence, meaning)
        doubt = _mismatch(self._symbol, name) if name else None
        if name is None or doubt is None:
            return None
        if meaning.doubt and any(self._resolver.could_be(meaning, occurrence.role, decl) for decl in self._namesakes):
            doubt = doubt or MAY_BE_OWN
        symbol, role = self._symbol, role_of(occurrence.role, None if meaning.is_guess else meaning.first)
        qualified = symbol.qualified if doubt else name.qualified
        return self._places.row(path, occurrence.offset, occurrence.name, qualified, symbol.kind, role, doubt)

    @property
    def _namesakes(self) -> list[Decl]:
        """The tree's own declarations of the name."""
        return [decl for member in (False, True) for decl in self._context.everywhere(self._symbol.name, member=member)]


def symbol_of(places: Places, path: str, occurrence: Occurrence, meaning: Meaning) -> Symbol | None:
    """The symbol from outside the tree that an occurrence names. Its location is that occurrence's."""
    name = places.resolver.outside_name(path, occurrence, meaning)
    if name is None:
        return None
    is_vague = name.is_member and name.qualified == occurrence.name
    location = places.location(path, occurrence.offset)
    is_namespace = meaning.first is not None and meaning.first.kind == "namespace"
    kind = "namespace" if is_namespace else _kind(occurrence, name)
    return Symbol(occurrence.name, name.qualified, kind, location, (), meaning.doubt * is_vague)


def offsets_by_spelling(text: bytes, word: str) -> dict[bytes, list[int]]:
    """Where a word stands, by what leads up to it: a qualifier, `.` for any access to a member, or nothing."""
    found: dict[bytes, list[int]] = {}
    for offset in word_offsets(text, to_bytes(word)):
        lead = _LEAD.search(text, max(offset - _LONGEST_LEAD, 0), offset)
        spelling = lead[0] if lead else b""
        found.setdefault(b"." if spelling.startswith((b".", b"->")) else spelling, []).append(offset)
    return found


def _kind(occurrence: Occurrence, name: OutsideName) -> Kind:
    """As far as the use shows it. What is called may yet be a macro or a class."""
    if name.is_member:
        return "method" if occurrence.role == "call" else "field"
    if occurrence.role == "call":
        return "function"
    return "class" if occurrence.role == "type" else "unknown"


def _mismatch(symbol: Symbol, name: OutsideName) -> str | None:
    """Empty if a name is the symbol's, the doubt if it may be, and None if it is not."""
    wanted, found = split_name(symbol.qualified)[0], split_name(name.qualified)[0]
    is_member = symbol.kind in _MEMBER_KINDS
    if not wanted and is_member:
        # It was asked for by its last word alone, which fits the members of any class.
        return "" if name.is_member else None
    if name.is_member:
        if wanted and wanted == found:
            return ""
        # One class may derive from the other, but the standard's are known well enough to rule that out.
        is_standard = found and "std" in (wanted.partition("::")[0], found.partition("::")[0])
        return None if not wanted or wanted == "std" or is_standard else OTHER_CLASS
    if wanted == found:
        return ""
    # A using-directive or a base class can bring a name in, and `std::` has the C library's names too.
    if not found or f"::{wanted}".endswith(f"::{found}") or (not wanted and found == "std"):
        return OTHER_SPELLING
    return None
