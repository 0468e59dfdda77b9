"""Finding a line again after its file was edited."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

NEIGHBOURS = 6
_COMPARED_CHARACTERS = 120
# The neighbours on one side weigh 1 together. New code beside a line takes over one side, and must not outweigh it.
_SAME_TEXT = 1.25
_SAME_INDENTATION = 0.25
_BOTH_SIDES = 2
"""A line between the same neighbours was edited in place, even if its old text stands elsewhere too."""


class Excerpt(NamedTuple):
    """A line's text, and the lines above and below it, nearest first."""

    text: str
    above: tuple[str, ...]
    below: tuple[str, ...]


def excerpt_at(lines: Sequence[str], line: int) -> Excerpt:
    above, below = lines[max(line - 1 - NEIGHBOURS, 0) : line - 1], lines[line : line + NEIGHBOURS]
    return Excerpt(lines[line - 1], tuple(map(_compared, reversed(above))), tuple(map(_compared, below)))


def relocate(excerpt: Excerpt, old_line: int, lines: Sequence[str], spans: Sequence[range] = ()) -> int:
    """The line that agrees best with an excerpt, and of several the nearest. With `spans`, it lies in one of them."""
    spans = spans or [range(1, len(lines) + 1)]
    if old_line <= len(lines) and excerpt_at(lines, old_line) == excerpt and any(old_line in span for span in spans):
        return old_line
    places: dict[str, list[int]] = {text: [] for text in (_compared(excerpt.text), *excerpt.above, *excerpt.below)}
    for number, text in enumerate(map(_compared, lines), 1):
        if text in places:
            places[text].append(number)
    scores = _agreement(excerpt.above, -1, places)
    for number, share in _agreement(excerpt.below, 1, places).items():
        scores[number] += share + _BOTH_SIDES * share * scores[number]
    for number in places[_compared(excerpt.text)]:
        scores[number] += _SAME_TEXT + _SAME_INDENTATION * (lines[number - 1] == excerpt.text)
    nearest = (max(span.start, min(old_line, span.stop - 1)) for span in spans)
    allowed = {number for span in spans for number in span}
    candidates = sorted(allowed.intersection([*scores, *nearest]))
    best = max(candidates, key=lambda number: (round(scores[number], 6), -abs(number - old_line)), default=old_line)
    return min(best, len(lines))


def _agreement(neighbours: Sequence[str], direction: int, places: dict[str, list[int]]) -> defaultdict[int, float]:
    """For each line, the share of these neighbours that it has. Long and near neighbours count most."""
    weights = {distance: len(text) ** 0.5 / distance for distance, text in enumerate(neighbours, 1) if text}
    total = sum(weights.values())
    shares: defaultdict[int, float] = defaultdict(float)
    for distance, weight in weights.items():
        for number in places[neighbours[distance - 1]]:
            shares[number - direction * distance] += weight / total
    return shares


def _compared(text: str) -> str:
    return text.strip()[:_COMPARED_CHARACTERS]
