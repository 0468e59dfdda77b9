"""Rewrites, each keeping every offset, of what the tree-sitter grammars cannot read or read wrongly."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from xnav.languages.cpp.lexical import closing
from xnav.patterns import lazy_pattern

TYPEOF = "_Typeo"
"""The start of the name that stands for a whole `typeof(...)`, or for a base that is a `decltype(...)`."""


QT_METHOD = "__xnav_method"
"""What the fallback macros make of Qt's `SIGNAL` and `SLOT`. The parameters of the signature in it are blanked."""


def smooth(text: bytearray, is_c: bool) -> bytes:
    code = bytearray(text)
    for hint, pattern in ((b"typeof", _TYPEOF), (b"decltype", _DECLTYPE_BASE)):
        for match in pattern.finditer(text) if hint in code else ():
            start, end = match.start(1), closing(text, match.end() - 1)
            if end > 0 and code[match.end() - 1] == text[match.end() - 1] and not text.startswith(b"::", end):
                code[start:end] = TYPEOF.encode().ljust(end - start - 1, b"_") + b" "
    if QT_METHOD.encode() in code:
        for match in _QT_SIGNATURE.finditer(text):
            end = closing(text, match.end() - 1)
            code[match.end() - 1 : max(end, match.end() - 1)] = b" " * (end - match.end() + 1)
    if b"<<<" in code or b"<< <" in code:
        _smooth_kernel_launches(code)
    return _with_rules(code, _BOTH + (_C if is_c else _CPP))


def smooth_further(text: bytes, is_c: bool) -> bytes:
    """The rewrites that are worth their time only in a text that has failed to parse."""
    code = bytearray(text)
    if is_c:
        return _with_rules(code, _RARE)
    # The grammar has no comma in `decltype(a, b)`, and no `*` in `template <class T = int *>`. The reader sees both.
    for match in _DECLTYPE.finditer(text):
        for sign in _outer_signs(text, match.end()):
            code[sign.start()] = ord("|") if sign[0] == b"," else code[sign.start()]
    for match in _DEFAULT_TYPE.finditer(text):
        for sign in takewhile(lambda each: each[0] != b",", _outer_signs(text, match.end())):
            code[sign.start()] = ord(" ")
    return _with_rules(code, _RARE + _RARE_CPP)


def _outer_signs(text: bytes, start: int) -> Iterator[re.Match[bytes]]:
    """Each `,`, `*` and `&` outside brackets, from inside a list to its end."""
    depth = angles = 0
    for sign in _SIGN.finditer(text, start, start + 2000):
        depth += (sign[0] in b"([{") - (sign[0] in b")]}")
        angles += 0 if depth else (sign[0] == b"<") - (sign[0] == b">")
        if depth < 0 or angles < 0 or sign[0] == b";":
            return
        if not depth and not angles and sign[0] in b",*&":
            yield sign


def _with_rules(code: bytearray, rules: "list[_Rule]") -> bytes:
    for hint, pattern, replacement in rules:
        if code.find(hint) >= 0:
            for start, end in [match.span(1) for match in pattern.finditer(code)]:
                code[start:end] = replacement.ljust(end - start)
    return bytes(code)


def _smooth_kernel_launches(code: bytearray) -> None:
    """CUDA's `f<<<grid, block>>>(a, b)` becomes `f((grid, block)?0:a, b)`, a call with as many arguments."""
    for launch in list(_KERNEL_LAUNCH.finditer(bytes(code))):
        for part, replacement in (("opening", b"(("), ("closing", b")" if launch["empty"] else b")?0:")):
            code[launch.start(part) : launch.end(part)] = replacement.ljust(len(launch[part]))


