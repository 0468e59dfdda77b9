import shutil
import subprocess

import pytest

from xnav.languages.directives.macro_values import GUESSED
from xnav.languages.directives.predefined import Compiler, predefined_macros
from xnav.workspace.build.targets import platform_of_target

TARGETS = """
    x86_64-linux-gnu i686-linux-gnu x86_64-linux-gnux32 x86_64-linux-musl aarch64-linux-gnu aarch64_be-linux-gnu
    arm-linux-gnueabihf armeb-linux-gnueabi aarch64-linux-android i686-linux-android armv7a-linux-androideabi
    riscv32-unknown-elf riscv64-linux-gnu powerpc-linux-gnu powerpc64le-linux-gnu powerpc64-linux-musl mips-linux-gnu
    mipsel-linux-gnu mips64el-linux-gnuabi64 s390x-linux-gnu sparc64-linux-gnu sparc-unknown-elf m68k-linux-gnu
    arm-none-eabi thumbv7em-none-eabihf aarch64-none-elf x86_64-elf i386-elf avr msp430-elf hexagon-unknown-elf
    wasm32-wasi wasm64-unknown-unknown wasm32-unknown-emscripten x86_64-apple-darwin arm64-apple-macos arm64-apple-ios
    x86_64-pc-windows-msvc i686-pc-windows-msvc aarch64-pc-windows-msvc x86_64-w64-mingw32 i686-w64-mingw32
    x86_64-pc-cygwin x86_64-unknown-freebsd x86_64-unknown-netbsd x86_64-unknown-openbsd sparcv9-sun-solaris
    powerpc64-ibm-aix x86_64-unknown-fuchsia x86_64-unknown-haiku arm-rtems
"""


def macros_for(target, abi=""):
    return predefined_macros(Compiler(platform_of_target(target, abi), is_cpp=False, family="clang"))


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
@pytest.mark.parametrize("target", TARGETS.split())
def test_what_is_certain_is_what_clang_defines(target):
    command = ["clang", f"--target={target}", "-dM", "-E", "-xc", "-nostdinc", "-"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    if done.returncode:
        pytest.skip("this clang lacks the target")
    theirs = dict(f"{line} ".split(" ", 2)[1:] for line in done.stdout.splitlines())
    ours = {name: value.text for name, value in macros_for(target).items() if value.is_certain}
    # The compiler does not list its built-in macros.
    names = [name for name in ours if not name.startswith("__has_") and name not in ("__COUNTER__", "__LINE__")]
    assert [name for name in names if (ours[name] is not None) != (name in theirs)] == []

    def number(text):
        return theirs.get(text.strip(), text).strip().rstrip("UL")

    numbers = [name for name in names if ours[name] and GUESSED not in ours[name]]
    assert {name: number(ours[name]) for name in numbers} == {name: number(theirs[name]) for name in numbers}
    assert "__SIZEOF_POINTER__" in numbers


@pytest.mark.parametrize("target", ["xtensa-esp32-elf", "avr", "msp430-elf", "wasm32-wasi", "tricore-elf", "unknown"])
def test_a_cross_target_has_no_part_of_this_machine(target):
    macros = macros_for(target)
    assert [macros[name].text for name in ("__linux__", "__APPLE__", "__x86_64__", "__aarch64__")] == [None] * 4


def test_what_a_target_does_not_say_is_unknown():
    macros = macros_for("tricore-linux-gnu")
    assert macros["__linux__"].is_certain
    assert not macros["__x86_64__"].is_certain
    assert "__SIZEOF_LONG__" not in macros


def test_a_switch_changes_the_width():
    macros = macros_for("x86_64-linux-gnu", abi="32")
    assert [macros[name].text for name in ("__i386__", "__x86_64__", "__SIZEOF_LONG__")] == [" 1", None, " 4"]
