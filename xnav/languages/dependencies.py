"""What a result depends on, in terms that outlast an edit.

A dependency is a short string that names one part of the tree's meaning, such as all that headers declare under one
name. Whatever reads that part records the string, and an update works out which strings it changes.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

from xnav.workspace.file_kinds import is_source

Value = TypeVar("Value")
Dependency: TypeAlias = "str | Dependencies | set[str] | frozenset[str]"
Dependencies: TypeAlias = list[Dependency]
"""A result's own, and those of the results that it used. The latter are shared, so using one copies nothing."""

UNREPEATABLE = "!"
"""A fault, or a file that changed while it was read. A result that depends on this is not stored."""
EVERYTHING = "everything"
"""As a change, it stands for all dependencies."""
ANY_CHANGE = "any"
"""For a result that any change to the tree may alter."""
PREPROCESSOR = "environment"
"""What a run of the preprocessor knows beyond the indexed files that it enters: `-D` options and outside headers."""
HEADER_SEARCH = "environment search"
"""Which files exist on the build's include path."""
KBUILD = "environment kbuild"
"""The Makefiles and the configuration, which say what a kernel compiles."""

WORD_PREFIX = "w"
_MOST_MERGED = 150


def text_of(path: str) -> str:
    """A file's text, and all that was extracted from it."""
    return "t" + path


def name_in(path: str, name: str) -> str:
    """The declarations of a name in a file. All headers count as one file, and so do all source files."""
    return "s" + name if is_source(path) else name_in_headers(name)


def name_in_headers(name: str) -> str:
    return "h" + name


def name_anywhere(name: str) -> str:
    return "a" + name


def parts_of(path: str, name: str) -> str:
    """What the classes and enums of a name in one file hold, other than plain methods."""
    return f"p{name} {path}"


def macro_texts(name: bytes) -> str:
    """What headers define a macro as. To the parser, a name that they declare is no different from any other."""
    return "m" + name.decode("utf-8", "surrogateescape")


def visible_from(path: str) -> str:
    """Which files one includes at any depth, and what in them matters whichever names it looks up."""
    return "v" + path


def includers_of(path: str) -> str:
    return "i" + path


def command_of(path: str) -> str:
    """Whether the build compiles a file, and with which flags."""
    return "c" + path


def new_spelling_of(word: str) -> str:
    """Whether one more file holds a word, which is in lower case."""
    return WORD_PREFIX + word


def analyses_of(path: str) -> str:
    """A file's text, and what the names in it resolve to."""
    return "f" + path


def result_under(key: str) -> str:
    """The other stored results that have this key."""
    return "r" + key


class Recorder:
    """Collects the dependencies of the work in progress. Outside any recording, they go nowhere."""

    def __init__(self) -> None:
        self.note: Callable[[Dependency], None] = deque[Dependency](maxlen=0).append
        self.is_in_memory = False
        """Whether the work in progress keeps the results that it derives out of the index."""

    def note_now(self, dependency: Dependency) -> None:
        """`note` changes with each recording. This method can be kept and passed around."""
        self.note(dependency)

    @contextmanager
    def recording(self, into: Dependencies) -> Iterator[None]:
        outer, self.note = self.note, into.append
        try:
            yield
        finally:
            self.note = outer

    @contextmanager
    def interrupted(self) -> Iterator[None]:
        """Around other questions, which are no part of the work in progress."""
        outer, self.is_in_memory = self.is_in_memory, False
        try:
            with self.recording([]):
                yield
        finally:
            self.is_in_memory = outer

    def steps(self, work: Iterator[Value], into: Dependencies) -> Iterator[Value]:
        """The items of a generator. Only the generator's own steps are recorded, and not what runs between them."""
        while True:
            with self.recording(into):
                step = [item for _, item in zip((0,), work, strict=False)]
            if not step:
                return
            yield step[0]

    def cache(self, function: Callable[..., Value], size: int | None = None) -> Callable[..., Value]:
        """As `lru_cache`, but whoever uses a kept value depends on all that went into it."""

        @lru_cache(maxsize=size)
        def recorded(*arguments: Any) -> tuple[Value, Dependency]:
            own: Dependencies = []
            with self.recording(own):
                return function(*arguments), merged(own)

        def ask(*arguments: Any) -> Value:
            value, dependencies = recorded(*arguments)
            self.note(dependencies)
            return value

        return ask


def flattened(dependencies: Dependencies) -> set[str]:
    found: set[str] = set()
    entered: set[int] = set()
    pending = [dependencies]
    while pending:
        for each in pending.pop():
            if isinstance(each, str):
                found.add(each)
            elif id(each) not in entered:
                entered.add(id(each))
                if isinstance(each, list):
                    pending.append(each)
                else:
                    found |= each
    return found


def merged(dependencies: Dependencies) -> "Dependencies | frozenset[str]":
    """A finished result's dependencies as one set, if they are few. Later results then need not walk them again."""
    if len(dependencies) == 1 and isinstance(dependencies[0], frozenset):
        return dependencies[0]
    found: set[str] = set()
    for each in dependencies:
        if isinstance(each, str):
            found.add(each)
        elif isinstance(each, list) or len(each) > _MOST_MERGED:
            return dependencies
        else:
            found |= each
    return frozenset(found) if len(found) <= _MOST_MERGED else dependencies
