"""cscope's numbered queries, put to the Navigator.

A plain name goes by spelling, as in cscope, so locals and names from outside the tree are found.
A qualified name goes by symbol.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from xnav.model import FUNCTION_KINDS, LOCAL_KINDS, Row, Symbol
from xnav.model.rows import by_line, hit_span, is_call, streamed
from xnav.patterns import lazy_pattern
from xnav.presentation.wording import with_doubt_mark
from xnav.queries.front_end import FrontEndNavigator

QUERIES = "012346789"

_NAME = lazy_pattern(r"(?:::)?(?:\w+::)*(?:~?\w+|operator\W+)")


class Hit(NamedTuple):
    path: str
    scope: str
    line: int
    text: str


def ask(navigator: FrontEndNavigator, query: str, pattern: str, ignore_case: bool) -> Iterable[Hit]:
    if not pattern.strip():
        return ()
    if query in "46":
        batches = navigator.grep(re.escape(pattern) if query == "4" else pattern, ignore_case)
        return (Hit(row.path, "<unknown>", row.line, row.text) for row in chain.from_iterable(batches))
    pattern = pattern.strip()
    if query == "7":
        paths = filter(navigator.matcher(pattern, ignore_case), navigator.paths())
        return (Hit(path, "<unknown>", 1, "<unknown>") for path in paths)
    if query == "8":
        return (_hit(row, "<global>") for row in _includers(navigator, pattern, ignore_case))
    if query == "1":
        rows = navigator.definitions_of(_symbols(navigator, pattern, ignore_case))
        return (_hit(row, row.symbol) for row in rows)
    if query == "2":
        symbols = _symbols(navigator, pattern, ignore_case)
        rows = [row for symbol in symbols for batch in navigator.callees(symbol, reach=False) for row in batch]
        return (_hit(row, row.symbol or row.name) for row in rows)
    return _occurrences(navigator, query, pattern, ignore_case)


def _occurrences(navigator: FrontEndNavigator, query: str, pattern: str, ignore_case: bool) -> Iterator[Hit]:
    by_symbol = "::" in pattern and _NAME.fullmatch(pattern)
    if by_symbol:
        question = navigator.callers if query == "3" else navigator.references
        batches = streamed(question, _symbols(navigator, pattern, ignore_case))
    else:
        batches = navigator.search(_term("refs", pattern, ignore_case))
    keeps = {"0": bool, "3": is_call, "9": _assigns}[query]
    rows = [row if by_symbol else row._replace(exact=True) for row in chain.from_iterable(batches) if keeps(row)]
    for row, *_ in by_line(sorted(rows, key=lambda row: not row.exact)):
        yield _hit(row, _scope(navigator, row))


def _symbols(navigator: FrontEndNavigator, pattern: str, ignore_case: bool) -> list[Symbol]:
    if _NAME.fullmatch(pattern) and not ignore_case:
        return navigator.find(pattern, outside="::" in pattern)
    scope, _, name = pattern.rpartition("::")
    qualified = f"(?:.*::)?(?:{scope.removeprefix('::')})::[^:]*" if scope else ".*"
    is_in_scope = navigator.matcher(qualified, ignore_case, whole=True)
    rows = chain.from_iterable(navigator.search(_term("refs", name, ignore_case) + " role:(definition OR declaration)"))
    found = navigator.symbols_of(row for row in rows if row.kind not in LOCAL_KINDS and is_in_scope(row.symbol))
    return list({symbol.location: symbol for symbol in found}.values())


def _term(field: str, pattern: str, ignore_case: bool) -> str:
    if _NAME.fullmatch(pattern) and not ignore_case:
        return f'{field}:"{pattern}"'
    source = re.sub(r"\\.?|/", lambda found: found[0] if len(found[0]) == 2 else f"\\{found[0]}", pattern)
    return f"{field}:/{'(?i)' if ignore_case else ''}{source}/"


def _includers(navigator: FrontEndNavigator, pattern: str, ignore_case: bool) -> Iterator[Row]:
    paths = set(navigator.paths())
    if re.fullmatch(r"[\w./+-]+", pattern):
        paths.intersection_update(*map(navigator.paths_with_word, re.findall(r"\w+", pattern.rpartition("/")[2])))
        pattern = rf'(?:^|[/"<]){re.escape(pattern)}\b'
    matches = navigator.matcher(pattern, ignore_case)
    for path in sorted(paths):
        yield from (row for row in navigator.includes(path) if matches(row.name) or matches(row.symbol))


def _assigns(row: Row) -> bool:
    if row.role != "definition" or row.kind not in ("variable", "local", "field"):
        return row.role == "write"
    return re.match(r"\s*=", row.text[hit_span(row)[1] :]) is not None


def _scope(navigator: FrontEndNavigator, row: Row) -> str:
    if row.function:
        return row.scope
    if row.role == "definition":
        return row.symbol if row.kind in FUNCTION_KINDS else "<global>"
    macro = navigator.caller(row)
    return macro.name if macro else "<global>"


def _hit(row: Row, scope: str) -> Hit:
    return Hit(row.path, scope, row.line, with_doubt_mark(row, row.text))
