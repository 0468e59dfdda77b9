"""Slots that are connected to signals, in Qt's manner or as in `signal.connect(slot)`."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from xnav.model import Location, Row, Symbol
from xnav.model.rows import byte_column, hit_span
from xnav.queries.analysis import Analysis

LONGEST_CALL = 6
"""In lines, from `connect` to the slot."""

_CONNECTING = r"(?P<member>\.|->)?\b(?P<function>connect|singleShot|invokeMethod|addAction)\s*\("
_SIGNAL = r"(?:\bSIGNAL\s*\(\s*|&\s*(?:\w+::)+)(\w+)(?=[^,]*,)"


class Connection(NamedTuple):
    row: Row
    """Where the slot is named."""
    signal_name: str
    """Empty for a timer, or a signal that is an object."""
    signal: Symbol | None


def connections(analysis: Analysis, uses: Iterable[Row]) -> Iterator[Connection]:
    """Those of a function's uses, which come in path order, that connect it as a slot."""
    for path, rows in groupby(uses, key=lambda row: row.path):
        lines = analysis.lines(path) if analysis.is_cpp(path) else []
        for row in rows if lines else ():
            if connection := _connection(analysis, row, lines):
                yield connection


def _connection(analysis: Analysis, row: Row, lines: list[str]) -> Connection | None:
    first = max(0, row.line - LONGEST_CALL)
    before = "\n".join([*lines[first : row.line - 1], row.text[: hit_span(row)[0]]])
    calls = re.compile(_CONNECTING).finditer(before, max(before.rfind(";"), before.rfind("{")) + 1)
    call = next((each for each in calls if before.count("(", each.end()) >= before.count(")", each.end())), None)
    if call is None:
        return None
    signal = re.compile(_SIGNAL).search(before, call.end())
    if signal is None:
        # The first method in Qt's `connect` is the signal itself.
        is_slot = call["function"] != "connect" or (
            call["member"] and "," not in before[call.end() :].partition("(")[0]
        )
        return Connection(row, "", None) if is_slot else None
    *above, start = before[: signal.start(1)].split("\n")
    location = Location(row.path, first + len(above) + 1, byte_column(start, len(start)))
    return Connection(row, signal[1], analysis.symbol_at(location))
