"""An unexpected exception in a rule costs one name."""

import pytest

from xnav.languages.cpp.resolve.inference import operators
from xnav.queries.front_end import FrontEndNavigator as Navigator

SOURCE = """struct Door { void open(); };
void enter(Door door, Door *doors) {
    door.open();
    doors[1].open();
    doors[2].open();
}
"""


@pytest.fixture
def faulty(make_tree, monkeypatch):
    monkeypatch.setattr(operators, "subscript", lambda *_: 1 / 0)
    notices = []
    navigator = Navigator(str(make_tree({"main.cpp": SOURCE})), jobs=1, on_notice=notices.append)
    navigator.refresh()
    yield navigator, notices
    navigator.close()


def test_the_row_is_possible_and_one_line_says_where(faulty, monkeypatch):
    monkeypatch.delenv("XNAV_STRICT")
    navigator, notices = faulty
    rows = [row for batch in navigator.references(navigator.find("Door::open")[0]) for row in batch]
    assert [(row.line, row.exact) for row in rows] == [(1, True), (3, True), (4, False), (5, False)]
    assert "ZeroDivisionError" in rows[2].doubt
    [notice] = notices
    assert notice.startswith("main.cpp:4: could not resolve open: internal error at xnav/languages/cpp/resolve/")


def test_a_strict_run_raises(faulty):
    navigator, _ = faulty
    with pytest.raises(ZeroDivisionError):
        list(navigator.references(navigator.find("Door::open")[0]))
