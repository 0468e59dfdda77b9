"""The commands that answer with rows."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from xnav.cli.invocation import Invocation, answer_each, operands
from xnav.cli.messages import FAILED, say, show
from xnav.model import Location, QueryError, Row
from xnav.model.rows import by_file, file_row, gathered, is_group, streamed
from xnav.queries.navigator import Navigator
from xnav.workspace.terminal import visible


def about_symbols(options: Namespace) -> int:
    def answer(run: Invocation, target: str) -> int:
        navigator, command = run.navigator, options.command
        if command == "def" and (files := _included(run, target)):
            return run.printer.print(target, [files])
        symbols = run.symbols(target, one_meaning=command in ("refs", "callers", "callees"))
        batches: Iterable[list[Row]]
        if command == "def":
            batches = [navigator.definitions_of(symbols)]
        elif command == "refs":
            narrows = options.path or options.no_tests
            paths = list(filter(run.printer.keeps_path, navigator.paths())) if narrows else None
            batches = streamed(partial(navigator.references, paths=paths), symbols)
        elif command == "callers":
            # Calls through pointers arrive last, and belong among their files' other rows.
            batches = gathered(lambda symbol: list(chain.from_iterable(navigator.callers(symbol))), symbols)
        elif command == "callees":
            answers = (streamed(partial(navigator.callees, reach=not options.exact), [symbol]) for symbol in symbols)
            batches = by_file(dict.fromkeys(row for answer in answers for batch in answer for row in batch))
        else:
            batches = gathered(getattr(navigator, command), symbols)
        return run.printer.print(target, batches)

    return answer_each(options, operands(options), answer)


def about_files(options: Namespace) -> int:
    def answer(run: Invocation, given: str) -> int:
        ask = getattr(run.navigator, options.command)
        return run.printer.print(given, [ask(run.source_file(given))])

    return answer_each(options, operands(options), answer)


def outline(options: Namespace) -> int:
    def answer(run: Invocation, given: str) -> int:
        printer, path = run.printer, run.source_file(given)
        entries = run.navigator.outline(path)
        if printer.format != "pretty":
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

    return answer_each(options, operands(options), answer)


def call_path(options: Namespace) -> int:
    def answer(run: Invocation, title: str) -> int:
        sources, goals = (run.symbols(target, one_meaning=True) for target in options.operands)
        return run.printer.print(title, run.navigator.call_path(sources, goals, exact=options.exact))

    return answer_each(options, [" -> ".join(options.operands)], answer)


def search(options: Namespace) -> int:
    query = " ".join(part.strip() for part in options.operands)
    try:
        Navigator.check_query(query)
    except QueryError as error:
        say(str(error))
        if sys.stderr.isatty() and query:
            print(f"  {visible(query)}\n  {' ' * len(visible(query[: error.position]))}^", file=sys.stderr)
        return FAILED
    return answer_each(options, [query], lambda run, _: run.printer.print(query, run.navigator.search(query)))


def symbols(options: Namespace) -> int:
    def answer(run: Invocation, pattern: str) -> int:
        navigator = run.navigator
        navigator.load_catalogue()
        matches = navigator.match_symbols(pattern, options.limit)
        while navigator.has_more_matches:
            matches = navigator.match_symbols(pattern, options.limit)
        return run.printer.print(pattern, [navigator.match_rows(matches)])

    return answer_each(options, [" ".join(options.operands)], answer)


def members(options: Namespace) -> int:
    def batches(navigator: Navigator, scopes: Iterable[str]) -> Iterator[list[Row]]:
        for scope in scopes:
            for match in navigator.members(scope):
                yield from (
                    batches(navigator, [match.qualified])
                    if is_group(match.qualified)
                    else [navigator.match_rows([match])]
                )

    def answer(run: Invocation, scope: str) -> int:
        scopes = dict.fromkeys(symbol.qualified for symbol in run.symbols(scope)) if scope else [""]
        run.navigator.load_catalogue()
        return run.printer.print(scope, batches(run.navigator, scopes))

    return answer_each(options, [options.operands or ""], answer)


def unused(options: Namespace) -> int:
    def answer(run: Invocation, given: str) -> int:
        path = run.tree.relative(given) if options.operands else ""
        if path and not any(known.startswith(path + "/") for known in run.navigator.paths()):
            run.source_file(given)
        return run.printer.print(given, run.navigator.unused([path] if path else []))

    return answer_each(options, operands(options) if options.operands else ["."], answer)


def _included(run: Invocation, given: str) -> list[Row]:
    """The first line of each file that the `#include` at a place names."""
    target = run.tree.target(given)
    paths = run.navigator.include_at(Location(target.path, target.line)) if target.line else []
    return [file_row(path, run.navigator.lines(path)[0])._replace(exact=len(paths) == 1) for path in paths]
