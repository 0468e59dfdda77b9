"""`--build`, `--prefer`, `--active` and `xnav use`."""

import json
from itertools import permutations

import pytest

MILL = """\
#if !defined(QUICK)
int gear(void) { return 1; }
#else
int gear(void) { return 2; }
#endif
int turn(void) { return gear(); }
"""
HOOKS = """\
void setup(void);
int power_on(int cpu);
struct ops { void (*start)(void); };
"""


def vendor(name):
    return f"""\
#include <hooks.h>
void setup(void) {{ power_on(0); }}
static void {name}_start(void) {{}}
struct ops {name}_ops = {{ .start = {name}_start }};
"""


def chip(folder, cores):
    return {
        f"{folder}/include/board.h": f"#define CORES {cores}\n",
        f"{folder}/drivers/power.c": "#include <debug.h>\nint power_on(int cpu) { return CORES; }\n",
    }


@pytest.fixture
def root(make_tree, monkeypatch):
    root = make_tree({
        "mill.c": MILL,
        "out/compile_commands.json": '[{"directory": "..", "file": "mill.c", "command": "cc -DQUICK mill.c"}]',
        "include/hooks.h": HOOKS,
        "include/debug.h": "#include <hooks.h>\n#include <board.h>\n",
        "core/main.c": "#include <debug.h>\nint cores[CORES];\nvoid run(void) { setup(); power_on(1); flush(); }\n",
        "plat/acme/common/setup.c": vendor("acme"),
        "plat/zeta/common/setup.c": vendor("zeta"),
        "plat/solo/setup.c": "void setup(void) {}\n",
        "arch/mips/cache.c": "void flush(void) {}\n",
        "arch/riscv/cache.c": "void flush(void) {}\n",
        **chip("plat/acme/a1", 1),
        **chip("plat/zeta/z1", 2),
        **chip("plat/zeta/z2", 3),
        **chip("plat/zeta/soc/z3", 4),
    })  # fmt: skip
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def places(xnav):
    def places_(command):
        rows = map(json.loads, xnav(*command.split(), "--json").splitlines())
        return [f"{row['path']}:{row['line']}" for row in rows]

    return places_


@pytest.mark.parametrize("build", ["out", "out/compile_commands.json"])
def test_a_named_build_puts_its_definition_first(places, build):
    assert places("def mill.c:6:25") == ["mill.c:2", "mill.c:4"]
    assert places(f"--build {build} def mill.c:6:25") == ["mill.c:4", "mill.c:2"]


def test_active_hides_only_what_is_surely_left_out(places):
    assert places("--build out def gear --active") == ["mill.c:4"]
    assert places("--build out -UQUICK def gear --active") == ["mill.c:2"]
    assert places("def gear --active") == ["mill.c:2", "mill.c:4"]


def test_use_remembers_until_it_is_told_to_forget(xnav, places):
    assert "out/compile_commands.json (named by xnav use)" in xnav("use", "--build", "out")
    assert places("def gear")[0] == "mill.c:4"
    assert places("--build none def gear")[0] == "mill.c:2"
    assert places("def gear")[0] == "mill.c:4"
    xnav("use", "--forget")
    assert places("def gear")[0] == "mill.c:2"


def test_use_refuses_a_build_that_cannot_be_read(xnav, root):
    (root / "out/compile_commands.json").write_text("[{")
    xnav("use", "--build", "out", status=2)
    assert "nothing was remembered" in xnav.errors[-1]
    assert "xnav use" not in xnav("use")


def test_the_command_line_outranks_use_and_use_outranks_the_settings(xnav, places, root):
    (root / ".xnav.toml").write_text('prefer = ["plat/acme/a1"]\n')
    assert places("def CORES")[0] == "plat/acme/a1/include/board.h:1"
    xnav("use", "--prefer", "plat/zeta/z2")
    assert places("def CORES")[0] == "plat/zeta/z2/include/board.h:1"
    assert places("--prefer plat/zeta/z1 def CORES")[0] == "plat/zeta/z1/include/board.h:1"


