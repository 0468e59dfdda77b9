"""Whom a change affects: the uses of its symbols, the uses of what holds those, and so on."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

from xnav.model import CLASS_KINDS, DECLARING_ROLES, FUNCTION_KINDS, Entry, Location, Row, Symbol
from xnav.model.changes import ChangedSymbol
from xnav.model.rows import by_file, distinct, doubted
from xnav.queries.calls.graph import CallGraph
from xnav.queries.changes.change import Change, Follows
from xnav.queries.changes.includers import include_lines, own_outline
from xnav.queries.changes.line_diffs import new_line_of
from xnav.workspace.file_kinds import is_fragment
from xnav.workspace.text import line_starts


class Reached(NamedTuple):
    """A declaration that holds an affected use."""

    entry: Entry
    depth: int
    doubt: str
    """Why some use on the way to it is only possible."""

    @property
    def key(self) -> tuple[Location, str]:
        return self.entry.row.location, self.entry.row.symbol


def uses_to_depth(
    change: Change[Any], symbols: list[ChangedSymbol], depth: int, follows: Follows
) -> Iterator[list[Row]]:
    """A batch a file, one depth after the other. A use is listed once, at the least depth that reaches it."""
    walk = Walk(change, follows)
    visited = {Reached(each.new, 0, "").key for each in symbols if each.new}
    listed: set[tuple[Location, str]] = set()
    rows = walk.direct_uses(symbols)
    for level in range(1, depth + 1):
        rows = [row for row in distinct(rows) if (row.location, row.name) not in listed]
        listed.update((row.location, row.name) for row in rows)
        yield from by_file(sorted((row._replace(depth=level) for row in rows), key=lambda row: row.path))
        if level == depth or not rows:
            return
        holders = [each for each in walk.holders(rows, level)[0] if each.key not in visited]
        visited.update(each.key for each in holders)
        rows = [row for each in holders for row in walk.uses_of(each)]


class Walk:
    """The steps from a symbol to its uses, and from a use to what holds it, on the new side."""

    def __init__(self, change: Change[Any], follows: Follows) -> None:
        self._follows = follows
        self._change = change
        self._new = change.new_side
        self._calls = CallGraph(self._new)
        self.outline = lru_cache(maxsize=64)(partial(own_outline, self._new))
        self._bodies = lru_cache(maxsize=64)(self._function_bodies)
        self.text = lru_cache(maxsize=8)(self._new.index.read)
        self._line_starts = lru_cache(maxsize=8)(lambda path: line_starts(self.text(path)))

    def direct_uses(self, symbols: list[ChangedSymbol]) -> list[Row]:
        rows: list[Row] = []
        for changed in symbols:
            if changed.row.kind == "file":
                rows += self._users_of_file(changed.row.path)
                continue
            for symbol in self._symbols_of(changed.new) if changed.new else ():
                rows += self._uses(symbol)
                if changed.row.kind == "method" and changed.row.change != "body":
                    rows += self._new.overrides(symbol)
            # After a change of signature, a use that was not adapted may resolve to nothing, or to an overload.
            if changed.old and changed.row.change in ("removed", "signature"):
                rows += self._surviving_uses(changed.old, changed.row)
            if changed.row.change == "removed":
                rows += self._new_mentions(changed.row)
        return rows

    def uses_of(self, reached: Reached) -> list[Row]:
        self._new.report_search(f"Following the uses of {reached.entry.row.symbol}")
        rows = self._stored_uses(f"uses {reached.key}", partial(self._symbols_of, reached.entry))
        return [doubted(row, reached.doubt) for row in rows] if reached.doubt else rows

    def uses_of_class(self, qualified: str) -> list[Row]:
        return self._stored_uses(
            f"uses of class {qualified}",
            lambda: [each for each in self._new.find(qualified) if each.kind in CLASS_KINDS],
        )

    def _stored_uses(self, key: str, symbols: Callable[[], list[Symbol]]) -> list[Row]:
        def uses() -> list[Row]:
            with results.in_memory():
                return [row for symbol in symbols() for row in self._uses(symbol)]

        self._new.checkpoint()
        results = self._new.index.results
        return results.remembered(f"{key} {self._new.marks_inactive}", uses)

    def _uses(self, symbol: Symbol) -> list[Row]:
        self._new.checkpoint()
        rows = [row for batch in self._new.references(symbol) for row in batch if row.role not in DECLARING_ROLES]
        if symbol.kind in FUNCTION_KINDS:
            # `callers` repeats the search. It adds the calls through pointers, which need a use that is no call.
            is_only_called = all(row.role == "call" for row in rows)
            rows += chain(*(self._calls.calls_through_bases if is_only_called else self._calls.callers)(symbol))
        return distinct(rows)

    def holders(self, rows: Iterable[Row], depth: int) -> tuple[list[Reached], list[Row]]:
        """The functions, macros, variables, fields and types that hold the rows; and the rows that none holds."""
        found: dict[tuple[Location, str], Reached] = {}
        unheld = []
        for row in sorted(filter(self._follows, rows), key=lambda row: (not row.exact, row.path)):
            entries = self._entries_around(row)
            unheld += [] if entries else [row]
            for reached in (Reached(entry, depth, row.doubt) for entry in entries):
                found.setdefault(reached.key, reached)
        return list(found.values()), unheld

    def offset(self, row: Row) -> int:
        starts = self._line_starts(row.path)
        return starts[min(row.line, len(starts)) - 1] + row.column - 1

    def _users_of_file(self, path: str) -> list[Row]:
        doubt = "" if is_fragment(path) else f"code outside the symbols of {path} changed"
        return [doubted(row, doubt) for row in include_lines(self._new, path)]

    def _symbols_of(self, entry: Entry) -> list[Symbol]:
        row = entry.row
        # One macro can make several declarations at one place.
        here = self._new.symbols_at(row.location)
        symbols = [each for each in here if each.qualified == row.symbol][:1] or here[:1]
        if is_fragment(row.path):
            # Each namespace or class that includes a fragment has a symbol of its own there.
            symbols += [each for each in self._new.find(row.name) if each.location == row.location]
        return list(dict.fromkeys(symbols))

    def _entries_around(self, row: Row) -> list[Entry]:
        """The innermost. There are several if one statement, or one use of a macro, declares them all."""
        bodies = self._bodies(row.path).get(row.function, ())
        if functions := [each for each in bodies if each.first_line <= row.line <= each.last_line]:
            return functions
        around = [entry for entry in self.outline(row.path) if entry.first_line <= row.line <= entry.last_line]
        if len(around) < 2:
            return around
        offset = self.offset(row)
        return innermost([entry for entry in around if entry.start <= offset < entry.end] or around)

    def _function_bodies(self, path: str) -> dict[Location | None, list[Entry]]:
        found: dict[Location | None, list[Entry]] = {}
        for entry in filter(is_function_body, self.outline(path)):
            found.setdefault(entry.row.location, []).append(entry)
        return found

    def _surviving_uses(self, old_entry: Entry, changed: Row) -> Iterator[Row]:
        """The old side's uses on lines that the change left alone, at their places on the new side."""
        old = self._change.old_side
        symbol = old.symbol_at(old_entry.row.location)
        if symbol is None:
            return
        rows = [row for batch in old.references(symbol) for row in batch]
        if changed.change == "removed":
            rows = [row for row in rows if row.role != "definition"]
        else:
            rows = [row for row in rows if row.role not in DECLARING_ROLES]
        if symbol.kind == "method":
            rows += [*old.overrides(symbol), *chain(*CallGraph(old).calls_through_bases(symbol))]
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
        spelling = self._new.index.words.may_declare(removed.name)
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


def is_function_body(entry: Entry) -> bool:
    return entry.row.kind in FUNCTION_KINDS and entry.row.role == "definition"


def innermost(entries: list[Entry]) -> list[Entry]:
    shortest = min((entry.end - entry.start for entry in entries), default=0)
    return [entry for entry in entries if entry.end - entry.start == shortest]
