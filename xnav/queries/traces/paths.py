"""Finding a file by the tail of a path from another machine or another folder."""

import posixpath
import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

_BEFORE_A_PATH = " \t\"'`\u2018(<>[=@:,"
_SYSTEM_FOLDER = re.compile(r"(?<![\w.])/usr/(?:local/)?(?:include|lib)|/Program Files|\.sdk/")


class Tail(NamedTuple):
    """How well a file of the tree fits a logged path. Greater is better."""

    shared_parts: int
    is_whole: bool
    """Whether all of one path is the end of the other. If not, they may well be different files."""
    shared_parts_from_folder: int
    """The same, were the logged path taken from the folder that `make` was in."""
    path: str


class PathsByTail:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(posixpath.basename(path).lower(), []).append(path)

    def fitting(self, text: str, folder: str) -> list[Tail]:
        """The files that fit the path with which `text` ends. A path may hold spaces, so any start is tried."""
        last = text.rpartition("/")[2]
        starts = [0, *(index + 1 for index, character in enumerate(last) if character in _BEFORE_A_PATH)]
        paths = next(filter(None, (self._by_name.get(last[start:].lower()) for start in starts)), [])
        # Windows keeps no case, and its tools often lose it.
        if same_case := [path for path in paths if text.endswith(posixpath.basename(path))]:
            return [_tail(path, path, text, folder) for path in same_case]
        return [_tail(path, path.lower(), text.lower(), folder.lower()) for path in paths]


def _tail(path: str, spelled: str, text: str, folder: str) -> Tail:
    own = spelled.split("/")
    logged = _parts(text)
    shared = _shared(own, logged)
    has_more_parts = len(logged) > shared and logged[-shared] == own[-shared]
    # What is left before a relative path is `..`, or the words of the message.
    is_whole_log_path = not has_more_parts or logged[-shared - 1].endswith("..") or _is_dot(logged[-shared - 1])
    is_system_header = shared == 1 and _SYSTEM_FOLDER.search(text) is not None
    relative = re.split(f"[{re.escape(_BEFORE_A_PATH)}]", text)[-1]
    from_folder = _shared(own, _parts(posixpath.join(folder, relative))) if folder else 0
    return Tail(shared, (is_whole_log_path or shared == len(own)) and not is_system_header, from_folder, path)


def _parts(text: str) -> list[str]:
    return posixpath.normpath(text).split("/")


def _is_dot(part: str) -> bool:
    return part.endswith(".") and part[-2:-1] in _BEFORE_A_PATH


def _shared(own: list[str], logged: list[str]) -> int:
    """The topmost shared part may have other words before it in the log."""
    pairs = list(zip(reversed(own), reversed(logged), strict=False))
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    if shared < len(pairs):
        own_part, logged_part = pairs[shared]
        shared += logged_part.endswith(own_part) and logged_part[-len(own_part) - 1] in _BEFORE_A_PATH
    return shared
