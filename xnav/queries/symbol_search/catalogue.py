"""Every declaration's qualified name, in a form that regular expressions can search at the speed of C.

Names lie on shelves, by how many files use the name and by its first letter. A search can so take much-used names
first and stop early, and needs only a few shelves for a prefix. A shelf is a list of blocks of text, one name a line.
A file's names are appended as it is read, so their order tells of the index's history, and no answer may rest on it.
"""

import marshal
import re
import time
import zlib
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain

from xnav.indexing.index import Index
from xnav.languages.cpp.ir.declarations import PUBLIC_KINDS
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.lexical import to_text
from xnav.model import Kind, Match
from xnav.model.rows import is_test_path
from xnav.patterns import lazy_pattern

SCOPED, GLOBAL, MACRO = range(3)

# A block is the unit of work between two looks at the clock: about 2 ms for the slowest expression.
_BLOCK_BYTES = 1 << 17
_COMMON_FILES = 4
_LONGEST_COMMON_WORD = 40
_DEFINITION = 0x80
_KIND_NUMBERS = {kind: number for number, kind in enumerate(PUBLIC_KINDS)}
# Reading this many declarations again takes about half a second.
_WORTH_STASHING = 200_000
_STASH_KEY = "catalogue"
_USE_COUNTS_WORTH_STASHING = 10_000
_USE_COUNTS_STASH_KEY = "use_count"
_FEW_WORDS = 8
_SAMPLES = lazy_pattern(r"(?i)(?:^|[/_-])(?:samples?|examples?|demos?|bench(?:marks?)?)/")

Shelf = tuple[int, str, int]
"""The names' use count, their first letter in lower case, and SCOPED, GLOBAL or MACRO."""


class Block:
    __slots__ = ("files", "kinds", "least_path", "offsets", "text")

    def __init__(
        self, least_path: str, text: bytes = b"\n", kinds: bytes = b"", files: bytes = b"", offsets: bytes = b""
    ) -> None:
        self.least_path = least_path
        """No name here is from a file that sorts before this one."""
        self.text = bytearray(text)
        self.kinds = bytearray(kinds)
        self.files = array("I", files)
        self.offsets = array("I", offsets)

    def only(self, text: bytes, pattern: re.Pattern[bytes]) -> "Block":
        """A block of the names on whose lines a match ends. `text` is this one's, maybe in lower case."""
        part = Block(self.least_path)
        for number, start, end in _lines_matching(text, pattern):
            part.text += self.text[start : end + 1]
            part.kinds.append(self.kinds[number])
            part.files.append(self.files[number])
            part.offsets.append(self.offsets[number])
        return part

    @property
    def has_namespace(self) -> bool:
        return _KIND_NUMBERS["namespace"] in self.kinds or _KIND_NUMBERS["namespace"] | _DEFINITION in self.kinds


