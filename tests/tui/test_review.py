"""Reviewing a change, browsing a revision, and asking why a line is there."""

import random
from pathlib import Path

import pytest

from tests.repositories import Repository
from tests.tui.headless import Headless
from xnav.model.changes import ChangeRequest
from xnav.queries.changes.line_diffs import hunks_between
from xnav.tui.panes.document import Document
from xnav.tui.panes.page import DiffPage
from xnav.tui.panes.views import Start

OLD = {
    "area.c": "int legacy(int a) { return a; }\n\nint area(int w)\n{\n  int h = 2;\n  return legacy(w) * h;\n}\n",
    "user.c": "int area(int w);\nint first(void) { return area(1); }\n",
    "other.c": "int area(int w);\nint second(void) { return area(2); }\n",
    "gone.c": "int gone;\n",
}
NEW = {
    "area.c": "int area(int w)\n{\n  int h = 2;\n  return w * h;\n}\n",
    "user.c": "int area(int w);\nint first(void) { return area(7); }\n",
    "gone.c": None,
    "notes.txt": "Words\n",
}


@pytest.fixture
def repository(make_repository):
    repository = make_repository(OLD)
    repository.commit(NEW, "Drop the legacy helper\n\nNothing needs it.")
    return repository


@pytest.fixture
def review(repository, browse):
    return browse("other.c", root=repository.root).press("RHEAD<enter>")


def source(nav):
    page = nav.session.source.page
    return [{"added": "+", "removed": "-", "": " "}[page.mark(at)] + text for at, text in enumerate(page.lines, 1)]


def status(nav):
    return nav.screen.split("\n")[-2]


def test_the_tree_lists_files_and_symbols_with_marks(review):
    assert [node.sign[0] + node.name for node in review.session.sidebar.tree.items] == [
        *("Marea.c", "-legacy", "~area"),
        *("Dgone.c", "-gone"),
        "Anotes.txt",
        *("Muser.c", "~first"),
    ]
    assert "review" in status(review)
    assert "Drop the legacy helper" in status(review)


def test_the_diff_stands_within_the_whole_file_with_changed_words_lit(review):
    assert source(review) == [
        "-int legacy(int a) { return a; }",
        "-",
        " int area(int w)",
        " {",
        "   int h = 2;",
        "-  return legacy(w) * h;",
        "+  return w * h;",
        " }",
    ]
    review.press("ouser.c<enter>")
    assert (review.styled("removed_word"), review.styled("added_word")) == (["1"], ["7"])


def test_keys_step_through_hunks_across_files(review):
    forward = [review.here] + [review.press(")").here for _ in range(4)]
    assert [here.partition(":")[0] for here in forward] == ["area.c", "area.c", "gone.c", "notes.txt", "user.c"]
    assert "last hunk" in review.press(")").message
    assert [review.press("(").session.source.text_line.text for _ in range(4)][-2:] == [
        "  return legacy(w) * h;",
        "int legacy(int a) { return a; }",
    ]


def test_the_list_shows_the_uses_of_the_symbol_and_marks_the_untouched(review):
    assert "Nothing names it any more" in review.screen
    screen = review.press(";").screen
    assert "Uses of area" in screen
    marks = {line.split("{")[0].split()[-1]: line[1] for line in screen.split("\n") if "return area(" in line}
    assert marks == {"second(void)": "!", "first(void)": " "}
    assert [review.press(key).session.results.symbol.row.name for key in ";;,,,"] == [
        "gone", "first", "gone", "area", "legacy",
    ]  # fmt: skip


def test_a_name_on_a_removed_line_can_be_followed(review):
    assert review.press(")").here == "area.c: return |legacy(w) * h;"
    assert review.press("<enter>").here == "area.c: int |legacy(int a) { return a; }"
    assert review.press("<ctrl+o>").here == "area.c: return |legacy(w) * h;"
    assert review.press("r").listed == ["area.c", "int legacy(int a) { return a; }", "return legacy(w) * h;"]
    assert review.press("j<enter>l<enter>").here == "area.c: int area(int |w)"


def test_moving_in_the_tree_previews_the_changed_lines(review):
    assert review.press("4j").session.source.text_line.text == "  return legacy(w) * h;"
    assert review.press("jj<enter>").here == "gone.c: int |gone;"


