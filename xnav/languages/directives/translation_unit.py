"""Running the preprocessor over the directives of one source file and of all that it includes.

The run follows the likeliest outcome of each condition, and notes which outcomes are certain. An arm that is only
unlikely is still walked, since whatever it would define is thereby in doubt.
"""

import sys
from bisect import bisect_right
from collections.abc import Collection
from enum import IntEnum
from typing import Protocol

from xnav.languages.cpp.lexical import to_text
from xnav.languages.cpp.preprocess.expansion import TooLong
from xnav.languages.cpp.preprocess.full_expansion import expand_directive
from xnav.languages.directives.conditions import evaluate
from xnav.languages.directives.macro_values import MacroValue
from xnav.languages.directives.predefined import Compiler, feature_test
from xnav.languages.directives.reading import DirectiveKind, Directives, Header, header_name
from xnav.languages.directives.truth import FALSE, LIKELY, TRUE, Truth

DEEPEST_INCLUDE = 150
MOST_VISITS = 40
"""How often one file is entered. Preprocessor libraries iterate by including a file hundreds of times."""

Moment = tuple[int, ...]
"""A point of a run: the offset of each `#include` that leads to a file, and then an offset in it. Later is greater."""


_NEVER: Moment = (sys.maxsize,)
_UNSEEN = "#unseen"


class Gap(IntEnum):
    """The most that a run has missed so far."""

    NONE = 0
    SKIPPED_HEADER = 1
    """An `#include` stood in an arm that is unlikely, but may be taken."""
    UNKNOWN_HEADER = 2
    """A header that may define anything was not found."""
    ALL_HEADERS = 3
    """The run follows no `#include` at all."""


class Environment(Protocol):
    """All that a run knows besides the directives that it has passed."""

    compiler: Compiler

    def directives(self, path: str) -> Directives: ...

    def find_header(self, includer: str, spelled: str, is_quoted: bool, is_next: bool) -> Header | None: ...

    def initial_value(self, name: str) -> MacroValue | None:
        """What the build or the compiler says of a macro."""

    def system_value(self, name: str, system_headers: Collection[str]) -> MacroValue | None:
        """What these headers, with all that they include, say of a macro."""

    def is_surely_absent(self, name: str, gap: Gap) -> bool:
        """Whether a macro of which the run has seen nothing is undefined in the real build too."""


class Visit:
    """One pass through a file."""

    def __init__(self, route: Moment, is_certain: bool) -> None:
        self.route = route
        self.is_certain = is_certain
        self._offsets = [0]
        self._truths = [TRUE]

    def truth_at(self, offset: int) -> Truth:
        """Whether the arms around an offset are taken, given that the file is entered."""
        return self._truths[bisect_right(self._offsets, offset) - 1]

    def note(self, offset: int, truth: Truth) -> None:
        if truth is not self._truths[-1]:
            self._offsets.append(offset)
            self._truths.append(truth)


