"""Bases and derived classes, and the methods that override one another, as rows."""

from collections.abc import Callable, Iterable
from functools import partial

from xnav.languages.cpp.ir.declarations import CLASSES, FUNCTIONS, QUALIFIED, VIRTUAL, Decl
from xnav.languages.cpp.lexical import blank_noise
from xnav.model import Row, Symbol
from xnav.model.rows import distinct, doubted
from xnav.patterns import lazy_pattern
from xnav.queries import outside
from xnav.queries.symbols.finder import SymbolFinder

MISMATCHED = "it is marked `override`, but the signatures differ"

_OVERRIDE = lazy_pattern(rb"[^{;]*\)[^{;]*\boverride\b")


def says_override(symbols: SymbolFinder, method: Decl) -> bool:
    if not method.flags & VIRTUAL:
        return False
    return _OVERRIDE.match(blank_noise(symbols.context.text(method.path)[method.offset : method.end])[0]) is not None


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
    "overrides": lambda symbols, symbol: _methods(symbols, symbol, symbols.resolver.overriders, _mismatched_overriders),
    "overridden": lambda symbols, symbol: _methods(symbols, symbol, symbols.resolver.overridden, _mismatched_bases),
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


def _methods(
    symbols: SymbolFinder,
    symbol: Symbol,
    related: Callable[[Decl], list[Decl]],
    mismatched: Callable[[SymbolFinder, Decl], list[Decl]],
) -> list[Row]:
    def rows(found: Iterable[Decl]) -> list[Row]:
        entities = ((symbols.entity([decl]), decl.path) for decl in dict.fromkeys(found))
        return symbols.places.declaration_rows(symbols.resolver.ranked(*each)[0] for each in entities if each[0])

    methods = [decl for decl in symbols.declarations(symbol) if decl.kind in FUNCTIONS and not decl.flags & QUALIFIED]
    sure = rows(other for method in methods for other in related(method))
    meant = rows(other for method in methods if method.kind == "method" for other in mismatched(symbols, method))
    return distinct([*sure, *(doubted(row, MISMATCHED) for row in meant)]) if meant else sure


def _mismatched_bases(symbols: SymbolFinder, method: Decl) -> list[Decl]:
    """Half-way through a change of signature, an `override` matches no base. These are the ones that it meant."""
    resolver = symbols.resolver
    chain = [method, *resolver.overridden(method)]
    known = len(chain)
    for each in chain:
        if not resolver.overridden(each) and (base := _likeliest_base(symbols, each)):
            chain += [other for other in (base, *resolver.overridden(base)) if other not in chain]
    return chain[known:]


def _likeliest_base(symbols: SymbolFinder, method: Decl) -> Decl | None:
    """Of the virtual methods of its name that its class does not override, the one with the most parameters alike."""
    resolver, holder = symbols.resolver, method.parent
    if holder is None or holder.kind not in CLASSES or not method.flags & VIRTUAL:
        return None
    taken = {base for each in resolver.members_named(holder, method.name) for base in resolver.overridden(each)}
    bases = resolver.base_classes([holder], False)
    namesakes = (each for base in bases for each in resolver.members_named(base, method.name) if each not in taken)
    virtual = [each for each in namesakes if each.kind == "method" and _is_virtual(symbols, each)]
    if not virtual or not says_override(symbols, method):
        return None
    ours = method.detail.parameters

    def unlikeness(base: Decl) -> tuple[int, int]:
        theirs = base.detail.parameters
        return -sum(a.type == b.type for a, b in zip(ours, theirs, strict=False)), abs(len(ours) - len(theirs))

    return min(virtual, key=unlikeness)


def _mismatched_overriders(symbols: SymbolFinder, method: Decl) -> list[Decl]:
    resolver = symbols.resolver
    if method.parent is None or method.parent.kind not in CLASSES or not _is_virtual(symbols, method):
        return []
    return [
        each
        for holder in resolver.derived_classes([method.parent], False)
        for each in resolver.members_named(holder, method.name)
        if each.parent is holder and any(base.site == method.site for base in _mismatched_bases(symbols, each))
    ]


def _is_virtual(symbols: SymbolFinder, method: Decl) -> bool:
    return bool(method.flags & VIRTUAL or symbols.resolver.overridden(method))
