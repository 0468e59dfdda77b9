"""What xnav's own front ends ask besides the public questions. Any of it may change."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from xnav.languages.dependencies import ANY_CHANGE
from xnav.model import BuildChoice, Location, Match, Name, Progress, Row, Symbol
from xnav.queries.door import guarded, unguarded
from xnav.queries.navigator import Navigator

if TYPE_CHECKING:
    from xnav.indexing.background import Background
    from xnav.indexing.cache_folder import CachedIndex
    from xnav.model.changes import Commit, Hunk
    from xnav.queries.changes import change
    from xnav.queries.references.deepening import BackgroundDeepening
    from xnav.queries.symbol_search.catalogue import Catalogue
    from xnav.queries.symbol_search.matching import SymbolSearch

    Change = change.Change["FrontEndNavigator"]


@guarded
class FrontEndNavigator(Navigator):
    _completion: "tuple[Background, int] | None" = None
    """The job that completes the index, and the version of the tree that it was started for."""

    def refresh(self) -> set[str]:
        changed = super().refresh()
        if changed and "_catalogue" in vars(self):
            self._catalogue.files_changed()
        return changed

    @unguarded
    def close(self) -> None:
        self._stop_completion()
        if "_deepening" in vars(self):
            self._deepening.stop()
        super().close()

    @unguarded
    def checkpoint(self) -> None:
        """A front end's own long work calls this between its steps, to be cancelled or to give way."""
        self._analysis.checkpoint()

    def start_workers(self) -> None:
        """Before a question that is mostly long, so that they are ready when it has work to share."""
        self._analysis.workers.start()

    # Files.

    def is_indexed(self, path: str) -> bool:
        return path in self._index.paths()

    def has_symbols(self, path: str) -> bool:
        """Whether a file is indexed, or is a header outside the index that is read on demand."""
        return self._has_symbols(path)

    def paths_with_word(self, word: str) -> Collection[str]:
        """The files that may hold a word, in any case."""
        return self._index.words.may_declare(word)

    def text_paths(self) -> list[str]:
        """The tree's other text files, in sorted order. They have no symbols, and are scanned when first wanted."""
        return self._analysis.text_files.paths()

    def text_paths_if_ready(self) -> list[str] | None:
        """The same without a long wait: None while they are scanned in the background."""
        return self._analysis.text_files.paths_if_ready()

    def text_row(self, path: str, line: int, column: int, name: str) -> Row:
        return self._analysis.text_row(path, line, column, name)

    def operators(self, path: str, first_line: int, last_line: int) -> list[Name]:
        """The signs on some lines that call one of the tree's overloaded operators."""
        from xnav.queries.symbols.names_in_file import operator_signs

        if not self._has_symbols(path):
            return []
        finder = self._analysis.finder
        return operator_signs(finder, path, *finder.places.span(path, first_line, last_line))

    # Symbols.

    def symbols_of(self, rows: Iterable[Row]) -> list[Symbol]:
        return self._analysis.symbols_of(rows)

    def each_definition_of(self, symbols: Iterable[Symbol]) -> Iterator[Row]:
        """`definitions_of`, one at a time: a namespace can have thousands, and each costs reading its file."""
        return self._analysis.definitions_of(symbols, self._analysis.each_definition)

    def built_definition(self, location: Location) -> Row | None:
        """The definition that the build surely uses for the name here. None if it is not sure, or there is none."""
        from xnav.queries.builds import built_definition

        return built_definition(self._analysis.finder, location.path, self._analysis.offset(location))

    def each_implementation(self, symbol: Symbol) -> Iterator[list[Row]]:
        """`implementations`, as they are found."""
        from xnav.queries.related import implementations

        return implementations(self._analysis, symbol)

    def calls_through_bases(self, symbol: Symbol) -> Iterator[list[Row]]:
        """The calls of the methods that this one overrides, which may arrive at it. `references` has none of them."""
        return self._call_graph().calls_through_bases(symbol)

    def parameter_passed(self, argument: Row) -> Symbol | None:
        """The caller's own parameter, if a row of `arguments` is nothing else."""
        from xnav.queries.calls.arguments import parameter_passed

        return parameter_passed(self._analysis, argument)

    def near_names(self, typed: str) -> list[str]:
        """The symbols that a name which fits none may have meant."""
        from xnav.queries.near_names import near_names

        return near_names(self._analysis, typed)

    def why_no_root(self, symbol: Symbol) -> str:
        """For a function with no callers, a few words on how it may still be called. Empty if it is a root."""
        from xnav.queries.walks import why_no_root

        return why_no_root(self._analysis, symbol)

    def looks_unused(self, location: Location) -> bool:
        """Whether the definition here is unused, by the rule of `unused`. False where finding out would take long."""
        from xnav.queries.unused import looks_unused

        return looks_unused(self._analysis, location)

    # The build.

    def build_choices(self) -> list[BuildChoice]:
        """The builds that were found or named, none, and the platforms to prefer."""
        from xnav.indexing.compilation.describing import build_choices

        return build_choices(self._index.view, self._index.compilation.build)

    def unchosen_boards(self, definitions: list[Row], asking_path: str) -> list[str]:
        """The folders of the boards that define a name, if the order of the rows is only a guess among them."""
        if len(paths := list(dict.fromkeys(row.path for row in definitions))) < 2:
            return []
        from xnav.indexing.compilation.describing import unchosen_boards

        return unchosen_boards(self._index.compilation.build, paths, asking_path)

    def choose_build(self, choice: BuildChoice) -> None:
        """Switch to one of `build_choices`, and remember it. Each option that it does not replace stays as it is."""
        from xnav.queries.builds import choose_build

        choose_build(self._index, choice.options)
        self._analysis.forget()

    # The index.

    @property
    def is_index_complete(self) -> bool:
        return self._index.is_complete

    def is_deep(self, path: str) -> bool:
        """Whether all that a file uses has been resolved ahead."""
        return self._analysis.is_analysed(path)

    def complete_index_in_background(self, on_progress: Callable[[Progress], None]) -> None:
        """`complete_index` in other processes. `on_progress` and `on_notice` are called from another thread."""
        from xnav.indexing.background import Background, complete_in_background

        def report(progress: Progress) -> None:
            index.note_growth()
            on_progress(progress)

        index = self._index
        if index.facts_cache.all_stored():
            return
        version = index.saved_view.snapshot.version
        if self._completion and self._completion[0].is_running and self._completion[1] == version:
            self._completion[0].on_progress = report
            return
        self._stop_completion()
        arguments = complete_in_background, index.source, index.jobs
        self._completion = Background(*arguments, on_progress=report, on_notice=index.reporter.notice), version

    def complete_index(self) -> None:
        self._stop_completion()
        super().complete_index()

    def deepen_index_in_background(self, near: str, on_progress: Callable[[Progress], None]) -> None:
        """`deepen_index` in idle time, outwards from the file `near`. `on_progress` is called from another thread."""
        self._deepening.start(near, on_progress)

    @staticmethod
    def cached_indexes() -> "list[CachedIndex]":
        """The indexes of all trees."""
        from xnav.indexing.cache_folder import list_indexes

        return list_indexes()

    @staticmethod
    def remove_cached_index(cached: "CachedIndex") -> None:
        from xnav.indexing.cache_folder import remove_index

        remove_index(cached)

    # Searching as the user types.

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

    def complete_query(self, text: str, cursor: int) -> list[str]:
        from xnav.queries.symbol_search.completion import complete_query

        return complete_query(self._analysis, text, cursor)

    def complete_name(self, prefix: str, limit: int) -> list[str]:
        from xnav.queries.symbol_search.completion import complete_name

        return complete_name(self._analysis, prefix, limit)

    def match_symbols(
        self, pattern: str, limit: int = 100, wait: bool = False, *, paths: Iterable[str] = (), no_tests: bool = False
    ) -> list[Match]:
        """The best fuzzy matches so far. Ask again while `has_more_matches`, or `wait` for a sure first one.

        With `paths`, only the files are searched whose path holds one of those texts.
        """
        from xnav.queries.symbol_search.matching import Narrowing

        return self._symbol_search.match(pattern, limit, wait, Narrowing(tuple(paths), no_tests))

    def best_matches(self, pattern: str, limit: int, paths: Collection[str] = (), no_tests: bool = False) -> list[Row]:
        """The final answer of `match_symbols`, for a complete index."""

        def rows() -> list[Row]:
            self._index.recorder.note(ANY_CHANGE)
            self.load_catalogue()
            while True:
                matches = self.match_symbols(pattern, limit, paths=paths, no_tests=no_tests)
                if not self.has_more_matches:
                    return self.match_rows(matches)

        key = f"matches {limit} {self._analysis.marks_inactive} {sorted(paths)} {no_tests} {pattern}"
        return self._index.results.remembered(key, rows)

    @property
    def has_more_matches(self) -> bool:
        return self._symbol_search.has_more

    def match_rows(self, matches: list[Match]) -> list[Row]:
        from xnav.queries.symbol_search.matching import match_row

        return [match_row(self._analysis, match) for match in matches]

    def locate(self, match: Match) -> Location:
        from xnav.queries.symbol_search.matching import locate

        return locate(self._analysis, match)

    def members(self, scope: str, by_use: bool = False) -> list[Match]:
        """What a qualified namespace or class holds, as far as it has been read; "" is the top."""
        from xnav.queries.symbol_search.project_tree import members

        self.read_ahead()
        return members(self._catalogue, scope, by_use)

    def read_ahead(self) -> bool:
        """Spend a moment on reading extracted names for `match_symbols` and `members`. True if more are left."""
        from xnav.queries.symbol_search.matching import SLICE_SECONDS

        return self._catalogue.load(time.monotonic() + SLICE_SECONDS)

    def load_catalogue(self) -> None:
        """Finish the index, and read every name."""
        self.complete_index()
        self._catalogue.load(math.inf)

    # Git. These may be asked on any thread.

    @unguarded
    def uncommitted_hunks(self, path: str) -> "list[Hunk]":
        """How a file differs from HEAD. It has no hunks if HEAD lacks it."""
        from xnav.queries.changes.lines import uncommitted_hunks

        return uncommitted_hunks(self._analysis, path)

    @unguarded
    def recent_commits(self, limit: int) -> "list[Commit]":
        from xnav.queries.changes.lines import recent_commits

        return recent_commits(self._analysis, limit)

    @unguarded
    def find_commit(self, name: str) -> "Commit":
        """Under any name that git knows. Raises XnavError if there is none."""
        from xnav.queries.changes.lines import find_commit

        return find_commit(self._analysis, name)

    @unguarded
    def commits(self, hashes: list[str], path: str = "") -> "dict[str, Commit]":
        """By their whole hashes, from the repository that holds a file."""
        from xnav.queries.changes.lines import describe_commits

        return describe_commits(self._analysis, hashes, path)

    def _stop_completion(self) -> None:
        if self._completion:
            self._completion[0].stop()
            self._completion = None

    @cached_property
    def _deepening(self) -> "BackgroundDeepening":
        from xnav.queries.references.deepening import BackgroundDeepening

        return BackgroundDeepening(self._index)

    @cached_property
    def _catalogue(self) -> "Catalogue":
        from xnav.queries.symbol_search.catalogue import Catalogue

        return Catalogue(self._index)

    @cached_property
    def _symbol_search(self) -> "SymbolSearch":
        from xnav.queries.symbol_search.matching import SymbolSearch

        return SymbolSearch(self._analysis, self._catalogue)
