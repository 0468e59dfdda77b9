"""Macros that make a name which their uses do not spell: by pasting it together, or by being its alias.

A scan files each file under extra words for the names that its macros can make. They start with a digit, so no
identifier is one of them.
"""

import re
from collections.abc import Iterator, Mapping

from xnav.languages.cpp.lexical import WORD, blank_directive_noise
from xnav.languages.words import folded

ALIAS_OF, PASTED_FIRST, PASTED_LAST = b"0alias_", b"0first_", b"0last_"
SHORTEST_PIECE = 2

# They are compiled on first use, since a warm query needs none of them.
_ALIAS = rb"[ \t]++\(?(?:\w*+(?:::|\.|->))*+([A-Za-z_]\w*+)\)?[ \t]*+(?:/[/*]|\Z)"
_CHAIN = rb"(?<!\w)\w++(?>[\s\\]*+\#\#[\s\\]*+\w++)++"
_HANDED_ON = rb"\(\s*+(?:(\w+_)\s*+,\s*+(\w++)|(\w++)\s*+,\s*+(_\w++))\s*+\)"
"""The arguments of `CONCAT(prefix_, name)` and `CONCAT(name, _suffix)`."""


def making_words(macros: Mapping[bytes, list[bytes]]) -> set[bytes]:
    """The extra words of a file, from what follows each name in its `#define`s."""
    words = set()
    alias = re.compile(_ALIAS)
    for name, texts in macros.items():
        for text in texts:
            if not text.startswith(b"(") and (match := alias.match(text)):
                words.add(ALIAS_OF + folded(match[1]) if match[1] != name or b"::" in text else b"")
            elif b"##" in text or b"_," in text or b", _" in text:
                for first, *_, last in pasted_patterns(text):
                    words.update((first and PASTED_FIRST + folded(first), last and PASTED_LAST + folded(last)))
    return words - {b""}


def words_of_makers(name: bytes) -> Iterator[bytes]:
    """The extra words of the files whose macros may paste a name."""
    for length in range(SHORTEST_PIECE, len(name)):
        yield PASTED_FIRST + folded(name[:length])
        yield PASTED_LAST + folded(name[-length:])


def pasted_patterns(text: bytes) -> Iterator[list[bytes]]:
    """For each name that a macro pastes: its own pieces, between each two of which stands an argument."""
    if not text.startswith(b"("):
        return
    head, _, body = (blank_directive_noise(text) if b"/" in text or b'"' in text else text).partition(b")")
    parameters = {*WORD.findall(head), b"__VA_ARGS__"}
    chains = [WORD.findall(chain) for chain in re.findall(_CHAIN, body)] if b"##" in body else []
    chains += [
        [word for word in words if word] for words in re.findall(_HANDED_ON, body) if _is_piece(words, parameters)
    ]
    for chain in chains:
        pieces = [b""]
        for word in chain:
            if word in parameters:
                pieces.append(b"")
            else:
                pieces[-1] += word
        if len(pieces) > 1:
            yield pieces


def arguments_that_make(name: bytes, pieces: list[bytes]) -> set[bytes]:
    """Words of which a use of a macro must hold one, for a pattern of `pasted_patterns` to give `name`."""
    first, *between, last = pieces
    if len(name) <= len(first) + len(last) or not name.startswith(first) or not name.endswith(last):
        return set()
    rest = name[len(first) : len(name) - len(last)]
    # A pasted name stands at its last argument, which follows any place where the piece before it could end.
    starts = [at for at in range(1, len(rest)) if rest.endswith(between[-1], 0, at)] if between else [0]
    found = {rest[at:] for at in starts}
    # A macro on the way may have pasted underscores to the argument.
    return (found | {word.strip(b"_") for word in found}) - {b""}


def _is_piece(words: tuple[bytes, ...], parameters: set[bytes]) -> bool:
    prefix, after_prefix, before_suffix, suffix = words
    return (prefix or suffix) not in parameters and (after_prefix or before_suffix) in parameters
