"""What a compiler's target, such as `arm-none-eabi`, says of the platform. A part that it does not say is unknown."""

import os
import re
import sys
from typing import NamedTuple

from xnav.workspace.build.platforms import Platform


class DataModel(NamedTuple):
    """The sizes of the basic types in bytes. Each is 0 where it is not known, or where compilers disagree."""

    integer: int = 0
    long: int = 0
    pointer: int = 0
    double: int = 0
    long_double: int = 0
    wchar: int = 0
    long_long_alignment: int = 0
    """That of an 8-byte integer or `double` inside a struct."""


def this_machine() -> Platform:
    return platform_of_target(f"{os.uname().machine}-{sys.platform}")


def platform_of_target(target: str, abi: str = "", byte_order: str = "") -> Platform:
    """With no target, this machine. `abi` and `byte_order` are what switches such as `-m32` have changed."""
    platform = _parsed(target.lower()) if target else this_machine()
    processor = platform.processor
    if abi == "32" and processor in ("x86_64", "arm64"):
        processor = "x86"  # No compiler for arm64 takes -m32, so the command comes from another machine.
    elif abi in ("64", "ilp32") and processor == "x86":
        processor = "x86_64"
    bits = {"": platform.bits, "32": 32, "ilp32": 32, "64": 64}.get(abi, 0) if processor else 0
    return platform._replace(processor=processor, bits=bits, byte_order=byte_order or platform.byte_order)


def data_model(platform: Platform) -> DataModel:
    system, processor, bits, _, environment = platform
    pointer = bits // 8
    model = _DATA_MODELS.get(f"{processor} {bits}") or _DATA_MODELS.get(processor, DataModel())
    model = model._replace(long=model.long or pointer, pointer=pointer)
    if not system and processor not in ("avr", "msp430"):
        alignment = 0 if processor == "x86" else model.long_long_alignment
        return model._replace(long=4 * (bits == 32), long_double=0, wchar=0, long_long_alignment=alignment)
    if system in ("windows", "cygwin"):
        is_extended = processor.startswith("x86") and environment != "msvc"
        long_double = 8 if not is_extended else model.long_double if environment or system == "cygwin" else 0
        long = 4 if system == "windows" else pointer
        return model._replace(long=long, long_double=long_double, wchar=2, long_long_alignment=8)
    if system == "aix":
        return model._replace(long_double=8, wchar=pointer // 2, long_long_alignment=0)
    if system in ("macos", "ios") and processor != "x86_64":
        return model._replace(long_double=16 if processor == "x86" else 8, long_long_alignment=8 * (bits == 64))
    if system == "android" and processor == "x86":
        return model._replace(long_double=8)
    if processor == "powerpc" and system == "linux":
        return model._replace(long_double=8 if environment == "musl" else 16)
    return model


def _parsed(target: str) -> Platform:
    first, _, rest = target.partition("-")
    processor, bits = next(((name, bits) for words, name, bits in _PROCESSORS if re.fullmatch(words, first)), ("", 0))
    words = f"-{rest if processor else target}"
    system = next((name for name, pattern in _SYSTEMS.items() if re.search(f"-(?:{pattern})", words)), "")
    if not system and processor in ("avr", "msp430", "wasm"):
        system = "none"
    if abi := re.search(r"x32$|ilp32$|(n32$)", rest):
        bits = 0 if abi[1] else 32
    is_big = first.endswith(("eb", "_be")) or first.startswith(("armeb", "thumbeb"))
    is_big |= processor in ("mips", "powerpc", "s390", "sparc", "m68k", "parisc") and not first.endswith(("el", "le"))
    environment = "musl" if "musl" in rest else ""
    if system == "windows":
        environment = "mingw" if re.search("mingw|gnu", words) else "msvc"
    return Platform(system, processor, bits, ("big" if is_big else "little") if processor else "", environment)


_PROCESSORS = (
    (r"x86_64h?|amd64|x64", "x86_64", 64),
    (r"i[3-7]86|x86", "x86", 32),
    (r"arm64_32|aarch64_32", "arm64", 32),
    (r"arm64e?|aarch64(?:_be)?", "arm64", 64),
    (r"(?:arm|thumb)(?:eb|el|hf)?(?:v\d[\w.]*)?", "arm", 32),
    (r"riscv32\w*", "riscv", 32),
    (r"riscv64\w*", "riscv", 64),
    (r"riscv", "riscv", 0),
    (r"(?:powerpc|ppc)64(?:le)?", "powerpc", 64),
    (r"(?:powerpc|ppc)(?:le)?", "powerpc", 32),
    (r"mips(?:isa)?64\w*", "mips", 64),
    (r"mips\w*", "mips", 32),
    (r"s390x", "s390", 64),
    (r"s390", "s390", 32),
    (r"sparc64|sparcv9", "sparc", 64),
    (r"sparc(?:el)?", "sparc", 32),
    (r"loongarch64", "loongarch", 64),
    (r"wasm32", "wasm", 32),
    (r"wasm64", "wasm", 64),
    (r"alpha\w*", "alpha", 64),
    (r"ia64", "ia64", 64),
    (r"m68k", "m68k", 32),
    (r"hppa64", "parisc", 64),
    (r"hppa[\d.]*", "parisc", 32),
    (r"avr", "avr", 16),
    (r"msp430", "msp430", 16),
    (r"xtensa", "xtensa", 32),
    (r"hexagon", "hexagon", 32),
)
_SYSTEMS = {
    "android": "android", "linux": "linux|uclinux", "ios": "ios|tvos|watchos", "macos": "darwin|macos",
    "cygwin": "cygwin|msys|windows-cygnus", "windows": "windows|win32|mingw", "freebsd": "freebsd", "netbsd": "netbsd",
    "openbsd": "openbsd", "dragonfly": "dragonfly", "solaris": "solaris|sunos", "aix": "aix", "fuchsia": "fuchsia",
    "haiku": "haiku", "qnx": "nto|qnx", "rtems": "rtems", "emscripten": "emscripten", "wasi": "wasi",
    "none": "none|elf|eabi",
}  # fmt: skip
"""The first that fits counts: `arm-none-linux-gnueabi` and `aarch64-linux-android` each name two."""
_USUAL, _QUADRUPLE = DataModel(4, 0, 0, 8, 8, 4, 8), DataModel(4, 0, 0, 8, 16, 4, 8)
_DATA_MODELS = {
    **dict.fromkeys(("x86_64", "arm64", "riscv", "s390", "loongarch", "wasm", "mips 64", "sparc 64"), _QUADRUPLE),
    **dict.fromkeys(("arm", "mips 32", "hexagon"), _USUAL),
    **dict.fromkeys(("powerpc", "mips", "sparc", "alpha", "ia64", "parisc"), _USUAL._replace(long_double=0)),
    "x86": DataModel(4, 0, 0, 8, 12, 4, 4),
    "xtensa": _USUAL._replace(wchar=0),
    "m68k": DataModel(4, 0, 0, 8, 0, 4, 0),
    "avr": DataModel(2, 4, 0, 4, 0, 2, 1),
    "msp430": DataModel(2, 4, 0, 8, 8, 0, 2),
}
