"""The questions that a program may ask. `docs/python.md` lists them, and they keep their names and signatures.

Each imports its module when first asked, as a warm `xnav def` has no time for them.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from xnav.indexing.index import Index
from xnav.indexing.status import status_of, unread_code_of
from xnav.model import (
    DECLARING_ROLES,
    Branch,
    BuildOptions,
    BuildStatus,
    Definition,
    Entry,
    Info,
    Location,
    Name,
    Progress,
    Relation,
    Row,
    Skipped,
    Status,
    Symbol,
)
from xnav.queries.analysis import Analysis
from xnav.queries.door import guarded, unguarded

if TYPE_CHECKING:
    from xnav.model.changes import BlameLine, ChangeRequest, Permalink
    from xnav.model.layouts import Placement
    from xnav.queries.calls.graph import CallGraph
    from xnav.queries.changes.change import Change
    from xnav.queries.references.export import Exported
    from xnav.queries.renaming import Renaming


@guarded
class Navigator:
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
        marks_inactive: bool = True,
    ) -> None:
        """An `interactive` process leaves long searches to others, so that it stays small and quick to answer.

        All long work asks `is_cancelled` as it goes, and raises Cancelled if it says yes. Between its steps it also
        calls `give_way`, which may put other questions to this navigator before it returns. That is how a front end
        with one worker thread lets short questions overtake a long one.

        With a `revision`, under any name that git knows, every answer is for that commit and not for the disk.
        The options of `build` lie on top of those that are remembered for the tree, and those in its `.xnav.toml`.
        Unless it `marks_inactive` rows, every row is `active`, which spares running the preprocessor.
        """
        index = Index(
            root, jobs=jobs, on_progress=on_progress, on_notice=on_notice, build=build, is_cancelled=is_cancelled
        )
        self._analysis = Analysis(index, interactive=interactive, give_way=give_way, marks_inactive=marks_inactive)
        if revision is not None:
            from xnav.workspace.git.revisions import find_revision

            index.show_revision(find_revision(index.root, revision))

    # The tree and its index.

    @property
    def root(self) -> str:
        return self._analysis.root

    @property
    def revision(self) -> str:
        """What the user calls the state of the tree that this navigator answers for. Empty for the disk."""
        return self._analysis.revision

    def refresh(self) -> set[str]:
        """Catch up with the files. Returns the paths that changed."""
        return self._analysis.refresh()

    def close(self) -> None:
        self._analysis.close()

    def at(self, revision: str | None) -> Self:
        """Another navigator like this one, for a commit of this tree or with None for the disk. Close it after use."""
        from xnav.workspace.git.revisions import find_revision

        return self._holding(self._analysis.beside(None if revision is None else find_revision(self.root, revision)))

    def overlay(self, path: str, text: bytes | None) -> None:
        """Let an editor's unsaved text stand for a file from the next `refresh`, or with None stop doing so."""
        self._index.overlay(path, text)

    def build(self) -> BuildStatus:
        """The build in force, and why it is."""
        from xnav.indexing.compilation.describing import build_status

        return build_status(self._index.compilation.build)

    def use_build(self, options: BuildOptions, remember: bool = False) -> None:
        """Answer under other options from now on. With `remember`, so will every later navigator of this tree."""
        from xnav.queries.builds import use_build

        use_build(self._index, options, remember)
        self._analysis.check_text_files_again()
        self._analysis.forget()

    def status(self) -> Status:
        return status_of(self._index)

    def unread_code(self) -> list[Skipped]:
        """The skipped files and folders that may hold code. An answer of "none" says nothing of them."""
        return unread_code_of(self._index)

    def complete_index(self) -> None:
        """Extract every file that is left, on all cores."""
        self._index.complete()

    def deepen_index(self) -> list[str]:
        """Resolve and store every reference, on all cores. Returns the files whose references could not be stored."""
        from xnav.queries.references.deepening import deepen

        return deepen(self._analysis)

    def rebuild_index(self) -> None:
        """Forget everything and scan again."""
        self._index.rebuild()
        self._analysis.text_files.rebuild()
        self._analysis.forget()

    def export(self, path: str) -> "Exported":
        """Write all symbols and references to a SQLite database. It replaces nothing but an earlier export."""
        from xnav.queries.references.export import export

        return export(self._analysis, path, self.refresh)

    # Files.

    def paths(self) -> Collection[str]:
        """The indexed files, in sorted order."""
        return self._index.paths()

    @unguarded
    def read(self, path: str) -> bytes:
        """A file's text as it is now, in UTF-8. This needs no refresh, so it does not wait for a scan."""
        return self._index.read(path)

    @unguarded
    def lines(self, path: str) -> list[str]:
        return self._analysis.lines(path)

    def outline(self, path: str) -> list[Entry]:
        return self._analysis.outline(path)

    def names(self, path: str, first_line: int, last_line: int) -> list[Name]:
        """The names on some lines, each with how it is drawn."""
        from xnav.queries.symbols.names_in_file import looks

        finder = self._analysis.finder
        return looks(finder, path, *finder.places.span(path, first_line, last_line)) if self._has_symbols(path) else []

    def rows_in(
        self, path: str, first_line: int = 1, last_line: int | None = None, names: Collection[str] | None = None
    ) -> list[Row]:
        """Every name in the code of some lines, or only those spelled like one of `names`."""
        return self._analysis.rows_in(path, first_line, last_line, names)

    def inactive_lines(self, path: str) -> list[tuple[int, int]]:
        """The first and last line of each `#if` arm that the build surely leaves out."""
        from xnav.queries.builds import inactive_lines

        return inactive_lines(self._analysis.finder, path) if self._has_symbols(path) else []

    def includes(self, path: str) -> list[Row]:
        return self._analysis.includes(path)

    def includers(self, path: str) -> list[Row]:
        return self._analysis.includers(path)

    def include_path(self, path: str, header: str) -> list[Row]:
        """The `#include` lines of a shortest chain from a file to a header: the build's, if that has one."""
        from xnav.queries.includes import include_path

        return include_path(self._analysis, path, header)

    def names_taken(self, location: Location) -> list[Row]:
        """A file's first use of each name that it gets through the `#include` on a line."""
        from xnav.queries.includes import names_taken

        return names_taken(self._analysis, location)

    def include_at(self, location: Location) -> list[str]:
        """The files that the `#include` on a line may name. The one that the build uses is first."""
        from xnav.queries.includes import included_at

        return included_at(self._analysis, location) if self._has_symbols(location.path) else []

    def counterparts(self, path: str) -> list[str]:
        """The headers of a source file, or the source files of a header, the likeliest first."""
        from xnav.queries.related import counterparts

        return counterparts(self._analysis, path)

    # Finding symbols.

    def find(self, target: str, *, outside: bool = False) -> list[Symbol]:
        """The symbols at `FILE:LINE:COLUMN`, the one defined around `FILE:LINE`, or those that a name fits.

        A name may be the tail of a qualified name, or as C programmers type it: `struct a`, `a.b`, `a->b`, `f()`.
        With `outside`, a name that the tree uses and does not declare is a symbol too. It has no sites.
        """
        return self._analysis.find(target, outside=outside)

    def symbols_at(self, location: Location, *, outside: bool = False) -> list[Symbol]:
        """Best first: several when in doubt, or a constructor and then its class."""
        return self._analysis.symbols_at(location, outside=outside)

    def symbol_at(self, location: Location) -> Symbol | None:
        """The best of `symbols_at`."""
        return self._analysis.symbol_at(location)

    def row_at(self, location: Location) -> Row | None:
        return self._analysis.row_at(location)

    def types_at(self, location: Location) -> list[Symbol]:
        """The type of the name or `auto` there, through pointers and references; then its arguments and its alias."""
        from xnav.queries.outside import type_at

        finder, offset = self._analysis.finder, self._analysis.offset(location)
        return finder.types_at(location.path, offset) or [*filter(None, [type_at(finder, location.path, offset)])]

    def expansion(self, location: Location) -> str | None:
        """What the macro's use there expands to, in full and with a line for each statement. None if it is no such use.

        At a `#define`, the parameters stand for the arguments. Macros from outside the tree are left as they are.
        """
        return self._analysis.expansion(location)

    def search(self, query: str) -> Iterator[list[Row]]:
        """A malformed query raises QueryError at the call."""
        from xnav.queries.text_search.search import search

        return search(self._analysis, query)

    def grep(self, expression: str, ignore_case: bool = False) -> Iterator[list[Row]]:
        from xnav.queries.text_search.search import grep

        return grep(self._analysis, expression, ignore_case)

    def trace(self, text: str) -> Iterator[list[Row]]:
        """A row for each frame or message of a log that lies in the tree, in the log's order, and one a batch."""
        from xnav.queries.traces.walk import trace

        return trace(self._analysis, text)

    # About a symbol.

    def definitions(self, symbol: Symbol) -> list[Row]:
        """Best first. With no definition in the tree, the declarations."""
        return self._analysis.definitions(symbol)

    def definitions_of(self, symbols: Iterable[Symbol]) -> list[Row]:
        """The definitions of all that one target may mean, best first. Those of a symbol in doubt are possible."""
        return list(self._analysis.definitions_of(symbols))

    def declarations(self, symbol: Symbol) -> list[Row]:
        return self._analysis.declarations(symbol)

    def sources(self, symbol: Symbol) -> list[Definition]:
        """The whole text of each of `definitions`."""
        from xnav.queries.symbols.describing import definition

        finder = self._analysis.finder
        return [*dict.fromkeys(definition(finder.places, decl) for decl in finder.defining(symbol))]

    def info(self, symbol: Symbol) -> Info:
        return self._analysis.info(symbol)

    def references(self, symbol: Symbol, paths: Iterable[str] | None = None, *, near: str = "") -> Iterator[list[Row]]:
        """Every occurrence, declarations included: a batch for each file that has any.

        Files come in path order, or outwards from the file `near`. If no code uses the symbol, the lines of other
        files that spell its name follow as possible rows.
        """
        is_used = paths is not None
        for batch in self._analysis.references(symbol, paths, near=near):
            is_used = is_used or any(row.role not in DECLARING_ROLES for row in batch)
            yield batch
        yield from () if is_used else self._analysis.uses_outside_the_code(symbol)

    def positional_writes(self, symbol: Symbol) -> Iterator[list[Row]]:
        """Where braces give a field its value by position. `references` has none of these."""
        from xnav.queries.references.positional import positional_writes

        return positional_writes(self._analysis, symbol)

    def is_referenced(self, symbol: Symbol) -> bool:
        return self._analysis.is_referenced(symbol) or any(self._analysis.uses_outside_the_code(symbol))

    def blind_spots(self, symbol: Symbol, *, calls: bool = False) -> list[str]:
        """How a symbol may be used, or with `calls` be called, where xnav cannot see it. Each can follow "but"."""
        from xnav.queries.blind_spots import blind_spots, unfollowed_addresses

        return [*(unfollowed_addresses(self._analysis, symbol) if calls else ()), *blind_spots(self._analysis, symbol)]

    def unused(self, paths: Iterable[str] = ()) -> Iterator[list[Row]]:
        from xnav.queries.unused import unused

        return unused(self._analysis, paths)

    def class_members(self, symbol: Symbol, *, inherited: bool = False) -> list[Row]:
        """A class's types, its fields in their order, and its methods. Those of its bases follow if `inherited`."""
        from xnav.queries.symbols.members import class_members

        return class_members(self._analysis.finder, symbol, inherited)

    def layout(self, symbol: Symbol, offset: int | None = None) -> "list[Placement]":
        """A type's size and then its fields' places, for the build's target. With `offset`, those that hold it."""
        from xnav.queries.layouts import layout

        return layout(self._analysis, symbol, offset)

    def bases(self, symbol: Symbol, direct: bool = False) -> list[Row]:
        """A base from outside the tree has its row where a class of the tree names it."""
        return self._analysis.bases(symbol, direct)

    def derived(self, symbol: Symbol, direct: bool = False) -> list[Row]:
        return self._analysis.derived(symbol, direct)

    def overrides(self, symbol: Symbol) -> list[Row]:
        """The methods that override this one, at any depth."""
        return self._analysis.overrides(symbol)

    def overridden(self, symbol: Symbol) -> list[Row]:
        """The methods that this one overrides, nearest first."""
        return self._analysis.overridden(symbol)

    def implementations(self, symbol: Symbol) -> list[Row]:
        """A method's overrides, or the definitions of the functions that are stored in a pointer."""
        from xnav.queries.related import implementations

        return [row for batch in implementations(self._analysis, symbol) for row in batch]

    def family(self, symbol: Symbol) -> list[Symbol]:
        """All that must change with a symbol, itself first.

        That is a method's bases and overrides, a class's constructors and destructor, or a pointer's functions.
        """
        from xnav.queries.related import family

        return family(self._analysis, symbol)

    def rename(self, symbol: Symbol, name: str) -> "Renaming":
        """The edits that give a symbol's family another name. Nothing is written. A clash raises XnavError."""
        from xnav.queries.renaming import rename

        return rename(self._analysis, symbol, name)

    # Calls.

    def callers(self, symbol: Symbol) -> Iterator[list[Row]]:
        return self._call_graph().callers(symbol)

    def callees(self, symbol: Symbol, *, reach: bool = True) -> Iterator[list[Row]]:
        return self._call_graph().callees(symbol, reach)

    def caller(self, row: Row) -> Symbol | None:
        """The function or macro in which a call stands."""
        return self._call_graph().caller(row)

    def callee(self, row: Row) -> Symbol | None:
        """The function that a row of `callees` leads to."""
        return self._call_graph().callee(row)

    def arguments(self, parameter: Symbol, depth: int | None = None) -> Iterator[list[Row]]:
        """A row at each argument for a parameter, with its text as `message`. Parameters are followed to `depth`."""
        from xnav.queries.calls.arguments import arguments

        return arguments(self._analysis, parameter, depth)

    def call_paths(
        self,
        source: Symbol | Sequence[Symbol],
        target: Symbol | Sequence[Symbol],
        *,
        exact: bool = False,
        via: Sequence[Symbol | Sequence[Symbol]] = (),
        avoid: Sequence[Symbol] = (),
    ) -> Iterator[list[Row]]:
        """A batch for each path, found when it is asked for. Short ones that pass no error handler come first.

        Each path passes all of `via` in order, and none of `avoid`. Where several symbols stand for one, any will do.
        """
        from xnav.queries.calls.paths import call_paths

        sources, goals, *stops = ([each] if isinstance(each, Symbol) else each for each in (source, target, *via))
        return call_paths(self._analysis, sources, goals, exact=exact, via=stops, avoid=avoid)

    def walk(
        self,
        relation: Relation,
        start: Symbol | str,
        depth: int | None = None,
        follows: Callable[[Row], bool] = lambda _: True,
    ) -> Branch:
        """The tree of a relation, from a symbol or, for includes, a path. It goes through the rows it `follows`."""
        from xnav.queries.walks import walk

        return walk(self._analysis, relation, start, depth, follows)

    # Git.

    def change(self, request: "ChangeRequest") -> "Change[Self]":
        """A change to review: its files, its symbols and what they affect. Close it after use."""
        from xnav.queries.changes.change import open_change

        return open_change(
            self._analysis, request, lambda side: self if side is self._analysis else self._holding(side)
        )

    def history(self, symbol: Symbol) -> Iterator[list[Row]]:
        """The commits that changed a symbol's code, newest first, each with the symbol's place at that time."""
        from xnav.queries.changes.history import history

        return history(self._analysis, symbol)

    @unguarded
    def blame(self, path: str) -> "list[BlameLine]":
        """The commit that last changed each line."""
        from xnav.queries.changes.lines import blame

        return blame(self._analysis, path)

    @unguarded
    def permalink(self, location: Location) -> "Permalink":
        """A link to a committed line, on the forge that the repository's remote names."""
        from xnav.queries.changes.lines import permalink

        return permalink(self._analysis, location)

    @property
    def _index(self) -> Index:
        return self._analysis.index

    def _has_symbols(self, path: str) -> bool:
        return self._index.has_facts_for(path)

    def _holding(self, analysis: Analysis) -> Self:
        other = object.__new__(type(self))
        other._analysis = analysis
        return other

    def _call_graph(self) -> "CallGraph":
        from xnav.queries.calls.graph import CallGraph

        return CallGraph(self._analysis)
