"""A tree's files as they are saved. Buffers and revisions lie over them: see `xnav.indexing.overlays`."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from xnav.model import BuildOptions
from xnav.workspace import listing, stamps
from xnav.workspace.build import finding
from xnav.workspace.build.finding import NO_BUILD
from xnav.workspace.cache import index_path, text_index_path
from xnav.workspace.file_kinds import FileGroup, is_in_group
from xnav.workspace.listing import Listing
from xnav.workspace.settings import Settings, load_settings
from xnav.workspace.text import read_text


class FileSource(NamedTuple):
    """The only way from the index to a tree's files. It is sent to worker processes, so it must pickle.

    Paths are relative to the root. An absolute path names a system header or a file of an added folder.
    """

    root: str
    """An absolute path that is free of links."""
    group: FileGroup = "code"
    with_folders: tuple[str, ...] = ()
    """Those that the user has added: sorted, absolute and free of links."""
    build: str = ""
    """The build that the user has named in place of the tree's own."""

    @staticmethod
    def chosen_by(root: str, options: BuildOptions) -> "FileSource":
        folders = {os.path.realpath(os.path.join(root, each)) for each in options.with_folders if "\0" not in each}
        return FileSource(root, "code", tuple(sorted(filter(is_readable_folder, folders - {root}))), options.path)

    @property
    def index_path(self) -> str:
        path = index_path(self.root, self.with_folders)
        return path if self.group == "code" else text_index_path(path)

    def text_files(self) -> "FileSource":
        return self._replace(group="text", build=NO_BUILD)

    def settings(self) -> Settings:
        return load_settings(self.root)

    def discover(self, on_found: Callable[[int], None]) -> tuple[list[str], Listing]:
        """The files to index, sorted, with what `confirm` needs to tell that they are still the same."""
        from xnav.workspace.program import discover_folders

        files, found = discover_folders(self.root, self.with_folders, on_found, self.group)
        found = self._with_compiled(found)
        return sorted(files.union(found.compiled)), found

    def would_index(self, paths: list[str], settings: Settings) -> list[str]:
        """Those of a revision's paths that `discover` would list if they were tracked files on disk."""
        sources = [path for path in paths if is_in_group(path, self.group, settings.extensions)]
        if not sources or not settings.exclude:
            return sources
        from xnav.workspace.discovery import without_excluded

        return without_excluded(self.root, sources, settings)

    def confirm(self, earlier: Listing) -> Listing | None:
        """The very listing if nothing was touched, a restamped one if it still holds, and else None."""
        if (confirmed := listing.confirm(self.root, earlier)) is None:
            return None
        databases = self._databases(confirmed.settings)
        if confirmed.databases == tuple(zip(databases, self.current_stamps(databases), strict=True)):
            return confirmed
        confirmed = self._with_compiled(confirmed)
        return confirmed if confirmed.compiled == earlier.compiled else None

    def current_stamps(self, paths: Iterable[str]) -> list[int]:
        return stamps.current_stamps(self.root, paths)

    def stamp_to_keep(self, path: str) -> int:
        return stamps.stamp_to_keep(self.root, path)

    def read(self, path: str, encoding: str) -> bytes:
        return read_text(self.root, path, encoding)

    def _databases(self, settings: Settings) -> list[str]:
        path = self.build or settings.build
        files = finding.files_in_force(path, lambda each: os.path.isfile(os.path.join(self.root, each)))
        return [each for each in files if finding.is_database(self.root, each)]

    def _with_compiled(self, found: Listing) -> Listing:
        from xnav.workspace.program import compiled_outside

        databases = tuple((path, self.stamp_to_keep(path)) for path in self._databases(found.settings))
        compiled = tuple(source for path, _ in databases for source in compiled_outside(self.root, path))
        return found._replace(databases=databases, compiled=compiled)


def is_readable_folder(path: str) -> bool:
    return os.path.isdir(path) and os.access(path, os.R_OK | os.X_OK)
