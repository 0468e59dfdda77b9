"""Reading the translation unit around a definition. One reading serves all the types of a file."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from xnav.indexing.index import Index
from xnav.languages.cpp.ir.declarations import DEFINITION, LOCAL, TAGS, Decl
from xnav.languages.directives.point_of_use import arms_around, macros_implied_by
from xnav.languages.directives.translation_unit import Visit
from xnav.languages.directives.truth import Truth
from xnav.queries.layouts.abi import Abi
from xnav.queries.layouts.declarations import DeclarationReader
from xnav.queries.layouts.preprocessed import File, Preprocessed
from xnav.queries.layouts.shapes import Doubts, Shape
from xnav.workspace.text import Unreadable

FILES_HELD = 1500
READINGS_HELD = 32


class _Reading(NamedTuple):
    """What a unit made of one file."""

    types: list[tuple[str, int, Shape]]
    passed_over: list[tuple[int, int, str]]
    visits: list[Visit]


class Readings:
    """Holds until a file or the build changes."""

    def __init__(self, index: Index, is_c: Callable[[str], bool], checkpoint: Callable[[], None]) -> None:
        self._index, self._is_c, self._checkpoint = index, is_c, checkpoint
        self._units = index.compilation.units
        self._file = lru_cache(FILES_HELD)(self._read_file)
        self._reading = lru_cache(READINGS_HELD)(self._read)

    def shape(self, decl: Decl, asking_path: str, reversed_doubts: Doubts) -> Shape | None:
        """None if the unit does not pass the declaration. An arm that is only unlikely is taken to reach it."""
        path, offset = decl.written_at
        is_unlikely = asking_path == path and self._units.truth(path, offset) is Truth.UNLIKELY
        arms = tuple(arms_around(self._file(path).directives, offset)) if is_unlikely else ()
        try:
            reading = self._reading(asking_path, path, arms, reversed_doubts, offset if decl.flags & LOCAL else None)
        except RecursionError:
            return Shape(why="the declarations are nested too deeply")
        named = [(at, shape) for name, at, shape in reading.types if name == decl.name]
        if near := [each for each in named if each[0] == offset or decl.start <= each[0] < decl.end]:
            return min(near, key=lambda each: abs(each[0] - offset))[1]
        if decl.kind in TAGS and not decl.flags & DEFINITION:
            return Shape(why=f"the definition of {decl.kind} {decl.name} is not known")
        if all(visit.truth_at(offset) < Truth.LIKELY for visit in reading.visits):
            return None
        reasons = (why for start, end, why in reading.passed_over if start <= offset <= end)
        return Shape(why=next(reasons, "its definition cannot be read; a macro may be missing"))

    def _read_file(self, path: str) -> File:
        index = self._index
        try:
            return File(
                index.indexed_text(path) if path in index.view.slots else index.compilation.build.inputs.read(path)
            )
        except Unreadable:
            return File(b"")

    def _read(self, asking: str, path: str, arms: tuple[int, ...], doubts: Doubts, local: int | None) -> _Reading:
        def file(path: str) -> File:
            self._checkpoint()
            return self._file(path)

        assumed = macros_implied_by(file(path).directives, list(arms))
        environment = self._units.environment(asking, not self._is_c(asking), assumed)
        abi = Abi(environment.command, environment.compiler.is_cpp)
        unit = Preprocessed(environment, abi, file, [(path, arm) for arm in arms], doubts)
        unit.read_through(path, [self._units.host(asking), asking])
        reader = DeclarationReader(unit, abi, None if local is None else (path, local))
        return _Reading(
            [(name, at, entry.shape) for name, (home, at), entry in reader.defined if home == path],
            [(start, end, why) for (home, start), (_, end), why in reader.passed_over if home == path],
            unit.visits.get(path, []),
        )
