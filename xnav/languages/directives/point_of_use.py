"""How the declarations of a name stand to one place that uses it, under the build in force."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xnav.languages.cpp.lexical import to_bytes, to_text, tokens
from xnav.languages.directives.macro_values import MacroValue
from xnav.languages.directives.reading import Directives
from xnav.languages.directives.translation_unit import Moment, TranslationUnit
from xnav.languages.directives.truth import Truth


class Reading(NamedTuple):
    """How the preprocessor passed over one place."""

    truth: Truth
    moment: Moment
    is_surely_entered: bool
    """Whether every `#include` on the way to its file is certain."""


class PointOfUse:
    def __init__(self, unit: TranslationUnit, path: str, offset: int) -> None:
        self.unit = unit
        readings = self._readings(path, offset)
        self.moment = max(readings, key=lambda each: each.truth).moment if readings else ()

    def reading(self, path: str, offset: int) -> Reading | None:
        """None if the file is not entered. Of several passes, the last before the use that takes the place counts."""

        def weight(each: Reading) -> tuple[bool, bool, Truth, Moment]:
            return each.truth >= Truth.LIKELY, each.moment <= self.moment, each.truth, each.moment

        return max(self._readings(path, offset), key=weight, default=None)

    def is_in_force(self, name: str, definition: Reading) -> bool:
        """Whether a `#define` was passed before the use, with no `#undef` since."""
        if definition.truth < Truth.LIKELY or definition.moment > self.moment:
            return False
        return not self.has_ended(name, definition)

    def has_ended(self, name: str, definition: Reading) -> bool:
        ends = self.unit.undefinitions.get(name, ())
        return any(since < definition.moment < at < self.moment < until for since, at, until in ends)

    def _readings(self, path: str, offset: int) -> list[Reading]:
        visits = self.unit.visits.get(path, ())
        return [Reading(each.truth_at(offset), (*each.route, offset), each.is_certain) for each in visits]


def arms_around(file: Directives, offset: int) -> list[int]:
    """The positions of the directives that open the arms around an offset, but for the include guard."""
    directives = file.directives
    around = (arm for arm, closer in file.next_arm.items() if directives[arm][2] <= offset < directives[closer][1])
    return sorted(arm for arm in around if arm or not file.guard)


def macros_implied_by(file: Directives, arms: list[int]) -> dict[str, MacroValue]:
    """What must be so for these arms to be taken, as far as their conditions plainly say."""
    implied = (each for arm in _with_earlier_arms(file, arms) for each in _implications(file, arm, holds=arm in arms))
    return {name: MacroValue(" 1" if is_set else None, True) for name, is_set in implied}


def names_tested_by(file: Directives, arms: list[int]) -> set[str]:
    """The names in the conditions that decide whether these arms are taken."""
    spellings = (each for arm in _with_earlier_arms(file, arms) for each in _spellings(file.directives[arm][3]))
    return set(filter(str.isidentifier, spellings))


def _spellings(condition: str) -> list[str]:
    return [to_text(spelling) for spelling, _, _ in tokens(to_bytes(condition))]


def _with_earlier_arms(file: Directives, arms: list[int]) -> Iterator[int]:
    previous = {closer: arm for arm, closer in file.next_arm.items()}
    for arm in arms:
        yield arm
        while file.directives[arm][0] in ("elif", "else"):
            arm = previous[arm]
            yield arm


def _implications(file: Directives, arm: int, holds: bool) -> Iterator[tuple[str, bool]]:
    kind, _, _, text = file.directives[arm]
    if kind in ("ifdef", "ifndef"):
        yield text, holds == (kind == "ifdef")
    elif kind != "else":
        # If `a && b` holds, both do; if `a || b` does not, neither does. Of `a || b` that holds, `a` is assumed.
        condition = " ".join(_spellings(text))
        terms = condition.split(" || ")[0].split(" && ") if holds else condition.split(" || ")
        for term in terms:
            if test := re.fullmatch(r"(! )?(?:defined |(?:defined|IS_[A-Z]+) \( )?([A-Za-z_]\w*)(?: \))?", term):
                yield test[2], holds != bool(test[1])
