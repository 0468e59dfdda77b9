"""Which files hold a word or a mark, whether or not the words are stored yet."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from xnav.languages import dependencies
from xnav.languages.prelude import PRELUDE
from xnav.languages.words import mark_of, search_words

if TYPE_CHECKING:
    from xnav.indexing.index import Index


class WordSearch:
    def __init__(self, index: "Index") -> None:
        self._index = index

    def files(self, word: str) -> Collection[str]:
        """The files that may hold a word, in any case."""
        paths = self.may_declare(word)
        self._index.recorder.note(
            {*map(dependencies.new_spelling_of, search_words(word)), *map(dependencies.text_of, paths)}
        )
        return paths

    def may_declare(self, word: str, among: Iterable[str] | None = None) -> Collection[str]:
        """The same without dependencies, for a search that records those of the declarations itself.

        Files of C and C++ that are not `among` some may be left out.
        """
        words = self._index.view.words
        if among is not None:
            return words.among(word, among)
        self.expect([word])
        found = words.searched.get(word.lower())
        return words.stored(word) if found is None else found

    def expect(self, words: Iterable[str]) -> None:
        """Say which words are about to be asked for. While the index lacks words, one pass then finds them all."""
        if not self.are_stored:
            from xnav.indexing.late_words import search_text

            search_text(self._index, words)

    def count(self, word: str) -> int:
        """Of the files that hold it, for an estimate of work. No stored result may rest on it."""
        return len(self.may_declare(word))

    def marked(self, prefix: str, name: str) -> set[str]:
        """The files that have the mark of a prefix and a name."""
        mark = mark_of(prefix, name.encode("utf-8", "surrogateescape"))
        paths = {path for path, _ in self._index.facts_cache.macros.definitions(mark)} - {PRELUDE}
        self._index.recorder.note({dependencies.new_spelling_of(mark.decode()), *map(dependencies.text_of, paths)})
        return paths

    def marks(self, prefix: str) -> Mapping[str, set[str]]:
        """Those that start so, with their files. No dependency is noted."""
        return self._index.view.marked(prefix)

    @property
    def are_stored(self) -> bool:
        return self._index.view.words.are_stored

    def store(self, nice: int = 0) -> None:
        """Those that the first scan has left out."""
        if not self.are_stored:
            from xnav.indexing.late_words import store_words

            store_words(self._index, nice)

    def listed(self, prefix: str = "", at_least: int = 1) -> Iterator[tuple[str, int]]:
        """Words in lower case, sorted, each with its number of files. With no prefix, some may be out of date."""
        self.store()
        page, last = self._index.view.words.page(prefix, at_least, "")
        yield from page
        while last:
            page, last = self._index.view.words.page(prefix, at_least, last)
            yield from page
