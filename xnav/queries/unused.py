"""Definitions that nothing uses: one rule for the command's list and for the source pane's unreferenced look."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from xnav.languages.registry import language_of
from xnav.model import CLASS_KINDS, LOCAL_KINDS, Entry, Location, Row, Symbol
from xnav.model.rows import hit_span
from xnav.queries.core import Core
from xnav.workspace.file_kinds import is_source

MOST_FILES_FOR_A_LOOK = 140
"""Searching more files than this for each definition on the screen would make scrolling costly."""
MOST_FILES_WHILE_INDEXING = 3
"""Each may have all its headers to extract first, which cannot give way to a key."""

_NEVER_UNUSED = frozenset({"namespace", "constructor", "destructor"})
_ENTRY_POINTS = frozenset({"main", "wmain", "WinMain", "wWinMain", "DllMain", "_start"})
_CALLED_BY_GENERATED_PARSERS = frozenset({"yylex", "yyerror", "yywrap"})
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
        entries = core.outline(path)
        rows = [entry.row for entry in entries if _may_be_unused(entry.row) and entry.row.kind not in LOCAL_KINDS]
        yield from core.expect_searches(path, [row.name for row in rows])
        if found := [row for row in rows if (each := _defined_by(core, row)) and _is_unused(core, each, row, entries)]:
            yield found
        core.checkpoint()


def looks_unused(core: Core, location: Location) -> bool:
    row = core.row_at(location) if location.path in core.index.paths() else None
    symbol = _defined_by(core, row) if row and _may_be_unused(row) else None
    if row is None or symbol is None or _takes_long_to_search(core, symbol):
        return False
    return _is_unused(core, symbol, row, core.outline(row.path) if _is_type(row) else [])


def _takes_long_to_search(core: Core, symbol: Symbol) -> bool:
    if symbol.kind in LOCAL_KINDS:
        return False
    if not core.index.is_complete:
        return core.index.word_count(symbol.name) > MOST_FILES_WHILE_INDEXING
    home = symbol.location.path
    is_private = is_source(home) and all(path == home for path, _, _ in symbol.sites)
    return not is_private and core.index.word_count(symbol.name) > MOST_FILES_FOR_A_LOOK


def _defined_by(core: Core, row: Row) -> Symbol | None:
    symbol = core.symbol_at(row.location)
    return symbol if symbol and row.name in language_of(row.path).spellings(symbol.name) else None


def _is_unused(core: Core, symbol: Symbol, row: Row, outline: list[Entry]) -> bool:
    return not (core.is_referenced(symbol) or _is_called_unseen(core, symbol) or _is_used_unnamed(core, row, outline))


def _is_type(row: Row) -> bool:
    return row.kind in CLASS_KINDS or row.kind == "enum"


def _may_be_unused(row: Row) -> bool:
    if row.role != "definition" or row.kind in _NEVER_UNUSED or row.symbol in _ENTRY_POINTS:
        return False
    if row.symbol in _CALLED_BY_GENERATED_PARSERS or not language_of(row.path).shows_uses(row.kind, row.name):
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


def _is_used_unnamed(core: Core, row: Row, outline: list[Entry]) -> bool:
    """A type is used by what is declared after its closing brace, and an enum through its enumerators."""
    if not _is_type(row):
        return False
    entries = dropwhile(lambda entry: entry.row.location != row.location, outline)
    own = next(entries, None)
    if own is None:
        return False
    for entry in entries:
        if entry.row.line > own.last_line:
            break
        if entry.depth <= own.depth:
            return re.search(r"}[\w\s*()]*$", entry.row.text[: hit_span(entry.row)[0]]) is not None
        if own.row.kind == "enum" and any(map(core.is_referenced, core.symbols_at(entry.row.location))):
            return True
    return False
