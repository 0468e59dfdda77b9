"""The declarations of a file, in order, as its outline shows them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, partial

from xnav.languages.cpp.ir.declarations import FUNCTIONS, MADE, PUBLIC_KINDS, STATIC, TAGS, Decl
from xnav.model import Entry
from xnav.queries.symbols.describing import LONGEST_SIGNATURE, head_of, signature_of
from xnav.queries.symbols.places import Places


class Outline:
    """An entry is made only when it is asked for, as that takes resolving the scope of its name."""

    def __init__(self, places: Places, path: str) -> None:
        self._places, self._path = places, path
        heads = outlined(places, path)
        depths: dict[Decl | None, int] = {None: 0}
        for decl in heads:
            depths[decl] = depths.get(decl.parent, 0) + bool(decl.name)
        self._decls = [decl for decl in heads if decl.name]
        # These do not refer to the outline, since a cycle that has lived a while is seldom collected.
        self._make_entry = partial(_entry, places, path, heads, depths)
        self._entry = places.context.recorder.cache(self._make_entry)

    def entries(self) -> list[Entry]:
        return [*map(self._make_entry, self._decls)]

    def around(self, line: int) -> list[Entry]:
        """Those whose statements hold a line, but for namespaces."""
        return [*map(self._entry, self._by_line.get(line, ()))]

    @cached_property
    def _by_line(self) -> dict[int, list[Decl]]:
        found: defaultdict[int, list[Decl]] = defaultdict(list)
        for decl in self._decls:
            first, last = _lines(self._places, self._path, decl)
            for line in range(first, last + 1) if decl.kind != "namespace" else ():
                found[line].append(decl)
        return found


def _entry(places: Places, path: str, heads: dict[Decl, str], depths: dict[Decl | None, int], decl: Decl) -> Entry:
    row, detail = places.declaration_row(decl), heads[decl] or signature_of(decl)
    first, last = _lines(places, path, decl)
    return Entry(row, depths[decl] - 1, first, last, detail, decl.start, decl.end, _is_file_local(decl))


def _lines(places: Places, path: str, decl: Decl) -> tuple[int, int]:
    return places.line_of(path, decl.start), places.line_of(path, max(decl.start, decl.end - 1))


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
