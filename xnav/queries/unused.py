"""Definitions that nothing uses."""

import re
from collections.abc import Iterable, Iterator

from xnav.model import Entry, Row, Symbol
from xnav.queries.core import Core
from xnav.queries.rows import CLASS_KINDS, hit_span
from xnav.queries.targets import symbol_at

_NEVER_LISTED = frozenset({"namespace", "constructor", "destructor", "parameter", "local", "label"})
_ENTRY_POINTS = frozenset({"main", "wmain", "WinMain", "wWinMain", "DllMain"})
# The language calls these by name: range-for and coroutines.
_PROTOCOL = frozenset({
    "begin", "end", "promise_type", "get_return_object", "initial_suspend", "final_suspend", "unhandled_exception",
    "return_value", "return_void", "yield_value", "await_ready", "await_suspend", "await_resume", "await_transform",
})  # fmt: skip
_KEPT_BY_THE_TOOLCHAIN = r"(?:__attribute__\s*\(\(|gnu::)[^;{]*?\b_*(?:constructor|destructor|used)_*\b"


def unused(core: Core, paths: Iterable[str]) -> Iterator[list[Row]]:
    """`paths` are files or folders; none stands for the whole tree."""
    wanted = {path.strip("/") for path in paths}
    folders = tuple(f"{path}/" for path in wanted)
    everything = not wanted or bool(wanted & {"", "."})
    for path in sorted(each for each in core.index.paths() if everything or each in wanted or each.startswith(folders)):
        rows = []
        entries = core.outline(path)
        yield from core.expect_searches(path, [entry.row.name for entry in entries if _may_be_listed(entry.row)])
        for number, entry in enumerate(entries):
            if _may_be_listed(entry.row) and (symbol := symbol_at(core, entry.row.location)):
                is_used = core.is_referenced(symbol) or _is_called_unseen(core, symbol)
                if symbol.name == entry.row.name and not (is_used or _is_used_unnamed(core, entries, number)):
                    rows.append(entry.row)
                yield []
        yield rows


def _may_be_listed(row: Row) -> bool:
    if row.role != "definition" or row.kind in _NEVER_LISTED or row.symbol in _ENTRY_POINTS:
        return False
    # Operators, and what a macro such as a test framework's defines, are used without their names.
    is_spelled = row.text.startswith(row.name, hit_span(row)[0])
    return bool(row.name) and is_spelled and not re.match(r"operator\b", row.name)


def _is_called_unseen(core: Core, symbol: Symbol) -> bool:
    if symbol.name in _PROTOCOL and core.is_cpp(symbol.location.path):
        return True
    if symbol.kind == "function":
        return re.search(_KEPT_BY_THE_TOOLCHAIN, core.definitions(symbol)[0].text) is not None
    if symbol.kind != "method":
        return False
    # The keyword also reveals an override of a base that is outside the tree.
    heads = [row.text for row in core.declarations(symbol)] + [core.info(symbol).signature]
    return bool(core.overridden(symbol)) or any(re.search(r"\)[^{;]*\b(?:override|final)\b", head) for head in heads)


def _is_used_unnamed(core: Core, entries: list[Entry], number: int) -> bool:
    """A type is used by what is declared after its closing brace, and an enum through its enumerators."""
    own = entries[number]
    if own.row.kind not in CLASS_KINDS and own.row.kind != "enum":
        return False
    for entry in entries[number + 1 :]:
        if entry.row.line > own.last_line:
            break
        if entry.depth <= own.depth:
            return re.search(r"}[\w\s*()]*$", entry.row.text[: hit_span(entry.row)[0]]) is not None
        if own.row.kind == "enum" and any(map(core.is_referenced, core.symbols_at(entry.row.location))):
            return True
    return False
