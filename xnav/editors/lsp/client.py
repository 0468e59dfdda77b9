"""What the editor says that it can do."""

from typing import NamedTuple

from lsprotocol.types import SymbolKind

from xnav.model import Kind

_SYMBOL_KINDS: dict[Kind, tuple[SymbolKind, ...]] = {
    "namespace": (SymbolKind.Namespace, SymbolKind.Module),
    "class": (SymbolKind.Class,),
    "struct": (SymbolKind.Struct, SymbolKind.Class),
    "union": (SymbolKind.Struct, SymbolKind.Class),
    "enum": (SymbolKind.Enum, SymbolKind.Class),
    "enumerator": (SymbolKind.EnumMember, SymbolKind.Constant),
    "typedef": (SymbolKind.Class,),
    "concept": (SymbolKind.Interface, SymbolKind.Class),
    "function": (SymbolKind.Function,),
    "method": (SymbolKind.Method, SymbolKind.Function),
    "constructor": (SymbolKind.Constructor, SymbolKind.Method, SymbolKind.Function),
    "destructor": (SymbolKind.Method, SymbolKind.Function),
    "field": (SymbolKind.Field, SymbolKind.Property),
    "label": (SymbolKind.Key, SymbolKind.Constant),
    "macro": (SymbolKind.Constant,),
    "file": (SymbolKind.File,),
    "unknown": (SymbolKind.Null,),
}
"""The protocol's kinds for each of xnav's, best first. `Variable` comes after them all."""

_FIRST_VERSION_KINDS = tuple(kind for kind in SymbolKind if kind <= SymbolKind.Array)


class SymbolKinds(NamedTuple):
    """The kinds that an editor lists for one request. One that lists none knows only the protocol's first 18."""

    listed: tuple[SymbolKind, ...] = _FIRST_VERSION_KINDS

    def nearest(self, kind: Kind) -> SymbolKind:
        choices = (*_SYMBOL_KINDS.get(kind, ()), SymbolKind.Variable)
        return next((choice for choice in choices if choice in self.listed), self.listed[0])


class ClientAbilities(NamedTuple):
    position_encodings: tuple[str, ...] = ()
    document_kinds: SymbolKinds = SymbolKinds()
    workspace_kinds: SymbolKinds = SymbolKinds()
    nests_symbols: bool = False
    reads_markdown: bool = False
    shows_progress: bool = False


def read_abilities(capabilities: object) -> ClientAbilities:
    """Read the raw JSON. The protocol's sets of values grow, so a value that is unknown here is passed over."""

    def value(path: str) -> object:
        found = capabilities
        for key in path.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def values(path: str) -> list[object]:
        found = value(path)
        return found if isinstance(found, list) else []

    def kinds(request: str) -> SymbolKinds:
        listed = values(f"{request}.symbolKind.valueSet")
        return SymbolKinds(tuple(kind for kind in SymbolKind if kind in listed) or _FIRST_VERSION_KINDS)

    return ClientAbilities(
        position_encodings=tuple(name for name in values("general.positionEncodings") if isinstance(name, str)),
        document_kinds=kinds("textDocument.documentSymbol"),
        workspace_kinds=kinds("workspace.symbol"),
        nests_symbols=value("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport") is True,
        reads_markdown="markdown" in values("textDocument.hover.contentFormat"),
        shows_progress=value("window.workDoneProgress") is True,
    )
