"""The functions that a stretch of a file calls without naming them, and the tokens that cause those calls."""

from collections.abc import Callable

from xnav.languages.cpp.ir.declarations import Decl, outermost_declaration
from xnav.languages.cpp.ir.operations import Operation
from xnav.languages.cpp.lexical import TOKEN, WORD, to_text
from xnav.languages.cpp.resolve.resolver import ImplicitCall, Resolver
from xnav.model import Kind, Row
from xnav.queries.references.implicit_candidates import units_of
from xnav.queries.symbols.places import Places, Scope

_LONGEST_SIGN = 3


def calls_in(
    resolver: Resolver, unit: Decl, keeps: Callable[[Operation], bool] = bool, span: tuple[int, int] | None = None
) -> list[ImplicitCall]:
    """Those of a declaration, in order. A macro's argument may be read twice, and counts once."""
    operations = filter(keeps, resolver.operations(unit, span))
    found = dict.fromkeys(call for operation in operations for call in resolver.implicit_calls(unit.path, operation))
    return sorted(found, key=lambda call: call.offset)


def calls_between(
    resolver: Resolver, path: str, start: int, end: int, keeps: Callable[[Operation], bool] = bool
) -> list[ImplicitCall]:
    """Those of which the function is known."""
    units = units_of(resolver.context.facts(path), resolver.context.text(path))
    touched = (unit for unit in units if unit.start < end and start < unit.end)
    calls = (call for unit in touched for call in calls_in(resolver, unit, keeps, (start, end)))
    return [call for call in calls if start <= call.offset < end and call.meaning.groups]


def calls_at(resolver: Resolver, path: str, offset: int) -> list[ImplicitCall]:
    """Those that the token at an offset causes. An operator comes before what is done to its result."""
    facts, text = resolver.context.facts(path), resolver.context.text(path)
    around = facts.around(offset) if facts and not facts.is_c else None
    if around is None or around.kind == "namespace" or offset >= len(text):
        return []
    line_start = max(text.rfind(b"\n", 0, offset) + 1, offset - 1000)
    token = next((each for each in TOKEN.finditer(text, line_start) if each.end() > offset), None)
    if token is None or token.start() > offset:
        return []
    first, last = token.span()
    first -= text.endswith(b"~", 0, first) and token[0][:1].isalpha()
    calls = calls_in(resolver, outermost_declaration(around), span=(first, last))
    found = [call for call in calls if first <= call.offset < last and call.meaning.groups]
    return sorted(found, key=lambda call: not call.name.startswith("operator"))


def token_at(text: bytes, offset: int) -> str:
    token = TOKEN.match(text, offset)
    # A user-defined literal's suffix is a token of its own here, and a destructor's name is one.
    token = (token and token[0] == b"~" and WORD.match(text, offset + 1)) or token
    return to_text(text[offset : token.end()]) if token else ""


def row_of_call(
    places: Places, scope: Scope, path: str, offset: int, name: str, symbol: str, kind: Kind, doubt: str
) -> Row:
    """It shows the token that causes the call, and is implicit unless that is the function's own sign or name."""
    token = token_at(places.context.text(path), offset)
    sign = name.removeprefix("operator")
    is_sign = sign != name and not sign.startswith(" ") and (len(token) <= _LONGEST_SIGN or sign == f'""{token}')
    is_spelled = token == name if kind == "constructor" else is_sign and not token[:1].isupper()
    return places.row_in(scope, path, offset, token, symbol, kind, "call", doubt)._replace(implicit=not is_spelled)


def rows_between(places: Places, path: str, start: int, end: int) -> list[Row]:
    resolver, rows = places.resolver, []
    for offset, name, meaning in calls_between(resolver, path, start, end):
        scope = places.scope(path, offset)
        for decl, *_ in meaning.groups:
            symbol, kind = resolver.qualified_name(decl), resolver.kind_of(decl)
            rows.append(row_of_call(places, scope, path, offset, name, symbol, kind, meaning.doubt))
    return list(dict.fromkeys(rows))
