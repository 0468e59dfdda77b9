"""Telling that a file is unchanged without reading it.

A stamp is a hash of size, inode, and the times of the last write and the last change of any kind. No tool can
set the latter, so a file restored with its old date gets a new stamp.
"""

import os
import time
from collections.abc import Iterable
from operator import attrgetter

from xnav.model import XnavError
from xnav.workspace.text import describe

ABSENT = 1
UNSETTLED = 0
"""Kept in place of a stamp that the next write might leave as it is, so that the file is read again."""

_FINE_TICK_NS = 50_000_000  # kernels stamp files from a clock that ticks every 1 to 10 ms
_COARSE_TICK_NS = 2_100_000_000  # FAT counts in steps of two seconds
_identity = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")


def current_stamps(root: str, paths: Iterable[str]) -> list[int]:
    """The stamps to compare with kept ones. This loop is most of a warm query's time."""
    try:
        folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    except OSError as error:
        raise XnavError(f"{root}: {describe(error)}") from None
    stamps = []
    stat, identity = os.stat, _identity
    try:
        for path in paths:
            try:
                stamps.append(hash(identity(stat(path, dir_fd=folder))))
            except OSError:
                stamps.append(ABSENT)
    finally:
        os.close(folder)
    return stamps


def stamp_to_keep(root: str, path: str) -> int:
    """The stamp to remember for a file or folder. Take it before reading."""
    now = time.time_ns()
    try:
        status = os.stat(os.path.join(root, path))
    except OSError:
        return ABSENT
    tick = _FINE_TICK_NS if status.st_ctime_ns % 10_000_000 else _COARSE_TICK_NS
    return UNSETTLED if abs(now - status.st_ctime_ns) < tick else hash(_identity(status))


def differing(kept: list[int], current: list[int]) -> list[int]:
    """The positions at which two lists of stamps differ."""
    if kept == current:
        return []
    return [position for position, (old, new) in enumerate(zip(kept, current, strict=True)) if old != new]
