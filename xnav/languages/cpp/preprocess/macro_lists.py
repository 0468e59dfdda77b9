"""Headers that only list uses of a macro, which each includer defines in its own way."""

from xnav.languages.cpp.lexical import blank_noise, closing
from xnav.patterns import lazy_pattern

_NOISE = rb"(?>\s++|//[^\n]*+|/\*(?>[^*]++|\*(?!/))*+\*/)*+"
_GUARD = rb"\#\s*+(?:pragma\s++once|include|ifndef\s++\w++\s++\#\s*+define\s++\w++[ \t]*+\d*+\n)"
_DIRECTIVE = rb"\#(?>[^\n\\]++|\\[\s\S])*+"
_FIRST_ENTRY = lazy_pattern(rb"%b(?!%b)(?>%b%b){0,200}+\w++\s*+\(" % (_NOISE, _GUARD, _DIRECTIVE, _NOISE))
_ENTRY = lazy_pattern(rb"[\s,;]*+(\w++)\s*+\(")


def listed_macros(data: bytes) -> set[bytes]:
    """The macros that a file lists uses of. It is empty if the file holds anything else, or has an include guard."""
    if not _FIRST_ENTRY.match(data):
        return set()
    code, _ = blank_noise(data)
    names, at = set(), 0
    while at >= 0 and (match := _ENTRY.match(code, at)):
        names.add(bytes(match[1]))
        at = closing(code, match.end() - 1)
    return names if at > 0 and not code[at:].strip(b" \t\n,;") else set()
