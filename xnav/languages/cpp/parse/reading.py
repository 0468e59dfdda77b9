"""What all the readers of one piece of text share."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import filterfalse

from xnav.faults import contain
from xnav.languages.cpp.ir.declarations import (
    ALIAS,
    DEFINITION,
    FUNCTIONS,
    LOCAL,
    MADE,
    QUALIFIED,
    TAGS,
    WEAK,
    Decl,
    DeclKind,
)
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.occurrence import Enclosing, Occurrence
from xnav.languages.cpp.ir.operations import Operation
from xnav.languages.cpp.ir.written import Expr, Identifier
from xnav.languages.cpp.preprocess.rewritten import Rewritten

DEEPEST_NESTING = 120
"""Declarations, statements, types and expressions inside one another. A level takes up to six of Python's frames.
The names in what lies deeper are read from the tokens beside them."""

# Locals are nearly always added in order. With this many of one name, the latest in scope is taken as the innermost.
_MOST_COMPARED = 50
_ROLE_WEIGHT = {"definition": 5, "declaration": 4, "write": 3, "call": 2, "address": 1}


class Reading:
    """Places are offsets in the rewritten text; offsets are the file's own."""

    def __init__(self, path: str, is_c: bool, stored: Facts | None = None) -> None:
        self.path, self.is_c, self.stored = path, is_c, stored
        self.decls: list[Decl] = []
        self.found: dict[int, Occurrence] = {}
        self.implicit: dict[tuple[int, str], Occurrence] = {}
        """By offset and name."""
        self.values: dict[int, Occurrence] = {}
        """The occurrences that give a value or an address, by the identity of their references."""
        self.enclosing: dict[int, dict[int, Enclosing]] = {}
        """By the offset of a name, and then by the same identity."""
        self.operations: list[Operation] | None = None
        """None unless they are wanted."""
        self.returned: list[tuple[Decl | None, Expr]] = []
        self.lambdas: list[Occurrence] = []
        """Those whose `[` is wanted. Each declares a function."""
        self.unparsed: list[tuple[int, int]] = []
        """The places of the statements that had errors."""
        self.rejected: list[bytes] = []
        """The declarations among them, as they were given to the parser."""
        self.faults: list[tuple[int, int, str]] = []
        """The offsets between which xnav failed, and a line that says where."""
        self.is_no_macro: Callable[[str], bool] | None = None
        """When set, the plain uses of a function's own variables are left out, if it holds for their names."""
        self.left_out: set[int] = set()
        self.depth = 0
        self._known: dict[tuple[int, str, str], list[Decl]] = {}
        self.begin(Rewritten(), ())

    def begin(self, rewritten: Rewritten, offsets: Sequence[int]) -> None:
        """Start on a text, to find the occurrences at `offsets`. Declarations already seen are not added again."""
        self.rewritten = rewritten
        self.wanted = rewritten.places(offsets) if offsets else {}
        """The offset of the name at each wanted place. An implicit name has `~offset` of the token that causes it."""
        self.places = dict(zip(self.wanted.values(), self.wanted, strict=True))
        uses = map(rewritten.place_of_use, filterfalse(self.places.__contains__, offsets))
        if offsets and rewritten.implicit_names:
            asked = set(offsets)
            self.wanted.update((place, ~at) for place, at in rewritten.implicit_names.items() if at in asked)
        self.marks = sorted([*self.wanted, *(place for place in uses if place is not None)])
        self.locals: dict[str, list[tuple[int, int, Decl]]] = {}
        self.functions: list[tuple[int, int, Decl]] = []
        self.pinned: int | None = None
        """When set, the place whose locals are in scope, wherever the name stands."""
        self._seen: dict[tuple[int, str, str], int] = {}

    def wants(self, start: int, end: int) -> bool:
        marks = self.marks
        index = bisect_left(marks, start)
        return index < len(marks) and marks[index] < end

    @contextmanager
    def nested(self, start: int, end: int) -> Iterator[bool]:
        """Go one level deeper, to read between two places. Gives False if that is too deep."""
        has_room = self.depth < DEEPEST_NESTING
        if not has_room:
            self.unparsed.append((start, end))
        self.depth += 1
        try:
            yield has_room
        finally:
            self.depth -= 1

    def contain(self, error: Exception, start: int, end: int) -> None:
        """Note an unexpected exception in reading between two places."""
        line = contain(error)
        self.faults.append((*self.rewritten.span(max(start, 0), end), line))

    def fault_at(self, offset: int) -> str:
        return next((line for start, end, line in self.faults if start <= offset < end), "")

    def record(self, occurrence: Occurrence) -> None:
        """Keep an occurrence. A macro's argument can be seen in several roles, of which the most telling stays."""
        offset = occurrence.offset
        if offset >= 0:
            if occurrence.role in ("read", "address"):
                self.values[id(occurrence.reference)] = occurrence
            if self.found.setdefault(offset, occurrence) is not occurrence:
                self.found[offset] = _more_telling(self.found[offset], occurrence)
        elif occurrence.declares is None:
            key = (~offset, occurrence.name)
            occurrence = occurrence._replace(offset=~offset, is_implicit=True)
            self.implicit[key] = _more_telling(self.implicit.get(key), occurrence)

    def declare(
        self, place: int, name: str, kind: DeclKind, flags: int, parent: Decl | None, span: tuple[int, int]
    ) -> Decl:
        if self.rewritten.attributes and kind in ("function", "variable"):
            flags |= self._attribute_flags(*span)
        origin = self.rewritten.origin(max(place, 0))
        if origin < 0 and flags & QUALIFIED and place > 2:
            # The `Suite_Name_Test::TestBody` of every test stands where its own name is written.
            qualifier = self.rewritten.origin(place - len("x::"))
            origin = qualifier if qualifier < 0 else origin
        offset = origin if origin >= 0 else ~origin
        decl = Decl(self.path, name, kind, offset, flags | (MADE if origin < 0 else 0), parent)
        if flags & LOCAL:
            if kind in FUNCTIONS:
                decl.start, decl.end = self.rewritten.span(*span)
            if parent is not None and parent.kind in TAGS:
                parent.children.append(decl)
            return decl
        key = (offset, name, kind)
        if self.stored is None:
            twins = self._known.setdefault(key, [])
        else:
            twins = [each for each in self.stored.named(name) if each.offset == offset and each.kind == kind]
        turn = self._seen.get(key, 0)
        self._seen[key] = turn + 1
        if turn < len(twins):
            return twins[turn]
        twins.append(decl)
        decl.start, decl.end = self.rewritten.span(*span)
        decl.index = len(self.decls)
        self.decls.append(decl)
        return decl

    def _attribute_flags(self, start: int, end: int) -> int:
        """What the attributes in and just before a declaration say of it. An alias defines its name."""
        text, attributes = self.rewritten.text, self.rewritten.attributes
        while start > 0 and text[start - 1] in b" \t\n":
            start -= 1
        body = text.find(b"{", start, end)
        own = attributes[bisect_left(attributes, (start,)) : bisect_left(attributes, (end if body < 0 else body + 1,))]
        return sum({WEAK if word == b"@weak" else ALIAS | DEFINITION for _, word in own})

    def add_local(self, decl: Decl, start: int, end: int) -> None:
        others = self.locals.setdefault(decl.name, [])
        # Only `#if` arms declare a name twice in one block. A variable's children are its earlier variants.
        if decl.kind in ("local", "parameter"):
            decl.children.extend(
                other
                for _, until, other in others[-4:]
                if until == end and other.kind == decl.kind and other.offset != decl.offset
            )
        others.append((start, end, decl))

    def local(self, name: str, place: int, sort: str) -> Decl | None:
        """The local that a name means: any for `name`, else one that can be a `tag` or a `qualifier`."""
        best, best_start = None, -1
        place = place if self.pinned is None else self.pinned
        others = self.locals.get(name, ())
        for start, end, decl in reversed(others):
            if best is not None and len(others) > _MOST_COMPARED:
                break
            if not best_start < start <= place < end:
                continue
            if decl.kind in TAGS:
                fits = sort != "name" or not self.is_c
            else:
                fits = sort == "name" or (sort == "qualifier" and decl.kind in ("typedef", "namespace", "using"))
            if fits:
                best, best_start = decl, start
        return best

    def identifier(self, word: str, place: int) -> Identifier:
        return self.local(word, place, "name") or word

    def function_at(self, place: int) -> Decl | None:
        return next((decl for start, end, decl in reversed(self.functions) if start <= place < end), None)


def _more_telling(known: Occurrence | None, other: Occurrence) -> Occurrence:
    return other if known is None or _weight(other) > _weight(known) else known


def _weight(occurrence: Occurrence) -> tuple[int, bool]:
    is_stored = occurrence.sink is not None and occurrence.sink[0] in ("member", "slot", "after", "index")
    return _ROLE_WEIGHT.get(occurrence.role, 0), is_stored
