"""The tree's facts as the resolver reads them: loaded on demand, and the same however much is indexed."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from xnav.indexing.includes.graph import Group, Visible
from xnav.indexing.index import Index
from xnav.languages.cpp.ir.declarations import MADE, Decl, is_member
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.terms import MEMBER, OPENS, term
from xnav.languages.cpp.prelude import PRELUDE
from xnav.workspace.file_kinds import is_source

if TYPE_CHECKING:
    from xnav.languages.cpp.source import Source


FEW_FILES = 30
"""With fewer files than this to test, asking about each beats making a bitmap of them."""
FEW_OPENINGS = 8


class Program:
    """Holds until a file changes."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.loaded = 0
        """How many declarations are held, as a measure of memory."""
        self.text = lru_cache(maxsize=32)(index.read)
        self.source = lru_cache(maxsize=16)(self._source)
        self._facts: dict[str, Facts | None] = {}
        self._visible: dict[str, Visible] = {}
        self._declaring: dict[str, list[str]] = {}
        self._everywhere: dict[tuple[str, bool, str], list[Decl]] = {}
        self._groups: dict[str, Group] = {}
        self._ensured: set[str] = set()
        self._alone: dict[str, bool] = {}
        self._inclusions: dict[str, list[tuple[str, int]]] = {}
        self._generation = -1

    def facts(self, path: str) -> Facts | None:
        if path not in self._facts:
            packed = self.index.facts(path)
            self._facts[path] = found = None if packed is None else Facts(path, packed)
            self.loaded += found.count if found else 0
        return self._facts[path]

    def named(self, path: str, name: str) -> list[Decl]:
        facts = self._facts.get(path) or self.facts(path)
        return facts.named(name) if facts else []

    def visible(self, path: str) -> Visible:
        found = self._visible.get(path)
        if found is None:
            found = self._visible[path] = self.index.visible(path)
        return found

    def stands_alone(self, path: str) -> bool:
        """Whether a file is compiled by itself, and all that it includes is spelled out."""
        if path not in self._alone:
            is_computed = is_source(path) and re.search(rb"#\s*include\s+\w", self.text(path))
            self._alone[path] = is_source(path) and not is_computed and not self.index.includers(path)
        return self._alone[path]

    def says_extern(self, path: str, name: str) -> bool:
        """Whether a file may declare a name inside a function, where its stored facts do not look."""
        pattern = rb"extern\s[^;(){}]*\b" + re.escape(name.encode("utf-8", "surrogateescape")) + rb"\b"
        return bool(re.search(pattern, self.text(path)))

    def inclusions(self, path: str) -> list[tuple[str, int]]:
        """The files that include one, nearest first, each with the offset of its `#include`."""
        if path not in self._inclusions:
            includers = sorted(self.index.includers(path), key=lambda other: (-closeness(other, path), other))
            self.index.ensure(includers)
            self._inclusions[path] = [
                (other, len(self.text(other)) - len(self.text(other).split(b"\n", include.line - 1)[-1]))
                for other in includers
                for include in self.index.includes(other)
                if path in include.targets
            ]
        return self._inclusions[path]

    def seen_declaring(self, path: str, search_term: str) -> list[str]:
        """The files that `path` sees and that are filed under a term."""
        if path not in self._ensured:
            self.index.ensure_visible([path])
            self._ensured.add(path)
        declaring, visible = self.declaring(search_term), self.visible(path)
        if len(declaring) < FEW_FILES:
            return [each for each in declaring if each in visible]
        if search_term not in self._groups:
            self._groups[search_term] = Group(declaring)
        return visible.among(self._groups[search_term])

    def seen_naming(self, path: str, name: str) -> list[str]:
        """The files that `path` sees declare a name. One stands for all those that only open a namespace of it."""
        paths = self.seen_declaring(path, term(name))
        if len(paths) < FEW_OPENINGS or not (opening := self.seen_declaring(path, OPENS + term(name))):
            return paths
        kept = next((each for each in opening if each != path and self.named(each, name)), path)
        return sorted(set(paths).difference(set(opening) - {kept, path}))

    def declaring(self, search_term: str) -> list[str]:
        if self._generation != (generation := self.index.generation):
            self._generation, self._declaring, self._groups, self._visible = generation, {}, {}, {}
        found = self._declaring.get(search_term)
        if found is None:
            found = self._declaring[search_term] = sorted(self.index.files_declaring(search_term))
        return found

    def everywhere(self, name: str, *, member: bool, beside: str = "") -> list[Decl]:
        """Declarations of a name in the whole tree, in files that also hold the word `beside`.

        One that a macro made counts only if its file spells the name too, so that an unfinished index finds the same.
        """
        key = (name, member, beside)
        if key not in self._everywhere:
            spelling = self.spelling(name, beside)
            self.index.ensure(spelling)
            paths = [path for path in self.declaring((MEMBER if member else "") + term(name)) if path in spelling]
            self._everywhere[key] = [
                decl for path in paths for decl in self.named(path, name) if is_member(decl) == member
            ]
        return self._everywhere[key]

    def in_headers(self, name: str) -> list[Decl]:
        """Namespace-level declarations of a name that some `#include` could bring in."""
        key = (name, False, "#")
        if key not in self._everywhere:
            headers = {path for path in self.spelling(name) if not is_source(path)}
            self.index.ensure(headers)
            paths = [path for path in self.declaring(term(name)) if path in headers]
            self._everywhere[key] = [decl for path in paths for decl in self.named(path, name) if not is_member(decl)]
        return self._everywhere[key]

    def made_by_macros(self, name: str) -> list[Decl]:
        """Declarations whose files do not spell their name. Only the complete index knows them all."""
        self.index.complete()
        paths = {*self.declaring(term(name)), *self.declaring(MEMBER + term(name))} - {PRELUDE}
        return [
            decl
            for path in sorted(paths)
            for decl in self.named(path, name)
            if decl.flags & MADE or decl.written_at[0] != path
        ]

    def spelling(self, name: str, beside: str = "") -> set[str]:
        paths = set(self.index.files_with_word(word_of(name)))
        return paths.intersection(self.index.files_with_word(beside)) if beside else paths

    def _source(self, path: str) -> "Source | None":
        from xnav.languages.cpp.source import Source

        facts = self.facts(path)
        return None if facts is None else Source(facts, self.text(path), self.index.surroundings(path))


def word_of(name: str) -> str:
    """The word that stands in the text wherever a name is written."""
    is_operator = name.startswith("operator") and not name.isidentifier()
    return "operator" if is_operator else name.lstrip("~")


def is_unusual(decl: Decl) -> bool:
    """Whether a declaration stands under an `#if` that some macro must be set for."""
    tests = (text for _, _, text in decl.facts.arms_at(decl.offset)) if decl.facts else ()
    return any(not text.rpartition("&& ")[2].startswith("!") and "__cplusplus" not in text for text in tests)


def closeness(one: str, other: str) -> int:
    """How many leading folders two paths share; more still if they are the same file, or a header and its source."""
    shared = 0
    left, right = one.split("/"), other.split("/")
    for a, b in zip(left[:-1], right[:-1], strict=False):
        if a != b:
            break
        shared += 2
    return shared + (left[-1].partition(".")[0] == right[-1].partition(".")[0]) + 100 * (one == other)


def nearest(decls: Iterable[Decl], path: str) -> list[Decl]:
    scored = [(closeness(decl.path, path), decl) for decl in decls]
    best = max((score for score, _ in scored), default=0)
    return [decl for score, decl in scored if score == best]
