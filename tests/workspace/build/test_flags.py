import posixpath
import random
import shlex

from xnav.workspace.build.flags import CommandFolder, parse_flags, split_command


def flags_of(command, **files):
    folder = CommandFolder(
        lambda path: posixpath.normpath(f"b/{path}"),
        lambda path: path == "b/here.h",
        lambda path: files.get(path[2:], ""),
    )
    return parse_flags(split_command(command, is_windows=command.startswith("cl")), folder)


def test_gcc_spellings():
    flags = flags_of(
        "ccache /usr/bin/aarch64-linux-gnu-g++-12 -DA -D B=2 '-DF(x)=x + 1' -UC -isystem s -Ii -I ../j -iquote q"
        " -include here.h -include there.h -Wp,-DW -std=gnu++20 -o -Dnot -c a.cc"
    )
    assert flags.macros == (("A", " 1"), ("B", " 2"), ("F", "(x) x + 1"), ("C", None), ("W", " 1"))
    assert (flags.quote_folders, flags.include_folders) == (("b/q",), ("b/i", "j", "b/s"))
    assert flags.forced_includes == ("b/here.h", "there.h")
    assert (flags.standard, flags.language, flags.compiler, flags.target) == (
        "gnu++20",
        "c++",
        "gcc",
        "aarch64-linux-gnu",
    )


def test_msvc_spellings():
    flags = flags_of('cl.exe /nologo /DA=\\"x\\" /D B /UC /I"my dir" -external:Ie /FIhere.h /std:c++17 /TP /c a.c')
    assert flags.macros == (("A", ' "x"'), ("B", " 1"), ("C", None))
    assert (flags.include_folders, flags.forced_includes) == (("b/my dir", "b/e"), ("b/here.h",))
    assert (flags.standard, flags.language, flags.compiler, flags.target) == ("c++17", "c++", "msvc", "windows")


def test_a_path_is_no_msvc_option_for_other_compilers():
    assert flags_of("cc -c /Data/a.c /Include/b.c")[:3] == ((), (), ())


def test_response_files_nest_and_may_loop_or_be_missing():
    flags = flags_of("cc @one @missing -DZ", one="-DA\n@two", two="-I'x y' @two @two")
    assert (flags.macros, flags.include_folders) == ((("A", " 1"), ("Z", " 1")), ("b/x y",))


def test_switches_imply_macros_that_options_override():
    assert dict(flags_of("cc -U__AVX2__ -mavx2 -msse4.2 -fno-rtti").macros) == {
        "__AVX2__": None,
        "__SSE4_2__": " 1",
        "__GXX_RTTI": None,
        "__cpp_rtti": None,
    }


def test_commands_are_split_as_a_shell_would():
    chance = random.Random(1)
    for _ in range(300):
        words = ["".join(chance.choices("a '\"\\$=", k=chance.randrange(1, 6))) for _ in range(3)]
        assert split_command(shlex.join(words), is_windows=False) == words
    assert split_command(r'-DA=\"x\" "-DB=\"a b\""', is_windows=False) == ['-DA="x"', '-DB="a b"']
