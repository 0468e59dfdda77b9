"""Bookmarks and the last place, as their file is edited."""

import pytest

from xnav.workspace.userdata import Mark, UserData

# Longer than an excerpt on both sides, so that only the function tells two of these apart.
BODY = "  step();\n" * 7 + "  return 0;\n" + "  step();\n" * 7


def function(head, body=BODY):
    return f"int {head}\n{{\n{body}}}\n"


A, B, Z = (function(f"{name}()") for name in "abz")


def dots(nav):
    return nav.session.source.bookmarked_lines


@pytest.mark.parametrize(
    ("old", "line", "new", "moved_to"),
    [
        pytest.param(A, 10, Z + A, 28, id="added above"),
        pytest.param(Z + A + B, 28, A + B, 10, id="removed above"),
        pytest.param(A + B, 10, B + A, 28, id="swapped"),
        pytest.param(A + B, 18, B + A, 36, id="closing brace"),
        pytest.param(A, 10, function("a(int n)") + A, 28, id="overload added"),
        pytest.param(A, 10, Z + function("a(int n)"), 28, id="parameter added"),
        pytest.param(f"int a();\n{A}", 11, "int a();\n" + Z + function("a(void)"), 29, id="prototype kept"),
        pytest.param(A + B, 10, A.replace("return 0", "return 1") + B, 10, id="line edited"),
        pytest.param(A, 10, Z + function("a()", "  if (x) {\n    return 0;\n  }\n"), 22, id="rewritten"),
        pytest.param(f"struct S {{\n{A}}};\n", 11, f"struct T {{\n{A}}};\nstruct S {{\n{A}}};\n", 31, id="method"),
        pytest.param(function("a()", "  return 0;\n"), 3, "\n" + function("b()", "  return 0;\n"), 4, id="renamed"),
    ],
)
def test_a_common_line_stays_in_its_function(browse, old, line, new, moved_to):
    first = browse(f"a.cc:{line}", {"a.cc": old}).press("m")
    first.close()
    (first.root / "a.cc").write_text(new)
    nav = browse(root=first.root)
    assert (nav.session.source.line, dots(nav)) == (moved_to, {moved_to})
    assert (nav.press("g'<enter>").session.source.line, nav.message) == (moved_to, "")
    (nav.root / "a.cc").write_text(old)
    assert dots(nav.press("<ctrl+l>")) == {line}
    assert nav.press("g'<enter>m").message == "Bookmark removed."


def test_a_bookmark_whose_function_is_gone_marks_no_other(browse):
    a, b = (function(f"{name}()", "  return 0;\n") for name in "ab")
    nav = browse("a.c:3", {"a.c": a + b + "int end;\n"}).press("m")
    (nav.root / "a.c").write_text(b + "int end;\n")
    assert dots(nav.press("<ctrl+l>")) == set()
    assert nav.press("'<enter>").message.startswith("a is no longer in this file")


def test_a_bookmark_that_has_no_neighbours_is_found_by_its_scope(browse, make_tree):
    root = make_tree({"a.c": Z + A})
    UserData(str(root)).add_bookmark(Mark("a.c", 10, 3, "  return 0;", "a"))
    assert dots(browse("a.c", root=root)) == {28}


def test_going_back_finds_a_common_line_by_its_neighbours(browse):
    a, z = (function(f"{name}()", "  return 0;\n") for name in "az")
    nav = browse("a.c:3", {"a.c": a, "b.c": "int b;\n"}).press("ob.c<enter>")
    (nav.root / "a.c").write_text(z + a)
    assert nav.press("<ctrl+o>").session.source.line == 7
