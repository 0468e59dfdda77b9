"""The macros in force at each place of a file, and which of them must be expanded before a use can be understood."""

import re
from itertools import islice
from operator import itemgetter
from typing import Literal

from xnav.languages.cpp.ir.facts import Macros
from xnav.languages.cpp.ir.macro_history import in_force
from xnav.languages.cpp.lexical import C_KEYWORDS, to_bytes, to_text, word_offsets
from xnav.languages.cpp.preprocess.fallbacks import fallback_macros
from xnav.languages.cpp.preprocess.macro_definitions import KEYWORDS, Macro, most_telling, parse_macro
from xnav.languages.surroundings import Surroundings
from xnav.patterns import lazy_pattern
from xnav.workspace.file_kinds import is_fragment

Defines = dict[bytes, list[tuple[int, int]]]
"""For each name, in file order: the span of what follows it in each `#define`."""

Treatment = Literal["with_role", "pasted"]
"""What a macro may do to an argument: see `ArgumentUses`."""

MOST_ARGUMENTS = 64
"""How many positions a `...` is followed into."""


class _Definable(dict[bytes, bool]):
    """Whether a word can be a macro's name. Every token is looked up, so a known one must cost no Python call."""

    def __init__(self, outside: Surroundings, own: Defines) -> None:
        self._outside, self._own = outside, own

    def __missing__(self, name: bytes) -> bool:
        found = self[name] = self._outside.may_define(name) or name in self._own or name in fallback_macros()
        return found