@pytest.mark.parametrize(("folder", "cores"), [("plat/zeta/z2", "3"), ("plat/zeta/soc/z3", "4")])
def test_every_answer_follows_the_preferred_chip(xnav, places, folder, cores):
    assert places("overrides ops.start")[0] == "plat/acme/common/setup.c:3"
    xnav("use", "--prefer", folder)
    assert places("def core/main.c:3:18")[0] == "plat/zeta/common/setup.c:2"
    assert places("def core/main.c:3:27")[0] == f"{folder}/drivers/power.c:2"
    assert places("def plat/zeta/common/setup.c:2:20")[0] == f"{folder}/drivers/power.c:2"
    assert places("def core/main.c:2:11")[0] == f"{folder}/include/board.h:1"
    assert xnav("expand", "core/main.c:2:11").strip() == cores
    assert places("overrides ops.start")[0] == "plat/zeta/common/setup.c:3"


@pytest.mark.parametrize("options", [(), ("--prefer", "plat/zeta/z1"), ("--prefer", "plat/acme/a1")])
def test_a_chips_own_file_sees_that_chip(xnav, options):
    assert xnav(*options, "expand", "plat/zeta/z2/drivers/power.c:2:32").strip() == "3"


def test_the_order_of_preferences_that_agree_has_no_effect(places):
    for folders in permutations(["plat/zeta", "plat/zeta/z2", "arch/riscv"]):
        options = " ".join(f"--prefer {each}" for each in folders)
        assert places(f"{options} def core/main.c:3:27")[0] == "plat/zeta/z2/drivers/power.c:2"
        assert places(f"{options} def core/main.c:3:40")[0] == "arch/riscv/cache.c:1"


def test_common_code_for_some_processor_comes_before_another_board(places, root):
    (root / "plat/common/mips").mkdir(parents=True)
    (root / "plat/common/mips/power.c").write_text("#include <hooks.h>\nint power_on(int cpu) { return 0; }\n")
    assert places("--prefer plat/solo def core/main.c:3:27")[0] == "plat/common/mips/power.c:2"


def test_a_chip_is_preferred_in_an_sdk_beside_the_tree(xnav, places, root, make_tree, monkeypatch):
    monkeypatch.chdir(make_tree({"app.c": "#include <hooks.h>\nvoid app(void) { setup(); power_on(1); }\n"}))
    xnav("--with", str(root), "def", "power_on")
    assert "4 boards define it" in xnav.errors[-1]
    xnav("use", "--with", str(root), "--prefer", f"{root}/plat/zeta/z2")
    assert places("def app.c:2:18")[0] == f"{root}/plat/zeta/common/setup.c:2"
    assert places("def app.c:2:27")[0] == f"{root}/plat/zeta/z2/drivers/power.c:2"


def test_a_board_need_not_include_the_declaration_of_what_it_defines(places):
    assert places("--prefer plat/solo def core/main.c:3:18")[0] == "plat/solo/setup.c:1"
    assert "core/main.c:3" in places("refs plat/solo/setup.c:1:6")


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("def power_on", 4),
        ("def CORES", 4),
        ("--prefer plat/zeta def power_on", 3),
        ("def plat/zeta/common/setup.c:2:20", 3),
        ("--prefer plat/zeta/z2 def power_on", 0),
        ("def plat/zeta/z1/drivers/power.c:2:32", 0),
        ("--prefer plat/solo def power_on", 0),
        ("def flush", 0),
    ],
)
def test_an_answer_says_when_no_board_is_chosen(xnav, command, count):
    xnav(*command.split())
    said = [line.split(": ")[2].partition(";")[0] for line in xnav.errors if "boards" in line]
    assert said == ([f"{count} boards define it, and none is chosen"] if count else [])
