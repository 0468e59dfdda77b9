"""The commands that answer with rows."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from xnav.cli.formats import Printer, json_line, row_object
from xnav.cli.messages import FAILED, FOUND, NOTHING, say, show
from xnav.cli.tree import Tree
from xnav.model import Info, Location, Row, Symbol, XnavError
from xnav.model.rows import by_file, doubted, file_row
from xnav.queries import targets
from xnav.queries.navigator import Navigator
from xnav.workspace.terminal import visible

_ABSENT = {
    "def": "no definition", "refs": "no references", "callers": "no callers", "callees": "no calls",
    "bases": "no base classes", "derived": "no derived classes", "overrides": "no overrides",
    "overridden": "overrides nothing", "outline": "no declarations", "includes": "includes nothing",
    "includers": "nothing includes it", "unused": "nothing unused", "members": "no members",
    "callpath": "no call path",
}  # fmt: skip


class _NoSuchSymbol(Exception):
    """The target is well formed, and names nothing."""


class _Session:
    """What one run of a command works with."""

    def __init__(self, options: Namespace, tree: Tree, navigator: Navigator) -> None:
        self.options, self.tree, self.navigator = options, tree, navigator
        self.printer = Printer(options, tree)

    def symbols(self, target: str, *, one_meaning: bool = False) -> list[Symbol]:
        place = self.tree.split(target)
        if place and len(place[1]) < 2:
            self.tree.file(place[0])
            raise XnavError(f"{target}: give a name, or FILE:LINE:COLUMN")
        found = self.navigator.find(self.tree.target(target))
        if not found:
            raise _NoSuchSymbol(f"{target}: {'no known symbol there' if place else 'no such symbol'}")
        return targets.meant(found) if place and one_meaning else found

    def included(self, target: str) -> list[Row]:
        """The first line of each file that the `#include` at a place names."""
        place = self.tree.split(target)
        if not place or len(place[1]) < 2:
            return []
        paths = self.navigator.include_at(Location(self.tree.file(place[0]), int(place[1][0])))
        return [file_row(path, self.navigator.lines(path)[0])._replace(exact=len(paths) == 1) for path in paths]

    def source_file(self, given: str) -> str:
        path = self.tree.file(given)
        if path not in self.navigator.index.paths():
            reasons = dict(self.navigator.index.status().skipped)
            raise XnavError(f"{given}: not indexed ({reasons.get(path, 'ignored, or not a C or C++ file')})")
        return path


def about_symbols(options: Namespace) -> int:
    def answer(session: _Session, target: str) -> int:
        navigator, command = session.navigator, options.command
        if command == "def" and (files := session.included(target)):
            return session.printer.print(target, [files])
        symbols = session.symbols(target, one_meaning=command in ("refs", "callers", "callees"))
        batches: Iterable[list[Row]]
        if command == "def":
            batches = [targets.definitions(navigator, symbols)]
        elif command == "refs":
            narrows = options.path or options.no_tests
            paths = list(filter(session.printer.keeps_path, navigator.index.paths())) if narrows else None
            batches = targets.streamed(partial(navigator.references, paths=paths), symbols)
        elif command == "callers":
            # Calls through pointers arrive last, and belong among their files' other rows.
            batches = targets.gathered(lambda symbol: list(chain.from_iterable(navigator.callers(symbol))), symbols)
        elif command == "callees":
            answers = (
                targets.streamed(partial(navigator.callees, reach=not options.exact), [symbol]) for symbol in symbols
            )
            batches = by_file(dict.fromkeys(row for answer in answers for batch in answer for row in batch))
        else:
            batches = targets.gathered(getattr(navigator, command), symbols)
        return session.printer.print(target, batches)

    return _for_each(options, _operands(options), answer)


def about_files(options: Namespace) -> int:
    def answer(session: _Session, given: str) -> int:
        ask = getattr(session.navigator, options.command)
        return session.printer.print(given, [ask(session.source_file(given))])

    return _for_each(options, _operands(options), answer)


def outline(options: Namespace) -> int:
    def answer(session: _Session, given: str) -> int:
        printer, path = session.printer, session.source_file(given)
        entries = session.navigator.outline(path)
        if printer.format != "pretty":
            return printer.print(given, [[entry.row for entry in entries]])
        entries = [entry for entry in entries if printer.keeps(entry.row)]
        if entries:
            show(printer.heading("path", session.tree.shown(path)))
        for entry in entries:
            row = entry.row
            name = "  " * entry.depth + printer.paint("title", row.name)
            detail = visible(entry.detail if entry.detail[:1] in ("(", "") else f": {entry.detail}")
            kind = row.kind if row.role == "definition" else f"{row.kind} declaration"
            show(f"{printer.paint('number', f'{row.line:>5}')}  {name}{detail}  {printer.paint('note', kind)}\n")
        return len(entries)

    return _for_each(options, _operands(options), answer)


def info(options: Namespace) -> int:
    def answer(session: _Session, target: str) -> int:
        printer, navigator = session.printer, session.navigator
        described = [(symbol, navigator.info(symbol)) for symbol in session.symbols(target)]
        if options.format in ("vimgrep", "lines"):
            return printer.print(target, [[doubted(about.row, symbol.doubt) for symbol, about in described]])
        count = 0
        for symbol, about in described:
            about = about._replace(row=doubted(about.row, symbol.doubt))
            if printer.keeps(about.row):
                rows = chain.from_iterable(navigator.references(symbol))
                counts = dict(Counter(row.role if row.exact else "possible" for row in rows).most_common())
                show(_describe(session, target, about, counts))
                count += 1
        return count

    return _for_each(options, _operands(options), answer)


def call_path(options: Namespace) -> int:
    def answer(session: _Session, title: str) -> int:
        sources, goals = (session.symbols(target, one_meaning=True) for target in options.operands)
        return session.printer.print(title, session.navigator.call_path(sources, goals, exact=options.exact))

    return _for_each(options, [" -> ".join(options.operands)], answer)


def search(options: Namespace) -> int:
    from xnav.queries.text_search.query import QueryError, parse

    query = " ".join(part.strip() for part in options.operands)
    try:
        parse(query)
    except QueryError as error:
        say(str(error))
        if sys.stderr.isatty() and query:
            print(f"  {visible(query)}\n  {' ' * len(visible(query[: error.position]))}^", file=sys.stderr)
        return FAILED
    return _for_each(options, [query], lambda session, _: session.printer.print(query, session.navigator.search(query)))


def symbols(options: Namespace) -> int:
    def answer(session: _Session, pattern: str) -> int:
        navigator = session.navigator
        navigator.load_catalogue()
        matches = navigator.match_symbols(pattern, options.limit)
        while navigator.has_more_matches:
            matches = navigator.match_symbols(pattern, options.limit)
        return session.printer.print(pattern, [navigator.match_rows(matches)])

    return _for_each(options, [" ".join(options.operands)], answer)


def members(options: Namespace) -> int:
    from xnav.queries.symbol_search.project_tree import is_group

    def batches(navigator: Navigator, scopes: Iterable[str]) -> Iterator[list[Row]]:
        for scope in scopes:
            for match in navigator.members(scope):
                yield from (
                    batches(navigator, [match.qualified])
                    if is_group(match.qualified)
                    else [navigator.match_rows([match])]
                )

    def answer(session: _Session, scope: str) -> int:
        scopes = dict.fromkeys(symbol.qualified for symbol in session.symbols(scope)) if scope else [""]
        session.navigator.load_catalogue()
        return session.printer.print(scope, batches(session.navigator, scopes))

    return _for_each(options, [options.operands or ""], answer)


def unused(options: Namespace) -> int:
    def answer(session: _Session, given: str) -> int:
        path = session.tree.relative(given) if options.operands else ""
        if path and not any(known.startswith(path + "/") for known in session.navigator.index.paths()):
            session.source_file(given)
        return session.printer.print(given, session.navigator.unused([path] if path else []))

    return _for_each(options, _operands(options) if options.operands else ["."], answer)


def _for_each(options: Namespace, operands: Iterable[str], answer: Callable[[_Session, str], int]) -> int:
    """Answer each operand in turn. One that fails or finds nothing gets a line, and the rest go on."""
    tree = Tree(options.directory)
    has_rows = has_failed = False
    with tree.navigator() as navigator:
        session = _Session(options, tree, navigator)
        for operand in operands:
            session.printer.hidden = 0
            try:
                if answer(session, operand):
                    has_rows = True
                elif session.printer.hidden:
                    say(f"{operand}: the flags leave none of its {session.printer.hidden} rows")
                else:
                    say(f"{operand or '.'}: {_ABSENT.get(options.command, 'no matches')}")
            except _NoSuchSymbol as absent:
                say(str(absent))
            except XnavError as error:
                say(str(error))
                has_failed = True
        if not (has_failed or navigator.index.paths()):
            say(f"no C or C++ files under {tree.root}; -C DIR picks another root")
    return FOUND if has_rows else FAILED if has_failed else NOTHING


def _operands(options: Namespace) -> Iterator[str]:
    for operand in options.operands:
        if operand == "-":
            yield from filter(None, (line.lstrip("\ufeff").strip() for line in sys.stdin))
        else:
            yield operand


def _describe(session: _Session, target: str, about: Info, counts: dict[str, int]) -> str:
    printer, row = session.printer, about.row
    details = {"signature": about.signature, "type": about.type, "condition": row.condition, "body": about.body}
    details |= {"doc": about.doc, "doubt": row.doubt}
    if printer.format == "json":
        return json_line(row_object(target, row) | details | {"counts": counts})
    details = {row.role: f"{session.tree.shown(row.path)}:{row.line}:{row.column}"} | details
    details["counts"] = ", ".join(f"{count} {role}" for role, count in counts.items())
    lines = [printer.heading("title", f"{row.kind} {row.symbol}")]
    for label, text in details.items():
        for number, line in enumerate(text.split("\n") if text else ()):
            lines.append(f"  {printer.paint('note', ('' if number else label).ljust(12))}{visible(line)}\n")
    return "".join(lines)
