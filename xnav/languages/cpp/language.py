"""C and C++, as a `Language`."""

from typing import TYPE_CHECKING

from xnav.languages.interface import Highlighter, Language, Scan
from xnav.languages.surroundings import Extraction, Surroundings

if TYPE_CHECKING:
    from xnav.languages.cpp.ir.facts import Facts
    from xnav.languages.cpp.source import Source


class Cpp(Language):
    def scan(self, text: bytes) -> Scan:
        from xnav.languages.cpp.scan import scan

        return scan(text)

    def declarations(self, path: str, text: bytes, surroundings: Surroundings) -> Extraction:
        from xnav.languages.cpp.extract import extract

        return extract(path, text, surroundings)

    def occurrences(self, facts: "Facts", text: bytes, surroundings: Surroundings) -> "Source":
        from xnav.languages.cpp.source import Source

        return Source(facts, text, surroundings)

    def highlighter(self, path: str, text: str) -> Highlighter:
        from xnav.languages.cpp import highlight

        closers = highlight.continuations(text)
        is_cxx = highlight.looks_like_cxx(path, text)
        return lambda number, line: highlight.tokens(line, closers.get(number, ""), cxx=is_cxx)
