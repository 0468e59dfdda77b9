"""The plain records that every layer shares.

Paths are relative to the root, with `/`. Lines and columns start at 1, and columns count UTF-8 bytes.
Text holds bytes that are not UTF-8 as lone surrogates (`surrogateescape`).
"""

from collections.abc import Hashable
from typing import Literal, NamedTuple

Role = Literal["definition", "declaration", "call", "write", "address", "read", "type", "use", "text", "mutate"]
Kind = Literal[
    "namespace", "class", "struct", "union", "enum", "enumerator", "typedef", "concept",
    "function", "method", "constructor", "destructor", "field", "variable", "parameter", "local",
    "label", "macro", "file", "unknown",
]  # fmt: skip
ChangeKind = Literal["added", "removed", "signature", "body", ""]
Effect = Literal["", "changes", "may change", "may call"]
Look = Literal["reference", "definition", "ambiguous", "unknown"]
Phase = Literal["discover", "scan", "extract", "resolve", "export", "search"]
Relation = Literal["callers", "callees", "bases", "derived", "includes", "includers"]

FUNCTION_KINDS = frozenset({"function", "method", "constructor", "destructor"})
CLASS_KINDS = frozenset({"class", "struct", "union"})
LOCAL_KINDS = frozenset({"parameter", "local", "label"})
HOLDER_KINDS = frozenset({"field", "variable", "parameter", "local"})
"""The kinds of symbol that may hold a function."""
DECLARING_ROLES = frozenset({"definition", "declaration"})
VALUE_ROLES = frozenset({"address", "read", "mutate", "use"})
"""The roles in which a function or a pointer may be handed on."""

LAMBDA = "(lambda)"
"""The name of every lambda. It is a function whose place is its `[`."""

Site = tuple[str, int, str]
"""One declaration: its path, the byte offset of its name, and the name."""


class XnavError(Exception):
    """A fault that the user can act on. Its message is one line that names the cause."""


class QueryError(XnavError):
    """A search query or a regular expression that cannot be used."""

    def __init__(self, reason: str, position: int) -> None:
        super().__init__(f"bad query at column {position + 1}: {reason}")
        self.reason = reason
        self.position = position
        """The index in the query of the character at fault."""


class Cancelled(Exception):
    """The caller no longer wants the answer. Any of the Navigator's callbacks may raise it."""


class Location(NamedTuple):
    path: str
    line: int = 1
    column: int = 1


class Row(NamedTuple):
    """One line of any answer."""

    path: str
    line: int
    column: int
    name: str
    symbol: str
    """The qualified name of what the row refers to."""
    kind: Kind
    role: Role
    exact: bool
    scope: str
    """The qualified name of the enclosing function, class or namespace."""
    text: str
    """The whole source line, without its line end."""
    function: Location | None = None
    """Where the enclosing function's name stands. When set, `scope` names that function."""
    doubt: str = ""
    """Why a row is only possible."""
    condition: str = ""
    """The `#if` condition that a definition or declaration stands under."""
    implicit: bool = False
    """Whether this is a use that does not spell its symbol. The row then stands at the token that causes it."""
    active: bool = True
    """False in an `#if` arm that the build leaves out."""
    depth: int = 0
    """In a walk of a graph, how many steps the row is from the start. 0 in any other answer."""
    change: ChangeKind = ""
    """In a list of the symbols that a change touches, what happened to this one."""
    commit: str = ""
    """In a symbol's history, the whole hash of a commit. The row's place and the next three fields are of that time."""
    date: str = ""
    author: str = ""
    subject: str = ""
    message: str = ""
    """In a walk of a log, what the log says of this place. For a function in a pointer, where it is stored."""
    heading: str = ""
    """What it says of the stack that holds this frame, such as `freed by thread T0 here:`."""
    effect: Effect = ""
    """What the expression around a name does to its object, through a part, an element or its address."""
    continuation: str = ""
    """For a call whose brackets do not close on its line, the rest of it on one line."""

    @property
    def location(self) -> Location:
        return Location(self.path, self.line, self.column)


