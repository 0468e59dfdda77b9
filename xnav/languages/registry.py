"""The languages that xnav reads, and which of them a file is in. Other layers reach a language only from here."""

from xnav.languages.cpp.language import Cpp
from xnav.languages.cpp.prelude import PRELUDE, PRELUDE_FILE
from xnav.languages.interface import Language

__all__ = ["PRELUDE", "PRELUDE_FILE", "language_of"]

_CPP = Cpp()


def language_of(path: str) -> Language:
    return _CPP
