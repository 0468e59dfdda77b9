"""What stored results know of the build and of the files outside the index, and which of that has changed."""

import posixpath
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from xnav.indexing.compilation.inputs import BuildInputs
from xnav.indexing.compilation.selection import BuildSelection
from xnav.indexing.view import View
from xnav.languages import dependencies
from xnav.store.database import Database, deserialised, serialised
from xnav.store.results import BuildIds, Input
from xnav.workspace.build.finding import may_be_header
from xnav.workspace.stamps import UNSETTLED

if TYPE_CHECKING:
    from xnav.indexing.compilation.build import Build

BUILDS_KEPT = 6
"""The results of this many sets of options are kept."""


class _Summary(NamedTuple):
    file_set: int
    stamps: dict[str, int]
    """Of the files that describe the build."""
    fingerprint: int
    """Of all that the commands of its files have in common."""
    problems: list[str]


def build_ids(selection: BuildSelection) -> BuildIds:
    options = selection.options
    # `-DCONFIG_FILE="board.h"` makes a header visible.
    naming = tuple(each for each in options.defines if ".h" in each)
    search = zlib.crc32(ascii((options._replace(defines=naming, undefines=()), selection.files)).encode())
    return BuildIds(search, (search + 1) << 30 ^ zlib.crc32(ascii(options).encode()))


class BuildCheck:
    """Compares the build and the outside files with what the index remembers of them. Only `save` writes."""

    def __init__(self, view: View, inputs: BuildInputs, ids: BuildIds, build: Callable[[], "Build"]) -> None:
        self._view, self._database, self._inputs, self._ids = view, view.database, inputs, ids
        self.changed: set[str] = set()
        """The dependencies that are not what they were."""
        self._meta: dict[str, bytes] = {}
        self._restamped: dict[str, Input] = {}
        self._stamps: dict[str, int] = {}
        self._check_inputs()
        self.problems = self._check_commands(build)
        self._known = list(deserialised(self._database.get("builds") or serialised([])))

    @property
    def has_news(self) -> bool:
        return bool(self._meta or self._restamped or self._ids not in self._known)

    def is_outdated(self) -> bool:
        return bool(self._inputs.differing(self._stamps))

    def save(self) -> bool:
        """Within a transaction. Returns whether any results were removed."""
        database = self._database
        known = [*(each for each in self._known if each != self._ids), tuple(self._ids)]
        dropped, kept = known[:-BUILDS_KEPT], known[-BUILDS_KEPT:]
        for build in {each for ids in dropped for each in ids}.difference(*kept):
            database.results.remove_build(build)
            database.remove(f"summary {build}", f"commands {build}")
        for key, value in {**self._meta, "builds": serialised(kept)}.items():
            database.put(key, value)
        database.results.put_inputs(self._restamped)
        return bool(dropped)

    def _check_inputs(self) -> None:
        inputs, stored = self._inputs, self._database.results.inputs()
        self._stamps = {path: each.stamp for path, each in stored.items()}
        # A folder's stamp says nothing of what a revision has in it.
        suspects = inputs.differing(self._stamps)
        suspects += [path for path, each in stored.items() if each.probes] if inputs.revision else []
        for path in suspects:
            self._stamps[path], probes = inputs.stamp_to_keep(path), stored[path].probes
            if probes is None:
                self.changed |= {dependencies.text_of(path), dependencies.analyses_of(path), dependencies.PREPROCESSOR}
                self.changed |= set() if may_be_header(path) else {dependencies.KBUILD}
            elif (found := {each: inputs.exists(each) for each in deserialised(probes)}) != deserialised(probes):
                self.changed |= {dependencies.HEADER_SEARCH, dependencies.PREPROCESSOR}
                probes = serialised(found)
            self._restamped[path] = Input(self._stamps[path], probes)

    def _check_commands(self, make_build: Callable[[], "Build"]) -> list[str]:
        view, search = self._view, self._ids.search
        stored = self._database.get(f"summary {search}")
        before = None if stored is None else _Summary(*deserialised(stored))
        if before and before.file_set == view.file_set and not self._inputs.differing(before.stamps):
            return before.problems
        build = make_build()
        now = _Summary(view.file_set, build.stamps, build.fingerprint(), build.problems)
        commands = build.command_fingerprints()
        self._meta = {f"summary {search}": serialised(tuple(now)), f"commands {search}": serialised(commands)}
        if before and before.fingerprint != now.fingerprint:
            self.changed.add(dependencies.EVERYTHING)
        elif before:
            former = deserialised(self._database.get(f"commands {search}") or serialised({}))
            for path in (path for path, fingerprint in commands.items() if former.get(path) != fingerprint):
                self.changed |= {dependencies.command_of(path), dependencies.PREPROCESSOR}
                # Whether a file is compiled decides through which of their includers its headers are read.
                self.changed.update(map(dependencies.includers_of, view.included(path)))
        return now.problems


def watch_inputs(database: Database, inputs: BuildInputs) -> None:
    """Within a transaction, add the outside files that this process has read or looked for since the last call.

    The files that were looked for are watched through their folders, which are far fewer.
    """
    stamps, probes = inputs.take_new()
    if not stamps and not probes:
        return
    stored = database.results.inputs()
    found = {path: Input(UNSETTLED if path in stored else stamp, None) for path, stamp in stamps.items()}
    found = {path: each for path, each in found.items() if stored.get(path) != (stamps[path], None)}
    by_folder: dict[str, dict[str, bool]] = {}
    for path, exists in probes.items():
        by_folder.setdefault(posixpath.dirname(path), {})[path] = exists
    nearest: dict[str, dict[str, bool]] = {}
    for folder, some in by_folder.items():
        nearest.setdefault(inputs.nearest_folder(folder), {}).update(some)
    for folder, some in nearest.items():
        known = deserialised(stored[folder].probes or b"") if folder in stored else {}
        if not some.items() <= known.items():
            # The probe may be older than the folder's stamp, so the next process repeats it. A rival outcome stays.
            found[folder] = Input(UNSETTLED, serialised(some | known))
    database.results.put_inputs(found)
