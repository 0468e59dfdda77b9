"""The resolver's way to a file's text, facts and includes, and to what the build says of it.

Each method records its dependencies, or calls one of the index's that does. Stored results rest on that.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from xnav.languages import dependencies
from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.fingerprints import is_part
from xnav.languages.cpp.ir.terms import term
from xnav.languages.cpp.resolve.indexed_tree import IndexedTree, Preprocessor
from xnav.languages.cpp.resolve.memo import Memo, cached
from xnav.languages.cpp.resolve.noted_surroundings import NotedSurroundings
from xnav.languages.dependencies import Dependencies
from xnav.languages.prelude import PRELUDE
from xnav.languages.registry import language_of
from xnav.languages.words import COMPUTED_INCLUDE
from xnav.workspace.build.platforms import Viewpoint
from xnav.workspace.file_kinds import is_source, made_from
from xnav.workspace.file_sets import Visible, outwards

if TYPE_CHECKING:
    from xnav.languages.cpp.source import Source


class Files:
    """Holds until a file changes."""

    def __init__(self, index: IndexedTree) -> None:
        self._index = index
        self.recorder = index.recorder
        self.memo = Memo(index.recorder)
        self.loaded = 0
        """How many declarations are held, as a measure of memory."""
        self.text: Callable[[str], bytes] = index.recorder.cache(index.indexed_text, 64)
        self.has_changed = index.has_changed
        self._source = lru_cache(maxsize=16)(self._open_source)
        self._facts: dict[str, Facts | None] = {}
        self.visible: Callable[[str], Visible] = index.recorder.cache(index.visible)
        """A file, all that it includes at any depth, and the prelude."""
        self.includers = index.includers
        self._marks = cache(index.words.marks)

    # Dependencies.

    def note_name(self, path: str, name: str) -> None:
        """For a rule that takes a file's declarations of a name from a table of its own."""
        self.recorder.note(_name_in(path, name))

    def note_parts(self, holder: Decl) -> None:
        """The same for what `parts` gives."""
        self.recorder.note(dependencies.parts_of(holder.path, holder.name))

    # One file.

    def source(self, path: str) -> "Source | None":
        source, read = self._source(path)
        self.recorder.note(read)
        return source

    def parts(self, holder: Decl) -> list[Decl]:
        """A class's members other than its plain methods, which matter only to those who name them."""
        self.note_parts(holder)
        return list(filter(is_part, holder.children))

    def facts(self, path: str) -> Facts | None:
        """Nothing is noted. It serves for a file whose text is read too, and for what `visible` stands for."""
        if path not in self._facts:
            packed = self._index.facts(path)
            found = self._facts.setdefault(path, None if packed is None else Facts(path, packed))
            self.loaded += found.count if found else 0
        return self._facts[path]

    def extract(self, paths: Iterable[str]) -> None:
        """Have the facts of many files ready, using every core."""
        self._index.ensure(paths)

    def named(self, path: str, name: str) -> list[Decl]:
        self.recorder.note(_name_in(path, name))
        facts = self._facts.get(path) or self.facts(path)
        return facts.named(name) if facts else []

    def is_c(self, path: str) -> bool:
        facts = self._facts.get(path) or self.facts(path)
        return facts is not None and facts.is_c

    def says_extern(self, path: str, name: str) -> bool:
        """Whether a file may declare a name inside a function, where its stored facts do not look."""
        pattern = rb"extern\s[^;(){}]*\b" + re.escape(name.encode("utf-8", "surrogateescape")) + rb"\b"
        return bool(re.search(pattern, self.text(path)))

    # Includes.

    @cached
    def stands_alone(self, path: str) -> bool:
        """Whether a file is compiled by itself, and all that it includes is spelled out."""
        return is_source(path) and not self.has_computed_includes(path) and not self.includers(path)

    def has_computed_includes(self, path: str) -> bool:
        self.recorder.note(dependencies.text_of(path))
        return path in self._marks(COMPUTED_INCLUDE).get(COMPUTED_INCLUDE, ())

    @cached
    def is_included(self, path: str) -> bool:
        return path != PRELUDE and bool(self.includers(path))

    def is_one_of_several(self, includer: str, path: str) -> bool:
        """Whether the `#include` that names a file may as well name another."""
        return any(path in each.targets and len(each.targets) > 1 for each in self._index.includes(includer))

    @cached
    def includes_leading_to(self, includer: str, path: str) -> list[int]:
        """The offsets of the lines by which a file includes another, itself or else through others."""
        includes = self._index.includes(includer)
        leading = [each for each in includes if path in each.targets]
        leading = leading or [each for each in includes if any(path in self.visible(one) for one in each.targets)]
        text = self.text(includer)
        return [len(text) - len(text.split(b"\n", each.line - 1)[-1]) for each in leading]

    def has_template(self, header: str, macro: str) -> bool:
        """Whether the tree has a file from which configuring makes a header of this name."""
        self.recorder.note(dependencies.name_anywhere(term(macro)))
        return header in self._configured_headers

    @cached_property
    def _configured_headers(self) -> set[str]:
        templates = (path for path in self._index.paths() if not path.endswith((".c", ".h", ".cpp")))
        return {made.rpartition("/")[2] for path in templates if (made := made_from(path)) != path}

    def included(self, path: str) -> list[str]:
        """The files that one includes itself."""
        return [target for include in self._index.includes(path) for target in include.targets]

    @cached
    def inclusions(self, path: str) -> list[tuple[str, int]]:
        """The files that include one, nearest first, each with the offset of its `#include`."""
        includers = outwards(self.includers(path), path)
        self.extract(includers)
        return [(other, offset) for other in includers for offset in self.includes_leading_to(other, path)]

    # The build.

    @property
    def lists_its_sources(self) -> bool:
        return self._index.compilation.lists_its_sources

    @property
    def preprocessor(self) -> Preprocessor:
        return self._index.compilation.units

    @cached
    def compiles(self, path: str) -> bool | None:
        return self._index.compilation.compiles(path)

    @cached
    def viewpoint(self, path: str) -> Viewpoint:
        return self._index.compilation.viewpoint(path)

    def is_left_out(self, path: str, offset: int) -> bool:
        """Whether a place stands in an `#if` arm that the build surely does not take."""
        return self.is_conditional(path, offset) and self.preprocessor.is_left_out(path, offset)

    def is_conditional(self, path: str, offset: int) -> bool:
        """Whether a place stands in an `#if` arm, other than an include guard's."""
        facts = self.facts(path)
        return facts is not None and any(condition for _, _, condition in facts.arms_at(offset))

    def _open_source(self, path: str) -> "tuple[Source | None, Dependencies]":
        read: Dependencies = []
        with self.recorder.recording(read):
            facts, text = self.facts(path), self.text(path)
            if facts is None:
                return None, read
            # Its macros are those of the files that it sees or is included by.
            self.visible(path)
            self.recorder.note(dependencies.includers_of(path))
            surroundings = NotedSurroundings(self._index.surroundings(path))
        return language_of(path).occurrences(facts, text, surroundings), [read, surroundings.read]


@lru_cache(maxsize=4096)
def _name_in(path: str, name: str) -> str:
    return dependencies.name_in(path, term(name))
