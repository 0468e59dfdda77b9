"""What every front end says about a row, and how lists of rows are combined."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby

from xnav.model import Row
from xnav.workspace.terminal import visible

FUNCTION_KINDS = frozenset({"function", "method", "constructor", "destructor"})
CLASS_KINDS = frozenset({"class", "struct", "union"})
LOCAL_KINDS = frozenset({"parameter", "local", "label"})
DECLARING_ROLES = frozenset({"definition", "declaration"})
LONGEST_LINE = 10_000

_CONTEXT_BYTES = 100
_TEST_PATH = (
    r"(?i:(^|/)((unit_?)?tests?|testing|selftests|test_?suite|test_?data)/"
    r"|(^|/|[_.-])(unit)?tests?([_.-][^/]*)?$)"
    r"|[a-z0-9]Tests?\.[^/]*$"
)


def note(row: Row) -> str:
    """The remark after a row's text: `in parse()`, `member in X`, `in parse() argument`."""
    inside = f"in {last_name(row.scope)}()" if row.function else ""
    return f"{inside} {declared_kind(row)}".strip()


def line_note(rows: Sequence[Row]) -> str:
    """One remark for all the hits of a line. A function's own name counts as inside it."""
    functions = [last_name(row.scope) for row in rows if row.function]
    functions += [last_name(row.symbol) for row in rows if row.role == "definition" and row.kind in FUNCTION_KINDS]
    inside = f"in {functions[0]}()" if functions else ""
    return f"{inside} {next(filter(None, map(declared_kind, rows)), '')}".strip()


def declared_kind(row: Row) -> str:
    """OpenGrok's word for what the row declares; empty if it declares nothing."""
    if row.role not in DECLARING_ROLES or row.kind in ("file", "unknown"):
        return ""
    if row.kind == "field":
        owner = split_name(row.symbol)[0]
        return f"member in {owner}" if owner else "member"
    if row.kind in FUNCTION_KINDS:
        return "function"
    return "argument" if row.kind == "parameter" else row.kind


def split_name(qualified: str) -> tuple[str, str]:
    """The scope and the last name. A conversion function's name may itself hold `::`."""
    conversion = qualified.find("operator ")
    cut = qualified.rfind("::", 0, conversion if conversion >= 0 else None)
    return (qualified[:cut], qualified[cut + 2 :]) if cut >= 0 else ("", qualified)


def last_name(qualified: str) -> str:
    return split_name(qualified)[1]


def is_call(row: Row) -> bool:
    """Whether the row calls a function, a function-like macro, or an element of an array of pointers."""
    if row.kind == "macro" and row.role not in DECLARING_ROLES:
        return re.compile(r"\s*\(").match(row.text, hit_span(row)[1]) is not None
    if row.role == "read":
        return re.compile(r"(?>\[[^\[\]]*+\])++\)?\(").match(row.text, hit_span(row)[1]) is not None
    return row.role == "call"


def is_test_path(path: str) -> bool:
    return re.search(_TEST_PATH, path) is not None


def vimgrep(row: Row, path: str | None = None) -> str:
    """The row as a quickfix line. `path` replaces the row's own, to open from another folder."""
    return f"{openable(path or row.path)}:{row.line}:{row.column}:{visible(excerpt(row))}"


def excerpt(row: Row) -> str:
    """The row's line, or the part around the name if a copy for each of its hits would be too much."""
    if len(row.text) <= LONGEST_LINE:
        return row.text
    start = max(row.column - 1 - _CONTEXT_BYTES, 0)
    return f"...{_encoded(row.text)[start : row.column + _CONTEXT_BYTES].decode('utf-8', 'ignore')}..."


def openable(path: str) -> str:
    """A path without control characters that keeps the bytes which are not UTF-8, so that it still opens."""
    if path.isprintable():
        return path
    return "".join(char if "\udc80" <= char <= "\udcff" else visible(char) for char in path)


def hit_span(row: Row) -> tuple[int, int]:
    """Where the name stands in `row.text`, in characters."""
    start = character_index(row.text, row.column)
    if row.kind == "file" and row.role == "text":
        return start, start
    return start, min(start + len(row.name), len(row.text))


def character_index(text: str, column: int) -> int:
    if text.isascii():
        return column - 1
    return len(_encoded(text)[: column - 1].decode("utf-8", "surrogateescape"))


def byte_column(text: str, index: int) -> int:
    return len(text[:index].encode("utf-8", "surrogateescape")) + 1


def file_row(path: str, first_line: str) -> Row:
    """A row that stands for a whole file."""
    return Row(path, 1, 1, path.rpartition("/")[2], path, "file", "text", True, "", first_line)


def doubted(row: Row, doubt: str) -> Row:
    """The row as only possible, if there is a doubt."""
    return row._replace(exact=False, doubt=row.doubt or doubt) if doubt else row


def distinct(rows: Iterable[Row]) -> list[Row]:
    """One row for each place, in the order given; an exact row replaces a possible one."""
    kept: dict[tuple[str, int, int, str], Row] = {}
    for row in rows:
        place = row[:4]
        if place not in kept or (row.exact and not kept[place].exact):
            kept[place] = row
    return list(kept.values())


def by_file(rows: Iterable[Row]) -> list[list[Row]]:
    """One batch a file, in the order that the files first appear, each in line order."""
    files: dict[str, list[Row]] = {}
    for row in rows:
        files.setdefault(row.path, []).append(row)
    return [sorted(batch, key=_place) for batch in files.values()]


def merge(answers: Iterable[Iterable[list[Row]]]) -> Iterator[list[Row]]:
    """Join streamed answers into one, still a batch a file in path order.

    Empty batches pass straight through, so the reader can stop as promptly as with a single answer.
    """
    batches = heapq.merge(*answers, key=lambda batch: batch[0].path if batch else "")
    pending: list[list[Row]] = []
    for batch in batches:
        if batch and pending and pending[0][0].path != batch[0].path:
            yield _joined(pending)
            pending = []
        else:
            yield []
        if batch:
            pending.append(batch)
    if pending:
        yield _joined(pending)


def by_line(rows: Iterable[Row]) -> Iterator[list[Row]]:
    for _, hits in groupby(rows, key=lambda row: (row.path, row.line)):
        yield list(hits)


@lru_cache(maxsize=1)
def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _joined(batches: list[list[Row]]) -> list[Row]:
    return sorted(distinct(chain.from_iterable(batches)), key=_place)


def _place(row: Row) -> tuple[int, int]:
    return row.line, row.column
