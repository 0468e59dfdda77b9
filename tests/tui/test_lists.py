"""The reference list, search and narrowing."""

from pathlib import Path

import pytest

COUNTER = {
    "count.h": "extern int count;\n",
    "lib/a.c": '#include "count.h"\nint count;\nvoid up(void) {\n  count++;\n}\nint get(void) {\n  return count;\n}\n',
    "tests/t.c": '#include "count.h"\nvoid reset(void) {\n  count = 0;\n}\n',
}


def test_rows_are_grouped_by_file_with_counts_and_notes(browse):
    nav = browse("Queue::pending").press("r")
    assert "Lines matching refs:pending" in nav.screen
    assert "8 lines in 2 files" in nav.screen
    assert {"member in relay::Queue", "in size()", "in push()"} <= {text.strip() for text in nav.styled("note")}
    assert "pending.clear();" not in nav.listed


def test_files_are_listed_outwards_from_the_one_being_read(browse):
    files = {path: "extern int n;\n" for path in ("a/far.c", "m/a.c", "m/sub/b.c", "m/z.c", "m/z.h", "z/far.c")}
    nav = browse("m/z.c:1:12", files).press("r-")
    assert nav.listed == ["m/z.c", "m/z.h", "m/a.c", "m/sub/b.c", "a/far.c", "z/far.c"]


def test_every_opening_of_a_namespace_is_listed(browse):
    files = {f"{name}.h": "namespace app { int n; }\nnamespace app {}\n" for name in "abcd"}
    nav = browse("main.cpp:2:9", files | {"main.cpp": '#include "c.h"\nint m = app::n;\n'})
    assert nav.press("<enter>-").listed == ["c.h", "a.h", "b.h", "d.h"]


def test_moving_previews_escape_returns_and_enter_goes(browse):
    nav = browse("count", COUNTER)
    assert nav.press("rj").here == "lib/a.c: |count++;"
    assert nav.press("<escape>").here == "lib/a.c: int |count;"
    assert nav.press("<tab>j<enter>").here == "lib/a.c: return |count;"
    assert nav.session.focus == "source"
    assert nav.press("]").here == "count.h: extern int |count;"
    assert nav.press("]").here == "tests/t.c: |count = 0;"
    assert nav.press("]").message == "That was the last row."


def test_back_restores_the_cursor_and_the_list(browse):
    nav = browse("count", COUNTER).press("rj<enter>sreset<enter>r")
    assert nav.session.results.title == "Lines matching refs:reset"
    nav.press("<ctrl+o><ctrl+o>")
    assert nav.here == "lib/a.c: |count++;"
    assert nav.session.results.title == "Lines matching refs:count"
    assert nav.session.results.current.rows[0].text == "  count++;"


@pytest.mark.parametrize(
    ("keys", "rows", "header"),
    [
        ("w", ["lib/a.c", "count++;", "tests/t.c", "count = 0;"], "3 hidden: only writes"),
        ("v", ["lib/a.c", "return count;"], "4 hidden: only reads"),
        ("wt", ["lib/a.c", "count++;"], "4 hidden: only writes, no tests"),
        ("/tests<enter>", ["tests/t.c", "count = 0;"], "4 hidden: path:tests"),
        ("/!.c<enter>", ["count.h", "extern int count;"], "4 hidden: path:!.c"),
        ("a", [], "Every row is hidden. 0 shows them."),
    ],
)
def test_narrowing_says_what_it_hides(browse, keys, rows, header):
    nav = browse("count", COUNTER).press(f"r{keys}")
    assert nav.listed == rows
    assert header in nav.screen
    assert len(nav.press("0").listed) == 8


def test_possible_rows_come_last_and_can_be_hidden(browse):
    text = "struct A { int n; };\nstruct B { int n; };\nvoid f() { mystery()->n; }\nint g(A a) { return a.n; }\n"
    nav = browse("A::n", {"a.cpp": text}).press("r")
    assert nav.listed[-3:] == ["Possible references", "a.cpp", "void f() { mystery()->n; }"]
    assert "possible  " in nav.press("GK").screen
    assert "Possible references" not in nav.press("x").listed


