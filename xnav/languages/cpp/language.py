"""C and C++, as a `Language`."""

import re
from typing import TYPE_CHECKING

from xnav.languages.interface import Highlighter, Language, Scan
from xnav.languages.surroundings import Extraction, Surroundings

if TYPE_CHECKING:
    from xnav.languages.cpp.ir.facts import Facts
    from xnav.languages.cpp.source import Source

_SAMPLE_BYTES = 16_000
# `#if`, `#include` and `#define` must have the form of C's, since scripts have comments that start with these words.
_SIGN_OF_A_HEADER = (
    rb"-\*- *+(?:mode: *+)?[Cc]\+\+"
    rb'|(?m:^[ \t]*+#[ \t]*+(?:pragma[ \t]++once|include[ \t]*+[<"][^\s<>"]++[>"]))'
    rb"|(?m:^[ \t]*+#[ \t]*+ifndef[ \t]++\w++\s++#[ \t]*+define\b)"
    rb"|(?m:^(?:namespace[ \t]++[\w:]++\s*+\{|template[ \t]*+<|(?:class|struct)[ \t]++\w++[^\n;{}()=]*+\s*+\{))"
)
_START_OF_CODE = (
    rb"(?>\s++|//.*|/\*(?s:.*?)\*/)*+"
    rb"(?:\#[ \t]*+(?:if|include|define|pragma)|(?:namespace|template|class|struct|extern|typedef|using)\b)"
)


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


class CSource(Cpp):
    def scan(self, text: bytes) -> Scan:
        from xnav.languages.cpp.scan import scan

        return scan(text, may_have_modules=False)


class BareHeader(Cpp):
    """A header with no extension, such as `Eigen/Core` or `vector`."""

    def recognises(self, text: bytes) -> bool:
        """Scripts and documents may quote C++, but they do not start with it."""
        sample = text[:_SAMPLE_BYTES]
        return bool(re.match(_START_OF_CODE, sample) and re.search(_SIGN_OF_A_HEADER, sample))