class Catalogue:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.shelves: dict[Shelf, list[Block]] = {}
        self.version = 0
        """Goes up whenever the names change."""
        self._use_count: dict[str, int] = {}
        self._use_count_version = 0
        """The version of the tree in which the uses were counted."""
        self._macro_counts: dict[str, int] = {}
        self._paths: list[str | None] = []
        """By file number; None once the file's names are out of date."""
        self._loaded: dict[str, tuple[int, int]] = {}
        """Each file's number and stamp."""
        self._unstashed = 0
        self._generation: int | None = None
        self._work: Iterator[None] | None = None

    def files_changed(self) -> None:
        self._generation = None
        if self._loaded:
            self._drop_outdated(self._index.extracted())

    def load(self, deadline: float) -> bool:
        """Read what has been extracted, until `time.monotonic()` passes the deadline. True if there is more."""
        while self._work or self._generation != self._index.generation:
            if self._work is None:
                self._generation = self._index.generation
                self._work = self._catch_up()
            work, self._work = self._work, None
            for _ in work:
                if time.monotonic() > deadline:
                    self._work = work
                    return True
        return False

    def use_count(self, name: str) -> int:
        """Grows by one as the number of files that hold the name doubles."""
        return self._use_count.get(name.lower(), 0)

    @property
    def macro_count(self) -> int:
        return sum(self._macro_counts.values())

    def files(self, keeps: Callable[[str], bool]) -> set[int]:
        return {number for number, path in enumerate(self._paths) if path is not None and keeps(path)}

    def matches(
        self, block: Block, text: bytes | bytearray, pattern: re.Pattern[bytes], files: Container[int] | None = None
    ) -> Iterator[Match]:
        """The names on whose lines a match ends, maybe of some `files`. `text` is the block's, maybe in lower case."""
        for number, start, end in _lines_matching(text, pattern):
            file = block.files[number]
            if (files is None or file in files) and (path := self._paths[file]) is not None:
                qualified = to_text(block.text[start:end])
                kind = block.kinds[number]
                yield Match(
                    qualified, PUBLIC_KINDS[kind & ~_DEFINITION], path, block.offsets[number], kind >= _DEFINITION
                )

    def _catch_up(self) -> Iterator[None]:
        if not self._paths and not self._use_count:
            yield from self._unstash()
        if self._use_count_version != self._index.saved_view.snapshot.version and self._index.words.are_stored:
            yield from self._renew_use_count()
        extracted = dict(self._index.extracted())
        self._drop_outdated(extracted)
        for path, stamp in extracted.items():
            if path not in self._loaded and path in self._index.paths() and (packed := self._index.facts(path)):
                self._loaded[path] = len(self._paths), stamp
                self._paths.append(path)
                yield from self._add(Facts(path, packed), len(self._paths) - 1)
        if self._unstashed > _WORTH_STASHING and self._index.is_complete:
            yield from self._stash()

    def _drop_outdated(self, extracted: Mapping[str, int]) -> None:
        for path, (number, stamp) in list(self._loaded.items()):
            if extracted.get(path) != stamp:
                self._drop(number)

    def _drop(self, file: int) -> None:
        if (path := self._paths[file]) is not None:
            self._paths[file] = None
            del self._loaded[path]
            self._macro_counts.pop(path, None)
            self.version += 1

    def _renew_use_count(self) -> Iterator[None]:
        """Count the words again, and drop the files that have a name on what is now the wrong shelf."""
        version = self._index.saved_view.snapshot.version
        stashed = self._index.stashed(_USE_COUNTS_STASH_KEY)
        counted_version, use_count = _unpacked_use_count(stashed) if stashed else (0, {})
        if counted_version != version:
            use_count = {"": 0}
            for number, (word, files) in enumerate(self._common_words()):
                if len(word) <= _LONGEST_COMMON_WORD:
                    use_count[word] = files.bit_length()
                if not number % 2048:
                    yield
            if len(use_count) > _USE_COUNTS_WORTH_STASHING and version == self._index.saved_view.snapshot.version:
                self._index.stash(_USE_COUNTS_STASH_KEY, _packed_use_count(version, use_count))
        moved: dict[tuple[int, str], set[bytes]] = {}
        for number, word in enumerate(chain(self._use_count, use_count) if self.shelves else ()):
            if self._use_count.get(word) != use_count.get(word):
                moved.setdefault((self._use_count.get(word, 0), word[:1]), set()).add(word.encode())
            if not number % 2048:
                yield
        for shelf, blocks in self.shelves.items():
            for block in blocks if shelf[:2] in moved else ():
                self._drop_files_with(moved[shelf[:2]], block)
                yield
        self._use_count_version, self._use_count = version, use_count
        self.version += 1

    def _common_words(self) -> Iterator[tuple[str, int]]:
        """Of the files as they are saved, each with its number of files."""
        after = ""
        while page := self._index.database.words(after, _COMMON_FILES):
            yield from page
            after = page[-1][0]

    def _drop_files_with(self, words: set[bytes], block: Block) -> None:
        text = bytes(block.text).lower()
        if len(words) > _FEW_WORDS or any(word + b"\n" in text for word in words):
            for file, line in zip(block.files, text[1:].split(b"\n"), strict=False):
                if line.rpartition(b":")[2] in words:
                    self._drop(file)

    def _add(self, facts: Facts, file: int) -> Iterator[None]:
        shelves, use_count, path = self.shelves, self._use_count, facts.path
        number = macros = 0
        for number, (scope, name, kind, is_definition, offset) in enumerate(facts.catalogue(), 1):
            folded = name.lower()
            shelf = use_count.get(folded, 0), folded[0], SCOPED if scope else MACRO if kind == "macro" else GLOBAL
            blocks = shelves.get(shelf)
            if blocks is None:
                blocks = shelves[shelf] = [Block(path)]
            elif len(blocks[-1].text) > _BLOCK_BYTES:
                blocks.append(Block(path))
            block = blocks[-1]
            if path < block.least_path:
                block.least_path = path
            macros += kind == "macro"
            block.text += (f"{scope}::{name}\n" if scope else f"{name}\n").encode("utf-8", "surrogateescape")
            block.kinds.append(_KIND_NUMBERS[kind] | _DEFINITION if is_definition else _KIND_NUMBERS[kind])
            block.files.append(file)
            block.offsets.append(offset)
            if not number % 2048:
                yield
        self._macro_counts[path] = macros
        self._unstashed += number
        self.version += 1
        yield

    def _stash(self) -> Iterator[None]:
        packed = []
        for shelf, blocks in self.shelves.items():
            for block in blocks:
                parts = bytes(block.text), bytes(block.kinds), block.files.tobytes(), block.offsets.tobytes()
                packed.append((shelf, zlib.compress(marshal.dumps((block.least_path, *parts)), 1)))
                yield
        use_count = _packed_use_count(self._use_count_version, self._use_count)
        self._index.stash(_STASH_KEY, marshal.dumps((use_count, self._paths, self._loaded, self._macro_counts, packed)))
        self._unstashed = 0

    def _unstash(self) -> Iterator[None]:
        if (stashed := self._index.stashed(_STASH_KEY)) is None:
            return
        use_count, paths, loaded, macro_counts, packed = marshal.loads(stashed)
        if paths.count(None) > len(loaded):
            return  # Most of it is out of date.
        self._paths, self._loaded, self._macro_counts = paths, loaded, macro_counts
        self._drop_outdated(self._index.extracted())
        yield
        self._use_count_version, self._use_count = _unpacked_use_count(use_count)
        for shelf, block in sorted(packed, key=lambda each: -each[0][0]):
            self.shelves.setdefault(shelf, []).append(Block(*marshal.loads(zlib.decompress(block))))
            self.version += 1
            yield


