"""Which files an `#include` names, when nobody has said what the search path is."""

import posixpath
from collections.abc import Collection, Mapping
from typing import NamedTuple

from xnav.workspace.build.kbuild import generic_header
from xnav.workspace.build.platforms import platform_folders
from xnav.workspace.file_kinds import made_from


class Include(NamedTuple):
    spelled: str
    line: int
    column: int
    """Where the path starts, after the quote or bracket."""
    targets: tuple[str, ...]
    """Several when each platform has its own, and none for a file outside the tree."""


class IncludeSearch:
    def __init__(self, paths: Collection[str], aliases: Mapping[str, str]) -> None:
        # A template stands for the header that configuring makes of it, until that exists.
        unmade = {header: path for path in paths if (header := made_from(path)) != path and header not in paths}
        self._aliases = aliases = unmade | dict(aliases)
        self._by_name: dict[str, list[str]] = {}
        for path in (*paths, *aliases):
            self._by_name.setdefault(path[path.rfind("/") + 1 :].lower(), []).append(path)
        self._by_spelling: dict[str, list[str]] = {}
        self._by_folder: dict[tuple[str, str], list[str]] = {}

    def resolve(self, includer: str, spelled: str) -> tuple[str, ...]:
        found = self._nearest_namesakes(includer, spelled)
        generic = generic_header(spelled) if "asm/" in spelled else None
        if generic is None or not (fallback := self._nearest_namesakes(includer, generic)):
            return found
        own_folders = tuple(f"{folder}/" for folder in platform_folders(includer))
        if own_folders:
            return found if any(path.startswith(own_folders) for path in found) else fallback
        # From common code, the generic header is that of every architecture that has none of its own.
        return found if len(found) == 1 and not platform_folders(found[0]) else (*found, *fallback)

    def namesakes(self, spelled: str) -> list[str]:
        """All the files whose paths end with what an `#include` spells."""
        return [self._aliases.get(path, path) for path in self._ending_with(spelled)]

    def _nearest_namesakes(self, includer: str, spelled: str) -> tuple[str, ...]:
        found = self._by_spelling.get(spelled)
        if found is None:
            found = self._by_spelling[spelled] = self._ending_with(spelled)
        if len(found) > 1:
            folder = includer[: includer.rfind("/") + 1]
            if includer in found:
                found = _nearest(folder, spelled, [path for path in found if path != includer])
            else:
                found = self._nearest_to(folder, spelled, found)
        if self._aliases:
            found = [self._aliases.get(path, path) for path in found]
        return tuple([path for path in found if path != includer])

    def _nearest_to(self, folder: str, spelled: str, candidates: list[str]) -> list[str]:
        found = self._by_folder.get((folder, spelled))
        if found is None:
            # A folder with no candidate under it has its parent's answer, which its siblings share.
            if ".." in spelled or any(path.startswith(folder) for path in candidates):
                found = _nearest(folder, spelled, candidates)
            else:
                found = self._nearest_to(_parent(folder), spelled, candidates)
            self._by_folder[folder, spelled] = found
        return found

    def _ending_with(self, spelled: str) -> list[str]:
        tail = "/" + "/".join(part for part in _normal(spelled).split("/") if part not in ("..", ""))
        namesakes = self._by_name.get(tail[tail.rfind("/") + 1 :].lower(), [])
        exact = [path for path in namesakes if ("/" + path).endswith(tail)]
        # Code written on Windows or macOS may spell a name in any case.
        return exact or [path for path in namesakes if ("/" + path.lower()).endswith(tail.lower())]


def _nearest(folder: str, spelled: str, candidates: list[str]) -> list[str]:
    spelled = _normal(spelled)
    if (beside := _normal(folder + spelled)) in candidates:
        return [beside]
    while not (near := [path for path in candidates if path.startswith(folder)]):
        folder = _parent(folder)
    by_depth: dict[int, list[str]] = {}
    for path in near:
        by_depth.setdefault(path.count("/"), []).append(path)
    shallowest = min(by_depth)
    if shallowest - spelled.count("/") - folder.count("/") <= 1:
        return by_depth[shallowest]
    # No search folder is in plain sight, as `include` or `src` would be. Then a family of parallel folders, one
    # for each platform, is likelier to be meant than a lone copy that happens to lie higher.
    # A smaller family above it counts too, since the platforms that have both would find that one first.
    depth = max(sorted(by_depth), key=lambda each: len(by_depth[each]))
    above = [path for each, paths in sorted(by_depth.items()) if each < depth and len(paths) > 1 for path in paths]
    return above + by_depth[depth]


def _parent(folder: str) -> str:
    return folder[: folder.rfind("/", 0, -1) + 1]


def _normal(spelled: str) -> str:
    return posixpath.normpath(spelled.replace("\\", "/"))
