"""Macros that make a name which their uses do not spell: by pasting it together, or by being its alias.

A scan gives each file marks for the names that its macros can make.
"""

from collections.abc import Iterator, Mapping

from xnav.languages.cpp.lexical import WORD, blank_directive_noise
from xnav.languages.words import mark_of
from xnav.patterns import lazy_pattern

ALIAS_OF, PASTED_FIRST, PASTED_LAST = "0alias_", "0first_", "0last_"
SHORTEST_PIECE = 2

_ALIAS = lazy_pattern(rb"[ \t]++\(?(?>\w*+(?:::|\.|->))*+([A-Za-z_]\w*+)\)?[ \t]*+(?:/[/*]|\Z)")
_CHAIN = lazy_pattern(rb"(?<!\w)\w++(?>[\s\\]*+\#\#[\s\\]*+\w++)++")
_HANDED_ON = lazy_pattern(rb"\(\s*+(?:(\w+_)\s*+,\s*+(\w++)|(\w++)\s*+,\s*+(_\w++))\s*+\)")
"""The arguments of `CONCAT(prefix_, name)` and `CONCAT(name, _suffix)`."""


def marks(macros: Mapping[bytes, list[bytes]]) -> set[bytes]:
    """Those of a file, from what follows each name in its `#define`s."""
    found: set[tuple[str, bytes]] = set()
    for name, texts in macros.items():
        for text in texts:
            if not text.startswith(b"("):
                found.add((ALIAS_OF, alias_target(name, text)))
            elif b"##" in text or b"_," in text or b", _" in text:
                for first, last in pasted_pieces(text):
                    found.update(((PASTED_FIRST, first), (PASTED_LAST, last)))
    return {mark_of(prefix, word) for prefix, word in found if word}


def alias_target(name: bytes, text: bytes) -> bytes:
    """The name that a macro only stands for, if any. Of `#define a a`, a use spells the name as well."""
    match = _ALIAS.match(text)
    return match[1] if match and (match[1] != name or b"::" in match[0]) else b""


def pasted_pieces(text: bytes) -> Iterator[tuple[bytes, bytes]]:
    """For each name that a macro pastes from its arguments: what it puts before the first and after the last."""
    head, _, body = (blank_directive_noise(text) if b"/" in text or b'"' in text else text).partition(b")")
    parameters = {*WORD.findall(head), b"__VA_ARGS__"}
    for chain in map(WORD.findall, _CHAIN.findall(body) if b"##" in body else ()):
        if arguments := [position for position, word in enumerate(chain) if word in parameters]:
            yield b"".join(chain[: arguments[0]]), b"".join(chain[arguments[-1] + 1 :])
    for prefix, after_prefix, before_suffix, suffix in _HANDED_ON.findall(body):
        if (prefix or suffix) not in parameters and (after_prefix or before_suffix) in parameters:
            yield prefix, suffix


def last_arguments(middle: str) -> set[str]:
    """The words that a macro's last pasted argument may be, if its arguments make this part of a name."""
    # Other arguments may come before it, and a macro on the way may have pasted underscores to it.
    tails = {middle[at:] for at in range(len(middle)) if not at or middle[at - 1] == "_"}
    return (tails | {middle.strip("_")}) - {""}
