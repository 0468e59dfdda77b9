"""The questions that the build in force answers about a view of the tree. Each is worked out when it is first asked."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from xnav.indexing.compilation.build import Build, Command
from xnav.indexing.compilation.directives_cache import DirectivesCache
from xnav.indexing.compilation.header_search import HeaderSearch
from xnav.indexing.compilation.outside_headers import IncludeWalk, OutsideSurroundings, spells
from xnav.indexing.macros import MacroTable
from xnav.indexing.view import View
from xnav.languages import dependencies
from xnav.languages.directives.reading import Directives, header_name
from xnav.languages.surroundings import Surroundings, written
from xnav.languages.words import MODULE_MARK
from xnav.workspace.build.platforms import Viewpoint
from xnav.workspace.file_kinds import is_c, is_c_source, is_source
from xnav.workspace.text import Unreadable

if TYPE_CHECKING:
    from xnav.indexing.compilation.units import Units

_OUTSIDE_TEXTS_HELD = 2000
_CONFIGURATION_HEADERS = ("features.h", "sys/cdefs.h", "bits/c++config.h", "__config")
"""The system's headers lean on the macros of these, often without including them."""


class Additions(NamedTuple):
    indexed: tuple[str, ...] = ()
    """Files of the tree. What they include comes with them."""
    generated: tuple[str, ...] = ()