def without_unknown_macros(statement: bytes) -> Iterator[bytes]:
    """The statement without words that look like macros from outside the tree, likeliest guess first."""
    # An `#include` among a constructor's initialisers leaves commas with nothing between them.
    if b"," in statement[-200:]:
        yield re.sub(rb",(?=\s*+(?:,|\Z))", b" ", statement)
    # Such a macro may stand for a type, as in `RESULT(int, CODE) get(POINTER(char, DATA) name)`.
    if arguments := list(_macros_before_declarators(statement)):
        yield _blanked(statement, arguments)
    spans = []
    for match in _MACRO_LIKE.finditer(statement):
        end = closing(statement, match.end() - 1) if match[0].endswith(b"(") else match.end()
        spans.append((match.start(), max(end, match.end())))
        if len(spans) == _MOST_GUESSES:
            break
    trailing = [span for span in spans if statement[: span[0]].rstrip().endswith((b")", b"const", b"}"))]
    guesses = [trailing, *([span] for span in spans), spans[:2], spans[:1] + trailing, spans]
    if words := _THREE_WORDS.search(statement):
        guesses += [[words.span(2)], [words.span(1)]]
    for guess in dict.fromkeys(map(tuple, filter(None, guesses))):
        yield _blanked(statement, guess)


def statement_without_unknown_macro(statement: bytes) -> Iterator[bytes]:
    """Guesses at a statement that starts with a macro from outside the tree, likeliest first.

    The macro may declare a variable, loop, or stand for an attribute or a type.
    """
    head = _LEADING_WORD.match(statement)
    if head is None:
        return
    if not statement.startswith(b"(", head.end()):
        yield b" " * head.end() + statement[head.end() :]
        return
    end = closing(statement, head.end())
    if end < 0:
        return
    if declared := _DECLARING_ARGUMENT.match(statement, head.end(), end):
        variable, value = statement[head.end() + 1 : declared.end() - 1], statement[declared.end() : end - 1]
        if statement[end:].strip() == b";":
            yield b" " * (head.end() + 1) + variable + b"=" + value + b" " + statement[end:]
        elif head.end() >= len(b"for"):
            yield b"for".rjust(head.end()) + b"(" + variable + b":" + value + statement[end - 1 :]
    if _DECLARATOR_WITH_END.match(statement, end):
        yield statement[: head.end()] + b" " * (end - head.end()) + statement[end:]
    if statement[end : end + 1].isspace():
        yield statement[:end] + b";" + statement[end + 1 :]


def with_entries_ended(block: bytes) -> bytes:
    """With a `;` after each macro of a run that has none, as the entries of a message map have not."""
    code = bytearray(block)
    for entry in _ENTRY.finditer(block):
        end = closing(block, entry.end() - 1)
        if end > 0 and _NEXT_ENTRY.match(block, end):
            code[end] = ord(";")
    return bytes(code)


