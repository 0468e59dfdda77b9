"""Cutting a C or C++ file into its top-level statements without parsing, so that only a few need be parsed."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from xnav.languages.cpp.lexical import Directive, blank_noise, closing
from xnav.model import Entry
from xnav.patterns import lazy_pattern
from xnav.queries.changes.packing import packing_at
from xnav.workspace.file_kinds import HEADER_EXTENSIONS, SOURCE_EXTENSIONS

_STATEMENT = lazy_pattern(rb"\s*+([^;{}]*+)([;{}])")
_PUNCTUATION = lazy_pattern(rb"[;{}]")
_OPENS_SCOPE = lazy_pattern(rb'(?:\bnamespace\b[\w\s:]*|\bextern\s*"[^"]*"\s*)\Z')
_FUNCTION_HEAD = lazy_pattern(rb"\)\s*(?:const|override|noexcept|\s)*\Z")
_REST_OF_LINE = lazy_pattern(rb"[ \t]*(?:\n|\Z)")
# The names of other declarations depend on these, as they do on a macro that stands alone and may open a namespace.
_NAMES_OTHERS = lazy_pattern(rb"\b(?:using|namespace|typedef)\b|^[A-Z_][A-Z0-9_]+(?:\([^()]*\))?[ \t]*\n", re.MULTILINE)
_CLASS = lazy_pattern(rb"\b(?:class|struct|union)\b[^;(){]*\{")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Statement(NamedTuple):
    start: int
    end: int
    identity: tuple[bytes, bytes, int, bytes]
    """Its text, the heads of the namespaces around it, how many `#if` lines and their kin precede it, its packing."""
    body_start: int
    """The end, unless it defines a function."""

    @property
    def outside_body(self) -> bytes:
        """The head of a function's definition, or all of any other statement."""
        return self.identity[0][: self.body_start - self.start]


class Excerpt(NamedTuple):
    """The part of a file that is worth reading."""

    text: bytes
    """The file with other statements blanked, where that changes nothing for these. Every offset is as it was."""
    spans: list[tuple[int, int]] | None
    """In order. None for the whole file."""

    def within(self, outline: list[Entry]) -> list[Entry]:
        """Of the outline of `text`, the entries that the wanted statements declare."""
        if self.spans is None:
            return outline
        starts = [start for start, _ in self.spans]
        # A directive may lie inside another statement, so the latest start need not have the latest end.
        ends = [0, *accumulate((end for _, end in self.spans), max)]
        return [entry for entry in outline if entry.start < ends[bisect_right(starts, max(entry.start, entry.end - 1))]]


