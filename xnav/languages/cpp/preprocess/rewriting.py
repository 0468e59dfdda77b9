"""Making code fit to parse: expanding the macros that shape it, and cutting the bodies that nobody asked about."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from xnav.languages.cpp.lexical import TOKEN, WORD_BYTES, chosen_words, closing, to_text, word_offsets
from xnav.languages.cpp.preprocess.expansion import Token, split_arguments
from xnav.languages.cpp.preprocess.fragments import Fragments
from xnav.languages.cpp.preprocess.macro_definitions import KEYWORDS, Macro, is_word
from xnav.languages.cpp.preprocess.macros import MacroTable
from xnav.languages.cpp.preprocess.partial_expansion import (
    CLEANUP,
    DECLARATION_BUDGET,
    NOT_EXPRESSIONS,
    TOKEN_BUDGET,
    Attribute,
    ImplicitName,
    Use,
    expand,
    made_name,
    reveals_wanted,
)
from xnav.languages.cpp.preprocess.rewritten import Rewritten
from xnav.languages.cpp.preprocess.slicing import needed_spans
from xnav.model import XnavError
from xnav.patterns import lazy_pattern

MAX_NESTING = 100
"""Namespaces and classes inside one another. The C++ standard asks compilers for 256; real trees stay under 10."""


def rewrite(
    code: bytearray,
    base: int,
    table: MacroTable,
    wanted: Sequence[int] = (),
    fragments: Fragments | None = None,
    is_body: bool = False,
) -> Rewritten:
    """Rewrite declarations that start at `base` in the file. Only bodies that hold a `wanted` offset are kept."""
    out = Rewritten()
    rewriter = _Rewriter(bytes(code), base, table, out, wanted)
    if is_body:
        rewriter.statements(0, len(code))
    else:
        rewriter.declarations(fragments)
    return out


def opens_scope(head: bytes | bytearray) -> bool:
    """Whether a `{` after this text opens declarations, and not a function's body or an initialiser."""
    head = head.rstrip()
    return bool(head) and head[-1] not in b")=" and bool(_SCOPE_WORD.search(head)) and not _FUNCTION_TAIL.search(head)


def _would_fuse(left: int, right: int) -> bool:
    return (left in _BEFORE_WORDS and right in WORD_BYTES) or (left in _OPERATORS and right in _OPERATORS)


_LONG_BLANK, _BLANKS_KEPT = b" " * 40, 12
_NO_BLANK = lazy_pattern(rb"[^ ]")
_OPERATORS = frozenset(b"+-*/%&|^<>=!:.")
_BEFORE_WORDS = WORD_BYTES.union(b'"')
_SCOPE_WORD = lazy_pattern(rb'\b(?:class|struct|union|enum|namespace)\b|\bextern\s*"[^"]*"\Z')
_FUNCTION_TAIL = lazy_pattern(rb"\)(?>\s|const|noexcept|override|final|try|&)*+(?:\Z|->|:(?!:)|requires)")
_TYPE_HEAD = lazy_pattern(rb"\b(?:class|struct|union|enum)\b")
_CLASS_HEAD = lazy_pattern(rb"\b(?:class|struct|union)\s[\w \t]*+\Z")
_LEADING_CALL = lazy_pattern(rb"(?<![^\n;{}:])(?<!::)[ \t]*+(?:static\s++)?([A-Za-z_]\w*+)\s*+\(")
_LIKE_A_USE = lazy_pattern(rb'\((?:(?<![a-z]\()|\s*+["\d])')
_NO_RESULT_TYPE = lazy_pattern(rb"(?s)(?:.*(?:[{}]|(?:public|protected|private)\s*+:))?\s*+(?:static\s++)?")
_LITERAL = lazy_pattern(rb'\s*+["\d]')
_PARAMETER = lazy_pattern(rb"[A-Za-z_][\w :<>]*[\w>] (?:[*&]+ )*[A-Za-z_]\w*|\w (?:[*&]+ )*[A-Za-z_]\w*")
_BRACE = lazy_pattern(rb"[{}]")
_TELLING_ATTRIBUTE = lazy_pattern(rb"weak|alias|cleanup")
_OPENING = lazy_pattern(rb"\s*+\(")
_QUALIFIES = lazy_pattern(rb"\s*+::")
_DEREFERENCED = lazy_pattern(rb"[\s)]*+(?:->|\.|\[)")
_GAP = lazy_pattern(
    rb"(?:\.|->)(?=[A-Za-z_]\w*+<[\w\s:,*&<>+-]{1,100}>\()|\.(?:(?<=[{,]\.)|(?<=\s\.))([A-Za-z_]\w*+)(?=\{)"
)
_DEDUCED = lazy_pattern(rb"\bauto\b[\s\w*&]*=\s*\Z")
_PARAMETERS = lazy_pattern(rb"\s*+\(\s*(?:void\s*\)|\)|\w+[\s*&]+[\w*])")
_REFERENCE_FIRST = lazy_pattern(rb"\s*+\([\w\s:<>]++&[\w\s&]*+[,)]")
_ENDS_DECLARATOR = lazy_pattern(rb"\s*+[{;]")
_ENDS_VALUE = lazy_pattern(rb"\s*+[,;)=}]")


