"""Splitting assembly into statements. Each assembler and architecture has its own comments, told from the text."""

import re

from xnav.languages.foreign.file import BLOCK_COMMENT, DIRECTIVE, STRING, blanked
from xnav.patterns import lazy_pattern

_ALWAYS_COMMENTS = [
    BLOCK_COMMENT,
    rb"//.*",
    # On ARM `#` also starts a number, and on x86 `@` starts a type, as in `@function`.
    rb"^[ \t]*+[#@!].*",
    rb"(?<!#)#++[ \t].*",
    rb"(?<=\s)@[ \t@].*",
    rb"(?<=\s)!(?!=).*",
]
_SEMICOLON_COMMENTS = lazy_pattern(
    rb"^[ \t]*+(?:;|%(?:include|define|macro)\b|\.(?:code|model)\s*+$"
    rb"|(?:global|extern|section|segment|bits|public|area)[ \t])",
    re.MULTILINE | re.IGNORECASE,
)
_BAR_COMMENTS = lazy_pattern(rb"^[ \t]*+\||%sp@|%[ad][0-7]@", re.MULTILINE)
# Linux patches in the instructions that `ALTERNATIVE` takes as strings.
_QUOTED_JUMP = lazy_pattern(rb'"((?:call|jmp)[ \t][^"\\]++)"')
STATEMENT = lazy_pattern(rb"[^\s;](?>[^\n;\\]++|\\\n?)*+")


def split_noise(text: bytes) -> tuple[bytes, bytes]:
    """The assembly without comments and strings, and the C preprocessor's lines without the assembly."""
    comments = list(_ALWAYS_COMMENTS)
    uncommented = re.sub(rb"(?m)%b|%b" % (DIRECTIVE, BLOCK_COMMENT), b"", text)
    if _SEMICOLON_COMMENTS.search(uncommented):
        comments.append(rb";.*")
    if _BAR_COMMENTS.search(uncommented):
        comments.append(rb"(?<!\S)\|.*")
    noise = re.compile(rb"(?P<directive>%b)|%b|'\\?.'|%b" % (DIRECTIVE, STRING, b"|".join(comments)), re.MULTILINE)
    code, directives = bytearray(text), blanked(text)
    for match in noise.finditer(text):
        start, end = match.span()
        jump = _QUOTED_JUMP.fullmatch(match[0])
        code[start:end] = b";" + jump[1] + b";" if jump else blanked(match[0])
        if match["directive"]:
            directives[start:end] = match[0]
    return bytes(code), bytes(directives)


REGISTER = lazy_pattern(
    rb"[a-z]\d\d?[bwdl]?|(?:[xyz]?mm|st|[cdf]r|[fv][ats]|vsr?|[gs]pr|p[cs]r)\d\d?|[re]?(?:[abcd]x|[sd]il?|[sb]pl?|ip)"
    rb"|[abcd][lh]|[c-gs]s|[fgt]p|lr|pc|ra|s[blr]|at|zero|[xw]zr|[cs]psr\w*+"
    # These are no registers, but are as much a part of an instruction.
    rb"|ls[lr]|asr|ror|[su]xt[bhwx]|eq|ne|[gl][te]|c[cs]|h[is]|l[os]|mi|pl|ptr|offset|rel|short|near|far|flat|wrt|dup"
    rb"|byte|[dqoxyz]?(?:mm)?word",
    re.IGNORECASE,
)
JUMP = lazy_pattern(
    rb"[rlei]?call\w*+|tail|j\w*+|[ct]bn?z|loop\w*+|(?!b(?:t[crs]?[wlq]?|ic\w*+|f[ic]|fx\w*+|swap\w*+|set|clr|tst)$)b\w*+",
    re.IGNORECASE,
)
"""The instructions of any architecture that call their operand, or jump to it as a tail call does."""
TAKES_ADDRESS = lazy_pattern(
    rb"lea[wlq]?|adr\w*+|l?la|dla|larl|\.(?:quad|long|[dx]?word|[248]byte|int|dc)|d[wdq]|dc[dq]", re.IGNORECASE
)
