"""What a use of a macro expands to, by the definitions that are in force where it stands."""

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.lexical import to_bytes, to_text
from xnav.languages.cpp.preprocess.full_expansion import expand_in_full
from xnav.queries.symbols.finder import SymbolFinder


def expansion(symbols: SymbolFinder, path: str, offset: int) -> str | None:
    use = symbols.occurrence_at(path, offset)
    if use is None:
        return None
    own = use.declares if use.declares and use.declares.kind == "macro" else None

    def definition_of(name: bytes) -> bytes | None:
        if name == b"__LINE__":
            return b" %d" % symbols.places.line_of(path, offset)
        if name == b"__FILE__":
            return b' "%b"' % to_bytes(path)
        macro = own if own and own.name == to_text(name) else _in_force(symbols, path, use.offset, to_text(name))
        data = symbols.context.text(macro.path) if macro else b""
        # A build's option, such as one of Kconfig, is a macro with no `#define` to read.
        if macro is None or not data[max(0, macro.offset - 80) : macro.offset].rstrip().endswith(b"define"):
            return None
        return data[macro.offset + len(name) : macro.end]

    return expand_in_full(symbols.context.text(path), use.offset, definition_of)


def _in_force(symbols: SymbolFinder, path: str, offset: int, name: str) -> Decl | None:
    """The definition that `def` would give first."""
    resolver = symbols.resolver
    if not any(decl.kind == "macro" for decl in resolver.visible(path, name)):
        return None
    found = resolver.meaning(path, Occurrence(offset, name, "use", None, ("macro", name)))
    live = [decl for group in found.groups for decl in group if decl.path != path or _is_live(decl, offset)]
    return resolver.ranked(live, path)[0] if live else None


def _is_live(macro: Decl, offset: int) -> bool:
    undefs = macro.facts.undefs.get(macro.name, ()) if macro.facts else ()
    return macro.offset < offset and not any(macro.offset < at < offset for at in undefs)