def _lines_matching(text: bytes | bytearray, pattern: re.Pattern[bytes]) -> Iterator[tuple[int, int, int]]:
    """The number, start and end of each line at whose end a match ends."""
    number, counted = -1, 0
    for found in pattern.finditer(text):
        end = found.end()
        number += text.count(b"\n", counted, end)
        counted = end
        yield number, text.rfind(b"\n", 0, end) + 1, end


def _packed_use_count(version: int, use_count: Mapping[str, int]) -> bytes:
    return marshal.dumps((version, "\n".join(use_count), bytes(use_count.values())))


def _unpacked_use_count(packed: bytes) -> tuple[int, dict[str, int]]:
    version, words, levels = marshal.loads(packed)
    return version, dict(zip(words.split("\n"), levels, strict=True))


@lru_cache(1 << 17)
def is_sample_or_test(path: str) -> bool:
    return is_test_path(path) or _SAMPLES.search(path) is not None


def without_repeats(matches: Iterable[Match]) -> list[Match]:
    """A name's definitions, or one declaration if it has none. A namespace counts once."""
    defined: list[Match] = []
    others: dict[tuple[str, Kind], Match] = {}
    for match in matches:
        if match.is_definition and match.kind != "namespace":
            defined.append(match)
        elif (known := others.get(match[:2])) is None or (
            (is_sample_or_test(match.path), match) < (is_sample_or_test(known.path), known)
        ):
            others[match[:2]] = match
    # Alone, the definition `a::f() {}` does not show that `a` is a namespace.
    defined = [
        each._replace(kind="function") if each.kind == "method" and (each.qualified, "function") in others else each
        for each in defined
    ]
    names = {match.qualified for match in defined}
    return defined + [match for match in others.values() if match.kind == "namespace" or match.qualified not in names]
