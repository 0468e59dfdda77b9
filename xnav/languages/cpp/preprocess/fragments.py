"""Files whose declarations are their includer's.

Those are `.def` and `.inc` files included inside a namespace, a class or an enum, and lists of a macro's uses.
"""

from bisect import insort
from collections.abc import Iterator, Sequence

from xnav.languages.cpp.ir.macro_history import Undefinition
from xnav.languages.cpp.lexical import WORD, Directive, blank_noise, to_bytes, to_text
from xnav.languages.cpp.preprocess.conditionals import ALTERNATIVES, OPENERS, condition_of
from xnav.languages.cpp.preprocess.macro_definitions import parse_macro
from xnav.languages.cpp.preprocess.macro_lists import listed_macros
from xnav.languages.cpp.preprocess.macros import MacroTable
from xnav.languages.directives.conditions import evaluate
from xnav.languages.directives.macro_values import KnownMacros
from xnav.languages.directives.truth import Truth
from xnav.patterns import lazy_pattern


class Fragments:
    """The fragments of one file. Their text takes offsets past the end of the file's own."""

    def __init__(self, directives: Sequence[Directive], table: MacroTable) -> None:
        self.table = table
        self.placed: list[tuple[int, str]] = []
        """The first offset given to each fragment that was read, and its path."""
        self._free = len(table.data) + 1
        self._includes = [each for each in reversed(directives) if each.word == b"include"]
        self._end_macros_that_fragments_undefine()

    def next_before(self, offset: int) -> Directive | None:
        return self._includes.pop() if self._includes and self._includes[-1].start < offset else None

    def is_list_of_own_macro(self, include: Directive) -> bool:
        """Whether a directive includes a list of the uses of a macro that this file has defined."""
        fragment = self._fragment(include.start, include.end) if self.table.defines else None
        return any(self.table.own(name, include.start) for name in listed_macros(fragment[1])) if fragment else False

    def read(self, start: int, end: int) -> Iterator[tuple[bytes, int]]:
        """The runs of code that the includer's macros select, each with its offset, and its own macros in force."""
        fragment = self._fragment(start, end)
        if not fragment:
            return
        path, data = fragment
        base, self._free = self._free, self._free + len(data) + 1
        self.placed.append((base, path))
        code, directives = blank_noise(data)
        # For each open group: whether this arm is taken, and whether any was.
        taken: list[tuple[bool, bool]] = []
        at = 0
        # What a fragment tests or undefines is for its includer to set, whatever other headers have left behind.
        for setting in set(_SETTINGS.findall(data)):
            self.table.override(setting, self.table.own(setting, start))
        for directive in [*directives, Directive(len(data), len(data), b"", len(data))]:
            live = all(this for this, _ in taken)
            if live:
                yield bytes(code[at : directive.start]), base + at
            at = directive.end
            name = WORD.search(data, directive.rest, directive.end)
            if directive.word in OPENERS:
                taken.append((self._holds(directive, data, start),) * 2)
            elif directive.word in ALTERNATIVES and taken:
                holds = not taken[-1][1] and self._holds(directive, data, start)
                taken[-1] = (holds, holds or taken[-1][1])
            elif directive.word == b"endif":
                del taken[-1:]
            elif live and name and directive.word in (b"define", b"undef"):
                text = data[name.end() : directive.end]
                self.table.override(name[0], parse_macro(text) if directive.word == b"define" else None)
        self.table.overrides.clear()

    def _end_macros_that_fragments_undefine(self) -> None:
        defines = self.table.defines
        for include in self._includes if defines else ():
            _, data = self._fragment(include.start, include.end) or ("", b"")
            for name in set(_UNDEFINED.findall(data)).intersection(defines):
                insort(self.table.undefs.setdefault(to_text(name), []), Undefinition(include.end))

    def _fragment(self, start: int, end: int) -> tuple[str, bytes] | None:
        spelled = _SPELLED.search(self.table.data, start, end)
        return self.table.surroundings.fragment(to_text(spelled[1])) if spelled else None

    def _holds(self, directive: Directive, data: bytes, place: int) -> bool:
        def text_of(name: str) -> str | None:
            macro = self.table.find(to_bytes(name), place)
            return macro and to_text(b" " + b" ".join(macro.body))

        test = condition_of(data, directive)
        return directive.word == b"else" or evaluate(test, KnownMacros(text_of)) >= Truth.LIKELY


_SPELLED = lazy_pattern(rb'["<]([^">\n]+)')
_SETTINGS = lazy_pattern(rb"#\s*(?:undef|ifn?def)\s+(\w+)")
_UNDEFINED = lazy_pattern(rb"#\s*undef\s+(\w+)")
