"""Reading the occurrences at given offsets of a file, by parsing only the declarations that hold them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from xnav.faults import contain
from xnav.languages.cpp.ir.declarations import DEFINITION, FUNCTIONS, LOCAL, TAGS, Decl, outermost_declaration
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.operations import Operation
from xnav.languages.cpp.ir.written import Expr, plain_name
from xnav.languages.cpp.lexical import (
    NAME,
    WORD,
    WORD_BYTES,
    Directive,
    blank_directive_noise,
    blank_noise,
    closing,
    to_bytes,
    to_text,
)
from xnav.languages.cpp.parse.aliases import through_aliases
from xnav.languages.cpp.parse.pragmas import clauses_as_code
from xnav.languages.cpp.parse.reading import Reading
from xnav.languages.cpp.parse.recovery import read_declarations, read_statements
from xnav.languages.cpp.parse.unparsed_names import read_unparsed_name, unread_name
from xnav.languages.cpp.preprocess.conditionals import drop_clashing_arms, groups, parameter_in_each_arm
from xnav.languages.cpp.preprocess.macro_definitions import Macro
from xnav.languages.cpp.preprocess.macros import MacroTable
from xnav.languages.cpp.preprocess.repairs import patched
from xnav.languages.cpp.preprocess.rewriting import rewrite
from xnav.languages.surroundings import Surroundings
from xnav.model import Role
from xnav.patterns import lazy_pattern

_REST_OF_LINE = lazy_pattern(rb"(?>[^\n\\]++|\\.)*+", re.DOTALL)
_PASTED = lazy_pattern(rb"(?<![\w$])[\w$]++(?>\s*+\#\#\s*+[\w$]++)++")
_CLASS_HEADS = [
    lazy_pattern(rb"%b(?<!\w%b)\b[^;{}()=]{0,500}+\{" % (key, key)) for key in (b"class", b"struct", b"union")
]
_CAPTURES = lazy_pattern(rb"(?:[(,={?:/]|\breturn|\n)\s*+(\[)(?![\[\d])")
_LAST_WORD = lazy_pattern(rb"(?<!\w)(\w++)\s*+\Z")
_QUOTES = lazy_pattern(rb"""['"]""")
_LONGEST_OPERAND = 100

_QUOTE, _BLANK = b'" '
_PARENTHESIS = lazy_pattern(rb"[()]")
_ALIAS_ATTRIBUTE = lazy_pattern(rb'\b(?:__)?(?:alias|ifunc|weakref)(?:__)?\s*+\(\s*+"(\w++)')
_MACRO_TESTS = (b"if", b"ifdef", b"ifndef", b"elif", b"elifdef", b"elifndef", b"undef")


class Findings(NamedTuple):
    spelled: list[Occurrence]
    made: list[Occurrence]
    """The names that macros make of words: by pasting them, or by being their aliases."""
    operations: list[Operation]


class Whole(NamedTuple):
    """What the reading of a whole file goes by."""

    units: dict[tuple[int, int], Decl]
    """By their spans, the declarations whose operations are wanted too. Each is taken out as it is read."""
    is_no_macro: Callable[[str], bool]
    """The uses of a function's own variables are left out if this holds for their names."""


class Source:
    def __init__(self, stored: Facts, data: bytes, surroundings: Surroundings) -> None:
        self.facts, self.surroundings = stored, surroundings
        self.data = bytes(patched(data, stored.repairs.text)) if stored.repairs.text else data
        self._spelled: dict[int, Occurrence | None] = {}
        self._made: dict[int, list[Occurrence]] = {}
        self._lambdas: dict[int, list[Occurrence]] = {}

    def occurrences(self, offsets: Sequence[int]) -> list[Occurrence]:
        """The occurrences of the words that start at sorted `offsets`, leaving out comments and literals.

        Each word is parsed once, however often it is asked for.
        """
        known = self._spelled
        if unknown := [offset for offset in offsets if offset not in known]:
            spelled, made, _ = self.read(unknown)
            known |= dict.fromkeys(unknown) | {each.offset: each for each in spelled}
            for each in made:
                self._made.setdefault(each.offset, []).append(each)
        return [*filter(None, map(known.__getitem__, offsets))]

    def implicit_occurrences(self, offsets: Sequence[int]) -> list[Occurrence]:
        """The names that macros make of the words at sorted `offsets`."""
        self.occurrences([offset for offset in offsets if offset not in self._spelled and self._may_make_names(offset)])
        return [each for offset in offsets for each in self._made.get(offset, ())]

    def names(self) -> Iterator[re.Match[bytes]]:
        """The words that may have an occurrence."""
        data = self.data
        code, directives = blank_noise(data)
        has_aliases = b"alias" in data or b"ifunc" in data or b"weakref" in data
        aliases = [each.span() for each in _ALIAS_ATTRIBUTE.finditer(data)] if has_aliases else []
        for start, end in (*(each[:2] for each in directives), *aliases):
            code[start:end] = data[start:end]
        return NAME.finditer(bytes(code))

    def read(self, offsets: Sequence[int], whole: Whole | None = None) -> Findings:
        """For a `whole` file, it reads all of each declaration that it enters."""
        found = Findings([], [], [])
        by_unit: dict[Decl, list[int]] = {}
        by_gap: dict[int, list[int]] = {}
        position = 0
        while position < len(offsets):
            offset = offsets[position]
            around = self.facts.around(offset)
            following = position + 1
            if around is None or around.kind in TAGS or around.kind == "namespace":
                by_gap.setdefault(self.facts.code_before(offset), []).append(offset)
            else:
                following = bisect_left(offsets, self.facts.end_of_run(offset), following)
                by_unit.setdefault(outermost_declaration(around), []).extend(offsets[position:following])
            position = following
        for start, some in by_gap.items():
            line = _REST_OF_LINE.match(self.data, some[-1])
            code, _, in_code = self._sift(start, line.end() if line else len(self.data), some, found.spelled)
            for offset in in_code:
                around = self.facts.around(offset)
                if around is None or around.kind == "namespace":
                    found.spelled.extend(self._between_declarations(code, start, offset, around))
                else:
                    by_unit.setdefault(outermost_declaration(around), []).append(offset)
        for unit, some in by_unit.items():
            # The clauses of a pragma are read as code for their names only.
            span = unit.start, unit.end
            units = whole.units if whole else {}
            has_operations = span in units and self.data.find(b"pragma", *span) < 0
            if has_operations:
                del units[span]
            self._in_unit(unit, sorted(some), found, whole, has_operations)
        found.spelled.sort(key=lambda each: each.offset)
        found.made[:] = sorted((each for each in found.made if self._may_make_names(each.offset)), key=lambda o: o[:2])
        return found

    def operations(self, unit: Decl, span: tuple[int, int] | None = None) -> list[Operation]:
        """Where C++ may call a function unnamed: in all of a declaration, or in the statements that a span touches."""
        code, directives = self._code(unit.start, unit.end)
        start, end = (max(offset - unit.start, 0) for offset in span or (unit.start, unit.end))
        unread = [unit.start + token.start() for token in WORD.finditer(code, start, end)]
        unread = unread or [unit.start + start] * bool(code[start:end].strip())
        found: list[Operation] = []
        while unread:
            asked = unread
            reading, unread = self._read(unit, code, directives, asked, with_operations=True)
            unread = unread if len(unread) < len(asked) else []
            found += reading.operations or ()
        return found

    def may_be_member(self, offset: int) -> bool:
        """A quick test for C, where a member's name follows `.` or `->`, or is a macro's argument."""
        data = self.data
        before = data[max(0, offset - 400) : offset].rstrip(b" \t\n\\")
        if not before or before.endswith((b".", b"->", b"*/")) or b"//" in before[before.rfind(b"\n") + 1 :]:
            return True
        word = WORD.match(data, offset)
        if word and before.endswith((b"{", b",")) and data.startswith(b":", word.end()):
            return True
        if not before.endswith((b"(", b",")):
            return b"#" in before[before.rfind(b"\n") + 1 :]
        for name in _calls_around(before):
            macro = self._macro(name, offset)
            if self._table.is_structural(macro, offset) if macro else name.isupper():
                return True
        return b";" not in before

    def returned(self, function: Decl) -> list[tuple[Decl | None, Expr]]:
        """What a function's `return` statements give, each with its scope."""
        unit = outermost_declaration(function)
        code, directives = self._code(unit.start, unit.end)
        offsets = [unit.start + match.start() for match in re.finditer(rb"\breturn\b", code)]
        reading = self._read(unit, code, directives, offsets)[0] if offsets else None
        return [each for each in reading.returned if each[0] and each[0].kind != "lambda"] if reading else []

    def local_methods(self, function: Decl) -> list[Decl]:
        """The methods that the classes inside a function define, outer ones first."""
        if not any(each.search(self.data, function.offset, function.end) for each in _CLASS_HEADS):
            return []
        unit = outermost_declaration(function)
        code, directives = self._code(unit.start, unit.end)
        bodies = {head.end() - 1 for each in _CLASS_HEADS for head in each.finditer(code, function.offset - unit.start)}
        # A function is read only as far as its last wanted name, so those are the ends of the classes.
        offsets = sorted(unit.start + end - 1 for body in bodies if (end := closing(code, body)) > 0)
        reading = self._read(unit, code, directives, offsets)[0] if offsets else None
        return [decl for _, _, decl in reading.functions if decl.flags & LOCAL and decl.name] if reading else []

    def lambdas(self, offset: int) -> list[Occurrence]:
        """Those of the declaration that holds an offset, outer ones first."""
        around = None if self.facts.is_c else self.facts.around(offset)
        if around is None or around.kind in TAGS or around.kind == "namespace":
            return []
        unit = outermost_declaration(around)
        if unit.start not in self._lambdas:
            found: list[Occurrence] = []
            if _CAPTURES.search(self.data, unit.start, unit.end):
                code, directives = self._code(unit.start, unit.end)
                offsets = [unit.start + each.start(1) for each in _CAPTURES.finditer(code)]
                found = self._read(unit, code, directives, offsets)[0].lambdas if offsets else []
            self._lambdas[unit.start] = sorted({each.offset: each for each in found}.values(), key=lambda o: o.offset)
        return self._lambdas[unit.start]

    @cached_property
    def _table(self) -> MacroTable:
        return MacroTable(self.facts.path, self.data, self.facts.macros, self.surroundings)

    def _macro(self, name: bytes, offset: int) -> Macro | None:
        return self._table.find(name, offset) if self._table.may_define(name) else None

    def _may_make_names(self, offset: int) -> bool:
        word = WORD.match(self.data, offset)
        own = self._macro(word[0], offset) if word else None
        if own and own.alias_of:
            return True
        macros = (self._macro(name, offset) for name in _calls_around(self.data[max(0, offset - 2000) : offset]))
        return any(macro and self._table.arguments_that_are("pasted", macro, offset) for macro in macros)

    def _code(self, start: int, end: int) -> tuple[bytearray, list[Directive]]:
        """A part of the file, blanked and repaired as it was when its declarations were read."""
        code, directives = blank_noise(self.data[start:end])
        return patched(code, self.facts.repairs.code, start) if self.facts.repairs.code else code, directives

    def _sift(
        self, start: int, end: int, offsets: list[int], found: list[Occurrence]
    ) -> tuple[bytearray, list[Directive], list[int]]:
        """Add the occurrences in directives to `found`, and return the code and the offsets that lie in it."""
        code, directives = self._code(start, end)
        in_code = []
        by_directive: dict[Directive, list[int]] = {}
        in_literals = _words_in_literals(code, offsets[0] - start, offsets[-1] - start) if offsets else ()
        for offset in offsets:
            if code[offset - start] in WORD_BYTES:
                if offset - start not in in_literals:
                    in_code.append(offset)
                continue
            index = bisect_right(directives, offset - start, key=lambda directive: directive.rest) - 1
            if index >= 0 and offset - start < directives[index].end:
                by_directive.setdefault(directives[index], []).append(offset)
            elif self.data[offset - 1] == _QUOTE and self._is_alias_target(offset):
                found.append(unread_name(self.data, 0, offset, None))
        for directive, some in by_directive.items():
            if directive.word == b"pragma":
                self._write_clauses(code, start, directive)
                words = ((offset, WORD.match(code, offset - start)) for offset in some)
                in_code += [offset for offset, word in words if word and word[0] != b"if"]
            else:
                found += self._in_directive(directive.word, start + directive.rest, start + directive.end, some)
        return code, directives, sorted(in_code)

    def _is_alias_target(self, offset: int) -> bool:
        attributes = _ALIAS_ATTRIBUTE.finditer(self.data, max(0, offset - 30), offset + 1)
        return any(each.start(1) == offset for each in attributes)

    def _write_clauses(self, code: bytearray, base: int, pragma: Directive) -> None:
        """Put code in the place of a pragma, which uses the variables that its clauses do."""
        clauses = clauses_as_code(self.data[base + pragma.rest : base + pragma.end])
        code[pragma.rest : pragma.end] = clauses
        is_before_body = code[max(0, pragma.start - 300) : pragma.start].rstrip().endswith((b")", b"else"))
        if clauses.strip() and not is_before_body and pragma.end < len(code):
            code[pragma.end] = ord(";")

    def _in_unit(
        self, unit: Decl, offsets: list[int], found: Findings, whole: Whole | None, has_operations: bool
    ) -> None:
        code, directives, offsets = self._sift(unit.start, unit.end, offsets, found.spelled)
        wanted = set(offsets)
        if has_operations or (whole and unit.kind not in TAGS):
            offsets = [unit.start + token.start() for token in WORD.finditer(code)]
        while offsets:
            try:
                reading, unread = self._read(unit, code, directives, offsets, has_operations, whole)
            except Exception as error:
                found.spelled.extend(_lost_to(error, code, unit.start, sorted(wanted), unit.parent))
                return
            if len(unread) == len(offsets):
                unread = []
            read = wanted.difference(unread, reading.left_out.difference(reading.found))
            spelled = self._collect(reading, code, unit.start, sorted(read), unit.parent)
            found.spelled.extend(spelled)
            found.made.extend(self._made_names(reading, spelled, offsets))
            found.operations.extend(reading.operations or ())
            offsets = unread
            wanted.intersection_update(unread)

    def _made_names(self, reading: Reading, spelled: list[Occurrence], asked: list[int]) -> list[Occurrence]:
        made = list(reading.implicit.values())
        for offset, name in sorted(set(reading.rewritten.implicit_macros)):
            if bisect_left(asked, offset) < bisect_right(asked, offset):
                made.append(Occurrence(offset, to_text(name), "use", None, ("macro", to_text(name)), is_implicit=True))
        for origin, called in reading.rewritten.cleanups.items():
            if origin < 0 and bisect_left(asked, ~origin) < bisect_right(asked, ~origin):
                scope = reading.function_at(reading.rewritten.place_of_use(~origin) or 0)
                made.append(Occurrence(~origin, called, "call", scope, plain_name(called), is_implicit=True))
        names = {each.name for each in chain(spelled, made)}
        macros = {name for name in names if self._table.may_define(to_bytes(name))}
        for each in (
            [each for each in chain(spelled, made) if each.name in macros and not each.declares] if macros else ()
        ):
            local = partial(reading.identifier, place=reading.places.get(each.offset, -1))
            made += through_aliases(each, partial(self._macro, offset=each.offset), local)
        return made

    def _read(
        self,
        unit: Decl,
        code: bytearray,
        directives: list[Directive],
        offsets: list[int],
        with_operations: bool = False,
        whole: Whole | None = None,
    ) -> tuple[Reading, list[int]]:
        """Parse one configuration of a declaration. Also returns the offsets in `#if` arms that it left out."""
        unread: list[int] = []
        if directives:
            code = bytearray(code)
            places = [offset - unit.start for offset in offsets]
            dropped = drop_clashing_arms(code, self.data[unit.start : unit.end], groups(directives, len(code)), places)
            unread = [offset for offset in offsets if code[offset - unit.start] == _BLANK] if dropped else []
        reading = Reading(self.facts.path, self.facts.is_c, self.facts)
        reading.operations = [] if with_operations else None
        reading.is_no_macro = whole.is_no_macro if whole else None
        reading.begin(rewrite(code, unit.start, self._table, offsets), offsets)
        read_declarations(reading, unit.parent)
        if directives and unit.kind in FUNCTIONS:
            self._join_parameters(reading, unit)
        return reading, unread

    def _join_parameters(self, reading: Reading, function: Decl) -> None:
        """Where `#if` arms give one body several heads, their parameters of one name are one symbol."""
        twins = [function, *(each for each in self.facts.named(function.name) if each.end == function.end)]
        start = min(each.start for each in twins)
        heads = self.data[start : self.data.find(b"{", max(each.offset for each in twins), function.end) + 1]
        for _, _, decl in chain.from_iterable(reading.locals.values()) if b"#" in heads else ():
            if decl.kind == "parameter" and decl.parent is function:
                offsets = [start + at for at in parameter_in_each_arm(heads, to_bytes(decl.name))]
                if decl.offset in offsets:
                    offsets.remove(decl.offset)
                    decl.children[:] = [
                        Decl(decl.path, decl.name, decl.kind, at, decl.flags, function) for at in offsets
                    ]

    def _collect(
        self, reading: Reading, code: bytearray | bytes, base: int, offsets: list[int], scope: Decl | None
    ) -> list[Occurrence]:
        """What was read at each offset. A name that the parse dropped is read from the tokens next to it."""
        found = []
        for offset in offsets:
            occurrence = reading.found.get(offset) or self._declared(offset)
            if occurrence is not None and offset in reading.enclosing:
                occurrence = Occurrence(*occurrence[:-1], tuple(reading.enclosing[offset].values()))
            if occurrence is None and (fault := reading.fault_at(offset)):
                occurrence = unread_name(code, base, offset, scope)._replace(fault=fault)
            if occurrence is None:
                around = self.facts.around(offset)
                is_in_class = (
                    around is not None
                    and around.kind in TAGS
                    and around.offset < offset
                    and not (scope and scope.flags & LOCAL)
                )
                occurrence = read_unparsed_name(reading, code, base, offset, around if is_in_class else scope)
            if occurrence is not None:
                found.append(occurrence)
        return found

    def _between_declarations(self, code: bytearray, base: int, offset: int, scope: Decl | None) -> list[Occurrence]:
        return self._collect(Reading(self.facts.path, self.facts.is_c, self.facts), code, base, [offset], scope)

    def _declared(self, offset: int) -> Occurrence | None:
        word = WORD.match(self.data, offset)
        for decl in self.facts.named(to_text(word[0])) if word else ():
            if decl.offset == offset and decl.kind != "using":
                role: Role = "definition" if decl.flags & DEFINITION else "declaration"
                return Occurrence(offset, decl.name, role, decl.parent, declares=decl)
        return None

    def _in_directive(self, word: bytes, start: int, end: int, offsets: list[int]) -> list[Occurrence]:
        code = blank_directive_noise(self.data[start:end])
        in_literals = _words_in_literals(code, 0, len(code))
        words = {
            at: match[0] for at in offsets if (match := WORD.match(code, at - start)) and at - start not in in_literals
        }
        if word in _MACRO_TESTS:
            names = {at: to_text(name) for at, name in words.items() if name != b"defined"}
            return [Occurrence(at, name, "use", None, ("macro", name)) for at, name in names.items()]
        name = WORD.search(code)
        own = name and self._declared(start + name.start())
        if word != b"define" or not name or not own or not own.declares:
            return []
        body = name.end() + (code[name.end() :].find(b")") + 1 if code.startswith(b"(", name.end()) else 0)
        parameters = {each[0]: start + each.start() for each in WORD.finditer(code, name.end(), body)}
        found = [own] if words.pop(own.offset, None) else []
        for at in [at for at, text in words.items() if text in parameters]:
            text = words.pop(at)
            decl = Decl(self.facts.path, to_text(text), "parameter", parameters[text], LOCAL | DEFINITION, own.declares)
            if at == decl.offset:
                found.append(Occurrence(at, decl.name, "definition", None, declares=decl))
            else:
                found.append(Occurrence(at, decl.name, "read", None, plain_name(decl)))
        try:
            return found + self._in_macro_body(code[body:], start + body, list(words), list(parameters))
        except Exception as error:
            return found + _lost_to(error, code, start, list(words), None)

    def _in_macro_body(self, body: bytes, base: int, offsets: list[int], parameters: list[bytes]) -> list[Occurrence]:
        code = bytearray(body)
        for pasted in _PASTED.finditer(body):
            code[pasted.start() : pasted.end()] = b"_" * len(pasted[0])
            offsets = [offset for offset in offsets if not pasted.start() <= offset - base < pasted.end()]
        if not offsets:
            return []
        code = code.replace(b"#", b" ")
        around = self.facts.around(base)
        scope = Decl(self.facts.path, "", "lambda", base, LOCAL, around if around and around.kind not in TAGS else None)
        reading = Reading(self.facts.path, self.facts.is_c, self.facts)
        reading.begin(rewrite(code, base, self._table, offsets, is_body=True), offsets)
        for name in map(to_text, parameters):
            reading.add_local(
                Decl(self.facts.path, name, "parameter", base, LOCAL, scope), 0, len(reading.rewritten.text)
            )
        read_statements(reading, scope)
        return [each._replace(setting="macro") for each in self._collect(reading, code, base, offsets, scope)]


def _lost_to(
    error: Exception, code: bytes | bytearray, base: int, offsets: list[int], scope: Decl | None
) -> list[Occurrence]:
    fault = contain(error)
    return [unread_name(code, base, offset, scope)._replace(fault=fault) for offset in offsets]


def _calls_around(before: bytes) -> Iterator[bytes]:
    """The names of the calls that are still open at the end of some text, innermost first."""
    depth = 0
    for bracket in reversed(list(_PARENTHESIS.finditer(before, before.rfind(b";") + 1))):
        depth += 1 if bracket[0] == b")" else -1
        if depth < 0:
            depth = 0
            if name := _LAST_WORD.search(before, max(0, bracket.start() - 80), bracket.start()):
                yield name[1]


def _words_in_literals(code: bytes | bytearray, first: int, last: int) -> set[int]:
    """The words that are a blanked character literal, a literal's prefix, the digits after a separator, or the name of
    an operand in inline assembly. Only those that start from `first` to `last` are sure to be found."""
    found = set()
    for quote in _QUOTES.finditer(code, max(first - 1, 0), last + _LONGEST_OPERAND):
        at = quote.start()
        found.add(at - 2 if code.endswith(b"u8", 0, at) else at - 1)
        if code[at] != _QUOTE:
            found.add(at + 1)
        elif code[max(0, at - 9) : at].rstrip().endswith(b"]"):
            found.add(code.rfind(b"[", 0, at) + 1)
    return found
