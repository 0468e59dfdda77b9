"""Whom a change affects: the uses of its symbols, the uses of what holds those, and so on."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property, lru_cache, partial
from itertools import chain, filterfalse
from typing import Any, NamedTuple

from xnav.model import DECLARING_ROLES, Entry, Location, Row
from xnav.model.changes import ChangedSymbol
from xnav.model.rows import by_file, distinct, doubted, merge
from xnav.queries.calls.graph import CallGraph, reaching
from xnav.queries.changes.change import Change, Follows
from xnav.queries.changes.includers import include_lines, own_outline
from xnav.queries.changes.line_diffs import new_line_of
from xnav.queries.changes.steps import MOST_FILES_HELD, Declared, Step, Steps, Subject, Uses, steps_in_worker
from xnav.queries.references.workers import Job, SharedJob
from xnav.workspace.file_kinds import is_fragment

STEPS_WORTH_STARTING = 32
"""A shorter walk is mostly over before a worker has started."""
_SIZE_OF_A_STEP = 8_000
"""A worker's batch is then at most about thirty steps."""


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
    visited = {Reached(each.new, 0, "").key for each in symbols if each.new}
    listed: set[tuple[Location, str]] = set()
    with closing(Walk(change, follows)) as walk:
        walk.goes_further = depth > 1
        rows = walk.direct_uses(symbols)
        for level in range(1, depth + 1):
            rows = [row for row in distinct(rows) if (row.location, row.name) not in listed]
            listed.update((row.location, row.name) for row in rows)
            yield from by_file(sorted((row._replace(depth=level) for row in rows), key=lambda row: row.path))
            if level == depth or not rows:
                return
            holders = [each for each in walk.holders(rows, level)[0] if each.key not in visited]
            visited.update(each.key for each in holders)
            walk.goes_further = depth > level + 1
            walk.expect(Declared.by(each.entry) for each in holders)
            rows = [row for each in holders for row in walk.uses_of(each)]


class Walk:
    """From a symbol to its uses, and from a use to what holds it, on the new side. Close it after use."""

    def __init__(self, change: Change[Any], follows: Follows) -> None:
        self._follows = follows
        self._change = change
        self._new = change.new_code
        self._steps = Steps(self._new)
        self._shared = SharedJob(self._new, Job(steps_in_worker), self._steps.take)
        self.goes_further = True
        """Whether the walk will go on from the uses that it finds next."""
        self._expected: list[Step] = []
        self._followed_bases: set[str] = set()
        self._holders: dict[tuple[Location, Location | None], list[Entry]] = {}
        """By a row's place and function, those that steps have brought since `holders` was last called."""
        self.outline = lru_cache(maxsize=MOST_FILES_HELD)(partial(own_outline, self._new))
        self.text = lru_cache(maxsize=MOST_FILES_HELD)(self._new.index.read)

    def close(self) -> None:
        self._shared.close()

    def expect(self, subjects: Iterable[Subject]) -> None:
        """Say which steps are about to be taken, so that workers can take some of them first."""
        if not self._can_share:
            return
        self._expected += filterfalse(self._steps.is_stored, map(self._step, subjects))
        if self._new.workers.have_started or len(self._expected) >= STEPS_WORTH_STARTING:
            self._shared.add((step, _SIZE_OF_A_STEP) for step in reversed(self._expected))
            self._expected = []

    @cached_property
    def _can_share(self) -> bool:
        """Processes that did not see each other's analyses in the index would each analyse every file.

        A navigator keeps its workers free for the lists that overtake a walk.
        """
        workers, index = self._new.workers, self._new.index
        index.results.open()
        return workers.are_joined and workers.are_free and index.results.is_shared

    def direct_uses(self, symbols: list[ChangedSymbol]) -> list[Row]:
        rows: list[Row] = []
        for changed in symbols:
            if changed.row.kind == "file":
                rows += self._users_of_file(changed.row.path)
                continue
            for symbol in self._steps.symbols_of(Declared.by(changed.new)) if changed.new else ():
                rows += self._with_virtual_calls(self._steps.uses_of([symbol]))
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
        rows = self.uses_from(Declared.by(reached.entry))
        return [doubted(row, reached.doubt) for row in rows] if reached.doubt else rows

    def uses_from(self, subject: Subject) -> list[Row]:
        uses, holders = self._shared.value(self._step(subject))
        self._holders.update(zip(((row.location, row.function) for row in uses.rows), holders, strict=False))
        return self._with_virtual_calls(uses)

    def _step(self, subject: Subject) -> Step:
        with_holders = Step(subject, True)
        return with_holders if self.goes_further or self._steps.is_stored(with_holders) else Step(subject, False)

    def _with_virtual_calls(self, uses: Uses) -> list[Row]:
        """Those of a base method come once in a walk, however many methods that override it are reached."""
        calls = []
        for method, base in uses.overriding:
            if (key := self._steps.key(Step(base, False))) not in self._followed_bases:
                self._followed_bases.add(key)
                calls.append(by_file(reaching(row, method, base.symbol) for row in self.uses_from(base)))
        return distinct(chain(uses.rows, *merge(calls))) if calls else uses.rows

    def holders(self, rows: Iterable[Row], depth: int) -> tuple[list[Reached], list[Row]]:
        """The functions, macros, variables, fields and types that hold the rows; and the rows that none holds."""
        found: dict[tuple[Location, str], Reached] = {}
        unheld = []
        known, self._holders = self._holders, {}
        for row in sorted(filter(self._follows, rows), key=lambda row: (not row.exact, row.path)):
            if (entries := known.get((row.location, row.function))) is None:
                entries = self._steps.holders_of(row)
            unheld += [] if entries else [row]
            for reached in (Reached(entry, depth, row.doubt) for entry in entries):
                found.setdefault(reached.key, reached)
        return list(found.values()), unheld

    def _users_of_file(self, path: str) -> list[Row]:
        doubt = "" if is_fragment(path) else f"code outside the symbols of {path} changed"
        return [doubted(row, doubt) for row in include_lines(self._new, path)]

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
