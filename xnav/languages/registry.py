"""The languages that xnav reads, and which of them a file is in. Other layers reach a language only from here."""

from xnav.languages.cpp.language import BareHeader, Cpp
from xnav.languages.cpp.prelude import PRELUDE, PRELUDE_FILE
from xnav.languages.interface import Highlighter, Language
from xnav.workspace.file_kinds import file_kind

__all__ = ["PRELUDE", "PRELUDE_FILE", "highlighter_of", "language_of"]

_SAMPLE_CHARACTERS = 200_000
_CPP, _BARE_HEADER = Cpp(), BareHeader()


def language_of(path: str) -> Language:
    """For a file in the index of the code. One with an unknown extension is there because the settings call it C++."""
    return _BARE_HEADER if file_kind(path) == "bare" and path != PRELUDE else _CPP


def highlighter_of(path: str, text: str) -> Highlighter:
    """For any text file."""
    sample = text[:_SAMPLE_CHARACTERS].encode("utf-8", "surrogateescape")
    if file_kind(path) != "text" and language_of(path).recognises(sample):
        return language_of(path).highlighter(path, text)
    from xnav.languages.lexers import lexer_highlighter, words_only

    if by_lexer := lexer_highlighter(path, text):
        return by_lexer
    return _CPP.highlighter(path, text) if _BARE_HEADER.recognises(sample) else words_only
