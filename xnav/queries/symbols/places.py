"""Byte offsets and declarations turned into the user's terms: lines, columns and rows."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import DEFINITION, FUNCTIONS, LOCAL, TAGS, Decl
from xnav.languages.cpp.lexical import closing, to_bytes, to_text
from xnav.languages.cpp.preprocess.conditionals import conjoin
from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.languages.registry import language_of
from xnav.model import Effect, Kind, Location, Role, Row, XnavError
from xnav.workspace.text import line_starts

LONGEST_CONTINUATION = 400


class Scope(NamedTuple):
    """What encloses a place."""

    qualified: str
    function: Location | None
    """Where its name stands, if it is a function."""
    is_conditional: bool = False
    """Whether the place is in an `#if` arm."""


class Places:
    """Holds until a file changes."""

    def __init__(self, resolver: Resolver, marks_inactive: bool) -> None:
        self.resolver, self.context, self.marks_inactive = resolver, resolver.context, marks_inactive
        cache = self.context.recorder.cache
        self.line_starts = cache(lambda path: line_starts(self.context.text(path)), 64)
        self._last = ("", 0, 0, 1)
        """The path, start, end and number of the line that was last located."""
        self._local_methods = cache(self._find_local_methods)
        self._scope_in = cache(self._describe_scope)

    def location(self, path: str, offset: int) -> Location:
        # Rows come in order, so counting on from the last one is cheaper than a table of each file's lines.
        data = self.context.text(path)
        last_path, start, end, line = self._last
        if last_path != path:
            start, end, line = 0, -1, 1
        if not start <= offset <= end:
            line += data.count(b"\n", start, offset) - data.count(b"\n", offset, start)
            start, end = data.rfind(b"\n", 0, offset) + 1, data.find(b"\n", offset)
            self._last = (path, start, end if end >= 0 else len(data), line)
        return Location(path, line, offset - start + 1)

    def line_of(self, path: str, offset: int) -> int:
        return bisect_right(self.line_starts(path), offset)

    def offset(self, location: Location) -> int:
        path, line, column = location
        starts = self.line_starts(path)
        if self.context.has_changed(path):
            return 0
        if not 0 < line < len(starts):
            raise XnavError(f"{path} has no line {line}")
        if column < 1:
            raise XnavError("columns start at 1")
        return min(starts[line - 1] + column - 1, starts[line] - 1)

    def span(self, path: str, first_line: int, last_line: int | None) -> tuple[int, int]:
        starts = self.line_starts(path)
        last = len(starts) - 1
        return starts[min(max(first_line - 1, 0), last)], starts[
            last if last_line is None else max(0, min(last_line, last))
        ]

    def row(
        self,
        path: str,
        offset: int,
        name: str,
        symbol: str,
        kind: Kind,
        role: Role,
        doubt: str = "",
        effect: Effect = "",
    ) -> Row:
        return self.row_in(self.scope(path, offset), path, offset, name, symbol, kind, role, doubt, effect)

    def row_in(
        self,
        around: Scope,
        path: str,
        offset: int,
        name: str,
        symbol: str,
        kind: Kind,
        role: Role,
        doubt: str,
        effect: Effect = "",
    ) -> Row:
        scope, function, is_conditional = around
        _, line, column = self.location(path, offset)
        text = _line_text(self.context.text(path), *self._last[1:3])
        if self.context.has_changed(path):
            line, column, doubt = 1, 1, "the file changed while it was being read"
        return Row(
            path,
            line,
            column,
            self.as_written(path, offset, name),
            symbol,
            kind,
            role,
            not doubt,
            scope,
            text,
            function,
            doubt,
            active=not (is_conditional and self.marks_inactive and self.context.is_left_out(path, offset)),
            effect=effect,
            continuation=self._continuation(path, offset)
            if role == "call" and text.count("(") > text.count(")")
            else "",
        )

    def _continuation(self, path: str, offset: int) -> str:
        """What follows the line that was last located, up to the bracket that closes the call at an offset."""
        data, line_end = self.context.text(path), self._last[2]
        opening = data.find(b"(", offset, line_end)
        end = closing(data[opening : opening + LONGEST_CONTINUATION], 0) if opening >= 0 else 0
        rest = data[line_end : opening + (end if end >= 0 else LONGEST_CONTINUATION)] if end else b""
        return " ".join(to_text(rest.replace(b"\\\n", b" ")).split())

    def declaration_row(self, decl: Decl, doubt: str = "") -> Row:
        resolver = self.resolver
        role: Role = "definition" if resolver.is_definition(decl) else "declaration"
        path, offset = decl.written_at
        condition = self.condition(path, offset)
        if decl.flags & LOCAL:
            scope = self.scope(path, offset)
        else:
            scope = Scope("" if decl.kind == "macro" else "::".join(resolver.home_of(decl)), None, bool(condition))
        name, kind = resolver.qualified_name(decl), resolver.kind_of(decl)
        row = self.row_in(scope, path, offset, decl.name, name, kind, role, doubt)
        return row._replace(condition=condition) if condition else row

    def declaration_rows(self, decls: Iterable[Decl]) -> list[Row]:
        rows = dict.fromkeys(map(self.declaration_row, decls))
        return [row for row in rows if not self.context.has_changed(row.path)]

    def condition(self, path: str, offset: int) -> str:
        stored = self.context.facts(path)
        return conjoin([text for _, _, text in stored.arms_at(offset) if text]) if stored else ""

    def scope(self, path: str, offset: int) -> Scope:
        """The enclosing function, class or namespace."""
        return Scope(*self._enclosing(path, offset), self.context.is_conditional(path, offset))

    def end_of_scope(self, path: str, offset: int) -> int:
        """Up to the offset that is returned, `scope` stays as it is at this one."""
        stored = self.context.facts(path)
        around = stored.around(offset) if stored else None
        if stored is None or (around and around.kind in FUNCTIONS and self._local_methods(around)):
            return offset
        return stored.end_of_run(offset)

    def _enclosing(self, path: str, offset: int) -> tuple[str, Location | None]:
        stored = self.context.facts(path)
        decl = None if stored is None else stored.around(offset)
        if decl is None:
            return "", None
        if decl.kind in FUNCTIONS and offset > decl.offset:
            methods = reversed(self._local_methods(decl))
            decl = next((method for method in methods if method.offset < offset < method.end), decl)
        return self._scope_in(decl)

    def _describe_scope(self, decl: Decl) -> tuple[str, Location | None]:
        if decl.kind in FUNCTIONS and decl.flags & DEFINITION and decl.name:
            return self.resolver.qualified_name(decl), self.location(*decl.written_at)
        if decl.kind in TAGS or decl.kind == "namespace":
            return self.resolver.qualified_name(decl), None
        return "::".join(self.resolver.home_of(decl)), None

    def as_written(self, path: str, offset: int, name: str) -> str:
        """A symbol's name in the form that its language gives it at an offset."""
        data = self.context.text(path)
        if data.startswith(to_bytes(name), offset):
            return name
        spellings = language_of(path).spellings(name)
        return next((each for each in spellings if data.startswith(to_bytes(each), offset)), name)

    def _find_local_methods(self, function: Decl) -> list[Decl]:
        path = function.path
        body = b"" if self.context.is_c(path) else self.context.text(path)[function.offset : function.end]
        may_have_any = b"struct" in body or b"class" in body or b"union" in body
        source = self.context.source(path) if may_have_any else None
        return source.local_methods(function) if source else []


@lru_cache(maxsize=1)
def _line_text(data: bytes, start: int, end: int) -> str:
    """Cached so that the rows of a megabyte-long line share one copy of it."""
    return to_text(data[start:end])
