"""The commits that changed a symbol."""

import pytest

from tests.repositories import Repository
from xnav.model import XnavError
from xnav.model.changes import ChangeRequest


def rows_of(navigator, target):
    [symbol] = navigator.find(target)
    return [row for batch in navigator.history(symbol) for row in batch]


def numbers(repository, target, **options):
    return [int(row.subject.split()[-1]) for row in rows_of(repository.navigator(**options), target)]


def test_only_commits_that_changed_the_code_of_the_symbol(make_repository):
    repository = make_repository(
        {"a.c": "int g(void) { return 0; }\n"},
        {"a.c": "int g(void) { return 0; }\nint f(void) { return 1; }\n"},
        {"a.c": "int g(void) { return 9; }\nint f(void) { return 1; }\n"},
        {"a.c": "int f(void)\n{\n  return 1; // one\n}\nint g(void) { return 9; }\n"},
        {"a.c": "\n\nstatic\nint f(void)\n{\n  return 1; // one\n}\nint g(void) { return 9; }\n"},
        {"b.c": "int b;\n"},
    )
    newest, oldest = rows_of(repository.navigator(), "f")
    assert (newest.commit, newest.author) == (repository.git("rev-parse", "HEAD^").strip(), "Test")
    assert (newest.subject, newest.line, newest.text, newest.date[:4]) == ("Commit 5", 4, "int f(void)", "2020")
    assert (oldest.subject, oldest.line) == ("Commit 2", 2)
    assert numbers(repository, "g") == [3, 1]
    assert numbers(repository, "f", revision="HEAD~2") == [2]


def test_a_symbol_is_followed_from_file_to_file(make_repository):
    repository = make_repository(
        {"a.c": "int a;\nint f(void) { return 1; }\n"},
        {"a.c": "int a;\n", "b.c": "int f(void) { return 1; }\n"},
        {"b.c": "int f(void) { return 2; }\n"},
        {"b.c": None, "src/c.c": "\nint f(void) { return 3; }\n"},
    )
    expected = [("src/c.c", 2), ("b.c", 1), ("a.c", 2)]
    assert [(row.path, row.line) for row in rows_of(repository.navigator(), "f")] == expected
    repository.write({"src/c.c": None, "d.c": "int f(void) { return 4; }\n"})
    assert [(row.path, row.line) for row in rows_of(repository.navigator(), "f")] == expected


def test_a_renamed_symbol_is_followed(make_repository):
    body = "(int *p) { int sum = 0; while (*p) sum += *p++; return sum; }\n"
    rows = rows_of(make_repository({"a.c": "int add" + body}, {"a.c": "int total" + body}).navigator(), "total")
    assert [row.symbol for row in rows] == ["total", "add"]


def test_overloads_and_methods_of_one_name_have_their_own_histories(make_repository):
    text = "struct A {\n int f() { return %d; }\n};\nstruct B {\n int f() { return %d; }\n%s};\n"
    repository = make_repository(
        {"a.cc": text % (1, 1, "")},
        {"a.cc": text % (1, 2, "")},
        {"a.cc": text % (1, 2, " int f(int) { return 2; }\n")},
        {"a.cc": text % (4, 2, " int f(long) { return 2; }\n")},
    )
    assert [numbers(repository, target) for target in ("A::f", "a.cc:5:6", "a.cc:6:6")] == [[4, 1], [2, 1], [4, 3]]


def test_a_function_is_found_after_statements_whose_end_is_hard_to_tell(make_repository):
    above = "struct C { C(); bool b; };\nC::C() : b(1 == 2) {}\n"
    above += "auto g = [](int) { return 0; };\nint h() try {} catch (...) {}\n"
    assert numbers(make_repository(*({"a.cc": f"{above}int f(int {name}) {{}}\n"} for name in "ab")), "f") == [2, 1]


def test_a_class_changes_with_its_members_and_a_field_alone(make_repository):
    repository = make_repository(
        {"a.h": "struct s {\n int a;\n};\nstruct t {\n};\n"},
        {"a.h": "struct s {\n int a;\n};\nstruct t {\n int a;\n};\n"},
        {"a.h": "struct s {\n int a;\n int b;\n};\nstruct t {\n int a;\n};\n"},
    )
    assert [numbers(repository, target) for target in ("s", "s::a", "t::a")] == [[3, 1], [1], [2]]


PADDING = "\n\nint other;\n\n"
METHOD = '#include "k.h"\nint K::get(int a) { return a; }\n'


