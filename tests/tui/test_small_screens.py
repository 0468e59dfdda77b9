"""Reading code at 80 by 24: the room it gets, wrapping, the pinned head, and the other end of a bracket."""

import random

import pytest

from xnav.model import Name

SMALL = (80, 24)
WORDS = [f"word{number}" for number in range(40)]


def lines(nav):
    return [line.rstrip() for line in nav.screen.split("\n")]


def test_code_gets_the_whole_screen_until_the_tree_is_wanted(browse):
    text = f"int {'x' * 70};\n" + "int y;\n" * 40
    nav = browse("a.c", {"a.c": text}, size=SMALL)
    assert lines(nav)[1] == f"   1 int {'x' * 70};"
    assert lines(nav)[21] == "  21 int y;"
    assert "Outline" in nav.press("1").screen
    assert "Outline" not in nav.press("<enter>").screen
    assert "Outline" in nav.press("\\j").screen
    assert "Outline" not in nav.press("\\<tab><tab>").screen


def test_outline_names_are_never_cut_in_the_middle(browse):
    owner = "AClassWithAVeryLongNameIndeed"
    text = f"struct {owner} {{ void run(); void run_for_a_long_time(); }};\n"
    text += f"void {owner}::run() {{}}\nvoid {owner}::run_for_a_long_time() {{}}\n"
    tree = [line.partition("│")[0] for line in lines(browse("a.cpp", {"a.cpp": text}, size=SMALL).press("1"))]
    assert [line.strip() for line in tree[4:6]] == [f"f {owner}::run()", "f run_for_a_long_time()"]


def test_wrapping_shows_a_long_line_whole_and_keeps_its_words(browse):
    nav = browse("a.c", {"a.c": f"\tint {', '.join(WORDS)};\nint next;\n"}, size=SMALL).press("Z")
    shown = " ".join(lines(nav)[1:7]).replace(",", "").replace(";", "").split()
    assert shown == ["1", "int", *WORDS, "2", "int", "next"]
    assert nav.press("$").styled("cursor") == ["word39"]
    assert "word0" not in nav.press("Z").screen


@pytest.mark.parametrize("seed", range(3))
def test_the_cursor_stays_in_view_among_wrapped_lines(browse, seed):
    chance = random.Random(seed)
    counts = [chance.choice([1, 1, 1, 1, 1, 20, 200]) for _ in range(20)]
    text = "".join(
        "int " + ", ".join(f"漢{line}_{n}" for n in range(count)) + ";\n" for line, count in enumerate(counts)
    )
    nav = browse("a.c", {"a.c": text}, size=SMALL).press("Z")
    for key in chance.choices(["j", "k", "$", "0", "l", "h", "<ctrl+d>", "<ctrl+u>", "G", "g"], k=25):
        assert "".join(nav.press(key).styled("cursor")) == nav.session.source.name


def test_a_click_finds_a_name_on_a_wrapped_row(browse):
    nav = browse("a.c", {"a.c": f"int {', '.join(WORDS)};\n"}, size=SMALL).press("Z")
    y, row = next((y, row) for y, row in enumerate(lines(nav)) if "word25" in row)

    async def click():
        nav.controller.click(row.index("word25") + 1, y)

    nav.run(click())
    assert nav.press().styled("cursor") == ["word25"]


def test_the_head_of_the_function_stays_at_the_top(browse):
    text = "int sum(int first,\n\tint second)\n{\n" + "\tfirst++;\n" * 60 + "}\n" + "int after;\n" * 5
    nav = browse("a.c:40", {"a.c": text}, size=SMALL)
    assert lines(nav)[1] == "   1 int sum(int first, int second)"
    assert nav.press("G").styled("enclosing") == []
    assert nav.press("g").styled("enclosing") == []


BLOCKS = """\
void f(int a) {
#if A
  if (a) { // }
#elif B
#ifdef C
#endif
  if (!a) {
#else
  {
#endif
    g("}", '{',
      a);
  } else if (a) {
    a++; /* ) { */
  }
}
int outside;
"""


@pytest.mark.parametrize(
    ("start", "stops"),
    [
        (1, [16, 1]),
        (2, [4, 8, 10, 2]),
        (5, [6, 5]),
        (3, [13, 9]),
        (7, [13]),
        (11, [12, 11]),
        (13, [15, 13]),
        (14, [13]),
    ],
)
def test_percent_moves_to_the_other_end(browse, start, stops):
    nav = browse(f"a.c:{start}", {"a.c": BLOCKS})
    assert [nav.press("%").session.source.line for _ in stops] == stops


def test_percent_outside_any_block_says_so(browse):
    assert browse("a.c:17", {"a.c": BLOCKS}).press("%").message == "No bracket or #if here has another end."


def test_a_question_longer_than_the_status_line_stays_readable(browse):
    query = "+".join(WORDS[:30])
    assert query in "".join(lines(browse(size=SMALL).press(f"S{query}")))


def test_the_cursor_stops_on_an_overloaded_operator(browse, monkeypatch):
    names = [Name(1, 9, "a", "reference"), Name(1, 11, "operator<<=", "reference"), Name(1, 15, "b", "reference")]
    monkeypatch.setattr("xnav.queries.front_end.FrontEndNavigator.names", lambda *_: names)
    nav = browse("a.cpp", {"a.cpp": "int n = a <<= b + c;\n"})
    assert [nav.press("l").styled("cursor") for _ in range(4)] == [["a"], ["<<="], ["b"], ["c"]]
    assert nav.press("hh").here == "a.cpp: int n = a |<<= b + c;"
