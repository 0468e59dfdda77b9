"""Headers that are not indexed, and are read when a question needs them: the system's, and those that a build makes."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache

from xnav.indexing.compilation.header_search import HeaderSearch
from xnav.languages.directives.reading import Directives, Header, header_name

MOST_HEADERS = 5000
"""How many a search passes through. All of libstdc++ with the C library has about 800."""


class IncludeWalk:
    """Follows every `#include` of headers outside the index, whatever `#if` it stands under."""

    def __init__(self, search: HeaderSearch, directives: Callable[[str], Directives], indexed: Container[str]) -> None:
        self.search = search
        self._directives = directives
        self._indexed = indexed
        self.included = cache(lambda path: list(self._find_included(path)))

    def closure(self, paths: Iterable[str]) -> list[str]:
        """These headers and those outside the index that they include at any depth, the nearest first."""
        found = list(dict.fromkeys(paths))
        seen = set(found)
        for path in found:
            for header in self.included(path):
                if header.path not in seen and header.path not in self._indexed and len(found) < MOST_HEADERS:
                    seen.add(header.path)
                    found.append(header.path)
        return found

    def _find_included(self, path: str) -> Iterator[Header]:
        for kind, _, _, text in self._directives(path).directives:
            name = header_name(text) if kind in ("include", "include_next") else None
            if name and (header := self.search.find(path, *name, is_next=kind == "include_next")):
                yield header


class OutsideSurroundings:
    """The `Surroundings` of a header that is not indexed: the macros of the headers that are read with it."""

    def __init__(self, headers: Iterable[Directives], tree_macros: Callable[[bytes], Sequence[bytes]]) -> None:
        self._tree_macros = tree_macros
        self._texts: dict[str, list[str]] = {}
        for header in headers:
            for run in reversed(header.definitions.values()):
                for name, text in run.items():
                    self._texts.setdefault(name, []).append(text)

    def may_define(self, name: bytes) -> bool:
        return bool(self.macro_texts(name))

    def macro_texts(self, name: bytes) -> Sequence[bytes]:
        texts = self._texts.get(name.decode("utf-8", "surrogateescape"))
        return self._tree_macros(name) if texts is None else [text.encode("utf-8", "surrogateescape") for text in texts]

    def surely_sees(self, name: bytes) -> bool:
        return True

    def fragment(self, spelled: str) -> tuple[str, bytes] | None:
        return None


def spells(text: bytes, word: str) -> bool:
    spelling = word.encode("utf-8", "surrogateescape")
    return spelling in text and re.search(rb"%b\b(?<!\w%b)" % ((re.escape(spelling),) * 2), text) is not None
