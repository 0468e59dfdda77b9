"""Definitions, references and hierarchy: the questions that all others are made of."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import filterfalse
from typing import TYPE_CHECKING, Self, TypeVar, cast

from xnav.indexing.index import Index
from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.lexical import to_text
from xnav.model import (
    DECLARING_ROLES,
    BuildChoice,
    BuildOptions,
    BuildStatus,
    Cancelled,
    Entry,
    Info,
    Location,
    Name,
    Progress,
    Row,
    Site,
    Symbol,
    XnavError,
)
from xnav.model.columns import location_of
from xnav.model.rows import doubted
from xnav.model.targets import parse_target, read_name
from xnav.queries import hierarchy
from xnav.queries import outside as outside_names
from xnav.queries.includes import include_rows
from xnav.queries.references.outside import OutsideSearch
from xnav.queries.references.parallel import OWN_FILES, OWN_ROWS, Workers
from xnav.queries.references.search import Search
from xnav.queries.symbols import implicit_calls, names_in_file
from xnav.queries.symbols.finder import Symbols
from xnav.queries.targets import symbols_around, symbols_named
from xnav.workspace.file_sets import closeness

if TYPE_CHECKING:
    from xnav.workspace.git.revisions import Revision

Answer = TypeVar("Answer")

_LOT = 256
_SAMPLED_FILES = 24


class Core:
    """Used from one thread at a time. Long answers come as batches of rows, a file at a time."""

    def __init__(
        self,
        root: str,
        *,
        jobs: int | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
        interactive: bool = False,
        is_cancelled: Callable[[], bool] | None = None,
        give_way: Callable[[], None] | None = None,
        revision: str | None = None,
        build: BuildOptions | None = None,
    ) -> None:
        """An `interactive` process leaves long searches to others, so that it stays small and quick to answer.

        All long work asks `is_cancelled` as it goes, and raises Cancelled if it says yes. Between its steps it also
        calls `give_way`, which may put other questions to this navigator before it returns. That is how a front end
        with one worker thread lets short questions overtake a long one.

        With a `revision`, under any name that git knows, every answer is for that commit and not for the disk.
        The options of `build` lie on top of those that are remembered for the tree, and those in its `.xnav.toml`.
        """
        self._on_progress, self._is_cancelled, self._give_way = on_progress, is_cancelled, give_way
        self.index = Index(root, jobs=jobs, on_progress=self._report, on_notice=on_notice, build=build)
        self.root = self.index.root
        self._current: Symbols | None = None
        self._workers = Workers(self.index, self.checkpoint, joins=not interactive)
        self._on_notice = on_notice
        self._reported_faults: set[str] = set()
        self._open_another = partial(
            type(self),
            self.root,
            jobs=jobs,
            on_progress=on_progress,
            on_notice=on_notice,
            interactive=interactive,
            is_cancelled=is_cancelled,
            give_way=give_way,
        )
        if revision is not None:
            from xnav.workspace.git.revisions import find_revision

            self.index.show_revision(find_revision(self.root, revision))

    def beside(self, revision: "Revision | None", focus: Collection[str] | None = None) -> Self:
        """Another navigator, for a revision of this tree or with None for the disk. The caller closes it.

        With a `focus` it is good only for the outlines of those files, which is much cheaper for an old revision.
        """
        other = self._open_another(build=self.index.build.given)
        if revision:
            other.index.show_revision(revision, focus, beside=self.index)
        return cast(Self, other)

    def show_revision(self, revision: "Revision") -> None:
        """Answer for another revision from now on."""
        self.index.show_revision(revision)
        self._current = None

    def build(self) -> BuildStatus:
        """The build in force, and why it is."""
        return self.index.build.status()

    def build_choices(self) -> list[BuildChoice]:
        """The builds that were found or named, none, and the platforms to prefer."""
        return self.index.build.choices()

    def use_build(self, options: BuildOptions, remember: bool = False) -> None:
        """Answer under other options from now on. With `remember`, so will every later navigator of this tree."""
        self.index.build.use(options, remember)
        self._current = None
        self._workers.dismiss()

    def choose_build(self, choice: BuildChoice) -> None:
        """Switch to one of `build_choices`, and remember it. Each option that it does not replace stays as it is."""
        self.index.build.choose(choice.options)
        self.use_build(self.index.build.given)

    def is_outside_header(self, path: str) -> bool:
        """Whether a file is not indexed, but is read as C or C++ on demand: a system header, or a generated one."""
        return self.index.build.is_outside_header(path)

    def notice(self, message: str) -> None:
        if self._on_notice:
            self._on_notice(message)

    def refresh(self) -> set[str]:
        """Catch up with the files. Returns the paths that changed."""
        changed = self.index.refresh()
        if changed:
            self._current = None
        self._workers.dismiss()
        return changed

    def close(self) -> None:
        self._workers.dismiss()
        self.index.close()

    def checkpoint(self) -> None:
        """Long work calls this between its steps, when nothing is half worked out."""
        self._stop_if_cancelled()
        if self._give_way:
            self._give_way()
            self._stop_if_cancelled()

    def with_symbols(self, ask: Callable[[Symbols], Answer]) -> Answer:
        """For the questions that are built on the core and need the resolver's own terms. Not for front ends."""
        return self._guarded(ask)

    def lines(self, path: str) -> list[str]:
        lines = to_text(self.index.read(path)).split("\n")
        return lines[:-1] if len(lines) > 1 and not lines[-1] else lines

    def is_cpp(self, path: str) -> bool:
        stored = self._symbols.context.facts(path)
        return stored is not None and not stored.is_c

    def find(self, target: str, *, outside: bool = False) -> list[Symbol]:
        """The symbols at `FILE:LINE:COLUMN`, the one defined around `FILE:LINE`, or those that a name fits.

        A name may be the tail of a qualified name, or as C programmers type it: `struct a`, `a.b`, `a->b`, `f()`.
        With `outside`, a name that the tree uses and does not declare is a symbol too. It has no sites.
        """
        parsed = parse_target(target, self.index.has_facts_for)
        if parsed.line is not None and parsed.column is not None:
            location = location_of(parsed, self.lines(parsed.path) if parsed.message else [])
            return self.symbols_at(location, outside=outside)
        if parsed.line is not None:
            return symbols_around(self, parsed.path, parsed.line)
        own = symbols_named(self, parsed.name, lambda name: self._guarded(lambda symbols: symbols.named(name)))
        return own + outside_names.symbols_named(self, read_name(parsed.name).qualified, own) if outside else own

    def symbols_at(self, location: Location, *, outside: bool = False) -> list[Symbol]:
        """Best first: several when in doubt, or a constructor and then its class."""
        offset = self._offset(location)
        own = self._guarded(lambda symbols: symbols.at(location.path, offset))
        if own or not outside:
            return own
        symbol = self._guarded(lambda symbols: outside_names.symbol_at(symbols, location.path, offset))
        return [symbol] if symbol else []

    def called_at(self, location: Location) -> list[Symbol]:
        """The functions that the token there calls without naming them, such as a variable's destructor."""
        offset = self._offset(location)
        return self._guarded(lambda symbols: symbols.called_at(location.path, offset))

    def symbol_at(self, location: Location) -> Symbol | None:
        """The best of `symbols_at`."""
        return next(iter(self.symbols_at(location)), None)

    def symbols_of(self, rows: Iterable[Row]) -> list[Symbol]:
        """The symbol that each row names, where there is one."""
        return [symbol for row in rows if (symbol := self.symbol_at(row.location))]

    def row_at(self, location: Location) -> Row | None:
        offset = self._offset(location)

        def row(symbols: Symbols) -> Row | None:
            occurrence = symbols.occurrence_at(location.path, offset)
            if occurrence is None:
                return None
            meaning = symbols.resolver.meaning(location.path, occurrence)
            return names_in_file.row_of(symbols.places, location.path, occurrence, meaning)

        return self._guarded(row)

    def site_location(self, site: Site) -> Location:
        path, offset, _ = site
        stored = self._symbols.context.facts(path)
        return self._symbols.places.location(*(stored.written_at(offset) if stored else (path, offset)))

    def scope_at(self, location: Location) -> str:
        if not self.index.has_facts_for(location.path):
            return ""
        start, end = self._symbols.places.span(location.path, location.line, location.line)
        return self._guarded(
            lambda symbols: symbols.places.scope(location.path, min(start + location.column - 1, end))[0]
        )

    def definitions(self, symbol: Symbol) -> list[Row]:
        """Best first. With no definition in the tree, the declarations."""
        return list(dict.fromkeys(self.each_definition(symbol)))

    def each_definition(self, symbol: Symbol) -> Iterator[Row]:
        """`definitions`, one at a time: a namespace can have thousands, and each costs reading its file."""
        rows = self._guarded(lambda symbols: map(symbols.places.declaration_row, _defining(symbols, symbol)))
        while row := self._guarded(lambda _: next(rows, None)):
            if not self.index.has_changed(row.path):
                yield row

    def definitions_of(self, symbols: Iterable[Symbol]) -> list[Row]:
        """The definitions of all that one target may mean, best first. Those of a symbol in doubt are possible."""
        return list(self.each_definition_of(symbols))

    def each_definition_of(self, symbols: Iterable[Symbol]) -> Iterator[Row]:
        """`definitions_of`, one at a time."""
        seen = set()
        for symbol in symbols:
            for row in self.each_definition(symbol):
                if (row.location, row.name) not in seen:
                    seen.add((row.location, row.name))
                    yield doubted(row, symbol.doubt)

    def declarations(self, symbol: Symbol) -> list[Row]:
        def rows(symbols: Symbols) -> list[Row]:
            decls = filterfalse(symbols.resolver.is_definition, symbols.declarations(symbol))
            return symbols.places.declaration_rows(decls)

        return self._guarded(rows)

    def references(self, symbol: Symbol, paths: Iterable[str] | None = None, *, near: str = "") -> Iterator[list[Row]]:
        """Every occurrence, declarations included: a batch for each file that has any.

        Files come in path order, or outwards from the file `near`.
        """
        search = self._search(symbol)
        if search is None:
            return
        candidates = self._guarded(lambda _: search.paths()) if paths is None else sorted(paths)
        if near:
            candidates.sort(key=lambda path: -closeness(path, near))
        rows = 0
        slow_share = self._slow_share(symbol, candidates) if self._workers.are_worth(len(candidates)) else 1
        for done, path in enumerate(candidates):
            if self._workers.are_worth(int((len(candidates) - done) * slow_share)) and (
                rows >= OWN_ROWS or done >= OWN_FILES or (not done and self._workers.joins and self.index.is_complete)
            ):
                for first in range(done, len(candidates), _LOT) if not self.index.is_complete else ():
                    self._ensure_visible(candidates[first : first + _LOT])
                    self.checkpoint()
                yield from self._workers.rows(symbol, candidates[done:], partial(self._rows_of, symbol))
                return
            if done & (done - 1) == 0:
                # Extracting in doubling lots uses every core, and still gives the first rows early.
                self._ensure_visible(candidates[done : max(1, 2 * done)])
            for batch in self._rows_of(symbol, path):
                rows += len(batch)
                yield batch

    def expect_searches(self, path: str, names: Iterable[str]) -> Iterator[list[Row]]:
        """Make the searches of a file for each of many names quicker. It works when iterated, and gives no rows."""
        names = list(names)
        steps = self._symbols.recent.uses.resolve_file(path)
        while any(names) and self._guarded(lambda _: next(steps, None)) is not None:
            self.checkpoint()
        yield from ()

    def is_referenced(self, symbol: Symbol) -> bool:
        search = self._search(symbol)
        if search is None:
            return False
        if isinstance(search, Search) and self._guarded(lambda _: search.is_known_to_be_used()):
            return True
        own = symbol.location.path
        paths = sorted(self._guarded(lambda _: search.paths()), key=lambda path: -closeness(path, own))
        rows = (row for path in paths for batch in self._rows_of(symbol, path) for row in batch)
        return any(row.role not in DECLARING_ROLES for row in rows)

    def is_deep(self, path: str) -> bool:
        """Whether all that a file uses has been resolved ahead."""
        return self._guarded(lambda symbols: symbols.recent.uses.is_deep(path))

    def files_to_resolve(self, symbol: Symbol) -> int:
        """About how many of the files that a search for a symbol reads have no stored result."""
        search = self._search(symbol)
        paths = self._guarded(lambda _: search.paths()) if search else []
        return round(len(paths) * self._slow_share(symbol, paths)) if paths else 0

    def names(self, path: str, first_line: int, last_line: int) -> list[Name]:
        if not self.index.has_facts_for(path):
            return []
        return self._guarded(
            lambda symbols: names_in_file.looks(symbols, path, *symbols.places.span(path, first_line, last_line))
        )

    def rows_in(
        self, path: str, first_line: int = 1, last_line: int | None = None, names: Collection[str] | None = None
    ) -> list[Row]:
        """Every name in the code of some lines, or only those spelled like one of `names`."""
        if not self.index.has_facts_for(path):
            return []
        places = self._symbols.places
        span = (
            (0, len(places.context.text(path)))
            if first_line <= 1 and last_line is None
            else places.span(path, first_line, last_line)
        )
        return self._guarded(lambda symbols: names_in_file.rows_in(symbols.places, path, *span, names))

    def implicit_calls(self, path: str, first_line: int, last_line: int) -> list[Row]:
        """The calls on some lines that do not spell a function's name: of operators, constructors and the like."""
        span = self._symbols.places.span(path, first_line, last_line)
        return self._guarded(lambda symbols: implicit_calls.rows_between(symbols.places, path, *span))

    def text_row(self, path: str, line: int, column: int, name: str) -> Row:
        offset = self._offset(Location(path, line, column))
        return self._guarded(lambda symbols: symbols.places.row(path, offset, name, "", "unknown", "text"))

    def outline(self, path: str) -> list[Entry]:
        from xnav.queries.symbols.describing import outline

        self._check(path)
        entries = self._guarded(lambda symbols: outline(symbols.places, path))
        return [] if self.index.has_changed(path) else entries

    def info(self, symbol: Symbol) -> Info:
        from xnav.queries.symbols.describing import info

        decls = self._guarded(lambda symbols: symbols.declarations(symbol) or _defining(symbols, symbol))
        if not decls:
            raise XnavError(f"{symbol.qualified} is {'no longer declared' if symbol.sites else 'not in this tree'}")
        return self._guarded(lambda symbols: info(symbols, decls))

    def bases(self, symbol: Symbol, direct: bool = False) -> list[Row]:
        """A base from outside the tree has its row where a class of the tree names it."""
        return self._guarded(lambda symbols: hierarchy.bases(symbols, symbol, direct))

    def derived(self, symbol: Symbol, direct: bool = False) -> list[Row]:
        return self._guarded(lambda symbols: hierarchy.derived(symbols, symbol, direct))

    def overrides(self, symbol: Symbol) -> list[Row]:
        """The methods that override this one, at any depth."""
        return self._guarded(lambda symbols: hierarchy.overrides(symbols, symbol))

    def overridden(self, symbol: Symbol) -> list[Row]:
        """The methods that this one overrides, nearest first."""
        return self._guarded(lambda symbols: hierarchy.overridden(symbols, symbol))

    def include_at(self, location: Location) -> list[str]:
        """The files that the `#include` on a line may name. The one that the build uses is first."""
        from xnav.queries.builds import included_file

        if not self.index.has_facts_for(location.path):
            return []
        includes = self.index.includes(location.path)
        targets = [target for include in includes if include.line == location.line for target in include.targets]
        built = self._guarded(lambda symbols: included_file(symbols, location))
        return targets if built is None else list(dict.fromkeys([built, *targets]))

    def includes(self, path: str) -> list[Row]:
        self._check(path)
        return include_rows(self.index, path)

    def includers(self, path: str) -> list[Row]:
        self._check(path)
        return [row for other in sorted(self.index.includers(path)) for row in include_rows(self.index, other, path)]

    @property
    def _symbols(self) -> Symbols:
        self._current = Symbols.renewed(self._current, self.index, self._report_fault)
        return self._current

    def _report(self, progress: Progress) -> None:
        # Indexing holds locks, so it can be cancelled, but cannot give way.
        self._stop_if_cancelled()
        if self._on_progress:
            self._on_progress(progress)

    def _report_fault(self, place: str, fault: str) -> None:
        """One fault can cost thousands of names, and is told of once."""
        if self._on_notice and fault not in self._reported_faults:
            self._reported_faults.add(fault)
            self._on_notice(f"{place}: {fault}")

    def _stop_if_cancelled(self) -> None:
        if self._is_cancelled and self._is_cancelled():
            raise Cancelled

    def _guarded(self, ask: Callable[[Symbols], Answer]) -> Answer:
        """A question that is cut short leaves half-made conclusions behind, so they are all dropped."""
        try:
            return ask(self._symbols)
        except BaseException:
            self._current = None
            raise

    def _search(self, symbol: Symbol) -> Search | OutsideSearch | None:
        return self._guarded(lambda symbols: symbols.search(symbol))

    def _slow_share(self, symbol: Symbol, paths: list[str]) -> float:
        """About what share of a search's files has no stored result."""
        search, sample = self._search(symbol), paths[:: len(paths) // _SAMPLED_FILES + 1]
        return self._guarded(lambda _: 1 - sum(map(search.is_quick, sample)) / len(sample)) if search else 0

    def _rows_of(self, symbol: Symbol, path: str) -> Iterator[list[Row]]:
        search = self._search(symbol)
        batches = search.rows(path) if search and self.index.has_facts_for(path) else iter(())
        while (batch := self._guarded(lambda _: next(batches, None))) is not None:
            if batch and not self.index.has_changed(path):
                yield batch
            self.checkpoint()

    def _ensure_visible(self, paths: list[str]) -> None:
        self.index.ensure_visible([path for path in paths if path in self.index.paths()])

    def _check(self, path: str) -> None:
        if not self.index.has_facts_for(path):
            self.index.read(path)
            raise XnavError(f"{path}: not one of the indexed files")

    def _offset(self, location: Location) -> int:
        self._check(location.path)
        return self._symbols.places.offset(location)


def _defining(symbols: Symbols, symbol: Symbol) -> list[Decl]:
    if not symbol.sites:
        from xnav.queries.builds import system_declarations

        return system_declarations(symbols, symbol)
    decls = symbols.declarations(symbol)
    return list(filter(symbols.resolver.is_definition, decls)) or decls
