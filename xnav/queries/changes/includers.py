"""Who includes a file, and whether its code means anything without them."""

import posixpath
from collections.abc import Callable, Collection

from xnav.languages.cpp.lexical import to_bytes
from xnav.languages.cpp.preprocess.macro_lists import listed_macros
from xnav.model import Entry, Row
from xnav.queries.analysis import Analysis
from xnav.workspace.file_kinds import is_fragment


def include_lines(analysis: Analysis, path: str) -> list[Row]:
    """The file need not be indexed, or even exist any more."""
    if analysis.is_indexed(path):
        return analysis.includers(path)
    return [row for row in _includes_near(analysis, [path]) if _may_name(row.name, path)]


def included_among(analysis: Analysis, paths: Collection[str]) -> set[str]:
    """Those of some files, which are not indexed, that an `#include` names."""
    spellings = {row.name for row in _includes_near(analysis, paths)}
    names = {posixpath.basename(each.replace("\\", "/")) for each in spellings}
    named = (path for path in paths if posixpath.basename(path) in names)
    return {path for path in named if any(_may_name(each, path) for each in spellings)}


def own_outline(analysis: Analysis, path: str) -> list[Entry]:
    """What a file declares by itself. Read alone, a list of a macro's uses or a piece of an enum only seems to."""
    outline = [each for each in analysis.outline(path) if each.row.kind != "namespace"]
    if all(each.row.kind == "macro" for each in outline):
        return outline
    return list(filter(declared_by_itself(analysis, path), outline))


def declared_by_itself(analysis: Analysis, path: str) -> Callable[[Entry], bool]:
    listed = listed_macros(analysis.index.indexed_text(path))
    if is_fragment(path) and (listed or any(_is_in_declaration(analysis, row) for row in analysis.includers(path))):
        return lambda entry: entry.row.kind == "macro"
    return lambda entry: entry.row.kind == "macro" or to_bytes(entry.row.name) not in listed


def _is_in_declaration(analysis: Analysis, include: Row) -> bool:
    outline = analysis.outline(include.path)
    return any(each.first_line < include.line < each.last_line and each.row.kind != "namespace" for each in outline)


def _includes_near(analysis: Analysis, paths: Collection[str]) -> list[Row]:
    """All the `#include` lines of the files that spell the name of one of these."""
    files = {file for name in set(map(posixpath.basename, paths)) for file in analysis.index.words.may_declare(name)}
    return [row for file in sorted(files) for row in analysis.includes(file)]


def _may_name(spelled: str, path: str) -> bool:
    tail = posixpath.normpath(spelled.replace("\\", "/")).rpartition("../")[2]
    return f"/{path}".endswith(f"/{tail}")
