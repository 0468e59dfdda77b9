"""A file's string literals as the lines that they can print: fixed text, with holes for values."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from xnav.languages.cpp.lexical import blank_directive_noise, blank_noise, to_text
from xnav.patterns import lazy_pattern
from xnav.queries.traces.prefixes import without_colours

_ANY, _NUMBER = "\0", "\1"
"""The holes."""
_FEWEST_LETTERS = 6

_LITERAL = lazy_pattern(rb'" *+"')
_IN_BRACKETS = rb"[(\[](?>[^()\[\];]++%b)*+[)\]]"
_UP_TO_A_LITERAL = lazy_pattern(
    rb'\)?(?>[^"()\[\]{};?]++|%b)*+' % (_IN_BRACKETS % (b"|" + _IN_BRACKETS % (b"|" + _IN_BRACKETS % b"")))
)
_NOTHING = lazy_pattern(rb"\s*+(?:u8|[uUL])?\s*+")
_MACROS = lazy_pattern(rb"(?>[\s\w#]++|\([^()]*+\))++")
_OPERANDS = lazy_pattern(rb"[)\s\w]*+(?:<<|\+|,(?!\s*+$))")
_VALUE = lazy_pattern(rb"\)?\s*+[\w#<+]")
_ESCAPE = lazy_pattern(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {b"n": b"\n", b"r": b"\n", b"t": b" ", b"e": b"\x1b", b"a": b"", b"b": b"", b"\n": b""}
_CONVERSION = lazy_pattern(
    r"%%|%(?:[0-9]++\$)?[-+#'0-9.*]*+(?:hh|ll|I64|[hljztLq](?=[a-zA-Z]))?(?:(?P<number>[diuoxX])|p\w*+|[a-zA-Z\0])"
    r"|[%$][0-9]++|\{\{|\}\}|\{\w*+(?::(?>[^{}\n]|\{\w*+\}){0,20}+)?\}"
)
_HOLES = lazy_pattern(r"( ?[\0\1][\0\1 ]*+)")
_WHOLE_WORD = lazy_pattern(r"(?<![\w\0\1])[^\W0-9]\w*+(?![\0\1])")
_NO_LETTERS = lazy_pattern(r"[\W0-9_]+")


class Format:
    def __init__(self, path: str, offset: int, text: str) -> None:
        self.path, self.offset, self.text = path, offset, text
        self.words = frozenset(_WHOLE_WORD.findall(text.lower()))
        """Those that every line printed with it has, in lower case."""

    @cached_property
    def pieces(self) -> list[str]:
        """The fixed text between the holes. The first or the last is empty if a hole stands at that end."""
        return _HOLES.split(self.text)[::2]

    @cached_property
    def letters(self) -> int:
        return count_letters(self.text)

    def spans(self, line: str) -> list[tuple[int, int]]:
        """Where each piece stands in a line whose spaces are single. Empty if the line does not fit."""
        found = self._pattern.match(line) if all(piece in line for piece in self.pieces) else None
        return list(found.regs[1:]) if found else []

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Each piece is taken at the first place that suits the holes beside it, so nothing is tried twice."""
        holes, source = ["", *_HOLES.split(self.text)[1::2], ""], ""
        for before, piece, after in zip(holes, self.pieces, holes[1:], strict=False):
            if piece:
                start = r"(?<=[0-9a-fA-F]) ?" if before.strip() == _NUMBER else ""
                end = r"(?= ?[-+]?[0-9a-fA-F])" if after.strip() == _NUMBER else ""
                start += r"\b" * (piece[0].isalnum() and (not before or before[-1] == " "))
                end += r"\b" * (piece[-1].isalnum() and (not after or after[0] == " "))
                source += f"(?>.*?{start}({re.escape(piece)}){end})"
        return re.compile(source)


def count_letters(text: str) -> int:
    return len(_NO_LETTERS.sub("", text))


def formats_in(path: str, data: bytes) -> Iterator[Format]:
    """Each literal with those pasted to it, and each chain of such that `<<`, `+` or a list of values makes."""
    code, directives = blank_noise(data)
    for each in directives:
        if each.word == b"define" and b'"' in (body := data[each.rest : each.end]):
            # Its literals are pasted to none outside it.
            code[each.rest : each.end + 1] = blank_directive_noise(body) + b";"
            code[each.start] = ord(";")
    ends = dict(literal.span() for literal in _LITERAL.finditer(code))
    taken: set[int] = set()
    for first in ends:
        if first not in taken:
            runs = _chain(data, code, ends, first)
            taken.update(offset for run in runs for offset, _ in run)
            for run in runs if len(runs) == 1 else [list(chain.from_iterable(runs)), *runs]:
                yield from _lines(path, run)


def _chain(data: bytes, code: bytearray, ends: dict[int, int], start: int) -> list[list[tuple[int, str]]]:
    """The runs of pasted literals. Each literal has its offset, and its text with a hole for what follows it."""
    runs: list[list[tuple[int, str]]] = [[]]
    while start in ends:
        following = _UP_TO_A_LITERAL.match(code, ends[start])
        gap = bytes(following[0]) if following else b""
        is_pasted = _MACROS.fullmatch(gap) or not gap
        is_chained = not is_pasted and _OPERANDS.match(gap)
        has_value = _VALUE.match(gap) and not _NOTHING.fullmatch(gap)
        text = _value(data, start, ends[start]) + ("\n" if b"endl" in gap and is_chained else "")
        runs[-1].append((start, text + _ANY * bool(has_value)))
        start = ends[start] + len(gap)
        if is_chained and start in ends:
            runs.append([(start, "" if has_value else _ANY)])
        elif not is_pasted:
            break
    return runs


def _value(data: bytes, start: int, end: int) -> str:
    inside = data[start + 1 : end - 1]
    if data[start - 1 : start] == b"R" and (bracket := inside.find(b"(")) >= 0:
        return to_text(inside[bracket + 1 : -bracket - 1])
    return without_colours(to_text(_ESCAPE.sub(_unescaped, inside))) if b"\\" in inside else to_text(inside)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if escape[3]:
        return chr(int(escape[3], 16)).encode("utf-8", "replace")
    if escape[4]:
        return _ESCAPED.get(escape[4], escape[4])
    return bytes([int(escape[1], 8) & 0xFF if escape[1] else int(escape[2], 16)])


def _lines(path: str, run: list[tuple[int, str]]) -> Iterator[Format]:
    """A format for each line that is printed, placed at the literal in which it starts."""
    lines: list[list[tuple[int, str]]] = [[]]
    for offset, text in run:
        first, *others = text.split("\n")
        lines[-1].append((offset, first))
        lines += [[(offset, other)] for other in others]
    for parts in lines:
        text = "".join(part for _, part in parts)
        if len(text) >= _FEWEST_LETTERS:
            offset = next((offset for offset, part in parts if part.strip(" \0")), parts[0][0])
            text = _CONVERSION.sub(_hole, text + _ANY * text.endswith(" "))
            if (found := Format(path, offset, " ".join(text.split()))).words and found.letters >= _FEWEST_LETTERS:
                yield found


def _hole(conversion: re.Match[str]) -> str:
    return "%" if conversion[0] == "%%" else _NUMBER if conversion["number"] else _ANY
