"""Which word of a file's text an offset means."""

from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.lexical import CPP_KEYWORDS, WORD, WORD_BYTES
from xnav.languages.registry import language_of
from xnav.patterns import lazy_pattern

# What may stand between `auto` and the name that it declares: `auto const &[first, second]`, `auto Box::size()`.
_AUTO = lazy_pattern(rb"auto\b\)?(?>[\s*&\[]|const\b|\w+::)*+")


def is_no_name(text: bytes, occurrence: Occurrence) -> bool:
    """Whether a word is a keyword or a literal's suffix, which may cause a call."""
    return occurrence.name in CPP_KEYWORDS or text[occurrence.offset - 1 : occurrence.offset] in (b'"', b"'")


def name_start(path: str, data: bytes, offset: int) -> int | None:
    if offset >= len(data) or data[offset] not in WORD_BYTES:
        return None
    start = offset
    while start and data[start - 1] in WORD_BYTES:
        start -= 1
    for name in language_of(path).name_pattern.finditer(data, start):
        if name.end() > offset:
            return name.start() if name.start() <= offset else None
    return None


def name_after_auto(text: bytes, offset: int) -> int | None:
    """If an offset lies in the word `auto`, where the name that it declares starts."""
    start = text.find(b"auto", max(offset - 3, 0), offset + 4)
    if start < 0 or (start and WORD.match(text, start - 1)):
        return None
    gap = _AUTO.match(text, start)
    return gap.end() if gap and WORD.match(text, gap.end()) else None
