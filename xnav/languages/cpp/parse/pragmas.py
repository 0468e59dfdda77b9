"""The clauses of OpenMP and OpenACC, as code that uses the same variables."""

import re

from xnav.languages.cpp.lexical import blank_directive_noise, closing
from xnav.patterns import lazy_pattern

_FAMILY = lazy_pattern(rb"\s*+(?:omp|acc)\b")
_CLAUSE = lazy_pattern(rb"(\w{2,}+)\s*+\(")
_TAKES_ONLY_KEYWORDS = frozenset(
    b"default proc_bind order defaultmap critical bind device_type match at severity".split()
)
_STARTS_WITH_A_KEYWORD = frozenset((b"schedule", b"dist_schedule"))
_ENDS_WITH_A_STEP = frozenset((b"linear", b"aligned"))
_MODIFIERS = lazy_pattern(rb"(?>[^:\[?]++|::)*+:(?!:)")


def clauses_as_code(pragma: bytes) -> bytes:
    """From what follows `#pragma`, text of the same length in which `private(a, b)` is `if     (a, b)`.

    It can stand before any statement. All that names no variable is blank, and so is any other pragma.
    """
    code = bytearray(b" " * len(pragma))
    text = blank_directive_noise(pragma)
    end = 0
    while (
        _FAMILY.match(text) and (clause := _CLAUSE.search(text, end)) and (end := closing(text, clause.end() - 1)) > 0
    ):
        word, start = clause[1], clause.end()
        if word in _STARTS_WITH_A_KEYWORD:
            start = text.find(b",", start, end) + 1
        elif word not in _ENDS_WITH_A_STEP and (modifiers := _MODIFIERS.match(text, start, end)):
            start = modifiers.end()
        if not start or word in _TAKES_ONLY_KEYWORDS or b"declare reduction" in text:
            continue
        code[clause.start() : clause.start() + 2] = b"if"
        code[clause.end() - 1] = ord("(")
        # An array section, `a[first:length]`, uses its names as a sum would.
        code[start:end] = re.sub(rb"(?<!:):(?!:)", b"+", text[start:end]).replace(b"+]", b" ]")
    return bytes(code)
