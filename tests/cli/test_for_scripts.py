"""Arguments, chains of includes, and what a script or a coding agent needs of any list."""

import json

import pytest

TREE = {
    ".xnav.toml": "",
    "oven.h": '#include "deep.h"\nenum mode { DIM, BRIGHT };\nvoid heat(const char *why, int degrees = 9);\n',
    "deep.h": "struct Dial { int at; };\nint unwanted;\n",
    "short.h": '#include "goal.h"\n',
    "long.h": '#include "short.h"\n',
    "goal.h": "",
    "oven.cpp": """#include "oven.h"
#if 0
#include "goal.h"
#endif
#include "long.h"
/* Warms it. */
void heat(const char *why, int degrees) {
}
void bake(int level, Dial dial) { heat("a, b", level); dial.at = DIM; }
void day() {
  heat(name<1, 2>("warm"),
       40 + f(1, 2));
  bake(180, {});
  heat("idle");
}
struct Till { void add(int coins); void add(const char *note); int sum(); int sum() const; };
""",
}


@pytest.fixture
def root(make_tree, monkeypatch):
    root = make_tree(TREE)
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def fields(xnav):
    def ask(names, *arguments):
        rows = map(json.loads, xnav(*arguments, "--json").splitlines())
        return [tuple(row.get(name) for name in names.split()) for row in rows]

    return ask


def test_arguments_are_followed_through_parameters(fields, xnav):
    direct = [(9, "level"), (12, "40 + f(1, 2)"), (14, "the default value")]
    assert fields("line message", "arguments", "heat::degrees") == direct
    assert fields("line message depth", "arguments", "oven.cpp:7:32", "--depth", "3")[3:] == [(13, "180", 2)]
    xnav("arguments", "heat", status=2)
    assert xnav.errors == ["xnav: heat is no parameter of a named function or macro"]


def test_a_call_that_spans_lines_shows_its_arguments(fields, xnav):
    assert fields("line continuation", "callers", "heat")[1] == (11, "40 + f(1, 2))")
    assert 'heat(name<1, 2>("warm"), 40 + f(1, 2))' in xnav("callers", "heat", "--format", "pretty")


def test_callers_of_a_field_are_its_users(fields):
    assert fields("line role depth", "callers", "Dial::at", "--depth", "2") == [(9, "write", 1), (13, "call", 2)]


def test_the_chain_to_a_header_is_the_builds(fields, xnav):
    assert fields("path line", "includepath", "oven.cpp", "goal.h") == [("oven.cpp", 5), ("long.h", 1), ("short.h", 1)]
    xnav("includepath", "oven.h", "goal.h", status=1)


def test_references_of_an_include_are_the_names_taken_from_it(fields):
    taken = dict(fields("symbol message", "refs", "oven.cpp:1"))
    indirect = "through it, from deep.h"
    assert taken == {"heat": None, "DIM": None, "Dial": indirect, "Dial::at": indirect}


def test_show_gives_a_definition_with_its_comment(fields):
    source = "/* Warms it. */\nvoid heat(const char *why, int degrees) {\n}"
    assert fields("line end_line source", "show", "heat") == [(7, 8, source)]


def test_a_list_is_counted_cut_and_narrowed_by_its_text(fields, xnav):
    assert xnav("refs", "heat", "--count") == "5\n"
    assert fields("line", "refs", "heat", "--limit", "2") == [(7,), (9,)]
    assert xnav.errors == ["xnav: heat: there are more rows than these 2"]
    xnav("refs", "heat", "--limit", "5")
    assert not xnav.errors
    assert fields("line", "refs", "heat", "--text", r'"idle\b') == [(14,)]
    xnav("refs", "heat", "--text", "(", status=2)


@pytest.mark.parametrize(
    ("typed", "columns"),
    [("add(int)", [20]), ("add(char const*)", [41]), ("add(const char *note)", [41]), ("add()", [20, 41]),
     ("sum(void)", [68]), ("sum() const", [79])],
)  # fmt: skip
def test_parameters_choose_an_overload(fields, typed, columns):
    assert sorted(column for (column,) in fields("column", "def", f"Till::{typed}")) == columns


def test_parameters_that_fit_no_overload_are_an_error(xnav):
    xnav("def", "Till::add(long)", status=2)
    assert xnav.errors == ["xnav: no overload of add takes (long); there are Till::add(int), Till::add(const char *)"]


@pytest.mark.parametrize(("typed", "meant"), [("Dail", "Dial"), ("bright", "BRIGHT"), ("Dial::sum", "Till::sum")])
def test_a_mistyped_name_gets_near_ones(xnav, typed, meant):
    xnav("def", typed, status=1)
    assert xnav.errors[0].startswith(f"xnav: {typed}: no such symbol; did you mean {meant}")