def _blanked(text: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    copy = bytearray(text)
    for start, end in spans:
        copy[start:end] = b" " * (end - start)
    return bytes(copy)


def _macros_before_declarators(statement: bytes) -> Iterator[tuple[int, int]]:
    """The spans of their arguments."""
    for match in _MACRO_LIKE.finditer(statement):
        end = closing(statement, match.end() - 1) if match[0].endswith(b"(") else -1
        if end > 0 and _DECLARATOR.match(statement, end):
            yield match.end() - 1, end


_MOST_GUESSES = 5
_MACRO_LIKE = lazy_pattern(rb"\b(?:[A-Z][A-Z0-9_]{2,}|_[_A-Z]\w+|\w+_[A-Z]{3,})\b(?:\s*+\()?")
_DECLARATOR = lazy_pattern(rb"[\s*&]*+(?=[\w:]*?[a-z])(?!const\b|override\b)[A-Za-z_][\w:]*+\s*+(?:[(\[,;=)]|\Z)")
_DECLARATOR_WITH_END = lazy_pattern(rb"[ \t]*+[*&]*+\s*+[A-Za-z_]\w*+\s*+[;,=\[]")
_LEADING_WORD = lazy_pattern(rb"\s*+(?!(?:if|for|while|switch|return|else|case)\b)\w++\s*+(?=[(\w])")
_DECLARING_ARGUMENT = lazy_pattern(rb"\(\s*+\w(?>[\w\s:*&]|<[^;{}()=]*>)*?[\s*&>](?:\w++|\[[\w\s,]++\])\s*+,")
_ENTRY = lazy_pattern(rb"(?<![^\s;{])[A-Z][A-Z0-9_]++\s*+\(")
_NEXT_ENTRY = lazy_pattern(rb"\s++(?:[A-Z][A-Z0-9_]++\s*+\(|if\b|\}|\Z)")
_THREE_WORDS = lazy_pattern(rb"\b(\w++)[\s*]++(\w++)[\s*]++\w++\s*+[(;=\[]")
_QT_SIGNATURE = lazy_pattern(QT_METHOD.encode() + rb"\(this->\w++\s*+\(")
_KERNEL_LAUNCH = lazy_pattern(
    rb"(?<!operator)(?<!operator )(?P<opening><< ?<)[^;{}]{1,1000}?(?P<closing>>> ?>\s*+\()(?P<empty>\s*+\))?"
)
_TYPEOF = lazy_pattern(rb"\b((?:__)?typeof)(?:__|_unqual)?\s*+\(")
_DECLTYPE_BASE = lazy_pattern(rb"(?:class|struct)\s[^;{}():]++:(?!:)[\w\s,:]*?(decltype)\s*+\(")
_DECLTYPE = lazy_pattern(rb"decltype\s*+\((?=[^;,]{0,2000}+,)")
_DEFAULT_TYPE = lazy_pattern(rb"[<,]\s*+(?:typename|class)\b\s*+\w*+\s*+=")
_SIGN = lazy_pattern(rb"->|<<|[<>]=|[()\[\]{}<>,*&;]")

_Rule = tuple[bytes, re.Pattern[bytes], bytes]


def _rule(hint: bytes, pattern: bytes, replacement: bytes = b"") -> _Rule:
    """Where the text holds `hint`, the first group of `pattern` becomes `replacement`."""
    return hint, lazy_pattern(pattern), replacement


_EXPORT = rb"\s++((?:[A-Z_][A-Z0-9_]++(?:\s*+\([^()]*+\))?\s++)+)(?!final\b)\w++\s*+(?:final\s*+)?(?:\{|:(?!:|\s*+\d))"
_OLD_STYLE = rb"\w++\s*+\(\s*+\w++(?>\s*+,\s*+\w++)*+\s*+\)\s*+(?:\w[^;{}()=]*+(?:\([^;{}]*\))?;\s*+){1,30}\{"
_GUARDED_NAME = rb"(?:static|constexpr|inline|friend)\s++(?:\w++\s++){0,2}[\w:<>]++[\s&]*+\(\w++(\))\("
_SIZED_NAME_AND_MACRO = (
    rb"\s*+(?!(?:int|long|short|char|double|unsigned|signed|const|volatile|\w+_t|u?int\d+)\b)[a-z]\w*+"
    rb"((?>\s++(?:__\w++|[A-Z][A-Z0-9_]{2,}+\b)(?:\([^()]*+\))?)++)\s*+[;=,]"
)
_MEMBER_POINTER = rb"(?<![\w:])((?>\w++(?:<[^<>;]*+>)?::)++) ?\*"
_BOTH = [
    _rule(b"[[", rb"(\[\[[^\[\]]*+\]\])"),
    # Assertion macros start so, to keep their `if` from a user's `else`. The grammar wants braces after a `switch`.
    _rule(b"default:", rb"(switch\s*+\(0\)\s*+case 0:\s*+default:)"),
    _rule(b"sizeof(struct{", rb"sizeof\((struct\{[^{}]*+\})\)", b"int"),
    # Macros among string literals, as in `"%" PRId64 "\n"`. A suffix such as that of `"ab"_name` is none.
    _rule(b'"', rb'"(?!_[a-z])\s*+([A-Za-z_]\w++(?:\([^()]*+\))?)\s*+(?=[",)])(?<![LuU8R])'),
    _rule(b')"', rb'=\s*+((?>\w++\s++)*+\w++\([^()]*+\))"'),
    # A parameter `void (name)(int)`: its brackets go in two steps, with a form feed to mark the place.
    _rule(b")(", rb"[(,]\s*+(?:void|int|char|long)[\s*]*+\(\w++(\))\(", b"\f"),
    _rule(b"\f(", rb"(\()\w++\f\("),
    # The annotations of parameters in Windows drivers, which are too short and common to be taken for macros.
    _rule(b"IN ", rb"[(,]\s*+(IN(?: OUT)?) \w++[\s*&]++\w"),
    _rule(b"OUT ", rb"[(,]\s*+(OUT) \w++[\s*&]++\w"),
    _rule(b" OPTIONAL", rb"[\w*&][\s*&]++\w++ (OPTIONAL)\s*+[,)]"),
    # In `unsigned long count __attribute_macro;` the grammar takes `count` for a part of the type.
    *(_rule(word, word + _SIZED_NAME_AND_MACRO) for word in (b"long ", b"short ", b"signed ")),
    _rule(b"enum", rb"enum(?<!\wenum)\s*+(:[\w\s:]++)\{"),
    _rule(b"struct", rb"struct" + _EXPORT),
    _rule(b"...", rb"(?:case\s[^:;.]{1,80}+|[{,]\s*+\[[^\].]{1,80}+)(\.\.\.)\s*+[\w'(]", b"-"),
    _rule(b"asm", rb"\)\s*+((?:__asm__|__asm|asm)\s*+\(\s*+\"[^()]*+\))\s*+;"),
]
_C = [
    # tree-sitter-c reads a K&R definition only if it has a result type that is no pointer.
    _rule(b"*", rb"(\*[*\s]{0,20}+)" + _OLD_STYLE),
    _rule(b"auto", rb"(auto)(?<!\wauto)\s++\w++\s*+=", b"Auto"),
]
_CPP = [
    _rule(b"class", rb"class" + _EXPORT),
    _rule(b"{}", rb"=\s*+(\{\})\s*+[,)]", b"0"),
    _rule(b"this ", rb"\(\s*+(this) (?!->|and\b|or\b)[\w:]"),
    _rule(b") static", rb"\) (static(?: const(?:expr|eval))?) ?(?:\{|->|noexcept)"),
    _rule(b"::new", rb"(?<![\w>])(::)new\b"),
    _rule(b"new const", rb"new (const)\s"),
    _rule(b"*[", rb"new\s[\w\s:<>,]{1,200}+(\*++)\["),
    _rule(b"::operator ", rb"((?>(?:inline|constexpr)\s++){1,2}+)[\w:<>, ]{1,200}::operator\s++\w"),
    _rule(b"->*", rb"(->\*)", b"%"),
    _rule(b".*", rb"(\.\*)", b"%"),
    _rule(b"::*", _MEMBER_POINTER),
    _rule(b":: *", _MEMBER_POINTER),
    _rule(b"typename", rb"using\s++(typename)\s"),
    _rule(b"typename", rb"(typename)\s++(?>[\w:]++|<(?>[^<>;{}]++|<[^<>;{}]*+>)*+>)++[({]"),
    # The reader finds the further names of `using a::x, a::y;` in the text as it was written.
    _rule(b"using", rb"using\s[\w\s:]++(,[\w\s:,]++);"),
    _rule(b"extern template", rb"(extern template\b[^;{}]*+);"),
    _rule(b"* =", rb"\*( )=", b"_"),
    _rule(b"*...", rb"(\*)\.\.\."),
    _rule(b"delete", rb"(=)\s*+delete\s*+;", b"{"),
    _rule(b"delete", rb"\{\s*+(delete)\s*+;", b"     }"),
    _rule(b"unsigned(", rb"(unsigned)(?<!\wunsigned)(?<!operator unsigned)\([^*]", b"uint32_t"),
    _rule(b"template", rb"(template(?<!\wtemplate)\s++(?:class|struct)\s[^;{}]*+);"),
    _rule(b"operator", rb"(?:\.|->)\s*+(operator\s*+(?:\(\)|[^\w\s(]++))\s*+\(", b"operator_"),
    _rule(b"operator", rb"(?:return\b|[;{}(=,!])\s*+[&*]?(operator(?:\(\)|[^\w\s()]++))\s*+\(", b"operator_"),
    # Brackets keep a function's name from a macro, as in `static T (max)()`. They go in two steps, as above.
    _rule(b")(", _GUARDED_NAME, b"\f"),
    _rule(b"\f(", rb"(\()\w++\f\("),
    _rule(b"operator ", rb"(?:\.|->)\s*+(operator\s++[\w\s:<>*&]++)\(\s*+\)", b"operator_"),
    _rule(b"module", rb"(?m)^[ \t]*+((?:export\s++)?module\b[\s\w.:]{0,200}+;)"),
    _rule(b"import", rb'(?m)^[ \t]*+((?:export\s++)?import\s[\s\w.:<>"/]*+;)'),
    _rule(b"export", rb"(export)(?<!\wexport)\s++[\w{]"),
]
_RARE = [
    # A configure script often defines the macro that stands for `restrict`.
    *(_rule(word, rb"\*\s*+(\w*?%b_*+)\s++\w" % word) for word in (b"_restrict", b"RESTRICT")),
    _rule(b"i64", rb"\b\d\w*?(i64)\b", b"ll"),
    # The qualifiers of AltiVec and of OpenCL.
    _rule(
        b"vector ",
        rb"[\s(,;}]((?:__)?vector(?: (?:__)?bool)?) (?:(?:un)?signed|char|short|int|long|float|double|pixel)\b",
    ),
    _rule(b"__", rb"(__(?<!\w__)(?:global|local|constant|private|generic)) \w"),
    # A macro may supply the brackets of a condition, as in `if UNLIKELY(x)`.
    _rule(b"if", rb"if(?<!\wif)\s++(?!constexpr\b)(\w++)\s*+\("),
    _rule(b"static_assert", rb'static_assert\b[^;{}]{1,2000}?(,(?>\s*+(?:\w++|"[^"]*+"))++)\s*+\)\s*+;'),
]
_RARE_CPP = [
    # A pointer to a method has lost its class by now.
    _rule(b" *", rb"\( {3,}+\*\w*+\)\s*+\([^()]*+\)\s*+(const)\b"),
    _rule(b"friend", rb"(inline(?:\s++constexpr)?)\s++friend\b"),
    _rule(b"typename", rb"(?:return|[(,=?])\s*+(typename)\s++\w++\s*+(?:<|::)[^;{}()]{1,400}+[({]"),
    _rule(b"typeid", rb"typeid\s*+\(\s*+(typename)\s"),
    # Among template arguments, the grammar takes the first half of `>=` for their end.
    _rule(b">=", rb"(>)(?<!>>)(?<!operator>)(?<!operator >)=", b"="),
    _rule(b"...", rb"using\s[^;{}=]{1,200}?(\.\.\.)\s*+;"),
    _rule(b"const", rb"[<,]\s*+(?:typename|class)\s++\w++\s*+=\s*+(const)\b"),
    _rule(b". *", rb"(\. \*)", b"%"),
    _rule(b" ::*", rb"(?<!\w)(\w++ ::)\*"),
    _rule(b"*", rb"\*(\s)\s++=", b"_"),
    _rule(b"::operator", rb"::(operator\s++\w++)\(\)(?=\s*+[)&|?]|;\s*+(?:\}|else))", b"operator_"),
]
