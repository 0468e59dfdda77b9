"""The commands that follow calls, classes and includes."""

from argparse import Namespace
from collections.abc import Iterable
from functools import partial
from itertools import chain, groupby, islice

from xnav.cli.arguments import GRAPH_FORMATS
from xnav.cli.invocation import Invocation, NoAnswer, answer_each, for_each_operand, operands
from xnav.cli.messages import show
from xnav.model import Branch, Relation, Row, Symbol, XnavError
from xnav.model.rows import by_file, gathered, streamed
from xnav.presentation.graphs import descend, graph_text, prune

_OF_CALLS = ("callers", "callees")
_OF_FILES = ("includes", "includers")


def related(options: Namespace) -> int:
    """`callers`, `callees`, `bases`, `derived`, `includes` and `includers`."""
    relation: Relation = options.command
    if options.format in GRAPH_FORMATS and (options.limit or options.count):
        raise XnavError(f"--limit and --count go by rows, and the {options.format} format has none; --depth cuts it")

    def answer(run: Invocation, given: str) -> int:
        if relation in _OF_FILES:
            path = run.source_file(given)
            if not _walks(options):
                return run.printer.print(given, [getattr(run.navigator, relation)(path)])
            return _print_walks(run, given, [path])
        symbols = run.symbols(given, one_meaning=relation in _OF_CALLS, outside=relation != "callees")
        if _walks(options):
            count = _print_walks(run, given, symbols)
        else:
            count = run.printer.print(given, _rows(run, relation, symbols))
        if relation == "callers" and not count and not run.printer.hidden:
            for spot in (spot for symbol in symbols for spot in run.navigator.blind_spots(symbol, calls=True)):
                raise NoAnswer(f"{given}: no call was found, but {spot}")
        return count

    return answer_each(options, operands(options), answer)


def call_path(options: Namespace) -> int:
    def answer(run: Invocation, title: str) -> int:
        symbols = partial(run.symbols, one_meaning=True, outside=True)
        sources, goals = map(symbols, options.operands)
        via = list(map(symbols, options.via))
        avoid = list(chain.from_iterable(map(symbols, options.avoid)))
        paths = run.navigator.call_paths(sources, goals, exact=options.exact, via=via, avoid=avoid)
        count = 0
        for number, rows in enumerate(islice(paths, options.paths), 1):
            if options.paths > 1:
                rows = [row._replace(depth=step) for step, row in enumerate(rows, 1)]
                if run.printer.format == "pretty":
                    show(run.printer.formats.heading("title", f"Path {number}"))
            count += run.printer.print(title, ([row] for row in rows))
        return count

    return answer_each(options, [" -> ".join(options.operands)], answer)


@for_each_operand
def arguments(run: Invocation, given: str) -> int:
    answers = (run.navigator.arguments(each, run.options.depth) for each in run.symbols(given, one_meaning=True))
    return run.printer.print(given, chain.from_iterable(answers))


def include_path(options: Namespace) -> int:
    def answer(run: Invocation, title: str) -> int:
        file, header = options.operands
        header = run.tree.relative(header) if run.tree.existing(header) else header
        return run.printer.print(title, ([row] for row in run.navigator.include_path(run.source_file(file), header)))

    return answer_each(options, [" -> ".join(options.operands)], answer)


def _walks(options: Namespace) -> bool:
    return options.depth is not None or options.format in GRAPH_FORMATS


def _rows(run: Invocation, relation: Relation, symbols: list[Symbol]) -> Iterable[list[Row]]:
    navigator = run.navigator
    if relation == "callers" and run.options.limit:
        return streamed(navigator.callers, symbols)
    if relation == "callers":
        # Calls through pointers arrive last, and belong among their files' other rows.
        return gathered(lambda symbol: list(chain.from_iterable(navigator.callers(symbol))), symbols)
    if relation == "callees":
        callees = partial(navigator.callees, reach=not run.options.exact)
        batches = (batch for symbol in symbols for batch in streamed(callees, [symbol]))
        return by_file(dict.fromkeys(chain.from_iterable(batches)))
    return gathered(getattr(navigator, relation), symbols)


def _print_walks(run: Invocation, given: str, starts: Iterable[Symbol | str]) -> int:
    printer, relation = run.printer, run.options.command
    # A hierarchy or a tree of includes is drawn whole. A whole call tree would be most of the program.
    depth = run.options.depth or (1 if relation in _OF_CALLS else None)

    def follows(row: Row) -> bool:
        printer.hidden += not printer.follows(row)
        return printer.follows(row)

    roots = [run.navigator.walk(relation, start, depth, follows) for start in starts]
    rows = _rows_by_depth(roots)
    if printer.format not in GRAPH_FORMATS:
        levels = groupby(rows, key=lambda row: row.depth)
        return printer.print(given, chain.from_iterable(by_file(level) for _, level in levels))
    for root in roots:
        prune(root, printer.keeps)
    count = sum(map(printer.keeps, rows))
    printer.hidden += len(rows) - count
    if count:
        show(graph_text(printer.format, relation, [root for root in roots if root.children], run.tree.shown))
    return count


def _rows_by_depth(roots: list[Branch]) -> list[Row]:
    rows = dict.fromkeys(row for root in roots for branch, _ in descend(root) for row in branch.rows)
    return sorted(rows, key=lambda row: (row.depth, row.path))
