"""The words that a first scan has left out: searching the text for some, and storing them all."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from xnav.indexing.scanning import each_file
from xnav.indexing.snapshot import Snapshot
from xnav.indexing.view import View
from xnav.languages.words import file_words, held_words, search_words
from xnav.store import locks
from xnav.store.database import Database
from xnav.workspace.file_source import FileSource

if TYPE_CHECKING:
    from xnav.indexing.index import Index

Found = TypeVar("Found")

MOST_PASSES = 6
"""Storing all words costs about twice as much as this many passes over the text. After them, a question stores them."""
MOST_WORDS_PER_PASS = 24
_BYTES_PER_COMMIT = 3 << 20


class _Taken(Exception):
    """Another process is storing the words."""


def search_text(index: "Index", wanted: Iterable[str]) -> None:
    """Find the files that the stored words would give. A pass for many words costs little more than for one."""
    view, words, database = index.view, index.view.words, index.database
    new = [word for key, word in {each.lower(): each for each in wanted}.items() if key not in words.searched]
    for first in range(0, len(new), MOST_WORDS_PER_PASS):
        passes = int(database.get("passes") or 0)
        if passes >= MOST_PASSES:
            with suppress(_Taken):
                store_words(index, while_waiting=_give_up)
        if not (lacking := words.lacking()):
            return
        database.put_if_free({"passes": b"%d" % (passes + 1)})
        # The stored words are read second, since another process may store more in between.
        found = {word: set(words.stored(word)) for word in new[first : first + MOST_WORDS_PER_PASS]}
        search = partial(held_words, {word: search_words(word) for word in found})
        for batch in _each_text(index, view, lacking, search):
            for path, held in batch:
                for word in found if held is None else held:
                    found[word].add(path)
        words.searched.update((word.lower(), frozenset(paths)) for word, paths in found.items())


def store_words(index: "Index", nice: int = 0, while_waiting: Callable[[str], None] | None = None) -> None:
    """A file that has changed since its scan is left for the next refresh."""
    view, database = index.saved_view, index.database

    def store(lot: dict[int, bytes]) -> None:
        with database.writing():
            database.add_words(lot)

    with locks.locked(index.path, "words", while_waiting or index.reporter.waiting()):
        lot, size = dict[int, bytes](), 0
        # The index is left free while a lot is gathered, so that other processes can store facts.
        for batch in _each_text(index, view, view.words.lacking(), file_words, nice):
            for path, words in batch:
                if words is not None:
                    lot[view.snapshot.scans[view.slots[path]]] = words
                    size += len(words)
            if size > _BYTES_PER_COMMIT:
                store(lot)
                lot, size = {}, 0
        if lot:
            store(lot)
            database.shrink_log()


def _each_text(
    index: "Index", view: View, paths: list[str], read: Callable[[bytes], Found], nice: int = 0
) -> Iterator[list[tuple[str, Found | None]]]:
    """With None for a file that has changed since its scan, or cannot be read."""
    done = 0
    arguments = read, view.source, view.database.path, view.snapshot
    with closing(each_file(paths, index.jobs, lambda *_: None, _reader, *arguments, nice=nice)) as batches:
        for batch in batches:
            yield batch
            done += len(batch)
            index.reporter.report("scan", done, len(paths))


def _reader(
    read: Callable[[bytes], Found], source: FileSource, index: str, snapshot: Snapshot
) -> Callable[[str], Found | None]:
    view = View(source, Database(index), snapshot)
    return lambda path: None if (text := view.scanned_text(path)) is None else read(text)


def _give_up(holder: str) -> None:
    raise _Taken
