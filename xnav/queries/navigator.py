"""The one door for every front end: the core's questions, and those that are built on them.

Each of the latter imports its module when first asked, as a warm `xnav def` has no time for them.
"""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from xnav.model import Branch, Location, Match, Name, Progress, Relation, Row, Skipped, Status, Symbol
from xnav.queries import outside as outside_names
from xnav.queries.core import Core
from xnav.queries.skipped import unread_code

if TYPE_CHECKING:
    from xnav.indexing.cache_folder import CachedIndex
    from xnav.indexing.text_files import TextFiles
    from xnav.model.changes import BlameLine, ChangeRequest, Commit, Hunk, Permalink
    from xnav.queries.calls.graph import CallGraph
    from xnav.queries.changes.change import Change as Change
    from xnav.queries.references.deepening import BackgroundDeepening
    from xnav.queries.references.export import Exported
    from xnav.queries.symbol_search.catalogue import Catalogue
    from xnav.queries.symbol_search.matching import Jump


class Navigator(Core):
    """Used from one thread at a time. Long answers come as batches of rows, a file at a time."""

    def refresh(self) -> set[str]:
        changed = super().refresh()
        if changed and "_catalogue" in vars(self):
            self._catalogue.files_changed()
        if "_text_files" in vars(self):
            self._text_files.files_may_have_changed()
        return changed

    def close(self) -> None:
        if "_text_files" in vars(self):
            self._text_files.close()
        if "_deepening" in vars(self):
            self._deepening.stop()
        super().close()

    def at(self, revision: str | None) -> "Navigator":
        """Another navigator like this one, for a commit of this tree or with None for the disk. Close it after use."""
        from xnav.workspace.git.revisions import find_revision

        return self.beside(None if revision is None else find_revision(self.root, revision))

    @property
    def revision(self) -> str:
        """What the user calls the state of the tree that this navigator answers for. Empty for the disk."""
        return self.index.revision.name if self.index.revision else ""

    def inactive_lines(self, path: str) -> list[tuple[int, int]]:
        """The first and last line of each `#if` arm that the build surely leaves out."""
        from xnav.queries.builds import inactive_lines

        return self._guarded(lambda symbols: inactive_lines(symbols, path)) if self.index.has_facts_for(path) else []

    def built_definition(self, location: Location) -> Row | None:
        """The definition that the build surely uses for the name here. None if it is not sure, or there is none."""
        from xnav.queries.builds import built_definition

        offset = self._offset(location)
        return self._guarded(lambda symbols: built_definition(symbols, location.path, offset))

    def paths(self) -> Collection[str]:
        """The indexed files, in sorted order."""
        return self.index.paths()

    def text_paths(self) -> list[str]:
        """The tree's other text files, in sorted order. They have no symbols, and are scanned when first wanted."""
        return self._text_files.paths()

    def text_paths_if_ready(self) -> list[str] | None:
        """The same without a long wait: None while they are scanned in the background."""
        return self._text_files.paths_if_ready()

    def is_indexed(self, path: str) -> bool:
        return path in self.index.paths()

    def has_symbols(self, path: str) -> bool:
        """Whether a file is indexed, or is a header outside the index that is read on demand."""
        return self.index.has_facts_for(path)

    def paths_with_word(self, word: str) -> Collection[str]:
        """The files that may hold a word, in any case."""
        return self.index.files_with_word(word)

    def read(self, path: str) -> bytes:
        """A file's text as it is now, in UTF-8. This needs no refresh, so it does not wait for a scan."""
        return self.index.read(path)

    def overlay(self, path: str, text: bytes | None) -> None:
        """Let an editor's unsaved text stand for a file from the next `refresh`, or with None stop doing so."""
        self.index.overlay(path, text)

    def status(self) -> Status:
        from xnav.indexing.cache_folder import index_bytes

        status = self.index.status()
        return status._replace(index_bytes=index_bytes(status.index))

    def unread_code(self) -> list[Skipped]:
        """The skipped files and folders that may hold code. An answer of "none" says nothing of them."""
        return unread_code(self.index)

    @property
    def is_index_complete(self) -> bool:
        return self.index.is_complete

    def complete_index(self) -> None:
        """Extract every file that is left, on all cores."""
        self.index.complete()

    def complete_index_in_background(self, on_progress: Callable[[Progress], None]) -> None:
        """The same in other processes. `on_progress` and `on_notice` are called from another thread."""
        self.index.start_background(on_progress)

    def deepen_index(self) -> list[str]:
        """Resolve and store every reference, on all cores. Returns the files whose references could not be stored."""
        from xnav.queries.references.deepening import deepen

        return deepen(self.index, self._report)

    def deepen_index_in_background(self, near: str, on_progress: Callable[[Progress], None]) -> None:
        """The same in idle time, outwards from the file `near`. `on_progress` may be called from another thread."""
        self._deepening.start(near, on_progress)

    def export(self, path: str) -> "Exported":
        """Write all symbols and references to a SQLite database. It replaces nothing but an earlier export."""
        from xnav.queries.references.export import export

        return export(self.index, path, self.refresh, self._report, self._report_fault)

    def rebuild_index(self) -> None:
        """Forget everything and scan again."""
        self.index.rebuild()
        self._text_files.rebuild()

    @staticmethod
    def cached_indexes() -> "list[CachedIndex]":
        """The indexes of all trees."""
        from xnav.indexing.cache_folder import list_indexes

        return list_indexes()

    @staticmethod
    def remove_cached_index(cached: "CachedIndex") -> None:
        from xnav.indexing.cache_folder import remove_index

        remove_index(cached)

    @staticmethod
    def matcher(expression: str, ignore_case: bool = False, *, whole: bool = False) -> Callable[[str], bool]:
        """A test for a user's regular expression, in a text or as the `whole` of it. It may raise QueryError."""
        from xnav.queries.text_search.patterns import Expression

        compiled = Expression(expression, ignore_case)
        return compiled.fits if whole else lambda text: bool(compiled.spans(text))

    @staticmethod
    def check_query(query: str) -> None:
        """Raise QueryError if `search` could not read the query."""
        from xnav.queries.text_search.query import parse

        parse(query)

    def search(self, query: str) -> Iterator[list[Row]]:
        """A malformed query raises QueryError at the call."""
        from xnav.queries.text_search.search import search

        return search(self, self._text_files, query)

    def grep(self, expression: str, ignore_case: bool = False) -> Iterator[list[Row]]:
        from xnav.queries.text_search.search import grep

        return grep(self, expression, ignore_case)

    def trace(self, text: str) -> Iterator[list[Row]]:
        """A row for each frame or message of a log that lies in the tree, in the log's order, and one a batch."""
        from xnav.queries.traces.walk import trace

        return trace(self, text)

    def complete_query(self, text: str, cursor: int) -> list[str]:
        from xnav.queries.symbol_search.completion import complete_query

        return complete_query(self, text, cursor)

    def complete_name(self, prefix: str, limit: int) -> list[str]:
        from xnav.queries.symbol_search.completion import complete_name

        return complete_name(self, prefix, limit)

    def match_symbols(self, pattern: str, limit: int = 100, wait: bool = False) -> list[Match]:
        """The best fuzzy matches so far. Ask again while `has_more_matches`, or `wait` for a sure first one."""
        return self._jump.match(pattern, limit, wait)

    @property
    def has_more_matches(self) -> bool:
        return self._jump.has_more

    def match_rows(self, matches: list[Match]) -> list[Row]:
        from xnav.queries.symbol_search.matching import match_row

        return [match_row(self, match) for match in matches]

    def locate(self, match: Match) -> Location:
        from xnav.queries.symbol_search.matching import locate

        return locate(self, match)

    def members(self, scope: str) -> list[Match]:
        """What a qualified namespace or class holds, as far as it has been read; "" is the top."""
        from xnav.queries.symbol_search.project_tree import members

        self.read_ahead()
        return members(self._catalogue, scope)

    def read_ahead(self) -> bool:
        """Spend a moment on reading extracted names for `match_symbols` and `members`. True if more are left."""
        from xnav.queries.symbol_search.matching import SLICE_SECONDS

        return self._catalogue.load(time.monotonic() + SLICE_SECONDS)

    def load_catalogue(self) -> None:
        """Finish the index, and read every name."""
        self.index.complete()
        self._catalogue.load(math.inf)

    def callers(self, symbol: Symbol) -> Iterator[list[Row]]:
        return self._call_graph().callers(symbol)

    def calls_through_bases(self, symbol: Symbol) -> Iterator[list[Row]]:
        """The calls of the methods that this one overrides, which may arrive at it. `references` has none of them."""
        return self._call_graph().calls_through_bases(symbol)

    def callees(self, symbol: Symbol, *, reach: bool = True) -> Iterator[list[Row]]:
        return self._call_graph().callees(symbol, reach)

    def caller(self, row: Row) -> Symbol | None:
        return self._call_graph().caller(row)

    def callee(self, row: Row) -> Symbol | None:
        return self._call_graph().callee(row)

    def call_path(
        self, source: Symbol | Sequence[Symbol], target: Symbol | Sequence[Symbol], *, exact: bool = False
    ) -> Iterator[list[Row]]:
        """The best of `call_paths`, with each call in a batch of its own."""
        yield from ([row] for row in next(self.call_paths(source, target, exact=exact), []))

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
        return call_paths(self, sources, goals, exact=exact, via=stops, avoid=avoid)

    def walk(
        self,
        relation: Relation,
        start: Symbol | str,
        depth: int | None = None,
        follows: Callable[[Row], bool] = lambda _: True,
    ) -> Branch:
        """The tree of a relation, from a symbol or, for includes, a path. It goes through the rows it `follows`."""
        from xnav.queries.walks import walk

        return walk(self, relation, start, depth, follows)

    def implementations(self, symbol: Symbol) -> list[Row]:
        """A method's overrides, or the definitions of the functions that are stored in a pointer."""
        from xnav.queries.related import implementations

        return implementations(self, symbol)

    def family(self, symbol: Symbol) -> list[Symbol]:
        """All that must change with a symbol, itself first.

        That is a method's bases and overrides, a class's constructors and destructor, or a pointer's functions.
        """
        from xnav.queries.related import family

        return family(self, symbol)

    def counterparts(self, path: str) -> list[str]:
        """The headers of a source file, or the source files of a header, the likeliest first."""
        from xnav.queries.related import counterparts

        return counterparts(self, path)

    def unused(self, paths: Iterable[str] = ()) -> Iterator[list[Row]]:
        from xnav.queries.unused import unused

        return unused(self, paths)

    def looks_unused(self, location: Location) -> bool:
        """Whether the definition here is unused, by the rule of `unused`. False where finding out would take long."""
        from xnav.queries.unused import looks_unused

        return looks_unused(self, location)

    def blind_spots(self, symbol: Symbol, *, calls: bool = False) -> list[str]:
        """How a symbol may be used, or with `calls` be called, where xnav cannot see it. Each can follow "but"."""
        from xnav.queries.blind_spots import blind_spots, unfollowed_addresses

        return [*(unfollowed_addresses(self, symbol) if calls else ()), *blind_spots(self, symbol)]

    def operators(self, path: str, first_line: int, last_line: int) -> list[Name]:
        """The signs on some lines that call one of the tree's overloaded operators."""
        from xnav.queries.symbols.names_in_file import operator_signs

        if not self.index.has_facts_for(path):
            return []
        return self._guarded(lambda each: operator_signs(each, path, *each.places.span(path, first_line, last_line)))

    def types_at(self, location: Location) -> list[Symbol]:
        """The type of the name or `auto` there, through pointers and references; then its arguments and its alias."""
        offset = self._offset(location)
        if own := self._guarded(lambda symbols: symbols.types_at(location.path, offset)):
            return own
        return list(filter(None, [self._guarded(partial(outside_names.type_at, path=location.path, offset=offset))]))

    def class_members(self, symbol: Symbol, *, inherited: bool = False) -> list[Row]:
        """A class's types, its fields in their order, and its methods. Those of its bases follow if `inherited`."""
        from xnav.queries.symbols.members import class_members

        return self._guarded(lambda symbols: class_members(symbols, symbol, inherited))

    def expansion(self, location: Location) -> str | None:
        """What the macro's use there expands to, in full and with a line for each statement. None if it is no such use.

        At a `#define`, the parameters stand for the arguments. Macros from outside the tree are left as they are.
        """
        from xnav.queries.symbols.expanding import expansion

        offset = self._offset(location)
        return self._guarded(lambda symbols: expansion(symbols, location.path, offset))

    def _call_graph(self) -> "CallGraph":
        from xnav.queries.calls.graph import CallGraph

        return CallGraph(self)

    def change(self, request: "ChangeRequest") -> "Change":
        """A change to review: its files, its symbols and what they affect. Close it after use."""
        from xnav.queries.changes.change import open_change

        return open_change(self, request)

    def history(self, symbol: Symbol) -> Iterator[list[Row]]:
        """The commits that changed a symbol's code, newest first, each with the symbol's place at that time."""
        from xnav.queries.changes.history import history

        return history(self, symbol)

    def blame(self, path: str) -> "list[BlameLine]":
        """The commit that last changed each line. This and the next five may be asked on any thread."""
        from xnav.queries.changes.lines import blame

        return blame(self, path)

    def uncommitted_hunks(self, path: str) -> "list[Hunk]":
        """How a file differs from HEAD. It has no hunks if HEAD lacks it."""
        from xnav.queries.changes.lines import uncommitted_hunks

        return uncommitted_hunks(self, path)

    def permalink(self, location: Location) -> "Permalink":
        """A link to a committed line, on the forge that the repository's remote names."""
        from xnav.queries.changes.lines import permalink

        return permalink(self, location)

    def recent_commits(self, limit: int) -> "list[Commit]":
        from xnav.queries.changes.lines import recent_commits

        return recent_commits(self, limit)

    def find_commit(self, name: str) -> "Commit":
        """Under any name that git knows. Raises XnavError if there is none."""
        from xnav.queries.changes.lines import find_commit

        return find_commit(self, name)

    def commits(self, hashes: list[str], path: str = "") -> "dict[str, Commit]":
        """By their whole hashes, from the repository that holds a file."""
        from xnav.queries.changes.lines import describe_commits

        return describe_commits(self, hashes, path)

    @cached_property
    def _text_files(self) -> "TextFiles":
        from xnav.indexing.text_files import TextFiles

        return TextFiles(self.index, self._report)

    @cached_property
    def _deepening(self) -> "BackgroundDeepening":
        from xnav.queries.references.deepening import BackgroundDeepening

        return BackgroundDeepening(self.index)

    @cached_property
    def _catalogue(self) -> "Catalogue":
        from xnav.queries.symbol_search.catalogue import Catalogue

        return Catalogue(self.index)

    @cached_property
    def _jump(self) -> "Jump":
        from xnav.queries.symbol_search.matching import Jump

        return Jump(self, self._catalogue)
