"""What can be learnt from a file without parsing it: its words, its includes and its macros."""

import re
from collections.abc import Iterator
from typing import NamedTuple

NON_ASCII = "\x80"
"""A word that every file with a byte outside ASCII is taken to hold."""


class Scan(NamedTuple):
    words: bytes
    """Its distinct words in lower case, separated by spaces."""
    includes: list[tuple[str, int, int]]
    """The path that each `#include` spells, with the line and column where that starts."""
    macros: dict[bytes, list[bytes]]
    """What follows `#define NAME`, for the macros that can change how another file is parsed."""


def scan(data: bytes) -> Scan:
    includes = []
    macros: dict[bytes, list[bytes]] = {}
    undefined = set()
    text = b"\n" + data
    line = counted = 0
    for match in _directives(text):
        spelled, name, body, removed = match.group("spelled", "name", "body", "removed")
        if spelled:
            start = match.start("spelled")
            line += text.count(b"\n", counted, start)
            counted = start
            includes.append((spelled.decode("utf-8", "surrogateescape"), line, start - text.rfind(b"\n", 0, start)))
        elif name:
            macros.setdefault(name, []).append(body)
            undefined.discard(name)
        else:
            undefined.add(removed)
    for name in undefined:
        macros.pop(name, None)
    return Scan(_words(data), includes, macros)


def ascii_words(data: bytes) -> set[bytes]:
    """The distinct runs of ASCII letters, digits and underscores, in lower case."""
    return set(data.translate(_FOLD).split())


def folded(name: bytes) -> bytes:
    """A name as `ascii_words` has it, if it is one word."""
    return name.translate(_FOLD)


def search_words(word: str) -> list[str]:
    """Words that the scan of a file lists whenever the file holds `word`."""
    data = word.encode("utf-8", "surrogateescape")
    parts = data.translate(_FOLD).decode().split()
    return parts if data.isascii() else [*parts, NON_ASCII]


def _words(data: bytes) -> bytes:
    words = ascii_words(data)
    if not data.isascii():
        # The ASCII parts are what finds the file, whatever its encoding. Whole words are for completion.
        words.add(NON_ASCII.encode())
        for line in data.split(b"\n"):
            if not line.isascii():
                words.update(word.encode() for word in re.findall(r"\w+", line.decode("utf-8", "replace").lower()))
    return b" ".join(words)


def _directives(text: bytes) -> list[re.Match[bytes]]:
    """The directives outside comments. Only a file in which one may be inside a comment pays for lexing."""
    matches = list(re.finditer(_DIRECTIVE, text))
    checked = 0
    for match in matches:
        start = match.start()
        opening = text.rfind(b"/*", checked, start)
        if opening >= 0 and text.find(b"*/", opening + 2, start) < 0:
            return list(_lexed_directives(text))
        checked = start
    return list(_lexed_directives(text)) if matches and re.search(_RAW_STRING, text) else matches


def _lexed_directives(text: bytes) -> Iterator[re.Match[bytes]]:
    return (match for match in re.finditer(_DIRECTIVE + _SKIPPED, text) if text[match.start()] == ord("\n"))


_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_"
_FOLD = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in bytes(range(256)).lower())

# The patterns are compiled on first use, since a warm query needs none of them. Every repetition is possessive,
# and whatever is left open runs to the end of its line or of the file, so matching takes linear time.
_GAP = rb"(?>[ \t\f\v]++|\\\n|/\*[^*\n]*+\*/)*+"
_NAME = rb"[\w$\x80-\xff]++"
_BLOCK_COMMENT = rb"/\*(?>[^*]++|\*(?!/))*+(?:\*/)?"
_LINE_COMMENT = rb"//(?>[^\\\n]++|\\\n?)*+"
_STRING = rb'"(?>[^"\\\n]++|\\[\s\S])*+"?'
_CHARACTER = rb"'(?:[^'\\\n]|\\.[0-9a-fA-F]{0,8}+)'"
_RAW_STRING = rb'R"(?P<delimiter>[^\s()\\"]{0,16}+)\((?s:.*?)(?:\)(?P=delimiter)"|\Z)'
_NUMBER = rb"-?\d[\w.']*+"
_NOTHING_MORE = rb"(?>[ \t]++|/\*(?>[^*\n]++|\*(?!/))*+(?:\*/)?)*+(?:\n|\Z|//)"
_ONLY_A_LITERAL = rb"[ \t]++(?:%b|\(%b\)|%b)%b" % (_NUMBER, _NUMBER, _STRING, _NOTHING_MORE)
_BODY = rb"""(?>[^\n\\/"']++|\\[ \t]*+\n|%b|%b|%b|%b|.)*+""" % (_BLOCK_COMMENT, _LINE_COMMENT, _STRING, _CHARACTER)
_DIRECTIVE = (
    rb"\n[ \t\f\v]*+#%b(?:" % _GAP
    + rb"define\b%b(?P<name>%b)(?!%b)(?P<body>%b)" % (_GAP, _NAME, _ONLY_A_LITERAL, _BODY)
    + rb'|(?:include(?:_next)?|import)%b(?:"|<)(?P<spelled>[^\n">]++)[">]' % _GAP
    + rb"|undef\b%b(?P<removed>%b))" % (_GAP, _NAME)
)
_SKIPPED = b"|" + b"|".join((_BLOCK_COMMENT, _LINE_COMMENT, _RAW_STRING, _STRING, _CHARACTER))