class TranslationUnit:
    def __init__(self, environment: Environment, assumed_arms: Collection[tuple[str, int]] = ()) -> None:
        """`assumed_arms` are taken whatever their conditions say. Each is a path and its directive's position."""
        self.visits: dict[str, list[Visit]] = {}
        self.undefinitions: dict[str, list[tuple[Moment, Moment, Moment]]] = {}
        """As `Undefinition` says: what is defined between the first two moments is ended between the last two."""
        self.system_headers: dict[str, None] = {}
        self.included: dict[str, dict[int, str]] = {}
        """The file that each `#include` led to, by the path and offset of the directive."""
        self.unknown_names: set[str] = set()
        """The macros that conditions asked for, and of which nothing that was read said anything for certain."""
        self._environment = environment
        self._assumed_arms = assumed_arms
        self._macros: dict[str, str | None] = {}
        self._doubtful: set[str] = set()
        self._pushed: dict[str, list[tuple[Moment, str | None, bool]]] = {}
        self._files: dict[str, Directives] = {}
        self._gap = Gap.NONE
        self._path = ""
        self._files_read = 0

    def read(self, path: str, follows_includes: bool = True) -> None:
        """Go through a file, after those that were read before."""
        self._files_read += 1
        self._enter(path, (self._files_read,), True, follows_includes)

    def value(self, name: str) -> MacroValue | None:
        if name in self._macros:
            return MacroValue(self._macros[name], name not in self._doubtful)
        value = self._environment.initial_value(name)
        if value is None and self.system_headers:
            value = self._environment.system_value(name, self.system_headers)
        if value is None or not value.is_certain:
            self.unknown_names.add(name)
        if name in self._doubtful:
            return MacroValue(value.text if value else None, False)
        return value

    def absence_is_certain(self, name: str) -> bool:
        return self._environment.is_surely_absent(name, self._gap)

    def feature_test(self, name: str, argument: str) -> tuple[int, bool]:
        if not name.startswith("__has_include"):
            return feature_test(self._environment.compiler, name, argument), False
        header = self._find_header(argument, name.endswith("_next"))
        # The machine that builds the tree may have other system headers than this one.
        return header is not None, header is not None and not header.is_system

    def _enter(self, path: str, route: Moment, is_certain: bool, follows_includes: bool) -> None:
        file = self._files.get(path) or self._files.setdefault(path, self._environment.directives(path))
        visits = self.visits.get(path, [])
        if visits and (file.is_read_once or len(visits) >= MOST_VISITS):
            return
        # A file that the run starts with is entered even if another has taken the name of its guard.
        if file.guard and self._macros.get(file.guard) is not None and (visits or len(route) > 1):
            return
        visit = Visit(route, is_certain)
        self.visits[path] = [*visits, visit]

        truth = TRUE
        # For each open group: the truth around it, and whether its arms so far have all been passed over.
        groups: list[tuple[Truth, Truth]] = []
        position, end_position = (1, len(file.directives) - 1) if file.guard else (0, len(file.directives))
        while position < end_position:
            kind, start, end, text = file.directives[position]
            self._path = path
            self._reach(kind, start, truth)
            if kind == "define":
                self._define(file.definitions[position], truth, is_certain)
            elif kind == "undef":
                self._define({text: None}, truth, is_certain)
                if truth >= LIKELY:
                    self.undefinitions.setdefault(text, []).append(((), (*route, start), _NEVER))
            elif kind in ("push_macro", "pop_macro"):
                if truth >= LIKELY:
                    (self._push if kind == "push_macro" else self._pop)(text, (*route, start))
            elif kind in ("include", "include_next"):
                if follows_includes:
                    self._include(text, kind == "include_next", (*route, start), truth, is_certain)
                else:
                    self._gap = Gap.ALL_HEADERS
            elif kind == "endif":
                truth, _ = groups.pop()
                visit.note(start, truth)
            else:
                outer, none_taken = groups.pop() if kind in ("elif", "else") else (truth, TRUE)
                holds = self._holds(file, position) if none_taken else FALSE
                groups.append((outer, min(none_taken, holds.negated)))
                truth = min(outer, none_taken, holds)
                visit.note(start, outer)
                visit.note(end, truth)
                if truth is FALSE:
                    position = file.next_arm[position]
                    continue
            position += 1

    def _reach(self, kind: DirectiveKind, offset: int, truth: Truth) -> None:
        """For a run that also reads the code: a directive is next, and `truth` is that of the code before it."""

    def _holds(self, file: Directives, position: int) -> Truth:
        if self._assumed_arms:
            arm = position
            while arm in file.next_arm:
                if (self._path, arm) in self._assumed_arms:
                    return Truth.of(arm == position, is_certain=True)
                arm = file.next_arm[arm]
        kind, _, _, text = file.directives[position]
        return TRUE if kind == "else" else self._test(kind, text, position)

    def _test(self, kind: DirectiveKind, text: str, position: int) -> Truth:
        if kind in ("if", "elif"):
            return evaluate(text, self)
        value = self.value(text) or MacroValue(None, self.absence_is_certain(text))
        return Truth.of((value.text is not None) == (kind == "ifdef"), value.is_certain)

    def _define(self, macros: "dict[str, str] | dict[str, None]", truth: Truth, is_certain: bool) -> None:
        if truth >= LIKELY:
            self._macros.update(macros)
        if truth is TRUE and is_certain:
            self._doubtful.difference_update(macros)
        else:
            self._doubtful.update(macros)

    def _push(self, name: str, now: Moment) -> None:
        self._pushed.setdefault(name, []).append((now, self._macros.get(name, _UNSEEN), name in self._doubtful))

    def _pop(self, name: str, now: Moment) -> None:
        if not self._pushed.get(name):
            return
        then, text, was_doubtful = self._pushed[name].pop()
        self._macros[name] = text
        if text is _UNSEEN:
            del self._macros[name]
        (self._doubtful.add if was_doubtful else self._doubtful.discard)(name)
        ends = self.undefinitions.setdefault(name, [])
        ends[:] = [(since, at, min(until, now) if at > then else until) for since, at, until in ends]
        ends.append((then, now, _NEVER))

    def _include(self, text: str, is_next: bool, route: Moment, truth: Truth, is_certain: bool) -> None:
        if truth < LIKELY or len(route) > DEEPEST_INCLUDE:
            self._gap = max(self._gap, Gap.SKIPPED_HEADER)
            return
        header = self._find_header(text, is_next)
        if header is None:
            self._gap = max(self._gap, Gap.UNKNOWN_HEADER)
            return
        self.included.setdefault(self._path, {}).setdefault(route[-1], header.path)
        if header.is_system:
            self.system_headers[header.path] = None
        else:
            self._enter(header.path, route, is_certain and truth is TRUE, True)

    def _find_header(self, text: str, is_next: bool) -> Header | None:
        name = header_name(text)
        if name is None:
            try:
                name = header_name(to_text(b"".join(spelling for spelling, _ in expand_directive(text, self))))
            except TooLong:
                return None
        return None if name is None else self._environment.find_header(self._path, *name, is_next)
