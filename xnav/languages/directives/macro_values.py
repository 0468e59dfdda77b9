"""What is known of the macros at one point, and how surely."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

FEATURE_TEST = "(<built in>)"
"""The text of a macro that the compiler itself answers, such as `__has_include`."""
GUESSED = "/* guessed */"
"""Starts the text of a macro that is surely defined but whose value is a guess, such as a compiler's version."""


class MacroValue(NamedTuple):
    text: str | None
    """What follows `#define NAME`, parameters included. None if the name is not defined."""
    is_certain: bool


class MacroScope(Protocol):
    """The macros at one point of a translation unit."""

    def value(self, name: str) -> MacroValue | None:
        """None if nothing says anything of the name."""

    def absence_is_certain(self, name: str) -> bool:
        """For a name that `value` does not know: whether the real build surely leaves it undefined too."""
        return False

    def feature_test(self, name: str, argument: str) -> tuple[int, bool]:
        """The result of `__has_include(...)` or its like, and whether it is certain."""
        return 0, False


class KnownMacros(MacroScope):
    """A scope that knows some macros, and nothing of the rest."""

    def __init__(self, text_of: Callable[[str], str | None]) -> None:
        self.text_of = text_of

    def value(self, name: str) -> MacroValue | None:
        return None if (text := self.text_of(name)) is None else MacroValue(text, True)
