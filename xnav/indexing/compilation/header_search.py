"""Finding the one file that an `#include` names under a command: the tree's, the build's or the system's."""

import posixpath
from collections.abc import Collection, Iterable
from functools import cached_property

from xnav.indexing.compilation.build import Build, Command
from xnav.indexing.view import View
from xnav.languages.directives.reading import Header
from xnav.workspace.build import kbuild
from xnav.workspace.build.finding import USUAL_FOLDERS, tree_path
from xnav.workspace.build.platforms import Fit, board_folder, shared_folders
from xnav.workspace.file_kinds import made_from

_USUAL_SEARCH_FOLDERS = ("", "include", "inc", "src", "source", "public", "lib")


class HeaderSearch:
    def __init__(self, view: View, build: Build, command: Command, is_cpp: bool) -> None:
        self._view = view
        self._build = build
        self._command = command
        self._is_cpp = is_cpp
        self._on_search_path: dict[str, Header | None] = {}
        self._found: dict[tuple[str, str, bool], Header | None] = {}
        self._examined_mask = 0
        self._beyond_the_graph: dict[str, list[Header]] = {}

    def find(self, includer: str, spelled: str, is_quoted: bool, is_next: bool = False) -> Header | None:
        """As a compiler would. Where the command does not say enough, the likeliest of the tree's files."""
        if is_next:
            folders = [*self._command.flags.include_folders, *self._system_folders]
            own = next((n for n, folder in enumerate(folders) if posixpath.join(folder, spelled) == includer), -1)
            return self._first(folders[own + 1 :], spelled)
        # A header that wraps its namesake does not find itself, as the other files of its folder would.
        is_wrapper = includer.endswith(spelled[spelled.rfind("/") + 1 :])
        key = (includer if is_wrapper else includer[: includer.rfind("/") + 1], spelled, is_quoted)
        if key not in self._found:
            self._found[key] = self._find(includer, spelled.replace("\\", "/"), is_quoted)
        return self._found[key]

    def forced_includes(self) -> list[Header]:
        headers = (self._file(each) or self.find("", each, True) for each in self._command.flags.forced_includes)
        return [header for header in headers if header]

    def beyond_the_graph(self, paths: Collection[str]) -> list[Header]:
        """What the includes lead to that the index has not guessed, in some files and all that they see."""
        view = self._view
        fresh = view.visible(paths, without=self._examined_mask)
        for path in filter(view.slots.__contains__, fresh):
            guessed = {path, *view.included(path)}
            headers = filter(None, (self.find(path, spelled, True) for spelled in view.spellings(path)))
            if others := [each for each in headers if not each.is_system and each.path not in guessed]:
                self._beyond_the_graph[path] = others
        self._examined_mask |= fresh.mask
        visible = view.visible(paths)
        return [each for path, others in self._beyond_the_graph.items() if path in visible for each in others]

    def _find(self, includer: str, spelled: str, is_quoted: bool) -> Header | None:
        command, flags = self._command, self._command.flags
        beside = (posixpath.dirname(includer), *flags.quote_folders) if is_quoted or spelled.startswith("/") else ()
        if header := self._first(beside, spelled):
            return header
        if spelled not in self._on_search_path:
            names = filter(None, (spelled, command.architecture and kbuild.generic_header(spelled)))
            headers = (self._first(flags.include_folders, name) for name in names)
            self._on_search_path[spelled] = next(filter(None, headers), None)
        if self._on_search_path[spelled] or (command.architecture and kbuild.is_always_on_the_search_path(spelled)):
            return self._on_search_path[spelled]
        system = self._first(self._system_folders, spelled)
        if system and (command.is_complete or (includer.startswith("/") and includer not in self._view.slots)):
            return system
        guess = self._likeliest_namesake(includer, spelled)
        if guess is None or made_from(guess) != guess:
            # The template of a header says nothing of the values that configuring gives it.
            return system or self._first(USUAL_FOLDERS, spelled)
        is_plausible = self._is_plausible(guess, includer, spelled, has_rival=system is not None and not is_quoted)
        return Header(guess, is_system=False) if is_plausible else system

    def _likeliest_namesake(self, includer: str, spelled: str) -> str | None:
        search, seen_from = self._view.include_search, self._command.viewpoint
        nearest, folders = search.resolve(includer, spelled), includer.split("/")[:-1]
        # A chip's header does not replace one that common code, or the chip's vendor, has close at hand.
        is_at_hand = len(nearest) == 1 and includer.startswith(board_folder(nearest[0], seen_from.tops))
        is_at_hand = is_at_hand and seen_from.fit(nearest[0]) is not Fit.FOREIGN

        def unlikeliness(path: str) -> tuple[bool, tuple[bool, ...], bool, bool, Fit, int, str]:
            fit, distance = seen_from.fit(path), () if is_at_hand else seen_from.distance(path)
            is_apart, nearness = seen_from.is_apart(path, includer), shared_folders(folders, path)
            return fit is Fit.FOREIGN, distance, path not in nearest, is_apart, fit, -nearness, path

        return min(search.namesakes(includer, spelled), key=unlikeliness, default=None)

    def _is_plausible(self, path: str, includer: str, spelled: str, has_rival: bool) -> bool:
        """A tree's `util/time.h` is not what `<time.h>` means, nor is another architecture's header one's own."""
        is_far = self._command.viewpoint.fit(path) is Fit.FOREIGN or self._command.viewpoint.is_apart(path, includer)
        if self._command.architecture:
            return not is_far
        if not has_rival:
            return True
        search_folder = path[: -len(spelled)].rstrip("/").rpartition("/")[2]
        return not is_far and (search_folder in _USUAL_SEARCH_FOLDERS or "/" in spelled.removeprefix("sys/"))

    @cached_property
    def _system_folders(self) -> tuple[str, ...]:
        flags = self._command.flags
        if not flags.has_system_headers:
            return ()
        from xnav.workspace.build.system_folders import system_folders

        sysroot, toolchain = (
            each and posixpath.join(self._build.root, each) for each in (flags.sysroot, flags.toolchain)
        )
        return system_folders(self._is_cpp, sysroot, flags.target, toolchain)

    def _first(self, folders: Iterable[str], spelled: str) -> Header | None:
        for folder in folders:
            if header := self._file(f"{folder}/{spelled}" if folder and spelled[0] != "/" else spelled):
                return header
        return None

    def _file(self, path: str) -> Header | None:
        view = self._view
        if path in view.slots:
            return Header(path, is_system=False)
        if "./" in path or "//" in path or path.startswith("/"):
            path = tree_path(view.source.root, path)
        path = view.aliases.get(path, path)
        if path in view.slots:
            return Header(path, is_system=False)
        if not self._build.inputs.is_file(path):
            return None
        # A link to a folder may lead back into the tree.
        real = self._build.inputs.real_path(path)
        return Header(real, is_system=False) if real in view.slots else Header(path, self._is_system(path))

    def _is_system(self, path: str) -> bool:
        """Whatever lies outside the tree and the build's own folders belongs to a library or to the compiler."""
        output = self._build.output_folder
        if not path.startswith("/") or (output.startswith("/") and path.startswith(output + "/")):
            return False
        if path.startswith(self._build.outside_folders) and not path.startswith(self._system_folders):
            return False
        return not path.startswith(tuple(f"{folder}/" for folder in self._build.options.include_folders))
