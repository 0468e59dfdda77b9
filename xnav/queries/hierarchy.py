"""Bases and derived classes, and the methods that override one another, as rows."""

from collections.abc import Callable
from functools import partial

from xnav.languages.cpp.ir.declarations import CLASSES, FUNCTIONS, QUALIFIED, Decl
from xnav.model import Row, Symbol
from xnav.queries import outside
from xnav.queries.symbols.finder import SymbolFinder


def _bases(symbols: SymbolFinder, symbol: Symbol, direct: bool) -> list[Row]:
    own = symbols.places.declaration_rows(symbols.resolver.base_classes(_classes(symbols, symbol), direct))
    return own + outside.base_rows(symbols, symbol, direct)


def _derived(symbols: SymbolFinder, symbol: Symbol, direct: bool) -> list[Row]:
    if not symbol.sites:
        return symbols.places.declaration_rows(symbols.resolver.derived_from_outside(symbol.qualified, direct))
    return symbols.places.declaration_rows(symbols.resolver.derived_classes(_inheritable(symbols, symbol), direct))


RELATIONS: dict[str, Callable[[SymbolFinder, Symbol], list[Row]]] = {
    "bases": partial(_bases, direct=False),
    "direct bases": partial(_bases, direct=True),
    "derived": partial(_derived, direct=False),
    "direct derived": partial(_derived, direct=True),
    "overrides": lambda symbols, symbol: _methods(symbols, symbol, symbols.resolver.overriders),
    "overridden": lambda symbols, symbol: _methods(symbols, symbol, symbols.resolver.overridden),
}


def _inheritable(symbols: SymbolFinder, symbol: Symbol) -> list[Decl]:
    """An alias of one instance of a template, or of no class in the tree, has the derived classes that name it.

    A template that only its specialisations define has those that may derive from any of them.
    """
    classes = _classes(symbols, symbol)
    is_instance = symbol.kind == "typedef" and any(decl.detail.template for decl in classes)
    if classes and not is_instance:
        return classes
    decls = symbols.declarations(symbol)[:1]
    return [decl for decl in decls if decl.kind == "typedef" or (decl.kind in CLASSES and decl.detail.template)]


def _classes(symbols: SymbolFinder, symbol: Symbol) -> list[Decl]:
    return symbols.resolver.classes_named(symbols.declarations(symbol))


def _methods(symbols: SymbolFinder, symbol: Symbol, related: Callable[[Decl], list[Decl]]) -> list[Row]:
    methods = [decl for decl in symbols.declarations(symbol) if decl.kind in FUNCTIONS and not decl.flags & QUALIFIED]
    found = dict.fromkeys(other for method in methods for other in related(method))
    return symbols.places.declaration_rows(
        (symbols.resolver.ranked(symbols.entity([decl]), decl.path)[0] for decl in found if symbols.entity([decl])),
    )
