"""The languages that xnav reads, and which of them a file is in. Other layers reach a language only from here."""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from xnav.languages.cpp.language import BareHeader, Cpp, CSource
from xnav.languages.interface import Highlighter, Language
from xnav.languages.prelude import PRELUDE
from xnav.languages.surroundings import Extraction, Surroundings
from xnav.workspace.file_kinds import FileKind, file_kind

if TYPE_CHECKING:
    from xnav.languages.cpp.ir.facts import Facts
    from xnav.languages.cpp.source import Source

_FOREIGN_READERS: dict[FileKind, tuple[str, str]] = {
    "assembly": ("assembly", "Assembly"),
    "linker script": ("linker_script", "LinkerScript"),
    "kconfig": ("kconfig", "Kconfig"),
    "build script": ("kconfig", "BuildScript"),
    "header template": ("header_template", "HeaderTemplate"),
    "yacc": ("yacc", "Yacc"),
    "lex": ("lex", "Lex"),
    "objective-c": ("objective_c", "ObjectiveC"),
    "tablegen": ("tablegen", "TableGen"),
}
"""A module of `xnav.languages.foreign`, which is imported when such a file is first met, and its `ForeignFile`."""

_SAMPLE_CHARACTERS = 200_000


def language_of(path: str) -> Language:
    """For a file in the index of the code. One with an unknown extension is there because the settings call it C++."""
    if path.endswith(".c"):
        return _C_SOURCE
    kind = file_kind(path)
    if kind in _FOREIGN_READERS:
        return _foreign(kind)
    if kind == "bare" and path != PRELUDE:
        return _BARE_HEADER
    return _SHARED_HEADER if path.endswith(".h") else _CPP


def fingerprints(path: str, packed: bytes | None, digest: int) -> dict[str, int]:
    """A number for each dependency in which one version of a file has a share. They hold within one process."""
    from xnav.languages.cpp.ir import facts, fingerprints

    return fingerprints.fingerprints(facts.Facts(path, packed), digest) if packed else {}


def highlighter_of(path: str, text: str) -> Highlighter:
    """For any text file."""
    sample = text[:_SAMPLE_CHARACTERS].encode("utf-8", "surrogateescape")
    if file_kind(path) != "text" and language_of(path).recognises(sample):
        return language_of(path).highlighter(path, text)
    from xnav.languages.lexers import lexer_highlighter, words_only

    if by_lexer := lexer_highlighter(path, text):
        return by_lexer
    return _CPP.highlighter(path, text) if _BARE_HEADER.recognises(sample) else words_only


@cache
def _foreign(kind: FileKind) -> Language:
    from xnav.languages.foreign.language import ForeignLanguage

    module, reader = _FOREIGN_READERS[kind]
    return ForeignLanguage(getattr(import_module(f"xnav.languages.foreign.{module}"), reader))


class _SharedHeader(Cpp):
    """A `.h` file, which may be Objective-C's too."""

    def declarations(self, path: str, text: bytes, surroundings: Surroundings) -> Extraction:
        return self._language(text).declarations(path, text, surroundings)

    def occurrences(self, facts: "Facts", text: bytes, surroundings: Surroundings) -> "Source":
        return self._language(text).occurrences(facts, text, surroundings)

    @staticmethod
    def _language(text: bytes) -> Language:
        is_objective_c = b"@" in text and re.search(rb"\n[ \t]*+@(?:end[ \t]*+(?:\n|/|\Z)|class\s[\w\s,]++;)", text)
        return _foreign("objective-c") if is_objective_c else _CPP


_CPP, _C_SOURCE, _BARE_HEADER, _SHARED_HEADER = Cpp(), CSource(), BareHeader(), _SharedHeader()
