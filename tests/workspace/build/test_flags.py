import posixpath
import random
import shlex

import pytest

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
    assert (flags.standard, flags.language, flags.compiler, flags.target) == (
        "c++17",
        "c++",
        "msvc",
        "unknown-pc-windows-msvc",
    )


def test_a_path_is_no_msvc_option_for_other_compilers():
    assert flags_of("cc -c /Data/a.c /Include/b.c")[:3] == ((), (), ())


def test_response_files_nest_and_may_loop_or_be_missing():
    flags = flags_of("cc @one @missing -DZ", one="-DA\n@two", two="-I'x y' @two @two")
    assert (flags.macros, flags.include_folders) == ((("A", " 1"), ("Z", " 1")), ("b/x y",))


def test_switches_imply_macros_that_options_override():
    macros = dict(flags_of("cc -U__AVX2__ -mavx2 -fno-rtti").macros)
    assert [macros[name] for name in ("__AVX2__", "__SSE4_2__", "__GXX_RTTI")] == [None, " 1", None]


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("cc -O2 -O0", "__OPTIMIZE__", None),
        ("cc -O0 -Os", "__OPTIMIZE_SIZE__", " 1"),
        ("c++ -fno-exceptions -fexceptions", "__EXCEPTIONS", " 1"),
        ("cc -mavx2 -mno-sse4.1", "__AVX__", None),
        ("cc -fopenmp=libomp", "_OPENMP", " 201511"),
        ("cc -fsanitize=undefined,address", "__SANITIZE_ADDRESS__", " 1"),
        ("cc -Xclang -D -Xclang A=2", "A", " 2"),
        ("cc --define-macro=A", "A", " 1"),
        ("cc -MT -DA -DA=2 -MF -UA", "A", " 2"),
        ("cl /MT /DA", "A", " 1"),
        ("cl /MDd /MT", "_DEBUG", None),
        ("cl /DA#3 /link /DA=4", "A", " 3"),
        ("nvcc -x cu -DA,B=2", "B", " 2"),
        ("nvcc -Xcompiler -DA,-O2", "__OPTIMIZE__", " 1"),
        ("nvcc --options-file one", "FROM_FILE", " 1"),
        ("avr-gcc -mmcu=atmega328p", "__AVR_ATmega328P__", " 1"),
        ("arm-none-eabi-gcc -mcpu=cortex-m4", "__ARM_ARCH_7EM__", " 1"),
        ("arm-none-eabi-gcc -mcpu=cortex-m4 -mcpu=cortex-m0plus", "__ARM_ARCH_7EM__", None),
    ],
)
def test_a_macro_of_a_command(command, name, text):
    assert dict(flags_of(command, one="-DFROM_FILE").macros)[name] == text


@pytest.mark.parametrize(
    ("command", "field", "value"),
    [
        ("nvcc -x cu", "language", "c++"),
        ("g++ -x c", "language", "c"),
        ("cc -std=c99 -std=c11", "standard", "c11"),
        ("cc -m32 -m64", "abi", "64"),
        ("cc -iprefix p/ -iwithprefix late -iwithprefixbefore early", "include_folders", ("b/p/early", "b/p/late")),
        ("cc -I=/inc --sysroot=sys", "include_folders", ("b/sys/inc",)),
        ("cc --sysroot sys", "sysroot", "b/sys"),
        ("cc -Ia -Ic -isystem a", "include_folders", ("b/c", "b/a")),
        ("env CCACHE_DIR=x ccache gcc-14", "target", ""),
        ("xtensa-esp32-elf-gcc", "target", "xtensa-esp32-elf"),
        ("x86_64-w64-mingw32-g++-posix", "target", "x86_64-w64-mingw32"),
        ("clang -target avr --target=wasm32-wasi", "target", "wasm32-wasi"),
        ("vendorcc", "target", "unknown"),
    ],
)
def test_a_field_of_a_command(command, field, value):
    assert getattr(flags_of(command), field) == value


@pytest.mark.parametrize("command", ["", "ccache", "cc -x", "cc -D", "cc -I", "cc @", "cl /Tp", "cc -march= -mmcu="])
def test_a_command_that_is_cut_short(command):
    assert flags_of(command)[:4] == ((), (), (), ())


def test_commands_are_split_as_a_shell_would():
    chance = random.Random(1)
    for _ in range(300):
        words = ["".join(chance.choices("a '\"\\$=", k=chance.randrange(1, 6))) for _ in range(3)]
        assert split_command(shlex.join(words), is_windows=False) == words
    assert split_command(r'-DA=\"x\" "-DB=\"a b\""', is_windows=False) == ['-DA="x"', '-DB="a b"']
