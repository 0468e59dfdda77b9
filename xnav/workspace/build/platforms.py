"""Telling from paths which platform, and which program, a file is for."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple


class Platform(NamedTuple):
    """Each part is empty if it is not known."""

    system: str = ""
    """`none` is bare metal."""
    processor: str = ""
    bits: int = 0
    """The width of a pointer."""
    byte_order: str = ""
    """`little` or `big`."""
    environment: str = ""
    """`msvc` or `mingw` on Windows, and `musl` for that C library."""

    def __str__(self) -> str:
        return " ".join(filter(None, self[:2])) or "unknown"

    def changed_by(self, name: str) -> "Platform":
        """The platform with those parts replaced that the name of a folder says otherwise."""
        systems, processors = _named_in(name)
        platform = self
        if systems and self.system not in systems:
            platform = platform._replace(system=systems[0], environment="")
        if processors and self.processor not in processors:
            bits = _BITS.get(processors[0], 0)
            order = "little" if processors[0] in ("x86", "x86_64", "arm64") else ""
            platform = platform._replace(processor=processors[0], bits=bits, byte_order=order)
        return platform


class Fit(IntEnum):
    OWN = 0
    COMMON = 1
    FOREIGN = 2


class Viewpoint(NamedTuple):
    """The platform and the board from which a question is asked."""

    platform: Platform
    folders: tuple[str, ...]
    """Of each family of parallel folders, the one that is chosen. It may lie at any depth of vendor and chip."""
    names: tuple[str, ...] = ()
    """Those of the vendors and chips on the way to the asking file, and then to the preferred folders."""
    tops: tuple[str, ...] = ()
    """The program's folders outside the root."""

    def fit(self, path: str) -> Fit:
        holding = [folder for folder in self.folders if path.startswith(folder + "/")]
        # A vendor's folder holds other chips besides the chosen one.
        others = (each for each in self.folders if each not in holding and not _is_beside_any(each, holding))
        if any(rival_of(folder, path, self.tops) for folder in others):
            return Fit.FOREIGN
        if holding or any(path.startswith(_vendor_of(folder, self.tops)) for folder in self.folders):
            return Fit.OWN
        return self._fit_by_name(path)

    def distance(self, path: str) -> tuple[bool, ...]:
        """A key that puts the chosen chip's files first, and then its vendor's. All tie if no board is chosen."""
        if not self.names:
            return ()
        folders = inner_path(path, self.tops).split("/")[:-1]
        return *(name not in folders for name in self.names), self._fit_by_name(path) is Fit.FOREIGN

    def is_apart(self, path: str, asking_path: str) -> bool:
        """As `is_of_another_program`, but what lies above a top or a chosen folder says nothing."""
        top = max((each for each in (*self.tops, *self.folders) if path.startswith(each + "/")), key=len, default=None)
        if top is None:
            return is_of_another_program(path, asking_path)
        start = len(top) + 1
        return is_of_another_program(path[start:], asking_path[start:] if asking_path.startswith(top + "/") else "")

    def _fit_by_name(self, path: str) -> Fit:
        systems, processors = _named_in(inner_path(path, self.tops))
        # A board of which nothing is known may have any processor.
        words = systems, processors if any(self.platform) else ()
        named = [(own, names) for own, names in zip(self.platform[:2], words, strict=True) if names]
        if all(own in names for own, names in named):
            return Fit.OWN if named else Fit.COMMON
        # A vendor may have the name of a processor, as Arm has.
        rest = "/".join(part for part in path.split("/") if part not in self.names) if self.names else path
        return Fit.FOREIGN if rest == path else self._fit_by_name(rest)


def viewpoint(platform: Platform, folders: Iterable[str], homes: Iterable[str], tops: tuple[str, ...]) -> Viewpoint:
    """The first of the `folders` to name a system or a processor counts. `homes` give the names to be near to."""
    folders = tuple(dict.fromkeys(folders))
    for folder in reversed(folders):
        family, _, name = f"/{folder}".rpartition("/")
        # Among boards, Arm is a vendor, whose chips have processors of either width.
        if name != "arm" or family.rpartition("/")[2] not in _BOARD_FAMILIES:
            platform = platform.changed_by(name)
    names = (name for parts, depth in (_parts(home, tops) for home in homes if home) for name in parts[depth:])
    return Viewpoint(platform, folders, tuple(dict.fromkeys(filter(is_plain, names))), tops)


def without_rivals(folders: Iterable[str], tops: tuple[str, ...] = ()) -> list[str]:
    """Where two of the folders are parallel, the earlier one counts."""
    kept: list[str] = []
    for folder in folders:
        if not any(are_rivals(each, folder, tops) for each in kept):
            kept.append(folder)
    return kept


def are_rivals(one: str, other: str, tops: tuple[str, ...] = ()) -> bool:
    return bool(rival_of(one, other + "/", tops) and rival_of(other, one + "/", tops))


def rival_of(chosen: str, path: str, tops: tuple[str, ...] = ()) -> str:
    """The folder around a path that is parallel to the chosen one, or to its vendor's. Empty if there is none."""
    parts, family_depth = _parts(chosen, tops)
    if not path.startswith("".join(f"{part}/" for part in parts[:family_depth])):
        return ""
    depth, folders = shared_folders(parts, path), path.split("/")[:-1]
    if depth in (len(parts), len(folders)):
        return ""
    ours, theirs = parts[depth], folders[depth]
    if not theirs or not is_plain(theirs) or (depth < len(parts) - 1 and not is_plain(ours)):
        return ""
    # Beside `mach-omap2` lie the other machines, and also the code that they share.
    if (mark := _mark_of(ours)) and mark != _mark_of(theirs):
        return ""
    if not depth and names_a_platform(ours) and not names_a_platform(theirs):
        return ""
    return "/".join(folders[: depth + 1])


