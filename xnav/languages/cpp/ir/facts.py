"""One file's declarations, and how they are packed for the index."""

import marshal
import re
import sys
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from xnav.languages.cpp.ir.declarations import (
    DEFINITION,
    FRIEND,
    HOISTED,
    NO_DETAIL,
    OPEN,
    PUBLIC_KINDS,
    QUALIFIED,
    TAGS,
    Decl,
    DeclKind,
)
from xnav.languages.cpp.ir.macro_history import Undefinition
from xnav.languages.cpp.ir.written import words_of
from xnav.model import Kind

Key = TypeVar("Key")

SCANS_BEFORE_TABLE = 12
"""Most files are asked for a name or two, and a table of their names costs about this many scans."""

KINDS: tuple[DeclKind, ...] = (*PUBLIC_KINDS, "using", "directive", "statement", "guide")
"""A kind is stored as its position here."""


class Macros(NamedTuple):
    """A file's `#define`s in columns, since a generated header has hundreds of thousands."""

    names: list[str]
    offsets: list[int]
    ends: list[int]
    flags: list[int]
    undefs: dict[str, list[Undefinition]]


Patch = tuple[int, bytes]
"""An offset, and the bytes that overwrite those there."""


class Repairs(NamedTuple):
    """What makes a half-typed file fit to parse."""

    text: Sequence[Patch] = ()
    code: Sequence[Patch] = ()
    """These apply once comments, literals and directives are blanked."""


NO_REPAIRS = Repairs()


def pack(
    is_c: bool,
    decls: Sequence[Decl],
    macros: Macros,
    conditions: list[tuple[int, int, str]],
    fragments: list[tuple[int, str]],
    local_classes: list[tuple[int, list[str]]],
    listed: dict[int, int],
    repairs: Repairs = NO_REPAIRS,
) -> bytes:
    number = {kind: index for index, kind in enumerate(KINDS)}
    columns = (
        [decl.flags for decl in decls] + macros.flags,
        [decl.offset for decl in decls] + macros.offsets,
        [decl.end for decl in decls] + macros.ends,
        [decl.start for decl in decls],
        [decl.parent.index if decl.parent else -1 for decl in decls],
    )
    shared: dict[bytes, bytes] = {}
    details = (b"" if decl.detail is NO_DETAIL else decl.detail.packed() for decl in decls)
    record = (
        is_c,
        "\n".join([decl.name for decl in decls] + macros.names),
        bytes([number[decl.kind] for decl in decls] + [number["macro"]] * len(macros.names)),
        [array("i", column).tobytes() for column in columns],
        [shared.setdefault(detail, detail) for detail in details],
        {decl.index: "::".join(words_of(decl.detail.qualifier)) for decl in decls if decl.flags & QUALIFIED},
        {name: [*map(tuple, each)] for name, each in macros.undefs.items()},
        conditions,
        fragments,
        local_classes,
        listed,
        [list(patches) for patches in repairs],
    )
    return zlib.compress(marshal.dumps(record), 1)


