"""The `#include` lines of a file as rows, the chains that they make, and what each gives."""

import re
from collections.abc import Callable

from xnav.indexing.index import Index
from xnav.languages.cpp.lexical import to_text
from xnav.languages.prelude import PRELUDE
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
    index, path = analysis.index, location.path
    lines = index.indexed_text(path).split(b"\n", location.line)
    line = b"".join(lines[location.line - 1 : location.line])
    if not re.match(rb"\s*+#.*?(?:include|import)", line):
        return []
    targets = [
        target for include in index.includes(path) if include.line == location.line for target in include.targets
    ]
    start = sum(map(len, lines[: location.line - 1])) + location.line - 1
    built = index.compilation.units.included_at(path, start, start + len(line) + 1)
    return targets if built is None else list(dict.fromkeys([built, *targets]))


def include_path(analysis: Analysis, path: str, header: str) -> list[Row]:
    """`header` is a path, or the end of one as an `#include` spells it."""
    index = analysis.index
    analysis.check(path)
    entered = index.compilation.units.included_by(path)

    def is_built(row: Row) -> bool:
        start, end = analysis.finder.places.span(row.path, row.line, row.line)
        targets = {target for offset, target in entered.get(row.path, {}).items() if start <= offset < end}
        return row.symbol in targets or (bool(targets) and not analysis.is_indexed(row.symbol))

    def shortest(follows: Callable[[Row], bool]) -> list[Row]:
        chains, pending = {path: list[Row]()}, [path]
        for file in pending:
            analysis.checkpoint()
            for row in filter(follows, include_rows(index, file)):
                if row.symbol not in chains:
                    chains[row.symbol] = [*chains[file], row]
                    if f"/{row.symbol}".endswith(f"/{header.removeprefix('/')}"):
                        return chains[row.symbol]
                    pending += [row.symbol] if analysis.is_indexed(row.symbol) else []
        return []

    if built := shortest(is_built):
        return [row._replace(exact=True, doubt="") for row in built]
    context = analysis.finder.context
    rows = shortest(lambda _: True)
    return [row._replace(active=not context.is_left_out(row.path, analysis.offset(row.location))) for row in rows]


def names_taken(analysis: Analysis, location: Location) -> list[Row]:
    """A file's first use of each name that it gets through the `#include` on a line."""
    from xnav.queries.symbols.names_in_file import meanings, row_of

    places, path = analysis.finder.places, location.path
    headers = [header for header in included_at(analysis, location) if analysis.is_indexed(header)]
    seen = [analysis.index.visible(header) for header in headers]
    rows: dict[object, Row] = {}
    for occurrence, meaning in meanings(places, path, 0, len(places.context.text(path)), None) if seen else ():
        decls = [decl for group in meaning.groups for decl in group if decl.path not in (path, PRELUDE)]
        homes = [decl.path for decl in decls if decl.kind != "namespace" and any(decl.path in each for each in seen)]
        if homes and decls[0] not in rows:
            message = "" if set(homes) & set(headers) else f"through it, from {homes[0]}"
            rows[decls[0]] = row_of(places, path, occurrence, meaning)._replace(message=message)
    return list(rows.values())
