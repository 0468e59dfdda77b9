"""Files that change, the editor, and what lasts from one run to the next."""

import asyncio
import subprocess
import sys
import threading
import time

import pytest

from xnav.tui.commands.other_programs import editor_command
from xnav.tui.panes.relocation import excerpt_at, relocate
from xnav.tui.state.navigator_thread import Priority

TEXT = "int count;\nvoid up(void) {\n  count++;\n}\n"


def test_a_change_elsewhere_shows_and_keeps_the_cursor_and_the_list(browse):
    nav = browse("count", {"a.c": TEXT}).press("prj<enter>")
    (nav.root / "a.c").write_text("// new\n\n" + TEXT + "int get(void) { return count; }\n")
    nav.wait_until(lambda: "int get(void) { return count; }" in nav.listed)
    assert nav.here == "a.c: |count++;"
    assert nav.session.source.line == 5
    assert nav.session.results.current.rows[0].line == 5
    assert nav.styled("pin1") == [" count ", "count", "count"]


def test_any_text_file_opens_and_is_searched(browse):
    nav = browse(None, {"a.c": TEXT, "run.py": "import count\n"})
    assert nav.press("orun<enter>").here.startswith("run.py: ")
    assert nav.styled("keyword") == ["import"]
    (nav.root / "NOTES").write_text("the count\n")
    nav.wait_until(lambda: "NOTES" in nav.session.project.all_paths)
    assert "the count" in nav.press("Scount<enter>").listed


def test_a_new_file_is_in_the_next_answer(browse):
    nav = browse("count", {"a.c": TEXT})
    (nav.root / "b.c").write_text("extern int count;\n")
    assert "b.c" in nav.press("<ctrl+l>r").listed


@pytest.mark.parametrize("keys", ["<enter>", "sup<enter>"])
def test_a_jump_into_a_file_that_changed_since_the_last_look_lands_on_the_name(browse, keys):
    nav = browse("b.c:2:16", {"a.c": TEXT, "b.c": "void up(void);\nvoid f(void) { up(); }\n"})
    nav.session.project.last_refresh.seconds = 60
    (nav.root / "a.c").write_text("// new\n\n" + TEXT)
    assert nav.press(keys).here == "a.c: void |up(void) {"


def test_a_file_that_vanishes_stays_on_screen_with_a_notice(browse):
    nav = browse("count", {"a.c": TEXT}).press("r<escape>")
    (nav.root / "a.c").unlink()
    nav.press("<ctrl+l>")
    assert nav.here == "a.c: int |count;"
    assert "count is no longer there" in nav.screen


@pytest.mark.parametrize(
    ("old", "new", "line", "moved_to"),
    [
        ("a b c", "x y a b c", 2, 4),
        ("a } b } c", "} a } b } c", 4, 5),
        ("a b c", "x a B c", 2, 3),
        ("a b c", "z", 3, 1),
        ("first second } third", "first second added } third", 3, 4),
        ("one { zero } two { zero } end", "one { edited } two { zero } end", 3, 3),
    ],
)
def test_a_line_is_found_again_by_its_neighbours(old, new, line, moved_to):
    assert relocate(excerpt_at(old.split(), line), line, new.split()) == moved_to


def test_the_editor_opens_at_the_line_and_the_view_is_current_on_return(browse, monkeypatch):
    script = (
        "import sys; old = open(sys.argv[2]).read(); open(sys.argv[2], 'w').write('// ' + sys.argv[1] + chr(10) + old)"
    )
    monkeypatch.setenv("VISUAL", f'{sys.executable} -c "{script}"')
    nav = browse("$(x) a.c:3", {"$(x) a.c": TEXT}).press("e")
    assert "// +3" in nav.screen
    assert nav.session.source.line == 4


@pytest.mark.parametrize(
    ("editor", "arguments"),
    [
        ("nvim -p", ["-p", "+call cursor(3,6)", "/a {b}.c"]),
        ("/opt/nano", ["+3,12", "/a {b}.c"]),
        ("emacsclient", ["+3:12", "/a {b}.c"]),
        ("hx", ["/a {b}.c:3:4"]),
    ],
)
def test_each_editor_gets_the_column_its_own_way(monkeypatch, editor, arguments):
    monkeypatch.setenv("EDITOR", editor)
    assert editor_command("/a {b}.c", 3, "\t漢 name", 3)[1:] == arguments


