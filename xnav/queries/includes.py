"""The `#include` lines of a file, as rows."""

from xnav.indexing.index import Index
from xnav.languages.cpp.lexical import to_text
from xnav.model import Row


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
