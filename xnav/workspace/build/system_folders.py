"""Where this machine keeps the headers of its compiler and its libraries, found without running a compiler."""

import os
import re
from functools import cache
from glob import glob

_APPLE_SDKS = (
    "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk",
    "/Applications/Xcode.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk",
)


@cache
def system_folders(is_cpp: bool) -> tuple[str, ...]:
    """In the order in which a compiler searches them."""
    machine = os.uname().machine
    usr = next((f"{sdk}/usr" for sdk in _APPLE_SDKS if os.path.isdir(sdk)), "/usr")
    folders = []
    if is_cpp and (library := _newest(f"{usr}/include/c++/[0-9]*") or _newest(f"{usr}/include/c++/v1")):
        version = os.path.basename(library[0])
        folders += [
            *library,
            *_newest(f"/usr/include/{machine}-*/c++/{version}"),
            *_newest(f"{library[0]}/{machine}-*"),
        ]
    folders += _newest(f"/usr/lib*/gcc/{machine}-*/*/include") or _newest("/usr/lib*/clang/*/include")
    folders += ["/usr/local/include", "/opt/homebrew/include", *_newest(f"/usr/include/{machine}-*-gnu*")]
    return tuple(folder for folder in (*folders, f"{usr}/include") if os.path.isdir(folder))


def _newest(pattern: str) -> list[str]:
    """The match with the highest version, or none."""
    return sorted(glob(pattern), key=lambda path: ([int(number) for number in re.findall(r"\d+", path)], path))[-1:]
