"""What a file sees under a build, beyond what the index has guessed from the names in its `#include`s."""

from typing import NamedTuple

from xnav.indexing.compilation.header_search import HeaderSearch
from xnav.indexing.compilation.outside_headers import IncludeWalk
from xnav.indexing.view import View
from xnav.languages.directives.reading import Header


class Additions(NamedTuple):
    indexed: tuple[str, ...] = ()
    """Files of the tree. What they include comes with them."""
    generated: tuple[str, ...] = ()


class CommandVisibility:
    """Follows the includes under one command. Each file is examined once, and few have anything to add."""

    def __init__(self, view: View, search: HeaderSearch, walk: IncludeWalk, has_preference: bool) -> None:
        self._view = view
        self._search = search
        self._walk = walk
        self._has_preference = has_preference
        self._examined_mask = 0
        self._unexpected: dict[str, list[Header]] = {}

    def additions(self, starts: list[str]) -> Additions:
        view = self._view
        found = dict.fromkeys(starts)
        followed: set[str] = set()
        while True:
            roots = [path for path in found if path in view.slots]
            self._examine(roots)
            visible = view.visible(roots)
            adding = [path for path in self._unexpected if path not in followed and path in visible]
            outside = [path for path in found if path not in followed and path not in view.slots]
            if not adding and not outside:
                return Additions(tuple(sorted(roots)), tuple(sorted(found.keys() - roots)))
            followed.update(adding, outside)
            headers = [header for path in adding for header in self._unexpected[path]]
            headers += [header for path in outside for header in self._walk.included(path)]
            found |= dict.fromkeys(header.path for header in headers if not header.is_system)

    def _examine(self, roots: list[str]) -> None:
        view = self._view
        fresh = view.visible(roots, without=self._examined_mask)
        for path in fresh:
            if path in view.slots:
                expected = set(view.included(path))
                headers = (self._find(path, spelled) for spelled in view.spellings(path))
                if others := [each for each in headers if each and not each.is_system and each.path not in expected]:
                    self._unexpected[path] = others
        self._examined_mask |= fresh.mask

    def _find(self, includer: str, spelled: str) -> Header | None:
        header = self._search.named_by_the_command(includer, spelled)
        if header is None and self._has_preference and (path := self._search.likeliest_in_tree(includer, spelled)):
            return Header(path, is_system=False)
        return header
