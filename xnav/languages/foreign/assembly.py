"""The symbols of assembly for the GNU and LLVM assemblers on any architecture, NASM, MASM and armasm."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import STATIC, UNTYPED
from xnav.languages.cpp.lexical import to_text
from xnav.languages.foreign.assembly_macros import AssemblyMacros
from xnav.languages.foreign.assembly_syntax import JUMP, REGISTER, STATEMENT, TAKES_ADDRESS, split_noise
from xnav.languages.foreign.file import NAME, Declared, ForeignFile, Mention
from xnav.model import Kind, Role
from xnav.patterns import lazy_pattern

_INCLUDE = lazy_pattern(rb'^[ \t]*+[.%]include[ \t]++"([^"\n]++)"', re.MULTILINE)
# A macro around a label's name, as in `CNAME(f):`, adds the underscore that some platforms want.
_LABEL = lazy_pattern(rb"(?:[A-Za-z_]\w*+\()?(?P<name>[\w.$\\@]++)(?:\\\(\))?\)?[ \t]*+::?[ \t]*+")
_INSTRUCTION = lazy_pattern(rb"(?:(?:lock|rep\w*+|notrack)[ \t]++)?([.%]?\w++)[\w.]*+")
_NAME_FIRST = lazy_pattern(
    rb"(%b)(?:[ \t]*+(=)(?!=)|[ \t]++(equ|proc|function|endp|segment|ends|macro|d[bwdq]|res[bwdq])\b)" % NAME,
    re.IGNORECASE,
)
_FIRST_ARGUMENT = lazy_pattern(rb"[ \t]*+\(?[ \t]*+(%b)(?![.\\(])" % NAME)
_OPERAND = lazy_pattern(rb"(?<![\w.%%\\@:])(?<!\w\$)%b(?![.\\:$]\w)" % NAME)
_UNDERSCORES_NAMES = lazy_pattern(
    rb"\.subsections_via_symbols|\b__TEXT\b|@(?:GOT)?PAGE|\.private_extern|\.model[ \t]++flat"
)

_EXPORTS = frozenset(b"globl global weak public export xdef private_extern".split())
_DESCRIBES = frozenset(b"extern extrn import xref type size hidden protected internal local ent end def func".split())
_ASSIGNS = frozenset(b"set equ equiv define assign".split())
_NAMES_SECTION = frozenset(b"section pushsection segment area".split())
_DATA_SECTIONS = frozenset(b".data .bss .rodata .rdata .sdata .sbss .const .cstring".split())
_DATA_SECTION_NAME = lazy_pattern(rb"data|bss|const", re.IGNORECASE)
_TAKES_NO_SYMBOLS = lazy_pattern(
    rb"\.(?:arch\w*+|cpu|fpu|syntax|option|machine|cfi_\w++|file|loc|intel_syntax|irpc?|req)"
)


class _Label(NamedTuple):
    offset: int
    name: bytes
    statement: tuple[int, int]
    kind: Kind
    """`label` until something shows that it starts a function."""


class Assembly(ForeignFile):
    NAME_PATTERN = re.compile(rb"\b" + NAME)
    INCLUDE_PATTERN = _INCLUDE

    @classmethod
    def implied_names(cls, text: bytes) -> Iterable[bytes]:
        return set(re.findall(rb"\b_(\w++)", text)) if _has_underscores(text) else ()

    @staticmethod
    def spellings(name: str) -> tuple[str, ...]:
        return name, "_" + name

    @staticmethod
    def lexer_name(path: str) -> str:
        return "nasm" if path.lower().endswith("asm") else "gas"

    @cached_property
    def c_text(self) -> bytes:
        return self._parts[1]

    def declarations(self) -> Sequence[Declared]:
        return self._symbols.declarations

    def mention_at(self, offset: int) -> Mention | None:
        return self._symbols.mention_at(offset)

    @cached_property
    def _parts(self) -> tuple[bytes, bytes]:
        return split_noise(self.text)

    @cached_property
    def _symbols(self) -> "_Symbols":
        reader = _Reader(self._parts[0], AssemblyMacros(self.text, self.surroundings))
        return _Symbols(reader, _has_underscores(self.text))


class _Reader:
    """One pass over the statements, which notes what each says about the names in it."""

    def __init__(self, code: bytes, macros: AssemblyMacros) -> None:
        self.code, self._macros = code, macros
        self.labels: list[_Label] = []
        self.uses: dict[int, tuple[bytes, Role]] = {}
        self.macro_uses: dict[int, bytes] = {}
        self.exported: set[bytes] = set()
        self.kinds: dict[bytes, Kind] = {}
        self.ends: dict[bytes, int] = {}
        self._is_in_data = False
        self._sections_before: list[bool] = []
        for statement in STATEMENT.finditer(code):
            self._statement(*statement.span())

    def _statement(self, start: int, end: int) -> None:
        at = start
        while label := _LABEL.match(self.code, at, end):
            if re.fullmatch(NAME, label["name"]):
                self._define(label.start("name"), label["name"], (start, end))
            at = label.end()
        if named := _NAME_FIRST.match(self.code, at, end):
            self._name_first(named, (start, end))
        elif instruction := _INSTRUCTION.match(self.code, at, end):
            self._instruction(instruction, (start, end))
        else:
            self._operands(at, end, "use")

    def _name_first(self, named: re.Match[bytes], statement: tuple[int, int]) -> None:
        """`size = 4`, and the statements of MASM and NASM that start with a name and no colon."""
        name, word = named[1], (named[2] or named[3]).lower()
        if word == b"endp":
            self._end(named.start(), name, statement[1])
        elif word in (b"segment", b"ends"):
            self._is_in_data = word == b"segment" and _DATA_SECTION_NAME.search(name) is not None
        elif word in (b"proc", b"function"):
            self._define(named.start(), name, statement, "function")
            if b"private" not in self.code[named.end() : statement[1]].lower():
                self.exported.add(name)
        elif not REGISTER.fullmatch(name):
            self._define(named.start(), name, statement, "macro" if word in (b"=", b"equ", b"macro") else "variable")
            self._operands(named.end(), statement[1], "use")

    def _instruction(self, instruction: re.Match[bytes], statement: tuple[int, int]) -> None:
        mnemonic, rest, end = instruction[1], instruction.end(), statement[1]
        first = _FIRST_ARGUMENT.match(self.code, rest, end)
        if self._section(mnemonic.lower(), rest, end) or _TAKES_NO_SYMBOLS.fullmatch(mnemonic):
            return
        if self._directive(mnemonic, first, statement, rest):
            return
        if mnemonic in self.exported and not self.code[statement[0] - 1 : statement[0]].strip(b"\n"):
            # In armasm, a label is whatever starts a line.
            self._define(instruction.start(1), mnemonic, statement)
            return
        if not mnemonic.islower() or b"_" in mnemonic or self._macros.is_macro(mnemonic):
            self.macro_uses[instruction.start(1)] = mnemonic
        if first and self._entry_macro(mnemonic, first, statement):
            rest = first.end()
        is_indirect = self.code[rest:end].lstrip().startswith((b"*", b"["))
        if JUMP.fullmatch(mnemonic) and not is_indirect:
            self._operands(rest, end, "call")
        else:
            self._operands(rest, end, "address" if TAKES_ADDRESS.fullmatch(mnemonic) else "use")

    def _section(self, directive: bytes, rest: int, end: int) -> bool:
        """Follow a change of section, if this is one."""
        if directive in (b".popsection", b".previous"):
            self._is_in_data = self._sections_before.pop() if self._sections_before else False
            return True
        if directive.lstrip(b".") in _NAMES_SECTION:
            is_data = _DATA_SECTION_NAME.search(self.code, rest, end) is not None
        elif directive in _DATA_SECTIONS or directive in (b".text", b".code"):
            is_data = directive in _DATA_SECTIONS
        else:
            return False
        self._sections_before.append(self._is_in_data)
        self._is_in_data = is_data
        return True

    def _directive(self, mnemonic: bytes, first: re.Match[bytes] | None, statement: tuple[int, int], rest: int) -> bool:
        """Take a directive that declares or defines names, if this is one."""
        word, end = mnemonic.lstrip(b".%").lower(), statement[1]
        is_marked = mnemonic.startswith((b".", b"%"))
        if word in _EXPORTS or word in _DESCRIBES:
            if self.code.startswith(b"(", rest) or not (
                is_marked or word in _EXPORTS or word.startswith((b"ext", b"imp"))
            ):
                return False
            self._describe(word, rest, end)
        elif not is_marked:
            return False
        elif first is None:
            return word == b"macro"
        elif word == b"macro":
            self._define(first.start(1), first[1], statement, "macro")
        elif word in (b"comm", b"lcomm"):
            self._define(first.start(1), first[1], statement, "variable")
            self.exported.update([first[1]] if word == b"comm" else [])
        elif word in _ASSIGNS:
            # With no comma, `.set` chooses one of the assembler's modes.
            if mnemonic.startswith(b"%") or b"," in self.code[first.end() : end]:
                self._define(first.start(1), first[1], statement, "macro")
                self._operands(first.end(), end, "use")
        else:
            return False
        return True

    def _describe(self, directive: bytes, rest: int, end: int) -> None:
        operands = [each for each in _OPERAND.finditer(self.code, rest, end) if not each[0].startswith(b"STT_")]
        for operand in operands:
            name = operand[0]
            if self.code.startswith(b"(", operand.end()):
                self.macro_uses[operand.start()] = name
                continue
            self.uses[operand.start()] = name, "declaration"
            if directive in _EXPORTS:
                self.exported.add(name)
            elif directive in (b"size", b"end"):
                self.ends[name] = end
            elif directive in (b"type", b"ent"):
                self.kinds.setdefault(name, "variable" if b"object" in self.code[rest:end].lower() else "function")

    def _entry_macro(self, mnemonic: bytes, first: re.Match[bytes], statement: tuple[int, int]) -> bool:
        """Take a macro that starts or ends the symbol that is its first argument, if this is one."""
        other_arguments = self.code[first.end() : statement[1]].strip().removesuffix(b")")
        effect = self._macros.effect(mnemonic, other_arguments if other_arguments.startswith(b",") else b"")
        if effect.defines:
            is_data = effect.is_data or self._is_in_data
            self._define(first.start(1), first[1], statement, "variable" if is_data else "function")
            self.exported.update([first[1]] if effect.exports else [])
        elif effect.ends:
            self._end(first.start(1), first[1], statement[1])
        return effect.defines or effect.ends

    def _define(self, offset: int, name: bytes, statement: tuple[int, int], kind: Kind | None = None) -> None:
        self.labels.append(_Label(offset, name, statement, kind or ("variable" if self._is_in_data else "label")))

    def _end(self, offset: int, name: bytes, end: int) -> None:
        self.uses[offset] = name, "declaration"
        self.ends[name] = end

    def _operands(self, start: int, end: int, role: Role) -> None:
        for operand in _OPERAND.finditer(self.code, start, end):
            self.uses[operand.start()] = operand[0], role


class _Symbols:
    """Tells the labels that are symbols from those that only their own function jumps to."""

    def __init__(self, reader: _Reader, has_underscores: bool) -> None:
        self._reader, self._has_underscores = reader, has_underscores
        self._uses_of: dict[bytes, list[int]] = defaultdict(list)
        for offset, (name, _) in reader.uses.items():
            self._uses_of[name].append(offset)
        labels = [label._replace(kind=self._stated_kind(label)) for label in reader.labels]
        starts = [label.statement[0] for label in labels if label.kind in ("function", "variable")]
        labels = [label._replace(kind="function") if self._is_shared(label, starts) else label for label in labels]
        self._local_labels = {label.name: label.offset for label in labels if label.kind == "label"}
        self._label_at = {label.offset: label.name for label in labels if label.kind == "label"}
        self._defined = {label.name for label in labels}
        symbols = [label for label in labels if label.kind != "label"]
        starts = [label.statement[0] for label in symbols if label.kind != "macro"]
        self.declarations = [self._declared(label, starts) for label in symbols]

    def mention_at(self, offset: int) -> Mention | None:
        reader = self._reader
        if offset in self._label_at:
            return Mention(to_text(self._label_at[offset]), "definition", label=offset)
        if offset in reader.macro_uses:
            return Mention(to_text(reader.macro_uses[offset]), lookup="macro")
        if offset not in reader.uses:
            return None
        name, role = reader.uses[offset]
        if name in self._local_labels:
            return Mention(to_text(name), label=self._local_labels[name])
        if name not in self._defined and REGISTER.fullmatch(name):
            return None
        return Mention(self._name_in_c(name), role)

    def _stated_kind(self, label: _Label) -> Kind:
        """An assigned name is a constant, and so like a macro, unless the linker sees it."""
        is_exported = label.name in self._reader.exported
        if label.kind == "macro" and not is_exported:
            return "macro"
        if label.name in self._reader.kinds:
            return self._reader.kinds[label.name]
        return "function" if is_exported and label.kind in ("label", "macro") else label.kind

    def _is_shared(self, label: _Label, starts: list[int]) -> bool:
        """Whether a label stands before any symbol, or is used outside the one that holds it."""
        if label.kind != "label":
            return False
        holder = bisect_right(starts, label.offset)
        return not holder or any(bisect_right(starts, use) != holder for use in self._uses_of.get(label.name, ()))

    def _declared(self, label: _Label, starts: list[int]) -> Declared:
        start, end = label.statement
        if label.kind == "macro":
            return Declared(label.offset, to_text(label.name), "macro", start, end)
        following = bisect_right(starts, start)
        limit = starts[following] if following < len(starts) else len(self._reader.code)
        stated_end = self._reader.ends.get(label.name, 0)
        end = stated_end if end <= stated_end <= limit else start + len(self._reader.code[start:limit].rstrip())
        flags = UNTYPED if label.name in self._reader.exported else UNTYPED | STATIC
        return Declared(label.offset, self._name_in_c(label.name), label.kind, start, end, flags)

    def _name_in_c(self, name: bytes) -> str:
        return to_text(name.removeprefix(b"_") if self._has_underscores else name)


def _has_underscores(text: bytes) -> bool:
    """Whether the file is for a platform whose compilers put `_` before each name: macOS, or 32-bit Windows."""
    return _UNDERSCORES_NAMES.search(text) is not None and not re.search(rb"(?m)^[ \t]*+\.globa?l[ \t]++[A-Za-z]", text)