class MacroTable:
    """The macros in force at each place of one file."""

    def __init__(self, path: str, data: bytes, macros: Macros, surroundings: Surroundings) -> None:
        defines: Defines = {}
        for word, offset, end in zip(map(to_bytes, macros.names), macros.offsets, macros.ends, strict=True):
            defines.setdefault(word, []).append((offset + len(word), end))
        self.undefs = {name: list(each) for name, each in macros.undefs.items()}
        self.is_list = is_fragment(path) and b") {" not in data
        self.data, self.defines, self.surroundings = data, defines, surroundings
        self.overrides: dict[bytes, Macro | None] = {}
        """Set while an included fragment is read."""
        self._outside: dict[bytes, Macro | None] = {}
        self._verdicts: dict[tuple[int, bool], tuple[Macro, bool]] = {}
        self._treated: dict[tuple[int, Treatment], tuple[Macro, frozenset[int]]] = {}
        self._surpluses: dict[Macro, int] = {}
        self._definable = _Definable(surroundings, defines)
        self.may_define = self._definable.__getitem__

    def override(self, name: bytes, macro: Macro | None) -> None:
        self.overrides[name] = macro
        self._definable[name] = True

    def find(self, name: bytes, at: int) -> Macro | None:
        if name in self.overrides:
            return self.overrides[name]
        if (name in self.defines or (self.undefs and to_text(name) in self.undefs)) and name not in _RESERVED:
            spans, undefined_at = self._own_spans(name, at)
            if spans or undefined_at >= 0:
                return most_telling(*[self.data[start:end] for start, end in spans])
        if name not in self._outside:
            self._outside[name] = self._find_outside(name)
        return self._outside[name]

    def own(self, name: bytes, at: int) -> Macro | None:
        """The macro as this file's own directives leave it. Definitions with no `#undef` between are variants."""
        return most_telling(*[self.data[start:end] for start, end in self._own_spans(name, at)[0]])

    def own_text(self, name: bytes, at: int) -> tuple[int, int] | None:
        """The span of the text of this file's latest definition of a macro, if that is still in force."""
        return next(iter(self._own_spans(name, at)[0]), None)

    def _own_spans(self, name: bytes, at: int) -> tuple[list[tuple[int, int]], int]:
        spans, undefs = self.defines.get(name, ()), self.undefs.get(to_text(name), ()) if self.undefs else ()
        live, undefined_at = in_force(spans, itemgetter(0), undefs, at)
        return list(islice(live, _MOST_VARIANTS + 1)), undefined_at

    def is_structural(self, macro: Macro, at: int) -> bool:
        """Whether a use would be misread if it were left as it is written."""
        # A macro that only hands back its argument may stand where a name is declared.
        is_identity = len(macro.body) == 1 and macro.body[0] in (macro.parameters or ())
        return (
            is_identity
            or macro.arguments.is_acted_on
            or self._judge(macro, at, arguments=False)
            or self._judge(macro, at, arguments=True)
        )

    def arguments_that_are(self, treatment: Treatment, macro: Macro, at: int, depth: int = 0) -> frozenset[int]:
        """The positions of the arguments that a macro treats in some way, itself or through others at any depth."""
        key = (id(macro), treatment)
        if key in self._treated or depth > _DEEPEST_JUDGEMENT:
            return self._treated.get(key, (macro, frozenset()))[1]
        self._treated[key] = (macro, frozenset())

        def treated_by(name: bytes) -> frozenset[int]:
            inner = self.find(name, at) if self.may_define(name) else None
            return self.arguments_that_are(treatment, inner, at, depth + 1) if inner else frozenset()

        found = set(macro.arguments.pasted if treatment == "pasted" else macro.arguments.with_role)
        rest = len(macro.parameters or ()) - 1 if macro.variadic else MOST_ARGUMENTS
        if rest in found:
            found.update(range(rest, MOST_ARGUMENTS))
        for parameter, receiver, position in macro.arguments.handovers:
            if parameter == rest:
                found.update(rest + each - position for each in treated_by(receiver) if each >= position)
            elif position in treated_by(receiver):
                found.add(parameter)
        if alias := macro.alias_of:
            found.update(treated_by(alias))
        self._treated[key] = (macro, frozenset(found))
        return self._treated[key][1]

    def brace_surplus(self, name: bytes, at: int, depth: int = 0) -> int:
        """How many more braces a use of a macro opens than it closes."""
        macro = self.find(name, at)
        if macro is None or depth > _DEEPEST_JUDGEMENT:
            return 0
        if macro not in self._surpluses:
            self._surpluses[macro] = 0
            inner = sum(self.brace_surplus(each, at, depth + 1) for each in macro.body if self.may_define(each))
            self._surpluses[macro] = inner + macro.body.count(b"{") - macro.body.count(b"}")
        return self._surpluses[macro]

    def _judge(self, macro: Macro, at: int, *, arguments: bool, depth: int = 0) -> bool:
        if macro.arguments.names_member if arguments else not macro.is_expression:
            return True
        if (arguments and not macro.parameters) or depth > _DEEPEST_JUDGEMENT:
            return False
        key = (id(macro), arguments)
        if key not in self._verdicts:
            self._verdicts[key] = (macro, False)
            names = [each.receiver for each in macro.arguments.handovers] if arguments else macro.outer_names
            inner = (self.find(name, at) for name in names if self.may_define(name))
            verdict = any(each and self._judge(each, at, arguments=arguments, depth=depth + 1) for each in inner)
            self._verdicts[key] = (macro, verdict)
        return self._verdicts[key][1]

    def _find_outside(self, name: bytes) -> Macro | None:
        fallback = fallback_macros().get(name)
        if fallback and fallback.only_with and not re.search(fallback.only_with, self.data):
            fallback = None
        preferred = fallback.preferred if fallback else b""
        is_overridden = name in _RESERVED or (preferred and re.search(preferred, name))
        # The macros of a fragment that is only a list of their uses are its includer's to choose.
        if not is_overridden and not self.is_list and self.surroundings.may_define(name):
            texts = self.surroundings.macro_texts(name)[:_MOST_VARIANTS]
            is_frameworks = preferred and any(re.search(preferred, text) for text in texts)
            if (
                texts
                and not is_frameworks
                and (self.surroundings.surely_sees(name) or not self._defines_function(name))
            ):
                return most_telling(*texts)
        return parse_macro(fallback.text) if fallback else None

    def _defines_function(self, name: bytes) -> bool:
        data = self.data
        heads = (at for at in word_offsets(data, name) if _PARAMETERS_AND_BODY.match(data, at + len(name)))
        return any(_RESULT_TYPE.fullmatch(data, data.rfind(b"\n", 0, at - 1) + 1, at) for at in heads)


_PARAMETERS_AND_BODY = lazy_pattern(rb"\s*+\([^;{}()]*+\)[\s\w]*+\{")
_RESULT_TYPE = lazy_pattern(rb"(?![\w\s]*?\b(?:else|struct|class|do)\s*+\Z)\w[\w:<>,*& \t]*[\s*&]")
_MOST_VARIANTS = 4
_DEEPEST_JUDGEMENT = 30
# A tree may define these away for old compilers; the parser is better served by their standard meaning.
_RESERVED = frozenset(word.encode() for word in C_KEYWORDS) | KEYWORDS | {b"offsetof", b"NULL", b"override", b"final"}
