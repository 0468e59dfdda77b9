"""Definitions that nothing uses."""

import re
from collections.abc import Iterable, Iterator

from xnav.model import Row, Symbol
from xnav.queries.core import Core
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
        for entry in core.outline(path):
            if _may_be_listed(entry.row) and (symbol := symbol_at(core, entry.row.location)):
                if symbol.name == entry.row.name and not (
                    core.is_referenced(symbol) or _is_called_unseen(core, symbol)
                ):
                    rows.append(entry.row)
                yield []
        yield rows


def _may_be_listed(row: Row) -> bool:
    if row.role != "definition" or row.kind in _NEVER_LISTED or row.symbol in _ENTRY_POINTS:
        return False
    # Operators, and what a macro such as a test framework's defines, are used without their names.
    is_spelled = row.text.encode("utf-8", "surrogateescape").startswith(
        row.name.encode("utf-8", "replace"), row.column - 1
    )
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