class Symbol(NamedTuple):
    """One entity of the program. It holds until a file changes; `location` finds it again."""

    name: str
    qualified: str
    kind: Kind
    location: Location
    """Its best definition, else its first declaration."""
    sites: tuple[Site, ...]
    """All its definitions and declarations, best first. A name from outside the tree has none."""
    doubt: str = ""
    """Why the name that was asked about may mean something else. Empty when it is certain."""
    id: int = 0
    """The same wherever the symbol was found, and after edits that leave its declarations in their files and order.
    It is 0 for a name from outside the tree."""


class Name(NamedTuple):
    """A name in a file, and how the source pane draws it."""

    line: int
    column: int
    name: str
    look: Look


class Entry(NamedTuple):
    """A declaration in a file's outline."""

    row: Row
    depth: int
    first_line: int
    last_line: int
    detail: str = ""
    """A function's parameters, or a variable's type."""
    start: int = 0
    end: int = 0
    """The byte offsets between which its whole statement stands, in the file's text."""
    is_file_local: bool = False
    """Whether it is `static` or in an anonymous namespace, so that no other file can name it."""


class Info(NamedTuple):
    """What there is to know about a symbol without going to it."""

    row: Row
    signature: str
    type: str
    doc: str
    body: str
    """A macro's replacement text."""
    value: int | None = None
    """An enumerator's, where it is certain."""
    annotations: tuple[str, ...] = ()
    """Attributes and annotating macros, such as `GUARDED_BY(mutex_)`."""
    doc_from: str = ""
    """The base method whose comment `doc` is, if this one has none."""


class Definition(NamedTuple):
    """The whole text of a definition, with the comment above it."""

    row: Row
    first_line: int
    end_line: int
    source: str


class Branch(NamedTuple):
    """A node that a walk of a graph has reached, with those that it leads to."""

    label: str
    """A qualified name, or a path."""
    key: Hashable
    """Equal for the branches that are one node, and different for overloads."""
    rows: list[Row]
    """The calls, classes or `#include` lines that link it to its parent. The root has none."""
    children: "list[Branch]"
    is_repeat: bool = False
    """Whether the walk had reached the node before. Only the first of its branches has children."""
    notes: list[str] = []  # noqa: RUF012
    """Why a function with no callers is no root: it may be called where xnav cannot follow."""

    @property
    def is_exact(self) -> bool:
        return not self.rows or any(row.exact for row in self.rows)


class Match(NamedTuple):
    """A declaration that was found by its name alone. `Navigator.locate` gives its place."""

    qualified: str
    kind: Kind
    path: str
    offset: int
    is_definition: bool = True


class BuildOptions(NamedTuple):
    """What chooses a build. Each path starts at the root, or is absolute."""

    path: str = ""
    """A `compile_commands.json`, a `compile_flags.txt`, a Kconfig `.config`, a folder that holds one, or `none`."""
    defines: tuple[str, ...] = ()
    """As after `-D`: `NAME` or `NAME=VALUE`."""
    undefines: tuple[str, ...] = ()
    include_folders: tuple[str, ...] = ()
    prefer: tuple[str, ...] = ()
    """Of parallel folders, such as `arch/*`, these."""
    with_folders: tuple[str, ...] = ()
    """These are indexed too, as part of the same program."""


class BuildStatus(NamedTuple):
    """The build in force."""

    label: str
    """A few words, for a status line."""
    kind: str
    """`compile_commands` or `compile_flags`, `kconfig`, two of those joined by `and`, or `none`."""
    path: str
    origin: str
    """Why it is this one."""
    platform: str
    options: BuildOptions
    """Those of all places together."""
    problem: str
    """Why a build that was named or found is not used."""
    arguments: tuple[tuple[str, tuple[str, ...]], ...]
    """Each place that holds options, weakest first, with them as they are written on a command line."""


class BuildChoice(NamedTuple):
    """A build or a platform to switch to."""

    label: str
    options: BuildOptions
    """Only the build or the folder that is chosen."""
    is_in_force: bool


class Progress(NamedTuple):
    phase: Phase
    done: int
    total: int
    activity: str = ""
    """For a search, what it is doing."""


class Skipped(NamedTuple):
    path: str
    reason: str


class Status(NamedTuple):
    root: str
    index: str  # type: ignore[assignment]
    files: int
    extracted: int
    declarations: int
    index_bytes: int
    skipped: tuple[Skipped, ...]
