"""A doubt shows in every format, and "none" is never said in silence over code that was not read."""

import json

import pytest

FILES = {
    "a.cpp": "struct A { int v; }; struct B { int v; };\nint sure(A a) { return a.v; }\n"
    "template <class T>\n  int unsure(T t) { return t.v; }\n",
    "f.c": "int f(void) { return 1; }\nint g(void) { return 2; }\n",
    "m.c": "int f(void); int main(void) { return f(); }\n".encode("utf-16-le"),
}


@pytest.fixture
def root(make_tree, monkeypatch):
    monkeypatch.chdir(root := make_tree(FILES))
    return root


def test_a_possible_row_is_marked_in_a_pipe(xnav):
    assert xnav("refs", "A::v").splitlines()[1:] == [
        "a.cpp:2:26:int sure(A a) { return a.v; }",
        "a.cpp:4:30:[possible] int unsure(T t) { return t.v; }",
    ]
    assert "4 [possible] int unsure" in xnav("refs", "A::v", "--format", "lines")


@pytest.mark.parametrize(
    ("question", "status"), [("callers f", 1), ("refs g", 0), ("def main", 1), ("derived A", 1), ("unused", 0)]
)
def test_none_names_the_skipped_file(xnav, question, status):
    xnav(*question.split(), status=status)
    assert xnav.errors[-1].startswith("xnav: answers may be incomplete: xnav skipped m.c (holds NUL bytes")


def test_an_answer_with_uses_needs_no_caveat(xnav):
    xnav("refs", "A::v")
    assert xnav.errors == []


def test_an_unused_row_is_possible_if_a_skipped_file_spells_its_name(xnav):
    rows = map(json.loads, xnav("unused", "f.c", "--json").splitlines())
    assert [(row["name"], row["match"]) for row in rows] == [("f", "possible"), ("g", "exact")]


def test_a_link_to_an_indexed_file_hides_nothing(xnav, root):
    (root / "m.c").unlink()
    (root / "twin.c").symlink_to("f.c")
    xnav("callers", "f", status=1)
    assert xnav.errors == ["xnav: f: no callers"]
