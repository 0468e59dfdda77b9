"""The output formats of a list of rows."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby

from xnav.cli.messages import show
from xnav.cli.tree import Tree
from xnav.languages.cpp.lexical import to_bytes, to_text
from xnav.model import DECLARING_ROLES, Row
from xnav.model.rows import by_file, by_line, is_test_path
from xnav.presentation import wording
from xnav.workspace.terminal import visible

_STYLES = {"path": "1;35", "number": "32", "hit": "1;31", "note": "36", "doubt": "33", "title": "1"}
_NAMING_COMMANDS = frozenset(
    {"callees", "callpath", "bases", "derived", "overrides", "overridden", "unused", "includes"}
)
_RANKED_COMMANDS = frozenset({"callpath", "symbols", "members"})


class Printer:
    """Narrows and prints the answers of one command."""

    def __init__(self, options: Namespace, tree: Tree) -> None:
        self._options, self._tree = options, tree
        on_terminal = sys.stdout.isatty()
        self.format: str = options.format or ("pretty" if on_terminal else "vimgrep")
        wants_colour = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._coloured = options.color == "always" or (options.color == "auto" and wants_colour)
        self._has_printed = False
        self.hidden = 0
        """How many rows the narrowing flags have left out."""

    def print(self, target: str, batches: Iterable[list[Row]]) -> int:
        """Print one target's answer as it arrives, and return the number of rows."""
        count = 0

        def narrowed() -> Iterator[list[Row]]:
            nonlocal count
            for batch in batches:
                kept = [row for row in batch if self.keeps(row)]
                count += len(kept)
                self.hidden += len(batch) - len(kept)
                if kept:
                    yield kept

        form = {"json": self._json, "vimgrep": self._vimgrep, "lines": self._lines, "pretty": self._pretty}
        for text in form[self.format](target, narrowed()):
            show(text)
            sys.stdout.flush()
        return count

    def keeps(self, row: Row) -> bool:
        options = self._options
        return (
            (row.exact or not options.exact)
            and not (options.spelled and row.implicit)
            and (row.active or not options.active)
            and (not options.role or row.role in options.role)
            and self.keeps_path(row.path)
        )

    def keeps_path(self, path: str) -> bool:
        if self._options.path and not any(text in path for text in self._options.path):
            return False
        return not (self._options.no_tests and is_test_path(path))

    def paint(self, style: str, text: str) -> str:
        text = visible(text)
        return f"\x1b[{_STYLES[style]}m{text}\x1b[m" if self._coloured and text else text

    def heading(self, style: str, text: str) -> str:
        gap = "\n" if self._has_printed else ""
        self._has_printed = True
        return f"{gap}{self.paint(style, text)}\n"

    def _json(self, target: str, batches: Iterable[list[Row]]) -> Iterator[str]:
        for batch in batches:
            yield "".join(json_line(row_object(target, row)) for row in batch)

    def _vimgrep(self, target: str, batches: Iterable[list[Row]]) -> Iterator[str]:
        for batch in batches:
            # One call site may be a row for each function that it can reach, and here those look alike.
            yield "".join(dict.fromkeys(wording.vimgrep(row, self._tree.shown(row.path)) + "\n" for row in batch))

    def _lines(self, target: str, batches: Iterable[list[Row]]) -> Iterator[str]:
        command = self._options.command
        title = target if command == "search" else f"{'defs' if command == 'def' else command}:{target}"
        header = f"Lines Matching {visible(title)}\n"
        for batch in self._files(batches):
            lines = [header + visible(batch[0].path)]
            for hits in by_line(batch):
                lines.append(visible(f"{hits[0].line} {hits[0].text.strip()} {wording.line_note(hits)}".rstrip()))
            yield "\n".join(lines) + "\n"
            header = ""

    def _pretty(self, target: str, batches: Iterable[list[Row]]) -> Iterator[str]:
        # A call path is a sequence, so its possible steps keep their places.
        in_sequence = self._options.command == "callpath"
        possible: list[list[Row]] = []
        for batch in self._files(batches):
            if now := [row for row in batch if row.exact or in_sequence]:
                yield self._pretty_file(now)
            if later := [row for row in batch if not (row.exact or in_sequence)]:
                possible.append(later)
        if possible:
            yield self.heading("doubt", f"Possible ({sum(map(len, possible))})")
            yield from map(self._pretty_file, possible)

    def _pretty_file(self, rows: list[Row]) -> str:
        lines = [self.heading("path", self._tree.shown(rows[0].path))]
        # The calls on one line lead to different functions, so each keeps a row of its own.
        for hits in ([row] for row in rows) if self._options.command == "callees" else by_line(rows):
            mark = " " if hits[0].exact else self.paint("doubt", "?")
            number = self.paint("number", f"{hits[0].line:>5}")
            lines.append(f"{number}{mark} {self._marked(hits)}  {self.paint('note', self._remark(hits))}\n")
        return "".join(lines)

    def _marked(self, hits: list[Row]) -> str:
        line = to_bytes(hits[0].text.rstrip())
        done = len(line) - len(line.lstrip())
        parts = []
        for row in sorted(hits):
            start, name = row.column - 1, to_bytes(row.name)
            if start >= done and line.startswith(name, start):
                parts += [visible(to_text(line[done:start])), self.paint("hit", row.name)]
                done = start + len(name)
        return "".join(parts) + visible(to_text(line[done:]))

    def _remark(self, hits: list[Row]) -> str:
        first = hits[0]
        parts = [", ".join(dict.fromkeys(row.role for row in hits))]
        if first.role in DECLARING_ROLES or self._options.command in _NAMING_COMMANDS:
            parts.append("of " + ", ".join(dict.fromkeys(row.symbol for row in hits)))
        if first.scope and (first.function or first.role not in DECLARING_ROLES):
            parts.append(f"in {first.scope}{'()' if first.function else ''}")
        if first.condition:
            parts.append(f"(if {first.condition})")
        return f"[{'; '.join(filter(None, [' '.join(parts), *wording.marks(first), first.doubt]))}]"

    def _files(self, batches: Iterable[list[Row]]) -> Iterator[list[Row]]:
        if self._options.command in _RANKED_COMMANDS:
            return (list(run) for _, run in groupby(chain.from_iterable(batches), key=lambda row: row.path))
        return chain.from_iterable(map(by_file, batches))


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
    if row.doubt:
        fields["doubt"] = row.doubt
    if row.condition:
        fields["condition"] = row.condition
    if row.implicit:
        fields["implicit"] = True
    if not row.active:
        fields["active"] = False
    return fields


def json_line(fields: Mapping[str, object]) -> str:
    import json

    # Escaping all but ASCII keeps controls from the terminal, and bytes that are not UTF-8 intact.
    return json.dumps(fields) + "\n"
