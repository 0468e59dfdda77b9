"""Finding the label that a `goto` means."""

import re

from xnav.languages.cpp.lexical import closing


def find_label(text: bytes | bytearray, name: bytes, place: int, start: int, end: int) -> int:
    """Where the function `text[start:end]` defines the label that is used at `place`, or -1.

    A lambda, or a block with `__label__`, has labels of its own, so of several the innermost around the use is meant.
    """
    pattern = re.compile(rb"[;{}:)]\s*+(" + re.escape(name) + rb")\s*+:(?!:)")
    found = [match.start(1) for match in pattern.finditer(text, start, end)]
    if len(found) < 2:
        return found[0] if found else -1

    def nearness(label: int) -> int:
        opening = _block_around(text, label, start)
        return opening if opening <= place < closing(text, opening) else -1

    return max(found, key=nearness)


def _block_around(text: bytes | bytearray, place: int, start: int) -> int:
    opening, depth = place, 0
    while depth >= 0 and (earlier := text.rfind(b"{", start, opening)) >= 0:
        depth += text.count(b"}", earlier, opening) - 1
        opening = earlier
    return opening
