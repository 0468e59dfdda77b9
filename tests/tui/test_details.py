"""Types, members, expansions, implicit calls, names from outside the tree, and the build."""

import json
import re
from contextlib import closing

import pytest

from xnav.model import BuildOptions
from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.workspace.build.options import remember_options, remembered_options

SHAPES = """\
#define TWICE(x) ((x) + (x))
struct Base { int id; };
struct Box : Base { int width; int operator[](int) const; };
Box make();
int area() {
    auto box = make();
    return TWICE(box.width) + box[0] + outside_function();
}
"""
ARMS = "#ifdef FAST\nint now(void) { return 1; }\n#else\nint now(void) { return 2; }\n#endif\nint f(void) { now(); }\n"


def test_t_goes_to_the_type(browse):
    assert browse("a.cpp:6:10", {"a.cpp": SHAPES}).press("t").here.startswith("a.cpp: struct |Box")


def test_members_include_the_inherited_ones(browse):
    nav = browse("a.cpp:3:8", {"a.cpp": SHAPES}).press("M")
    assert [node.rows[0].name for node in nav.session.results.items if node.kind == "line"][-1] == "id"


def test_a_macro_is_expanded_at_its_use(browse):
    assert "((box.width) + (box.width))" in browse("a.cpp:7:12", {"a.cpp": SHAPES}).press("E").screen


def test_the_cursor_stops_on_an_overloaded_operator_and_follows_it(browse):
    nav = browse("a.cpp:7:31", {"a.cpp": SHAPES}).press("l")
    assert "box|[0]" in nav.here
    assert "int |operator[]" in nav.press("<enter>").here


def test_a_name_from_outside_the_tree_has_callers(browse):
    assert browse("a.cpp:7:40", {"a.cpp": SHAPES}).press("c").listed == ["outside_function", "  area"]


def test_switching_the_build_changes_what_is_dimmed_and_where_enter_leads(browse, make_tree):
    root = make_tree({"a.c": ARMS})
    command = {"directory": str(root), "file": "a.c", "arguments": ["cc", "-DFAST", "a.c"]}
    (root / "compile_commands.json").write_text(json.dumps([command]))
    nav = browse("a.c:6:15", root=root)
    assert "compile_commands.json" in nav.screen
    assert "return 1" in nav.press("<enter>").here
    assert "2" in "".join(nav.styled("inactive"))
    assert "return 2" in nav.press("Tno build<enter><ctrl+o><enter>").here
    assert nav.styled("inactive") == [], "with no build, FAST may come from a command line"


@pytest.mark.parametrize(
    ("choice", "path", "prefer", "still_given"),
    [
        ("no build", "none", ("arch/arm", "os/nuttx"), ("-DONCE", "--prefer", "arch/mips")),
        ("prefer arch/x86", "out", ("arch/x86", "os/nuttx"), ("--build", "none", "-DONCE")),
    ],
)
def test_switching_the_build_replaces_only_what_was_chosen(browse, make_tree, choice, path, prefer, still_given):
    sources = [f"{folder}/a.c" for folder in ("arch/arm", "arch/mips", "arch/x86", "os/nuttx", "inc")]
    root = make_tree(dict.fromkeys(sources, "") | {".xnav.toml": 'define = ["SHARED"]\n'})
    remembered = BuildOptions("out", ("BOARD=7",), ("TRACE",), ("inc",), ("arch/arm", "os/nuttx"))
    remember_options(str(root), remembered)
    given = BuildOptions("none", ("ONCE",), prefer=(str(root / "arch/mips"),))
    nav = browse("inc/a.c", root=root, build=given).press(f"T{choice}<enter>")
    assert remembered_options(str(root)) == remembered._replace(path=path, prefer=prefer)
    assert dict(nav.session.project.build.arguments)["the command line"] == still_given


def test_a_board_is_chosen_by_its_path_and_goes_with_an_architecture_and_a_database(browse):
    boards = ("plat/acme/a1", "plat/acme/a1_lite", "plat/zeta/z1")
    files = {f"{folder}/power.c": '#include "power.h"\nvoid power_on(void) {}\n' for folder in boards}
    files |= dict.fromkeys(("arch/mips/a.c", "arch/riscv/a.c", "glue/fast/a.c"), "")
    files |= {"power.h": "void power_on(void);\n", "main.c": '#include "power.h"\nvoid run(void) { power_on(); }\n'}
    files["out/compile_commands.json"] = '[{"directory": "..", "file": "main.c", "command": "cc main.c"}]'
    nav = browse("main.c:2:18", files)
    assert nav.press("<enter>").message == "Several boards define it, and none is chosen. T chooses one."
    nav.press("Tz1<enter>Triscv<enter>Tout<enter>Tglue/fast<enter>Tplat/acme/a1<enter>")
    assert remembered_options(str(nav.root)) == BuildOptions(
        "out/compile_commands.json", prefer=("plat/acme/a1", "glue/fast", "arch/riscv")
    )
    assert nav.press("Tplat/acme<enter>").session.project.build.options.prefer == (
        "plat/acme",
        "glue/fast",
        "arch/riscv",
    )


def test_the_outline_counts_uses_once_the_index_is_deep(browse):
    nav = browse("a.cpp", {"a.cpp": SHAPES}, size=(120, 30))
    assert [node.uses for node in nav.session.sidebar.tree.items if node.name == "Box"] == [None]
    with closing(Navigator(str(nav.root))) as other:
        other.refresh()
        other.deepen_index()
    nav.session.project.is_deep = True
    assert re.search(r"S Box +1\W", nav.press("j").screen)


def test_enter_typed_ahead_does_not_wait_for_every_name_to_be_read(browse, monkeypatch):
    monkeypatch.setattr(Navigator, "has_more_matches", True)
    assert "int |area" in browse("a.cpp", {"a.cpp": SHAPES}).press("sarea<enter>").here
