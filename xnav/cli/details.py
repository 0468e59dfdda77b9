"""The commands that describe a symbol in text."""

from collections import Counter
from itertools import chain

from xnav.cli.invocation import Invocation, for_each_operand
from xnav.cli.messages import say, show, show_lines
from xnav.model import Info
from xnav.model.rows import doubted
from xnav.presentation import wording
from xnav.presentation.formats import json_line, row_object
from xnav.workspace.terminal import visible


@for_each_operand
def info(run: Invocation, target: str) -> int:
    printer, navigator = run.printer, run.navigator
    described = [(symbol, navigator.info(symbol)) for symbol in run.symbols(target)]
    if run.options.format in ("vimgrep", "lines"):
        return printer.print(target, [[doubted(about.row, symbol.doubt) for symbol, about in described]])
    count = 0
    for symbol, about in described:
        about = about._replace(row=doubted(about.row, symbol.doubt))
        if printer.keeps(about.row):
            rows = chain.from_iterable(navigator.references(symbol))
            counts = dict(Counter(row.role if row.exact else "possible" for row in rows).most_common())
            show(_describe(run, target, about, counts))
            count += 1
    return count


@for_each_operand
def sources(run: Invocation, target: str) -> int:
    printer = run.printer
    every = (
        each._replace(row=doubted(each.row, symbol.doubt))
        for symbol in run.symbols(target, outside=True)
        for each in run.navigator.sources(symbol)
    )
    if run.options.format in ("vimgrep", "lines"):
        return printer.print(target, ([each.row] for each in every))
    count = 0
    for row, first_line, end_line, source in (each for each in every if printer.keeps(each.row)):
        if count == run.options.limit:
            say(f"{target}: there are more definitions than these {count:,}")
            break
        if printer.format == "json":
            show(json_line(row_object(target, row) | {"end_line": end_line, "source": source}))
        else:
            place = f"{run.tree.shown(row.path)}:{first_line}-{end_line}"
            show(printer.formats.heading("path", wording.with_doubt_mark(row, place)))
            show_lines(source.split("\n"))
        count += 1
    return count


@for_each_operand
def expand(run: Invocation, target: str) -> int:
    place = run.place(target)
    text = run.navigator.expansion(place)
    if text is None:
        return 0
    if run.printer.format == "json":
        row = run.navigator.row_at(place) or run.navigator.text_row(*place, "")
        show(json_line(row_object(target, row) | {"expansion": text}))
    else:
        show_lines(text.split("\n"))
    return 1


def _describe(run: Invocation, target: str, about: Info, counts: dict[str, int]) -> str:
    printer, row = run.printer, about.row
    details = {"signature": about.signature, "type": about.type, "condition": row.condition, "body": about.body}
    details |= {"doc": about.doc, "doubt": row.doubt}
    if printer.format == "json":
        more = {"counts": counts, "value": about.value, "annotations": about.annotations, "doc_from": about.doc_from}
        return json_line(row_object(target, row) | details | more)
    details |= wording.further_facts(about)
    details = {row.role: f"{run.tree.shown(row.path)}:{row.line}:{row.column}"} | details
    details["counts"] = ", ".join(f"{count} {role}" for role, count in counts.items())
    lines = [printer.formats.heading("title", f"{row.kind} {row.symbol}")]
    for label, text in details.items():
        for number, line in enumerate(text.split("\n") if text else ()):
            lines.append(f"  {printer.formats.paint('note', ('' if number else label).ljust(12))}{visible(line)}\n")
    return "".join(lines)
