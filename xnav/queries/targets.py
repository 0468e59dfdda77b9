"""Questions about everything that one target may mean: several symbols, some of them in doubt."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from xnav.model import Location, Row, Symbol
from xnav.queries.rows import by_file, distinct, doubted, merge

if TYPE_CHECKING:
    from xnav.queries.core import Core


def definitions(core: "Core", symbols: Iterable[Symbol]) -> list[Row]:
    """Best first."""
    return list(each_definition(core, symbols))


def each_definition(core: "Core", symbols: Iterable[Symbol]) -> Iterator[Row]:
    """`definitions`, one at a time."""
    seen = set()
    for symbol in symbols:
        for row in core.each_definition(symbol):
            if row[:4] not in seen:
                seen.add(row[:4])
                yield doubted(row, symbol.doubt)


def gathered(ask: Callable[[Symbol], list[Row]], symbols: Iterable[Symbol]) -> list[list[Row]]:
    """Short answers as one: a batch a file, in path order."""
    rows = distinct(doubted(row, symbol.doubt) for symbol in symbols for row in ask(symbol))
    return by_file(sorted(rows, key=lambda row: row.path))


def streamed(ask: Callable[[Symbol], Iterator[list[Row]]], symbols: Iterable[Symbol]) -> Iterator[list[Row]]:
    """Streamed answers as one."""
    answers = [_with_doubt(ask(symbol), symbol.doubt) for symbol in symbols]
    return answers[0] if len(answers) == 1 else merge(answers)


def meant(symbols: list[Symbol]) -> list[Symbol]:
    """Of the symbols at one place, those that the name refers to. `Foo(1)` also leads to the class."""
    return symbols if not symbols or symbols[0].doubt else symbols[:1]


def symbol_at(core: "Core", location: Location) -> Symbol | None:
    return next(iter(core.symbols_at(location)), None)


def symbols_of(core: "Core", rows: Iterable[Row]) -> list[Symbol]:
    return [symbol for row in rows if (symbol := symbol_at(core, row.location))]


def _with_doubt(batches: Iterator[list[Row]], doubt: str) -> Iterator[list[Row]]:
    return ([doubted(row, doubt) for row in batch] for batch in batches) if doubt else batches
