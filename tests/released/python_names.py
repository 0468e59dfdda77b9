"""The public Python names of the first release, without their types. Never edit this file to make a test pass."""

from typing import Literal, NamedTuple

Role = Literal["definition", "declaration", "call", "write", "address", "read", "type", "use", "text"]
Kind = Literal[
    "namespace",
    "class",
    "struct",
    "union",
    "enum",
    "enumerator",
    "typedef",
    "concept",
    "function",
    "method",
    "constructor",
    "destructor",
    "field",
    "variable",
    "parameter",
    "local",
    "label",
    "macro",
    "file",
    "unknown",
]
Look = Literal["reference", "definition", "ambiguous", "unknown"]
Site = tuple[str, int, str]


class XnavError(Exception): ...


class Cancelled(Exception): ...


class Location(NamedTuple):
    path: object
    line: object = 1
    column: object = 1


class Row(NamedTuple):
    path: object
    line: object
    column: object
    name: object
    symbol: object
    kind: object
    role: object
    exact: object
    scope: object
    text: object
    function: object = None
    doubt: object = ""
    condition: object = ""

    @property
    def location(self): ...


class Symbol(NamedTuple):
    name: object
    qualified: object
    kind: object
    location: object
    sites: object
    doubt: object = ""


class Name(NamedTuple):
    line: object
    column: object
    name: object
    look: object


class Entry(NamedTuple):
    row: object
    depth: object
    first_line: object
    last_line: object
    detail: object = ""


class Info(NamedTuple):
    row: object
    signature: object
    type: object
    doc: object
    body: object


class Progress(NamedTuple):
    phase: object
    done: object
    total: object


class Skipped(NamedTuple):
    path: object
    reason: object


class Status(NamedTuple):
    root: object
    index: object
    files: object
    extracted: object
    declarations: object
    index_bytes: object
    skipped: object


class Navigator:
    root: object
    index: object
    has_more_matches: object

    def __init__(self, root, *, jobs=None, on_progress=None, on_notice=None, interactive=False): ...
    def bases(self, symbol, direct=False): ...
    def call_path(self, source, target, *, exact=False): ...
    def callee(self, row): ...
    def callees(self, symbol, *, reach=True): ...
    def caller(self, row): ...
    def callers(self, symbol): ...
    def close(self): ...
    def complete_name(self, prefix, limit): ...
    def complete_query(self, text, cursor): ...
    def declarations(self, symbol): ...
    def definitions(self, symbol): ...
    def derived(self, symbol, direct=False): ...
    def each_definition(self, symbol): ...
    def expect_searches(self, path, names): ...
    def find(self, target): ...
    def grep(self, expression, ignore_case=False): ...
    def include_at(self, location): ...
    def includers(self, path): ...
    def includes(self, path): ...
    def info(self, symbol): ...
    def is_cpp(self, path): ...
    def is_referenced(self, symbol): ...
    def lines(self, path): ...
    def load_catalogue(self): ...
    def locate(self, match): ...
    def match_rows(self, matches): ...
    def match_symbols(self, pattern, limit=100, wait=False): ...
    def members(self, scope): ...
    def names(self, path, first_line, last_line): ...
    def outline(self, path): ...
    def overridden(self, symbol): ...
    def overrides(self, symbol): ...
    def read_ahead(self): ...
    def references(self, symbol, paths=None, *, near=""): ...
    def refresh(self): ...
    def row_at(self, location): ...
    def rows_in(self, path, first_line=1, last_line=None, names=None): ...
    def scope_at(self, location): ...
    def search(self, query): ...
    def site_location(self, site): ...
    def symbols_at(self, location): ...
    def text_row(self, path, line, column, name): ...
    def unused(self, paths=()): ...
