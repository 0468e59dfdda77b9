"""Which files of a view hold a word.

The first scan of a large tree leaves the words out, as they are over half of its work and a first answer needs few.
Until `late_words` has stored them, the files' own text stands in.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from xnav.languages.prelude import PRELUDE
from xnav.languages.words import NON_ASCII, file_words, search_words
from xnav.store.database import WORDS_PER_PAGE

if TYPE_CHECKING:
    from xnav.indexing.view import View

_WORDS_KEPT = 256


class Words:
    def __init__(self, view: "View", overlaid_scans: Collection[int]) -> None:
        self._view, self._database = view, view.database
        self._hidden_scans = [*view.snapshot.scans[:1], *overlaid_scans]
        """Stored scans whose words are not the tree's: the prelude's, and those that overlays hide."""
        self._kept = lru_cache(_WORDS_KEPT)(self._stored)
        self._are_stored = False
        self._read: dict[str, bytes | None] = {}
        self.searched: dict[str, Collection[str]] = {}
        """The files that a pass over the text found for each word."""

    @property
    def are_stored(self) -> bool:
        if not self._are_stored and self._database.has_all_words():
            self._are_stored, self._read, self.searched = True, {}, {}
        return self._are_stored

    def lacking(self) -> list[str]:
        """The files whose words are not stored, in the order of their scans."""
        paths = self._view.path_of_scan
        return [paths[scan] for scan in self._database.scans_without_words() if scan in paths]

    def stored(self, word: str) -> Collection[str]:
        """Of the files whose words are stored, those that may hold a word, in any case."""
        return self._kept(word) if self.are_stored else self._stored(word)

    def among(self, word: str, paths: Iterable[str]) -> Collection[str]:
        """The files that may hold a word. While words are lacking, only `paths` are read for it."""
        if self.are_stored:
            return self._kept(word)
        found = [path for path in paths if path in self._view.slots]
        for path in found:
            if path not in self._read:
                self._read[path] = self._words_of(path)
        for each in search_words(word):
            spaced = b" %b " % each.encode()
            found = [path for path in found if (held := self._read[path]) is None or spaced in held]
        # A file in another language has its words from the start, with the names that it only implies.
        return {*found, *self._stored(word)}

    def page(self, prefix: str, at_least: int, after: str) -> tuple[list[tuple[str, int]], str]:
        """Stored words that sort after `after`, and what the next page is to follow, if there is one."""
        prefix = prefix.lower()
        if prefix:
            counted = self._database.present_words(prefix, after, without=self._hidden_scans)
        else:
            # Leaving out hidden scans would take seconds here, and whoever reads the whole list searches next.
            counted = self._database.words(after, at_least)
        last = counted[-1][0] if len(counted) == WORDS_PER_PAGE else ""
        if self._view.buffers:
            counts = Counter(dict(counted))
            for held in self._of_buffers.values():
                counts.update(word for word in held if word.startswith(prefix) and after < word <= (last or word))
            counted = sorted(counts.items())
        return [entry for entry in counted if entry[1] >= at_least and entry[0] != NON_ASCII], last

    def _stored(self, word: str) -> Collection[str]:
        words = search_words(word)
        if not words:
            return self._view.slots.keys()
        found = set(map(self._view.path_of_scan.get, self._database.scans_with_words(words)))
        found.update(path for path, held in self._of_buffers.items() if held.issuperset(words))
        return frozenset(path for path in found if path is not None and path != PRELUDE)

    def _words_of(self, path: str) -> bytes | None:
        """None for a file that has changed since its scan, which may have held any word."""
        text = self._view.scanned_text(path)
        return None if text is None else b" %b " % file_words(text)

    @cached_property
    def _of_buffers(self) -> dict[str, set[str]]:
        return {path: set((each.scan.words or b"").decode().split(" ")) for path, each in self._view.buffers.items()}
