"""Reading the files that describe a build, and noticing when they change."""

import os
import time
import zlib
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from xnav.indexing.view import View
from xnav.store.database import deserialised, serialised
from xnav.workspace.build.finding import may_be_header, tree_path
from xnav.workspace.stamps import UNSETTLED
from xnav.workspace.text import Unreadable, read_bytes

if TYPE_CHECKING:
    from xnav.indexing.revisions import RevisionFiles

Derived = TypeVar("Derived")


class BuildInputs:
    """Every file that has been read or looked for, other than the indexed ones, with its stamp at that time.

    Under a revision, a file that git tracks is the revision's. What a build has made stays as it is on the disk.
    """

    def __init__(self, view: View, revision: "RevisionFiles | None") -> None:
        self._view = view
        self.revision = revision
        self._stamps: dict[str, int] = {}
        self._is_file: dict[str, bool] = {}
        self._indexed_files_read: set[str] = set()
        self._unsettled_version = time.time_ns()
        self._taken = 0, 0

    @property
    def stamps(self) -> dict[str, int]:
        return dict(self._stamps)

    def are_unchanged(self) -> bool:
        if any(self.exists(path) != existed for path, existed in self._is_file.items()):
            return False
        return not self.differing(self._stamps)

    def differing(self, stamps: dict[str, int]) -> list[str]:
        """The paths that no longer have these stamps."""
        on_disk = zip(stamps, self._view.source.current_stamps(map(self._located, stamps)), strict=True)
        return [path for path, stamp in on_disk if (self._stamp_in_revision(path) or stamp) != stamps[path]]

    def take_new(self) -> tuple[dict[str, int], dict[str, bool]]:
        """The stamps of the files that have been read since the last call, and whether those looked for were there."""
        (stamps, probes), self._taken = self._taken, (len(self._stamps), len(self._is_file))
        return dict(islice(self._stamps.items(), stamps, None)), dict(islice(self._is_file.items(), probes, None))

    def add(self, stamps: dict[str, int], probes: dict[str, bool]) -> None:
        """What another process, or an earlier view, has read and looked for."""
        for path, stamp in stamps.items():
            self._stamps.setdefault(path, stamp)
        for path, exists in probes.items():
            self._is_file.setdefault(path, exists)

    def inherit(self, earlier: "BuildInputs") -> bool:
        """Take over the files of an earlier view, if they are all as they were."""
        if is_same := earlier.revision is self.revision and earlier.are_unchanged():
            self.add(earlier._stamps, earlier._is_file)
        return is_same

    def is_outside_header(self, path: str) -> bool:
        """Whether a file that is not indexed can be read as C or C++ all the same."""
        if path in self._view.slots or path in self._view.snapshot.problems:
            return False
        return may_be_header(path) and self.is_file(path)

    def nearest_folder(self, folder: str) -> str:
        """The folder itself if it exists, and else the innermost one above it that does. It ends in a slash."""
        while folder.strip("/") and not os.path.isdir(self._located(folder)):
            folder = os.path.dirname(folder)
        return os.path.join(folder or ".", "")

    def stamp_to_keep(self, path: str) -> int:
        return self._stamp_in_revision(path) or self._view.source.stamp_to_keep(self._located(path))

    def watch(self, path: str) -> int:
        """Note a file that is about to be read, and give a number that stands for its present contents."""
        if path not in self._stamps:
            self._stamps[path] = self.stamp_to_keep(path)
        return self._stamps[path] if self._stamps[path] != UNSETTLED else self._unsettled_version

    def is_file(self, path: str) -> bool:
        if path not in self._is_file:
            self._is_file[path] = self.exists(path)
        return self._is_file[path]

    def exists(self, path: str) -> bool:
        """As `is_file`, but asked anew each time."""
        if self.revision and self._stamp_in_revision(path):
            return self.revision.locate(path)[1] is not None
        return os.path.isfile(self._located(path))

    def real_path(self, path: str) -> str:
        return tree_path(self._view.source.root, os.path.realpath(self._located(path)))

    def read(self, path: str) -> bytes:
        """Raises `Unreadable`."""
        if path in self._view.slots:
            self._indexed_files_read.add(path)
            return self._view.read(path)
        self.watch(path)
        encoding = self._view.snapshot.listing.settings.encoding
        if self.revision and self._stamp_in_revision(path):
            return self.revision.read(path, encoding)
        return self._view.source.read(self._located(path), encoding)

    def raw_bytes(self, path: str, limit: int) -> bytes:
        """For a file whose encoding is not the tree's. Raises `Unreadable`."""
        self.watch(path)
        if self.revision and self._stamp_in_revision(path):
            return self.revision.read(path, "utf-8")
        return read_bytes("", self._located(path), limit)

    def text(self, path: str) -> str:
        """Empty if the file cannot be read."""
        try:
            return self.read(path).decode("utf-8", "surrogateescape")
        except Unreadable:
            return ""

    def derived(self, key: str, derive: Callable[["BuildInputs"], Derived], given: int = 0) -> Derived:
        """Plain data that is costly to work out. It is kept for as long as the files that it read stay, and `given`."""
        database = self._view.database
        if (stored := database.get(f"build {key!a}")) is not None:
            then, stamps, digests, kept = deserialised(stored)
            are_same = all(self._view.digest(path) == digest for path, digest in digests.items())
            if then == given and are_same and not self.differing(stamps):
                self._stamps |= stamps
                value: Derived = kept
                return value
        inputs = BuildInputs(self._view, self.revision)
        try:
            value = derive(inputs)
        finally:
            self._stamps |= inputs._stamps
        digests = {path: self._view.digest(path) for path in inputs._indexed_files_read}
        database.put_if_free({f"build {key!a}": serialised((given, inputs._stamps, digests, value))})
        return value

    def _stamp_in_revision(self, path: str) -> int:
        """A number that stands for what the revision has in the file's place. 0 if the disk's file holds."""
        if self.revision is None or os.path.isabs(path) or path.endswith("/"):
            return 0
        content = self.revision.locate(path)[1]
        return 0 if isinstance(content, str) else 1 + zlib.crc32(ascii(content).encode())

    def _located(self, path: str) -> str:
        if self.revision and not os.path.isabs(path):
            path = self.revision.locate(path)[0]
        return os.path.join(self._view.source.root, path)
