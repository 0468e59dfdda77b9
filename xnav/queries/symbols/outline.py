"""The declarations of a file, in order, as its outline shows them."""

from bisect import bisect_right
from collections.abc import Collection
from functools import cached_property

from xnav.languages.cpp.ir.declarations import FUNCTIONS, MADE, PUBLIC_KINDS, STATIC, TAGS, Decl
from xnav.model import Entry
from xnav.queries.symbols.describing import LONGEST_SIGNATURE, head_of, signature_of
from xnav.queries.symbols.places import Places


class Outline:
    """An entry is made only when it is asked for, as that takes resolving the scope of its name."""

    def __init__(self, places: Places, path: str) -> None:
        self._places, self._path = places, path
        self._heads = outlined(places, path)
        self._depths: dict[Decl | None, int] = {None: 0}
        for decl in self._heads:
            self._depths[decl] = self._depths.get(decl.parent, 0) + bool(decl.name)
        self._entry = places.context.recorder.cache(self._make_entry)

    def entries(self) -> list[Entry]:
        return [self._make_entry(decl) for decl in self._heads if decl.name]

    def around(self, line: int) -> list[Entry]:
        """Those whose statements hold a line, but for namespaces."""
        return [*map(self._entry, self._by_line.get(line, ()))]

    @cached_property
    def _by_line(self) -> dict[int, list[Decl]]:
        found: dict[int, list[Decl]] = {}
        for decl in self._heads:
            if decl.name and decl.kind != "namespace":
                first, last = self._lines(decl)
                for line in range(first, last + 1):
                    found.setdefault(line, []).append(decl)
        return found

    def _make_entry(self, decl: Decl) -> Entry:
        row, detail = self._places.declaration_row(decl), self._heads[decl] or signature_of(decl)
        depth = self._depths[decl] - 1
        return Entry(row, depth, *self._lines(decl), detail, decl.start, decl.end, _is_file_local(decl))

    def _lines(self, decl: Decl) -> tuple[int, int]:
        line_of = self._places.line_of
        return line_of(self._path, decl.start), line_of(self._path, max(decl.start, decl.end - 1))


def outlined(places: Places, path: str) -> dict[Decl, str]:
    """The declarations of a file's outline, in order. Each has its head, if a macro makes that."""
    stored = places.context.facts(path)
    decls = [decl for decl in stored.of_kind(*PUBLIC_KINDS) if decl.written_at[0] == path] if stored else []
    heads = _heads_made_by_macros(places.context.text(path), decls) if stored else {}
    return {decl: heads.get(decl, "") for decl in _without_helpers(sorted(decls, key=lambda each: each.offset), heads)}


def _heads_made_by_macros(data: bytes, decls: list[Decl]) -> dict[Decl, str]:
    """The functions whose head a macro makes and whose body follows it, each with the macro's use as it is written."""
    made = {decl.start for decl in decls if decl.flags & MADE}
    return {
        decl: head_of(data[decl.start : decl.end][:LONGEST_SIGNATURE], 0, decl)
        for decl in decls
        if decl.kind in FUNCTIONS and decl.start in made and data[decl.start : decl.end].rstrip().endswith(b"}")
    }


def _without_helpers(decls: list[Decl], functions: Collection[Decl]) -> list[Decl]:
    """Leave out the other names that such a macro declares, as `TEST_F` does a class and its members."""
    owners = sorted(functions, key=lambda function: function.start)

    def is_helper(decl: Decl) -> bool:
        before = bisect_right(owners, decl.offset, key=lambda function: function.start)
        owner = owners[before - 1] if before else decl
        is_around = decl.kind in ("macro", "namespace") or decl is owner.parent
        return decl is not owner and decl.offset < owner.end and not is_around

    return [decl for decl in decls if not is_helper(decl)] if owners else decls


def _is_file_local(decl: Decl) -> bool:
    if decl.flags & STATIC and not (decl.parent and decl.parent.kind in TAGS):
        return True
    outer = decl.parent
    while outer and (outer.name or outer.kind != "namespace"):
        outer = outer.parent
    return outer is not None
