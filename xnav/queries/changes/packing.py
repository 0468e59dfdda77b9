"""Which `#pragma pack` is in force at a place in a file."""

from bisect import bisect_right
from functools import lru_cache

from xnav.languages.cpp.lexical import WORD, blank_directive_noise, blank_noise
from xnav.patterns import lazy_pattern

_PACK = lazy_pattern(rb"pragma\s+pack\b")


def packing_at(text: bytes, offset: int) -> bytes:
    """The alignment as it is spelled. Empty for the compiler's default."""
    settings = _settings(text)
    return settings[bisect_right(settings, offset, key=lambda setting: setting[0]) - 1][1]


@lru_cache(maxsize=4)
def _settings(text: bytes) -> list[tuple[int, bytes]]:
    settings = [(0, b"")]
    pushed: list[bytes] = []
    for directive in blank_noise(text)[1] if _PACK.search(text) else ():
        words = WORD.findall(blank_directive_noise(text[directive.start : directive.end]))
        if words[:2] == [b"pragma", b"pack"]:
            settings.append((directive.end, packing_after(words[2:], settings[-1][1], pushed)))
    return settings


def packing_after(arguments: list[bytes], alignment: bytes, pushed: list[bytes]) -> bytes:
    """What one `#pragma pack` makes of the alignment in force. It may change the stack of `pushed` ones."""
    if arguments[:1] == [b"push"]:
        pushed.append(alignment)
    elif arguments[:1] == [b"pop"]:
        alignment = pushed.pop() if pushed else b""
    elif not arguments:
        alignment = b""
    # After `pop`, a word names the entry to return to.
    if arguments and arguments[-1] != b"push" and (arguments[0] != b"pop" or arguments[-1].isdigit()):
        alignment = arguments[-1]
    return alignment
