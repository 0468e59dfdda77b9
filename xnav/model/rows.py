"""What can be told from rows and names alone, and how lists of rows are combined."""

import heapq
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby

from xnav.model import DECLARING_ROLES, HOLDER_KINDS, Location, Row, Symbol

Identity = Location | str

_TEST_PATH = (
    r"(?i:(^|/)((unit_?)?tests?|testing|selftests|test_?suite|test_?data)/"
    r"|(^|/|[_.-])(unit)?tests?([_.-][^/]*)?$)"
    r"|[a-z0-9]Tests?\.[^/]*$"
)


def split_name(qualified: str) -> tuple[str, str]:
    """The scope and the last name. A conversion function's name may itself hold `::`."""
    conversion = qualified.find("operator ")
    cut = qualified.rfind("::", 0, conversion if conversion >= 0 else None)
    return (qualified[:cut], qualified[cut + 2 :]) if cut >= 0 else ("", qualified)


def last_name(qualified: str) -> str:
    return split_name(qualified)[1]


def is_group(scope: str) -> bool:
    """Whether a name is one of the groups, such as `ex*`, into which a crowd of global names is divided."""
    return re.fullmatch(r"[^:]+\*", scope) is not None and not re.match(r"operator\W", scope)


def is_call(row: Row) -> bool:
    """Whether the row calls a function, a function-like macro, or an element of an array of pointers."""
    if row.effect == "may call":
        return True
    if row.kind == "macro" and row.role not in DECLARING_ROLES:
        return re.compile(r"\s*\(").match(row.text, hit_span(row)[1]) is not None
    if row.role == "read":
        return re.compile(r"(?>\[[^\[\]]*+\])++\)?\(").match(row.text, hit_span(row)[1]) is not None
    return row.role == "call"


def as_mutation(row: Row) -> Row:
    """A row that changes its object with no assignment to it, or may, as a mutation. Any other row stays as it is."""
    if row.effect == "changes":
        return row._replace(role="mutate")
    if row.effect == "may change" or (row.role == "use" and row.kind in HOLDER_KINDS):
        return doubted(row._replace(role="mutate"), "xnav cannot tell whether this changes it")
    return row


def is_test_path(path: str) -> bool:
    return re.search(_TEST_PATH, path) is not None


def hit_span(row: Row) -> tuple[int, int]:
    """Where the name stands in `row.text`, in characters."""
    start = character_index(row.text, row.column)
    if row.kind == "file" and row.role == "text":
        return start, start
    return start, min(start + len(row.name), len(row.text))


def character_index(text: str, column: int) -> int:
    if text.isascii():
        return column - 1
    return len(encoded_line(text)[: column - 1].decode("utf-8", "surrogateescape"))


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


def by_line(rows: Iterable[Row]) -> Iterator[list[Row]]:
    for _, hits in groupby(rows, key=lambda row: (row.path, row.line)):
        yield list(hits)


def merge(answers: Iterable[Iterable[list[Row]]]) -> Iterator[list[Row]]:
    """Join streamed answers into one, still a batch a file in path order."""
    batches = heapq.merge(*(filter(None, answer) for answer in answers), key=lambda batch: batch[0].path)
    for _, same_file in groupby(batches, key=lambda batch: batch[0].path):
        yield sorted(distinct(chain.from_iterable(same_file)), key=_place)


def identity(symbol: Symbol) -> Identity:
    """What tells symbols apart, wherever each was found. A name from outside the tree has only its spelling."""
    return symbol.location if symbol.sites else symbol.qualified


def checksum(value: object) -> str:
    """Stands for plain data in a key, and is the same in every process."""
    data = ascii(value).encode()
    return f"{zlib.crc32(data):x}-{zlib.crc32(data[::-1]):x}"


def meant(symbols: list[Symbol]) -> list[Symbol]:
    """Of the symbols at one place, those that the name refers to. `Foo(1)` also leads to the class."""
    return symbols if not symbols or symbols[0].doubt else symbols[:1]


def gathered(ask: Callable[[Symbol], list[Row]], symbols: Iterable[Symbol]) -> list[list[Row]]:
    """The short answers for all that one target may mean, as one: a batch a file, in path order."""
    rows = distinct(doubted(row, symbol.doubt) for symbol in symbols for row in ask(symbol))
    return by_file(sorted(rows, key=lambda row: row.path))


def streamed(ask: Callable[[Symbol], Iterator[list[Row]]], symbols: Iterable[Symbol]) -> Iterator[list[Row]]:
    """The streamed answers for all that one target may mean, as one."""
    answers = [_with_doubt(ask(symbol), symbol.doubt) for symbol in symbols]
    return answers[0] if len(answers) == 1 else merge(answers)


@lru_cache(maxsize=1)
def encoded_line(text: str) -> bytes:
    """Cached, as a very long line may have thousands of rows."""
    return text.encode("utf-8", "surrogateescape")


def _with_doubt(batches: Iterator[list[Row]], doubt: str) -> Iterator[list[Row]]:
    return ([doubted(row, doubt) for row in batch] for batch in batches) if doubt else batches


def _place(row: Row) -> tuple[int, int]:
    return row.line, row.column
