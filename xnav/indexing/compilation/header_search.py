"""Finding the one file that an `#include` names under a command: the tree's, the build's or the system's."""

import posixpath

from xnav.indexing.compilation.build import Build, Command
from xnav.indexing.view import View
from xnav.languages.directives.reading import Header
from xnav.workspace.build import kbuild
from xnav.workspace.build.finding import USUAL_FOLDERS, tree_path
from xnav.workspace.build.platforms import Fit, is_of_another_program, shared_folders
from xnav.workspace.file_kinds import made_from

_USUAL_SEARCH_FOLDERS = ("", "include", "inc", "src", "source", "public", "lib")


class HeaderSearch:
    def __init__(self, view: View, build: Build, command: Command, is_cpp: bool) -> None:
        self._view = view
        self._build = build
        self._command = command
        self._is_cpp = is_cpp
        self._on_search_path: dict[str, Header | None] = {}
        self._on_system_path: dict[str, Header | None] = {}
        self._found: dict[tuple[str, str, bool], Header | None] = {}

    def find(self, includer: str, spelled: str, is_quoted: bool, is_next: bool = False) -> Header | None:
        """As a compiler would. Where the command does not say enough, the likeliest of the tree's files."""
        if is_next:
            return self._find_next(includer, spelled)
        key = (includer[: includer.rfind("/") + 1], spelled, is_quoted)
        if key not in self._found:
            self._found[key] = self._find(includer, spelled.replace("\\", "/"), is_quoted)
        return self._found[key]

    def forced_includes(self) -> list[Header]:
        headers = (self._file(each) or self.find("", each, True) for each in self._command.flags.forced_includes)
        return [header for header in headers if header]

    def named_by_the_command(self, includer: str, spelled: str, is_quoted: bool = True) -> Header | None:
        """Leaving out the system's own folders, and every guess."""
        if is_quoted or spelled.startswith("/"):
            folders = (posixpath.dirname(includer), *self._command.flags.quote_folders)
            if header := self._first(folders, spelled):
                return header
        if spelled not in self._on_search_path:
            folders = self._command.flags.include_folders
            generic = kbuild.generic_header(spelled) if self._command.architecture else None
            self._on_search_path[spelled] = self._first(folders, spelled) or self._first(folders, generic or spelled)
        return self._on_search_path[spelled]

    def likeliest_in_tree(self, includer: str, spelled: str) -> str | None:
        search = self._view.include_search
        nearest = search.resolve(includer, spelled)
        fit = self._command.viewpoint.fit
        candidates = [path for path in search.namesakes(spelled) if path != includer]
        folders = includer.split("/")[:-1]

        def unlikeliness(path: str) -> tuple[bool, bool, bool, Fit, int, str]:
            is_apart = is_of_another_program(path, includer)
            return (
                fit(path) is Fit.FOREIGN,
                path not in nearest,
                is_apart,
                fit(path),
                -shared_folders(folders, path),
                path,
            )

        return min(candidates, key=unlikeliness, default=None)

    def _find(self, includer: str, spelled: str, is_quoted: bool) -> Header | None:
        if header := self.named_by_the_command(includer, spelled, is_quoted):
            return header
        if self._command.architecture and kbuild.is_always_on_the_search_path(spelled):
            return None
        system = self._system_header(spelled)
        if system and (self._command.is_complete or includer.startswith("/")):
            return system
        guess = self.likeliest_in_tree(includer, spelled)
        if guess is None or made_from(guess) != guess:
            # The template of a header says nothing of the values that configuring gives it.
            return system or self._first(USUAL_FOLDERS, spelled)
        if not self._is_plausible(guess, includer, spelled, has_rival=system is not None and not is_quoted):
            return system
        return Header(guess, is_system=False)

    def _is_plausible(self, path: str, includer: str, spelled: str, has_rival: bool) -> bool:
        """A tree's `util/time.h` is not what `<time.h>` means, nor is another architecture's header one's own."""
        is_far = self._command.viewpoint.fit(path) is Fit.FOREIGN or is_of_another_program(path, includer)
        if self._command.architecture:
            return not is_far
        if not has_rival:
            return True
        search_folder = path[: -len(spelled)].rstrip("/").rpartition("/")[2]
        return not is_far and (search_folder in _USUAL_SEARCH_FOLDERS or "/" in spelled.removeprefix("sys/"))

    def _find_next(self, includer: str, spelled: str) -> Header | None:
        folders = [*self._command.flags.include_folders, *self._system_folders()]
        own = next((n for n, folder in enumerate(folders) if posixpath.join(folder, spelled) == includer), -1)
        return self._first(tuple(folders[own + 1 :]), spelled)

    def _system_header(self, spelled: str) -> Header | None:
        if spelled not in self._on_system_path:
            paths = (posixpath.normpath(f"{folder}/{spelled}") for folder in self._system_folders())
            found = next(filter(self._build.inputs.is_file, paths), None)
            self._on_system_path[spelled] = None if found is None else Header(found, is_system=True)
        return self._on_system_path[spelled]

    def _system_folders(self) -> tuple[str, ...]:
        if not self._command.flags.has_system_headers:
            return ()
        from xnav.workspace.build.system_folders import system_folders

        return system_folders(self._is_cpp)

    def _first(self, folders: tuple[str, ...], spelled: str) -> Header | None:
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
        path = view.snapshot.listing.aliases.get(path, path)
        if path in view.slots:
            return Header(path, is_system=False)
        if not self._build.inputs.is_file(path):
            return None
        # A link to a folder may lead back into the tree.
        real = self._build.inputs.real_path(path)
        return Header(real, is_system=False) if real in view.slots else Header(path, self._is_system(path))

    def _is_system(self, path: str) -> bool:
        """Whatever lies outside both the tree and the build's own folder belongs to a library or to the compiler."""
        output = self._build.output_folder
        if not path.startswith("/") or (output.startswith("/") and path.startswith(output + "/")):
            return False
        return not path.startswith(tuple(f"{folder}/" for folder in self._build.options.include_folders))
