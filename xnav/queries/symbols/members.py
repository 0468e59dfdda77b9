"""A class's members."""

from collections.abc import Iterator

from xnav.languages.cpp.ir.declarations import FRIEND, OPEN, PUBLIC_KINDS, TAGS, Decl
from xnav.model import Row, Symbol
from xnav.queries.symbols.finder import SymbolFinder


def class_members(symbols: SymbolFinder, symbol: Symbol, inherited: bool) -> list[Row]:
    """The symbol may also be an alias of the class."""
    classes = symbols.resolver.classes_named(symbols.declarations(symbol))
    bases = symbols.resolver.base_classes(classes, direct=False) if inherited else []
    members = [member for holder in (*classes, *bases) for member in _in_order(holder, holder in bases)]
    return list(dict.fromkeys(row for member in members for row in _member_rows(symbols, member)))


def _in_order(holder: Decl, is_base: bool) -> list[Decl]:
    """Types, then fields in their order, then the rest by name. Constructors and destructors are not inherited."""

    def order(member: Decl) -> tuple[int, str]:
        if member.kind == "field":
            return 1, ""
        return 0 if member.kind in TAGS else 2, member.name.lower()

    kept = (each for each in _members(holder) if not (is_base and each.kind in ("constructor", "destructor")))
    return sorted(kept, key=order)


def _member_rows(symbols: SymbolFinder, member: Decl) -> list[Row]:
    """A member's definitions, wherever they are, or else its declaration."""
    decls = symbols.resolver.ranked(symbols.entity([member]), member.path)
    return list(map(symbols.places.declaration_row, list(filter(symbols.resolver.is_definition, decls)) or decls[:1]))


def _members(holder: Decl) -> Iterator[Decl]:
    for child in holder.children:
        if child.name and child.kind in PUBLIC_KINDS and not child.flags & FRIEND:
            yield child
        if child.flags & OPEN:
            yield from _members(child)
