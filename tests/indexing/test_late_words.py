"""A large tree's first scan leaves the words out. No answer may show that."""

from contextlib import closing

import pytest

from xnav.indexing import late_words, scanning
from xnav.indexing.index import Index
from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.store import locks

TREE = {
    "bell.h": "#define CHIME ring\nvoid ring(void);\n",
    "bell.c": '#include "bell.h"\nvoid ring(void) {}\n',
    "door.c": '#include "bell.h"\nvoid open_door(void) { CHIME(); /* Ring */ }\n',
    "other.c": "int string, ringing, größe;\n",
    "Kconfig": 'config BELL\n\tbool "Bell"\n',
}
WORDS = ["ring", "RING", "ringing", "größe", "CONFIG_BELL", "absent", "bell.h"]


@pytest.fixture
def index(make_tree, monkeypatch):
    monkeypatch.setattr(scanning, "FILES_WITH_LATE_WORDS", 2)
    opened = Index(str(make_tree(TREE)), jobs=1)
    opened.refresh()
    yield opened
    opened.close()


@pytest.mark.parametrize("in_workers", [False, True])
def test_a_pass_finds_what_the_stored_words_do(index, monkeypatch, in_workers):
    monkeypatch.setattr(late_words, "MOST_PASSES", 100)
    if in_workers:
        monkeypatch.setattr(scanning, "POOL_FILES", 1)
        index.jobs = 2
    by_pass = [set(index.words.files(word)) for word in WORDS]
    among_all = [set(index.words.may_declare(word, index.paths())) for word in WORDS]
    assert not index.words.are_stored
    index.words.store()
    assert index.words.are_stored
    assert by_pass == among_all == [set(index.words.files(word)) for word in WORDS]
    assert by_pass[0] == {"bell.h", "bell.c", "door.c"}


def test_a_pass_finds_a_word_whose_lower_case_has_other_letters(make_tree, monkeypatch):
    monkeypatch.setattr(scanning, "FILES_WITH_LATE_WORDS", 2)
    with closing(Index(str(make_tree({"a.c": "int İzmir;\n", "b.c": ""})), jobs=1)) as index:
        index.refresh()
        assert set(index.words.files("İzmir")) == {"a.c"}


def test_words_that_are_expected_share_a_pass(index):
    index.words.expect(WORDS)
    by_pass = [set(index.words.files(word)) for word in WORDS]
    assert index.database.get("passes") == b"1"
    index.words.store()
    assert by_pass == [set(index.words.files(word)) for word in WORDS]


def test_a_list_asks_for_the_words_of_pasted_names_in_one_pass(make_tree, monkeypatch):
    monkeypatch.setattr(scanning, "FILES_WITH_LATE_WORDS", 2)
    tree = {
        "a.h": "#define GET(x) get_##x\n#define SIZE(x) x##_size\nint get_own_buffer_size(void);\n",
        "b.c": '#include "a.h"\nint f(void) { return GET(own_buffer_size)() + SIZE(get_own_buffer)(); }\n',
    }
    with closing(Navigator(str(make_tree(tree)), jobs=1)) as navigator:
        navigator.refresh()
        batches = list(navigator.references(navigator.find("get_own_buffer_size")[0]))
        assert [len(batch) for batch in batches] == [1, 2]
        assert navigator._analysis.index.database.get("passes") == b"2"


def test_passes_are_counted_across_processes_and_end_in_storing_the_words(index):
    for number in range(late_words.MOST_PASSES + 1):
        assert not index.words.are_stored
        other = Index(index.root, jobs=1)
        assert not other.words.files(f"word{number}")
        other.close()
    assert index.words.are_stored


def test_a_question_does_not_wait_for_the_process_that_stores_the_words(index, monkeypatch):
    monkeypatch.setattr(late_words, "MOST_PASSES", 0)
    with locks.locked(index.path, "words", pytest.fail):
        assert set(index.words.files("ringing")) == {"other.c"}


def test_a_file_that_changes_before_its_words_are_stored_is_not_filed_under_the_new_ones(index, tmp_path):
    with open(f"{index.root}/other.c", "w") as file:
        file.write("int knock;\n")
    index.words.store()
    assert index.view.words.lacking() == ["other.c"]
    assert "other.c" in index.words.files("ringing")
    index.refresh()
    assert index.words.are_stored
    assert (set(index.words.files("ringing")), set(index.words.files("knock"))) == (set(), {"other.c"})


def test_a_complete_index_has_all_words(index):
    index.complete()
    assert index.words.are_stored


def test_the_symbol_search_ranks_by_use_once_the_words_are_stored(make_tree, monkeypatch):
    monkeypatch.setattr(scanning, "FILES_WITH_LATE_WORDS", 2)
    users = {f"user{number}.c": '#include "bell.h"\nstatic int n = sizeof ring_zz;\n' for number in range(8)}
    navigator = Navigator(str(make_tree({"bell.h": "int ring_a, ring_zz;\n", **users})), jobs=1)
    navigator.refresh()
    navigator.outline("bell.h")
    navigator.match_symbols("ring")
    navigator.complete_index()
    assert [row.name for row in navigator.best_matches("ring", 2)] == ["ring_zz", "ring_a"]
    navigator.close()
