"""Whom a change affects: the uses of its symbols, the uses of what holds those, and so on up to the tests."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from xnav.model import DECLARING_ROLES, FUNCTION_KINDS, Entry, Location, Row, Symbol
from xnav.model.changes import ChangedSymbol
from xnav.model.rows import by_file, distinct, doubted, split_name
from xnav.queries.changes.frameworks import FIXTURE_METHODS, name_of_test
from xnav.queries.changes.line_diffs import new_line_of

if TYPE_CHECKING:
    from xnav.queries.changes.change import Change, Follows


class _Reached(NamedTuple):
    """A declaration that holds an affected use."""

    entry: Entry
    depth: int
    doubt: str
    """Why some use on the way to it is only possible."""


def uses_to_depth(
    change: "Change", symbols: list[ChangedSymbol], depth: int, follows: "Follows"
) -> Iterator[list[Row]]:
    """A batch a file, one depth after the other. A use is listed once, at the least depth that reaches it."""
    walk = _Walk(change, follows)
    visited = {each.new.row.location for each in symbols if each.new}
    listed: set[tuple[Location, str]] = set()
    rows = walk.direct_uses(symbols)
    for level in range(1, depth + 1):
        rows = [row for row in distinct(rows) if (row.location, row.name) not in listed]
        listed.update((row.location, row.name) for row in rows)
        yield from by_file(sorted((row._replace(depth=level) for row in rows), key=lambda row: row.path))
        if level == depth or not rows:
            return
        holders = [each for each in walk.holders(rows, level) if each.entry.row.location not in visited]
        visited.update(each.entry.row.location for each in holders)
        rows = [row for each in holders for row in walk.uses_of(each)]


def affected_tests(change: "Change", follows: "Follows") -> Iterator[list[Row]]:
    """Those that exact uses lead to come first, and then those that only possible ones do."""
    walk = _Walk(change, follows)
    pending = [_Reached(each.new, 0, "") for each in change.symbols if each.new]
    pending += walk.holders(walk.direct_uses(change.symbols), 1)
    visited: set[Location] = set()
    tests: list[Row] = []
    while pending:
        layer = [each for each in pending if not each.doubt] or pending
        pending = [each for each in pending if each.doubt] if layer is not pending else []
        for reached in layer:
            if reached.entry.row.location in visited:
                continue
            visited.add(reached.entry.row.location)
            if name := walk.name_of_test(reached.entry):
                tests.append(_test_row(reached, name))
            elif reached.depth:
                pending += walk.holders(walk.uses_of(reached), reached.depth + 1)
            pending += walk.fixture_of(reached)
    yield from by_file(sorted(_without_runners(tests), key=lambda row: row.path))


class _Walk:
    def __init__(self, change: "Change", follows: "Follows") -> None:
        self._follows = follows
        self._change = change
        self._new = change.new
        self._outline = lru_cache(maxsize=64)(self._new.outline)
        self._lines = lru_cache(maxsize=8)(self._new.lines)

    def direct_uses(self, symbols: list[ChangedSymbol]) -> list[Row]:
        rows: list[Row] = []
        for changed in symbols:
            symbol = self._symbol_of(changed.new) if changed.new else None
            if symbol:
                rows += self._uses(symbol)
            if symbol and changed.row.kind == "method" and changed.row.change != "body":
                rows += self._new.overrides(symbol)
            # After a change of signature, a use that was not adapted may resolve to nothing, or to an overload.
            if changed.old and changed.row.change in ("removed", "signature"):
                rows += self._surviving_uses(changed.old, changed.row)
            if changed.row.change == "removed":
                rows += self._new_mentions(changed.row)
        return rows

    def uses_of(self, reached: _Reached) -> list[Row]:
        symbol = self._symbol_of(reached.entry)
        return [doubted(row, reached.doubt) for row in self._uses(symbol)] if symbol else []

    def holders(self, rows: Iterable[Row], depth: int) -> list[_Reached]:
        """The function, macro, variable, field or type in whose declaration each row stands."""
        found: dict[Location, _Reached] = {}
        for row in sorted(filter(self._follows, rows), key=lambda row: (not row.exact, row.path)):
            if entry := self._entry_around(row):
                found.setdefault(entry.row.location, _Reached(entry, depth, row.doubt))
        return list(found.values())

    def name_of_test(self, entry: Entry) -> str | None:
        return name_of_test(entry, self._lines(entry.row.path)) if _is_function_body(entry) else None

    def fixture_of(self, reached: _Reached) -> list[_Reached]:
        """No test calls its fixture's set-up. The tests that name the fixture are those that it runs for."""
        row = reached.entry.row
        is_set_up = row.name in FIXTURE_METHODS or row.kind in ("constructor", "destructor")
        if not is_set_up:
            return []
        owners = (each for each in self._new.find(split_name(row.symbol)[0]) if each.kind in ("class", "struct"))
        uses = [
            use for owner in owners for use in self._uses(owner) if not use.function or use.function.line == use.line
        ]
        holders = self.holders((doubted(use, reached.doubt) for use in uses), reached.depth + 1)
        return [each for each in holders if self.name_of_test(each.entry)]

    def _symbol_of(self, entry: Entry) -> Symbol | None:
        # One macro can make several declarations at one place.
        symbols = self._new.symbols_at(entry.row.location)
        return next((each for each in symbols if each.qualified == entry.row.symbol), symbols[0] if symbols else None)

    def _uses(self, symbol: Symbol) -> list[Row]:
        self._new.checkpoint()
        batches = self._new.references(symbol)
        if symbol.kind in FUNCTION_KINDS:
            batches = chain(batches, self._new.callers(symbol))
        return distinct(row for batch in batches for row in batch if row.role not in DECLARING_ROLES)

    def _entry_around(self, row: Row) -> Entry | None:
        around = [
            entry
            for entry in self._outline(row.path)
            if entry.first_line <= row.line <= entry.last_line and entry.row.kind != "namespace"
        ]
        if row.function:
            functions = (each for each in around if each.row.location == row.function and _is_function_body(each))
            return next(functions, None)
        if len(around) < 2:
            return next(iter(around), None)
        lines = self._lines(row.path)[: row.line - 1]
        offset = len("".join(line + "\n" for line in lines).encode("utf-8", "surrogateescape")) + row.column - 1
        enclosing = [entry for entry in around if entry.start <= offset < entry.end]
        return min(enclosing or around, key=lambda entry: entry.end - entry.start)

    def _surviving_uses(self, old_entry: Entry, changed: Row) -> Iterator[Row]:
        """The old side's uses on lines that the change left alone, at their places on the new side."""
        old = self._change.old
        symbol = old.symbol_at(old_entry.row.location)
        if symbol is None:
            return
        rows = [row for batch in old.references(symbol) for row in batch]
        if changed.change == "removed":
            rows = [row for row in rows if row.role != "definition"]
        else:
            rows = [row for row in rows if row.role not in DECLARING_ROLES]
        rows += old.overrides(symbol) if symbol.kind == "method" else []
        files = {each.old_path: each for each in self._change.files if each.status != "added"}
        for row in rows:
            if row.path not in files:
                yield row
                continue
            file = files[row.path]
            line = new_line_of(self._change.diff(file).hunks, row.line)
            if line is not None and self._new.is_indexed(file.path):
                now = self._new.text_row(file.path, line, row.column, row.name)
                yield row._replace(path=now.path, line=now.line, scope=now.scope, function=now.function)

    def _new_mentions(self, removed: Row) -> Iterator[Row]:
        """Where the change itself wrote a removed symbol's name, and the name now means nothing else."""
        spelling = self._new.paths_with_word(removed.name)
        for file in self._change.files:
            if file.path not in spelling:
                continue
            for hunk in self._change.diff(file).hunks:
                for row in self._new.rows_in(file.path, hunk.new.start + 1, hunk.new.stop, [removed.name]):
                    if row.symbol == removed.symbol and row.role != "definition" and not self._is_defined(row):
                        yield row
                    elif row.kind == "unknown":
                        doubt = "spelled like a symbol that was removed"
                        yield doubted(row._replace(symbol=removed.symbol, kind=removed.kind), doubt)

    def _is_defined(self, row: Row) -> bool:
        """Whether a name with a removed function's qualified name means an overload of it, or another file's static."""
        symbol = self._new.symbol_at(row.location)
        return symbol is not None and any(each.role == "definition" for each in self._new.definitions(symbol))


def _is_function_body(entry: Entry) -> bool:
    return entry.row.kind in FUNCTION_KINDS and entry.row.role == "definition"


def _test_row(reached: _Reached, name: str) -> Row:
    row = reached.entry.row
    return doubted(row._replace(symbol=name, scope=name, function=row.location, depth=reached.depth), reached.doubt)


def _without_runners(tests: list[Row]) -> list[Row]:
    """A test program's `main` is a test of its own only where the file has no other that is affected."""
    with_named_tests = {row.path for row in tests if row.name != "main"}
    return [row for row in tests if row.name != "main" or row.path not in with_named_tests]
