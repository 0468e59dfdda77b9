"""The tokens that the compiler would parse, up to a place, and the undecided `#if`s that each of them rests on."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from xnav.indexing.compilation.environment import CommandEnvironment
from xnav.languages.cpp.lexical import WORD, blank_directive_noise, blank_noise, to_bytes, to_text, tokens, word_offsets
from xnav.languages.cpp.preprocess.expansion import Token, TooLong
from xnav.languages.cpp.preprocess.full_expansion import FullExpansion
from xnav.languages.directives.conditions import evaluate
from xnav.languages.directives.macro_values import GUESSED, MacroValue
from xnav.languages.directives.reading import DirectiveKind, Header, read_directives
from xnav.languages.directives.translation_unit import Moment, TranslationUnit
from xnav.languages.directives.truth import Truth
from xnav.patterns import lazy_pattern
from xnav.queries.changes.packing import packing_after
from xnav.queries.layouts.abi import Abi
from xnav.queries.layouts.shapes import NO_DOUBTS, Doubt, Doubts, Place

_TOKEN_BUDGET = 200_000
"""For one use of a macro."""
_PACK = lazy_pattern(rb"(?i)pragma[\s(\"]++pack\b")
_OFFSET_SHIFT = 8
"""A token of a file keeps its offset above the bits that the expander uses."""


class File:
    """A file cut at its directives. Each stretch of code is split into tokens when it is first taken."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.directives = read_directives(text, joins_definitions=False)
        self.code, self.cuts = blank_noise(text)
        self.ends = [*(cut.start for cut in self.cuts), len(text)]
        self._tokens: dict[int, list[tuple[str, int]]] = {}

    def span(self, stretch: int) -> tuple[int, int]:
        return self.cuts[stretch - 1].end if stretch else 0, self.ends[stretch]

    def tokens(self, stretch: int) -> list[tuple[str, int]]:
        if stretch not in self._tokens:
            self._tokens[stretch] = [(to_text(word), at) for word, at, _ in tokens(self.text, *self.span(stretch))]
        return self._tokens[stretch]

    def has_default(self, position: int, name: str, may_be_configured: bool) -> bool:
        """Whether the `#if` at a position is an include guard, or only lets a build override a value."""
        file, arms = self.directives, [position]
        while arms[-1] in file.next_arm:
            arms.append(file.next_arm[arms[-1]])
        runs = [file.definitions[each] for each in range(position, arms[-1]) if each in file.definitions]
        if own := [run[name] for run in runs if name in run]:
            return not may_be_configured or not any(tokens(to_bytes(own[0])))
        start, end = file.directives[position][2], file.directives[arms[1]][1]
        texts = [bytes(self.code[start:end]), *(to_bytes(text) for run in runs for text in run.values())]
        return len(arms) > 2 and not may_be_configured and any(word_offsets(text, to_bytes(name)) for text in texts)


class Packing(NamedTuple):
    start: int
    """The position of the first token that it holds for."""
    alignment: int | None
    """0 for the default, and None if it is not known."""
    doubts: Doubts


class _Finished(Exception):
    pass