class Statements:
    def __init__(self, path: str, text: bytes) -> None:
        self.text = text
        self.statements: list[Statement] | None = None
        """None if the file is in another language, or its braces are too tangled with macros and `#if`."""
        self.conditionals: list[bytes] = []
        if path.lower().endswith(SOURCE_EXTENSIONS + HEADER_EXTENSIONS):
            self._code, self._directives = blank_noise(text)
            self.statements = self._split()

    def differing_from(self, other: "Statements", keeps_classes: bool) -> Excerpt:
        """The statements that the other version lacks, or all of them if the rest stand in another order."""
        if other.statements is None or other.conditionals != self.conditionals:
            return Excerpt(self.text, None)
        ours, theirs = (Counter(each.identity for each in side.statements or ()) for side in (self, other))
        our_order, their_order = (
            [each.identity for each in side.statements or () if ours[each.identity] == theirs[each.identity]]
            for side in (self, other)
        )
        if our_order != their_order:
            return Excerpt(self.text, None)
        return self.excerpt(lambda each: ours[each.identity] != theirs[each.identity], keeps_classes)

    def excerpt(self, is_wanted: Callable[[Statement], bool], keeps_classes: bool) -> Excerpt:
        """In C++, a class must stay for the sake of its members' definitions elsewhere."""
        if self.statements is None:
            return Excerpt(self.text, None)
        text, spans = bytearray(self.text), []
        for statement in self.statements:
            start, end = statement.start, statement.end
            if is_wanted(statement):
                spans.append((start, end))
            elif self._may_be_blanked(start, end, keeps_classes):
                text[start:end] = text[start:end].translate(_BLANKS)
        for start, end, _, _ in self._directives:
            text[start:end] = self.text[start:end]
        return Excerpt(bytes(text), spans)

    def _may_be_blanked(self, start: int, end: int, keeps_classes: bool) -> bool:
        code = self._code
        has_own_lines = (not start or code[start - 1] == ord("\n")) and _REST_OF_LINE.match(code, end)
        head_end = code.find(b"{", start, end) + 1 or end
        is_brace_of_scope = code[start] == ord("}") or code[end - 1] == ord("{")
        return bool(has_own_lines) and not (
            is_brace_of_scope
            or _NAMES_OTHERS.search(code, start, head_end)
            or (keeps_classes and _CLASS.search(code, start, head_end))
        )

    def _split(self) -> list[Statement] | None:
        code = self._code
        spans: list[tuple[int, int, bytes]] = []
        scopes: list[bytes] = []
        position = 0
        while match := _STATEMENT.match(code, position):
            start, position, head = match.start(1), match.end(), bytes(match[1])
            if match[2] == b"}":
                if not scopes or head:
                    return None
                spans.append((position - 1, position, b"{".join(scopes)))
                scopes.pop()
            elif match[2] == b"{" and _OPENS_SCOPE.search(head):
                scopes.append(head)
                spans.append((start, position, b"{".join(scopes)))
            else:
                position = self._end_of_braces(position - 1, head) if match[2] == b"{" else position
                if position < 0:
                    return None
                spans.append((start, position, b"{".join(scopes)))
        if scopes:
            return None
        if code[position:].strip():
            spans.append((position, len(code), b""))
        return self._with_directives(spans)

    def _end_of_braces(self, opening: int, head: bytes) -> int:
        """A function ends with its body, and anything else at a semicolon. To end late does no harm."""
        if not head:
            return -1  # The parameters of a K&R function stood before it, as statements of their own.
        code, position = self._code, closing(self._code, opening)
        if position < 0 or _is_function_head(head):
            return position
        while match := _PUNCTUATION.search(code, position):
            if match[0] != b"{":
                return match.end() if match[0] == b";" else position
            if (position := closing(code, match.start())) < 0:
                break
        return position

    def _with_directives(self, spans: list[tuple[int, int, bytes]]) -> list[Statement]:
        """Each directive but `#if` and its kin counts as a statement too."""
        text, conditionals = self.text, list[Directive]()
        for directive in self._directives:
            if directive.word.startswith((b"if", b"el", b"endif")):
                conditionals.append(directive)
            else:
                spans.append((directive.start, directive.end, b""))
        self.conditionals = [text[each.start : each.end] for each in conditionals]
        statements, starts = [], [each.start for each in conditionals]
        for start, end, scopes in sorted(spans):
            opening = self._code.find(b"{", start, end)
            body_start = opening if opening >= 0 and _is_function_head(bytes(self._code[start:opening])) else end
            identity = text[start:end], scopes, bisect_left(starts, start), packing_at(text, start)
            statements.append(Statement(start, end, identity, body_start))
        return statements


def _is_function_head(head: bytes) -> bool:
    """`auto f = [](int a)` is none, though it ends like one."""
    before_parameters = head.partition(b"(")[0]
    return _FUNCTION_HEAD.search(head) is not None and (b"=" not in before_parameters or b"operator" in head)


def length_of_function(text: bytes, start: int, at_most: int) -> int | None:
    """That of the definition which starts there. None if `#if` or anything else makes its braces doubtful."""
    code, directives = blank_noise(text[start : start + at_most])
    opening = code.find(b"{")
    if opening < 0 or not _FUNCTION_HEAD.search(code, 0, opening):
        return None
    end = closing(code, opening)
    has_arms = any(each.start < end and each.word.startswith(b"el") for each in directives)
    return None if end < 0 or has_arms else end