def test_a_missing_editor_is_named(browse, monkeypatch):
    monkeypatch.setenv("EDITOR", "no-such-editor")
    assert browse("a.c", {"a.c": TEXT}).press("e").message.startswith("Cannot run no-such-editor")


def test_copying(browse):
    nav = browse("src/queue.cpp:29:3").press("yY<ctrl+y>")
    assert nav.copied == ["src/queue.cpp:29:3", "relay::Queue::pending", "pending.pop_front();"]
    assert nav.message == f"Copied {nav.copied[2]}"


def test_bookmarks_and_the_last_place_survive_a_restart_an_edit_and_a_new_index(browse, monkeypatch, tmp_path):
    first = browse("a.c:3", {"a.c": TEXT}).press("mk")
    first.close()
    (first.root / "a.c").write_text("\n\n" + TEXT)
    monkeypatch.setenv("XNAV_CACHE", str(tmp_path / "other"))
    nav = browse(root=first.root)
    assert nav.here == "a.c: void |up(void) {"
    assert "5●" in nav.screen
    assert nav.press("'<enter>").here == "a.c: |count++;"
    assert "No bookmarks yet" in nav.press("m'").screen


def test_blame(browse, make_tree):
    root = make_tree({"a.c": TEXT})
    assert "git" in browse("a.c", root=root).press("A").message
    identity = ["-c", "user.name=Tester", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Add", "--date=2020-02-03T12:00:00Z"]):
        subprocess.run(["git", *identity, *command], cwd=root, check=True, capture_output=True)
    nav = browse("a.c", root=root)
    assert "2020-02-03 Tester" in nav.press("A").screen
    assert "Tester" not in nav.press("A").screen


def test_a_list_can_be_used_and_stopped_while_it_still_fills(browse, monkeypatch):
    def endless(navigator, query):
        yield [navigator.text_row("a.c", line, 1, "") for line in (1, 2, 3)]
        while True:
            navigator.checkpoint()
            time.sleep(0.001)

    async def type_slowly(keys):
        for key in keys:
            nav.controller.key(key)
            await nav.session.tasks.finish("keys")

    async def until_listed():
        while not nav.listed:
            await asyncio.sleep(0.01)
        nav.session.results.shown_at -= 1

    monkeypatch.setattr("xnav.queries.front_end.FrontEndNavigator.search", endless)
    nav = browse("a.c", {"a.c": TEXT})
    nav.run(type_slowly(["S", "x", "enter"]))
    nav.run(until_listed())
    nav.run(type_slowly(["G", "Y"]))
    assert nav.copied == ["count"]
    assert "searching…" in nav.screen
    assert "stopped: not the whole list" in nav.press("<escape>").screen


def test_keys_wait_their_turn_behind_a_slow_question_and_can_be_cancelled(browse):
    nav = browse("a.c", {"a.c": TEXT})
    gate = threading.Event()

    async def type_while_busy(keys):
        nav.session.ask(lambda _: gate.wait(), Priority.KEY)
        for key in keys:
            nav.controller.key(key)

    async def until_working():
        while "Working…" not in nav.screen:
            await asyncio.sleep(0.01)

    nav.run(type_while_busy(["r", "j", "enter"]))
    gate.set()
    assert nav.press().here == "a.c: |count++;"

    gate.clear()
    nav.run(type_while_busy(["enter", "q"]))
    nav.run(until_working())
    nav.run(type_while_busy(["ctrl+c"]))
    gate.set()
    assert nav.press().message == "Cancelled."
    assert nav.here == "a.c: |count++;"
    assert not nav.stopped


def test_an_open_family_keeps_its_members_when_the_base_gains_a_parameter(browse):
    source = "struct A { virtual void go(); };\nstruct B : A { void go(); };\nvoid f(B b) { b.go(); }\n"
    nav = browse("A::go", {"a.cpp": source}).press("F")
    before = nav.listed
    (nav.root / "a.cpp").write_text(source.replace("virtual void go()", "virtual void go(int)"))
    nav.wait_until(lambda: any("go(int)" in line for line in nav.listed))
    assert [line.replace("(int)", "()") for line in nav.press().listed] == before