@pytest.mark.parametrize(
    ("target", "old", "new", "is_changed"),
    [
        ("f", f"#ifdef A{PADDING}int f() {{}}\n#endif\n", f"#ifdef B{PADDING}int f() {{}}\n#endif\n", True),
        ("f", f"#ifdef A\n#endif{PADDING}int f() {{}}\n", f"#ifdef B\n#endif{PADDING}int f() {{}}\n", False),
        ("n::f", f"namespace m {{{PADDING}int f() {{}}\n}}\n", f"namespace n {{{PADDING}int f() {{}}\n}}\n", True),
        ("K::f", f"class K {{ public:{PADDING}int f() {{}}\n}};\n", f"class K {{{PADDING}int f() {{}}\n}};\n", True),
        ("D", "enum { A,\nB,\nC,\nD };\n", "enum { A, N,\nB,\nC,\nD };\n", True),
        ("s", f"{PADDING}struct s {{ int a; }};\n", f"#pragma pack(1){PADDING}struct s {{ int a; }};\n", True),
        ("s", "struct s { int a; };\n", "struct s { int a; } __attribute__((packed));\n", True),
        ("s", "struct s { int a, b; };\n", "struct s { int a; int b; };\n", False),
        ("K", "struct K { int f(); int g(); };\n", "struct K { int g(); int f(); };\n", False),
        ("K::f", "struct K { virtual int f() {} };\n", "struct K { virtual int f(); };\nint K::f() {}\n", False),
        ("f", "int f() {}\n", "int f();\nint f() {}\n", False),
        ("K::get", {"k.h": "struct K { int get(int a = 1); };\n", "k.cc": METHOD},
         {"k.h": "struct K { int get(int a = 2); };\n"}, True),
        ("K::get", {"k.h": "struct K { virtual int get(int a) { return a; } };\n"},
         {"k.h": "struct K { virtual int get(int a); };\n", "k.cc": METHOD}, False),
    ],
)  # fmt: skip
def test_a_commit_counts_just_if_changes_names_the_symbol(make_repository, target, old, new, is_changed):
    repository = make_repository(*({"a.cc": side} if isinstance(side, str) else side for side in (old, new)))
    with repository.navigator().change(ChangeRequest("HEAD")) as change:
        assert (target in [each.row.symbol for each in change.symbols]) == is_changed
    assert (2 in numbers(repository, target)) == is_changed


def test_a_merge_counts_only_if_it_made_the_symbol_unlike_both_parents(make_repository):
    text = "int f(void) {\n %d;\n\n\n\n\n %d;\n}\n\n\n\nint g = %d;\n"
    repository = make_repository({"a.c": text % (0, 0, 0)})
    repository.git("checkout", "-qb", "side")
    repository.commit({"a.c": text % (1, 0, 1)}, "Side 2")
    repository.git("checkout", "-q", "main")
    repository.commit({"a.c": text % (0, 1, 0)}, "Main 3")
    repository.git("merge", "-qm", "Merge 4", "side")
    assert (numbers(repository, "f"), numbers(repository, "g")) == ([4, 3, 2, 1], [2, 1])


def test_an_uncommitted_symbol_has_no_history_and_a_local_none_of_its_own(make_repository):
    repository = make_repository({"a.c": "int f(int p) { return p; }\n"})
    repository.write({"a.c": "int f(int p) { return -p; }\nint g;\n"})
    assert (numbers(repository, "f"), numbers(repository, "g")) == ([1], [])
    with pytest.raises(XnavError, match="p is a parameter"):
        numbers(repository, "a.c:1:11")


def test_a_shallow_clone_says_where_it_ends(make_repository, tmp_path):
    origin = make_repository({"a.c": "int a = 1;\n"}, {"a.c": "int a = 2;\n"}, {"a.c": "int a = 3;\n"})
    origin.git("clone", "-q", "--depth=2", f"file://{origin.root}", tmp_path / "shallow")
    navigator = origin.navigator(tmp_path / "shallow")
    assert [row.subject for row in rows_of(navigator, "a")] == ["Commit 3", "Commit 2"]
    assert "shallow clone has no history before" in navigator.notices[0]


def test_a_symbol_in_a_submodule_has_that_repository_s_commits(make_repository):
    library, repository = make_repository({"lib.c": "int a = 1;\n"}), make_repository({"b.c": ""})
    repository.git("submodule", "add", library.root, "lib")
    repository.commit({})
    Repository(repository.root / "lib").commit({"lib.c": "int a = 2;\n"}, "Inner 7")
    assert (numbers(repository, "a"), numbers(repository, "a", revision="HEAD")) == ([7, 1], [1])
    assert {row.path for row in rows_of(repository.navigator(), "a")} == {"lib/lib.c"}
