import pytest

SOURCE = """\
struct A { int size; int count; };
struct B { int count; };
template <class T> int f(T t, A a) { return t.size; }
"""


@pytest.fixture
def root(make_tree, monkeypatch):
    root = make_tree({"a.cpp": SOURCE})
    monkeypatch.chdir(root)
    return root


def test_the_patch_is_printed_and_what_is_left_is_told(xnav, root):
    first, *rest = SOURCE.splitlines()
    assert xnav("rename", "A::size", "length").splitlines() == [
        *("--- a/a.cpp", "+++ b/a.cpp", "@@ -1,3 +1,3 @@"),
        *(f"-{first}", f"+{first.replace('size', 'length')}", *(f" {line}" for line in rest)),
    ]
    assert [line.partition(", as")[0] for line in xnav.errors] == ["xnav: a.cpp:3:47: not changed"]
    assert (root / "a.cpp").read_text() == SOURCE


@pytest.mark.parametrize(
    ("target", "name", "status", "reason"),
    [("size", "count", 2, "clashes"), ("count", "total", 2, "names 2 symbols"), ("missing", "x", 1, "no such symbol")],
)
def test_no_patch_is_printed(xnav, target, name, status, reason):
    assert xnav("rename", target, name, status=status) == ""
    assert reason in xnav.errors[0]
