"""Which of one file's `#define`s of a name are in force at a place in it. The parser and the resolver both ask this."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

Definition = TypeVar("Definition")


class Undefinition(NamedTuple):
    """An `#undef` or a `pop_macro`. What is defined between `since` and `at` is ended between `at` and `until`."""

    at: int
    since: int = -1
    """-1 takes in the definitions of other files."""
    until: int = sys.maxsize

    @property
    def is_restored(self) -> bool:
        return self.until < sys.maxsize


def restore(undefs: list[Undefinition], pushed_at: int, popped_at: int) -> None:
    """Add a `pop_macro`, which takes back all that was done to the name since its `push_macro`."""
    first = bisect_left(undefs, (pushed_at,))
    undefs[first:] = [each._replace(until=min(each.until, popped_at)) for each in undefs[first:]]
    undefs.append(Undefinition(popped_at, pushed_at))


def in_force(
    definitions: Sequence[Definition], offset_of: Callable[[Definition], int], undefs: Sequence[Undefinition], use: int
) -> tuple[Iterator[Definition], int]:
    """The definitions, the latest first; and the `#undef` that has ended those of other files, or -1.

    Several with no `#undef` between them are variants, as `#if` arms give.
    """
    undefined_at, popped = -1, list[Undefinition]()
    for position in range(bisect_left(undefs, (use,)) - 1, -1, -1):
        if (each := undefs[position]).until >= use:
            if each.since < 0:
                undefined_at = each.at
                break
            popped.append(each)
    first, last = (bisect_right(definitions, at, key=offset_of) for at in (undefined_at, use))
    latest = map(definitions.__getitem__, range(last - 1, first - 1, -1))
    return (one for one in latest if not any(each.since < offset_of(one) < each.at for each in popped)), undefined_at