def test_files_fold(browse):
    nav = browse("count", COUNTER)
    assert nav.press("r-").listed == ["lib/a.c", "count.h", "tests/t.c"]
    assert nav.press("jj<enter>").listed == ["lib/a.c", "count.h", "tests/t.c", "count = 0;"]
    assert nav.press("h").listed == ["lib/a.c", "count.h", "tests/t.c"]


def test_a_name_from_outside_the_tree_is_listed_by_spelling(browse):
    nav = browse("a.c:1:16", {"a.c": "void f(void) { puts(0); }\nvoid g(void) { puts(0); }\n"}).press("r")
    assert len(nav.listed) == 3


def test_search_has_completion_and_a_history_that_lasts(browse):
    nav = browse(None, COUNTER).press("Sde<tab>rese<tab><enter>")
    assert nav.listed == ["tests/t.c", "void reset(void) {"]
    assert nav.here == "tests/t.c: void |reset(void) {"
    assert browse(root=nav.root).press("S<up>").session.dialog.field.text.strip() == "defs:reset"


def test_a_malformed_query_is_pointed_at_and_can_be_mended(browse):
    nav = browse(None, COUNTER).press('Scount "open<enter>')
    *_, pointer, prompt, _ = nav.screen.split("\n")
    assert prompt[pointer.index("▾")] == '"'
    assert nav.press("<ctrl+e><ctrl+u>reset<enter>").listed == ["tests/t.c", "void reset(void) {"]


def test_unused_for_a_file_and_a_path_that_is_not_there(browse):
    nav = browse("lib/a.c", COUNTER)
    assert nav.press("U<enter>").listed == ["lib/a.c", "void up(void) {", "int get(void) {"]
    assert "tests/t.c" in nav.press("U<ctrl+u><enter>").listed
    assert "no source file or folder called nope" in nav.press("U<ctrl+u>nope<enter>").message


def test_a_list_is_saved_as_a_quickfix_file_without_overwriting_unasked(browse, monkeypatch):
    nav = browse("count", COUNTER)
    monkeypatch.chdir(nav.root / "lib")
    saved = nav.root / "lib/errors.err"
    nav.press("rwW<ctrl+u>errors.err<enter>")
    assert saved.read_text() == "a.c:4:3:  count++;\n../tests/t.c:3:3:  count = 0;\n"
    nav.press("tW<ctrl+u>errors.err<enter>n")
    assert saved.read_text().count("\n") == 2
    nav.press("W<ctrl+u>errors.err<enter>y")
    assert saved.read_text() == "a.c:4:3:  count++;\n"


def test_a_preview_is_placed_in_the_pane_that_its_list_leaves(browse):
    definitions = "#if A\nint f(void) {}\n#else\nint f(void) {}\n#endif\n"
    nav = browse("a.c:206:15", {"a.c": "\n" * 100 + definitions + "\n" * 100 + "int g(void) { f(); }\n"})
    assert "Definitions of f" in nav.press("<enter>").screen
    assert nav.session.source.place.row == nav.session.source.height // 3


def test_context_lines_surround_each_row_and_carry_over(browse):
    nav = browse("count", COUNTER).press("rwX")
    listed = [line.rstrip() for line in nav.screen.partition("0 shows all")[2].split("\n")]
    assert [line[2:26].rstrip() for line in listed[2:7]] == [
        "     2 int count;",
        "     3 void up(void) {",
        "     4   count++;",
        "     5 }",
        "     6 int get(void) {",
    ]
    assert nav.press("j").here == "tests/t.c: |count = 0;"
    assert "     4   count++;" in nav.press("sup<enter>r").screen
    assert "     4   count++;" not in nav.press("X").screen.partition("Lines matching")[2]


