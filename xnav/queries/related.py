"""What belongs together: the symbols that must change with one, and the header of a source file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from os.path import commonpath, dirname

from xnav.model import CLASS_KINDS, HOLDER_KINDS, Row, Symbol
from xnav.model.rows import by_file, distinct, doubted, identity, split_name
from xnav.queries.analysis import Analysis
from xnav.queries.calls.flows import Flow
from xnav.queries.calls.pointers import Pointers
from xnav.workspace.file_kinds import is_source

_SAMPLED_DECLARATIONS = 24
"""A file's counterpart is chosen by where this many of its functions are also declared or defined."""
_INNER_SUFFIXES = ("-inl", "_inl", ".inl", "_impl", "-impl", "_p", "_priv", "_private", "_internal")


def family(analysis: Analysis, symbol: Symbol) -> list[Symbol]:
    """The symbol comes first."""
    if symbol.kind == "method":
        others = _virtual_family(analysis, symbol)
    elif symbol.kind in CLASS_KINDS or symbol.kind in ("constructor", "destructor"):
        others = _class_family(analysis, symbol)
    else:
        others = Pointers(analysis).held(symbol) if symbol.kind in HOLDER_KINDS else []
    members = {identity(each): each._replace(doubt=symbol.doubt) for each in (symbol, *others)}
    return list(members.values())


def implementations(analysis: Analysis, symbol: Symbol) -> Iterator[list[Row]]:
    """The functions that are stored directly come first, as those that arrive through other pointers take longer."""

    def in_order(rows: Iterable[Row]) -> Iterable[list[Row]]:
        distance = analysis.index.compilation.viewpoint("").distance
        return by_file(sorted(rows, key=lambda row: (distance(row.path)[:-1], row.path)))

    if symbol.kind not in HOLDER_KINDS:
        return iter(in_order(analysis.overrides(symbol)))

    def rows_of(function: Symbol, flows: list[Flow]) -> list[Row]:
        tables = ", ".join(dict.fromkeys(flow.within for flow in flows if flow.within))
        doubt = "" if flows else "it arrives through another pointer"
        if flows and all(flow.is_guess for flow in flows):
            doubt = "it may be stored in another pointer of the same name or shape"
        return [
            doubted(row._replace(message=tables and f"in {tables}"), doubt) for row in analysis.definitions(function)
        ]

    def batches() -> Iterator[list[Row]]:
        for stores in Pointers(analysis).stores(symbol):
            yield from in_order(distinct(row for each in stores for row in rows_of(*each)))

    return analysis.index.results.remembered_batches(analysis.key("implementations", symbol), batches)


def counterparts(analysis: Analysis, path: str) -> list[str]:
    """The headers of a source file, or the source files of a header, the likeliest first.

    Files of the same name come first, if one includes the other or they share a folder or declarations. Then come
    those that declare what the file defines, or the reverse.
    """
    shared = _shared_functions(analysis, path)
    linked = {row.symbol for row in analysis.includes(path)} if is_source(path) else set(analysis.index.includers(path))
    namesakes = {each for each in analysis.index.paths() if _stem(each) == _stem(path) and _is_other_sort(each, path)}
    near = {each for each in namesakes if each in linked or each in shared or dirname(each) == dirname(path)}

    def unlikeliness(other: str) -> tuple[bool, int, bool, int, int, str]:
        common = len(commonpath([f"/{other}", f"/{path}"]))
        return other not in namesakes, -shared[other], other not in linked, -common, len(other), other

    return sorted(near | shared.keys() or namesakes, key=unlikeliness)


def _virtual_family(analysis: Analysis, method: Symbol) -> list[Symbol]:
    """With multiple inheritance, one override ties together the methods of bases that know nothing of each other."""
    found, pending = {identity(method): method}, [method]
    while pending:
        analysis.checkpoint()
        current = pending.pop()
        for other in analysis.symbols_of(analysis.overridden(current) + analysis.overrides(current)):
            if identity(other) not in found:
                found[identity(other)] = other
                pending.append(other)
    return list(found.values())


def _class_family(analysis: Analysis, symbol: Symbol) -> list[Symbol]:
    qualified = symbol.qualified if symbol.kind in CLASS_KINDS else split_name(symbol.qualified)[0]
    name = split_name(qualified)[1]
    homes = {path for path, _, _ in symbol.sites}
    classes = [symbol] if symbol.kind in CLASS_KINDS else _declared_in(homes, analysis.find(f"::{qualified}"))
    homes.update(path for each in classes for path, _, _ in each.sites)
    special = analysis.find(f"::{qualified}::{name}") + analysis.find(f"::{qualified}::~{name}")
    return classes + _declared_in(homes, special)


def _declared_in(paths: set[str], symbols: list[Symbol]) -> list[Symbol]:
    """Other files may have classes of their own with the same name."""
    return [symbol for symbol in symbols if any(path in paths for path, _, _ in symbol.sites)]


def _shared_functions(analysis: Analysis, path: str) -> Counter[str]:
    """The files of the other sort that also declare or define some of this one's functions, with how many."""
    role = "definition" if is_source(path) else "declaration"
    rows = [entry.row for entry in analysis.outline(path)]
    functions = [row for row in rows if row.role == role and row.kind in ("function", "method")]
    counts: Counter[str] = Counter()
    for row in functions[:: len(functions) // _SAMPLED_DECLARATIONS + 1]:
        analysis.checkpoint()
        symbol = analysis.symbol_at(row.location)
        if symbol is None:
            continue
        others = analysis.declarations(symbol) if is_source(path) else analysis.definitions(symbol)
        counts.update({each.path for each in others if each.role != role and _is_other_sort(each.path, path)})
    return counts


def _is_other_sort(other: str, path: str) -> bool:
    return is_source(other) != is_source(path)


def _stem(path: str) -> str:
    stem = path.rpartition("/")[2].rpartition(".")[0].lower()
    return next((stem.removesuffix(suffix) for suffix in _INNER_SUFFIXES if stem.endswith(suffix)), stem)
