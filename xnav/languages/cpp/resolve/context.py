"""The resolver's only way to facts. They are loaded on demand, and are the same however much is indexed.

Each method records its dependencies, or calls one of the index's that does. Stored results rest on that.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Protocol

from xnav.languages import dependencies
from xnav.languages.cpp.ir.declarations import MADE, Decl, is_member
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.fingerprints import is_part, name_term
from xnav.languages.cpp.ir.terms import MEMBER, OPENS, term
from xnav.languages.cpp.lexical import to_bytes
from xnav.languages.cpp.preprocess import made_names
from xnav.languages.cpp.preprocess.fallbacks import linking_macros
from xnav.languages.cpp.resolve.memo import Memo, cached
from xnav.languages.cpp.resolve.noted_surroundings import NotedSurroundings
from xnav.languages.dependencies import Dependencies, Recorder
from xnav.languages.directives.truth import Truth
from xnav.languages.prelude import PRELUDE
from xnav.languages.registry import language_of
from xnav.languages.surroundings import Surroundings
from xnav.languages.words import COMPUTED_INCLUDE
from xnav.workspace.build.platforms import Fit, Viewpoint
from xnav.workspace.file_kinds import file_kind, is_source, made_from
from xnav.workspace.file_sets import FileGroup, Visible, outwards

if TYPE_CHECKING:
    from xnav.languages.cpp.source import Source
    from xnav.languages.directives.point_of_use import PointOfUse

FEW_FILES = 30
"""With fewer files than this to test, asking about each beats making a bitmap of them."""
FEW_OPENINGS = 8
MANY_FILES = 300
"""Extracting this many takes several seconds, so a question first tries to do with fewer."""


class Include(Protocol):
    @property
    def line(self) -> int: ...
    @property
    def targets(self) -> tuple[str, ...]: ...


class Preprocessor(Protocol):
    """`xnav.indexing.compilation.units` says what each question means."""

    def including_source(self, path: str, /) -> str | None: ...
    def typical_user(self, spelling: Collection[str], defining_paths: list[str]) -> str | None: ...
    def point_of_use(self, path: str, offset: int) -> "PointOfUse": ...
    def entered_files(self, path: str) -> Collection[str]: ...
    def truth(self, path: str, offset: int) -> Truth: ...
    def is_left_out(self, path: str, offset: int) -> bool: ...
    def system_headers_spelling(self, path: str, offset: int, word: str) -> list[str]: ...


class Compilation(Protocol):
    """What the resolver needs of a build."""

    @property
    def units(self) -> Preprocessor: ...
    @property
    def lists_its_sources(self) -> bool: ...
    def compiles(self, path: str) -> bool | None: ...
    def viewpoint(self, path: str) -> Viewpoint: ...
    def generated_spelling(self, path: str, word: str) -> list[str]: ...


class IndexedTree(Protocol):
    """What the resolver needs of an index."""

    recorder: Recorder
    generation: int

    def indexed_text(self, path: str) -> bytes: ...
    def has_changed(self, path: str) -> bool: ...
    @property
    def compilation(self) -> Compilation: ...
    @property
    def is_complete(self) -> bool: ...
    def facts(self, path: str) -> bytes | None: ...
    def surroundings(self, path: str) -> Surroundings: ...
    def visible(self, path: str) -> Visible: ...
    def includes(self, path: str) -> Sequence[Include]: ...
    def includers(self, path: str) -> list[str]: ...
    def paths(self) -> Collection[str]: ...
    def marks(self, prefix: str) -> Mapping[str, set[str]]: ...
    def files_with_mark(self, prefix: str, name: str) -> set[str]: ...
    @property
    def has_all_words(self) -> bool: ...
    def files_with_word(self, word: str) -> Collection[str]: ...
    def may_declare(self, word: str, among: Iterable[str] | None = None) -> Collection[str]: ...
    def files_declaring(self, term: str) -> Collection[str]: ...
    def ensure(self, paths: Iterable[str]) -> None: ...
    def ensure_visible(self, paths: Iterable[str]) -> None: ...
    def complete(self) -> None: ...


class Context:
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
        self._spelling: Callable[[str], set[str]] = index.recorder.cache(lambda w: set(index.files_with_word(w)), 64)
        self.marked: Callable[[str, str], set[str]] = index.recorder.cache(index.files_with_mark, 256)
        """The files that have the mark of a prefix and a name."""
        self._marks = cache(index.marks)
        self._declaring: dict[str, list[str]] = {}
        self._groups: dict[str, FileGroup] = {}
        self._extracted_with_includes: set[str] = set()
        self._generation = -1
        self.may_lack_facts = not index.is_complete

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

    # What one file sees.

    def visible_declaring(self, path: str, search_term: str) -> list[str]:
        """The files that `path` sees and that are filed under a term."""
        self.recorder.note(dependencies.name_in_headers(name_term(search_term)))
        if path not in self._extracted_with_includes:
            self._index.ensure_visible([path])
            self._extracted_with_includes.add(path)
        return self._extracted_and_visible(path, search_term)

    def _extracted_and_visible(self, path: str, search_term: str) -> list[str]:
        declaring, visible = self.declaring(search_term), self.visible(path)
        if len(declaring) < FEW_FILES:
            return [each for each in declaring if each in visible]
        if search_term not in self._groups:
            self._groups[search_term] = FileGroup(declaring)
        return visible.among(self._groups[search_term])

    def visible_naming(self, path: str, name: str) -> list[str]:
        """The files that `path` sees and that declare a name outside any class.

        Of those that only open a namespace of that name, one stands for all.
        """
        generated = self._index.compilation.generated_spelling(path, word_of(name))
        if self.is_c(path):
            return self._visible_spelling_first(path, name) + generated
        paths = self.visible_declaring(path, term(name))
        if len(paths) < FEW_OPENINGS or not (opening := self.visible_declaring(path, OPENS + term(name))):
            return paths + generated
        kept = next((each for each in opening if each != path and self.named(each, name)), path)
        return sorted(set(paths).difference(set(opening) - {kept, path})) + generated

    def visible_defining(self, path: str, name: str) -> list[str] | None:
        """The files that `path` sees whose text may define a macro. None if asking all their facts costs little."""
        if path in self._extracted_with_includes or self._index.is_complete:
            return None
        if len(visible := self.visible(path)) <= MANY_FILES or any(
            decl.kind == "macro" for decl in self.named(PRELUDE, name)
        ):
            return None
        self.recorder.note([dependencies.name_in_headers(term(name)), dependencies.text_of(path)])
        defines = re.compile(rb"define(?>[\s\\]|/\*.*?\*/)++%b(?!\w)" % re.escape(to_bytes(name)), re.DOTALL)
        spelling = sorted(each for each in self._index.may_declare(word_of(name), visible) if each in visible)
        self.extract(paths := [each for each in spelling if file_kind(each) != "c" or defines.search(self.text(each))])
        return paths + self._index.compilation.generated_spelling(path, word_of(name))

    def in_unindexed_headers(self, path: str, name: str) -> list[Decl]:
        """Namespace-level declarations in the headers that `path` sees and that no search of the index can find."""
        paths = self._index.compilation.generated_spelling(path, word_of(name))
        return [decl for each in paths for decl in self.named(each, name) if not is_member(decl)]

    def _visible_spelling_first(self, path: str, name: str) -> list[str]:
        """For C. A name that is declared where it, or an argument that it is pasted from, is spelled is not looked for
        in the other files. So most questions about a kernel need few of the thousands of headers that a file sees.
        """
        self.recorder.note(dependencies.name_in_headers(term(name)))
        visible = self.visible(path)
        if path in self._extracted_with_includes or self._index.is_complete or len(visible) <= MANY_FILES:
            found = self.visible_declaring(path, term(name))
            if len(found) < 2:
                return found
        else:
            self.extract(visible.among(self._likely_declaring(name, self._limit(path))))
            found = self._extracted_and_visible(path, term(name))
        declaring = [each for each in found if each != PRELUDE and not all(map(is_member, self.named(each, name)))]
        likely = [
            each
            for each in declaring
            if self._spells(each, name) or each in self._likely_declaring(name, self._limit(path)).paths
        ]
        fit = self.viewpoint(path).fit
        if any(each == path or fit(each) is not Fit.FOREIGN for each in likely):
            return likely + [each for each in found if each == PRELUDE or not self.named(each, name)]
        return self.visible_declaring(path, term(name))

    @cached
    def _likely_declaring(self, name: str, seen_by: str) -> FileGroup:
        rests = (name[len(first) : len(name) - len(last)] for first, last, _ in self.pasted_pieces(name))
        words = {name, *(word for rest in rests for word in made_names.last_arguments(rest))}
        among = self.visible(seen_by) if seen_by else None
        return FileGroup(set().union(*(self.may_declare(word, among=among) for word in words)))

    def _limit(self, path: str) -> str:
        """While the index lacks words, a search is much quicker for being limited to what one file sees."""
        return "" if self._index.has_all_words else path

    def pasted_pieces(self, name: str) -> Iterator[tuple[str, str, set[str]]]:
        """Each start and end of a name that some macro pastes around an argument, with the files that may define it."""
        lengths = range(made_names.SHORTEST_PIECE, len(name))
        firsts = self._pasting(made_names.PASTED_FIRST, [name[:count] for count in lengths])
        lasts = self._pasting(made_names.PASTED_LAST, [name[-count:] for count in lengths])
        for first, last, _, macros in linking_macros(name):
            if users := set[str]().union(*map(self.spelling, macros)):
                yield first, last, users
        yield from (("", last, definers) for last, definers in lasts.items())
        for first, definers in firsts.items():
            yield first, "", definers
            for last, others in lasts.items():
                if len(first) + len(last) < len(name) and (both := definers & others):
                    yield first, last, both

    def _pasting(self, mark: str, pieces: list[str]) -> dict[str, set[str]]:
        self.recorder.note([dependencies.new_spelling_of(mark + piece.lower()) for piece in pieces])
        known = self._marks(mark)
        return {piece: self.marked(mark, piece) for piece in pieces if mark + piece.lower() in known}

    @cached
    def _spelling_group(self, name: str) -> FileGroup:
        return FileGroup(self.may_declare(name))

    def _spells(self, path: str, name: str) -> bool:
        return any(not decl.flags & MADE and decl.written_at[0] == path for decl in self.named(path, name))

    def visible_members(self, path: str, name: str) -> list[Decl]:
        """The declarations of a name that `path` sees in classes, or with a qualifier."""
        paths = self.visible_declaring(path, MEMBER + term(name))
        paths = paths + self._index.compilation.generated_spelling(path, word_of(name))
        return [decl for other in paths for decl in self.named(other, name) if is_member(decl)]

    # The whole tree.

    def extract(self, paths: Iterable[str]) -> None:
        """Have the facts of many files ready, using every core."""
        self._index.ensure(paths)

    def spelling(self, name: str) -> set[str]:
        """The files that may spell a name. The result depends on the text of them all."""
        return self._spelling(word_of(name))

    @cached
    def included_spelling(self, name: str) -> set[str]:
        """Those of them that are not compiled by themselves, and so may see more than they include."""
        return {path for path in self.spelling(name) if not self.stands_alone(path)}

    def may_declare(self, name: str, beside: str = "", among: Collection[str] | None = None) -> set[str]:
        """The same for a search of declarations, which depends on those alone.

        Each file holds `beside` too. Files of C and C++ that are not `among` some may be left out.
        """
        spelling = partial(self._index.may_declare, among=among)
        paths = set(spelling(word_of(name)))
        for _, _, argument, macros in linking_macros(name):
            paths |= set[str]().union(*map(spelling, macros)).intersection(spelling(argument))
        if not beside:
            return paths
        return paths.intersection(self._index.may_declare(beside, paths if len(paths) <= MANY_FILES else None))

    def declaring(self, search_term: str) -> list[str]:
        """Of the files extracted so far, those that are filed under a term."""
        if self._generation != (generation := self._index.generation):
            self._generation, self._declaring, self._groups = generation, {}, {}
        found = self._declaring.get(search_term)
        if found is None:
            found = self._declaring[search_term] = sorted(self._index.files_declaring(search_term))
        return found

    def declaring_among(self, paths: set[str], search_term: str) -> list[str]:
        self.recorder.note(dependencies.name_anywhere(name_term(search_term)))
        self.extract(paths)
        return [path for path in self.declaring(search_term) if path in paths]

    def everywhere(self, name: str, *, member: bool, beside: str = "") -> list[Decl]:
        """Declarations of a name in the whole tree, in files that also hold the word `beside`.

        One that a macro made counts only if its file spells the name too, so that an unfinished index finds the same.
        """
        return self._everywhere(name, member, beside)

    @cached
    def in_headers(self, name: str) -> list[Decl]:
        """Namespace-level declarations of a name that some `#include` could bring in."""
        headers = {path for path in self.may_declare(name) if not is_source(path)}
        paths = self.declaring_among(headers, term(name))
        return [decl for path in paths for decl in self.named(path, name) if not is_member(decl)]

    def in_reach(self, path: str, name: str) -> list[Decl]:
        """`everywhere`, for a name that links to nothing. If many files spell it, only those that `path` sees."""
        if len(self.spelling(name)) <= MANY_FILES:
            return self.everywhere(name, member=False)
        paths = self.declaring_among(set(self.visible(path).among(self._spelling_group(name))), term(name))
        return [decl for each in paths for decl in self.named(each, name) if not is_member(decl)]

    def made_by_macros(self, name: str) -> list[Decl]:
        """Declarations whose files do not spell their name. Only the complete index knows them all."""
        self.recorder.note(dependencies.name_anywhere(term(name)))
        self._index.complete()
        paths = {*self.declaring(term(name)), *self.declaring(MEMBER + term(name))} - {PRELUDE}
        decls = (decl for path in sorted(paths) for decl in self.named(path, name))
        return [decl for decl in decls if decl.flags & MADE or decl.written_at[0] != decl.path]

    def pasted_in_sources(self, name: str) -> list[Decl]:
        """Declarations whose name a source file pastes together with a macro of its own, and so need not spell."""
        paths: set[str] = set()
        for first, last, definers in self.pasted_pieces(name):
            if sources := set(filter(is_source, definers)):
                paths |= sources & self.may_declare(name[len(first) : len(name) - len(last)], among=sources)
        paths = set(self.declaring_among(paths, term(name))) if paths else paths
        return [decl for path in sorted(paths) for decl in self.named(path, name) if decl.flags & MADE]

    @cached
    def _everywhere(self, name: str, member: bool, beside: str) -> list[Decl]:
        paths = self.declaring_among(self.may_declare(name, beside), (MEMBER if member else "") + term(name))
        return [decl for path in paths for decl in self.named(path, name) if is_member(decl) == member]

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


def word_of(name: str) -> str:
    """The word that stands in the text wherever a name is written."""
    is_operator = name.startswith("operator") and not name.isidentifier()
    return "operator" if is_operator else name.lstrip("~")
