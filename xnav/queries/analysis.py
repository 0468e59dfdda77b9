"""Definitions, references and hierarchy: the questions that all others are made of.

A stored answer needs neither the resolver nor the parser, so they are imported only when an answer is worked out.
"""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING, TypeVar

from xnav.indexing.index import Index
from xnav.model import DECLARING_ROLES, LOCAL_KINDS, Entry, Info, Location, Row, Site, Symbol, XnavError
from xnav.model.rows import checksum, doubted
from xnav.model.targets import parse_target
from xnav.workspace.file_kinds import is_source
from xnav.workspace.file_sets import outwards

if TYPE_CHECKING:
    from xnav.indexing.text_files import TextFiles
    from xnav.queries.references.workers import Workers
    from xnav.queries.symbols.finder import SymbolFinder
    from xnav.store.results import Result
    from xnav.workspace.git.revisions import Revision

Answer = TypeVar("Answer")

MOST_DECLARATIONS_HELD = 1_500_000
MOST_BYTES_ANALYSED = 6_000_000
"""Past either, all that was loaded and worked out is dropped. An analysis leaves 15 to 60 times its file's size."""


class Analysis:
    """Used from one thread at a time. Long answers come as batches of rows, a file at a time."""

    def __init__(
        self,
        index: Index,
        *,
        interactive: bool = False,
        give_way: Callable[[], None] | None = None,
        marks_inactive: bool = True,
    ) -> None:
        self.index, self.root = index, index.root
        self.marks_inactive = marks_inactive
        """Whether rows say if they are `active`. Finding that out may take running the preprocessor."""
        self.notice, self._give_way = index.reporter.notice, give_way
        self._overtaken = 0
        """How many questions have given way, and wait to go on."""
        self._is_interactive = interactive
        self._finder: SymbolFinder | None = None
        self._bytes_analysed = 0
        self._reported_faults: set[str] = set()

    @property
    def finder(self) -> "SymbolFinder":
        if self._finder is None:
            from xnav.queries.symbols.finder import SymbolFinder

            self._finder = SymbolFinder(self.index, self._report_fault, self.checkpoint, self.marks_inactive)
        return self._finder

    @cached_property
    def workers(self) -> "Workers":
        from xnav.queries.references.workers import Workers

        return Workers(self, are_joined=not self._is_interactive)

    @cached_property
    def text_files(self) -> "TextFiles":
        from xnav.indexing.text_files import TextFiles

        return TextFiles(self.index)

    def refresh(self) -> set[str]:
        """One that overtakes another question does not give way in its turn."""
        if changed := self.index.refresh((lambda: None) if self._overtaken else self.checkpoint):
            self.forget()
        self.check_text_files_again()
        return changed

    def check_text_files_again(self) -> None:
        if "text_files" in vars(self):
            self.text_files.files_may_have_changed()

    def forget(self) -> None:
        """Drop all that was worked out in this process and its workers, as the files or the build have changed."""
        self._finder, self._bytes_analysed = None, 0
        if "workers" in vars(self):
            self.workers.dismiss()

    def close(self) -> None:
        if "text_files" in vars(self):
            self.text_files.close()
        self.forget()
        self.index.flush()
        self.index.close()

    def beside(self, revision: "Revision | None", focus: Collection[str] | None = None) -> "Analysis":
        """Another analysis, for a revision of this tree or with None for the disk. The caller closes it.

        With a `focus` it is good only for the outlines of those files, which is much cheaper for an old revision.
        """
        index = self.index.beside(revision, focus)
        return Analysis(
            index, interactive=self._is_interactive, give_way=self._give_way, marks_inactive=self.marks_inactive
        )

    @property
    def revision(self) -> str:
        return self.index.revision.name if self.index.revision else ""

    def checkpoint(self) -> None:
        """Long work calls this between its steps, when nothing is half worked out."""
        self.index.reporter.stop_if_cancelled()
        if self._give_way:
            self._overtaken += 1
            try:
                with self.index.recorder.interrupted():
                    self._give_way()
            finally:
                self._overtaken -= 1
            self.index.reporter.stop_if_cancelled()
        if "workers" in vars(self):
            self.workers.keep_busy()
        if self._finder and (
            self._finder.context.loaded > MOST_DECLARATIONS_HELD or self._bytes_analysed > MOST_BYTES_ANALYSED
        ):
            self._finder, self._bytes_analysed = None, 0
            # A resolver is full of cycles, which a long question seldom looks for by itself.
            gc.collect()

    def report_search(self, activity: str, done: int = 0, total: int = 0) -> None:
        """Say what a long question is doing. A front end shows it once the question has lasted a second."""
        self.index.reporter.report("search", done, total, activity)

    def key(self, question: str, symbol: Symbol, *, in_order: bool = False) -> str:
        """What a stored answer about a symbol is filed under."""
        sites = (symbol.sites or symbol.location) if in_order else sorted(symbol.sites)
        return f"{question} {symbol.qualified} {symbol.kind} {checksum(sites)} {self.marks_inactive}"

    def remembered(self, question: str, symbol: Symbol, compute: Callable[[], Answer]) -> Answer:
        return self.index.results.remembered(self.key(question, symbol, in_order=True), compute)

    # From a name or a place to symbols.

    def find(self, target: str, *, outside: bool = False) -> list[Symbol]:
        parsed = parse_target(target, self.index.has_facts_for)

        def symbols() -> list[Symbol]:
            from xnav.queries.targets import symbols_of_target

            return symbols_of_target(self, parsed, outside)

        return self.index.results.remembered(f"find {tuple(parsed)} {outside}", symbols, patiently=False)

    def symbols_at(self, location: Location, *, outside: bool = False) -> list[Symbol]:
        path, offset = location.path, self.offset(location)
        if (own := self.finder.at(path, offset)) or not outside:
            return own
        from xnav.queries.outside import symbol_at

        return [*filter(None, [symbol_at(self.finder, path, offset)])]

    def symbol_at(self, location: Location) -> Symbol | None:
        return next(iter(self.symbols_at(location)), None)

    def symbols_of(self, rows: Iterable[Row]) -> list[Symbol]:
        """The symbol that each row names, where there is one."""
        return [symbol for row in rows if (symbol := self.symbol_at(row.location))]

    def called_at(self, location: Location) -> list[Symbol]:
        """The functions that the token there calls without naming them, such as a variable's destructor."""
        offset = self.offset(location)
        return self.finder.called_at(location.path, offset)

    # From a symbol to rows.

    def definitions(self, symbol: Symbol) -> list[Row]:
        key = self.key("definitions", symbol, in_order=True)
        return self.index.results.remembered(
            key, lambda: [*dict.fromkeys(self.each_definition(symbol))], patiently=False
        )

    def each_definition(self, symbol: Symbol) -> Iterator[Row]:
        """`definitions`, one at a time: a namespace can have thousands, and each costs reading its file."""
        finder = self.finder
        for row in map(finder.places.declaration_row, finder.defining(symbol)):
            if not self.index.has_changed(row.path):
                yield row

    def definitions_of(
        self, symbols: Iterable[Symbol], definitions: Callable[[Symbol], Iterable[Row]] | None = None
    ) -> Iterator[Row]:
        seen = set()
        for symbol in symbols:
            rows = (definitions or self.definitions)(symbol)
            if not symbol.sites and not (rows := list(rows)):
                from xnav.queries.other_text import generator_inputs

                rows = generator_inputs(self, symbol)
            for row in rows:
                if (row.location, row.name) not in seen:
                    seen.add((row.location, row.name))
                    yield doubted(row, symbol.doubt)

    def declarations(self, symbol: Symbol) -> list[Row]:
        finder = self.finder
        return finder.places.declaration_rows(filterfalse(finder.resolver.is_definition, finder.declarations(symbol)))

    def references(self, symbol: Symbol, paths: Iterable[str] | None = None, *, near: str = "") -> Iterator[list[Row]]:
        results, key = self.index.results, self.key("references", symbol)
        only_paths = None if paths is None else set(paths)
        if symbol.kind not in LOCAL_KINDS and results.open():
            for key_of_rows, listed in results.values(key).values():
                stored = results.values(key_of_rows)
                # Another process may have marked the rows between the two reads.
                if stored.keys() >= set(listed):
                    for path in outwards(listed if only_paths is None else only_paths.intersection(listed), near):
                        yield stored[path][0]
                    return
        from xnav.queries.references.listing import references

        yield from references(self, symbol, key, only_paths, near)

    def is_referenced(self, symbol: Symbol) -> bool:
        if symbol.kind not in LOCAL_KINDS and self.finder.surely_used(self.finder.declarations(symbol)):
            return True
        batches = self.references(symbol, near=symbol.location.path)
        return any(row.role not in DECLARING_ROLES for batch in batches for row in batch)

    def uses_outside_the_code(self, symbol: Symbol) -> Iterator[list[Row]]:
        """For a symbol that no code is seen to use, the other lines that spell its name."""
        from xnav.queries.blind_spots import is_used_without_its_name
        from xnav.queries.other_text import unresolved_spellings

        if not (self.is_referenced(symbol) or is_used_without_its_name(self, symbol)):
            yield from unresolved_spellings(self, symbol)

    def info(self, symbol: Symbol) -> Info:
        from xnav.queries.symbols.describing import info

        finder = self.finder
        if decls := finder.declarations(symbol) or finder.defining(symbol):
            return info(finder, decls)
        raise XnavError(f"{symbol.qualified} is {'no longer declared' if symbol.sites else 'not in this tree'}")

    def bases(self, symbol: Symbol, direct: bool = False) -> list[Row]:
        return self._related("direct bases" if direct else "bases", symbol)

    def derived(self, symbol: Symbol, direct: bool = False) -> list[Row]:
        return self._related("direct derived" if direct else "derived", symbol)

    def overrides(self, symbol: Symbol) -> list[Row]:
        return self._related("overrides", symbol)

    def overridden(self, symbol: Symbol) -> list[Row]:
        return self._related("overridden", symbol)

    def _related(self, relation: str, symbol: Symbol) -> list[Row]:
        def rows() -> list[Row]:
            from xnav.queries.hierarchy import RELATIONS

            return RELATIONS[relation](self.finder, symbol)

        return self.remembered(relation, symbol, rows)

    # One file.

    def is_analysed(self, path: str) -> bool:
        """Whether all that a file uses has been resolved."""
        from xnav.queries.references.file_analysis import WHOLE

        results = self.index.results
        return results.open() and path in results.lookup([WHOLE], frozenset())[0][0]

    def analyse_whole(self, path: str) -> "Result":
        from xnav.queries.references.file_analysis import FileAnalysis

        self.checkpoint()
        finder, results = self.finder, self.index.results
        results.open()
        # No other file asks what a source file sees.
        with finder.context.memo.only_for_now(path) if is_source(path) else nullcontext():
            result = FileAnalysis(finder.places, finder.id_of, results, path, self.checkpoint).of_whole_file()
        self._bytes_analysed += result.cost
        return result

    def lines(self, path: str) -> list[str]:
        lines = self.index.read(path).decode("utf-8", "surrogateescape").split("\n")
        return lines[:-1] if len(lines) > 1 and not lines[-1] else lines

    def is_cpp(self, path: str) -> bool:
        stored = self.finder.context.facts(path)
        return stored is not None and not stored.is_c

    def outline(self, path: str) -> list[Entry]:
        def work_out() -> list[Entry]:
            from xnav.queries.symbols.outline import Outline

            return Outline(self.finder.places, path).entries()

        self.check(path)
        entries = self.index.results.remembered(f"outline {self.marks_inactive} {path}", work_out, patiently=False)
        return [] if self.index.has_changed(path) else entries

    def row_at(self, location: Location) -> Row | None:
        from xnav.queries.symbols.names_in_file import row_of

        path, offset, finder = location.path, self.offset(location), self.finder
        occurrence = finder.occurrence_at(path, offset)
        return occurrence and row_of(finder.places, path, occurrence, finder.resolver.meaning(path, occurrence))

    def rows_in(
        self, path: str, first_line: int = 1, last_line: int | None = None, names: Collection[str] | None = None
    ) -> list[Row]:
        from xnav.queries.symbols.names_in_file import rows_in

        if not self.index.has_facts_for(path):
            return []
        places = self.finder.places
        is_all = first_line <= 1 and last_line is None
        span = (0, len(places.context.text(path))) if is_all else places.span(path, first_line, last_line)
        return rows_in(places, path, *span, names)

    def implicit_calls(self, path: str, first_line: int, last_line: int) -> list[Row]:
        """The calls on some lines that do not spell a function's name: of operators, constructors and the like."""
        from xnav.queries.symbols.implicit_calls import rows_between

        places = self.finder.places
        return rows_between(places, path, *places.span(path, first_line, last_line))

    def expansion(self, location: Location) -> str | None:
        from xnav.queries.symbols.expanding import expansion

        return expansion(self.finder, location.path, self.offset(location))

    def is_indexed(self, path: str) -> bool:
        return path in self.index.paths()

    def text_row(self, path: str, line: int, column: int, name: str) -> Row:
        offset = self.offset(Location(path, line, column))
        return self.finder.places.row(path, offset, name, "", "unknown", "text")

    def site_location(self, site: Site) -> Location:
        path, offset, _ = site
        stored = self.finder.context.facts(path)
        return self.finder.places.location(*(stored.written_at(offset) if stored else (path, offset)))

    def includes(self, path: str) -> list[Row]:
        from xnav.queries.includes import include_rows

        self.check(path)
        return include_rows(self.index, path)

    def includers(self, path: str) -> list[Row]:
        from xnav.queries.includes import include_rows

        self.check(path)
        return [row for other in sorted(self.index.includers(path)) for row in include_rows(self.index, other, path)]

    def check(self, path: str) -> None:
        """Raise the reason why a file has no symbols, if it has none."""
        if not self.index.has_facts_for(path):
            self.index.read(path)
            raise XnavError(f"{path}: not one of the indexed files")

    def offset(self, location: Location) -> int:
        self.check(location.path)
        return self.finder.places.offset(location)

    def _report_fault(self, place: str, fault: str) -> None:
        """One fault can cost thousands of names, and is told of once."""
        if fault not in self._reported_faults:
            self._reported_faults.add(fault)
            self.notice(f"{place}: {fault}")
