"""What reading one file needs to know about the rest of the tree."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from xnav.workspace.file_kinds import folded_name

LIST_MARK = b"#entries"
"""A scan reports a header that only lists uses of a macro as if it defined a macro of this name. What was made of
such a header is then kept current in the same way as what was made of a macro."""


UNDEFINED = b"#undef"
"""In a scan, the text of a macro that the file only undefines."""
BEFORE = b"#before"
"""In a scan, a macro that is defined before a header's `#include` has one more text: this, with the number of earlier
`#include`s. If the next one after its last definition is a fragment's, it has this text with that fragment's key."""


def written(texts: Sequence[bytes]) -> list[bytes]:
    """Of a macro's texts in a scan, those that follow its name in a `#define`."""
    return [text for text in texts if not text.startswith(b"#")]


def includes_before(texts: Sequence[bytes]) -> int | None:
    """How many `#include`s come before a macro, from its texts in a scan. None if no header is included after it."""
    return next((int(rest) for text in texts if (rest := text.removeprefix(BEFORE)).isdigit()), None)


def fragment_key(path: str) -> bytes:
    """What stands for a fragment among the names that a file asked for."""
    return b"/" + folded_name(path).encode("utf-8", "surrogateescape")


class Surroundings(Protocol):
    """The tree as one file sees it."""

    def may_define(self, name: bytes) -> bool:
        """A quick first test of whether `macro_texts` may have an answer."""

    def macro_texts(self, name: bytes) -> Sequence[bytes]:
        """What follows `#define NAME` in other files, as written.

        The nearest file comes first, and in it the last definition, which is the `#else` arm's.
        """

    def surely_sees(self, name: bytes) -> bool:
        """Whether the file includes a definition of a macro, and nothing that takes it back."""

    def fragment(self, spelled: str) -> tuple[str, bytes] | None:
        """The path and text of what an `#include` names, if that is a `.def`, an `.inc` or a list of a macro's uses."""


class Extraction(NamedTuple):
    """One file's declarations, ready to store."""

    packed: bytes
    terms: list[str]
    """The search terms that lead to this file: see `xnav.languages.cpp.ir.facts`."""
    declarations: int
