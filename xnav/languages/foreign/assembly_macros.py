"""Which of an assembly file's macros start or end a symbol, as `ENTRY(name)` and `END(name)` do."""

import re
from typing import NamedTuple

from xnav.languages.cpp.lexical import closing
from xnav.languages.cpp.scan import scan
from xnav.languages.foreign.file import BLOCK_COMMENT, NAME, without
from xnav.languages.surroundings import Surroundings, written
from xnav.patterns import lazy_pattern


class Effect(NamedTuple):
    """What a macro does to its first argument."""

    defines: bool = False
    exports: bool = False
    is_data: bool = False
    ends: bool = False


_DEEPEST_EXPANSION = 8
_LONGEST_EXPANSION = 20_000
_MOST_VARIANTS = 3
_SYMBOL = b"__xnav_symbol"

_COMMENT = lazy_pattern(BLOCK_COMMENT)
_CALL = lazy_pattern(rb"\b(%b)[ \t]*+\(" % NAME)
_ASSEMBLER_MACRO = lazy_pattern(rb"^[ \t]*+\.macro[ \t]++(\w++)[ \t,]*+(\w*+)((?s:.*?))(?:\.endm\b|\Z)", re.MULTILINE)
_PASTED_TO_A_WORD = lazy_pattern(rb"[a-z0-9]_*+\s*+\#\#\s*+%b|%b\s*+\#\#\s*+\w" % (_SYMBOL, _SYMBOL))
_DEFINES = lazy_pattern(rb"(?<![\w.])%b[\s)]*+(?::|=(?!=))|\.(?:set|equ|l?comm)\s++%b\b" % (_SYMBOL, _SYMBOL))
_EXPORTS = lazy_pattern(rb"\.(?:globa?l|weak|export|comm)\b[^;\n:]*?%b\b" % _SYMBOL, re.IGNORECASE)
_IS_DATA = lazy_pattern(rb"[@%]object|STT_OBJECT|\.l?comm\b")
_ENDS = lazy_pattern(rb"\.(?:size|endp?)\b[^;\n:]*?%b\b" % _SYMBOL)
# These are for macros that come from outside the tree, or from the assembler's own `.include`.
_USUAL_START = lazy_pattern(
    rb"_?(?:ENTRY|GLOBAL|WEAK|LEAF|NESTED|PROLOGUE|FUNC|FUNCTION|FUNC(?:TION)?_(?:START|BEGIN)|(?:BEGIN|START)_FUNC(?:TION)?"
    rb"|(?:ALT|AS|WEAK_|GLOBAL_|LOCAL_)ENTRY|ENTRY_(?:NP|CFI|ALIGN)"
    rb"|SYM_(?:TYPED_)?(?:FUNC|CODE|DATA)_(?:START|ALIAS)\w*+|SYM_DATA(?:_LOCAL)?|SYM_INNER_LABEL\w*+)"
    rb"|function|func|cglobal|glabel"
)
_USUAL_END = lazy_pattern(rb"END(?:PROC|FUNC|_FUNC(?:TION)?)?(?:_CFI)?|\w*(?:FUNC|CODE|DATA)_END|EPILOGUE|end_?func")


class AssemblyMacros:
    """The C preprocessor's macros that a file sees, and those that it defines with `.macro`."""

    def __init__(self, text: bytes, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._own = {name: written(texts) for name, texts in scan(text).macros.items()}
        for name, parameter, body in _ASSEMBLER_MACRO.findall(text):
            as_c_macro = b"(%b) %b" % (parameter, body.replace(b"\\()", b"").replace(b"\\", b""))
            self._own.setdefault(name, []).append(as_c_macro)
        self._effects: dict[tuple[bytes, bytes], Effect] = {}

    def is_macro(self, name: bytes) -> bool:
        return bool(self._texts(name))

    def effect(self, name: bytes, other_arguments: bytes) -> Effect:
        if not self.is_macro(name):
            return _usual_effect(name)
        key = (name, other_arguments)
        if key not in self._effects:
            text = _PASTED_TO_A_WORD.sub(b"", self._expanded(b"%b(%b%b)" % (name, _SYMBOL, other_arguments)))
            defines = bool(_DEFINES.search(text))
            effect = Effect(defines, bool(_EXPORTS.search(text)), bool(_IS_DATA.search(text)), bool(_ENDS.search(text)))
            self._effects[key] = effect if defines or effect.ends else _usual_effect(name)
        return self._effects[key]

    def _texts(self, name: bytes) -> list[bytes]:
        if name in self._own:
            return self._own[name][:_MOST_VARIANTS]
        is_known = self._surroundings.may_define(name)
        return list(self._surroundings.macro_texts(name)[:_MOST_VARIANTS]) if is_known else []

    def _expanded(self, text: bytes, active: tuple[bytes, ...] = ()) -> bytes:
        """Every `#if` variant of a macro is expanded, one after the other, since any may be the assembler's."""
        result, done = b"", 0
        while (
            len(active) < _DEEPEST_EXPANSION and len(result) < _LONGEST_EXPANSION and (call := _CALL.search(text, done))
        ):
            bodies = [body for body in self._texts(call[1]) if body.startswith(b"(") and call[1] not in active]
            end = closing(text, call.end() - 1)
            if not bodies or end < 0:
                result, done = result + text[done : call.end()], call.end()
                continue
            arguments = text[call.end() : end - 1].split(b",")
            variants = b" ".join(_substituted(body, arguments) for body in bodies)[:_LONGEST_EXPANSION]
            result, done = result + text[done : call.start()] + self._expanded(variants, (*active, call[1])), end
        return result + text[done:]


def _substituted(definition: bytes, arguments: list[bytes]) -> bytes:
    head, _, body = without(_COMMENT, definition).partition(b")")
    values = dict(zip(re.findall(NAME, head), map(bytes.strip, arguments), strict=False))
    return re.sub(NAME, lambda word: values.get(word[0], word[0]), body.replace(b"\\\n", b" "))


def _usual_effect(name: bytes) -> Effect:
    if _USUAL_START.fullmatch(name):
        return Effect(defines=True, exports=b"LOCAL" not in name, is_data=b"DATA" in name)
    return Effect(ends=bool(_USUAL_END.fullmatch(name)))
