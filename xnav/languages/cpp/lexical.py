"""Telling code from comments, strings and directives, and matching brackets, without a parser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xnav.patterns import lazy_pattern

WORD = lazy_pattern(rb"[\w$\x80-\xff]+")
NAME = lazy_pattern(rb"(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+")
WORD_BYTES = frozenset(b for b in range(256) if WORD.match(bytes([b])))

TYPE_KEYWORDS = frozenset({"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool"})
C_KEYWORDS = TYPE_KEYWORDS | frozenset(
    """auto break case const continue default do else enum extern for goto if inline register restrict return sizeof
    static struct switch typedef union volatile while _Alignas _Alignof _Atomic _Complex _Generic _Noreturn
    _Static_assert _Thread_local asm typeof __asm__ __attribute__ __typeof__ __inline__ __volatile__""".split()  # noqa: SIM905
)
CPP_KEYWORDS = C_KEYWORDS - {"restrict"} | frozenset(
    """alignas alignof and bool catch char8_t char16_t char32_t class co_await co_return co_yield concept const_cast
    consteval constexpr constinit decltype delete dynamic_cast explicit export false friend mutable namespace new
    noexcept not nullptr operator or private protected public reinterpret_cast requires static_assert static_cast
    template this thread_local throw true try typeid typename using virtual wchar_t xor""".split()  # noqa: SIM905
)


class Directive(NamedTuple):
    start: int
    end: int
    word: bytes
    rest: int
    """Where the text after the directive's word starts."""


def blank_noise(data: bytes) -> tuple[bytearray, list[Directive]]:
    """The same bytes with comments, directives and the insides of literals turned into spaces."""
    code = bytearray(data)
    directives = []
    for match in _NOISE.finditer(data):
        start, end = match.span()
        code[start:end] = b" " * (end - start)
        first = data[start]
        if first == _HASH:
            directives.append(Directive(start, end, match[2], match.end(2)))
        elif first == _DOUBLE_QUOTE:
            code[start] = code[end - 1] = first
            if match[1] is not None:
                code[start - 1] = _SPACE
        elif first == _QUOTE:
            code[start : start + 3] = b"'x'"
    return code, directives


def multiline_noise(data: bytes) -> Iterator[tuple[int, int]]:
    """The spans of the block comments and raw strings that go past the end of a line."""
    for match in _NOISE.finditer(data):
        if (match[1] is not None or data.startswith(b"/*", match.start())) and b"\n" in match[0]:
            yield match.span()


def blank_directive_noise(text: bytes) -> bytes:
    """`blank_noise` for the inside of a directive, where `#` is an operator."""
    hidden, _ = blank_noise(text.replace(b"#", b"\x01"))
    return bytes(hidden).replace(b"\x01", b"#")


def closing(code: bytes | bytearray, opening: int) -> int:
    """The offset just past the bracket that closes the one at `opening`, or -1."""
    bracket = code[opening]
    shallow, either = _BRACKETS[bracket]
    if match := shallow.match(code, opening):
        return match.end()
    depth = 0
    for match in either.finditer(code, opening):
        depth += 1 if code[match.start()] == bracket else -1
        if not depth:
            return match.end()
    return -1


def word_offsets(data: bytes, word: bytes, start: int = 0, end: int | None = None) -> list[int]:
    """Where `word` stands whole."""
    found = []
    at = data.find(word, start, end) if word else -1
    while at >= 0:
        after = at + len(word)
        if (not at or data[at - 1] not in WORD_BYTES) and (after == len(data) or data[after] not in WORD_BYTES):
            found.append(at)
        at = data.find(word, after, end)
    return found


def to_text(data: bytes | bytearray) -> str:
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


_HASH, _DOUBLE_QUOTE, _QUOTE, _SPACE = b"#\"' "

# Each alternative starts with a literal byte, which lets the regex engine skip ahead in C.
_NOISE = lazy_pattern(
    rb"""
      //[^\n\\]*+(?>(?:\\.|\n[ \t]*+//)[^\n\\]*+)*+
    | /\*[^*]*+(?>\*(?!/)[^*]*+)*+(?:\*/)?
    | "(?<=R")(?:(?<!\wR")|(?<=[8uUL]R"))([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)
    | "[^"\\\n]*+(?>\\.[^"\\\n]*+)*+"
    | '(?:(?<![0-9a-fA-F]')|(?<=u8')|(?<=case'))(?:[^'\\\n]|\\.){1,10}'
    | \#[ \t]*+(\w*+)(?>[^\n\\/"]++|\\.|"(?>[^"\\\n]|\\.)*+"|//(?>[^\n\\]|\\.)*+|/\*.*?(?:\*/|\Z)|[/"])*+
    | \\\n
    """,
    re.VERBOSE | re.DOTALL,
)


def _bracket_patterns(pair: bytes) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    left, right = re.escape(pair[:1]), re.escape(pair[1:])
    plain = b"[^" + left + right + b"]*+"
    nested = left + plain + right
    for _ in range(4):
        nested = left + plain + b"(?>" + nested + plain + b")*+" + right
    return re.compile(nested), re.compile(b"[" + left + right + b"]")


class _Brackets(dict[int, tuple[re.Pattern[bytes], re.Pattern[bytes]]]):
    """Compiled on first use, as a query answered from stored facts matches no brackets."""

    def __missing__(self, bracket: int) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
        self[bracket] = _bracket_patterns(next(pair for pair in (b"{}", b"()", b"[]") if pair[0] == bracket))
        return self[bracket]


_BRACKETS = _Brackets()
