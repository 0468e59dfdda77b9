"""Finding a file by the tail of a path from another machine or another folder."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from xnav.patterns import lazy_pattern

_BEFORE_A_PATH = " \t\"'`\u2018(<>[=@:,"
_SYSTEM_FOLDER = lazy_pattern(r"(?<![\w.])/usr/(?:local/)?(?:include|lib)|/Program Files|\.sdk/")


class Tail(NamedTuple):
    """How well a file of the tree fits a logged path. Greater is better."""

    shared_parts: int
    is_whole: bool
    """Whether all of one path is the end of the other. If not, they may well be different files."""
    path: str


class PathsByTail:
    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self._root = root
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(posixpath.basename(path).lower(), []).append(path)

    def fitting(self, text: str) -> list[Tail]:
        """The files that fit the path with which `text` ends. A path may hold spaces, so any start is tried."""
        last = text.rpartition("/")[2]
        starts = [0, *(index + 1 for index, character in enumerate(last) if character in _BEFORE_A_PATH)]
        paths = next(filter(None, (self._by_name.get(last[start:].lower()) for start in starts)), [])
        if in_root := [path for path in paths if _ends_with(text, posixpath.join(self._root, path))]:
            return [Tail(len(_parts(path)), True, path) for path in in_root]
        # Windows keeps no case, and its tools often lose it.
        if same_case := [path for path in paths if text.endswith(posixpath.basename(path))]:
            return [_tail(path, path, text) for path in same_case]
        return [_tail(path, path.lower(), text.lower()) for path in paths]

    def reached(self, paths: Sequence[str], text: str, folders: Sequence[str]) -> list[str]:
        """Those of the fitting files that the logged path leads to from one of the folders, or else from the root."""
        found = [path for folder in folders for path in self._reached_from(folder, paths, text)]
        return list(dict.fromkeys(found)) or self._reached_from("", paths, text)

    def _reached_from(self, folder: str, paths: Sequence[str], text: str) -> list[str]:
        start = posixpath.join(self._root, folder) if folder[1:2] != ":" else folder
        ends = {path: posixpath.normpath(posixpath.join(start, _logged_path(path, text))) for path in paths}
        if exact := [path for path in paths if ends[path] == posixpath.join(self._root, path)]:
            return exact
        if not folder:
            return []
        # The folder is another machine's, or lies in a build tree that mirrors the sources.
        fits = {path: (_shared(_parts(path), _parts(ends[path])), ends[path].endswith("/" + path)) for path in paths}
        best = max(fits.values())
        return [path for path in paths if fits[path] == best] if best > min(fits.values()) else []


def _logged_path(path: str, text: str) -> str:
    """The path with which a text ends. Its spaces and signs are known only as far as it agrees with the file's."""
    parts = _parts(path)
    endings = ("/".join(parts[index:]) for index in range(len(parts)))
    known = next(filter(text.endswith, endings), "")
    return re.split(f"[{re.escape(_BEFORE_A_PATH)}]", text.removesuffix(known))[-1] + known


def _ends_with(text: str, path: str) -> bool:
    parts = _parts(path)
    return _shared(parts, _parts(text)) == len(parts)


def _tail(path: str, spelled: str, text: str) -> Tail:
    own = spelled.split("/")
    logged = _parts(text)
    shared = _shared(own, logged)
    has_more_parts = len(logged) > shared and logged[-shared] == own[-shared]
    # What is left before a relative path is `..`, or the words of the message.
    is_whole_log_path = not has_more_parts or logged[-shared - 1].endswith("..") or _is_dot(logged[-shared - 1])
    is_system_header = shared == 1 and _SYSTEM_FOLDER.search(text) is not None
    return Tail(shared, (is_whole_log_path or shared == len(own)) and not is_system_header, path)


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
