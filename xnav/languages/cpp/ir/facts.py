"""One file's declarations, and how they are packed for the index.

Types and expressions are kept as written, as nested tuples whose first item says what they are. They name nothing
outside their file, so they stay true whatever happens to other files.

    ("name", parts)  ("tag", parts)      `a::b<T>`, `struct a`; a part is (name, template arguments or None).
                                         The first name may be "" for `::a`, a local `Decl`, or a `decltype`.
    ("prim", text)  ("auto",)  ("decltype", E)  ("here", index)  a class or enum defined in place
    ("ptr" | "ref" | "rref" | "array" | "const" | "pack", T)  ("fn", result, parameter types)  ("value", text)
    ("constant", E)                      a template argument that is an expression

    ("this",)  ("typed", T)  ("zero",)  ("member", E, through `->`, name)  ("call", E, arguments)  ("list", items)
    ("index", E, E)  ("unary", operator, E)  ("binary", operator, E, E)  ("either", E, E)
    ("unary", "x++", E)  the postfix form    ("lambda", E, n)  its result, and how many arguments it takes
    ("element", E)  of a range    ("slot", E, n)  an aggregate's nth part    ("unknown",)
    ("after", E, name, n)  an aggregate's nth part after the named one
    ("argument", E, n)  a callee's nth parameter    ("result",)  the enclosing function's

A file is found through its terms: a name declared in a namespace, `MEMBER + name` for one declared in a class or
defined out of line, `BASE + name` for a name in a base list or an alias, and `USING` if it has using-directives.
`OPENS + name` says that all it does with a name is to open the global namespace called that.
"""

import marshal
import re
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from xnav.model import Kind, Site

Expr = tuple[Any, ...]
UNKNOWN: Expr = ("unknown",)

Key = TypeVar("Key")

SCANS_BEFORE_TABLE = 12
"""Most files are asked for a name or two, and a table of their names costs about this many scans."""

MEMBER, BASE, USING, OPENS = "0", "1", "2using", "3"

PUBLIC_KINDS: tuple[Kind, ...] = (
    "namespace", "class", "struct", "union", "enum", "enumerator", "typedef", "concept",
    "function", "method", "constructor", "destructor", "field", "variable", "macro",
)  # fmt: skip
KINDS = (*PUBLIC_KINDS, "using", "directive", "statement")
CLASSES = frozenset({"class", "struct", "union"})
TAGS = CLASSES | {"enum"}
FUNCTIONS = frozenset({"function", "method", "constructor", "destructor"})

DEFINITION = 1
STATIC = 2
VIRTUAL = 4
CONST = 8
OPEN = 16
"""Its members are found in the scope around it: an inline namespace, a plain enum, an anonymous union."""
FRIEND = 32
MADE = 64
"""A macro made the name, so the file does not spell it."""
TAKES_ARGUMENTS = 128
"""A function-like macro, or a function with `...`."""
EXPLICIT = 256
TRAILING = 512
"""The result type is written after the parameters."""
QUALIFIED = 1024
LOCAL = 2048
C_LINKAGE = 4096
RVALUE = 8192
HOISTED = 16384
"""A tag or enumerator written inside a C struct, which C places at file scope."""
SPECIALISED = 32768
MUTABLE = 65536


class Detail(NamedTuple):
    type: Expr = UNKNOWN
    """A variable's type, a function's result, or what an alias or using-declaration names."""
    parameters: tuple[tuple[Expr, bool], ...] = ()
    """Each parameter's type, and whether it has a default."""
    template: tuple[tuple[str, int, str, Expr | None], ...] = ()
    """Each template parameter's name, offset, sort ("type", "value" or "pack") and default."""
    qualifier: tuple[Any, ...] = ()
    bases: tuple[Expr, ...] = ()
    value: Expr | None = None
    specialises: tuple[Expr, ...] | None = None


NO_DETAIL = Detail()


