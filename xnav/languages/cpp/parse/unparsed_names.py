"""Names that no parse reached: in arguments that a macro drops, in attributes, or in code that does not parse."""

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.occurrence import Occurrence, Reference
from xnav.languages.cpp.ir.written import UNKNOWN, plain_name
from xnav.languages.cpp.lexical import WORD, WORD_BYTES, closing, to_text
from xnav.languages.cpp.parse.reading import Reading
from xnav.languages.cpp.parse.statements import Reader
from xnav.languages.cpp.preprocess.rewritten import Rewritten
from xnav.patterns import lazy_pattern

_REACH = 300
"""How many bytes either way may belong to the expression around a name."""

_CALL = lazy_pattern(rb"\s*+\(")
_AFTER_PROPERTY_NAME = lazy_pattern(rb"\s++(?:READ|MEMBER)\s++\w")
"""Qt's `Q_PROPERTY(int size READ size)` gives a name that is no symbol's."""
_TAG = lazy_pattern(rb"\b(?:struct|union|enum|class)\s+\Z")
_LINKS = (b".", b"->", b"::")
_OPENING = {ord(")"): ord("("), ord("]"): ord("["), ord(">"): ord("<")}


def read_unparsed_name(
    reading: Reading, code: bytes | bytearray, base: int, offset: int, scope: Decl | None
) -> Occurrence | None:
    """Read the chain of members, calls and qualifiers that ends at `offset`, with the locals of that place.

    None if the word names no symbol.
    """
    place = reading.places.get(offset)
    is_unparsed = place is not None and any(start <= place < end for start, end in reading.unparsed)
    place = reading.rewritten.place_of_use(offset) if place is None else place
    scope = (place is not None and reading.function_at(place)) or scope
    alone = unread_name(code, base, offset, scope)
    if alone.role == "type":
        return alone
    if offset in reading.rewritten.cleanups:
        return alone._replace(role="call")
    if offset in reading.rewritten.pasted and offset not in reading.places:
        # It is only a part of another name, unless it is a macro, which is expanded before it is handed on.
        return alone._replace(reference=("macro", alone.name))
    at = offset - base
    word = WORD.match(code, at)
    end = word.end() if word else at
    if _AFTER_PROPERTY_NAME.match(code, end):
        return None
    if alone.name.isupper() and reading.rewritten.starts_use(offset) and _chain_start(code, at) == at:
        return alone._replace(role="call" if _CALL.match(code, end) else "read")
    call = _CALL.match(code, end)
    call_end = closing(code[end : end + _REACH], call.end() - 1 - end) if call and call.end() - end < _REACH else -1
    start = _chain_start(code, at)
    stops = [end + call_end, end] if call_end > 0 else [end]
    chains = (_read_chain(reading, bytes(code[start:stop]), base + start, offset, place, scope) for stop in stops)
    found = next(filter(None, chains), alone)
    if code.startswith(b"::", end):
        found = found._replace(reference=_as_qualifier(found.reference))
    return found._replace(setting="unparsed" if is_unparsed or offset in reading.rewritten.guessed else "")


def unread_name(code: bytes | bytearray, base: int, offset: int, scope: Decl | None) -> Occurrence:
    """What the token on either side of a name says of it, with no parsing."""
    at = offset - base
    word = WORD.match(code, at)
    name, end = (to_text(word[0]), word.end()) if word else ("", at)
    if _TAG.search(code, max(0, at - 20), at):
        return Occurrence(offset, name, "type", scope, ("tag", ((name, None),)))
    if bytes(code[max(0, at - 20) : at]).rstrip().endswith(_LINKS[:2]):
        return Occurrence(offset, name, "use", scope, ("member", UNKNOWN, False, ((name, None),)))
    reference = plain_name(name)
    return Occurrence(
        offset, name, "use", scope, _as_qualifier(reference) if code.startswith(b"::", end) else reference
    )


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
    reader, nodes = Reader(reading, text, 0).parse_arguments(0, len(text))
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
