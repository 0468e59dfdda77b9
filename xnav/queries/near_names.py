"""The symbols that a mistyped name may have meant."""

import re
from difflib import get_close_matches

from xnav.languages.cpp.lexical import to_bytes, to_text
from xnav.model.rows import last_name
from xnav.model.targets import read_name
from xnav.queries.analysis import Analysis

MOST_NEAR_NAMES = 4

_FILES_SAMPLED = 3


def near_names(analysis: Analysis, typed: str) -> list[str]:
    """Qualified names. They come from the index of words, so nothing needs to be extracted that is not offered."""
    index, qualified = analysis.index, read_name(typed).qualified
    word = last_name(qualified).lower()
    if not (word.isascii() and word.isidentifier()):
        return []
    words = {each for start in word[:2] for each, _ in index.words.listed(start) if abs(len(each) - len(word)) <= 2}
    found: list[str] = []
    for near in get_close_matches(word, sorted(words), 2 * MOST_NEAR_NAMES, 0.75):
        spelled = re.compile(rb"\b%b\b" % re.escape(to_bytes(near)), re.IGNORECASE)
        texts = map(index.indexed_text, sorted(index.words.files(near))[:_FILES_SAMPLED])
        for name in sorted({to_text(each) for text in texts for each in spelled.findall(text)}):
            found += [symbol.qualified for symbol in analysis.finder.named(name)]
        if len(found) >= MOST_NEAR_NAMES:
            break
    return get_close_matches(qualified, set(found), MOST_NEAR_NAMES, 0)
