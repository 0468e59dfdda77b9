"""Headers that only list uses of a macro, which each includer defines in its own way."""

import re

from xnav.languages.cpp.lexical import blank_noise, closing

# They are compiled on first use, since a warm query needs none of them.
_NOISE = rb"(?>\s++|//[^\n]*+|/\*(?>[^*]++|\*(?!/))*+\*/)*+"
_GUARD = rb"\#\s*+(?:pragma\s++once|include|ifndef\s++\w++\s++\#\s*+define\s++\w++[ \t]*+\d*+\n)"
_DIRECTIVE = rb"\#(?>[^\n\\]++|\\[\s\S])*+"
_FIRST_ENTRY = rb"%b(?!%b)(?>%b%b){0,200}+\w++\s*+\(" % (_NOISE, _GUARD, _DIRECTIVE, _NOISE)
_ENTRY = rb"[\s,;]*+(\w++)\s*+\("


def listed_macros(data: bytes) -> set[bytes]:
    """The macros that a file lists uses of. It is empty if the file holds anything else, or has an include guard."""
    if not re.match(_FIRST_ENTRY, data):
        return set()
    code, _ = blank_noise(data)
    entry = re.compile(_ENTRY)
    names, at = set(), 0
    while at >= 0 and (match := entry.match(code, at)):
        names.add(bytes(match[1]))
        at = closing(code, match.end() - 1)
    return names if at > 0 and not code[at:].strip(b" \t\n,;") else set()
