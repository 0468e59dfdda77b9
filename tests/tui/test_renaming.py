import subprocess

import pytest

SOURCE = "struct A { int size; int count; };\nint f(A a) { return a.size; }\n"


def rename(nav, name):
    return nav.press(f"<ctrl+p>Rename it<enter><ctrl+u>{name}<enter>")


@pytest.fixture
def proposal(browse):
    return rename(browse("size", {"a.cpp": SOURCE}), "length")


def test_the_patch_is_reviewed_and_saved(proposal, tmp_path):
    assert proposal.session.source.page.lines == (SOURCE + SOURCE.replace("size", "length")).splitlines()
    assert "2 places change in 1 file" in proposal.message
    proposal.press(f"W<ctrl+u>{tmp_path}/saved.patch<enter>")
    assert (proposal.root / "a.cpp").read_text() == SOURCE
    subprocess.run(["git", "apply", tmp_path / "saved.patch"], cwd=proposal.root, check=True)
    assert "int length;" in proposal.press("<ctrl+l>;u").screen


def test_the_key_that_saves_the_patch_stays_in_sight_on_a_small_screen(browse):
    nav = browse("size", {"a.cpp": SOURCE}, size=(80, 24))
    assert "save patch" not in nav.screen
    assert "W save patch" in rename(nav, "a_name_that_fills_the_status_line").press("j").screen


def test_a_patch_that_no_longer_fits_can_be_left(proposal):
    (proposal.root / "a.cpp").write_text("int other;\n")
    assert "no longer fits" in proposal.press("<ctrl+l>r").screen
    assert "int other;" in proposal.press("u").screen


def test_a_clash_is_told(browse):
    nav = rename(browse("size", {"a.cpp": SOURCE}), "count")
    assert "clashes with the field A::count" in nav.message
    assert not nav.session.view.is_review


def test_what_is_left_is_listed(browse):
    generic = "template <class T> int g(T t) { return t.size; }"
    assert generic in rename(browse("size", {"a.cpp": f"{SOURCE}{generic}\n"}), "length").press(";)").listed
