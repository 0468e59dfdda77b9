"""The output formats of a list of rows. Each takes batches as they arrive, and gives whole lines of text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from xnav.model import DECLARING_ROLES, Row
from xnav.model.rows import by_file, by_line, hit_span
from xnav.presentation import wording
from xnav.workspace.terminal import visible

Batches = Iterable[list[Row]]

_STYLES = {"path": "1;35", "number": "32", "hit": "1;31", "note": "36", "doubt": "33", "title": "1", "context": "2"}


class Layout(NamedTuple):
    """What differs from one kind of answer to another."""

    names_symbols: bool = False
    """The rows are about different symbols, so each remark names its own."""
    keeps_order: bool = False
    """The order of the rows has a meaning, so they are not gathered by file."""
    is_sequence: bool = False
    """Possible rows keep their places too, as the steps of a call path must."""
    splits_lines: bool = False
    """Hits on one line lead to different places, so each keeps a row of its own."""
    summary: Callable[[Row], str] | None = None
    """What a quickfix line says in place of the source line."""
    is_log: bool = False
    """The rows are commits, of which the summary says more than the source line does."""


class Formats:
    """Holds for one stream of output."""

    def __init__(self, layout: Layout, shown_path: Callable[[str], str], *, coloured: bool) -> None:
        """`shown_path` turns a path from the root into one that the reader can open."""
        self._layout, self._shown_path, self._coloured = layout, shown_path, coloured
        self._has_printed = False
        self._context = 0
        self._lines_of: Callable[[str], Sequence[str]] = lambda _: ()

    def show_context(self, count: int, lines_of: Callable[[str], Sequence[str]]) -> None:
        """Let `pretty` show this many lines on each side of a row."""
        self._context, self._lines_of = count, lines_of

    def paint(self, style: str, text: str) -> str:
        text = visible(text)
        return f"\x1b[{_STYLES[style]}m{text}\x1b[m" if self._coloured and text else text

    def heading(self, style: str, text: str) -> str:
        gap = "\n" if self._has_printed else ""
        self._has_printed = True
        return f"{gap}{self.paint(style, text)}\n"

    def json(self, target: str, batches: Batches) -> Iterator[str]:
        for batch in batches:
            yield "".join(json_line(row_object(target, row)) for row in batch)

    def vimgrep(self, batches: Batches) -> Iterator[str]:
        for batch in batches:
            # One call site may be a row for each function that it can reach, and here those look alike.
            yield "".join(dict.fromkeys(map(self._quickfix_line, batch)))

    def _quickfix_line(self, row: Row) -> str:
        summary = self._layout.summary
        return wording.vimgrep(row, self._shown_path(row.path), summary(row) if summary else None) + "\n"

    def lines(self, title: str, batches: Batches) -> Iterator[str]:
        """OpenGrok's "Lines Matching" page."""
        header = f"Lines Matching {visible(title)}\n"
        for batch in self._files(batches):
            lines = [header + visible(batch[0].path)]
            for hits in by_line(batch):
                text = wording.with_doubt_mark(max(hits, key=lambda row: row.exact), hits[0].text.strip())
                lines.append(visible(f"{hits[0].line} {text} {wording.line_note(hits)}".rstrip()))
            yield "\n".join(lines) + "\n"
            header = ""

    def pretty(self, batches: Batches) -> Iterator[str]:
        if self._layout.is_log:
            yield from self._log(batches)
            return
        possible: list[list[Row]] = []
        section = ""
        for batch in self._files(batches):
            if batch[0].heading not in (section, ""):
                yield self.heading("title", batch[0].heading)
            section = batch[0].heading
            if now := [row for row in batch if row.exact or self._layout.is_sequence]:
                yield self._pretty_file(now)
            if later := [row for row in batch if not (row.exact or self._layout.is_sequence)]:
                possible.append(later)
        if possible:
            yield self.heading("doubt", f"Possible ({sum(map(len, possible))})")
            yield from map(self._pretty_file, possible)

    def _log(self, batches: Batches) -> Iterator[str]:
        last = None
        for row in chain.from_iterable(batches):
            if last != (row.path, row.symbol):
                last = row.path, row.symbol
                yield self.heading("path", f"{self._shown_path(row.path)}  {row.symbol}")
            commit, about = wording.commit_summary(row).split(" ", 1)
            yield f"{self.paint('number', f'{row.line:>5}')}  {self.paint('note', commit)} {visible(about)}\n"

    def _files(self, batches: Batches) -> Iterator[list[Row]]:
        if self._layout.keeps_order:
            runs = groupby(chain.from_iterable(batches), key=lambda row: (row.heading, row.path))
            return (list(run) for _, run in runs)
        return chain.from_iterable(map(by_file, batches))

    def _pretty_file(self, rows: list[Row]) -> str:
        heading = self.heading("path", self._shown_path(rows[0].path))
        groups = [[row] for row in rows] if self._layout.splits_lines else list(by_line(rows))
        lines = self._in_context(groups) if self._context else map(self._pretty_line, groups)
        return heading + "".join(lines)

    def _in_context(self, groups: list[list[Row]]) -> Iterator[str]:
        """Stretches that touch are joined, as grep joins them."""
        text = self._lines_of(groups[0][0].path)

        def plain(first: int, last: int) -> Iterator[str]:
            for number in range(max(first, 1), min(last, len(text)) + 1):
                yield self.paint("context", f"{number:>5}  {wording.clipped(text[number - 1])}".rstrip()) + "\n"

        previous: int | None = None
        for hits in groups:
            line = hits[0].line
            if previous is not None and 0 <= line - previous <= 2 * self._context + 1:
                yield from plain(previous + 1, line - 1)
            else:
                if previous is not None:
                    yield from plain(previous + 1, previous + self._context)
                    yield self.paint("context", "   --") + "\n"
                yield from plain(line - self._context, line - 1)
            yield self._pretty_line(hits)
            previous = line
        last = groups[-1][0].line
        yield from plain(last + 1, last + self._context)

    def _pretty_line(self, hits: list[Row]) -> str:
        mark = " " if hits[0].exact else self.paint("doubt", "?")
        number = self.paint("number", f"{hits[0].line:>5}")
        return f"{number}{mark} {self._marked(hits)}  {self.paint('note', self._remark(hits))}\n"

    def _marked(self, hits: list[Row]) -> str:
        line = hits[0].text.rstrip()
        # Among its neighbours, a line keeps its indentation.
        done = 0 if self._context else len(line) - len(line.lstrip())
        parts = []
        for row in sorted(hits, key=lambda row: row.column):
            start, end = hit_span(row)
            if start >= done and line[start:end] == row.name:
                parts += [visible(line[done:start]), self.paint("hit", row.name)]
                done = end
        rest = "" if self._context else next((f" {row.continuation}" for row in hits if row.continuation), "")
        return "".join(parts) + visible(line[done:] + rest)

    def _remark(self, hits: list[Row]) -> str:
        first = hits[0]
        if first.change:
            return f"[{first.change}: {first.kind} {first.symbol}{first.message and f', {first.message}'}]"
        depth = f"depth {first.depth}" if first.depth else ""
        if first.message:
            return f"[{'; '.join(filter(None, [first.message, depth, first.doubt]))}]"
        parts = [", ".join(dict.fromkeys(row.role for row in hits))]
        if first.role in DECLARING_ROLES or self._layout.names_symbols:
            parts.append("of " + ", ".join(dict.fromkeys(row.symbol for row in hits)))
        if first.scope and (first.function or first.role not in DECLARING_ROLES):
            parts.append(f"in {first.scope}{'()' if first.function else ''}")
        if first.condition:
            parts.append(f"(if {first.condition})")
        return f"[{'; '.join(filter(None, [' '.join(parts), depth, *wording.marks(first), first.doubt]))}]"


def row_object(target: str, row: Row) -> dict[str, object]:
    fields: dict[str, object] = {
        "target": target,
        "path": row.path,
        "line": row.line,
        "column": row.column,
        "name": row.name,
        "symbol": row.symbol,
        "kind": row.kind,
        "role": row.role,
        "match": "exact" if row.exact else "possible",
        "scope": row.scope,
        "text": wording.excerpt(row),
    }
    for name in ("doubt", "condition", "depth", "message", "heading", "continuation", "implicit"):
        if value := getattr(row, name):
            fields[name] = value
    if not row.active:
        fields["active"] = False
    if row.change:
        fields["change"] = row.change
    if row.commit:
        fields |= {"commit": row.commit, "date": row.date, "author": row.author, "subject": row.subject}
    return fields


def json_line(fields: Mapping[str, object]) -> str:
    import json

    # Escaping all but ASCII keeps controls from the terminal, and bytes that are not UTF-8 intact.
    return json.dumps(fields) + "\n"