class Decl:
    """One declaration. `parent` is what encloses it in the text; `start` and `end` span its whole statement."""

    __slots__ = (
        "_children",
        "_detail",
        "end",
        "facts",
        "flags",
        "index",
        "kind",
        "memo",
        "name",
        "offset",
        "parent",
        "path",
        "start",
    )

    def __init__(self, path: str, name: str, kind: str, offset: int, flags: int, parent: "Decl | None") -> None:
        self.path, self.name, self.kind, self.offset, self.flags, self.parent = path, name, kind, offset, flags, parent
        self.start = self.end = offset
        self.facts: Facts | None = None
        self.index = -1
        self._detail: Detail | bytes | Callable[[], Detail] = NO_DETAIL
        self._children: list[Decl] | None = None
        self.memo: Any = None
        """For the resolver, which forgets it along with this object."""

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name} {self.path}@{self.offset}>"

    @property
    def detail(self) -> Detail:
        detail = self._detail
        if isinstance(detail, Detail):
            return detail
        self._detail = NO_DETAIL
        self._detail = found = Detail(*marshal.loads(detail)) if isinstance(detail, bytes) else detail()
        return found

    def describe(self, detail: Detail | Callable[[], Detail]) -> None:
        if self.facts is None:
            self._detail = detail

    @property
    def children(self) -> list["Decl"]:
        if self._children is None:
            self._children = self.facts.children(self.index) if self.facts else []
        return self._children

    @property
    def site(self) -> Site:
        return self.path, self.offset, self.name

    @property
    def written_at(self) -> tuple[str, int]:
        """The file and offset of the name, which an included fragment may hold."""
        return (
            self.facts.written_at(self.facts.listed.get(self.index, self.offset))
            if self.facts
            else (self.path, self.offset)
        )


class Macros(NamedTuple):
    """A file's `#define`s in columns, since a generated header has hundreds of thousands."""

    names: list[str]
    offsets: list[int]
    ends: list[int]
    flags: list[int]
    undefs: dict[str, list[int]]


def pack(
    is_c: bool,
    decls: Sequence[Decl],
    macros: Macros,
    conditions: list[tuple[int, int, str]],
    fragments: list[tuple[int, str]],
    local_classes: list[tuple[int, list[str]]],
    listed: dict[int, int],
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
    details = (b"" if decl.detail is NO_DETAIL else marshal.dumps(tuple(decl.detail), 2) for decl in decls)
    record = (
        is_c,
        "\n".join([decl.name for decl in decls] + macros.names),
        bytes([number[decl.kind] for decl in decls] + [number["macro"]] * len(macros.names)),
        [array("i", column).tobytes() for column in columns],
        [shared.setdefault(detail, detail) for detail in details],
        {decl.index: spell_parts(decl.detail.qualifier) for decl in decls if decl.flags & QUALIFIED},
        macros.undefs,
        conditions,
        fragments,
        local_classes,
        listed,
    )
    return zlib.compress(marshal.dumps(record), 1)


def term(name: str) -> str:
    """The one word under which a name is filed: an operator's or destructor's has other characters."""
    if name.isidentifier():
        return name
    return "".join(each if each.isalnum() or each == "_" else f"_{ord(each):x}" for each in name)


def is_member(decl: Decl) -> bool:
    """Whether a declaration is filed under `MEMBER`: it is qualified, or a namespace does not hold it."""
    while not decl.flags & QUALIFIED:
        parent = decl.parent
        if parent is None or parent.kind == "namespace" or decl.flags & (FRIEND | HOISTED):
            return False
        if not parent.flags & OPEN:
            break
        decl = parent
    return True


def is_deduced(written: Expr) -> bool:
    while written[0] in ("const", "ref", "rref", "ptr"):
        written = written[1]
    return written == ("auto",)


def names_in(written: Expr) -> Iterator[str]:
    """The names that a type is made of, with those in its template arguments."""
    if written[0] in ("name", "tag"):
        for name, arguments in written[1]:
            if name and isinstance(name, str):
                yield term(name)
            for argument in arguments or ():
                yield from names_in(argument)
    elif written[0] in ("const", "pack"):
        yield from names_in(written[1])


def default_bases(template: Decl) -> list[str]:
    """The names in the defaults of those parameters that a class template derives from."""
    detail = template.detail
    defaults = (default for name, _, _, default in detail.template if ("name", ((name, None),)) in detail.bases)
    return [name for default in defaults if default for name in names_in(default)]


def spell_parts(parts: Sequence[Any]) -> str:
    return "::".join(name for name, _ in parts if name and isinstance(name, str))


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
        self.undefs: dict[str, list[int]] = record[6]
        self._conditions: list[tuple[int, int, str]] = record[7]
        self.fragments: list[tuple[int, str]] = record[8]
        self.local_classes: list[tuple[int, list[str]]] = record[9]
        """For each class with bases inside a function: the offset of its name, and the words in its base list."""
        self.listed: dict[int, int] = record[10]
        """For each declaration made from an entry in a list macro, by index: the offset of that entry's name."""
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

    def of_kind(self, *kinds: str) -> list[Decl]:
        numbers = re.escape(bytes(map(KINDS.index, kinds)))
        return [self.decl(match.start()) for match in re.finditer(b"[" + numbers + b"]", self._kinds)]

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

    def macro_spans(self) -> Iterator[tuple[str, int, int]]:
        first = len(self._starts)
        return zip(self._name_list[first:], self._offsets[first:], self._ends[first:], strict=True)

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
