"""Where this machine keeps the headers of its compiler and its libraries, found without running a compiler."""

import os
import re
from functools import cache
from glob import escape, glob

_APPLE_SDKS = (
    "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk",
    "/Applications/Xcode.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk",
)


@cache
def system_folders(is_cpp: bool, sysroot: str = "", target: str = "", toolchain: str = "") -> tuple[str, ...]:
    """In the order in which a compiler searches them. The folders are absolute.

    This machine's own headers stand in for those of a target that are not installed.
    """
    toolchain = toolchain or "/usr"
    tops = [f"{sysroot}/usr", sysroot] if sysroot else []
    if target:
        tops += [f"{toolchain}/{target}{each}" for each in ("/sysroot/usr", "/libc/usr", "/sys-root/usr", "")]
        tops.append(f"{toolchain}/lib/{target}")
    foreign = next((top for top in tops if os.path.isdir(f"{top}/include")), "")
    usr = foreign or next((f"{sdk}/usr" for sdk in _APPLE_SDKS if os.path.isdir(sdk)), "/usr")
    machine, include = escape((foreign and target.partition("-")[0]) or os.uname().machine), f"{escape(usr)}/include"
    folders = []
    if is_cpp and (library := _newest(f"{include}/c++/[0-9]*") or _newest(f"{include}/c++/v1")):
        version = escape(os.path.basename(library[0]))
        folders += [*library, *_newest(f"{include}/{machine}-*/c++/{version}")]
        folders += _newest(f"{include}/c++/{version}/{machine}-*")
    compilers = (f"{escape(toolchain)}/lib*/gcc*/{machine}*/*", f"/usr/lib*/gcc/{os.uname().machine}-*/*")
    folders += next(filter(None, (_newest(f"{each}/include") for each in (*compilers, "/usr/lib*/clang/*"))), [])
    folders += [f"{usr}/local/include"] if foreign else ["/usr/local/include", "/opt/homebrew/include"]
    folders += [*_newest(f"{include}/{machine}-*-*"), f"{usr}/include"]
    return tuple(filter(os.path.isdir, folders))


def _newest(pattern: str) -> list[str]:
    """The match with the highest version, or none."""
    return sorted(glob(pattern), key=lambda path: ([int(number) for number in re.findall(r"\d+", path)], path))[-1:]
