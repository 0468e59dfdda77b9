"""One method for each request. They run on the question thread, after a refresh."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol, TypeVar

from lsprotocol import types

from xnav.editors.lsp.client import ClientAbilities, SymbolKinds
from xnav.editors.lsp.documents import Documents
from xnav.model import CLASS_KINDS, DECLARING_ROLES, FUNCTION_KINDS, Entry, Location, QueryError, Row, Symbol, XnavError
from xnav.model.rows import by_file, by_line, distinct, gathered, meant, split_name, streamed
from xnav.presentation.wording import further_facts
from xnav.queries.front_end import FrontEndNavigator

Item = TypeVar("Item", types.CallHierarchyItem, types.TypeHierarchyItem)

MOST_WORKSPACE_SYMBOLS = 100
LONGEST_EXPANSION = 4000
MOST_PLACES_TOLD = 10
_FILES_WORTH_WAITING_FOR = 300
_FILE_START = types.Range(types.Position(0, 0), types.Position(0, 0))


class AtPosition(Protocol):
    text_document: types.TextDocumentIdentifier
    position: types.Position


class Answers:
    def __init__(
        self, navigator: FrontEndNavigator, documents: Documents, client: ClientAbilities, tell: Callable[[str], None]
    ) -> None:
        self._navigator, self._documents, self._client, self._tell = navigator, documents, client, tell

    def definition(self, params: AtPosition) -> list[types.Location]:
        place = self._place(params.text_document.uri, params.position)
        if place and (included := self._navigator.include_at(place)):
            return [types.Location(self._documents.uri(path), _FILE_START) for path in included]
        return self._locations(self._navigator.definitions_of(self._symbols(params)))

    def declaration(self, params: AtPosition) -> list[types.Location]:
        symbols = meant(self._symbols(params))
        rows = [row for symbol in symbols for row in self._navigator.declarations(symbol)]
        return self._locations(rows) or self.definition(params)

    def type_definition(self, params: AtPosition) -> list[types.Location]:
        place = self._place(params.text_document.uri, params.position)
        return self._locations(self._navigator.definitions_of(self._navigator.types_at(place))) if place else []

    def references(self, params: types.ReferenceParams) -> list[types.Location]:
        rows = _all_rows(streamed(self._navigator.references, meant(self._symbols(params))))
        if not params.context.include_declaration:
            rows = [row for row in rows if row.role not in DECLARING_ROLES]
        return self._locations(sorted(rows, key=lambda row: not row.exact))

    def implementation(self, params: AtPosition) -> list[types.Location]:
        def below(symbol: Symbol) -> list[Row]:
            ask = self._navigator.derived if symbol.kind in CLASS_KINDS else self._navigator.implementations
            return ask(symbol)

        return self._locations(_all_rows(gathered(below, self._symbols(params))))

    def counterpart(self, params: types.TextDocumentIdentifier) -> str | None:
        """A source file's header, or the reverse."""
        path = self._indexed(params.uri)
        return next(map(self._documents.uri, self._navigator.counterparts(path)), None) if path else None

    def hover(self, params: AtPosition) -> types.Hover | None:
        parts = []
        place = self._place(params.text_document.uri, params.position)
        for symbol in meant(self._symbols(params))[:5]:
            if not symbol.sites and not self._navigator.definitions(symbol):
                continue
            about = self._navigator.info(symbol)
            code = "\n".join(filter(None, [about.signature, about.body if about.body not in about.signature else ""]))
            is_use = place and symbol.kind == "macro" and place[:2] != symbol.location[:2]
            if place and is_use and (expansion := self._navigator.expansion(place)):
                code += f"\n\n// It expands to:\n{expansion[:LONGEST_EXPANSION]}"
            notes = [f"{symbol.kind} {symbol.qualified}", about.doc]
            notes += [f"{label.capitalize()}: {text}" for label, text in further_facts(about).items() if text]
            notes += [
                about.row.condition and f"Under: {about.row.condition}",
                symbol.doubt and f"Possible: {symbol.doubt}",
            ]
            if self._client.reads_markdown:
                fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
                code = f"{fence}cpp\n{code}\n{fence}"
                notes = [re.sub(r"([\\`*\[\]<>&#]|\b_|_\b)", r"\\\1", note) for note in notes]
            parts.append("\n\n".join(filter(None, [code, *notes])))
        kind = types.MarkupKind.Markdown if self._client.reads_markdown else types.MarkupKind.PlainText
        return types.Hover(types.MarkupContent(kind, _as_unicode("\n\n---\n\n".join(parts)))) if parts else None

    def highlights(self, params: AtPosition) -> list[types.DocumentHighlight]:
        here = partial(self._navigator.references, paths=[self._documents.path(params.text_document.uri) or ""])
        written = types.DocumentHighlightKind.Write
        kinds = {"write": written, "mutate": written, "read": types.DocumentHighlightKind.Read}
        return [
            types.DocumentHighlight(self._documents.range(row), kinds.get(row.role, types.DocumentHighlightKind.Text))
            for row in _all_rows(streamed(here, meant(self._symbols(params))))
        ]

    def prepare_rename(self, params: AtPosition) -> types.Range | None:
        here = partial(self._navigator.references, paths=[self._documents.path(params.text_document.uri) or ""])
        ours = [each for each in self._symbols(params) if each.sites and not each.name.startswith("operator")]
        for row in _all_rows(streamed(here, ours)):
            name = row.name.removeprefix("~")
            span = self._documents.range(row._replace(name=name, column=row.column + len(row.name) - len(name)))
            if not row.implicit and span.start <= params.position <= span.end:
                return span
        return None

    def rename(self, params: types.RenameParams) -> types.WorkspaceEdit:
        symbols = self._symbols(params)
        if not symbols:
            raise XnavError("there is no symbol to rename here")
        renaming = self._navigator.rename(symbols[0], params.new_name)
        places = [f"{row.path}:{row.line}" for row, *_ in by_line(renaming.unsure)]
        if places:
            more = f" and {len(places) - MOST_PLACES_TOLD:,} more" * (len(places) > MOST_PLACES_TOLD)
            self._tell(f"not changed, and may mean {renaming.old_name}: {', '.join(places[:MOST_PLACES_TOLD])}{more}")
        if renaming.blind_spots:
            self._tell(f"{renaming.old_name} is renamed, but {'; '.join(renaming.blind_spots)}")
        return types.WorkspaceEdit(
            {
                self._documents.uri(rows[0].path): [
                    types.TextEdit(self._documents.range(row), renaming.new_name) for row in rows
                ]
                for rows in by_file(renaming.edits)
            }
        )

    def document_symbols(
        self, params: types.DocumentSymbolParams
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
        path = self._indexed(params.text_document.uri)
        if path is None:
            return []
        entries, lines = self._navigator.outline(path), self._navigator.lines(path)
        if not self._client.nests_symbols:
            return [self._information(entry.row, self._client.document_kinds) for entry in entries]
        top: list[types.DocumentSymbol] = []
        open_lists = [top]
        for entry in entries:
            children: list[types.DocumentSymbol] = []
            del open_lists[entry.depth + 1 :]
            open_lists[-1].append(self._document_symbol(entry, lines, children))
            open_lists.append(children)
        return top

    def workspace_symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        """Only while a large tree is still being indexed is the answer the best so far, and not the final one."""
        navigator = self._navigator
        status = None if navigator.is_index_complete else navigator.status()
        is_final = status is None or status.files - status.extracted <= _FILES_WORTH_WAITING_FOR
        if is_final:
            navigator.load_catalogue()
        try:
            matches = navigator.match_symbols(params.query, MOST_WORKSPACE_SYMBOLS, wait=True)
        except QueryError:
            return []
        while is_final and navigator.has_more_matches:
            navigator.checkpoint()
            matches = navigator.match_symbols(params.query, MOST_WORKSPACE_SYMBOLS)
        return [self._information(row, self._client.workspace_kinds) for row in distinct(navigator.match_rows(matches))]

    def prepare_calls(self, params: AtPosition) -> list[types.CallHierarchyItem]:
        kinds = FUNCTION_KINDS | {"macro", "field", "variable"}
        symbols = (each for each in self._symbols(params) if each.kind in kinds)
        return self._items(types.CallHierarchyItem, self._homes(symbols))

    def incoming_calls(self, params: types.CallHierarchyIncomingCallsParams) -> list[types.CallHierarchyIncomingCall]:
        sites: dict[Location, list[types.Range]] = {}
        for row in _all_rows(streamed(self._navigator.callers, self._item_symbols(params.item))):
            # The ranges must lie in the item's file, so a function with several definitions is named by this one.
            if place := row.function or ((macro := self._navigator.caller(row)) and macro.location):
                sites.setdefault(place, []).append(self._documents.range(row))
        return [
            types.CallHierarchyIncomingCall(item, ranges)
            for place, ranges in sites.items()
            for item in self._items(types.CallHierarchyItem, filter(None, [self._navigator.row_at(place)]))
        ]

    def outgoing_calls(self, params: types.CallHierarchyOutgoingCallsParams) -> list[types.CallHierarchyOutgoingCall]:
        sites: dict[Symbol, list[types.Range]] = {}
        for row in _all_rows(streamed(self._navigator.callees, self._item_symbols(params.item))):
            self._navigator.checkpoint()
            if row.path == self._documents.path(params.item.uri) and (callee := self._navigator.callee(row)):
                sites.setdefault(callee._replace(doubt=""), []).append(self._documents.range(row))
        return [
            types.CallHierarchyOutgoingCall(item, ranges)
            for callee, ranges in sites.items()
            for item in self._items(types.CallHierarchyItem, self._homes([callee]))
        ]

    def prepare_types(self, params: AtPosition) -> list[types.TypeHierarchyItem]:
        symbols = (each for each in self._symbols(params) if each.kind in CLASS_KINDS)
        return self._items(types.TypeHierarchyItem, self._homes(symbols))

    def supertypes(self, params: types.TypeHierarchySupertypesParams) -> list[types.TypeHierarchyItem]:
        rows = (row for each in self._item_symbols(params.item) for row in self._navigator.bases(each, direct=True))
        return self._items(types.TypeHierarchyItem, rows)

    def subtypes(self, params: types.TypeHierarchySubtypesParams) -> list[types.TypeHierarchyItem]:
        rows = (row for each in self._item_symbols(params.item) for row in self._navigator.derived(each, direct=True))
        return self._items(types.TypeHierarchyItem, rows)

    def _indexed(self, uri: str) -> str | None:
        path = self._documents.path(uri)
        return path if path and self._navigator.has_symbols(path) else None

    def _place(self, uri: str, position: types.Position) -> Location | None:
        path = self._indexed(uri)
        return self._documents.place(path, self._navigator.lines(path), position) if path else None

    def _symbols(self, params: AtPosition) -> list[Symbol]:
        place = self._place(params.text_document.uri, params.position)
        if place is None:
            return []
        # A position lies between characters, so the end of a name touches it too.
        before = place._replace(column=max(place.column - 1, 1))
        return self._navigator.symbols_at(place, outside=True) or self._navigator.symbols_at(before, outside=True)

    def _item_symbols(self, item: types.CallHierarchyItem | types.TypeHierarchyItem) -> list[Symbol]:
        place = self._place(item.uri, item.selection_range.start)
        return self._navigator.symbols_at(place, outside=True)[:1] if place else []

    def _in_tree(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if self._navigator.has_symbols(row.path)]

    def _homes(self, symbols: Iterable[Symbol]) -> list[Row]:
        """A name from outside the tree stands at its use, from which it can be found again."""
        navigator = self._navigator
        rows = (
            next(navigator.each_definition_of([symbol]), None) if symbol.sites else navigator.row_at(symbol.location)
            for symbol in symbols
        )
        return [row for row in rows if row]

    def _locations(self, rows: Iterable[Row]) -> list[types.Location]:
        return [self._documents.location(row) for row in self._in_tree(rows)]

    def _items(self, make: type[Item], rows: Iterable[Row]) -> list[Item]:
        return [
            make(
                name=_name(row),
                kind=self._client.document_kinds.nearest(row.kind),
                uri=self._documents.uri(row.path),
                range=self._documents.range(row),
                selection_range=self._documents.range(row),
                detail=_as_unicode(row.symbol),
            )
            for row in self._in_tree(rows)
        ]

    def _information(self, row: Row, kinds: SymbolKinds) -> types.SymbolInformation:
        return types.SymbolInformation(
            name=_name(row),
            kind=kinds.nearest(row.kind),
            location=self._documents.location(row),
            container_name=_as_unicode(split_name(row.symbol)[0]) or None,
        )

    def _document_symbol(
        self, entry: Entry, lines: list[str], children: list[types.DocumentSymbol]
    ) -> types.DocumentSymbol:
        row = entry.row
        first, last = min(entry.first_line, row.line), min(max(entry.last_line, row.line), len(lines))
        end = self._documents.position(last, lines[last - 1], len(lines[last - 1]))
        return types.DocumentSymbol(
            name=_name(row),
            kind=self._client.document_kinds.nearest(row.kind),
            range=types.Range(types.Position(first - 1, 0), end),
            selection_range=self._documents.range(row),
            detail=_as_unicode(entry.detail),
            children=children,
        )


def _all_rows(batches: Iterable[list[Row]]) -> list[Row]:
    return [row for batch in batches for row in batch]


def _name(row: Row) -> str:
    return _as_unicode(row.name) or "(anonymous)"


def _as_unicode(text: str) -> str:
    """Editors refuse JSON that holds the lone surrogates which stand for bytes that are not UTF-8."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
