import random
from contextlib import closing
from pathlib import Path

import pytest

from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.queries.symbol_search import catalogue, matching, project_tree

TREE = {
    "db.h": """
        #define WRITE_LIMIT 4
        namespace store {
        struct WriteBatch { void Clear(); };
        class DBImpl { public: void Write(); void WriteLevel0Table(); void Rewrite(); };
        void write(int fd);
        }
        void rare_widget(); void rare_wombat();
    """,
    "db.cc": '#include "db.h"\nusing namespace store;\nvoid DBImpl::Write() {}\n',
    **{f"use{number}.cc": "void rare_wombat();\n" for number in range(5)},
}


@pytest.fixture
def tree(open_tree):
    navigator = open_tree(TREE)
    navigator.load_catalogue()
    return navigator


def names(navigator, pattern, limit=100):
    matches = navigator.match_symbols(pattern, limit, wait=True)
    while navigator.has_more_matches:
        matches = navigator.match_symbols(pattern, limit)
    return [match.qualified for match in matches]


def test_exact_names_come_before_prefixes_and_those_before_the_rest(tree):
    found = names(tree, "write")
    assert found[:2] == ["store::write", "store::DBImpl::Write"]
    assert set(found[2:5]) == {"store::WriteBatch", "WRITE_LIMIT", "store::DBImpl::WriteLevel0Table"}
    assert found[5:] == ["store::DBImpl::Rewrite", "store::WriteBatch::Clear"]


def test_case_matters_only_with_a_capital(tree):
    assert names(tree, "WRI") == ["WRITE_LIMIT"]


@pytest.mark.parametrize("pattern", ["DBImpl::Write", "dbimplwrite", "dbi::wri", "impl Write"])
def test_qualified_name_is_matched(tree, pattern):
    assert names(tree, pattern)[0] == "store::DBImpl::Write"


def test_much_used_names_come_first(tree):
    assert names(tree, "rare_w") == ["rare_wombat", "rare_widget"]


def test_pattern_is_only_text(tree):
    assert names(tree, "[^\\(.*") == names(tree, "") == []


def test_function_defined_outside_its_namespace_is_no_method(open_tree):
    navigator = open_tree({"a.cpp": "namespace a { void go(); }\nvoid a::go() {}\n"})
    navigator.load_catalogue()
    [row] = navigator.match_rows(navigator.match_symbols("go", wait=True))
    assert (row.line, row.symbol, row.kind, row.role) == (2, "a::go", "function", "definition")


def test_match_leads_to_the_definition(tree):
    [match] = tree.match_symbols("DBImpl::Write", 1, wait=True)
    assert tree.locate(match) == ("db.cc", 3, 14)


@pytest.mark.parametrize("pattern", ["DBImpl::Write", "dbimpl::write"])
def test_spelled_name_is_found_before_anything_is_extracted(open_tree, pattern):
    assert names(open_tree(TREE), pattern)[0] == "store::DBImpl::Write"


def test_slices_add_up_to_the_whole_answer(tree, monkeypatch):
    whole = names(tree, "wr")
    names(tree, "other")
    monkeypatch.setattr(matching, "SLICE_SECONDS", -1)
    found, calls = tree.match_symbols("wr"), 1
    while tree.has_more_matches:
        found, calls = tree.match_symbols("wr"), calls + 1
    assert [match.qualified for match in found] == whole
    assert calls > 1


def test_waiting_ends_once_the_first_match_is_sure(tree, monkeypatch):
    monkeypatch.setattr(matching, "SLICE_SECONDS", -1)
    assert tree.match_symbols("rare_wid", wait=True)[0].qualified == "rare_widget"
    assert tree.has_more_matches


def test_typing_on_gives_the_same_as_asking_afresh(tree):
    afresh = names(tree, "db0t")
    assert [names(tree, "db0t"[:length]) for length in range(1, 5)][-1] == afresh == ["store::DBImpl::WriteLevel0Table"]


def test_project_tree_lists_containers_first(tree):
    assert [match.qualified for match in tree.members("")] == ["store", "rare_widget", "rare_wombat"]
    assert [match.qualified for match in tree.members("store")] == [
        "store::DBImpl",
        "store::WriteBatch",
        "store::write",
    ]


def test_crowd_of_global_names_is_divided_by_its_letters(open_tree, monkeypatch):
    monkeypatch.setattr(project_tree, "MOST_GLOBAL_NAMES", 3)
    monkeypatch.setattr(project_tree, "MOST_NAMES_IN_A_GROUP", 3)
    navigator = open_tree({"a.cpp": "namespace net {}\nint a, ab, Abc, ax, b, Été;\n"})
    navigator.load_catalogue()
    tree = {scope: [each.qualified for each in navigator.members(scope)] for scope in ("", "a*", "ab*", "é*")}
    assert tree == {"": ["a*", "b*", "net", "é*"], "a*": ["ab*", "ax*", "a"], "ab*": ["ab", "Abc"], "é*": ["Été"]}


