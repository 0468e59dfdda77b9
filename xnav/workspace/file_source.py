"""Where the files of a tree come from. Buffers and revisions lie over any source: see `xnav.indexing.overlays`."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from xnav.workspace import listing, stamps
from xnav.workspace.cache import index_path, text_index_path
from xnav.workspace.file_kinds import FileGroup, is_in_group
from xnav.workspace.listing import Listing
from xnav.workspace.settings import Settings, load_settings
from xnav.workspace.text import read_text


class FileSource(Protocol):
    """The only way from the index to a tree's files. It is sent to worker processes, so it must pickle.

    Paths are relative to the root. An absolute path names a file of this machine, such as a system header, which
    every source takes from the disk.
    """

    @property
    def root(self) -> str:
        """The tree's top folder: an absolute path that is free of links."""

    @property
    def index_path(self) -> str:
        """The file that holds the index of these files. It need not exist yet."""

    @property
    def group(self) -> FileGroup:
        """Which of the tree's files these are."""

    def text_files(self) -> "FileSource":
        """The same tree's group of text files."""

    def settings(self) -> Settings:
        """What the tree's `.xnav.toml` says now."""

    def discover(self, on_found: Callable[[int], None]) -> tuple[list[str], Listing]:
        """The files to index, sorted, with what `confirm` needs to tell that they are still the same."""

    def would_index(self, paths: list[str], settings: Settings) -> list[str]:
        """Those of a revision's paths that `discover` would list if they were tracked files on disk."""

    def confirm(self, earlier: Listing) -> Listing | None:
        """The very listing if nothing was touched, a restamped one if it still holds, and else None."""

    def current_stamps(self, paths: Iterable[str]) -> list[int]:
        """For each file, a number that equals the kept stamp only if its bytes are the same."""

    def stamp_to_keep(self, path: str) -> int:
        """The stamp to remember for a file that is about to be read."""

    def read(self, path: str, encoding: str) -> bytes:
        """A file's text, as `xnav.workspace.text.source_text` makes it. Raises `Unreadable`."""


class Disk(NamedTuple):
    """The files as they are saved."""

    root: str
    group: FileGroup = "code"

    @property
    def index_path(self) -> str:
        path = index_path(self.root)
        return path if self.group == "code" else text_index_path(path)

    def text_files(self) -> "Disk":
        return Disk(self.root, "text")

    def settings(self) -> Settings:
        return load_settings(self.root)

    def discover(self, on_found: Callable[[int], None]) -> tuple[list[str], Listing]:
        from xnav.workspace.discovery import discover

        return discover(self.root, on_found, self.group)

    def would_index(self, paths: list[str], settings: Settings) -> list[str]:
        sources = [path for path in paths if is_in_group(path, self.group, settings.extensions)]
        if not sources or not settings.exclude:
            return sources
        from xnav.workspace.discovery import without_excluded

        return without_excluded(self.root, sources, settings)

    def confirm(self, earlier: Listing) -> Listing | None:
        return listing.confirm(self.root, earlier)

    def current_stamps(self, paths: Iterable[str]) -> list[int]:
        return stamps.current_stamps(self.root, paths)

    def stamp_to_keep(self, path: str) -> int:
        return stamps.stamp_to_keep(self.root, path)

    def read(self, path: str, encoding: str) -> bytes:
        return read_text(self.root, path, encoding)
