"""Which declaration of the old side became which of the new."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from xnav.queries.changes.declarations import Declaration
from xnav.queries.changes.tokens import similarity

MOST_COMPARISONS = 2_500
"""Past this many pairs of namesakes that nothing else tells apart, they are paired in the order of the text."""
MOVED_SIMILARITY = 0.6
"""Two things of one name in different files, which each may have its own of, are the same one if this much alike."""
_EVIDENCE: list[tuple[Callable[[Declaration], Hashable], bool]] = [
    (lambda each: (each.text, each.row.condition), True),
    (lambda each: each.all_tokens, True),
    (lambda each: (each.head, each.row.condition), True),
    (lambda each: each.overload, True),
    (lambda each: each.all_tokens, False),
    (lambda each: each.overload, False),
    (lambda each: None, True),
    (lambda each: None, False),
]
"""What two namesakes must have in common to be paired, and whether they must also lie in one file."""


class Pair(NamedTuple):
    old: Declaration | None
    new: Declaration | None


def pair_up(old: Iterable[Declaration], new: Iterable[Declaration], new_path_of: Mapping[str, str]) -> list[Pair]:
    """Every declaration of either side, with its counterpart if it has one. `new_path_of` has the renamed files."""
    namesakes: dict[Hashable, tuple[list[Declaration], list[Declaration]]] = {}
    for side, declarations in enumerate((old, new)):
        for each in declarations:
            namesakes.setdefault((each.name, each.is_definition), ([], []))[side].append(each)
    return [pair for olds, news in namesakes.values() for pair in _pair_namesakes(olds, news, new_path_of)]


def _pair_namesakes(olds: list[Declaration], news: list[Declaration], new_path_of: Mapping[str, str]) -> list[Pair]:
    """Overloads, the arms of an `#if`, and file statics share a name. The surest evidence pairs them first."""
    pairs = []
    for key, in_one_file in _EVIDENCE:
        if not (olds and news):
            break
        alike: dict[Hashable, tuple[list[Declaration], list[Declaration]]] = {}
        for each in olds:
            path = new_path_of.get(each.row.path, each.row.path)
            alike.setdefault((key(each), in_one_file and path), ([], []))[0].append(each)
        for each in news:
            alike.setdefault((key(each), in_one_file and each.row.path), ([], []))[1].append(each)
        paired: set[Declaration] = set()
        for sides in alike.values():
            for old, new in _likeliest_first(*sides):
                if old not in paired and new not in paired and (in_one_file or _may_have_moved(old, new)):
                    paired |= {old, new}
                    pairs.append(Pair(old, new))
        olds = [each for each in olds if each not in paired]
        news = [each for each in news if each not in paired]
    return pairs + [Pair(each, None) for each in olds] + [Pair(None, each) for each in news]


def _likeliest_first(olds: list[Declaration], news: list[Declaration]) -> list[tuple[Declaration, Declaration]]:
    if not 1 < len(olds) * len(news) <= MOST_COMPARISONS:
        return list(zip(olds, news, strict=False))
    candidates = [(old, new) for old in olds for new in news]
    return sorted(candidates, key=lambda pair: -similarity(pair[0].all_tokens, pair[1].all_tokens))


def _may_have_moved(old: Declaration, new: Declaration) -> bool:
    is_linked = old.name[1] in ("function", "variable") and old.row.name != "main"
    if is_linked and not (old.entry.is_file_local or new.entry.is_file_local):
        return True
    return similarity(old.all_tokens, new.all_tokens) >= MOVED_SIMILARITY
