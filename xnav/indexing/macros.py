"""The tree's macros and fragments as one file sees them, and a record of which of them it asked for."""

import zlib
from array import array
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain

from xnav.indexing.view import View
from xnav.languages.prelude import PRELUDE
from xnav.languages.surroundings import BEFORE, LIST_MARK, UNDEFINED, fragment_key, includes_before, written
from xnav.languages.words import ascii_words, folded
from xnav.patterns import lazy_pattern
from xnav.workspace.build.platforms import shared_folders
from xnav.workspace.file_kinds import is_fragment, is_source
from xnav.workspace.text import Unreadable

_BYTES_PER_QUESTION = 200
_CODE = lazy_pattern(rb"[;({]")
_SPECIFIERS = lazy_pattern(
    rb"(?>[ \t]++(?:inline|static|constexpr|__forceinline|(?:__attribute__|__declspec) ?\(.*\)|\[\[.*\]\]))++"
    rb"\s*+(?:/[/*]|\Z)"
)
_FEW_LOOKUPS = 500
_NAMES_PER_LOOKUP = 60
"""Loading this many of all the names costs as much as looking up one."""


class MacroTable:
    """Every macro of a view, read from the index as it is asked for."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._definitions: dict[bytes, list[tuple[str, list[bytes]]]] = {}
        self._names: set[bytes] | None = None

    def may_define(self, name: bytes) -> bool:
        if self._names is not None:
            return name in self._names
        lookups = len(self._definitions)
        if lookups > _FEW_LOOKUPS and lookups * _NAMES_PER_LOOKUP > self._count:
            buffers = self.view.buffers.values()
            self._names = self.view.database.macro_names().union(*(buffer.scan.macros for buffer in buffers))
        return bool(self.definitions(name))

    @cached_property
    def _count(self) -> int:
        return self.view.database.count_macros()

    @cached_property
    def lists(self) -> dict[bytes, set[str]]:
        """The headers that only list uses of a macro, by `fragment_key`."""
        found: dict[bytes, set[str]] = {}
        for path, _ in self.definitions(LIST_MARK):
            found.setdefault(fragment_key(path), set()).add(path)
        return found

    def definitions(self, name: bytes) -> list[tuple[str, list[bytes]]]:
        """Each file that defines a macro, with its texts."""
        found = self._definitions.get(name)
        if found is None:
            paths = self.view.path_of_scan
            found = [(paths[scan], texts) for scan, texts in self.view.database.macros_named(name) if scan in paths]
            for path, buffer in self.view.buffers.items():
                if name in buffer.scan.macros:
                    found.append((path, buffer.scan.macros[name]))
            self._definitions[name] = found
        return found


class FileSurroundings:
    """The `Surroundings` of one file. They note each question, so that facts can be dropped when an answer changes."""

    def __init__(self, table: MacroTable, path: str) -> None:
        self._table = table
        self._path = path
        self._folders = path.split("/")[:-1]
        self.macro_texts: Callable[..., Sequence[bytes]] = cache(self._look_up)
        self._asked: set[bytes] = set()
        self.fragments: dict[str, bytes] = {}
        self.missed = False
        """Whether a fragment could not be read."""

    def may_define(self, name: bytes) -> bool:
        self._asked.add(name)
        return self._table.may_define(name)

    def surely_sees(self, name: bytes) -> bool:
        seen = [texts for path, texts in self._table.definitions(name) if path in self._visible and path != self._path]
        return bool(seen) and [UNDEFINED] not in seen

    def fragment(self, spelled: str) -> tuple[str, bytes] | None:
        key, view = fragment_key(spelled), self._table.view
        self._asked.add(key if is_fragment(spelled) else LIST_MARK)
        if not is_fragment(spelled) and key not in self._table.lists:
            return None
        for path in view.include_search.resolve(self._path, spelled)[:1]:
            if is_fragment(spelled) or path in self._table.lists[key]:
                try:
                    self.fragments[path] = view.read(path)
                    self._asked.add(fragment_key(path))
                    return path, self.fragments[path]
                except Unreadable:
                    self.missed = True
        return None

    def _look_up(self, name: bytes) -> Sequence[bytes]:
        self._asked.add(name)
        # The prelude is the same in every tree.
        definitions = [] if self._path == PRELUDE else self._table.definitions(name)
        others = [each for each in definitions if each[0] != self._path]
        # A macro that is defined for a fragment, which then undefines it, reaches no other file.
        ended = {UNDEFINED, *(BEFORE + fragment_key(path) for path, texts in others if texts == [UNDEFINED])}
        others = [each for each in others if ended.isdisjoint(each[1])]
        found = [definition for definition in others if definition[0] in self._visible]
        if not found and (others := [each for each in others if reaches_everywhere(name, each[1])]):
            found = [each for each in others if not is_source(each[0]) or self._is_included_after(*each)]
        if len(found) > 1:
            found = [each for each in found if each[0] in self._seen_in_time] or found
            found.sort(key=self._distance)
        return [text for _, texts in found for text in reversed(written(texts))]

    def _is_included_after(self, source: str, texts: list[bytes]) -> bool:
        """A source file's macro reaches only what the file includes after it."""
        first = 0 if is_fragment(self._path) else includes_before(texts)
        view = self._table.view
        return first is not None and source in self._includers and self._path in view.included_from(source, first)

    def asked_beyond(self, data: bytes) -> bytes:
        """Checksums of the questions that the file's own words do not give away: those from inside macros."""
        # Finding the words of a large file costs more than storing its few questions whole.
        own = ascii_words(data) if len(data) < _BYTES_PER_QUESTION * len(self._asked) else set()
        return array("I", [zlib.crc32(name) for name in self._asked if folded(name) not in own]).tobytes()

    @cached_property
    def _visible(self) -> Container[str]:
        return self._table.view.visible([self._path])

    @cached_property
    def _includers(self) -> Container[str]:
        return set(self._table.view.includers(self._path))

    @cached_property
    def _seen_in_time(self) -> Container[str]:
        """What a header sees without the `#include` after all its code, if it has one."""
        view = self._table.view
        includes = [] if is_source(self._path) else [each for each in view.spelled_includes(self._path) if each[1]]
        with suppress(Unreadable):
            if len(includes) > 1 and not _CODE.search(view.read(self._path).split(b"\n", includes[-1][1])[-1]):
                earlier = (view.include_search.resolve(self._path, spelled) for spelled, _, _ in includes[:-1])
                return view.visible(chain.from_iterable(earlier))
        return ()

    def _distance(self, definition: tuple[str, list[bytes]]) -> tuple[bool, int, int, str]:
        """By path alone, so that the order changes only when the set of visible files does."""
        path = definition[0]
        return path == PRELUDE, -shared_folders(self._folders, path), path.count("/"), path


def reaches_everywhere(name: bytes, texts: Sequence[bytes]) -> bool:
    """Whether a name is so plainly a macro's that any header's definition beats none.

    That shows in its spelling, or in a text that is only specifiers, as with `lib_inline`.
    """
    return name == name.upper() or name.startswith(b"__") or (b"_" in name and any(map(_SPECIFIERS.match, texts)))
