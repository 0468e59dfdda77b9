"""What can be learnt from a file without parsing it: its includes, its macros and its marks."""

import zlib

from xnav.languages.cpp.lexical import find_directives, to_text
from xnav.languages.cpp.preprocess import made_names
from xnav.languages.cpp.preprocess.macro_lists import listed_macros
from xnav.languages.interface import Scan
from xnav.languages.surroundings import BEFORE, LIST_MARK, UNDEFINED, fragment_key
from xnav.languages.words import COMPUTED_INCLUDE, MODULE_MARK, SET_UP, mark_of
from xnav.patterns import lazy_pattern
from xnav.workspace.file_kinds import is_fragment

_HEADER = rb"""["<]([\w./+-]+\.(?:h|hh|hpp|hxx|inc|inl|def))[">]"""
_HEADER_NAME = lazy_pattern(rb"(?s)[ \t]++%b\s*+(?:/[/*].*)?" % _HEADER)
_SPELLED = lazy_pattern(rb'["<]([^\n">]++)[">]')
_NUMBER = rb"-?\d[\w.']*+"
_LITERAL = rb'(?:%b|\(%b\)|(?!%b)"(?>[^"\\\n]|\\.)*+")' % (_NUMBER, _NUMBER, _HEADER)
_NOTHING_MORE = rb"(?>[ \t]++|/\*[^*\n]*+\*/)*+(?:\n|\Z|//|/\*[^*\n]*+\n)"
# A macro that is only a literal cannot change a parse, and generated headers have millions.
# The first test is a quicker one for their usual form.
_WANTED = (
    rb"(?!define [^ \n\t(]++ ++[0-9][0-9a-fA-FxL]*+\n)"
    rb"(?=include|import|undef|pragma[ \t]++p|define\b(?![ \t]++\w++[ \t]++%b%b))" % (_LITERAL, _NOTHING_MORE)
)
_MODULE_STATEMENT = lazy_pattern(rb"\n(export[ \t]++)?(module|import)[ \t]++([\w.:]++)[ \t]*+;")
_MODULE_KEYWORDS = [lazy_pattern(rb"%b[ \t]++[\w.:]++[ \t]*+;" % each) for each in (b"module", b"import")]


def scan(data: bytes, may_have_modules: bool = True) -> Scan:
    includes: list[tuple[str, int, int]] = []
    header_macros: dict[bytes, list[str]] = {}
    macros: dict[bytes, list[bytes]] = {}
    undefined: set[bytes] = set()
    marks: set[bytes] = set()
    pushed: list[tuple[bytes, int, bool]] = []
    next_includes: dict[bytes, list[int]] = {}
    text = b"\n" + data
    line = counted = 0
    for directive in find_directives(text, _WANTED):
        word, name, rest = directive.group("word", "name", "rest")
        if word == b"define" and name:
            if b"." in rest and (header := _HEADER_NAME.fullmatch(rest)):
                header_macros.setdefault(name, []).append(to_text(header[1]))
            macros.setdefault(name, []).append(rest)
            next_includes.setdefault(name, []).append(len(includes))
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
    _add_places(macros, next_includes, [each[0] for each in includes])
    macros |= {mark: [b""] for mark in marks}
    if listed_macros(data):
        macros[LIST_MARK] = [b"%d" % zlib.crc32(data)]
    # A file that gives a header's name to a macro means some other file to include it, so it sees that header too.
    named = {each for headers in header_macros.values() for each in headers}.difference(each[0] for each in includes)
    if may_have_modules and any(each.search(text) for each in _MODULE_KEYWORDS):
        exported, imported = _modules(text)
        macros |= {name: [b""] for name in exported}
        named.update(each.decode() for each in imported)
    return Scan(None, [(each, 0, 0) for each in sorted(named)] + includes, macros)


def _add_places(macros: dict[bytes, list[bytes]], next_includes: dict[bytes, list[int]], spelled: list[str]) -> None:
    """Give macros their `BEFORE` texts, from the position of the `#include` that follows each of their definitions."""
    last_header = next((at for at in reversed(range(len(spelled))) if not is_fragment(spelled[at])), -1)
    for name, positions in next_includes.items():
        if positions[0] <= last_header and name in macros:
            macros[name].append(b"%b%d" % (BEFORE, positions[0]))
        if positions[-1] < len(spelled) and name in macros and is_fragment(spelled[positions[-1]]):
            macros[name].append(BEFORE + fragment_key(spelled[positions[-1]]))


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
