"""Reading a type as it is written: specifiers, attributes, declarators, and the constants within them."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from xnav.languages.directives.conditions import integer_value
from xnav.languages.directives.macro_values import KnownMacros
from xnav.queries.layouts.abi import ARITHMETIC_WORDS, Abi
from xnav.queries.layouts.cursor import Cursor
from xnav.queries.layouts.preprocessed import Preprocessed
from xnav.queries.layouts.scopes import Entry, Scope
from xnav.queries.layouts.shapes import NO_DOUBTS, Doubts, Shape, Unknown

_QUALIFIERS = frozenset(
    """const volatile restrict __restrict __restrict__ __const __const__ __volatile__ __extension__ _Nonnull _Nullable
    _Null_unspecified __cdecl __stdcall __fastcall""".split()  # noqa: SIM905
)
_STORAGE = _QUALIFIERS | frozenset(
    """typedef static extern inline __inline __inline__ __forceinline register _Noreturn _Thread_local __thread
    thread_local constexpr""".split()  # noqa: SIM905
)
_CPP_STORAGE = _STORAGE | {"virtual", "explicit", "mutable", "typename", "consteval", "constinit"}
GNU_ATTRIBUTES = ("__attribute__", "__attribute")
_ATTRIBUTES = (*GNU_ATTRIBUTES, "__declspec", "alignas", "_Alignas", "__asm__", "__asm", "asm")
_UNKNOWN_ATTRIBUTE = r"mode|\w*vector_\w+|ms_struct|randomize_layout|no_unique_address|copy|[A-Z]\w*"
_MEASURES = ("sizeof", "alignof", "_Alignof", "__alignof__", "__alignof")


@dataclass
class Attributes:
    is_packed: bool = False
    align: int = 0
    why: str = ""
    """Why their effect is not known."""
    doubts: Doubts = NO_DOUBTS


@dataclass
class Specifiers:
    type: Entry | None = None
    words: set[str] = field(default_factory=set)
    attributes: Attributes = field(default_factory=Attributes)


class Declarator(NamedTuple):
    name: int | None
    """Its position."""
    steps: list[tuple[str, int]]
    """From the specifiers' type to the name's: `*`, `&`, `::*`, `(` or `[`, each with its position."""


class TypeReader(Cursor, ABC):
    def __init__(self, unit: Preprocessed, abi: Abi) -> None:
        super().__init__(unit, abi.is_cpp)
        self.abi = abi
        self.scope = Scope()
        self._storage = _CPP_STORAGE if abi.is_cpp else _STORAGE
        self.tag_words = ("struct", "union", "enum", "class") if abi.is_cpp else ("struct", "union", "enum")

    @abstractmethod
    def tag(self, specifiers: Specifiers) -> Entry:
        """Read what starts with `struct`, `union`, `class` or `enum`."""

    def specifiers(self, class_name: str = "") -> Specifiers:
        found, arithmetic = Specifiers(), list[str]()
        while True:
            self.attributes(found.attributes)
            word, is_untyped = self.peek(), found.type is None and not arithmetic
            if word in self._storage or (word == "_Atomic" and self.peek(1) != "("):
                found.words.add(self.take())
            elif word in ARITHMETIC_WORDS and found.type is None:
                arithmetic.append(self.take())
            elif not is_untyped or (word == class_name and self.peek(1) == "(" and self.peek(2) != "*"):
                break
            elif word in self.tag_words:
                found.type = self.tag(found)
            elif word in ("_Atomic", "typeof", "__typeof__", "__typeof", "decltype"):
                found.words.add(self.take())
                found.type = Entry(self._operand())
            elif self.accept("auto"):
                found.type = Entry(Shape(why="a type that is deduced is not known"))
            elif self.is_name() or word == "::":
                found.type = self.type_name()
            else:
                break
        if arithmetic:
            found.type = Entry(self.abi.arithmetic(arithmetic))
        if "_Atomic" in found.words and found.type and found.type.shape.size != found.type.shape.align:
            found.type = Entry(Shape(why="compilers differ on this _Atomic type"))
        return found

    def type_name(self) -> Entry:
        entry, spelled = self.name()
        if entry and entry.is_type:
            return entry
        fixed = self.abi.fixed_type(spelled.removeprefix("::").removeprefix("std::"))
        return Entry(fixed or Shape(why=f"the type {spelled} is not known"))

    def name(self, is_tag: bool = False) -> tuple[Entry | None, str]:
        """Read a name with its qualifiers, and look it up."""
        start = self.at
        scope = self.scope.outermost if self.accept("::") else None
        is_first = scope is None
        while True:
            self.at += self.abi.is_cpp and self.peek() == "template"
            if not self.is_name():
                raise self.unreadable()
            word = self.take()
            is_tag_here = is_tag and self.peek() != "::"
            entry = scope.member(word, is_tag_here) if scope else None
            entry = self.scope.find(word, is_tag_here) if is_first else entry
            if entry and not self.abi.is_cpp and not is_tag and entry is self.scope.find(word, is_tag=True):
                entry = None
            if self.peek() == "<" and self.abi.is_cpp and (entry is None or entry.is_type):
                self.skip_angles()
                entry = Entry(Shape(why=f"{''.join(self.words[start : self.at]).partition('<')[0]} is a template"))
            if self.peek() != "::" or self.peek(1) in ("*", "~", "operator"):
                return entry, "".join(self.words[start : self.at])
            self.at += 1
            scope, is_first = entry.scope if entry else None, False

    def attributes(self, found: Attributes, introducers: tuple[str, ...] = (*_ATTRIBUTES, "[")) -> None:
        while (word := self.peek()) in introducers and self.peek(1) == ("[" if word == "[" else "("):
            self.at += word != "["
            if word.lower().endswith("alignas"):
                self._alignment(found)
            elif "asm" in word:
                self.step()
            else:
                with self.inside() as end:
                    self.at += word != "__declspec"
                    while self.at < end:
                        self._attribute(found)

    def _attribute(self, found: Attributes) -> None:
        name = self.take().strip("_")
        if name in ("aligned", "align"):
            self._alignment(found)
            return
        found.is_packed |= name == "packed"
        if re.fullmatch(_UNKNOWN_ATTRIBUTE, name):
            found.why = f"the effect of the attribute {name} is not known"
        if self.peek() == "(":
            self.step()

    def _alignment(self, found: Attributes) -> None:
        try:
            align = self.abi.largest_alignment
            if self.peek() == "(":
                with self.inside() as end:
                    if self._starts_type():
                        shape = self.type_id()
                        align, doubts = _known(shape.align, shape), shape.doubts
                    else:
                        align, doubts = self.constant(end)
                found.doubts |= doubts
            if align is None or align < 0 or align & (align - 1):
                raise Unknown("the alignment that is asked for is not known")
            found.align = max(found.align, align)
        except Unknown as unknown:
            found.why = str(unknown)

    def declarator(self, attributes: Attributes) -> Declarator:
        steps, inner = list[tuple[str, int]](), Declarator(None, [])
        while True:
            within = Attributes()
            self.attributes(within if steps else attributes)
            if within.align or within.is_packed or within.why:
                attributes.why = "the effect of an attribute of a pointer is not known"
            if self.accept("*", "^", "&", "&&"):
                steps.append(("&" if "&" in self.peek(-1) else "*", self.at))
            elif self._accept_pointer_to_member():
                steps.append(("::*", self.at))
            elif not self.accept(*_QUALIFIERS, "_Atomic"):
                break
        if self.is_name():
            inner = Declarator(self.at, [])
            self.at += 1
        elif self.peek() == "(" and (self.peek(1) in ("*", "^", "&", "(", *_QUALIFIERS) or self.is_name(1)):
            with self.inside() as end:
                inner = self.declarator(attributes)
                if self.at != end:
                    raise self.unreadable()
        suffixes = []
        while True:
            self.attributes(attributes)
            if self.peek() in ("(", "["):
                suffixes.append((self.peek(), self.at))
                self.step()
            elif not suffixes or not self.accept("const", "volatile", "&", "&&", "noexcept", "throw"):
                return Declarator(inner.name, steps + suffixes[::-1] + inner.steps)
            elif self.peek() == "(":
                self.step()

    def _accept_pointer_to_member(self) -> bool:
        ahead = 0
        while self.is_name(ahead) and self.peek(ahead + 1) == "::":
            ahead += 2
        is_there = ahead > 0 and self.peek(ahead) == "*"
        self.at += (ahead + 1) * is_there
        return is_there

    def derived(self, shape: Shape, declarator: Declarator) -> Shape:
        pointer = self.abi.pointer
        for step, position in declarator.steps:
            if step == "[":
                shape = self._array(shape, position)
            elif step == "(":
                shape = Shape(why="a function has no size", sort="function")
            elif step != "::*":
                shape = pointer if step == "*" else pointer._replace(sort="reference", is_pod=False)
            elif self.abi.is_microsoft:
                shape = Shape(why="Microsoft's size of a pointer to a member is not known")
            else:
                shape = pointer._replace(size=pointer.size and pointer.size * (1 + (shape.sort == "function")))
        return shape

    def _array(self, element: Shape, position: int) -> Shape:
        array = element._replace(sort="", fields=(), element=element, is_dynamic=False)
        resume, self.at = self.at, position
        try:
            with self.inside() as end:
                count, doubts = (0, NO_DOUBTS) if self.at == end else self.constant(end)
            if count < 0:
                raise Unknown("an array's size is negative")
            size = None if element.size is None else element.size * count
            return array._replace(size=size, sort="" if count else "flexible").resting_on(doubts)
        except Unknown as unknown:
            return array._replace(size=None, why=element.why or str(unknown))
        finally:
            self.at = resume

    def type_id(self) -> Shape:
        specifiers = self.specifiers()
        declarator, attributes = self.declarator(specifiers.attributes), specifiers.attributes
        if specifiers.type is None or declarator.name is not None or attributes.align or attributes.why:
            raise self.unreadable()
        return self.derived(specifiers.type.shape, declarator)

    def _starts_type(self) -> bool:
        word, start = self.peek(), self.at
        if not (self.is_name() or word == "::") or word in ARITHMETIC_WORDS or word in _QUALIFIERS:
            return word in ARITHMETIC_WORDS or word in _QUALIFIERS or word in self.tag_words
        entry, spelled = self.name()
        self.at = start
        return entry.is_type if entry else self.abi.fixed_type(spelled.removeprefix("std::")) is not None

    def _operand(self) -> Shape:
        """The type in brackets after `sizeof` or its like, or the type of a variable or a plain string there."""
        with self.inside() as end:
            start, shape = self.at, None
            if self._starts_type():
                shape = self.type_id()
            elif re.fullmatch(r'"[ !#-\[\]-~]*"', self.peek()):
                shape = Shape(len(self.take()) - 1, 1)
            elif self.is_name() and (entry := self.name()[0]) and entry.shape.sort != "flexible":
                shape = entry.shape
            if shape is None or self.at != end or shape.sort == "reference":
                return Shape(why=f"the type of {''.join(self.words[start:end])} is not known")
            return shape

    def constant(self, end: int) -> tuple[int, Doubts]:
        """Read up to a position. Names, casts and measures become numbers, and the evaluator of `#if` does the rest."""
        start, parts, doubts = self.at, [], self.doubts(self.at, end)
        while self.at < end:
            number, more = self._term(end)
            parts.append(self.take() if number is None else number)
            doubts |= more
        text = " ".join(parts)
        if self.abi.arithmetic(["long"]).size == 4:
            text = re.sub(r"(?i)(?<=[\da-fu])l(?=u?\b)", "", text)
        value = integer_value(text, KnownMacros(lambda _: None))
        # The evaluator's numbers are wider than an `unsigned`, which shows when one wraps and is then scaled down.
        may_wrap = re.search(r"(?i)\b(?:\d\w*u|0x[89a-f]\w{7})\b", text) and re.search(r"[~-].*(?:>|/|%)", text)
        # The sign of a wide cast or constant is not kept, and an `unsigned` may have only 16 bits.
        if value is None or may_wrap or (value < 0 and "LL" in text) or (value >= 1 << 31 and self.abi.int.size == 2):
            raise Unknown(f"the value of {' '.join(self.words[start:end])} is not known")
        return value, doubts

    def _term(self, end: int) -> tuple[str | None, Doubts]:
        """What is next as a number, unless it is a token that the evaluator knows."""
        word = self.peek()
        if word in _MEASURES:
            self.at += 1
            shape = self._operand()
            if word.startswith("__") and shape.align != shape.size and self.abi.platform.processor == "x86":
                raise Unknown(f"compilers differ on {word}")
            return f"{_known(shape.size if word == 'sizeof' else shape.align, shape)}UL", shape.doubts
        if word == "__builtin_offsetof":
            self.at += 1
            with self.inside() as close:
                shape, name = self.type_id(), self.words[self.at + 1 : close]
            bit = next((each.start for each in shape.fields if [each.name] == name), None)
            return f"{_known(bit, shape) // 8}UL", shape.doubts
        if cast := self._cast():
            shape, start = cast, self.at
            while self.accept("-", "+", "~", "!", *_MEASURES):
                continue
            self.name() if self.is_name() else self.step()
            operand_end, self.at = min(self.at, end), start
            value, doubts = self.constant(operand_end)
            value = self.converted(value, shape, self.words[start - 3 : start] == ["(", "int", ")"])
            return _literal(value, shape), doubts
        if not self.is_name() and word != "::":
            return None, NO_DOUBTS
        entry, spelled = self.name()
        if entry is None or entry.value is None:
            raise Unknown(f"the value of {spelled} is not known")
        return _literal(entry.value, entry.shape), entry.shape.doubts

    def _cast(self) -> Shape | None:
        start = self.at
        opener, closer = ("<", ">") if self.accept("static_cast") else ("(", ")")
        if self.accept(opener) and self._starts_type():
            shape = self.type_id()
            self.expect(closer)
            return shape
        self.at = start
        return None

    def converted(self, value: int, shape: Shape, is_signed: bool) -> int:
        """A value that is the same as an integer of some type, whether or not that has a sign."""
        limit = 1 << (8 * _known(shape.size, shape) - 1) if shape.sort == "integer" else 0
        if not -limit * is_signed <= value < limit:
            raise Unknown(shape.why or f"what a conversion makes of {value} is not known")
        return value


def _literal(value: int, shape: Shape) -> str:
    return f"({value}{'LL' * (shape.size == 8)})"


def _known(number: int | None, shape: Shape) -> int:
    if number is None:
        raise Unknown(shape.why or "the offset of a member is not known")
    return number
