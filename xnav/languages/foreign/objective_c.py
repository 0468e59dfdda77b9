"""The C in Objective-C and Objective-C++: each construct that they add is rewritten as C of the same length."""

import re
from functools import cached_property
from typing import NamedTuple

from xnav.languages.cpp.lexical import blank_noise, closing, to_text
from xnav.languages.foreign.file import NAME, ForeignFile, Mention, StandIn, overwrite
from xnav.languages.foreign.objective_c_expressions import rewrite_expressions
from xnav.model import Kind
from xnav.patterns import lazy_pattern

_SIGN_OF_C = lazy_pattern(
    rb"^[ \t]*+(?:#[ \t]*+(?:import|include|define|if)|@(?:interface|implementation|import)\b)"
    rb"|^\w[\w \t*]++\([^()]*+\)\s*+\{",
    re.MULTILINE,
)
_PART = lazy_pattern(
    rb"@(?:interface|implementation|protocol|end|optional|required|class|property|synthesize|dynamic|import|compatibility_alias)\b|[{;]|(?<![-+])[-+](?=\s*+[\w(])"
)
_CLASS_HEAD = lazy_pattern(rb"@\w++\s++(\w++)(?>\s*+<[^<>;]*+>|\s*+:\s*+\w++|\s*+\(\s*+\w*+\s*+\))*+\s*+")
_METHOD_PIECE = lazy_pattern(rb"\s*+(?P<keyword>\w*+)\s*+(?P<colon>:)\s*+")
_NEXT_METHOD = lazy_pattern(rb"\n(?:[-+][ \t]*+\([^;\n]*+(?:;\s*+\{|\n)|@end\b)")
_WORD = lazy_pattern(rb"\s*+(%b)" % NAME)
_END_OF_HEAD = lazy_pattern(rb";\s*+\{|[;{]|\Z")
_TYPE_NAME = lazy_pattern(rb"(?<![\w@])%b(?=\s*+[*)<\[]|[ \t]++\w)" % NAME)
_QUALIFIER = lazy_pattern(rb"\b(?:in|out|inout|bycopy|byref|oneway|nullable|nonnull|__kindof)\b|<[^<>]*+>")


class _Rewriting(NamedTuple):
    code: bytearray
    methods: dict[int, StandIn]
    mentions: dict[int, Mention]


class ObjectiveC(ForeignFile):
    @staticmethod
    def recognises(text: bytes) -> bool:
        """MATLAB, Mathematica and Mercury share its extension."""
        return _SIGN_OF_C.search(text) is not None

    @staticmethod
    def shows_uses(kind: Kind, name: str) -> bool:
        """The runtime calls methods by their selectors."""
        return kind != "method"

    @staticmethod
    def lexer_name(path: str) -> str:
        return "objective-c++" if path.endswith(".mm") else "objective-c"

    @cached_property
    def c_text(self) -> bytes:
        return bytes(self._rewriting.code)

    def stand_ins(self) -> dict[int, StandIn]:
        return self._rewriting.methods

    def mention_at(self, offset: int) -> Mention | None:
        return self._rewriting.mentions.get(offset)

    @cached_property
    def _rewriting(self) -> _Rewriting:
        code, directives = blank_noise(self.text)
        rewriting = _Rewriting(code, {}, {})
        _rewrite_classes(rewriting)
        for offset, selector in rewrite_expressions(code):
            rewriting.mentions[offset] = Mention(to_text(selector), "call", "member")
        for directive in directives:
            code[directive.start : directive.end + 1] = self.text[directive.start : directive.end + 1]
        return rewriting


