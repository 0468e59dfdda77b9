"""What can be learnt from a file without parsing it: its includes, its macros and its marks."""

import zlib

from xnav.languages.cpp.lexical import find_directives, to_text
from xnav.languages.cpp.preprocess import made_names
from xnav.languages.cpp.preprocess.macro_lists import listed_macros
from xnav.languages.interface import Scan
from xnav.languages.surroundings import LIST_MARK, UNDEFINED
from xnav.languages.words import COMPUTED_INCLUDE, MODULE_MARK, SET_UP, mark_of
from xnav.patterns import lazy_pattern

_HEADER = rb"""["<]([\w./+-]+\.(?:h|hh|hpp|hxx|inc|inl|def))[">]"""
_HEADER_NAME = lazy_pattern(rb"(?s)[ \t]++%b\s*+(?:/[/*].*)?" % _HEADER)
_SPELLED = lazy_pattern(rb'["<]([^\n">]++)[">]')
_NUMBER = rb"-?\d[\w.']*+"
_LITERAL = rb'(?:%b|\(%b\)|(?!%b)"(?>[^"\\\n]|\\.)*+")' % (_NUMBER, _NUMBER, _HEADER)
_NOTHING_MORE = rb"(?>[ \t]++|/\*[^*\n]*+\*/)*+(?:\n|\Z|//|/\*[^*\n]*+\n)"
# A macro that is only a literal cannot change a parse, and generated headers have millions.
# The first test is for their usual form, and takes a third of the time of the last.
_WANTED = (
    rb"(?!define [^ \n\t(]++ ++[0-9][0-9a-fA-FxL]*+\n)"
    rb"(?=include|import|undef|pragma[ \t]++p|define\b(?![ \t]++\w++[ \t]++%b%b))" % (_LITERAL, _NOTHING_MORE)
)
_MODULE_STATEMENT = lazy_pattern(rb"\n(export[ \t]++)?(module|import)[ \t]++([\w.:]++)[ \t]*+;")


def scan(data: bytes, may_have_modules: bool = True) -> Scan:
    includes: list[tuple[str, int, int]] = []
    header_macros: dict[bytes, list[str]] = {}
    macros: dict[bytes, list[bytes]] = {}
    undefined: set[bytes] = set()
    marks: set[bytes] = set()
    pushed: list[tuple[bytes, int, bool]] = []
    text = b"\n" + data
    line = counted = 0
    for directive in find_directives(text, _WANTED):
        word, name, rest = directive.group("word", "name", "rest")
        if word == b"define" and name:
            if b"." in rest and (header := _HEADER_NAME.fullmatch(rest)):
                header_macros.setdefault(name, []).append(to_text(header[1]))
            macros.setdefault(name, []).append(rest)
            undefined.discard(name)
        elif word == b"undef":
            undefined.add(name)
        elif word == b"pragma":
            if name == b"push_macro":
                macro = rest.strip(b' \t(")')
                pushed.append((macro, len(macros.get(macro, ())), macro in undefined))
            elif name == b"pop_macro" and pushed and pushed[-1][0] in rest:
                macro, count, was_undefined = pushed.pop()
                del macros.get(macro, [])[count:]
                (undefined.add if was_undefined else undefined.discard)(macro)
        elif word in (b"include", b"include_next", b"import"):
            spelled = None if name else _SPELLED.match(rest)
            if name:
                marks.add(COMPUTED_INCLUDE.encode())
            start = directive.start("name") + bool(spelled)
            line += text.count(b"\n", counted, start)
            counted = start
            headers = [to_text(spelled[1])] if spelled else header_macros.get(name, [])
            includes += [(each, line, start - text.rfind(b"\n", 0, start)) for each in headers]
    marks |= made_names.marks(macros)
    if text.find(b"define", 0, counted) >= 0:
        marks.update(mark_of(SET_UP, each["name"]) for each in find_directives(text[:counted], b"(?=define)"))
    outside = {name: [UNDEFINED] for name in undefined - macros.keys() if name and b"define " + name not in data}
    macros = {name: texts for name, texts in macros.items() if texts and name not in undefined} | outside
    macros |= {mark: [b""] for mark in marks}
    if listed_macros(data):
        macros[LIST_MARK] = [b"%d" % zlib.crc32(data)]
    # A file that gives a header's name to a macro means some other file to include it, so it sees that header too.
    named = {each for headers in header_macros.values() for each in headers}.difference(each[0] for each in includes)
    if may_have_modules and _MODULE_STATEMENT.search(text, 0, text.rfind(b";") + 1):
        exported, imported = _modules(text)
        macros |= {name: [b""] for name in exported}
        named.update(each.decode() for each in imported)
    return Scan(None, [(each, 0, 0) for each in sorted(named)] + includes, macros)


def _modules(text: bytes) -> tuple[list[bytes], list[bytes]]:
    """The C++20 module or partition that a file provides, and those that it imports. Each is marked as a module's."""
    provided: list[bytes] = []
    imported, own = [], b""
    for is_exported, keyword, name in _MODULE_STATEMENT.findall(text):
        if keyword == b"import":
            imported.append(own + name if name.startswith(b":") else name)
        elif not name.startswith(b":"):
            own = name.partition(b":")[0]
            # An implementation unit imports its module's interface without saying so.
            (provided if is_exported or b":" in name else imported).append(name)
    mark = MODULE_MARK.encode()
    return [mark + name for name in provided], [mark + name for name in imported]
