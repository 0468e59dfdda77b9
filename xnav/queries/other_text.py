"""The lines outside the code that spell a name: in tables, schemas, scripts and the sources of other languages."""

from collections.abc import Iterable, Iterator

from xnav.languages.cpp.lexical import to_bytes, to_text, word_offsets
from xnav.model import LOCAL_KINDS, Row, Symbol
from xnav.queries.analysis import Analysis
from xnav.workspace.file_kinds import file_kind, is_document

MOST_FILES_OF_A_GENERATED_NAME = 20


def unresolved_spellings(analysis: Analysis, symbol: Symbol) -> Iterator[list[Row]]:
    """A generator, a script or another language may use a symbol of the tree there."""
    if symbol.sites and symbol.kind not in LOCAL_KINDS and symbol.name.isidentifier():
        doubt = "this file is no code that xnav reads, and spells the name"
        yield from _rows(analysis, _spelling(analysis, symbol.name), symbol.name, symbol, doubt)


def generator_inputs(analysis: Analysis, symbol: Symbol) -> list[Row]:
    """For a name that no code declares, the lines from which the build may generate it."""
    index = analysis.index
    if symbol.qualified.startswith("std::") or symbol.location.path not in index.paths():
        return []
    includes = (each for path in index.visible(symbol.location.path) for each in index.includes(path))
    missing = {_stem(each.spelled) for each in includes if not each.targets}
    # A generator also makes accessors of a name, as `set_size` of `size`.
    for word in filter(None, (symbol.name, f"D{symbol.name}", symbol.name.partition("_")[2])):
        paths = _spelling(analysis, word)
        likely = [path for path in paths if _stem(path) in missing]
        if word.endswith(symbol.name) and len(paths) <= MOST_FILES_OF_A_GENERATED_NAME:
            likely += [path for path in paths if path not in likely]
        doubt = "no code declares it, but this file spells the name"
        if rows := [row for batch in _rows(analysis, likely, word, symbol, doubt) for row in batch]:
            return rows
    return []


def _spelling(analysis: Analysis, word: str) -> list[str]:
    def is_unread(path: str) -> bool:
        return path not in code or file_kind(path) == "build script"

    code = analysis.index.paths()
    paths = analysis.text_files.index().words.files(word)
    return sorted(path for path in paths if is_unread(path) and not is_document(path))


def _rows(analysis: Analysis, paths: Iterable[str], word: str, symbol: Symbol, doubt: str) -> Iterator[list[Row]]:
    for path in paths:
        analysis.checkpoint()
        text, rows, line, counted = analysis.text_files.index().indexed_text(path), list[Row](), 1, 0
        for offset in word_offsets(text, to_bytes(word)):
            line, counted = line + text.count(b"\n", counted, offset), offset
            start, end = text.rfind(b"\n", 0, offset) + 1, text.find(b"\n", offset)
            if not rows or rows[-1].line != line:
                place, whole = (path, line, offset - start + 1), to_text(text[start : end if end >= 0 else None])
                rows.append(Row(*place, word, symbol.qualified, symbol.kind, "text", False, "", whole, doubt=doubt))
        if rows:
            yield rows


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].removesuffix("_generated")
