import pytest

from xnav.model.targets import Target, parse_target, read_name, split_place


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a::b", Target("a::b")),
        ("a.b", Target("a.b")),
        ("operator/", Target("operator/")),
        ("f(int, ...)", Target("f(int, ...)")),
        ("built", Target("built")),
        ("here.c", Target("", "here.c")),
        ("dir/gone.c", Target("", "dir/gone.c")),
        ("here.c:4:", Target("", "here.c", 4)),
        ("here.c:4:2: error: at x.c:1:1", Target("", "here.c", 4, 2, " error: at x.c:1:1")),
        ("odd:1:b.c:4:2", Target("", "odd:1:b.c", 4, 2)),
    ],
)
def test_target(text, expected):
    is_file = {"built", "here.c", "odd:1:b.c"}.__contains__
    assert parse_target(text, is_file) == parse_target(str(expected), is_file) == expected


@pytest.mark.parametrize(
    ("text", "qualified"),
    [
        ("A::operator()", "A::operator()"),
        ("A::operator ()", "A::operator ()"),
        ("A::operator()(int) const", "A::operator()"),
        ("A::operator->", "A::operator->"),
        ("A::operator==()", "A::operator=="),
        ("enum class Mode", "Mode"),
        ("db->Write()", "db::Write"),
        ("pane->", "pane::"),
        ("structure", "structure"),
    ],
)
def test_name(text, qualified):
    assert read_name(text).qualified == qualified


def test_place_in_a_list_of_files():
    assert split_place("./fs/open.c:47") == ("fs/open.c", 47, 1)
    assert split_place("open.c:") == split_place("open.c") == ("open.c", 1, 1)
