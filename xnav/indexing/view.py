"""The tree as one snapshot describes it: all that is known without extracting a file."""

import zlib
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from xnav.indexing.snapshot import Snapshot
from xnav.indexing.words import Words
from xnav.languages.prelude import PRELUDE, PRELUDE_FILE
from xnav.languages.words import MODULE_MARK
from xnav.store.database import Database
from xnav.workspace.file_kinds import SKETCH_HEADER, is_sketch_tab
from xnav.workspace.file_source import FileSource
from xnav.workspace.text import Unreadable

if TYPE_CHECKING:
    from xnav.indexing.includes.graph import Graph
    from xnav.indexing.includes.search import Include, IncludeSearch
    from xnav.languages.interface import Scan
    from xnav.workspace.file_sets import Visible


class Buffer(NamedTuple):
    """Text that is not the disk's. It stands in the snapshot under a negative scan id."""

    scan_id: int
    text: bytes
    scan: "Scan"


class View:
    def __init__(
        self,
        source: FileSource,
        database: Database,
        snapshot: Snapshot,
        buffers: Mapping[str, Buffer] | None = None,
        overlaid_scans: Collection[int] = (),
    ) -> None:
        self.source = source
        self.database = database
        self.snapshot = snapshot
        self.buffers = dict(buffers or {})
        self.words = Words(self, overlaid_scans)

    @cached_property
    def slots(self) -> dict[str, int]:
        """The slot of each of the tree's files that has a scan."""
        paths = self.snapshot.paths
        slots = dict(zip(paths, range(len(paths)), strict=True))
        for path in (PRELUDE, *self.snapshot.problems):
            slots.pop(path, None)
        return slots

    @cached_property
    def path_of_scan(self) -> dict[int, str]:
        paths = dict(zip(self.snapshot.scans, self.snapshot.paths, strict=True))
        paths.pop(0, None)
        return paths

    @cached_property
    def graph(self) -> "Graph":
        from xnav.indexing.includes.graph import Graph

        return Graph(self.snapshot)

    @cached_property
    def include_search(self) -> "IncludeSearch":
        from xnav.indexing.includes.search import IncludeSearch

        return IncludeSearch(self.slots, self.aliases)

    @cached_property
    def providing_modules(self) -> set[str]:
        """The files that are the interface of a C++20 module, or a partition of one."""
        return set[str]().union(*self.marked(MODULE_MARK).values())

    @cached_property
    def sketch_tabs(self) -> list[str]:
        return list(filter(is_sketch_tab, self.slots))

    def tabs_beside(self, path: str) -> list[str]:
        """For a file of an Arduino sketch, all of its tabs in the order in which they are joined into one unit."""
        folder = path[: path.rfind("/") + 1]
        tabs = [tab for tab in self.sketch_tabs if tab[: tab.rfind("/") + 1] == folder] if is_sketch_tab(path) else []
        name = (f"{self.source.root}/{folder}").rstrip("/").rpartition("/")[2]
        return sorted(tabs, key=lambda tab: (tab[len(folder) : -len(".ino")] != name, tab.lower()))

    def to_resolve_again(self, old: "View", changed: Collection[str]) -> Collection[str]:
        """The `changed` files, or all if more has changed than the files whose names their includes spell."""
        from xnav.workspace.build.kbuild import is_kbuild_tree

        def layout(view: View) -> object:
            links = {link: folder for link, folder in view.aliases.items() if link.endswith("/")}
            return is_kbuild_tree(view.slots), view.sketch_tabs, links

        before, after = old.snapshot, self.snapshot
        is_alike = (before.paths, before.problems, old.aliases) == (after.paths, after.problems, self.aliases)
        return changed if is_alike or layout(old) == layout(self) else self.slots

    @property
    def aliases(self) -> dict[str, str]:
        return self.snapshot.listing.aliases

    @cached_property
    def file_set(self) -> int:
        """A checksum of which files there are."""
        names = "\0".join((*self.snapshot.paths, *self.snapshot.problems))
        return zlib.crc32(names.encode("utf-8", "surrogateescape"))

    @property
    def state(self) -> int:
        """Equal whenever the files and their texts are, however the tree came to be so. It is never 0."""
        return (self.file_set ^ zlib.crc32(ascii(self.aliases).encode())) << 31 ^ zlib.crc32(self.snapshot.digests) or 1

    def digest(self, path: str) -> int:
        """Of a file's text. 0 for a file that is not there."""
        slot = self.slot(path)
        return 0 if slot is None else self.snapshot.digests[slot]

    def slot(self, path: str) -> int | None:
        """As `slots`, but knowing the prelude."""
        return 0 if path == PRELUDE and any(self.snapshot.scans[:1]) else self.slots.get(path)

    def epoch(self, path: str) -> int:
        return self.snapshot.epochs[self.slot(path) or 0]

    def read(self, path: str) -> bytes:
        if path in self.buffers:
            return self.buffers[path].text
        return read_source(self.source, path, self.snapshot.listing.settings.encoding)

    def is_as_scanned(self, path: str, text: bytes) -> bool:
        """Whether text that was just read is what the snapshot describes. A file that it lacks has no other text."""
        slot = self.slots.get(path)
        if slot is None or path in self.buffers or self.source.current_stamps([path]) == [self.snapshot.stamps[slot]]:
            return True
        from xnav.indexing.scanning import digest_of

        return digest_of(text) == self.snapshot.digests[slot]

    def scanned_text(self, path: str) -> bytes | None:
        """None if the file is no longer as the snapshot describes it."""
        try:
            return text if self.is_as_scanned(path, text := self.read(path)) else None
        except Unreadable:
            return None

    def visible(self, paths: Iterable[str], without: int = 0) -> "Visible":
        return self.graph.visible([self.slots.get(path, 0) for path in paths], without)

    def included(self, path: str) -> list[str]:
        """The files that one includes itself."""
        slots = self.snapshot.included(self.slots[path]) if path in self.slots else ()
        return [self.snapshot.paths[slot] for slot in slots]

    def included_from(self, path: str, first: int) -> set[str]:
        """The files that a file's `#include`s name, leaving out the `#include`s before a position."""
        return {target for each in self.includes(path)[first:] for target in each.targets}

    def includers(self, path: str) -> list[str]:
        slots = self.graph.includers(self.slots[path]) if path in self.slots else ()
        return [self.snapshot.paths[slot] for slot in slots]

    def with_includers(self, paths: Iterable[str]) -> set[str]:
        """These files and all that include them, at any depth."""
        slots = [slot for path in paths if (slot := self.slot(path)) is not None]
        return {self.snapshot.paths[slot] for slot in self.graph.transitive_includers(slots)} if slots else set()

    def spellings(self, path: str) -> list[str]:
        """What each of a file's `#include`s spells. A sketch's tab also sees the other tabs, and Arduino's header."""
        spelled = [include[0] for include in self.spelled_includes(path)]
        if is_sketch_tab(path):
            spelled += [SKETCH_HEADER, *sorted(tab.rpartition("/")[2] for tab in self.tabs_beside(path) if tab != path)]
        return spelled

    def includes(self, path: str) -> "list[Include]":
        from xnav.indexing.includes.search import Include

        return [
            Include(spelled, line, column, self.include_search.resolve(path, spelled))
            for spelled, line, column in self.spelled_includes(path)
            if line
        ]

    def spelled_includes(self, path: str) -> list[tuple[str, int, int]]:
        if path in self.buffers:
            return self.buffers[path].scan.includes
        return self.database.includes(self.snapshot.scans[self.slots[path]]) if path in self.slots else []

    def macros_of(self, paths: Iterable[str]) -> dict[str, dict[bytes, list[bytes]]]:
        """The macros that each of these files defines, for those that define any."""
        scans = {self.snapshot.scans[slot]: path for path in paths if (slot := self.slot(path)) is not None}
        found = self.database.macros_of(scans) | {each.scan_id: each.scan.macros for each in self.buffers.values()}
        return {scans[scan]: macros for scan, macros in found.items() if macros and scan in scans}

    def marked(self, prefix: str) -> dict[str, set[str]]:
        """The marks that start so, each with its files."""
        start, paths, found = prefix.encode(), self.path_of_scan, dict[str, set[str]]()
        saved = [(mark, paths.get(scan, PRELUDE)) for mark, scan in self.database.macros_starting(start)]
        unsaved = [(name, path) for path, each in self.buffers.items() for name in each.scan.macros]
        for mark, path in saved + unsaved:
            if path != PRELUDE and mark.startswith(start):
                found.setdefault(mark.decode(), set()).add(path)
        return found


def read_source(source: FileSource, path: str, encoding: str) -> bytes:
    return source.read(PRELUDE_FILE, "utf-8") if path == PRELUDE else source.read(path, encoding)
