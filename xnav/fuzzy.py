"""Fuzzy matching, as in fzf: the pattern's characters in order, smart case, word starts first."""

import heapq
import re
from collections.abc import Iterable

_SEPARATORS = frozenset("/:_-. ~")
_MATCH, _WORD_START, _PART_START, _ADJACENT, _GAP = 16, 9, 12, 10, 3


def rank(pattern: str, candidates: Iterable[str], limit: int) -> list[str]:
    """The best candidates, best first. Words of the pattern may match in any order."""
    words = pattern.split()
    if not words:
        return [candidate for _, candidate in zip(range(limit), candidates, strict=False)]
    fitting = list(candidates)
    for word in words:
        fitting = list(filter(subsequence(word).match, fitting))
    # Scoring costs far more than matching, so a crowd is first thinned by what scoring would favour.
    if len(fitting) > 10 * limit:
        last = words[-1].lower()
        fitting = heapq.nsmallest(10 * limit, fitting, key=lambda text: _roughly(last, text.lower()))
    return heapq.nsmallest(limit, fitting, key=lambda text: (-sum(score(w, text) for w in words), len(text), text))


def subsequence(word: str) -> re.Pattern[str]:
    """A regular expression whose `match` finds the word's characters in order, without backtracking."""
    steps = (f"[^{char}]*+{char}" for char in map(re.escape, word))
    return re.compile("".join(steps), 0 if has_capital(word) else re.IGNORECASE)


def split_folders(pattern: str) -> tuple[str, tuple[str, ...]]:
    """A symbol's pattern without the words that choose files, and their texts: `db/` is `/db/`, `path:db` is `db`."""
    word = r"(?<!\S)(?:path:(?!:)(\S*)|(?<!operator )(?!\S*\boperator/)(?:\.?/)?(\S+/)(?!\S))\s*"
    texts = (f"/{folder}" if folder else text for text, folder in re.findall(word, pattern))
    return re.sub(word, "", pattern).strip(), tuple(filter(None, texts))


def has_capital(text: str) -> bool:
    return text != text.lower()


def score(word: str, text: str) -> int:
    """How well the word fits, higher is better; 0 if it does not."""
    return score_of(positions(word, text), text)


def score_of(spots: list[int], text: str) -> int:
    """`score`, for a caller that has the `positions` already."""
    if not spots:
        return 0
    total = 1000 + _worth(spots, text)
    last_part = max(text.rfind("/"), text.rfind(":")) + 1
    if spots[0] >= last_part:
        total += _PART_START
    if spots[-1] + 1 == len(text) or text[spots[-1] + 1] == ".":
        total += _PART_START
    return max(total, 1)


def positions(word: str, text: str) -> list[int]:
    """The indexes in `text` that the word's characters match; empty if it does not fit."""
    folded = text if has_capital(word) else text.lower()
    if len(folded) != len(text):
        folded = text
    if not word:
        return []
    tries: list[list[int]] = []
    start = folded.find(word)
    while start >= 0 and len(tries) < 8:
        tries.append(list(range(start, start + len(word))))
        start = folded.find(word, start + 1)
    if latest := _latest(word, folded):
        tries.append(_earliest(word, folded, latest[0]))
        tries.append(_at_word_starts(word, text, folded, latest))
    return max(tries, key=lambda spots: (_worth(spots, text), spots[0]), default=[])


def _roughly(word: str, text: str) -> tuple[int, int]:
    last_part = text[max(text.rfind("/"), text.rfind(":")) + 1 :]
    return 0 if last_part.startswith(word) else 1 if word in last_part else 2 if word in text else 3, len(text)


def _latest(word: str, folded: str) -> list[int]:
    spots, end = [], len(folded)
    for char in reversed(word):
        end = folded.rfind(char, 0, end)
        if end < 0:
            return []
        spots.append(end)
    return spots[::-1]


def _earliest(word: str, folded: str, start: int) -> list[int]:
    spots = []
    for char in word:
        spots.append(folded.find(char, start))
        start = spots[-1] + 1
    return spots


def _at_word_starts(word: str, text: str, folded: str, latest: list[int]) -> list[int]:
    """Prefer the next character or a word start, as long as the rest of the word still fits."""
    spots: list[int] = []
    start = 0
    for char, limit in zip(word, latest, strict=True):
        spot = first = folded.find(char, start)
        if not (spots and spot == start):
            while spot >= 0 and not _bonus(text, spot):
                spot = folded.find(char, spot + 1, limit + 1)
        spots.append(spot if spot >= 0 else first)
        start = spots[-1] + 1
    return spots


def _worth(spots: list[int], text: str) -> int:
    total, before = 0, -1
    for spot in spots:
        bonus = _bonus(text, spot)
        if before < 0:
            total += _MATCH + 2 * bonus
        elif spot == before + 1:
            total += _MATCH + max(bonus, _ADJACENT)
        else:
            total += _MATCH + bonus - _GAP - min(spot - before, 8) // 2
        before = spot
    return total


def _bonus(text: str, spot: int) -> int:
    if spot == 0 or text[spot - 1] in "/:":
        return _PART_START
    before = text[spot - 1]
    return _WORD_START if before in _SEPARATORS or (text[spot].isupper() and not before.isupper()) else 0
