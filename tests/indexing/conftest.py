from collections.abc import Iterator

import pytest

from tests.indexing import toy_extractor
from xnav.indexing import extraction, facts_cache, scanning
from xnav.indexing.index import Index
from xnav.workspace import stamps


class Recovering:
    """An index whose every method recovers from damage, as every question of a navigator does."""

    def __init__(self, index):
        self._index = index

    def __getattr__(self, name):
        member = self._index.recovering(lambda: getattr(self._index, name))
        if not callable(member):
            return member

        def call(*arguments, **options):
            answer = member(*arguments, **options)
            return list(answer) if isinstance(answer, Iterator) else answer

        return lambda *arguments, **options: self._index.recovering(lambda: call(*arguments, **options))


@pytest.fixture
def open_index(monkeypatch):
    """Opens a refreshed index that uses the toy extractor. Its notices are collected in `notices`."""
    monkeypatch.setattr(extraction, "declarations_of", toy_extractor.extract)
    opened = []

    def open_(root, refresh=True, **options):
        notices = []
        index = Recovering(Index(str(root), on_notice=notices.append, **{"jobs": 2, **options}))
        index.notices = notices
        opened.append(index)
        if refresh:
            index.refresh()
        return index

    yield open_
    for index in opened:
        index.close()


@pytest.fixture
def index_of(make_tree, open_index):
    return lambda files: open_index(make_tree(files))


@pytest.fixture
def workers(monkeypatch):
    """Use worker processes however little there is to do."""
    monkeypatch.setattr(facts_cache, "POOL_BYTES", 0)
    monkeypatch.setattr(scanning, "POOL_FILES", 0)


@pytest.fixture
def settled(monkeypatch):
    """Trust the stamps of files that were only just written, as one would a moment later."""
    monkeypatch.setattr(stamps, "_FINE_TICK_NS", 0)
    monkeypatch.setattr(stamps, "_COARSE_TICK_NS", 0)