class Preprocessed(TranslationUnit):
    """Unlike other runs this enters the system's headers, and takes their conditions as this machine would."""

    def __init__(
        self,
        environment: CommandEnvironment,
        abi: Abi,
        file: Callable[[str], File],
        assumed_arms: Collection[tuple[str, int]],
        reversed_doubts: Doubts,
    ) -> None:
        """Each of `reversed_doubts` has its less likely outcome."""
        super().__init__(environment, assumed_arms)
        self.words: list[str] = []
        self.places: list[Place] = []
        self.doubts: list[Doubts] = []
        self.gaps: dict[int, Doubts] = {}
        """For the position of a token, what may put more code before it."""
        self.packings = [Packing(0, 0, NO_DOUBTS)]
        self._forced, self._abi, self._file, self._reversed = environment.forced_includes(), abi, file, reversed_doubts
        self._macros.update(abi.type_macros())
        self._macro_doubts: dict[str, Doubts] = {}
        self._initial: dict[str, MacroValue | None] = {}
        self._groups = [NO_DOUBTS]
        """For each open `#if` and `#include`, the doubts of all up to it."""
        self._stretch, self._last_path = 0, ""
        self._packing, self._pushed_packings = b"", list[bytes]()
        self._packers: set[bytes] = set()
        """The macros that change the packing."""
        self._system: set[str] = set()
        self._lacks_header = False
        self._asked, self._open_names = NO_DOUBTS, set[str]()
        """What the lookups of macros have met since these were last cleared."""

    def read_through(self, last_path: str, paths: list[str]) -> None:
        """Read some files, and stop at the end of one that they lead to."""
        self._last_path = last_path
        with suppress(_Finished):
            for path in [*(header.path for header in self._forced), *paths]:
                if path not in self.visits:
                    self.read(path)

    def packing(self, position: int) -> Packing:
        return self.packings[bisect_left(self.packings, position + 1, key=lambda each: each.start) - 1]

    def value(self, name: str) -> MacroValue | None:
        doubts = self._macro_doubts.get(name, NO_DOUBTS)
        self._asked |= doubts
        if name in self._macros:
            return MacroValue(self._macros[name], not doubts)
        value = self._initial_value(name)
        if value and (not value.is_certain or GUESSED in (value.text or "")):
            self._open_names.add(name)
        return value and MacroValue(value.text, value.is_certain and not doubts)

    def absence_is_certain(self, name: str) -> bool:
        if self._path in self._system or super().absence_is_certain(name):
            return not self._macro_doubts.get(name)
        self._open_names.add(name)
        return False

    def feature_test(self, name: str, argument: str) -> tuple[int, bool]:
        result, is_certain = super().feature_test(name, argument)
        if not is_certain:
            self._open_names.add(name)
        return result, is_certain

    def _initial_value(self, name: str) -> MacroValue | None:
        if name not in self._initial:
            self._initial[name] = self._environment.initial_value(name)
        return self._initial[name]

    def _enter(self, path: str, route: Moment, is_certain: bool, follows_includes: bool) -> None:
        file, visits = self._file(path), len(self.visits.get(path, ()))
        self._files[path] = file.directives
        outer, self._stretch = (self._path, self._stretch), 0
        # Whichever `#include` is the first to reach a system header, its types come out the same.
        self._groups.append(NO_DOUBTS if path in self._system else self._groups[-1])
        super()._enter(path, route, True, follows_includes)
        if len(self.visits.get(path, ())) > visits:
            self._path = path
            self._pass_code(len(file.text) + 1, Truth.TRUE)
            # A file with no guard may be entered again, to give another part of itself.
            is_whole = file.directives.guard or file.directives.is_read_once or not file.directives.next_arm
            if path == self._last_path and is_whole:
                raise _Finished
        self._groups.pop()
        self._path, self._stretch = outer

    def _reach(self, kind: DirectiveKind, offset: int, truth: Truth) -> None:
        self._pass_code(offset, truth)
        if kind in ("if", "ifdef", "ifndef"):
            self._groups.append(self._groups[-1])
        elif kind == "endif":
            self._groups.pop()

    def _test(self, kind: DirectiveKind, text: str, position: int) -> Truth:
        self._asked, self._open_names = NO_DOUBTS, set()
        truth = evaluate({"ifdef": f"defined {text}", "ifndef": f"!defined {text}"}.get(kind, text), self)
        if truth in (Truth.TRUE, Truth.FALSE):
            return truth
        doubts, has_default = self._asked, self._file(self._path).has_default
        is_decided = all(has_default(position, name, self._lacks_header) for name in self._open_names)
        if self._path not in self._system and not is_decided:
            spelled = " ".join(to_text(blank_directive_noise(to_bytes(text))).split())
            doubt = Doubt(self._path, position, f"#{kind} {spelled}")
            doubts, truth = doubts | {doubt}, truth.negated if doubt in self._reversed else truth
        self._groups[-1] |= doubts
        return Truth.of(truth >= Truth.LIKELY, not doubts)

    def _define(self, macros: "dict[str, str] | dict[str, None]", truth: Truth, is_certain: bool) -> None:
        for name, text in macros.items():
            if text and _PACK.search(to_bytes(text)):
                self._packers.add(to_bytes(name))
                if truth < Truth.LIKELY:
                    self._note_packing([], truth)
            earlier = NO_DOUBTS if truth >= Truth.LIKELY else self._macro_doubts.get(name, NO_DOUBTS)
            if doubts := earlier | self._groups[-1]:
                self._macro_doubts[name] = doubts
            else:
                self._macro_doubts.pop(name, None)
        if truth >= Truth.LIKELY:
            self._macros.update(macros)

    def _include(self, text: str, is_next: bool, route: Moment, truth: Truth, is_certain: bool) -> None:
        header = super()._find_header(text, is_next)
        if header is None and truth >= Truth.LIKELY:
            self._lacks_header |= self._path not in self._system
            # Such a header, as Windows' pshpack1.h, is there to change the packing.
            if "pack" in re.sub("packe?t|package", "", text.lower()):
                self._note_packing([b"?"], truth)
        elif header and truth < Truth.LIKELY and not header.is_system:
            skipped = self._file(header.path)
            for run in skipped.directives.definitions.values():
                self._define(run, truth, is_certain)
            self._note_gap(self._groups[-1])
            if _PACK.search(skipped.text):
                self._note_packing([], truth)
        super()._include(text, is_next, route, truth, is_certain)

    def _find_header(self, text: str, is_next: bool) -> Header | None:
        header = super()._find_header(text, is_next)
        if header is None or not header.is_system:
            return header
        if not self._abi.fits_header(header.path):
            return None
        self._system.add(header.path)
        return header._replace(is_system=False)

    def _pass_code(self, offset: int, truth: Truth) -> None:
        file = self._file(self._path)
        first, self._stretch = self._stretch, bisect_left(file.ends, offset)
        for stretch in range(first, self._stretch) if truth > Truth.FALSE else ():
            start, end = file.span(stretch)
            if truth >= Truth.LIKELY:
                self._take(file.tokens(stretch))
            elif file.code[start:end].strip():
                self._note_gap(self._groups[-1])
                if _PACK.search(code := file.text[start:end]) or self._packers.intersection(WORD.findall(code)):
                    self._note_packing([], truth)
            if stretch < len(file.cuts) and (cut := file.cuts[stretch]).word == b"pragma":
                self._pragma(blank_directive_noise(file.text[cut.rest : cut.end]), truth)

    def _take(self, written: list[tuple[str, int]]) -> None:
        path, around, position = self._path, self._groups[-1], 0
        while position < len(written):
            word, offset = written[position]
            position += 1
            if word in self._macros or word in self._macro_doubts or self._initial_value(word) or word in _PRAGMAS:
                position = self._expand(written, position - 1)
            else:
                self.words.append(word)
                self.places.append((path, offset))
                self.doubts.append(around)

    def _expand(self, written: list[tuple[str, int]], position: int) -> int:
        """Add what one use of a macro makes, and return the position after that use."""
        word, offset = written[position]
        self._asked, self._open_names = NO_DOUBTS, set()
        use = _Use(self, written, position + 1)
        try:
            made = use.run([(to_bytes(word), 0)])
            made += use.run(use.following_arguments()) if made and to_text(made[-1][0]) in _PRAGMAS else []
        except TooLong:
            made = [(to_bytes(word), 0)]
        doubts = self._groups[-1] | self._asked
        if self._path not in self._system:
            doubts |= {Doubt("", 0, name) for name in self._open_names if self._initial.get(name)}
        if doubts and not made:
            self._note_gap(doubts)
        pending = made[::-1]
        while pending:
            spelling, bits = pending.pop()
            if to_text(spelling) in _PRAGMAS:
                text = b""
                while pending and (not text or text.count(b"(") > text.count(b")") or text.count(b'"') % 2):
                    text += pending.pop()[0] + b" "
                self._pragma(text, Truth.TRUE, doubts)
            else:
                self.words.append(to_text(spelling))
                self.places.append((self._path, bits >> _OFFSET_SHIFT or offset))
                self.doubts.append(doubts)
        return use.position

    def _note_gap(self, doubts: Doubts) -> None:
        self.gaps[len(self.words)] = self.gaps.get(len(self.words), NO_DOUBTS) | doubts

    def _pragma(self, text: bytes, truth: Truth, doubts: Doubts = NO_DOUBTS) -> None:
        words = WORD.findall(text)
        if words[:1] == [b"pack"]:
            self._note_packing(words[1:], truth, doubts)
        elif words[:1] == [b"ms_struct"] or words[:2] == [b"options", b"align"]:
            self._note_packing([b"?"], truth, doubts)

    def _note_packing(self, arguments: list[bytes], truth: Truth, doubts: Doubts = NO_DOUBTS) -> None:
        last = self.packings[-1]
        if truth >= Truth.LIKELY:
            self._packing = packing_after(arguments, self._packing, self._pushed_packings)
            # A word may be a label or a macro, and compilers differ on which.
            if arguments[:1] == [b"pop"] and arguments[1:] and not arguments[1].isdigit():
                self._packing = b"?"
        alignment = int(self._packing or 0) if self._packing in (b"", b"1", b"2", b"4", b"8", b"16") else None
        self.packings.append(Packing(len(self.words), alignment, last.doubts | self._groups[-1] | doubts))


class _Use(FullExpansion):
    """The expansion of one use of a macro, which takes its arguments from the tokens that follow."""

    def __init__(self, unit: Preprocessed, written: list[tuple[str, int]], position: int) -> None:
        super().__init__(unit, _TOKEN_BUDGET)
        self._written, self.position = written, position

    def following_arguments(self) -> list[Token]:
        depth = 0
        for end in range(self.position, len(self._written)):
            depth += {"(": 1, ")": -1}.get(self._written[end][0], 0)
            if depth <= 0:
                if end == self.position:
                    break
                taken, self.position = self._written[self.position : end + 1], end + 1
                return [(to_bytes(word), offset << _OFFSET_SHIFT | 1) for word, offset in taken]
        return []


_PRAGMAS = ("_Pragma", "__pragma")
