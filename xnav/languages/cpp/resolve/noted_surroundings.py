"""A file's surroundings, with a note of each macro and fragment that parsing the file has asked for."""

from collections.abc import Container, Sequence

from xnav.languages import dependencies
from xnav.languages.surroundings import Surroundings


class NotedSurroundings:
    """The parser remembers its answers, so whatever uses the parse has read all that was ever asked here."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.read: set[str] = set()
        self._surroundings = surroundings
        self._macro_names = surroundings.macro_names
        self._is_macro: dict[object, bool] = {}

    @property
    def macro_names(self) -> Container[bytes]:
        return self

    def __contains__(self, name: object) -> bool:
        is_macro = self._is_macro.get(name)
        if is_macro is None:
            assert isinstance(name, bytes)
            self.read.add(dependencies.macro_texts(name))
            is_macro = self._is_macro[name] = name in self._macro_names
        return is_macro

    def macro_texts(self, name: bytes) -> Sequence[bytes]:
        self.read.add(dependencies.macro_texts(name))
        return self._surroundings.macro_texts(name)

    def surely_sees(self, name: bytes) -> bool:
        return self._surroundings.surely_sees(name)

    def fragment(self, spelled: str) -> tuple[str, bytes] | None:
        if found := self._surroundings.fragment(spelled):
            self.read.add(dependencies.text_of(found[0]))
        return found