def test_the_answer_does_not_depend_on_the_history_of_the_index(open_tree, monkeypatch, tmp_path):
    monkeypatch.setattr(catalogue, "_WORTH_STASHING", 0)
    monkeypatch.setattr(catalogue, "_USE_COUNTS_WORTH_STASHING", 0)
    monkeypatch.setattr(catalogue, "_BLOCK_BYTES", 60)
    chance = random.Random(3)

    def text():
        return "".join(f"int put_{chance.randrange(60)}(void);\n" for _ in range(chance.randrange(25)))

    def answers(navigator):
        navigator.refresh()
        navigator.load_catalogue()
        found = []
        for pattern, limit in (("pu", 1), ("put", 3), ("t_1", 2), ("p2", 1), ("put", 100)):
            matches = navigator.match_symbols(pattern, limit)
            while navigator.has_more_matches:
                matches = navigator.match_symbols(pattern, limit)
            found.append(matches)
        return found

    running = open_tree({f"{number}.h": text() for number in range(20)})
    for step in range(6):
        answers(running)
        for number in chance.sample(range(20), 4):
            Path(running.root, f"{number}.h").write_text(text() if step % 2 else "")
        with closing(Navigator(running.root, jobs=1)) as restarted:
            from_the_stash = answers(restarted)
        with monkeypatch.context() as patch:
            patch.setenv("XNAV_CACHE", str(tmp_path / f"fresh{step}"))
            with closing(Navigator(running.root, jobs=1)) as fresh:
                assert answers(fresh) == from_the_stash == answers(running)


def test_edits_show_in_this_run_and_in_a_stashed_catalogue(open_tree, monkeypatch):
    monkeypatch.setattr(catalogue, "_WORTH_STASHING", 0)
    first = open_tree(TREE)
    first.load_catalogue()
    Path(first.root, "db.h").write_text("void rare_walrus();\n")
    second = Navigator(first.root, jobs=1)
    for navigator in (second, first):
        navigator.refresh()
        navigator.load_catalogue()
        assert names(navigator, "rare_w") == ["rare_wombat", "rare_walrus"]
    second.close()


def test_of_equal_names_the_least_buried_comes_first(open_tree):
    navigator = open_tree({"a/b/c.h": "#define LIMIT 1\n", "z/top.h": "#define LIMIT 2\n"})
    navigator.complete_index()
    assert [match.path for match in navigator.match_symbols("LIMIT", 10, wait=True)] == ["z/top.h", "a/b/c.h"]


def test_initials_favour_a_name_that_they_reach_over_the_members_of_a_scope(open_tree):
    users = {f"{n}.cpp": "int status;" for n in range(40)}
    navigator = open_tree({"a.cpp": "struct JobQueue { void Drain(); struct Drainer { int status; }; };", **users})
    navigator.load_catalogue()
    assert navigator.match_symbols("jqdr", wait=True)[-1].qualified == "JobQueue::Drainer::status"


FOLDERS = {
    "a_test.c": "void pump(void) {}\n" + "".join(f"void pump_{number}(void) {{}}\n" for number in range(30)),
    "examples/a.c": "static void pump(void) {}\n",
    "lib/deep/down/pump.c": "static void pump(void) {}\nvoid pump_the_water(void) {}\n",
    "net/pipe.cc": "struct P { int operator/(P); };\nvoid repump() {}\n",
}


@pytest.fixture
def folders(open_tree):
    navigator = open_tree(FOLDERS)
    navigator.load_catalogue()
    return navigator


def test_samples_and_tests_come_last_among_names_that_fit_as_well(folders):
    paths = [row.path for row in folders.best_matches("pump", 5)]
    assert paths == ["lib/deep/down/pump.c", "a_test.c", "examples/a.c", "lib/deep/down/pump.c", "a_test.c"]


def test_a_crowd_of_tests_does_not_hide_the_name_after_them(folders):
    assert names(folders, "pump_", 1) == ["pump_the_water"]


def test_a_namespace_is_not_a_test_because_one_opens_it(open_tree):
    navigator = open_tree({"a_test.cc": "namespace weir {}\n", "b.cc": "namespace weir {}\n"})
    assert [row.path for row in navigator.best_matches("weir", 5)] == ["b.cc"]


@pytest.mark.parametrize("pattern", ["pump net/", "./net/ pump", "path:pipe pump", "ib/ pump net/", "operator/ net/"])
def test_a_folder_narrows_before_the_limit_cuts(folders, pattern):
    assert [row.path for row in folders.best_matches(pattern, 1)] == ["net/pipe.cc"]


def test_a_folder_narrows_before_the_index_is_complete(open_tree):
    assert open_tree(FOLDERS).match_symbols("pump examples/", wait=True)[0].path == "examples/a.c"


def test_each_narrowing_has_its_own_answer(folders):
    assert [row.name for row in folders.best_matches("pump", 1, ["net"])] == ["repump"]
    assert [row.name for row in folders.best_matches("pump", 1)] == ["pump"]
    assert "a_test.c" not in [row.path for row in folders.best_matches("pump", 4, no_tests=True)]
    assert folders.best_matches("pump net/", 1, ["lib"]) == []
