"""From a target, as a C programmer types it, to the symbols that it means."""

import re
from typing import TYPE_CHECKING

from xnav.model import Entry, Location, Symbol, XnavError
from xnav.model.columns import location_of
from xnav.model.rows import byte_column, identity
from xnav.model.targets import Target, read_name
from xnav.queries.outside import outside_symbols_named

if TYPE_CHECKING:
    from xnav.queries.analysis import Analysis

SAMPLED_FILES = 50
"""What `a->b` means is looked up in this many of the files that write it."""


def symbols_of_target(analysis: "Analysis", target: Target, outside: bool) -> list[Symbol]:
    if target.line is not None and target.column is not None:
        return analysis.symbols_at(
            location_of(target, analysis.lines(target.path) if target.message else []), outside=outside
        )
    if target.line is not None:
        return _symbols_around(analysis, target.path, target.line)
    own = _symbols_named(analysis, target.name)
    return own + outside_symbols_named(analysis, read_name(target.name).qualified, own) if outside else own


def _symbols_named(analysis: "Analysis", typed: str) -> list[Symbol]:
    name = read_name(typed)
    found = analysis.finder.named(name.qualified)
    if name.is_access and not found:
        found = _accessed(analysis, name.qualified.split("::"))
    fitting = [symbol for symbol in found if symbol.kind in name.kinds]
    return fitting if fitting or name.tag else found


def _symbols_around(analysis: "Analysis", path: str, line: int) -> list[Symbol]:
    """The definition that starts on a line, or else the innermost that holds it."""
    entries = [entry for entry in analysis.outline(path) if entry.first_line <= line <= entry.last_line]
    if not entries and not 0 < line <= len(analysis.lines(path)):
        raise XnavError(f"{path} has no line {line}")

    def unlikeliness(entry: Entry) -> tuple[bool, bool, int]:
        starts_here = entry.first_line <= line <= entry.row.line
        return entry.row.kind == "namespace", not starts_here, entry.depth if starts_here else -entry.depth

    best = min(entries, key=unlikeliness, default=None)
    return analysis.symbols_at(best.row.location)[:1] if best else []


def _accessed(analysis: "Analysis", words: list[str]) -> list[Symbol]:
    """The members that the code means where it writes `a->b` or `a.b`, the commonest first. `a` may be any local."""
    written = re.compile(
        r"\b" + r"(?:\[[^\]]*\])*\s*(?:\.|->)\s*".join(f"({re.escape(word)})" for word in words) + r"\b"
    )
    paths = sorted(set(analysis.index.paths()).intersection(*map(analysis.index.files_with_word, words)))
    meanings: list[Symbol] = []
    files = 0
    for path in paths:
        analysis.checkpoint()
        for number, text in enumerate(
            analysis.index.indexed_text(path).decode("utf-8", "surrogateescape").split("\n"), 1
        ):
            match = written.search(text) if words[-1] in text else None
            symbol = match and analysis.symbol_at(Location(path, number, byte_column(text, match.start(len(words)))))
            if symbol and not symbol.doubt:
                meanings.append(symbol)
                files += 1
                break
        if files == SAMPLED_FILES:
            break
    keys = list(map(identity, meanings))
    return sorted(dict(zip(keys, meanings, strict=True)).values(), key=lambda symbol: -keys.count(identity(symbol)))
