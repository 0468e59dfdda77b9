import io
import json

import pytest

OLD = {"a.c": "int f(void) { return 1; }\nint g(void) { return f(); }\n", "gone.c": "int gone;\n"}
NEW = {"a.c": "int f(void) { return 2; }\nint g(void) { return f(); }\n", "gone.c": None}
TEST = {"a_test.cc": "int g(void);\nTEST(Sums, Adds) { g(); }\n"}


@pytest.fixture
def repository(make_repository):
    return make_repository(OLD | TEST, NEW)


@pytest.fixture
def root(repository, monkeypatch):
    monkeypatch.chdir(repository.root)
    return repository.root


def objects(output, *fields):
    return [tuple(map(json.loads(line).get, fields)) for line in output.splitlines()]


def test_changes(xnav):
    assert xnav("changes", "HEAD") == "a.c:1:5:body: f\ngone.c:1:5:removed: gone\n"
    assert objects(xnav("--at", "HEAD", "changes", "--json"), "symbol", "change") == [
        ("f", "body"),
        ("gone", "removed"),
    ]
    assert "[body: function f]" in xnav("changes", "HEAD", "--format", "pretty")


def test_code_that_belongs_to_no_symbol_is_shown_as_it_is_written(xnav, repository):
    repository.write({"a.c": "#pragma STDC FP_CONTRACT OFF\n" + NEW["a.c"]})
    assert xnav("changes") == "a.c:1:1:added: #pragma STDC FP_CONTRACT OFF\n"
    assert xnav("impact", "--tests").endswith(":Sums.Adds\n")
    assert objects(xnav("impact", "--tests", "--json"), "match") == [("possible",)]


def test_a_diff_on_standard_input(xnav, repository, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(repository.git("show").encode())))
    assert xnav("changes", "-") == xnav("changes", "HEAD")


def test_no_change_is_status_1_and_a_bad_one_2(xnav, repository):
    xnav("changes", status=1)
    assert xnav.errors == ["xnav: uncommitted changes: no file changed"]
    repository.write({"README": "Words\n"})
    xnav("impact", status=1)
    assert xnav.errors == ["xnav: uncommitted changes: no symbol changed in its 1 file"]
    xnav("changes", "--", "--output=x", status=2)
    assert xnav.errors == ["xnav: --output=x: no such commit"]
    xnav("changes", "--staged", "HEAD", status=2)


def test_impact(xnav):
    assert objects(xnav("impact", "HEAD", "--json"), "scope", "depth") == [("g", 1)]
    assert objects(xnav("impact", "HEAD", "--json", "--depth", "2"), "path", "depth") == [("a.c", 1), ("a_test.cc", 2)]
    assert xnav("impact", "HEAD", "--tests").endswith(":Sums.Adds\n")


def test_history(xnav, repository):
    newest, oldest = repository.git("rev-list", "HEAD").split()
    assert objects(xnav("history", "f", "--json"), "commit", "author", "subject", "path", "line") == [
        (newest, "Test", "Commit 2", "a.c", 1),
        (oldest, "Test", "Commit 1", "a.c", 1),
    ]
    assert xnav("history", "g").startswith(f"a.c:2:5:{oldest[:12]} 2020-")


def test_any_query_at_a_revision(xnav):
    assert xnav("--at", "HEAD^", "def", "gone") == xnav("--at=HEAD^", "outline", "gone.c") == "gone.c:1:5:int gone;\n"
    assert xnav("--at", "HEAD^", "refs", "gone.c:1:5") == "gone.c:1:5:int gone;\n"
    xnav("def", "gone", status=1)
    xnav("--at", "HEAD^", "index", status=2)


def test_since_goes_from_the_merge_base_to_the_work_tree(xnav, repository):
    repository.git("branch", "topic")
    repository.commit({"later.c": "int on_main;\n"})
    repository.git("switch", "-q", "topic")
    repository.commit({"a.c": OLD["a.c"]})
    repository.write({"new.c": "int untracked;\n"})
    assert xnav("changes", "--since", "main") == "a.c:1:5:body: f\nnew.c:1:5:added: untracked\n"
    assert xnav("impact", "--since", "main", "--tests").endswith(":Sums.Adds\n")
    for wrong in (["main", "HEAD"], ["main", "--staged"], ["main", "--at", "HEAD"], ["nowhere"], [""]):
        assert xnav("changes", "--since", *wrong, status=2) == ""


def test_a_renamed_struct_says_what_it_was(xnav, repository):
    repository.commit({"s.h": "struct box { int a; int b; };\n", "s.c": '#include "s.h"\nstruct box kept;\n'})
    repository.write({"s.h": "struct crate { int a; int b; };\n"})
    assert xnav("changes") == "s.h:1:8:signature: crate (was box)\n"
    assert objects(xnav("impact", "--json"), "path", "line") == [("s.c", 2)]
