"""The attributes and annotating macros of a declaration, such as `[[nodiscard]]` or `GUARDED_BY(mutex_)`."""

from xnav.languages.cpp.lexical import closing, to_bytes, to_text
from xnav.patterns import lazy_pattern

_TOKEN = lazy_pattern(rb'"(?:[^"\\]|\\.)*"|\[\[.*?\]\]|[\w$]+|::|->|\S')
# Annotations are macros in capitals, or the compilers' and the kernel's words with two underscores.
_ANNOTATING_WORD = lazy_pattern(
    r"_*[A-Z][A-Z0-9_]+|__(?!restrict|inline|typeof|extension|const|volatile|[us]\d)\w+|alignas"
)
_ENDS_OF_THE_HEAD = (b"=", b":", b"->", b"requires")
# A macro counts only on the declaration's own line, since on the line above it may be a statement of its own.
_LEADING = lazy_pattern(
    rb"(?:\[\[[^;{}\n]*\]\]\s*|\b(?:__attribute__|__declspec|alignas|_Alignas)\s*\([^;{}\n]*\)\s*"
    rb"|\b(?:__\w+|[A-Z][A-Z0-9_]+)[ \t]+)\Z"
)
_LONGEST_LEADING = 200


def with_leading_annotations(text: bytes, start: int) -> int:
    """Where a declaration starts as it is written. The parser never sees the annotations that come first."""
    if text[max(start - _LONGEST_LEADING, 0) : start].rstrip().endswith((b";", b"{", b"}", b",", b"/")):
        return start  # Most declarations follow one of these, which spares a slow search.
    while leading := _LEADING.search(text, max(start - _LONGEST_LEADING, 0), start):
        line = text[text.rfind(b"\n", 0, leading.start()) + 1 : leading.start()]
        if line.lstrip().startswith((b"#", b"//")):
            break
        start = leading.start()
    return start


def annotations_in(signature: str, name: str, type_words: frozenset[str]) -> list[str]:
    """`type_words` are those of the declared type, which may be in capitals too."""
    text, found = to_bytes(signature), []
    position = angles = 0
    is_past_name = False
    while token := _TOKEN.search(text, position):
        word, position = to_text(token[0]), token.end()
        if is_past_name and not angles and token[0] in _ENDS_OF_THE_HEAD:
            break
        if word == "operator" or (word == name.lstrip("~") and not angles):
            is_past_name = True
            position = max(text.find(b"(", position), position) if word == "operator" else position
        elif word in ("<", ">"):
            angles = max(angles + (1 if word == "<" else -1), 0)
        elif word in ("(", "["):
            position = max(closing(text, token.start()), position)
            is_past_name |= name in to_text(text[token.start() : position]) and text.startswith(b"(*", token.start())
        elif word.startswith("[["):
            found.append(word)
        elif not angles and word not in type_words and _ANNOTATING_WORD.fullmatch(word):
            rest = text[position:].lstrip()
            if rest.startswith(b"(") and not rest.startswith(b"(*"):
                position = max(closing(text, len(text) - len(rest)), position)
            if not rest.startswith(b"::"):
                found.append(to_text(text[token.start() : position]))
    return found
