"""What reading one file needs to know about the rest of the tree."""

from collections.abc import Container, Sequence
from typing import NamedTuple, Protocol


class Surroundings(Protocol):
    """The tree as one file sees it."""

    @property
    def macro_names(self) -> Container[bytes]:
        """A quick first test: every name for which `macro_texts` may have an answer."""

    def macro_texts(self, name: bytes) -> Sequence[bytes]:
        """What follows `#define NAME` in other files, as written.

        The nearest file comes first, and in it the last definition, which is the `#else` arm's.
        """

    def fragment(self, spelled: str) -> tuple[str, bytes] | None:
        """The path and text of the `.def` or `.inc` file that an `#include` in this file names."""


class Extraction(NamedTuple):
    """One file's declarations, ready to store."""

    packed: bytes
    terms: list[str]
    """The search terms that lead to this file: see `xnav.languages.cpp.ir.facts`."""
    declarations: int
