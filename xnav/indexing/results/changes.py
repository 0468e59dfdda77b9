"""Which dependencies differ between two views of a tree.

Each comes with a number for its new meaning, so that two overlays can be compared by how they differ from the disk.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from xnav.indexing.macros import reaches_everywhere
from xnav.indexing.view import View
from xnav.languages import dependencies
from xnav.languages.interface import Scan
from xnav.languages.prelude import PRELUDE
from xnav.languages.registry import fingerprints
from xnav.languages.surroundings import includes_before
from xnav.languages.words import MODULE_MARK, is_mark
from xnav.workspace.file_kinds import file_kind, is_source
from xnav.workspace.text import Unreadable

Key = TypeVar("Key")

MOST_FILES_READ_FOR_WORDS = 200
"""When more files than this have changed, every word is taken to have new spellings."""


class Version(NamedTuple):
    """A file's packed facts, and the digest of its text."""

    packed: bytes | None
    digest: int


class Changes(dict[str, int]):
    def add(self, dependency: str, meaning: object) -> None:
        self[dependency] = self.get(dependency, 0) + hash(ascii(meaning))

    def add_scans(self, old: View, new: View, changed: Collection[str]) -> None:
        """All that follows from the texts, macros and includes of the files that came, went or have other text."""
        before, after = old.snapshot, new.snapshot
        if PRELUDE in changed or before.listing.aliases != after.listing.aliases:
            self.add(dependencies.EVERYTHING, after.version)
            return
        self.add(dependencies.ANY_CHANGE, [new.digest(path) for path in sorted(changed)])
        for_includers: dict[str, object] = {}
        for path in changed:
            self._add_text(path, new.digest(path))
            if file_kind(path) in ("build script", "kconfig"):
                self.add(dependencies.KBUILD, (path, new.digest(path)))
            if (path in old.slots) != (path in new.slots):
                self.add(dependencies.PREPROCESSOR, path)
                self.add(dependencies.visible_from(path), path in new.slots)
            elif old.spellings(path) != new.spellings(path):
                for_includers[path] = new.spellings(path)
        was, now = old.macros_of(changed), new.macros_of(changed)
        for path in was.keys() | now.keys():
            macros = now.get(path, {})
            if is_source(path) and path in for_includers:
                self._add_moved_includes(old, new, path, macros)
            for name in _differing(was.get(path, {}), macros):
                if name.startswith(MODULE_MARK.encode()):
                    self.add(dependencies.EVERYTHING, after.version)
                if is_source(path):
                    for_includers[path] = (new.spellings(path), macros)
                texts = [*was.get(path, {}).get(name, ()), *macros.get(name, ())]
                if not is_source(path) or reaches_everywhere(name, texts):
                    self.add(dependencies.macro_texts(name), (path, macros.get(name)))
        for path in changed if old.slots.keys() == new.slots.keys() else old.slots.keys() | new.slots.keys():
            if (targets := new.included(path)) != (former_targets := old.included(path)):
                for_includers[path] = (for_includers.get(path), targets)
                for target in set(targets).symmetric_difference(former_targets):
                    self.add(dependencies.includers_of(target), path)
        self._add_for_includers(new, for_includers)

    def add_declarations(self, new: View, versions: Iterable[tuple[str, Version, Version]]) -> None:
        """What follows from the facts that some files had before, and have now."""
        for_includers: dict[str, object] = {}
        for path, before, after in versions:
            if before != after:
                was, now = fingerprints(path, *before), fingerprints(path, *after)
                for dependency in _differing(was, now):
                    if dependency == dependencies.visible_from(path):
                        for_includers[path] = now.get(dependency)
                    elif dependency == dependencies.text_of(path):
                        self._add_text(path, now.get(dependency))
                    else:
                        self.add(dependency, (path, now.get(dependency)))
        self._add_for_includers(new, for_includers)

    def add_words(self, new: View, changed: Collection[str], watched: set[bytes]) -> None:
        """Those of the `watched` words that a changed file now holds."""
        from xnav.indexing.scanning import scan_text

        held = watched if len(changed) > MOST_FILES_READ_FOR_WORDS else set()
        for path in changed if watched and not held else ():
            with suppress(Unreadable):
                scan = scan_text("code", path, new.read(path)) if path in new.slots else None
                held |= watched.intersection(words_and_marks(scan)) if scan else set()
        for word in held:
            self.add(dependencies.new_spelling_of(word.decode("utf-8", "surrogateescape")), new.snapshot.version)

    def _add_moved_includes(self, old: View, new: View, source: str, macros: Mapping[bytes, list[bytes]]) -> None:
        """The headers that a source file with other `#include`s now has on the other side of one of its macros."""
        for first in filter(None, set(map(includes_before, macros.values()))):
            for header in old.included_from(source, first) ^ new.included_from(source, first):
                self.add(dependencies.includers_of(header), (source, first))

    def _add_text(self, path: str, meaning: object) -> None:
        self.add(dependencies.text_of(path), meaning)
        self.add(dependencies.analyses_of(path), meaning)

    def _add_for_includers(self, new: View, meanings: dict[str, object]) -> None:
        meaning = hash(ascii(sorted(meanings.items())))
        for path in new.with_includers(meanings):
            self.add(dependencies.visible_from(path), meaning)


def words_and_marks(scan: Scan) -> list[bytes]:
    return [*(scan.words or b"").split(), *filter(is_mark, scan.macros)]


def _differing(before: Mapping[Key, object], after: Mapping[Key, object]) -> list[Key]:
    return [key for key in before.keys() | after.keys() if before.get(key) != after.get(key)]