def test_only_writes_keeps_mutations_and_unusual_rows_are_marked(browse, monkeypatch):
    def references(navigator, *_, **__):
        row = navigator.text_row("a.c", 1, 5, "n")
        unusual = [{"role": "read"}, {"role": "mutate"}, {"role": "write", "implicit": True, "active": False}]
        return [[row._replace(line=line, **fields) for line, fields in enumerate(unusual, 1)]]

    nav = browse("n", {"a.c": "int n;\n\n\n"})
    monkeypatch.setattr("xnav.queries.front_end.FrontEndNavigator.references", references)
    notes = [text.strip() for text in nav.press("rw").styled("note")]
    assert notes[-2:] == ["mutate", "write · implicit · inactive"]
    assert "1 hidden: only writes" in nav.screen


@pytest.mark.parametrize("home", ["", "lib", "/dev/null", ".."])
def test_saving_suggests_no_file_inside_the_tree(browse, monkeypatch, home):
    nav = browse("count", COUNTER)
    monkeypatch.setenv("HOME", str(nav.root / home))
    monkeypatch.chdir(nav.root)
    suggested = Path(nav.press("rW").session.dialog.field.text).expanduser().resolve()
    assert suggested.parent.is_dir()
    assert not suggested.is_relative_to(nav.root)


SHAPES = """\
struct Shape { virtual int area() = 0; };
struct Square : Shape { int area() override { return 4; } };
struct Circle : Shape { int area() override { return 3; } };
int measure(Shape &shape) { return shape.area(); }
int other() { return 0; }
"""


def test_an_overrides_references_tell_of_the_calls_through_its_base(browse):
    nav = browse("Square::area", {"a.cpp": SHAPES}).press("r")
    assert "1 more call may arrive through a base method: F shows them" in nav.screen
    lines = SHAPES.splitlines()
    assert nav.press("F").listed == ["Declarations", "a.cpp", *lines[:3], "References", "a.cpp", lines[3]]
    assert "may arrive" not in nav.press("sShape::area<enter>r").screen


def test_the_functions_stored_in_a_pointer_are_listed(browse):
    text = "struct ops { int (*map)(void); };\nint disk_map(void) { return 1; }\nstruct ops disk = { disk_map };\n"
    nav = browse("ops::map", {"a.c": text}).press("O")
    assert nav.listed == ["a.c", "int disk_map(void) { return 1; }"]
    assert "in disk" in nav.screen
    assert "neither a method nor a function pointer" in nav.press("O").message


def test_a_list_is_narrowed_by_its_text(browse):
    nav = browse("count", COUNTER).press("rf++<enter>")
    assert "count++" in nav.screen.partition("Lines matching")[2]
    assert "1 line in 1 file" in nav.screen
    assert "4 lines in 3 files" in nav.press("f<ctrl+u>!++<enter>").screen


def test_writes_take_in_braces_and_what_may_change_it(browse):
    source = "struct P { int x, y; };\nstruct P one = {1,\n2};\nvoid f(void) {\nscan(&one.y);\nshow(one.y);\n}\n"
    nav = browse("P::y", {"a.c": source}).press("rw")
    assert [(row.line, row.exact) for row in nav.session.results.rows()] == [(5, False), (3, True)]


def test_an_include_lists_the_names_taken_from_it(browse):
    nav = browse("lib/a.c:1:11", COUNTER).press("r")
    assert 'Names taken from "count.h"' in nav.screen
    assert [row.symbol for row in nav.session.results.rows()] == ["count"]


def test_the_menu_of_a_parameter_shows_what_is_passed(browse):
    source = "void heat(int degrees) {}\nvoid bake(int level) { heat(level); }\nvoid day(void) { bake(180); }\n"
    nav = browse("a.c:1:15", {"a.c": source}).press(".1jl")
    assert [row.message for row in nav.session.results.rows()][1:] == ["level", "180"]


def test_habits_from_vim(browse):
    nav = browse("lib/a.c:4:3", COUNTER)
    assert nav.press("G<ctrl+o>").here == "lib/a.c: |count++;"
    assert nav.press("<ctrl+right_square_bracket>").here == "lib/a.c: int |count;"
    assert nav.press("<ctrl+t>").here == "lib/a.c: |count++;"
    assert nav.press("Q").message == "Q does nothing here. ? lists the keys."
