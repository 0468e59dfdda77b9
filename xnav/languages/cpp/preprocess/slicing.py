"""Cutting a function's body down to the statements that some of its names depend on.

A search for references spends most of its time parsing, and a name needs little of its function: its own statement,
the heads of the blocks around it, and the declarations of the words in those. When in doubt a statement is kept.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from xnav.languages.cpp.lexical import WORD, closing, words_between
from xnav.patterns import lazy_pattern

Span = tuple[int, int]

SMALLEST_BODY = 300
DEEPEST_BLOCK = 40


def needed_spans(
    code: bytes, start: int, end: int, wanted: Sequence[int], may_declare: Callable[[bytes], bool]
) -> list[Span]:
    """The parts to keep of the block `code[start:end]`. `may_declare` says if a macro could declare a name."""
    is_dense = len(wanted) * 100 > end - start
    if (
        code.find(b"asm goto", start, end) >= 0
        or code.find(b"__label__", start, end) >= 0
        or end - start < SMALLEST_BODY
        or is_dense
        or any(_GOTO.search(code, max(0, at - 12), at) for at in wanted)
    ):
        return [(start, end)]
    if code[max(0, start - 100) : start].rstrip().endswith(b"="):
        return list(_initialiser_spans(code, start, end, wanted))
    slicer = _Slicer(code, wanted, may_declare)
    slicer.block(start, end, 0)
    spans: list[Span] = []
    for first, last in reversed(slicer.kept):
        if spans and spans[-1][1] == first:
            first = spans.pop()[0]
        spans.append((first, last))
    return spans


def _initialiser_spans(code: bytes, start: int, end: int, wanted: Sequence[int]) -> Iterator[Span]:
    """A table with its other rows emptied, and without those after the last that is wanted."""
    at = start + 1
    while (row := code.find(b"{", at, end)) >= 0 and 0 < (at := closing(code, row)) < end:
        if row > wanted[-1]:
            if code[max(start, row - 100) : row].rstrip().endswith(b",") and code.count(b"(", start, row) == code.count(
                b")", start, row
            ):
                yield from ((start, row), (end - 1, end))
                return
            break
        if bisect_left(wanted, row) == bisect_left(wanted, at) and b";" not in code[row:at]:
            yield start, row + 1
            start = at - 1
    yield start, end


_GOTO = lazy_pattern(rb"(?:goto\s+|[,{=(]\s*&&)\Z")
_PARENTHESES = rb"\([^()]*+(?>\([^()]*+(?>\([^()]*+(?>\([^()]*+\)[^()]*+)*+\)[^()]*+)*+\)[^()]*+)*+\)"
_UP_TO_MARK = lazy_pattern(rb"[^;{(]*+(?>" + _PARENTHESES + rb"[^;{(]*+)*+")
_CONTROL = lazy_pattern(
    rb"\s*+(?>(?:case\b[^;{]*?[^:]|default\s*+):(?!:)\s*+)*+(?:(else|catch)\b|(?:if|for|while|switch|do|try|return)\b|\{)"
)
# Labels, `else`, `try`, and words followed by brackets: `if (...)`, `for (...)`, or a macro that loops.
_BLOCK_HEAD = lazy_pattern(
    rb"(?>\s*+(?:case\b[^;{]*?[^:]:(?!:)|\w++\s*+:(?!:)|else\b|try\b|(?!return)\w++\s*+" + _PARENTHESES + rb"))*+\s*+"
)
_CONTROL_HEAD = lazy_pattern(rb"\s*+(?:if|else|for|while|switch)\b.*\)\s*+", re.DOTALL)
_DECLARED = lazy_pattern(rb"[\w>*&,\[)}]\s*+(?<![\w$])([\w$\x80-\xff]++)\s*+(?=[=;,({\[\]:)])")
_STARTS_EXPRESSION = lazy_pattern(rb"\s*+(?:[(*+-]|(?!auto)[\w]++\s*+(?:[.=\[+|-]|<<))")
_DEDUCES = lazy_pattern(rb"auto|using|namespace|[({]")
# `Lock (name);`, and a macro from outside the tree such as `ASSIGN_OR_RETURN(int name, ...)`.
_DECLARED_IN_BRACKETS = lazy_pattern(
    rb"[A-Z]\w*+\s*+\(\s*+(?:(\w++)\s*+\)\s*+;|\w(?>[\w\s:*&]|<[^;{}()=]*>)*?[\s*&>](\w++|\[[\w\s,]++\])\s*+,)"
)
_ALWAYS = frozenset({b"using", b"namespace", b"enum", b"union"})


class _Slicer:
    """Works backwards, so that by the time it meets a declaration it knows whether the name is used."""

    def __init__(self, code: bytes, wanted: Sequence[int], may_declare: Callable[[bytes], bool]) -> None:
        self.code, self.wanted, self.may_declare = code, wanted, may_declare
        self.kept: list[Span] = []
        self.words: set[bytes] = set()

    def block(self, start: int, end: int, depth: int) -> None:
        code = self.code
        last_wanted = self.wanted[bisect_left(self.wanted, end) - 1]
        self.kept.append((end - 1, end))
        is_chained = False
        for first, brace, last in reversed(list(self._statements(start + 1, end - 1, last_wanted))):
            if is_chained or self._holds_wanted(first, last):
                control = _CONTROL.match(code, first, last)
                is_chained = bool(control and control[1])
                if brace < 0 or depth > DEEPEST_BLOCK:
                    self._keep(first, last)
                    continue
                if self._holds_wanted(brace, last):
                    self.block(brace, last, depth + 1)
                else:
                    self.kept += [(last - 1, last), (brace, brace + 1)]
                self._keep(first, brace)
            elif brace < 0 and self._declares_needed(first, last):
                self._keep_declaration(first, last)
        self.kept.append((start, start + 1))

    def _statements(self, at: int, end: int, last_wanted: int) -> Iterator[tuple[int, int, int]]:
        """Each statement's start, the `{` of its block or -1, and its end."""
        code, first = self.code, at
        while first <= last_wanted and at < end:
            if plain := _UP_TO_MARK.match(code, at, end):
                at = plain.end()
            mark = code[at : at + 1]
            after = at + 1 if mark == b";" else closing(code, at) if at < end else end
            after = after if 0 < after <= end else end
            is_block = mark == b"{" and (
                _BLOCK_HEAD.fullmatch(code, first, at) or _CONTROL_HEAD.fullmatch(code, first, at)
            )
            is_do = mark == b";" and code[first:at].lstrip().startswith(b"do ") and b"while" not in code[first:at]
            if is_block or (mark == b";" and not is_do) or after == end:
                yield first, at if is_block and code[after - 1 : after] == b"}" else -1, after
                first = after
            at = after

    def _holds_wanted(self, start: int, end: int) -> bool:
        return bisect_left(self.wanted, start) < bisect_left(self.wanted, end)

    def _keep(self, start: int, end: int) -> None:
        self.kept.append((start, end))
        self.words.update(words_between(self.code, start, end))

    def _keep_declaration(self, start: int, end: int) -> None:
        """A variable's first value matters only if its type is deduced."""
        code = self.code
        equals = code.find(b"=", start, end)
        if (
            equals > 0
            and not _DEDUCES.search(code, start, equals)
            and b"," not in _BRACKETED.sub(b"", code[equals:end])
        ):
            self.kept.append((end - 1, end))
            end = equals
        self._keep(start, end)

    def _declares_needed(self, start: int, end: int) -> bool:
        code = self.code
        if _STARTS_EXPRESSION.match(code, start, end) or _CONTROL.match(code, start, end):
            return False
        words = words_between(code, start, end)
        if not _ALWAYS.isdisjoint(words) or (words and self.may_declare(words[0])):
            return True
        if self.words.isdisjoint(words):
            return False
        bracketed = _DECLARED_IN_BRACKETS.match(code, code.find(words[0], start), end)
        if bracketed and not self.words.isdisjoint(WORD.findall(bracketed[1] or bracketed[2])):
            return True
        outside = _BRACKETED.sub(b"()", code[start:end]) if code.find(b"(", start, end) >= 0 else code[start:end]
        return not self.words.isdisjoint(_DECLARED.findall(outside))


# A call's arguments declare nothing, but `(*name)` may.
_BRACKETED = lazy_pattern(rb"(?!\(\s*+[*&]\s*+\w++\s*+\)\s*+[(\[])" + _PARENTHESES)
