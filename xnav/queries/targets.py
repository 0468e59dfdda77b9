"""From a target, as a C programmer types it, to the symbols that it means."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from xnav.model import Entry, Location, Symbol, XnavError
from xnav.model.rows import byte_column, identity
from xnav.model.targets import read_name

if TYPE_CHECKING:
    from xnav.queries.core import Core

SAMPLED_FILES = 50
"""What `a->b` means is looked up in this many of the files that write it."""


def symbols_named(core: "Core", typed: str, lookup: Callable[[str], list[Symbol]]) -> list[Symbol]:
    """`lookup` gives the symbols that a qualified name fits."""
    name = read_name(typed)
    found = lookup(name.qualified)
    if name.is_access and not found:
        found = _accessed(core, name.qualified.split("::"))
    fitting = [symbol for symbol in found if symbol.kind in name.kinds]
    return fitting if fitting or name.tag else found


def symbols_around(core: "Core", path: str, line: int) -> list[Symbol]:
    """The definition that starts on a line, or else the innermost that holds it."""
    entries = [entry for entry in core.outline(path) if entry.first_line <= line <= entry.last_line]
    if not entries and not 0 < line <= len(core.lines(path)):
        raise XnavError(f"{path} has no line {line}")

    def unlikeliness(entry: Entry) -> tuple[bool, bool, int]:
        starts_here = entry.first_line <= line <= entry.row.line
        return entry.row.kind == "namespace", not starts_here, entry.depth if starts_here else -entry.depth

    best = min(entries, key=unlikeliness, default=None)
    return core.symbols_at(best.row.location)[:1] if best else []


def _accessed(core: "Core", words: list[str]) -> list[Symbol]:
    """The members that the code means where it writes `a->b` or `a.b`, the commonest first. `a` may be any local."""
    written = re.compile(
        r"\b" + r"(?:\[[^\]]*\])*\s*(?:\.|->)\s*".join(f"({re.escape(word)})" for word in words) + r"\b"
    )
    paths = sorted(set(core.index.paths()).intersection(*map(core.index.files_with_word, words)))
    meanings: list[Symbol] = []
    files = 0
    for path in paths:
        core.checkpoint()
        for number, text in enumerate(core.index.indexed_text(path).decode("utf-8", "surrogateescape").split("\n"), 1):
            match = written.search(text) if words[-1] in text else None
            symbol = match and core.symbol_at(Location(path, number, byte_column(text, match.start(len(words)))))
            if symbol and not symbol.doubt:
                meanings.append(symbol)
                files += 1
                break
        if files == SAMPLED_FILES:
            break
    keys = list(map(identity, meanings))
    return sorted(dict(zip(keys, meanings, strict=True)).values(), key=lambda symbol: -keys.count(identity(symbol)))
