"""The commands that answer with rows."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import partial

from xnav.cli.invocation import Invocation, NoAnswer, answer_each, for_each_operand, operands
from xnav.cli.messages import FAILED, say, show
from xnav.model import Location, QueryError, Row
from xnav.model.rows import file_row, gathered, identity, is_group, merge, streamed
from xnav.presentation.wording import through_bases
from xnav.queries.front_end import FrontEndNavigator
from xnav.workspace.terminal import visible


@for_each_operand
def definitions(run: Invocation, target: str) -> int:
    rows = _included(run, target)
    symbols = [] if rows else run.symbols(target, outside=True)
    rows = rows or run.navigator.definitions_of(symbols)
    if not rows and not any(symbol.sites for symbol in symbols):
        raise NoAnswer(f"{target}: {symbols[0].qualified} is declared neither in the tree nor in a system header")
    count = run.printer.print(target, [rows])
    if symbols and (boards := run.navigator.unchosen_boards(rows, run.tree.target(target).path)):
        say(f"{target}: {len(boards)} boards define it, and none is chosen; try --prefer {boards[0]}")
    return count


@for_each_operand
def type_definitions(run: Invocation, target: str) -> int:
    return run.printer.print(target, [run.navigator.definitions_of(run.navigator.types_at(run.place(target)))])


@for_each_operand
def references(run: Invocation, target: str) -> int:
    place = run.tree.target(target)
    if place.line and _is_include(run, place.path, place.line):
        return run.printer.print(target, [run.navigator.names_taken(Location(place.path, place.line))])
    navigator, symbols = run.navigator, run.symbols(target, one_meaning=True, outside=True)
    if run.options.family:
        symbols = list({identity(each): each for symbol in symbols for each in navigator.family(symbol)}.values())
    narrows = run.options.path or run.options.no_tests
    paths = list(filter(run.printer.keeps_path, navigator.paths())) if narrows else None
    uses = run.printer.uses
    batches = streamed(partial(navigator.references, paths=paths), symbols)
    if "write" in (run.options.role or ()):
        batches = merge([batches, streamed(navigator.positional_writes, symbols)])
    count = run.printer.print(target, batches)
    if run.printer.is_cut_short or run.options.count:
        return count
    run.implies_none |= run.printer.uses == uses
    # Only a reader is told, as a script would pay for a second search and never see the line.
    if run.printer.format == "pretty" and not run.options.family:
        batches = streamed(navigator.calls_through_bases, symbols)
        if calls := sum(run.printer.keeps_path(row.path) for batch in batches for row in batch):
            say(f"{target}: {through_bases(calls)}; --family lists them too")
        elif not any(map(navigator.is_referenced, symbols)) and (spots := navigator.blind_spots(symbols[0])):
            say(f"{target}: no use was found, but {spots[0]}")
    return count


@for_each_operand
def overriding(run: Invocation, target: str) -> int:
    """`overrides` and `overridden`."""
    navigator, symbols = run.navigator, run.symbols(target)
    if run.options.command == "overridden":
        return run.printer.print(target, gathered(navigator.overridden, symbols))
    if len(symbols) > 1:
        return run.printer.print(target, gathered(navigator.implementations, symbols))
    return run.printer.print(target, streamed(navigator.each_implementation, symbols))


@for_each_operand
def counterpart(run: Invocation, given: str) -> int:
    paths = run.navigator.counterparts(run.source_file(given))
    return run.printer.print(given, [[file_row(path, run.navigator.lines(path)[0]) for path in paths]])


@for_each_operand
def outline(run: Invocation, given: str) -> int:
    printer, path = run.printer, run.source_file(given)
    entries = run.navigator.outline(path)
    if printer.format != "pretty" or run.options.count or run.options.limit:
        return printer.print(given, [[entry.row for entry in entries]])
    entries = [entry for entry in entries if printer.keeps(entry.row)]
    if entries:
        show(printer.formats.heading("path", run.tree.shown(path)))
    paint = printer.formats.paint
    for entry in entries:
        row = entry.row
        name = "  " * entry.depth + paint("title", row.name)
        detail = visible(entry.detail if entry.detail[:1] in ("(", "") else f": {entry.detail}")
        kind = row.kind if row.role == "definition" else f"{row.kind} declaration"
        show(f"{paint('number', f'{row.line:>5}')}  {name}{detail}  {paint('note', kind)}\n")
    return len(entries)


def search(options: Namespace) -> int:
    query = " ".join(part.strip() for part in options.operands)
    try:
        FrontEndNavigator.check_query(query)
    except QueryError as error:
        say(str(error))
        if sys.stderr.isatty() and query:
            print(f"  {visible(query)}\n  {' ' * len(visible(query[: error.position]))}^", file=sys.stderr)
        return FAILED
    return answer_each(options, [query], lambda run, _: run.printer.print(query, run.navigator.search(query)))


def symbols(options: Namespace) -> int:
    def answer(run: Invocation, pattern: str) -> int:
        rows = run.navigator.best_matches(pattern, options.limit, options.path or (), options.no_tests)
        return run.printer.print(pattern, [rows])

    return answer_each(options, [" ".join(options.operands)], answer)


def members(options: Namespace) -> int:
    def batches(navigator: FrontEndNavigator, scopes: Iterable[str]) -> Iterator[list[Row]]:
        for scope in scopes:
            for match in navigator.members(scope):
                yield from (
                    batches(navigator, [match.qualified])
                    if is_group(match.qualified)
                    else [navigator.match_rows([match])]
                )

    def answer(run: Invocation, scope: str) -> int:
        named = run.symbols(scope) if scope else []
        if rows := [row for each in named for row in run.navigator.class_members(each, inherited=options.inherited)]:
            return run.printer.print(scope, ([row] for row in dict.fromkeys(rows)))
        scopes = dict.fromkeys(symbol.qualified for symbol in named) if scope else [""]
        run.navigator.load_catalogue()
        return run.printer.print(scope, batches(run.navigator, scopes))

    return answer_each(options, [options.operands or ""], answer)


def unused(options: Namespace) -> int:
    def answer(run: Invocation, given: str) -> int:
        path = run.tree.relative(given) if options.operands else ""
        if path and not any(known.startswith(path + "/") for known in run.navigator.paths()):
            run.source_file(given)
        run.implies_none = True
        return run.printer.print(given, run.navigator.unused([path] if path else []))

    return answer_each(options, operands(options) if options.operands else ["."], answer)


def _is_include(run: Invocation, path: str, line: int) -> bool:
    return any(map(run.navigator.is_indexed, run.navigator.include_at(Location(path, line))))


def _included(run: Invocation, given: str) -> list[Row]:
    """The first line of each file that the `#include` at a place names."""
    target = run.tree.target(given)
    paths = run.navigator.include_at(Location(target.path, target.line)) if target.line else []
    return [file_row(path, run.navigator.lines(path)[0])._replace(exact=len(paths) == 1) for path in paths]
