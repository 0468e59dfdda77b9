"""All of a tree's symbols and references, as the records of `xnav export`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from xnav.indexing.index import Index
from xnav.languages.cpp.ir.declarations import FUNCTIONS, PUBLIC_KINDS, Decl
from xnav.model import Location, Progress, XnavError
from xnav.queries.references.deepening import deepen
from xnav.queries.references.search import role_of
from xnav.queries.references.uses import Target
from xnav.queries.symbols.finder import Symbols
from xnav.store.export import FileRecord, ReferenceRecord, SymbolRecord, exporting

FILES_PER_RESOLVER = 300
"""What is loaded for one file mostly serves no other, and would otherwise grow without bound."""


class Exported(NamedTuple):
    symbols: int
    references: int


def export(
    index: Index,
    path: str,
    refresh: Callable[[], set[str]],
    report: Callable[[Progress], None],
    on_fault: Callable[[str, str], None],
) -> Exported:
    refresh()
    with exporting(path) as output:
        deepen(index, report)
        tables = _Tables(index, on_fault)
        output.add(FileRecord, (FileRecord(number, each) for each, number in tables.file_ids.items()))
        references, total = 0, 2 * len(tables.file_ids)
        # Every symbol has its id before the first use of one is written.
        files = [(read, each) for read in (tables.declarations_in, tables.uses_in) for each in tables.file_ids]
        for done, (read, each) in enumerate(files, 1):
            tables.renew(is_due=not done % FILES_PER_RESOLVER)
            records = list(read(each))
            output.add(SymbolRecord, tables.take_new_symbols())
            output.add(ReferenceRecord, records)
            references += len(records)
            report(Progress("export", done, total))
        # A file that changes loses its rows, and so may the files that use its symbols.
        if changed := refresh():
            raise XnavError(f"{min(changed)} changed during the export, so {path} was not written; try again")
    return Exported(tables.symbol_count, references)


class _Tables:
    def __init__(self, index: Index, on_fault: Callable[[str, str], None]) -> None:
        self.file_ids = {path: number for number, path in enumerate(index.paths(), 1)}
        self.symbol_count = 0
        self._index, self._on_fault = index, on_fault
        self._symbols = Symbols(index, on_fault)
        self._symbol_ids: dict[Target, int] = {}
        self._function_ids: dict[Location | None, int] = {}
        self._new_symbols: list[SymbolRecord] = []

    def renew(self, is_due: bool) -> None:
        self._symbols = Symbols.renewed(None if is_due else self._symbols, self._index, self._on_fault)

    def take_new_symbols(self) -> list[SymbolRecord]:
        taken, self._new_symbols = self._new_symbols, []
        return taken

    def declarations_in(self, path: str) -> Iterator[ReferenceRecord]:
        symbols = self._symbols
        facts = symbols.context.facts(path)
        for decl in facts.of_kind(*PUBLIC_KINDS) if facts else ():
            if not decl.name or decl.written_at[0] not in self.file_ids:
                continue
            symbol_id = self._symbol_ids.get(symbols.recent.uses.target(decl)) or self._add_symbol(decl)
            location = written_in, line, column = symbols.places.location(*decl.written_at)
            if decl.kind in FUNCTIONS:
                self._function_ids.setdefault(location, symbol_id)
            role = "definition" if symbols.resolver.is_definition(decl) else "declaration"
            yield ReferenceRecord(symbol_id, self.file_ids[written_in], line, column, role, True, None)

    def uses_in(self, path: str) -> Iterator[ReferenceRecord]:
        symbols = self._symbols
        uses = symbols.recent.uses
        for offset, sense, (_, function, _) in uses.of_file(path):
            meant: dict[int, Target] = {}
            for target in sense.targets:
                if target in self._symbol_ids:
                    meant.setdefault(self._symbol_ids[target], target)
            _, line, column = symbols.places.location(path, offset)
            for symbol_id, target in meant.items():
                role, caller_id = role_of(sense.role, uses.declaration(target)), self._function_ids.get(function)
                yield ReferenceRecord(symbol_id, self.file_ids[path], line, column, role, not sense.doubt, caller_id)

    def _add_symbol(self, decl: Decl) -> int:
        symbols = self._symbols
        resolver = symbols.resolver
        decls = [each for each in symbols.entity([decl]) if each.written_at[0] in self.file_ids] or [decl]
        self.symbol_count += 1
        for each in (decl, *decls):
            self._symbol_ids.setdefault(symbols.recent.uses.target(each), self.symbol_count)
        best = next(filter(resolver.is_definition, decls), decls[0])
        path, line, _ = symbols.places.location(*best.written_at)
        qualified, kind = resolver.qualified_name(best), resolver.kind_of(best)
        self._new_symbols.append(SymbolRecord(self.symbol_count, best.name, qualified, kind, self.file_ids[path], line))
        return self.symbol_count
