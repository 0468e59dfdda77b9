"""One declaration: its kind, its flags, and the types that it writes."""

import marshal
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from xnav.languages.cpp.ir.written import UNKNOWN, Expr, QualifiedName, WrittenType
from xnav.model import Kind, Site

if TYPE_CHECKING:
    from xnav.languages.cpp.ir.facts import Facts

DeclKind = Literal[Kind, "using", "directive", "guide", "statement", "template_head", "lambda"]
"""Besides the kinds that users see: a using-declaration, a using-directive, a deduction guide, a statement outside any
function that declares nothing, and the scopes of a template's parameters and of a lambda."""

PUBLIC_KINDS: tuple[Kind, ...] = (
    "namespace", "class", "struct", "union", "enum", "enumerator", "typedef", "concept",
    "function", "method", "constructor", "destructor", "field", "variable", "macro",
)  # fmt: skip
"""The kinds of the stored declarations that are symbols."""
CLASSES: frozenset[DeclKind] = frozenset({"class", "struct", "union"})
TAGS: frozenset[DeclKind] = CLASSES | {"enum"}
FUNCTIONS: frozenset[DeclKind] = frozenset({"function", "method", "constructor", "destructor"})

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
RVALUE_ONLY = 8192
"""A method that is qualified with `&&`."""
HOISTED = 16384
"""A tag or enumerator written inside a C struct, which C places at file scope."""
SPECIALISED = 32768
MUTABLE = 65536
INITIALISED = 1 << 17
"""A field with a first value of its own."""
WEAK = 1 << 20
"""The linker prefers any other definition."""
ALIAS = 1 << 21
"""An attribute defines it as another name for a function or variable."""
FOREIGN = 1 << 23
"""It is written in another language than C or C++."""
UNTYPED = 1 << 24
"""The assembler's or the linker's. It has only a name, so it links with any function or variable of that name."""
CONFIGURED = 1 << 25
"""A macro that configuring the build defines or leaves out. It needs no `#include` that the tree could show."""
GENERATED = 1 << 26
"""A generator may make a name of C from it, in a file that the tree lacks."""


class Parameter(NamedTuple):
    type: WrittenType
    has_default: bool


class TemplateParameter(NamedTuple):
    name: str
    offset: int
    sort: Literal["type", "value", "pack"]
    default: WrittenType | None
    type: WrittenType | None = None
    """A value parameter's type."""


class Detail(NamedTuple):
    type: WrittenType = UNKNOWN
    """A variable's type, a function's result, or what an alias or using-declaration names."""
    parameters: tuple[Parameter, ...] = ()
    template: tuple[TemplateParameter, ...] = ()
    qualifier: QualifiedName = ()
    """The `a::b` of a declaration of `a::b::c`."""
    bases: tuple[WrittenType, ...] = ()
    value: Expr | None = None
    """A variable's first value, where its type or a template argument may depend on that.

    For a lambda's scope, the list of the variables of which it has `const` copies, or `!` and the list of all others.
    """
    specialises: tuple[WrittenType, ...] | None = None
    """The template arguments after the name of a specialisation."""
    constraint: Expr | None = None
    """What follows `requires`."""

    def packed(self) -> bytes:
        written, parameters, template, *rest = self
        plain: list[Any] = [written, [*map(tuple, parameters)], [*map(tuple, template)], *rest]
        # Unlike the later formats, this one always gives equal values equal bytes.
        return marshal.dumps(plain, 2)

    @staticmethod
    def unpacked(packed: bytes) -> "Detail":
        written, parameters, template, *rest = marshal.loads(packed)
        parameters = tuple(map(Parameter._make, parameters)) if parameters else ()
        return Detail(written, parameters, tuple(map(TemplateParameter._make, template)) if template else (), *rest)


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
        "name",
        "offset",
        "parent",
        "path",
        "start",
        "template",
    )

    def __init__(self, path: str, name: str, kind: DeclKind, offset: int, flags: int, parent: "Decl | None") -> None:
        self.path, self.name, self.offset, self.flags, self.parent = path, name, offset, flags, parent
        self.kind: DeclKind = kind
        self.start = self.end = offset
        self.facts: Facts | None = None
        self.index = -1
        """Its position among the file's declarations, or among a template's parameters."""
        self._detail: Detail | bytes | Callable[[], Detail] = NO_DETAIL
        self._children: list[Decl] | None = None
        self.template: Decl | None = None
        """For a template head that stands apart, the declaration whose parameters it holds."""

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name} {self.path}@{self.offset}>"

    @property
    def detail(self) -> Detail:
        detail = self._detail
        if isinstance(detail, Detail):
            return detail
        self._detail = NO_DETAIL
        self._detail = found = Detail.unpacked(detail) if isinstance(detail, bytes) else detail()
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
    def declarator(self) -> "Decl | None":
        """For a class or an enum, the first that is declared after its closing brace."""
        later = map(self.facts.decl, range(self.index + 1, self.facts.count)) if self.facts else ()
        sibling = next((decl for decl in later if decl.parent is self.parent), None)
        return sibling if sibling and sibling.start == self.start else None

    @property
    def site(self) -> Site:
        return self.path, self.offset, self.name

    @property
    def written_at(self) -> tuple[str, int]:
        """The file and offset of the name, which an included fragment may hold."""
        if self.facts is None:
            return self.path, self.offset
        return self.facts.written_at(self.facts.listed.get(self.index, self.offset))


def guide_name(template: str) -> str:
    """What a class template's deduction guides are filed under, so that no lookup finds them."""
    return template + "<>"


def is_member(decl: Decl) -> bool:
    """Whether a declaration is qualified, or is not found by lookup in a namespace."""
    while not decl.flags & QUALIFIED:
        parent = decl.parent
        if parent is None or parent.kind == "namespace" or decl.flags & (FRIEND | HOISTED):
            return False
        if not parent.flags & OPEN:
            break
        decl = parent
    return True


def outermost_declaration(decl: Decl) -> Decl:
    """The outermost declaration that cannot be parsed apart from this one."""
    while (parent := decl.parent) and parent.kind in TAGS and (parent.kind == "enum" or parent.start == decl.start):
        decl = parent
    return decl
