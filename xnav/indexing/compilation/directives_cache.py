"""The directives of the files that were read last. They outlast edits to other files, and changes of the build."""

from collections import OrderedDict

from xnav.indexing.compilation.inputs import BuildInputs
from xnav.indexing.view import View
from xnav.languages.directives.reading import NO_DIRECTIVES, Directives, read_directives
from xnav.workspace.text import Unreadable

FILES_HELD = 4000
"""A source file of Linux enters about 800, and its neighbours mostly the same ones."""


class DirectivesCache:
    def __init__(self) -> None:
        self._held: OrderedDict[tuple[str, int], Directives] = OrderedDict()

    def directives(self, view: View, inputs: BuildInputs, path: str) -> Directives:
        key = (path, view.snapshot.digests[view.slots[path]] if path in view.slots else inputs.watch(path))
        found = self._held.get(key)
        if found is None:
            try:
                found = self._held[key] = read_directives(inputs.read(path))
            except Unreadable:
                return NO_DIRECTIVES
            if len(self._held) > FILES_HELD:
                self._held.popitem(last=False)
        self._held.move_to_end(key)
        return found