class Compilation:
    def __init__(self, view: View, macros: MacroTable, build: Build, directives_cache: DirectivesCache) -> None:
        self.view = view
        self.build = build
        self._directives = partial(directives_cache.directives, view, build.inputs)
        self.store_directives = partial(directives_cache.store, view.database)
        self._macros = macros
        self._walks: dict[tuple[Command, bool], IncludeWalk] = {}
        self._note, cache = build.recorder.note_now, build.recorder.cache
        self.additions = cache(self._all_additions)
        """What a file sees through the build or through modules, and not by the names in its includes."""
        self.outside_facts = cache(self._extract_outside)
        """The packed declarations of a header that is not indexed. They are kept in memory only."""
        self._outside_text = lru_cache(maxsize=_OUTSIDE_TEXTS_HELD)(self._read_outside)
        self.surroundings = cache(self._surroundings, 8)

    @cached_property
    def units(self) -> "Units":
        """All that takes running the preprocessor."""
        from xnav.indexing.compilation.units import Units

        return Units(self)

    @property
    def lists_its_sources(self) -> bool:
        """Whether what `compiles` says is known, and not worked out from a default configuration."""
        return self.build.database is not None or self.build.configuration is not None

    def compiles(self, path: str) -> bool | None:
        return self.build.compiles(path)

    def viewpoint(self, path: str) -> Viewpoint:
        return self.build.command(path).viewpoint

    def directives(self, path: str) -> Directives:
        self._note(dependencies.text_of(path))
        return self._directives(path)

    def generated_spelling(self, path: str, word: str) -> list[str]:
        """The headers outside the index that a file sees as its own, and that spell a word."""
        if path.startswith("/") and path not in self.view.slots:
            self._note(dependencies.PREPROCESSOR)
            seen: Sequence[str] = self.include_walk(self.build.command(path), is_cpp=True).closure([path])
        elif not (seen := self.additions(path).generated):
            return []
        # Their facts rest on the tree's macros, and whatever uses those facts must record that.
        return [each for each in self.spelling(seen, word) if self.outside_facts(each)]

    def spelling(self, paths: Iterable[str], word: str) -> list[str]:
        return [path for path in paths if spells(self._outside_text(path), word)]

    def include_walk(self, command: Command, is_cpp: bool) -> IncludeWalk:
        # Commands that differ only in their macros find the same files.
        key = (command._replace(flags=command.flags._replace(macros=())), is_cpp)
        if key not in self._walks:
            search = HeaderSearch(self.view, self.build, command, is_cpp)
            self._walks[key] = IncludeWalk(search, self._directives, self.view.slots)
        return self._walks[key]

    def is_cpp(self, path: str, command: Command) -> bool:
        if command.flags.language and command.is_complete:
            return command.flags.language == "c++"
        if is_source(path):
            return not is_c_source(path)
        return not command.architecture and (not path.endswith(".h") or "/c++/" in path or self._is_mostly_cpp)

    @cached_property
    def _is_mostly_cpp(self) -> bool:
        sources = [path for path in self.view.slots if is_source(path) and is_c(path)]
        return 2 * sum(map(is_c_source, sources)) <= len(sources)

    def _all_additions(self, path: str) -> Additions:
        indexed, generated = self._find_additions(path)
        indexed += self._imported_modules(path)
        self._note({*map(dependencies.visible_from, (path, *indexed)), *map(dependencies.text_of, generated)})
        return Additions(indexed, generated)

    def _extract_outside(self, path: str) -> bytes | None:
        from xnav.indexing.extraction import packed_declarations

        self._note(dependencies.text_of(path))
        return packed_declarations(path, self._outside_text(path), self.surroundings(path))

    def _imported_modules(self, path: str) -> tuple[str, ...]:
        """The files that provide the modules which a file imports, at any depth."""
        found = [] if is_c_source(path) else [path]
        for importer in found:
            modules = (name for name, _, _ in self.view.spelled_includes(importer) if name.startswith(MODULE_MARK))
            providers = {each for name in modules for each, _ in self._macros.definitions(name.encode())}
            found += sorted(providers.difference(found))
        return tuple(found[1:])

    def _find_additions(self, path: str) -> Additions:
        command = self.build.command(path)
        is_indexed = path in self.view.slots
        if is_indexed and not any(command.flags[:4]) and not self.build.options.prefer:
            return Additions()
        self._note(dependencies.HEADER_SEARCH)
        walk = self.include_walk(command, is_cpp=not is_c_source(path))
        # `-DCONFIG_FILE="board.h"` is for an `#include CONFIG_FILE` somewhere.
        named = (header_name(text.strip()) for _, text in command.flags.macros if text and ".h" in text)
        forced = [*walk.search.forced_includes(), *(walk.search.find(path, *name) for name in named if name)]
        starts = [header.path for header in forced if header and not header.is_system]
        if is_indexed and self._index_knows_the_includes:
            return Additions(tuple(starts))
        found, pending = set[str](), {path, *starts}
        while pending:
            found |= pending
            headers = [header for each in pending if each not in self.view.slots for header in walk.included(each)]
            headers += walk.search.beyond_the_graph(found)
            pending = {each.path for each in headers if not each.is_system} - found
        indexed = sorted(filter(self.view.slots.__contains__, found))
        return Additions(tuple(indexed), tuple(sorted(found.difference(indexed))))

    @cached_property
    def _index_knows_the_includes(self) -> bool:
        """Kbuild's search path leads to no file that the index has not guessed, until headers are generated."""
        build = self.build
        if build.database or build.options.include_folders or not build.is_kbuild:
            return False
        return not build.inputs.is_file(f"{build.output_folder or '.'}/include/generated/autoconf.h")

    def _read_outside(self, path: str) -> bytes:
        try:
            return self.build.inputs.read(path)
        except Unreadable:
            return b""

    def _surroundings(self, path: str) -> Surroundings:
        walk = self.include_walk(self.build.command(path), is_cpp=True)
        basics = (walk.search.find(path, spelled, False) for spelled in _CONFIGURATION_HEADERS if path.startswith("/"))
        headers = walk.closure([path, *(header.path for header in basics if header)])[1:]
        visible = self.view.visible(self.additions(path).indexed)

        def tree_macros(name: bytes) -> list[bytes]:
            self._note(dependencies.macro_texts(name))
            definitions = self._macros.definitions(name) if self.additions(path).indexed else ()
            seen = (written(texts) for definer, texts in sorted(definitions) if definer in visible)
            return [text for texts in seen for text in reversed(texts)]

        return OutsideSurroundings(map(self.directives, headers), tree_macros)
