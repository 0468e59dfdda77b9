"""Which flags, which platform and which headers a file gets."""

import json

import pytest

from xnav.model import BuildOptions, Location


def either(condition):
    """Line 2 is compiled if the condition holds, and line 4 if not."""
    return f"#if {condition}\nint yes;\n#else\nint no;\n#endif\n"


def database(command, file="a.c", directory="."):
    return json.dumps([{"directory": directory, "file": file, "command": f"{command} -c {file}"}])


def verdict(navigator, path="a.c"):
    return {((4, 4),): True, ((2, 2),): False, (): None}[tuple(navigator.inactive_lines(path))]


@pytest.mark.parametrize(
    ("command", "condition", "expected"),
    [
        ("cc -DA", "defined A && !defined B", True),
        ("xtensa-esp32-elf-gcc", "defined __linux__", False),
        ("msp430-elf-gcc", "defined __x86_64__", False),
        ("avr-gcc", "__SIZEOF_INT__ == 2", True),
        ("x86_64-linux-gnu-gcc -m32", "defined __i386__ && __SIZEOF_POINTER__ == 4", True),
        ("x86_64-w64-mingw32-gcc", "defined __MINGW64__ && !defined _MSC_VER", True),
        ("emcc", "defined __EMSCRIPTEN__", True),
        ("nvcc -x cu", "defined __cplusplus", True),
        ("vendorcc", "defined __linux__", None),
        ("tricore-elf-gcc", "__SIZEOF_POINTER__ == 8", None),
    ],
)
def test_a_command_settles_only_what_it_says(open_tree, command, condition, expected):
    assert verdict(open_tree({"a.c": either(condition), "compile_commands.json": database(command)})) is expected


@pytest.mark.parametrize(
    "files",
    [
        {"compile_flags.txt": "-D\r\nA\r\n\r\n"},
        {"compile_flags.txt": "-Iinc\n-include\nfirst.h\n", "inc/first.h": "#define A 1\n"},
        {"compile_flags.txt": "-UA\n", "compile_commands.json": database("cc -DA")},
        {"compile_flags.txt": "-UA\n", "build/compile_commands.json": database("cc -DA", directory="..")},
        {"compile_commands.json": database("cc -DA -DB=,]")[:-1] + ",\n]"},
        {"compile_commands.json": database("cc -DA")[1:-1] + ",\n"},
        {
            ".gitignore": "build/\n",
            "build/compile_commands.json": database("cc -DA", "Unity/unity_0_c.c"),
            "build/Unity/unity_0_c.c": '/* generated */\n#include "../../a.c"\n',
        },
    ],
    ids=["flags", "paths in flags", "database first", "database in build", "last comma", "fragments", "unity"],
)
def test_the_descriptions_that_clangd_takes(open_tree, files):
    navigator = open_tree({"a.c": either("A"), **files})
    assert (navigator.build().problem, verdict(navigator)) == ("", True)


def test_changed_flags_are_noticed(open_tree, tmp_path):
    navigator = open_tree({"a.c": either("A"), "compile_flags.txt": "-DA\n"})
    assert (navigator.build().kind, verdict(navigator)) == ("compile_flags", True)
    (tmp_path / "tree0/compile_flags.txt").write_text("-DA=0\n")
    navigator.refresh()
    assert verdict(navigator) is False


def test_a_header_is_compiled_as_its_includer_is(open_tree):
    files = {"a.c": '#define B 2\n#include "a.h"\n', "a.h": either("A + B == 3")}
    assert verdict(open_tree(files | {"compile_commands.json": database("cc -DA")}), "a.h") is True


def test_a_file_that_the_database_lacks_borrows_flags_that_may_be_incomplete(open_tree):
    files = {"a.c": "", "b.c": either("A"), "c.c": either("B"), "compile_commands.json": database("cc -DA")}
    navigator = open_tree(files)
    assert (verdict(navigator, "b.c"), verdict(navigator, "c.c")) == (True, None)


@pytest.mark.parametrize(
    ("flags", "found"),
    [("-Itwo -Ione", "two"), ("-isystem two -Ione", "one"), ("-iprefix t -iwithprefixbefore wo", "two")],
)
def test_a_header_is_found_in_the_compilers_order(open_tree, flags, found):
    files = {"a.c": "#include <x.h>\n", "one/x.h": "", "two/x.h": "", "compile_commands.json": database(f"cc {flags}")}
    assert open_tree(files).include_at(Location("a.c", 1))[0] == f"{found}/x.h"


def test_a_board_is_not_this_machine(open_tree):
    condition = "defined __linux__ || defined __APPLE__"
    navigator = open_tree({"a.c": either(condition), "boards/one/b.c": "", "boards/two/b.c": ""})
    assert verdict(navigator) is True
    navigator.use_build(BuildOptions(prefer=("boards/one",)))
    assert verdict(navigator) is None


def test_the_choices_are_the_folders_that_have_a_rival(open_tree):
    folders = """plat/acme/a1/drivers/pmu plat/acme/a1/drivers/gpio plat/acme/a2 plat/acme/common plat/common
        plat/arm/board/one plat/arm/board/two/aarch32 plat/arm/board/two/aarch64 os/lone src/net src/disk"""
    navigator = open_tree({f"{folder}/a.c": "" for folder in folders.split()})
    offered = [folder for choice in navigator.build_choices() for folder in choice.options.prefer]
    assert offered == [
        f"plat/{each}" for each in ("acme", "acme/a1", "acme/a2", "arm", "arm/board/one", "arm/board/two")
    ]
