"""Telling from paths which platform, and which program, a file is for."""

import os
import re
import sys
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class Platform(NamedTuple):
    """Each part is a key of the tables below, or empty if it is not known."""

    system: str
    processor: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))

    def changed_by(self, name: str) -> "Platform":
        """The platform with those parts replaced that a path or a compiler's target names otherwise."""
        systems, processors = _named_in(name)
        # Android's targets name Linux too.
        systems = ("android",) if systems[:1] == ("linux",) and "android" in name.lower() else systems
        return Platform(_kept_or_first(self.system, systems), _kept_or_first(self.processor, processors))


class Fit(IntEnum):
    OWN = 0
    COMMON = 1
    FOREIGN = 2


class Viewpoint(NamedTuple):
    """The platform from which a question is asked."""

    platform: Platform
    folders: tuple[str, ...]
    """Of each family of parallel folders, the one that is chosen."""

    def fit(self, path: str) -> Fit:
        for folder in self.folders:
            if path.startswith(folder + "/"):
                return Fit.OWN
        for folder in self.folders:
            family = folder[: folder.rfind("/") + 1]
            if path.startswith(family) and _is_rival(folder, path[len(family) :]):
                return Fit.FOREIGN
        named = [(own, names) for own, names in zip(self.platform, _named_in(path), strict=True) if names]
        if any(own not in names for own, names in named):
            return Fit.FOREIGN
        return Fit.OWN if named else Fit.COMMON


def this_machine() -> Platform:
    return Platform("", "").changed_by(f"{sys.platform.rstrip('0123456789')}/{os.uname().machine}")


def viewpoint(platform: Platform, folders: Iterable[str]) -> Viewpoint:
    """Where two of the `folders` are parallel, the earlier one counts."""
    by_family: dict[str, str] = {}
    for folder in folders:
        by_family.setdefault(folder.rpartition("/")[0], folder)
    for folder in reversed(by_family.values()):
        platform = platform.changed_by(folder.rpartition("/")[2])
    return Viewpoint(platform, tuple(by_family.values()))


def platform_folders(path: str) -> list[str]:
    """The folders around a file that are each one of a family, as `arch/arm` is."""
    parts = path.split("/")[:-1]
    return [
        "/".join(parts[: depth + 1]) for depth in range(1, len(parts)) if _is_member(parts[depth - 1], parts[depth])
    ]


def names_a_platform(name: str) -> bool:
    return any(_named_in(name))


def is_of_another_program(path: str, asking_path: str) -> bool:
    """Whether a file lies among boot code, tools, tests or examples that the asking file is no part of."""
    folders = path.split("/")[:-1]
    return not _OTHER_PROGRAMS.isdisjoint(folders[shared_folders(asking_path.split("/")[:-1], path) :])


def shared_folders(folders: list[str], path: str) -> int:
    """How many of the leading `folders` a path has too."""
    shared = 0
    for ours, theirs in zip(folders, path.split("/")[:-1], strict=False):
        if ours != theirs:
            break
        shared += 1
    return shared


def _is_member(family: str, folder: str) -> bool:
    return family.lower() in _FAMILIES and folder.lower() not in _SHARED_FOLDERS


def _is_rival(chosen: str, rest: str) -> bool:
    """Whether a path, from the family's folder on, lies in a folder that is parallel to the chosen one."""
    folder, is_in_folder, _ = rest.partition("/")
    if not is_in_folder or folder.lower() in _SHARED_FOLDERS:
        return False
    return "/" in chosen or not names_a_platform(chosen) or names_a_platform(folder)


def _kept_or_first(present: str, named: tuple[str, ...]) -> str:
    return named[0] if named and present not in named else present


@lru_cache(maxsize=4096)
def _named_in(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The systems and the processors that the words of a name can stand for."""
    words = re.split(r"[/_.\- ]", name.lower().replace("x86_64", "amd64").replace("x86-64", "amd64"))
    systems = tuple(system for word in words for system in _SYSTEMS_BY_WORD.get(word, ()))
    return systems, tuple(processor for word in words for processor in _PROCESSORS_BY_WORD.get(word, ()))


def _by_word(words_by_name: dict[str, str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, words in words_by_name.items():
        for word in words.split():
            found.setdefault(word, []).append(name)
    return found


_SYSTEMS_BY_WORD = _by_word({
    "linux": "linux posix unix",
    "android": "android androideabi posix unix",
    "macos": "macos macosx osx mac darwin apple posix unix",
    "windows": "windows win win32 win64 winnt msvc mingw mingw32 w32",
    "freebsd": "freebsd bsd posix unix",
    "netbsd": "netbsd bsd posix unix",
    "openbsd": "openbsd bsd posix unix",
    "solaris": "solaris sunos posix unix",
    "cygwin": "cygwin posix unix",
    "emscripten": "emscripten",
    "aix": "aix",
    "fuchsia": "fuchsia",
    "haiku": "haiku",
    "vms": "vms",
    "none": "eabi eabihf",
})  # fmt: skip
_PROCESSORS_BY_WORD = _by_word({
    "x86_64": "amd64 x64 x86",
    "x86": "x86 i386 i486 i586 i686 ia32",
    "arm64": "arm64 aarch64",
    "arm": "arm arm32 armv6 armv7 armv7a armv7l armv7m thumbv6m thumbv7m thumbv7em",
    "riscv": "riscv riscv32 riscv64",
    "powerpc": "powerpc powerpc64 powerpc64le ppc ppc64 ppc64le",
    "mips": "mips mipsel mips64 mips64el",
    "s390": "s390 s390x",
    "sparc": "sparc sparc32 sparc64",
    "loongarch": "loongarch loongarch64",
    "alpha": "alpha",
    "ia64": "ia64",
    "m68k": "m68k",
    "parisc": "parisc parisc64 hppa",
    "wasm": "wasm32 wasm64",
    "avr": "avr",
    "xtensa": "xtensa",
})  # fmt: skip
_FAMILIES = frozenset({
    "arch", "archs", "cpu", "os", "port", "ports", "platform", "platforms", "plat", "board", "boards", "bsp",
    "machine", "targets",
})  # fmt: skip
_SHARED_FOLDERS = frozenset({"common", "generic", "shared", "include", "inc", "src", "lib", "posix", "unix"})
_OTHER_PROGRAMS = frozenset({
    "boot", "tools", "tool", "scripts", "samples", "sample", "examples", "example", "demo", "demos", "test", "tests",
    "testing", "unittests", "selftests", "benchmark", "benchmarks", "fuzz", "contrib", "doc", "docs", "Documentation",
})  # fmt: skip