def test_a_review_starts_at_a_symbol_and_a_hunk_selects_the_function_under_its_comment(make_repository, browse):
    old = "// v1\nint a = 1;\nint b;\n"
    repository = make_repository({"a.c": old}, {"a.c": "// v2\n\n\nint a = 1;\nint b;\n// Why.\nint f() {}\n"})
    nav = browse(root=repository.root).press("RHEAD<enter>")
    assert nav.here == "a.c: int |f() {}"
    assert nav.press("g").press(")").session.results.title == "Uses of f"


def test_lines_that_belong_to_no_symbol_are_in_the_tree_with_their_includers(make_repository, browse):
    repository = make_repository(
        {"a.h": "#undef A\nint a;\n", "b.c": '#include "a.h"\n', "link.h": Path("a.h")},
        {"a.h": "#include <b.h>\nlong a;\n", "link.h": Path("b.c")},
    )
    nav = browse(root=repository.root).press("RHEAD<enter>")
    assert [node.sign[0] + node.name for node in nav.session.sidebar.tree.items] == [
        *("Ma.h", "-#undef A", "+#include <b.h>", "!a"),
        *("Mlink.h", "~a link to b.c"),
    ]
    assert nav.here == "a.h: long |a;"
    assert (nav.press(",").session.results.title, nav.listed[-2]) == ("Includers of a.h", "b.c")
    assert nav.press(";;").session.results.title == "Includers of link.h"


def test_the_message_of_the_commit(review):
    assert "Nothing needs it." in review.press("&").screen


def test_one_key_leads_back_and_going_back_returns(review):
    assert review.press(")))u").here.startswith("other.c")
    assert "review" not in status(review)
    assert review.press("<ctrl+o>").here.startswith("notes.txt")
    assert review.session.sidebar.tab == "changes"


def test_a_review_of_the_work_tree_follows_edits(repository, browse):
    repository.write({"user.c": NEW["user.c"] + "int third;\n"})
    nav = browse(root=repository.root).press("R<enter>")
    assert source(nav)[-1] == "+int third;"
    repository.write({"user.c": NEW["user.c"] + "int fourth;\n"})
    assert source(nav.press("<ctrl+l>"))[-1] == "+int fourth;"
    assert [node.name for node in nav.session.sidebar.tree.items] == ["user.c", "fourth"]


def test_a_change_that_cannot_be_opened_leaves_things_as_they_were(repository, browse):
    nav = browse("user.c", root=repository.root)
    assert "no file changed" in nav.press("R<enter>").message
    assert "no such commit" in nav.press("R--output=x<enter>").message
    assert "git" in browse("a.c", {"a.c": ""}).press("R<enter>").message


def test_a_binary_file_says_why_it_is_not_shown(repository, browse):
    repository.write({"logo.png": b"\0" * 9})
    assert "cannot be shown" in browse(root=repository.root).press("R<enter>").screen


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (Start(ChangeRequest("HEAD^..HEAD")), "area.c: int |legacy(int a) { return a; }"),
        (Start(revision="HEAD^", target="gone"), "gone.c: int |gone;"),
        (Start(revision="HEAD^", target="area.c:6"), "area.c: return |legacy(w) * h;"),
    ],
)
def test_starting_in_a_change_or_at_a_revision(repository, start, expected):
    nav = Headless(repository.root, start)
    try:
        assert nav.press().here == expected
    finally:
        nav.close()


def test_browsing_a_revision(repository, browse):
    nav = browse("area.c:3", root=repository.root).press("~HEAD^<enter>")
    assert (nav.session.source.line, status(nav).split()[:2]) == (5, ["at", "HEAD^"])
    assert nav.press("ogone<enter>").here == "gone.c: int |gone;"
    assert nav.press("slegacy<enter>").here.startswith("area.c: int |legacy")
    assert "not the file on disk" in nav.press("e").message
    assert (nav.press("u").session.source.line, status(nav).split()[0]) == (3, "area.c:3:7")


