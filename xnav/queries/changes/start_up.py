"""Code that runs before `main`, as a registration does. Nothing names it, so what it calls shows whom it affects."""

from collections.abc import Callable

from xnav.model import FUNCTION_KINDS, Entry, Row
from xnav.model.rows import is_test_path
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.calls.graph import CallGraph
from xnav.queries.symbols.annotations import with_leading_annotations

_CONSTRUCTOR = lazy_pattern(rb"__attribute__\s*\(\([^{;]*constructor|gnu::constructor")
_NEVER_RUNS = lazy_pattern(r"\s*(?:#|using\b|template\b|extern\b|_?[sS]tatic_assert\b)")


def files_called_at_start_up(open_side: Callable[[], Analysis], entry: Entry, text: bytes) -> set[str]:
    """The entry's own file and those that define what it calls. None at all unless it calls something at start-up.

    The old side of a change is costly to open, so `text`, which is that of the entry's file, is looked at first.
    """
    row = entry.row
    if row.kind == "function":
        head = text[with_leading_annotations(text, entry.start) : entry.end].partition(b"{")[0]
        may_run = _CONSTRUCTOR.search(head) is not None
    else:
        may_run = not _NEVER_RUNS.match(row.text) and (row.kind != "variable" or row.role == "definition")
    if not may_run or not (side := open_side()).is_indexed(row.path):
        return set()
    if row.kind == "variable" and any(map(side.is_referenced, side.symbols_at(row.location)[:1])):
        return set()
    calls = _calls(side, entry, set())
    if not calls:
        return set()
    # What a test file calls at start-up is its framework, which runs the same for the tests of other files.
    if is_test_path(row.path):
        return {row.path}
    callees = [CallGraph(side).callee(each) for each in calls if each.kind in FUNCTION_KINDS]
    return {row.path, *(each.location.path for each in callees if each and each.sites)}


def _calls(side: Analysis, entry: Entry, seen_macros: set[str]) -> list[Row]:
    """On an entry's lines, and in the macros that they use."""
    lines = entry.row.path, entry.first_line, entry.last_line
    rows = side.rows_in(*lines)
    calls = [row for row in rows if row.role == "call"] + side.implicit_calls(*lines)
    for row in rows:
        if row.kind == "macro" and row.role != "definition" and row.name not in seen_macros:
            seen_macros.add(row.name)
            for macro in side.symbols_at(row.location):
                outline = side.outline(macro.location.path) if side.is_indexed(macro.location.path) else []
                for definition in (each for each in outline if each.row.location == macro.location):
                    calls += _calls(side, definition, seen_macros)
    return calls
