"""All of a tree's symbols and references, as the records of `xnav export`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import FUNCTIONS, PUBLIC_KINDS, Decl
from xnav.model import Location, XnavError
from xnav.queries.analysis import Analysis
from xnav.queries.references.deepening import deepen
from xnav.queries.references.file_analysis import WHOLE, unpacked
from xnav.store.export import FileRecord, ReferenceRecord, SymbolRecord, exporting


class Exported(NamedTuple):
    symbols: int
    references: int


def export(analysis: Analysis, path: str, refresh: Callable[[], set[str]]) -> Exported:
    refresh()
    with exporting(path) as output:
        deepen(analysis)
        tables = _Tables(analysis)
        output.add(FileRecord, (FileRecord(number, each) for each, number in tables.file_ids.items()))
        references, total = 0, 2 * len(tables.file_ids)
        # Every symbol has its id before the first use of one is written.
        files = [(read, each) for read in (tables.declarations_in, tables.uses_in) for each in tables.file_ids]
        for done, (read, each) in enumerate(files, 1):
            analysis.checkpoint()
            records = list(read(each))
            output.add(SymbolRecord, tables.take_new_symbols())
            output.add(ReferenceRecord, records)
            references += len(records)
            analysis.index.reporter.report("export", done, total)
        # A file that changes loses its rows, and so may the files that use its symbols.
        if changed := refresh():
            raise XnavError(f"{min(changed)} changed during the export, so {path} was not written; try again")
    return Exported(tables.symbol_count, references)


class _Tables:
    def __init__(self, analysis: Analysis) -> None:
        self.file_ids = {path: number for number, path in enumerate(analysis.index.paths(), 1)}
        self.symbol_count = 0
        self._analysis = analysis
        self._symbol_ids: dict[int, int] = {}
        self._function_ids: dict[Location | None, int] = {}
        self._new_symbols: list[SymbolRecord] = []

    def take_new_symbols(self) -> list[SymbolRecord]:
        taken, self._new_symbols = self._new_symbols, []
        return taken

    def declarations_in(self, path: str) -> Iterator[ReferenceRecord]:
        symbols = self._analysis.finder
        facts = symbols.context.facts(path)
        for decl in facts.of_kind(*PUBLIC_KINDS) if facts else ():
            if not decl.name or decl.written_at[0] not in self.file_ids:
                continue
            symbol_id = self._symbol_ids.get(symbols.id_of(decl)) or self._add_symbol(decl)
            location = written_in, line, column = symbols.places.location(*decl.written_at)
            if decl.kind in FUNCTIONS:
                self._function_ids.setdefault(location, symbol_id)
            role = "definition" if symbols.resolver.is_definition(decl) else "declaration"
            yield ReferenceRecord(symbol_id, self.file_ids[written_in], line, column, role, True, None)

    def uses_in(self, path: str) -> Iterator[ReferenceRecord]:
        analysis = self._analysis.index.results.analysis(WHOLE, path) or self._analysis.analyse_whole(path)
        records = {}
        for target, _, packed in analysis.uses:
            symbol_id = self._symbol_ids.get(target, 0)
            for offset, resolution, scope in unpacked(analysis.value, packed) if symbol_id else ():
                if resolution.origin != "constructed":
                    records[offset, symbol_id, resolution.origin, resolution.doubt] = resolution.role, scope.function
        for (offset, symbol_id, _, doubt), (role, function) in sorted(records.items()):
            _, line, column = self._analysis.finder.places.location(path, offset)
            caller_id = self._function_ids.get(function)
            yield ReferenceRecord(symbol_id, self.file_ids[path], line, column, role, not doubt, caller_id)

    def _add_symbol(self, decl: Decl) -> int:
        symbols = self._analysis.finder
        resolver = symbols.resolver
        decls = [each for each in symbols.entity([decl]) if each.written_at[0] in self.file_ids] or [decl]
        self.symbol_count += 1
        for each in (decl, *decls):
            self._symbol_ids.setdefault(symbols.id_of(each), self.symbol_count)
        best = next(filter(resolver.is_definition, decls), decls[0])
        path, line, _ = symbols.places.location(*best.written_at)
        qualified, kind = resolver.qualified_name(best), resolver.kind_of(best)
        self._new_symbols.append(SymbolRecord(self.symbol_count, best.name, qualified, kind, self.file_ids[path], line))
        return self.symbol_count
