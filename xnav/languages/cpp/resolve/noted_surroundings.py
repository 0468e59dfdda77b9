"""A file's surroundings, with a note of each macro and fragment that parsing the file has asked for."""

from collections.abc import Sequence

from xnav.languages import dependencies
from xnav.languages.surroundings import Surroundings


class NotedSurroundings:
    """The parser remembers its answers, so whatever uses the parse has read all that was ever asked here."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.read: set[str] = set()
        self._surroundings = surroundings

    def may_define(self, name: bytes) -> bool:
        self.read.add(dependencies.macro_texts(name))
        return self._surroundings.may_define(name)

    def macro_texts(self, name: bytes) -> Sequence[bytes]:
        self.read.add(dependencies.macro_texts(name))
        return self._surroundings.macro_texts(name)

    def surely_sees(self, name: bytes) -> bool:
        return self._surroundings.surely_sees(name)

    def fragment(self, spelled: str) -> tuple[str, bytes] | None:
        if found := self._surroundings.fragment(spelled):
            self.read.add(dependencies.text_of(found[0]))
        return found
