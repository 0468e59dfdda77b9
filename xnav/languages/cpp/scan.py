"""What can be learnt from a file without parsing it: its words, its includes and its macros."""

import re
import zlib
from collections.abc import Iterator

from xnav.languages.cpp.preprocess.macro_lists import listed_macros
from xnav.languages.cpp.preprocess.made_names import making_words
from xnav.languages.interface import Scan
from xnav.languages.surroundings import LIST_MARK
from xnav.languages.words import MODULE_MARK, file_words


def scan(data: bytes) -> Scan:
    includes: list[tuple[str, int, int]] = []
    header_macros: dict[bytes, list[str]] = {}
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
        elif computed := match["computed"]:
            start = match.start("computed")
            line += text.count(b"\n", counted, start)
            counted = start
            includes += [(each, line, start - text.rfind(b"\n", 0, start)) for each in header_macros.get(computed, ())]
        elif name:
            if b"." in body and (header := re.fullmatch(_HEADER_NAME, body)):
                header_macros.setdefault(name, []).append(header[1].decode("utf-8", "surrogateescape"))
            macros.setdefault(name, []).append(body)
            undefined.discard(name)
        else:
            undefined.add(removed)
    words = b" ".join([file_words(data), *making_words(macros)])
    for name in undefined:
        macros.pop(name, None)
    if listed_macros(data):
        macros[LIST_MARK] = [b"%d" % zlib.crc32(data)]
    # A file that gives a header's name to a macro means some other file to include it, so it sees that header too.
    named = {each for headers in header_macros.values() for each in headers}.difference(each[0] for each in includes)
    if b"\nimport " in text or b"\nexport " in text or b"\nmodule " in text:
        exported, imported = _modules(text)
        macros |= {name: [b""] for name in exported}
        named.update(each.decode() for each in imported)
    return Scan(words, [(each, 0, 0) for each in sorted(named)] + includes, macros)


def _modules(text: bytes) -> tuple[list[bytes], list[bytes]]:
    """The C++20 module or partition that a file provides, and those that it imports. Each is marked as a module's."""
    provided: list[bytes] = []
    imported, own = [], b""
    for is_exported, keyword, name in re.findall(_MODULE_STATEMENT, text):
        if keyword == b"import":
            imported.append(own + name if name.startswith(b":") else name)
        elif not name.startswith(b":"):
            own = name.partition(b":")[0]
            # An implementation unit imports its module's interface without saying so.
            (provided if is_exported or b":" in name else imported).append(name)
    mark = MODULE_MARK.encode()
    return [mark + name for name in provided], [mark + name for name in imported]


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
_HEADER = rb"""["<]([\w./+-]+\.(?:h|hh|hpp|hxx|inc|inl|def))[">]"""
_HEADER_NAME = rb"(?s)[ \t]++%b\s*+(?:/[/*].*)?" % _HEADER
_ONLY_A_LITERAL = rb"[ \t]++(?:%b|\(%b\)|(?!%b)%b)%b" % (_NUMBER, _NUMBER, _HEADER, _STRING, _NOTHING_MORE)
_BODY = rb"""(?>[^\n\\/"']++|\\[ \t]*+\n|%b|%b|%b|%b|.)*+""" % (_BLOCK_COMMENT, _LINE_COMMENT, _STRING, _CHARACTER)
_DIRECTIVE = (
    rb"\n[ \t\f\v]*+#%b(?:" % _GAP
    + rb"define\b%b(?P<name>%b)(?!%b)(?P<body>%b)" % (_GAP, _NAME, _ONLY_A_LITERAL, _BODY)
    + rb'|(?:include(?:_next)?|import)%b(?:"|<)(?P<spelled>[^\n">]++)[">]' % _GAP
    + rb"|include\b%b(?P<computed>%b)" % (_GAP, _NAME)
    + rb"|undef\b%b(?P<removed>%b))" % (_GAP, _NAME)
)
_MODULE_STATEMENT = rb"\n(export[ \t]++)?(module|import)[ \t]++([\w.:]++)[ \t]*+;"
_SKIPPED = b"|" + b"|".join((_BLOCK_COMMENT, _LINE_COMMENT, _RAW_STRING, _STRING, _CHARACTER))
