"""Which of the indexed files an `#include` may name. `HeaderSearch` picks the one that it names under a command."""

import posixpath
from collections.abc import Collection, Mapping
from typing import NamedTuple

from xnav.workspace.build.kbuild import generic_header, is_kbuild_tree
from xnav.workspace.build.platforms import platform_folders
from xnav.workspace.file_kinds import made_from
from xnav.workspace.file_sets import parent_folder


class Include(NamedTuple):
    spelled: str
    line: int
    column: int
    """Where the path starts, after the quote or bracket."""
    targets: tuple[str, ...]
    """Several when each platform has its own, and none for a file outside the tree."""


class IncludeSearch:
    def __init__(self, paths: Collection[str], aliases: Mapping[str, str]) -> None:
        self._is_kbuild = is_kbuild_tree(paths)
        self._folder_links = {link: folder for link, folder in aliases.items() if link.endswith("/")}
        # A template stands for the header that configuring makes of it, until that exists.
        self._aliases = {header: path for path in paths if (header := made_from(path)) != path and header not in paths}
        self._aliases |= {link: path for link, path in aliases.items() if path in paths}
        self._by_name: dict[str, list[str]] = {}
        for path in (*paths, *self._aliases):
            self._by_name.setdefault(path[path.rfind("/") + 1 :].lower(), []).append(path)
        self._by_spelling: dict[str, list[str]] = {}
        self._by_folder: dict[tuple[str, str], list[str]] = {}

    def resolve(self, includer: str, spelled: str) -> tuple[str, ...]:
        """The nearest of the `namesakes`. Parallel folders tie."""
        found = self._nearest_namesakes(includer, spelled)
        generic = generic_header(spelled) if self._is_kbuild and "asm/" in spelled else None
        if generic is None or not (fallback := self._nearest_namesakes(includer, generic)):
            return found
        own_folders = tuple(f"{folder}/" for folder in platform_folders(includer) if "arch/" in folder)
        if own_folders:
            return found if any(path.startswith(own_folders) for path in found) else fallback
        # From common code, the generic header is that of every architecture that has none of its own.
        return found if len(found) == 1 and not platform_folders(found[0]) else (*found, *fallback)

    def namesakes(self, includer: str, spelled: str) -> tuple[str, ...]:
        """All the other files whose paths end with what an `#include` spells."""
        return self._files(includer, self._ending_with(spelled))

    def _nearest_namesakes(self, includer: str, spelled: str) -> tuple[str, ...]:
        found = self._ending_with(spelled)
        if len(found) > 1:
            folder = includer[: includer.rfind("/") + 1]
            if includer in found:
                found = _nearest(folder, spelled, [path for path in found if path != includer])
            else:
                found = self._nearest_to(folder, spelled, found)
        return self._files(includer, found)

    def _nearest_to(self, folder: str, spelled: str, candidates: list[str]) -> list[str]:
        found = self._by_folder.get((folder, spelled))
        if found is None:
            # A folder with no candidate under it has its parent's answer, which its siblings share.
            if ".." in spelled or any(path.startswith(folder) for path in candidates):
                found = _nearest(folder, spelled, candidates)
            else:
                found = self._nearest_to(parent_folder(folder), spelled, candidates)
            self._by_folder[folder, spelled] = found
        return found

    def _files(self, includer: str, names: list[str]) -> tuple[str, ...]:
        if len(names) == 1:
            return () if (path := self._aliases.get(names[0], names[0])) in ("", includer) else (path,)
        paths = dict.fromkeys(map(self._aliases.get, names, names))
        return tuple([path for path in paths if path and path != includer])

    def _ending_with(self, spelled: str) -> list[str]:
        if (found := self._by_spelling.get(spelled)) is not None:
            return found
        tail = "/" + "/".join(part for part in _normal(spelled).split("/") if part not in ("..", ""))
        names = self._through_links(tail, self._by_name.get(tail[tail.rfind("/") + 1 :].lower(), []))
        whole = tail[1:]
        found = [path for path in names if path.endswith(tail) or path == whole]
        if not found and spelled.startswith("/"):
            found = sorted((path for path in names if tail.endswith("/" + path)), key=len)[-1:]
        # Code written on Windows or macOS may spell a name in any case.
        found = found or [path for path in names if ("/" + path.lower()).endswith(tail.lower())]
        return self._by_spelling.setdefault(spelled, found)

    def _through_links(self, tail: str, names: list[str]) -> list[str]:
        """With the names that the files have through those links to folders which an `#include` spells."""
        for part in reversed(tail.split("/")[1:-1]) if self._folder_links else ():
            for link, folder in self._folder_links.items():
                if f"/{link}".endswith(f"/{part}/"):
                    more = {link + each[len(folder) :]: each for each in names if each.startswith(folder)}
                    self._aliases |= {name: self._aliases.get(each, each) for name, each in more.items()}
                    names = [*names, *more]
        return names


def _nearest(folder: str, spelled: str, candidates: list[str]) -> list[str]:
    spelled = _normal(spelled)
    if (beside := _normal(folder + spelled)) in candidates:
        return [beside]
    while not (near := [path for path in candidates if path.startswith(folder)]):
        folder = parent_folder(folder)
    if not folder:
        # The tree's own files come before those of a folder beside it.
        near = [path for path in near if not path.startswith("/")] or near
        folder = parent_folder(posixpath.commonprefix(near) + " ") if near[0].startswith("/") else ""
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


def _normal(spelled: str) -> str:
    return posixpath.normpath(spelled.replace("\\", "/"))