def test_the_gutter_marks_lines_that_differ_from_head(repository, browse):
    repository.write({"area.c": "// New.\nint area(int w)\n{\n  return w * h;\n} // End.\n"})
    nav = browse("area.c", root=repository.root, size=(80, 24))
    assert [line[0] for line in nav.screen.split("\n")[1:6]] == ["+", " ", "_", " ", "~"]
    assert [nav.press(")").session.source.line for _ in range(2)] == [3, 5]


def test_from_blame_to_the_commit_and_to_the_line_before_it(repository, browse):
    nav = browse("area.c:4", root=repository.root, size=(80, 24)).press("A")
    first, second = (repository.git("rev-parse", "--short", name).strip() for name in ("HEAD^", "HEAD"))
    assert f"{second} 2020-09-" in nav.screen
    assert "Drop the legacy helper" in status(nav)
    assert "Nothing needs it." in nav.press("&").screen
    assert nav.press("=").here == "area.c: return |w * h;"
    assert status(nav).startswith(f" review {second}")
    assert nav.press("u<").here == "area.c: return |legacy(w) * h;"
    assert status(nav).startswith(f" at {first}")
    assert "nothing came before" in nav.press("<").message


def test_a_hash_is_whole_or_absent(repository, browse):
    repository.git("config", "core.abbrev", "20")
    whole = repository.git("rev-parse", "HEAD")
    assert whole[:20] in browse("area.c", root=repository.root).press("A").screen
    assert whole[:4] not in browse("area.c", root=repository.root, size=(50, 20)).press("A").screen


def test_blame_in_a_submodule(repository, make_repository, browse):
    repository.git("submodule", "add", make_repository({"lib.c": "int a;\n"}).root, "lib")
    Repository(repository.root / "lib").commit({"lib.c": "int b;\n"}, "Inner")
    nav = browse("lib/lib.c", root=repository.root).press("A")
    assert "Inner" in status(nav)
    assert "submodule" in nav.press("=").message


def test_the_history_of_a_symbol_previews_each_diff(repository, browse):
    nav = browse("area.c:3", root=repository.root).press("J")
    assert [node.rows[0].subject for node in nav.session.results.items] == ["Drop the legacy helper", "Commit 1"]
    assert nav.session.source.text_line.text == "  return legacy(w) * h;"
    assert set(line[0] for line in source(nav.press("j"))) == {"+"}
    assert nav.press("<escape>").here == "area.c: int |h = 2;"
    assert nav.press("<tab>k<enter>").session.sidebar.tab == "changes"


def test_a_permalink_is_to_the_committed_line(repository, browse):
    repository.git("remote", "add", "origin", "https://me:secret@github.com/o/p.git")
    repository.write({"area.c": "// New.\n" + NEW["area.c"]})
    nav = browse("area.c:3", root=repository.root).press("<ctrl+k>")
    assert nav.copied == [f"https://github.com/o/p/blob/{repository.git('rev-parse', 'HEAD').strip()}/area.c#L2"]
    assert "no remote branch" in nav.message
    assert "not committed" in nav.press("g<ctrl+k>").message


def test_every_line_of_either_side_has_its_place_on_the_page():
    generator = random.Random(2)
    for _ in range(200):
        sides = [generator.choices("abcd", k=generator.randrange(1, 9)) for _ in range(2)]
        old, new = (Document("a.c", "\n".join(lines), None) for lines in sides)
        page = DiffPage(old, new, len(new.lines), hunks_between(*sides))
        for document in (old, new):
            places = [page.position(document, number) for number in range(1, len(document.lines) + 1)]
            assert [page.lines[at - 1] for at in places] == document.lines
            assert places == sorted(set(places))
        assert all(page.position(*page.origin(at)) == at for at in range(1, len(page.lines) + 1))


@pytest.mark.parametrize("keys", ["Rsince<enter>", "Rsince main<enter>", "Rmain<down><enter>"])
def test_a_branch_is_reviewed_with_its_uncommitted_edits(repository, browse, keys):
    repository.git("switch", "-q", "-c", "topic")
    repository.commit({"committed.c": "int one;\n"})
    repository.write({"untracked.c": "int two;\n"})
    nav = browse("other.c", root=repository.root).press(keys)
    assert [node.name for node in nav.session.sidebar.tree.items] == ["committed.c", "one", "untracked.c", "two"]
    assert "since main" in status(nav)
