"""The resolver's searches among many files. Each gives the same however much is indexed.

Each method records its dependencies, or calls one that does.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial

from xnav.languages import dependencies
from xnav.languages.cpp.ir.declarations import MADE, Decl, is_member
from xnav.languages.cpp.ir.fingerprints import name_term
from xnav.languages.cpp.ir.terms import MEMBER, OPENS, term
from xnav.languages.cpp.lexical import to_bytes
from xnav.languages.cpp.preprocess import made_names
from xnav.languages.cpp.preprocess.fallbacks import linking_macros
from xnav.languages.cpp.resolve.files import Files
from xnav.languages.cpp.resolve.indexed_tree import IndexedTree
from xnav.languages.cpp.resolve.memo import cached
from xnav.languages.prelude import PRELUDE
from xnav.workspace.build.platforms import Fit
from xnav.workspace.file_kinds import file_kind, is_source
from xnav.workspace.file_sets import FileGroup

FEW_FILES = 30
"""With fewer files than this to test, asking about each beats making a bitmap of them."""
FEW_OPENINGS = 8
MANY_FILES = 300
"""Extracting this many takes several seconds, so a question first tries to do with fewer."""


class Context(Files):
    """The only way to facts. Holds until a file changes."""

    def __init__(self, index: IndexedTree) -> None:
        super().__init__(index)
        self.expect_words = index.words.expect
        self._spelling: Callable[[str], set[str]] = index.recorder.cache(lambda w: set(index.words.files(w)), 64)
        self.marked: Callable[[str, str], set[str]] = index.recorder.cache(index.words.marked, 256)
        """The files that have the mark of a prefix and a name."""
        self._declaring: dict[str, list[str]] = {}
        self._groups: dict[str, FileGroup] = {}
        self._extracted_with_includes: set[str] = set()
        self._generation = -1
        self.may_lack_facts = not index.is_complete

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
        spelling = sorted(each for each in self._index.words.may_declare(word_of(name), visible) if each in visible)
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
        words = {name}.union(*map(made_names.last_arguments, self.pasted_middles(name)))
        among = self.visible(seen_by) if seen_by else None
        return FileGroup(set().union(*(self.may_declare(word, among=among) for word in words)))

    def _limit(self, path: str) -> str:
        """While the index lacks words, a search is much quicker for being limited to what one file sees."""
        return "" if self._index.words.are_stored else path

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

    def pasted_middles(self, name: str) -> list[str]:
        """What a macro's arguments would make of a name, for each of its `pasted_pieces`."""
        return [name[len(first) : len(name) - len(last)] for first, last, _ in self.pasted_pieces(name)]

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
        spelling = partial(self._index.words.may_declare, among=among)
        paths = set(spelling(word_of(name)))
        for _, _, argument, macros in linking_macros(name):
            paths |= set[str]().union(*map(spelling, macros)).intersection(spelling(argument))
        if not beside:
            return paths
        return paths.intersection(self._index.words.may_declare(beside, paths if len(paths) <= MANY_FILES else None))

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


def word_of(name: str) -> str:
    """The word that stands in the text wherever a name is written."""
    is_operator = name.startswith("operator") and not name.isidentifier()
    return "operator" if is_operator else name.lstrip("~")
