"""Names that no parse reached: in arguments that a macro drops, in attributes, or in code that does not parse."""

import re
from typing import Literal

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.occurrence import Occurrence, Reference
from xnav.languages.cpp.ir.written import UNKNOWN, plain_name
from xnav.languages.cpp.lexical import WORD, WORD_BYTES, closing, to_text
from xnav.languages.cpp.parse.reading import Reading
from xnav.languages.cpp.parse.statements import Reader
from xnav.languages.cpp.preprocess.rewritten import Rewritten

_REACH = 300
"""How many bytes either way may belong to the expression around a name."""

_CALL = re.compile(rb"\s*+\(")
_TAG = re.compile(rb"\b(?:struct|union|enum|class)\s+\Z")
_LINKS = (b".", b"->", b"::")
_OPENING = {ord(")"): ord("("), ord("]"): ord("["), ord(">"): ord("<")}


def read_stray(reading: Reading, code: bytes | bytearray, base: int, offset: int, scope: Decl | None) -> Occurrence:
    """Read the chain of members, calls and qualifiers that ends at `offset`, with the locals of that place."""
    at = offset - base
    word = WORD.match(code, at)
    name, end = (to_text(word[0]), word.end()) if word else ("", at)
    place = reading.rewritten.place_of_use(offset)
    kept = reading.places.get(offset)
    is_unparsed = kept is not None and any(start <= kept < end for start, end in reading.unparsed)
    setting: Literal["", "unparsed"] = "unparsed" if is_unparsed else ""
    place = place if kept is None else kept
    scope = (place is not None and reading.function_at(place)) or scope
    if _TAG.search(code, max(0, at - 20), at):
        return Occurrence(offset, name, "type", scope, ("tag", ((name, None),)))
    is_qualifier = code.startswith(b"::", end)
    call = _CALL.match(code, end)
    call_end = closing(code[end : end + _REACH], call.end() - 1 - end) if call and call.end() - end < _REACH else -1
    start = _chain_start(code, at)
    for stop in [end + call_end] * (call_end > 0) + [end]:
        if found := _read_chain(reading, bytes(code[start:stop]), base + start, offset, place, scope):
            return found._replace(
                reference=_as_qualifier(found.reference) if is_qualifier else found.reference, setting=setting
            )
    reference: Reference = _as_qualifier(plain_name(name)) if is_qualifier else plain_name(name)
    if bytes(code[max(0, at - 20) : at]).rstrip().endswith(_LINKS[:2]):
        reference = ("member", UNKNOWN, False, ((name, None),))
    return Occurrence(offset, name, "use", scope, reference, setting=setting)


def _as_qualifier(reference: Reference) -> Reference:
    match reference:
        case ("name", name):
            return ("qualifier", name)
    return reference


def _read_chain(
    outer: Reading, text: bytes, start: int, offset: int, place: int | None, scope: Decl | None
) -> Occurrence | None:
    rewritten = Rewritten()
    rewritten.append(text, start)
    reading = Reading(outer.path, outer.is_c, outer.stored)
    reading.begin(rewritten, [offset])
    if place is not None:
        names = set(map(to_text, WORD.findall(text))).intersection(outer.locals)
        reading.locals, reading.pinned = {name: list(outer.locals[name]) for name in names}, place
    reader, nodes = Reader(reading, text, 0).aside(0, len(text))
    for node in nodes:
        reader.expression(node, scope)
    return reading.found.get(offset)


def _chain_start(code: bytes | bytearray, at: int) -> int:
    floor = max(0, at - _REACH)
    while True:
        before = bytes(code[floor:at]).rstrip()
        link = next((link for link in _LINKS if before.endswith(link)), None)
        if link is None:
            return at
        end = len(before[: -len(link)].rstrip())
        start = end
        while start and before[start - 1] in _OPENING and not before.endswith(b"->", 0, start):
            start = _opening(before, start - 1)
        while start and before[start - 1] in WORD_BYTES:
            start -= 1
        if start == end:
            return floor + len(before) - len(link)
        at = floor + start


def _opening(code: bytes, close: int) -> int:
    depth = 0
    for at in range(close, -1, -1):
        depth += (code[at] == code[close]) - (code[at] == _OPENING[code[close]])
        if not depth:
            return at
    return 0
