"""The command that shows where a type's fields lie."""

from argparse import Namespace
from collections.abc import Iterator

from xnav.cli.invocation import Invocation, NoAnswer, answer_each, operands
from xnav.model import CLASS_KINDS, Row, Symbol
from xnav.model.layouts import Placement, parse_offset
from xnav.model.rows import doubted
from xnav.presentation import layouts, wording
from xnav.presentation.formats import Batches, json_line, row_object
from xnav.workspace.terminal import visible


def layout(options: Namespace) -> int:
    offset = None if options.offset is None else parse_offset(options.offset)

    def answer(run: Invocation, target: str) -> int:
        symbols = _types_among(run.symbols(target, outside=True))
        batches: list[list[Row]] = []
        # Two ways into a union may lead to equal rows.
        owners: dict[int, tuple[Symbol, Placement]] = {}
        for symbol in symbols:
            found = run.navigator.layout(symbol, offset)
            batches.append([doubted(each.row, symbol.doubt) for each in found])
            owners |= {id(r): (symbol, each._replace(row=r)) for r, each in zip(batches[-1], found, strict=True)}

        def formatted(kept: Batches) -> Iterator[str]:
            for rows in kept:
                yield from _formatted(run, target, owners[id(rows[0])][0], [owners[id(row)][1] for row in rows])

        count = run.printer.print(target, batches, formatted)
        if offset is not None and not owners:
            raise NoAnswer(layouts.no_field(run.navigator.layout(symbols[0]), offset))
        return count

    return answer_each(options, operands(options), answer)


def _types_among(symbols: list[Symbol]) -> list[Symbol]:
    """`typedef struct x x` is one type to the user, and a type's name may also be a function's or a field's."""
    tags = [each for each in symbols if each.kind in CLASS_KINDS or each.kind == "enum"]
    aliases = [each for each in symbols if each.kind == "typedef" and all(each.qualified != t.qualified for t in tags)]
    return tags + aliases or symbols[:1]


def _formatted(run: Invocation, target: str, symbol: Symbol, placements: list[Placement]) -> Iterator[str]:
    form = run.printer.format
    if form == "pretty":
        yield _table(run, symbol, placements)
    elif form == "lines":
        rows = [each.row._replace(text=layouts.sentence(each)) for each in placements]
        yield from run.printer.formats.lines(f"layout:{target}", [rows])
    elif form == "json":
        for each in placements:
            numbers = {name: value for name, value in each._asdict().items() if name != "row" and value is not None}
            numbers = {name: value for name, value in numbers.items() if value or name not in ("member", "hole")}
            yield json_line(row_object(target, each.row) | numbers)
    else:
        for each in placements:
            text = wording.with_doubt_mark(each.row, layouts.sentence(each))
            yield wording.vimgrep(each.row, run.tree.shown(each.row.path), text) + "\n"


def _table(run: Invocation, symbol: Symbol, placements: list[Placement]) -> str:
    formats, first = run.printer.formats, placements[0]
    title = symbol.qualified if first.member else f"{first.row.symbol}: {layouts.summary(first)}"
    place = symbol.location if first.member else first.row
    lines = [
        formats.heading("title", title),
        formats.paint("path", f"{run.tree.shown(place.path)}:{place.line}") + "\n",
    ]
    lines += [formats.paint("doubt", f"possible: {first.row.doubt}") + "\n"] if first.row.doubt else []
    fields = [each for each in placements if each.member]
    lines += [formats.paint("context", layouts.HEADER) + "\n"] if fields else []
    width, last = min(max((len(each.member) for each in fields), default=0), 32), ""
    for each in fields:
        remark = layouts.remark(each)
        note = formats.paint("note", f"[{remark}]") if remark and (each.hole or remark != last) else ""
        line = f"{formats.paint('number', layouts.columns(each))}  {visible(each.member):<{width}}  {note}"
        lines.append(line.rstrip() + "\n")
        last = remark
    return "".join(lines)