def platform_folders(path: str, tops: tuple[str, ...] = ()) -> list[str]:
    """The folders around a file that are each one of a family, as `arch/arm` is."""
    parts = path.split("/")[:-1]
    found = []
    for depth in range(len(parts) - inner_path(path, tops).count("/") + 1, len(parts)):
        if parts[depth - 1].lower() in _FAMILIES and not _is_shared(parts[depth]):
            found.append("/".join(parts[: depth + 1]))
            if parts[depth - 1].lower() in ("arch", "archs"):
                break  # What an architecture calls `cpu` or `platform` holds parts of one program.
    return found


def board_folder(path: str, tops: tuple[str, ...] = ()) -> str:
    """The folder of a file's vendor, chip or board, as far down as those may go. Empty for common code."""
    members = (each for each in platform_folders(path, tops) if each.split("/")[-2].lower() in _BOARD_FAMILIES)
    if not (member := next(members, "")):
        return ""
    below = path[len(member) + 1 :].split("/")[:-1][: _DEEPEST_BOARD - 1]
    return "/".join([member, *takewhile(lambda name: not _is_shared(name) and name not in _PROCESSORS_BY_WORD, below)])


def parallel_folders(paths: Iterable[str], tops: tuple[str, ...] = ()) -> list[str]:
    """The platforms, vendors, chips and boards among which there is a choice."""
    families: dict[str, set[str]] = {}
    for folder in {path[: path.rfind("/") + 1] for path in paths}:
        members, board = platform_folders(folder, tops), board_folder(folder, tops)
        parts = folder.split("/")
        for depth in range(members[0].count("/"), len(parts) - 1) if members else ():
            member, name = "/".join(parts[: depth + 1]), parts[depth]
            is_chip = len(member) <= len(board) and is_plain(name)
            if member in members or is_chip or _mark_of(name):
                families.setdefault(member.rpartition("/")[0], set()).add(member)
    return sorted(member for family in families.values() if len(family) > 1 for member in family)


def inner_path(path: str, tops: tuple[str, ...]) -> str:
    """The part of a path that says something of the file. Where a user keeps an SDK says nothing."""
    if not path.startswith("/"):
        return path
    return next((path[len(top) + 1 :] for top in tops if path.startswith(top + "/")), "")


def is_plain(name: str) -> bool:
    """Whether a folder of this name may be one vendor's, chip's or platform's."""
    return not _is_shared(name) and name.lower() not in _FAMILIES


def names_a_platform(name: str) -> bool:
    return any(_named_in(name))


def is_of_another_program(path: str, asking_path: str) -> bool:
    """Whether a file lies among boot code, tools, tests or examples that the asking file is no part of."""
    folders = [] if path.startswith("/") else path.split("/")[:-1]
    return not _OTHER_PROGRAMS.isdisjoint(folders[shared_folders(asking_path.split("/")[:-1], path) :])


def shared_folders(folders: list[str], path: str) -> int:
    """How many of the leading `folders` a path has too."""
    shared = 0
    for ours, theirs in zip(folders, path.split("/")[:-1], strict=False):
        if ours != theirs:
            break
        shared += 1
    return shared


@lru_cache(maxsize=1024)
def _parts(chosen: str, tops: tuple[str, ...]) -> tuple[list[str], int]:
    """A chosen folder's parts, and how many lie above the outermost family that it belongs to."""
    parts = chosen.split("/")
    outermost = next(iter(platform_folders(chosen + "/", tops)), chosen)
    return parts, outermost.count("/")


@lru_cache(maxsize=1024)
def _vendor_of(chosen: str, tops: tuple[str, ...]) -> str:
    parts, family_depth = _parts(chosen, tops)
    return "/".join(parts[: family_depth + 1]) + "/"


def _is_beside_any(folder: str, others: list[str]) -> bool:
    return any(not folder.startswith(other + "/") for other in others)


@lru_cache(maxsize=4096)
def _is_shared(name: str) -> bool:
    return name.lower() in _SHARED_FOLDERS or bool(re.search(r"(?i)(?:^|[_-])(?:common|shared)(?:$|[_-])", name))


def _mark_of(name: str) -> str:
    return name.partition("-")[0] if name.startswith(("mach-", "plat-", "arch-")) else ""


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
    "arm": "arm arm32 aarch32 armv6 armv7 armv7a armv7l armv7m thumbv6m thumbv7m thumbv7em",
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
    "msp430": "msp430",
})  # fmt: skip
_BITS = {"x86_64": 64, "x86": 32, "arm64": 64, "arm": 32, "m68k": 32, "xtensa": 32, "alpha": 64, "avr": 16}
_BOARD_FAMILIES = frozenset({
    "plat", "board", "boards", "bsp", "machine", "soc", "socs", "chip", "chips", "mcu", "mcus", "variants",
})  # fmt: skip
_FAMILIES = _BOARD_FAMILIES | {"arch", "archs", "cpu", "os", "port", "ports", "platform", "platforms", "targets"}
_DEEPEST_BOARD = 4
"""How many levels of vendor, series, chip and board there may be."""
_SHARED_FOLDERS = frozenset({"generic", "include", "inc", "src", "lib", "drivers", "posix", "unix"})
_OTHER_PROGRAMS = frozenset({
    "boot", "tools", "tool", "scripts", "samples", "sample", "examples", "example", "demo", "demos", "test", "tests",
    "testing", "unittests", "selftests", "benchmark", "benchmarks", "fuzz", "contrib", "doc", "docs", "Documentation",
})  # fmt: skip
