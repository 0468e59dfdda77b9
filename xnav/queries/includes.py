"""The `#include` lines of a file, as rows."""

import re

from xnav.indexing.index import Index
from xnav.languages.cpp.lexical import to_text
from xnav.model import Location, Row
from xnav.queries.analysis import Analysis


def include_rows(index: Index, path: str, only: str | None = None) -> list[Row]:
    """A row for each file that a line may name, or `only` for those that name one file."""
    lines = to_text(index.indexed_text(path)).split("\n")
    if index.has_changed(path):
        return []
    rows = []
    for spelled, line, column, targets in index.includes(path):
        doubt = "several files fit the name" if len(targets) > 1 else ""
        text = lines[line - 1] if line <= len(lines) else ""
        for target in targets or (spelled,):
            if only is None or (targets and target == only):
                rows.append(Row(path, line, column, spelled, target, "file", "use", not doubt, "", text, None, doubt))
    return rows


def included_at(analysis: Analysis, location: Location) -> list[str]:
    """The files that the `#include` on a line may name. The one that the build uses is first."""
    index, path, lines = (
        analysis.index,
        location.path,
        analysis.index.indexed_text(location.path).split(b"\n", location.line),
    )
    line = b"".join(lines[location.line - 1 : location.line])
    if not re.match(rb"\s*+#.*?(?:include|import)", line):
        return []
    targets = [
        target for include in index.includes(path) if include.line == location.line for target in include.targets
    ]
    start = sum(map(len, lines[: location.line - 1])) + location.line - 1
    built = index.compilation.units.included_at(path, start, start + len(line) + 1)
    return targets if built is None else list(dict.fromkeys([built, *targets]))
