"""The one lexer: comments, literals, tokens and directives, and the matching of brackets, all without a parser.

Every repetition is possessive, and whatever is left open runs to the end of its line or file, so time is linear.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from xnav.patterns import lazy_pattern

# A pattern that starts with one plain class lets the regex engine skip ahead to it.
WORD = lazy_pattern(rb"[0-9A-Za-z_$\x80-\xff][0-9A-Za-z_$\x80-\xff]*+")
NAME = lazy_pattern(rb"[A-Za-z_$\x80-\xff](?<![\w$\x80-\xff].)[0-9A-Za-z_$\x80-\xff]*+")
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
            directives.append(Directive(start, end, match["word"], match.end("word")))
        elif first == _DOUBLE_QUOTE:
            code[start] = code[end - 1] = first
            if match["delimiter"] is not None:
                code[start - 1] = _SPACE
        elif first == _QUOTE:
            code[start : start + 3] = b"'x'"
    return code, directives


def find_directives(text: bytes, wanted: bytes = b"") -> Iterator[re.Match[bytes]]:
    """Each has its `word`, the `name` that follows, and the `rest`. `text` must start with an added line end.

    `wanted` is an assertion that must hold at the word. This is many times quicker than blanking the text.
    """
    directive, found, checked = _directive_pattern(wanted), [], 0
    for match in directive.finditer(text):
        opening = text.rfind(b"/*", checked, checked := match.start())
        if opening >= 0 and text.find(b"*/", opening + 2, checked) < 0:
            break
        if text[checked - 1] == _LINE_END or _starts_line(text, checked):
            found.append(match)
        elif b"\n" in match[0]:
            break
    else:
        if not (found and _RAW_OPENING.search(text)):
            return iter(found)
    # A comment or a string may hide a directive, or what only looks like a directive may hide the next.
    hashes = (noise.start() for noise in _NOISE.finditer(text) if noise["word"] is not None)
    return filter(None, (directive.match(text, at) for at in hashes if _starts_line(text, at)))


def tokens(text: bytes, start: int = 0, end: int = sys.maxsize) -> Iterator[tuple[bytes, int, bool]]:
    """The spelling and offset of each token, and whether a space or a comment comes before it."""
    for match in _SPACED_TOKEN.finditer(text, start, end):
        if spelling := match["spelling"]:
            yield spelling, match.end("space"), match.end("space") > match.start()


def multiline_noise(data: bytes) -> Iterator[tuple[int, int]]:
    """The spans of the block comments and raw strings that go past the end of a line."""
    for match in _NOISE.finditer(data):
        if (match["delimiter"] is not None or data.startswith(b"/*", match.start())) and b"\n" in match[0]:
            yield match.span()


def blank_directive_noise(text: bytes) -> bytes:
    """`blank_noise` for the inside of a directive, where `#` is an operator."""
    hidden, _ = blank_noise(text.replace(b"#", b"\x01"))
    return bytes(hidden).replace(b"\x01", b"#")


def closing(code: bytes | bytearray, opening: int) -> int:
    """The offset just past the bracket that closes the one at `opening`, or -1."""
    bracket = code[opening]
    shallow, either = _bracket_patterns(bracket)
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


def words_between(code: bytes, start: int, end: int) -> list[bytes]:
    """What `WORD.findall` gives, in a fraction of the time."""
    return code[start:end].translate(_ONLY_WORDS).split()


def chosen_words(code: bytes, start: int, end: int, is_chosen: Callable[[bytes], bool]) -> Iterator[tuple[bytes, int]]:
    """Some of the words of a span, with their offsets. The others cost no Python call and no match object."""
    spaced, at = b" %b " % code[start:end].translate(_ONLY_WORDS), 0
    for word in filter(is_chosen, spaced.split()):
        at = spaced.find(b" %b " % word, at)
        yield word, start + at
        at += len(word)


def to_text(data: bytes | bytearray) -> str:
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


_HASH, _DOUBLE_QUOTE, _QUOTE, _SPACE, _LINE_END = b"#\"' \n"
_ONLY_WORDS = bytes(byte if byte in WORD_BYTES else _SPACE for byte in range(256))

_LINE_COMMENT = rb"//[^\n\\]*+(?>\\.?[^\n\\]*+)*+"
_BLOCK_COMMENT = rb"/\*[^*]*+(?>\*(?!/)[^*]*+)*+(?:\*/)?"
_COMMENT = _LINE_COMMENT + b"|" + _BLOCK_COMMENT
_STRING = rb'"[^"\\\n]*+(?>\\.[^"\\\n]*+)*+"'
_RAW_STRING = rb'"(?<=R")(?:(?<!\wR")|(?<=[8uUL]R"))(?P<delimiter>[^\s()\\"]{0,16}+)\(.*?(?:\)(?P=delimiter)"|\Z)'
_RAW_OPENING = lazy_pattern(rb'"(?<=R")[^\s()\\"]{0,16}+\(')
_CHARACTER = rb"'(?:(?<![0-9a-fA-F]')|(?<=u8')|(?<=case'))(?:[^'\\\n]|\\.){1,10}'"
_GAP = rb"(?>[ \t\f\v]++|\\\n|/\*[^*\n]*+\*/)*+"
_REST = rb"""(?>[^\n\\/"']++|\\[ \t]*+\n|%b|%b|%b|[^\n])*+""" % (_COMMENT, _STRING, _CHARACTER)
_DIRECTIVE = rb"(?P<word>\w*+)%b(?P<name>[\w$\x80-\xff]*+)(?P<rest>%b)" % (_GAP, _REST)
# Each alternative starts with a literal byte, which lets the regex engine skip ahead in C.
_NOISE = lazy_pattern(
    rb"%b(?>\n[ \t]*+%b)*+|%b|%b|%b|%b|\#%b%b|\\\n"
    % (_LINE_COMMENT, _LINE_COMMENT, _BLOCK_COMMENT, _RAW_STRING, _STRING, _CHARACTER, _GAP, _DIRECTIVE),
    re.DOTALL,
)
_SPELLING = (
    rb"(?:u8|[uUL])?(?:R%b\w*+|%b|'(?>[^'\\\n]|\\.)++')" % (_RAW_STRING, _STRING)
    + rb"|\.?\d(?>[eEpP][-+]|'\w|[\w.])*+|[\w$\x80-\xff]++"
    + rb"|\#\#|<=>|->\*?|::|\.\.\.|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|\S"
)
TOKEN = lazy_pattern(_SPELLING, re.DOTALL)
"""For code that has no comments."""
_SPACED_TOKEN = lazy_pattern(rb"(?P<space>(?>\s++|\\\n|%b)*+)(?P<spelling>%b)?" % (_COMMENT, _SPELLING), re.DOTALL)


def _starts_line(text: bytes, at: int) -> bool:
    return not text[max(0, at - 200) : at].rpartition(b"\n")[2].strip()


@cache
def _directive_pattern(wanted: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"\#(?<=\s.)%b%b%b" % (_GAP, wanted, _DIRECTIVE), re.DOTALL)


@cache
def _bracket_patterns(bracket: int) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    pair = next(pair for pair in (b"{}", b"()", b"[]") if pair[0] == bracket)
    left, right = re.escape(pair[:1]), re.escape(pair[1:])
    plain = b"[^" + left + right + b"]*+"
    nested = left + plain + right
    for _ in range(4):
        nested = left + plain + b"(?>" + nested + plain + b")*+" + right
    return re.compile(nested), re.compile(b"[" + left + right + b"]")