def _rewrite_classes(rewriting: _Rewriting) -> None:
    """C's declarations may stand among a class's, and are left as they are."""
    code, owner = rewriting.code, ""
    at = statement_start = 0
    while part := _PART.search(code, at):
        start, at = part.span()
        word = part[0]
        if word == b"{":
            at = _end_of_body(code, start) if owner else at
        elif word in (b"-", b"+"):
            if not owner or (code[statement_start:start].strip() and not _NEXT_METHOD.match(code, start - 1)):
                continue
            at = _rewrite_method(rewriting, start, owner)
        elif word in (b"@end", b"@optional", b"@required"):
            owner = "" if word == b"@end" else owner
            overwrite(code, start, at)
        elif word in (b"@interface", b"@implementation", b"@protocol"):
            head = _CLASS_HEAD.match(code, start)
            if head is None:
                continue
            at = head.end()
            if code.startswith((b";", b","), at):
                at = _end_of_declaration(code, at)
            else:
                owner = to_text(head[1])
            overwrite(code, start, at)
            if code.startswith(b"{", at):
                start, at = at, max(at + 1, closing(code, at))
                _blank_declaration(rewriting, start, at)
        elif word != b";":
            at = _end_of_declaration(code, at)
            _blank_declaration(rewriting, start, at)
        statement_start = at


def _rewrite_method(rewriting: _Rewriting, start: int, owner: str) -> int:
    """Turn `- (T)name:(U)a with:(V)b` into `T ____(U a, V b)`, or blank it if no body follows. Return its end."""
    code = rewriting.code
    ending = _END_OF_HEAD.search(code, start)
    assert ending is not None
    head = bytearray(code[start : ending.end()])
    end, has_body = ending.end() - 1, ending[0].endswith(b"{")
    _blank_declaration(rewriting, start, ending.end())
    overwrite(head, 0, 1)
    at = _unwrap_type(head, 1)
    name = _WORD.match(head, at)
    if name is None or not has_body:
        return ending.end()
    rewriting.methods[start + name.start(1)] = StandIn(to_text(name[1]), owner)
    name_start, name_end = name.span(1)
    separator = b"("
    while piece := _METHOD_PIECE.match(head, at):
        overwrite(head, *piece.span("keyword"))
        head[piece.start("colon") : piece.end("colon")], separator = separator, b","
        at = _unwrap_type(head, piece.end())
        at = parameter.end() if (parameter := _WORD.match(head, at)) else at
    # The name must differ from the method's, or a call of a C function of that name would find the method.
    head[name_start:name_end] = b"_" * (name_end - name_start)
    at = max(at, name_end)
    overwrite(head, at, len(head))
    code[start : end + 1] = head
    brackets = b"(){" if separator == b"(" else b"){"
    # The brackets may need the space after the brace too. Where there is none, they take it from the last name.
    room_end = end + 1 + (len(code[end + 1 : end + 3]) - len(code[end + 1 : end + 3].lstrip()))
    brackets_start = min(max(start + at, end + 1 - len(brackets)), room_end - len(brackets))
    code[brackets_start : brackets_start + len(brackets)] = brackets
    for offset in range(start, end):
        rewriting.mentions.pop(offset, None)
    return _end_of_body(code, brackets_start + len(brackets) - 1)


def _end_of_body(code: bytearray, brace: int) -> int:
    """The arms of an `#if` may leave braces unmatched, so a body also ends where a method plainly starts."""
    end = closing(code, brace)
    end = end if end > 0 else len(code)
    following = _NEXT_METHOD.search(code, brace, end)
    return following.start() if following else end


def _unwrap_type(head: bytearray, at: int) -> int:
    """Blank the brackets around the type that may follow `at`, and return where that ends."""
    start = len(head) - len(head[at:].lstrip())
    end = closing(head, start) if head.startswith(b"(", start) else -1
    if end < 0:
        return at
    written = _QUALIFIER.sub(lambda qualifier: b" " * len(qualifier[0]), head[start + 1 : end - 1])
    # A block's or a function pointer's name would have to stand inside its type.
    overwrite(head, start, end, b" id" if b"(" in written or b"[" in written else b" " + written)
    return end


def _blank_declaration(rewriting: _Rewriting, start: int, end: int) -> None:
    """Take out a declaration that C cannot express, but keep the uses of types in it."""
    for name in _TYPE_NAME.finditer(rewriting.code, start, end):
        rewriting.mentions[name.start()] = Mention(to_text(name[0]), "type")
    overwrite(rewriting.code, start, end)


def _end_of_declaration(code: bytearray, at: int) -> int:
    return code.find(b";", at) + 1 or at
