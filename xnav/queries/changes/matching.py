"""Which declaration of the old side became which of the new."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from xnav.queries.changes.declarations import Declaration
from xnav.queries.changes.tokens import similarity

MOST_COMPARISONS = 2_500
"""Past this many pairs of namesakes that nothing else tells apart, they are paired in the order of the text."""
MOVED_SIMILARITY = 0.6
"""Two things of one name in different files, which each may have its own of, are the same one if this much alike."""


class Pair(NamedTuple):
    old: Declaration | None
    new: Declaration | None


def pair_up(old: Iterable[Declaration], new: Iterable[Declaration], new_path_of: Mapping[str, str]) -> list[Pair]:
    """Every declaration of either side, with its counterpart if it has one. `new_path_of` has the renamed files."""
    namesakes: dict[Hashable, tuple[list[Declaration], list[Declaration]]] = {}
    for side, declarations in enumerate((old, new)):
        for each in declarations:
            namesakes.setdefault((each.name, each.is_definition), ([], []))[side].append(each)
    return [pair for olds, news in namesakes.values() for pair in _Namesakes(olds, news, new_path_of).pairs()]


class _Namesakes:
    """Overloads, the arms of an `#if`, and file statics share a name. The surest evidence pairs them first."""

    def __init__(self, old: list[Declaration], new: list[Declaration], new_path_of: Mapping[str, str]) -> None:
        self._old, self._new = old, new
        self._new_path_of = new_path_of
        self._pairs: list[Pair] = []

    def pairs(self) -> list[Pair]:
        self._pair_by(lambda each: (each.text, each.row.condition), in_one_file=True)
        self._pair_by(lambda each: each.all_tokens, in_one_file=True)
        self._pair_by(lambda each: (each.head, each.row.condition), in_one_file=True)
        self._pair_by(lambda each: each.overload, in_one_file=True)
        self._pair_by(lambda each: each.all_tokens, in_one_file=False)
        self._pair_by(lambda each: each.overload, in_one_file=False)
        self._pair_by(lambda each: None, in_one_file=True)
        self._pair_by(lambda each: None, in_one_file=False)
        return self._pairs + [Pair(each, None) for each in self._old] + [Pair(None, each) for each in self._new]

    def _pair_by(self, key: Callable[[Declaration], Hashable], *, in_one_file: bool) -> None:
        if not (self._old and self._new):
            return
        alike: dict[Hashable, tuple[list[Declaration], list[Declaration]]] = {}
        for each in self._old:
            path = self._new_path_of.get(each.row.path, each.row.path)
            alike.setdefault((key(each), in_one_file and path), ([], []))[0].append(each)
        for each in self._new:
            alike.setdefault((key(each), in_one_file and each.row.path), ([], []))[1].append(each)
        paired: set[Declaration] = set()
        for olds, news in alike.values():
            for old, new in _likeliest_first(olds, news):
                if old not in paired and new not in paired and (in_one_file or _may_have_moved(old, new)):
                    paired |= {old, new}
                    self._pairs.append(Pair(old, new))
        self._old = [each for each in self._old if each not in paired]
        self._new = [each for each in self._new if each not in paired]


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
