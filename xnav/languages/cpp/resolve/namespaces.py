"""Lookup in namespaces: what a file sees through its includes and using-directives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from xnav.languages.cpp.ir.declarations import OPEN, SPECIALISED, STATIC, TAGS, Decl, is_member
from xnav.languages.cpp.ir.terms import USING
from xnav.languages.cpp.ir.written import Expr
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.program import Program, nearest
from xnav.languages.cpp.resolve.types import NOTHING, Context, Found, Hit, Type
from xnav.workspace.file_kinds import is_c_source, is_source

Space = tuple[str, ...]
"""A namespace's path. Anonymous namespaces take no part in it."""

Levels = Callable[[], list[list[Space]]]

MACROS: Space = ("#",)
SCOPE_KINDS = TAGS | {"typedef", "namespace", "using", "concept"}
NOT_INCLUDED = "no header that this file includes declares it"


class NamespaceLookup(ABC):
    def __init__(self, program: Program) -> None:
        self.program = program
        self._spaces: dict[Decl, Space] = {}
        self._in_file: dict[tuple[str, str], list[tuple[Space, Decl]]] = {}
        self._seen: dict[tuple[str, str], dict[Space, list[Decl]]] = {}
        self._own_usings: dict[str, list[tuple[Space, Space]]] = {}
        self._usings: dict[str, dict[Space, list[Space]]] = {}
        self._resolving: set[str] = set()
        self._unqualified: dict[tuple[str, Space, str, str], Found] = {}

    @abstractmethod
    def scope_type(self, written: Expr, context: Context) -> Type: ...

    @abstractmethod
    def imported(self, hits: Iterable[Hit], sort: str) -> tuple[Hit, ...]: ...

    def space_of(self, decl: Decl | None) -> Space:
        """The path of the innermost namespace that holds a declaration in the text, or is it."""
        while decl is not None and decl.kind != "namespace":
            decl = decl.parent
        if decl is None:
            return ()
        if decl not in self._spaces:
            self._spaces[decl] = self.space_of(decl.parent) + ((decl.name,) if decl.name else ())
        return self._spaces[decl]

    def seen(self, path: str, name: str) -> dict[Space, list[Decl]]:
        """The namespace-level declarations of a name that a file sees, macros under the path `("#",)`."""
        found = self._seen.get((path, name))
        if found is None:
            found = self._seen[path, name] = {}
            for other in self.program.seen_naming(path, name):
                placed = self._in_file.get((other, name))
                if placed is None:
                    placed = self._in_file[other, name] = self._placed(self.program.named(other, name))
                for space, decl in placed:
                    found.setdefault(space, []).append(decl)
        return found

    def from_namespace(self, space: Space, name: str, path: str, sort: str, directives: Sequence[Space] = ()) -> Found:
        """Unqualified lookup from a namespace outwards."""
        key = (path, space, name, sort)
        if directives or key not in self._unqualified:
            found = self._search(lambda: self._levels(space, path, directives), space, name, path, sort)
            if directives or self._resolving:
                return found
            self._unqualified[key] = found
        return self._unqualified[key]

    def in_namespace(self, space: Space, name: str, path: str, sort: str) -> Found:
        """Qualified lookup: the namespace itself, else those that it nominates."""
        inline = self._inline_spaces
        return self._search(
            lambda: [[space, *inline(space, path)], self._nominated([space], path)], None, name, path, sort
        )

    def _search(self, levels: Levels, start: Space | None, name: str, path: str, sort: str) -> Found:
        table = self.seen(path, name)
        if hits := self._first_level(table, levels, start, sort):
            return Found(hits)
        if path == PRELUDE or MACROS in table:
            return NOTHING
        hits = self._first_level(self._by_space(self.program.in_headers(name)), levels, start, sort)
        if not hits and (
            sort == "tag"
            or is_c_source(path)
            or not is_source(path)
            or (start is not None and sort == "name" and self.program.says_extern(path, name))
        ):
            # A struct can be named before any declaration, and a C function called with none.
            decls = self.program.everywhere(name, member=False)
            if is_source(path):
                decls = [each for each in decls if each.kind in TAGS or _is_linked(each)]
            hits = self._first_level(self._by_space(decls), levels, start, sort)
        near = nearest((decl for decl, _ in hits), path)
        # A header may lean on what its includer has included; a source file's global name is likelier the system's.
        is_doubtful = any(
            not self.space_of(each.parent) and not _is_linked(each) for each in near
        ) and self.program.stands_alone(path)
        return Found(tuple(hit for hit in hits if hit[0] in near), NOT_INCLUDED if is_doubtful else "")

    def _first_level(
        self, table: dict[Space, list[Decl]], levels: Levels, start: Space | None, sort: str
    ) -> tuple[Hit, ...]:
        if not table or (len(table) == 1 and MACROS in table):
            return ()
        if start is not None and len(table) == 1:
            # Only one namespace has the name. If it encloses the use, no using-directive can matter.
            ((space, decls),) = table.items()
            if space == start[: len(space)]:
                return self.imported(select(decls, sort, None), sort)
        for level in levels():
            decls = [decl for space in level for decl in table.get(space, ())]
            if decls and (hits := self.imported(select(decls, sort, None), sort)):
                return hits
        return ()

    def _by_space(self, decls: Iterable[Decl]) -> dict[Space, list[Decl]]:
        found: dict[Space, list[Decl]] = {}
        for space, decl in self._placed(decls):
            found.setdefault(space, []).append(decl)
        return found

    def _placed(self, decls: Iterable[Decl]) -> list[tuple[Space, Decl]]:
        return [
            (MACROS if decl.kind == "macro" else self.space_of(decl.parent), decl)
            for decl in decls
            if not is_member(decl)
        ]

    def _levels(self, space: Space, path: str, directives: Sequence[Space]) -> list[list[Space]]:
        """The namespaces to search, innermost first. A nominated one counts where it and the directive meet."""
        levels = [[space[:length]] for length in range(len(space) + 1)]
        for length in range(len(space), -1, -1):
            extra = list(directives) if length == len(space) else []
            for other in extra + self._nominated([space[:length], *extra], path):
                shared = next((n for n in range(min(length, len(other)), 0, -1) if other[:n] == space[:n]), 0)
                if other not in levels[shared]:
                    levels[shared].append(other)
        return levels[::-1]

    def _inline_spaces(self, space: Space, path: str) -> list[Space]:
        return [other for other in self._directives(path).get(space, ()) if other[:-1] == space]

    def _nominated(self, spaces: list[Space], path: str) -> list[Space]:
        usings = self._directives(path)
        found = list(spaces)
        for space in found:
            found += [other for other in usings.get(space, ()) if other not in found]
        return found[len(spaces) :]

    def _directives(self, path: str) -> dict[Space, list[Space]]:
        if path in self._usings:
            return self._usings[path]
        table: dict[Space, list[Space]] = {}
        is_whole = True
        for other in self.program.seen_declaring(path, USING):
            for space, target in self._own_directives(other):
                if target not in table.setdefault(space, []):
                    table[space].append(target)
            is_whole &= other not in self._resolving
        if is_whole:
            self._usings[path] = table
        return table

    def _own_directives(self, path: str) -> list[tuple[Space, Space]]:
        """Each directive is resolved with those before it in force."""
        if path not in self._own_usings:
            found = self._own_usings[path] = []
            stored = self.program.facts(path)
            self._resolving.add(path)
            try:
                for decl in stored.of_kind("directive", "namespace") if stored else ():
                    if decl.flags & OPEN:
                        found.append((self.space_of(decl.parent), self.space_of(decl)))
                    elif decl.kind == "directive":
                        target = self.scope_type(decl.detail.type, Context(decl.parent, path, {}))
                        found += [(self.space_of(decl), target.what)] if target.kind == "namespace" else []
            finally:
                self._resolving.discard(path)
        return self._own_usings[path]


def select(decls: Sequence[Decl], sort: str, owner: Type | None) -> list[Hit]:
    """Of one scope's declarations of a name, those that this sort of lookup sees. Any other name hides a tag."""
    usable = [decl for decl in decls if not decl.flags & SPECIALISED]
    tags = [decl for decl in usable if decl.kind in TAGS]
    if sort == "tag":
        chosen = tags or [decl for decl in usable if decl.kind == "using"]
    else:
        chosen = [decl for decl in usable if decl.kind not in TAGS and (sort == "name" or decl.kind in SCOPE_KINDS)]
        if all(decl.kind == "using" for decl in chosen):
            chosen = tags + chosen
    return [(decl, owner) for decl in chosen]


def _is_linked(decl: Decl) -> bool:
    return decl.kind in ("function", "variable") and not decl.flags & STATIC