class Facts:
    """A file's packed declarations. Each becomes an object only when it is asked for."""

    def __init__(self, path: str, packed: bytes) -> None:
        self.path = path
        record = marshal.loads(zlib.decompress(packed))
        self.is_c: bool = record[0]
        self._names: str = record[1]
        self._kinds: bytes = record[2]
        self._flags, self._offsets, self._ends, self._starts, self._parents = (array("i", each) for each in record[3])
        self._details: list[bytes] = record[4]
        self._qualifiers: dict[int, str] = record[5]
        self.undefs = {name: [*map(Undefinition._make, each)] for name, each in record[6].items()}
        self._conditions: list[tuple[int, int, str]] = record[7]
        self.fragments: list[tuple[int, str]] = record[8]
        self.local_classes: list[tuple[int, list[str]]] = record[9]
        """For each class with bases inside a function: the offset of its name, and the words in its base list."""
        self.listed: dict[int, int] = record[10]
        """For each declaration made from an entry in a list macro, by index: the offset of that entry's name."""
        self.repairs = Repairs(*record[11])
        self._decls: dict[int, Decl] = {}
        self._named: dict[str, list[Decl]] = {}

    @property
    def count(self) -> int:
        return len(self._kinds)

    @property
    def names(self) -> list[str]:
        return self._names.split("\n") if self._kinds else []

    def decl(self, index: int) -> Decl:
        if decl := self._decls.get(index):
            return decl
        is_macro = index >= len(self._starts)
        parent = self.decl(self._parents[index]) if not is_macro and self._parents[index] >= 0 else None
        kind = KINDS[self._kinds[index]]
        decl = Decl(self.path, self._name_list[index], kind, self._offsets[index], self._flags[index], parent)
        decl.facts, decl.index, decl.end = self, index, self._ends[index]
        if not is_macro:
            decl.start = self._starts[index]
            decl._detail = self._details[index] or NO_DETAIL
        self._decls[index] = decl
        return decl

    def named(self, name: str) -> list[Decl]:
        found = self._named.get(name)
        if found is None and len(self._named) > SCANS_BEFORE_TABLE:
            found = self._named[name] = [self.decl(index) for index in self._by_name.get(name, ())]
        if found is None:
            found = self._named[name] = []
            names, index = self._name_list, -1
            for _ in range(names.count(name)):
                index = names.index(name, index + 1)
                found.append(self.decl(index))
        return found

    def of_kind(self, *kinds: DeclKind) -> list[Decl]:
        numbers = re.escape(bytes(map(KINDS.index, kinds)))
        return [self.decl(match.start()) for match in re.finditer(b"[" + numbers + b"]", self._kinds)]

    def mentioning(self, word: str) -> list[Decl]:
        """The declarations whose types, bases or stored values may hold a word. A longer word may be taken for it."""
        spelled = word.encode("utf-8", "surrogatepass")
        return [self.decl(index) for index, detail in enumerate(self._details) if spelled in detail]

    def children(self, parent: int) -> list[Decl]:
        return [self.decl(index) for index in self._children.get(parent, ())]

    def at(self, offset: int) -> list[Decl]:
        """The declarations whose name stands at an offset."""
        return [self.decl(index) for index in self._by_offset.get(offset, ())]

    def around(self, offset: int) -> Decl | None:
        """The innermost declaration whose statement holds an offset."""
        starts, order = self._by_start
        position = bisect_right(starts, offset) - 1
        index = order[position] if position >= 0 else -1
        while index >= 0 and self._ends[index] <= offset:
            index = self._parents[index]
        return self.decl(index) if index >= 0 else None

    def end_of_run(self, offset: int) -> int:
        """The offsets from this one up to the one returned have the same declaration and `#if` arms around them."""
        return self._boundaries[bisect_right(self._boundaries, offset)]

    def arms_at(self, offset: int) -> list[tuple[int, int, str]]:
        """The span and condition of each `#if` arm around an offset, outermost first."""
        arms = []
        index = bisect_right(self._conditions, offset, key=lambda arm: arm[0]) - 1
        while index >= 0:
            if offset < self._conditions[index][1]:
                arms.append(self._conditions[index])
            index = self._outer_arms[index]
        return arms[::-1]

    def code_before(self, offset: int) -> int:
        """A nearby earlier offset that is known to be outside comments, literals and directives."""
        starts, order = self._by_start
        position = bisect_right(starts, offset) - 1
        if position < 0:
            return 0
        end = self._ends[order[position]]
        return end if end <= offset else starts[position]

    def written_at(self, offset: int) -> tuple[str, int]:
        for base, path in reversed(self.fragments):
            if offset >= base:
                return path, offset - base
        return self.path, offset

    @property
    def macros(self) -> Macros:
        first = len(self._starts)
        columns = (each[first:].tolist() for each in (self._offsets, self._ends, self._flags))
        return Macros(self._name_list[first:], next(columns), next(columns), next(columns), self.undefs)

    def macro_spans(self) -> Iterator[tuple[str, int, int]]:
        return zip(*self.macros[:3], strict=True)

    def catalogue(self) -> Iterator[tuple[str, str, Kind, bool, int]]:
        """Each named declaration's scope as written, name, kind, whether it is a definition, and offset."""
        inner: dict[int, str] = {}
        parents, count = self._parents, len(self._parents)
        for index, (name, number, flags) in enumerate(zip(self.names, self._kinds, self._flags, strict=True)):
            if number >= len(PUBLIC_KINDS) or (flags & FRIEND and not flags & DEFINITION):
                continue
            kind = PUBLIC_KINDS[number]
            scope = inner.get(parents[index], "") if index < count and not flags & HOISTED else ""
            if flags & FRIEND:
                scope = scope.rpartition("::")[0]
            elif flags & QUALIFIED:
                scope = _join(scope, self._qualifiers[index])
                kind = "method" if kind == "function" else kind
            if kind in TAGS or kind == "namespace":
                inner[index] = scope if kind == "enum" and flags & OPEN else _join(scope, name)
            if name:
                yield scope, name, kind, bool(flags & DEFINITION), self._offsets[index]

    @cached_property
    def _name_list(self) -> list[str]:
        return self.names

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return _positions(self._name_list)

    @cached_property
    def _outer_arms(self) -> list[int]:
        outer: list[int] = []
        for start, _, _ in self._conditions:
            index = len(outer) - 1
            while index >= 0 and self._conditions[index][1] <= start:
                index = outer[index]
            outer.append(index)
        return outer

    @cached_property
    def _boundaries(self) -> list[int]:
        ends, of_arms = self._ends[: len(self._starts)], (at for arm in self._conditions for at in arm[:2])
        return sorted({*self._starts, *ends, *of_arms, sys.maxsize})

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        return _positions(self._parents)

    @cached_property
    def _by_offset(self) -> dict[int, list[int]]:
        found = _positions(self._offsets)
        for index, offset in self.listed.items():
            found.setdefault(offset, []).append(index)
        return found

    @cached_property
    def _by_start(self) -> tuple[list[int], list[int]]:
        order = sorted(range(len(self._starts)), key=self._starts.__getitem__)
        return sorted(self._starts), order


def _join(outer: str, inner: str) -> str:
    return f"{outer}::{inner}" if outer and inner else outer or inner


def _positions(values: Sequence[Key]) -> dict[Key, list[int]]:
    found: dict[Key, list[int]] = {}
    for index, value in enumerate(values):
        found.setdefault(value, []).append(index)
    return found