class _Rewriter:
    def __init__(
        self, code: bytes, base: int, table: MacroTable, out: Rewritten, wanted: Sequence[int], place: int | None = None
    ) -> None:
        self.code, self.base, self.table, self.out = code, base, table, out
        self.place = place
        """For a fragment, where its includer's macros are looked up."""
        self.wanted, self.asked = wanted, frozenset(wanted)
        self.in_body = self.unclosed = False

    def declarations(self, fragments: Fragments | None) -> None:
        code, out = self.code, self.out
        at = head_start = 0
        in_type: list[bool] = []
        while at < len(code):
            match = _BRACE.search(code, at)
            brace = match.start() if match else len(code)
            while fragments and (include := fragments.next_before(brace)):
                if include.start >= at and (in_type or fragments.is_list_of_own_macro(include)):
                    at = self.copy(at, include.start)
                    self._inline(fragments, include.start, include.end)
            if match and match[0] == b"{":
                at = self._unknown_head(at, brace, head_start)
            at = self.copy(at, brace)
            if at > brace or not match:
                continue
            head = out.text[max(head_start, out.text.rfind(b";", head_start) + 1) :]
            if match[0] == b"}" or opens_scope(head):
                if match[0] == b"}":
                    del in_type[-1:]
                else:
                    in_type.append(bool(_TYPE_HEAD.search(head)))
                    if len(in_type) > MAX_NESTING and not self.unclosed and closing(code, brace) >= 0:
                        raise XnavError(f"scopes nest more than {MAX_NESTING} deep")
                    self.unclosed |= len(in_type) > MAX_NESTING
                at = brace + 1
                out.append(match[0], self.base + brace)
            else:
                at = self._body(brace)
            head_start = len(out.text)

    def _unknown_head(self, at: int, brace: int, head_start: int) -> int:
        """Where only an unknown macro stands before a body, make a function that is named by the words of its use."""
        code, out = self.code, self.out
        first = max(at, code.rfind(b";", at, brace) + 1)
        for call in _LEADING_CALL.finditer(code, first, brace) if _LIKE_A_USE.search(code, first, brace) else ():
            start, end = call.start(1), closing(code, call.end() - 1)
            if not 0 < end <= brace or code[end:brace].strip() or not self._is_unknown_macro(call):
                continue
            at = self.copy(at, start)
            if at > start or not _NO_RESULT_TYPE.fullmatch(out.text, max(head_start, out.text.rfind(b";") + 1)):
                break
            anchor = ~(self.base + start)
            arguments = split_arguments(self._tokens(call.end(), end - 1))
            declared = [each for each in arguments if _PARAMETER.fullmatch(b" ".join(word for word, _ in each))]
            words = [(call[1], anchor), *(token for each in arguments if each not in declared for token in each)]
            head = [b"void", made_name([*words, *[(b"body", anchor)] * (len(words) == 1)], self.table.data), b"("]
            parameters = [token for each in declared for token in [(b",", anchor), *each]][1:]
            made = [*((word, anchor) for word in head), *parameters, (b")", anchor)]
            self._write(made, self.base + start, self.base + end)
            out.guessed.update(offset for _, offset in words)
            return end
        return at

    def _is_unknown_macro(self, call: re.Match[bytes]) -> bool:
        """A name in capitals may be a constructor's, and any other a function's that returns C's implicit `int`."""
        name, table = call[1], self.table
        if name in KEYWORDS or not (name.isupper() or _LITERAL.match(self.code, call.end())):
            return False
        if table.may_define(name) and table.find(name, self.base + call.start(1)):
            return False
        return not any(
            _CLASS_HEAD.search(table.data, max(0, at - 100), at) for at in word_offsets(table.data, name)[:9]
        )

    def copy(self, at: int, end: int) -> int:
        """Copy code, expanding macros. Returns where it stopped: past `end` if a macro's arguments go on."""
        for name, start in chosen_words(self.code, at, end, self.table.may_define):
            if start >= at:
                at = self._expand(name, start, at)
        self._copy_plain(at, end)
        return max(at, end)

    def _copy_plain(self, at: int, end: int) -> None:
        # The grammar takes `a.f<2>(x)` for two comparisons, and cannot read the designator `.a{1}`.
        may_need = self.code.find(b">(", at, end) >= 0 or self.code.find(b"{.", at, end) >= 0
        for gap in _GAP.finditer(self.code, at, end) if may_need else ():
            self.out.append(self.code[at : gap.end()], self.base + at)
            self.out.append(b"=" if gap[1] else b"template ", ~(self.base + gap.end()))
            at = gap.end()
        # Blanked comments are half of most headers, and the parser would read them a byte at a time.
        while (blank := self.code.find(_LONG_BLANK, at, end)) >= 0:
            self.out.append(self.code[at : blank + _BLANKS_KEPT], self.base + at)
            at = match.start() if (match := _NO_BLANK.search(self.code, blank, end)) else end
        piece = self.code[at:end]
        self.out.append(piece[:1] if piece.isspace() else piece, self.base + at)

    def statements(self, start: int, end: int) -> int:
        self.in_body = True
        end = self.copy(start, end)
        self.in_body = False
        return end

    def _body(self, brace: int) -> int:
        end = -1 if self.unclosed else closing(self.code, brace)
        if end < 0:
            # Braces that a macro hides, or a file cut short: go by layout. Remembering this keeps the cost linear.
            self.unclosed = True
            end = self.code.find(b"\n}", brace) + 2
            end = end if end > 1 else len(self.code)
        if self.wanted and self._is_wanted(brace, end):
            at = brace
            places = [offset - self.base for offset in self.wanted if brace <= offset - self.base < end]
            for first, last in needed_spans(self.code, brace, end, places, self._may_declare):
                at = self.statements(max(at, first), last)
            return max(at, end)
        self.out.append(b"{", self.base + brace)
        self.out.append(b"}", self.base + end - 1)
        return end

    def _inline(self, fragments: Fragments, start: int, end: int) -> None:
        made_from = len(self.out.text)
        for code, base in fragments.read(start, end):
            _Rewriter(code, base, self.table, self.out, (), start).copy(0, len(code))
        self.out.note_use(made_from, start, end)

    def _expand(self, name: bytes, start: int, copied: int) -> int:
        end = after_name = start + len(name)
        place = self.base + start if self.place is None else self.place
        macro = self.table.find(name, place)
        if macro is None:
            return copied
        if macro.parameters is not None:
            end = self._arguments_end(end)
        before = self.code[max(0, start - 60) : start].rstrip()
        if end < 0 or self._is_no_use(macro, name, after_name, end, before):
            return copied
        is_typed = bool(_DEREFERENCED.match(self.code, end) or (before.endswith(b"=") and _DEDUCED.search(before)))
        if not (
            is_typed
            or (macro.alias_of and (_QUALIFIES.match(self.code, end) or before.endswith(b"namespace")))
            or (macro.alias_of and not self.in_body and self._names_function(macro, name, after_name))
            or self.place is not None
            or (end > after_name and not self.in_body and before[-1:] in b";}")  # No declaration starts with a call.
            or self.table.is_structural(macro, place)
            or NOT_EXPRESSIONS.search(self.code, after_name, end)
            or (self.wanted and self._reveals_wanted(macro, place, after_name, end))
        ):
            return copied

        def following_arguments() -> list[Token]:
            nonlocal end
            start, end = end, max(end, self._arguments_end(end))
            return self._tokens(start, end)

        keeps_bodies = self.in_body or self._is_wanted(start, end)
        expanded: list[Token] | None = []
        if macro.body or _TELLING_ATTRIBUTE.search(self.code, after_name, end):
            budget = TOKEN_BUDGET if self.in_body else DECLARATION_BUDGET
            use = Use(self._tokens(start, end), place, following_arguments, is_typed, keeps_bodies, self.asked, budget)
            expanded = expand(self.table, use, self.out)
        if expanded is None:
            return copied
        self._copy_plain(copied, start)
        self._write(expanded, self.base + start, self.base + end)
        return end

    def _write(self, tokens: list[Token], start: int, end: int) -> None:
        """Write what the use between two offsets of the file expands to."""
        out, anchor = self.out, ~start
        made_from = len(out.text)
        last = b"_"
        for spelling, origin in [*tokens, (b" ", anchor)]:
            if type(spelling) is Attribute:
                if spelling.startswith(CLEANUP):
                    out.cleanups[origin] = to_text(spelling.removeprefix(CLEANUP))
                else:
                    out.attributes.append((len(out.text), spelling))
                continue
            if _would_fuse(last[-1], spelling[0]) or last == b"_":
                out.append(b" ", anchor)
            if type(spelling) is ImplicitName:
                out.implicit_names[len(out.text)] = ~origin
            out.append(spelling, origin)
            last = spelling
        out.note_use(made_from, start, end)

    def _reveals_wanted(self, macro: Macro, place: int, after_name: int, end: int) -> bool:
        """Whether expanding a macro that reads as a name or a call would say more about a wanted name."""
        if macro.parameters is None:
            end = self._arguments_end(end) if macro.alias_of else -1
        if end < 0 or not self._is_wanted(after_name, end):
            return False
        return reveals_wanted(self.table, macro, place, self._tokens(after_name, end)[1:-1], self.asked)

    def _names_function(self, macro: Macro, name: bytes, after_name: int) -> bool:
        """Whether a macro stands for the name of a C++ function, as in `void SAVE_NAME(Archive &archive)`."""
        return name.isupper() and macro.alias_of.islower() and bool(_REFERENCE_FIRST.match(self.code, after_name))

    def _is_no_use(self, macro: Macro, name: bytes, after_name: int, end: int, before: bytes) -> bool:
        """Whether a name only shares its spelling with a macro, of another configuration or folder."""
        code = self.code
        if macro.parameters is None:
            if before.endswith((b"::", b".", b"->")) and not is_word((macro.body or (b"",))[0]):
                return True
            if macro.body[:1] == (b".",) and b"=" in macro.body and (before[-1:].isalnum() or before[-1:] == b"*"):
                return True  # designators follow no type
            is_value = before[-1:] in b".:{,(=&|+-<~!" and _ENDS_VALUE.match(code, end)
            return bool(not macro.body and is_value) or (code.startswith(b"[", end) and not macro.is_expression)
        return bool(
            not name.isupper()
            and (before[-1:].isalnum() or before[-1:] == b"*")
            and _PARAMETERS.match(code, after_name)
            and _ENDS_DECLARATOR.match(code, end)
            and not before.endswith((b"return", b"else"))
        )

    def _may_declare(self, name: bytes) -> bool:
        macro = self.table.find(name, self.base) if self.table.may_define(name) else None
        return name in self.table.defines or (macro is not None and self.table.is_structural(macro, self.base))

    def _is_wanted(self, start: int, end: int) -> bool:
        return bisect_left(self.wanted, self.base + start) < bisect_left(self.wanted, self.base + end)

    def _arguments_end(self, at: int) -> int:
        opening = _OPENING.match(self.code, at)
        return closing(self.code, opening.end() - 1) if opening else -1

    def _tokens(self, start: int, end: int) -> list[Token]:
        base = self.base
        return [(token[0], base + token.start()) for token in TOKEN.finditer(self.code, start, end)]
