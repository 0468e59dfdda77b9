"""The directives of the files that questions have needed. They outlast edits to other files, and changes of the build.

They are also stored in the index, since loading them takes a tenth of the time that reading them does.
"""

from xnav.indexing.compilation.inputs import BuildInputs
from xnav.indexing.view import View
from xnav.languages.directives.reading import Directives, read_directives
from xnav.store.database import Database, deserialised, serialised
from xnav.workspace.text import Unreadable

FILES_HELD = 4000
"""A source file of Linux enters about 800, and its neighbours mostly the same ones."""


class DirectivesCache:
    def __init__(self) -> None:
        self._held: dict[tuple[str, int], Directives] = {}
        """The one that was used longest ago comes first."""
        self._unstored: dict[str, bytes] = {}

    def directives(self, view: View, inputs: BuildInputs, path: str) -> Directives:
        key = (path, view.snapshot.digests[view.slots[path]] if path in view.slots else inputs.watch(path))
        found = self._held[key] = self._held.pop(key) if key in self._held else self._load(view, inputs, *key)
        if len(self._held) > FILES_HELD:
            del self._held[next(iter(self._held))]
        return found

    def store(self, database: Database) -> None:
        """Keep what has been read for later processes, unless the index is busy."""
        unstored, self._unstored = self._unstored, {}
        if unstored:
            database.put_if_free(unstored)

    def _load(self, view: View, inputs: BuildInputs, path: str, version: int) -> Directives:
        key = f"directives {path!a}"
        if (stored := view.database.get(key)) is not None:
            stored_version, fields = deserialised(stored)
            if stored_version == version:
                return Directives._make(fields)
        try:
            text = inputs.read(path)
        except Unreadable:
            return read_directives(b"")
        found = read_directives(text)
        if path not in view.buffers and view.is_as_scanned(path, text):
            self._unstored[key] = serialised((version, tuple(found)))
        return found
