"""Narrowing a command's rows by its flags, and printing them in the format that was asked for."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence

from xnav.cli.messages import say, show
from xnav.cli.tree import Tree
from xnav.model import DECLARING_ROLES, Row
from xnav.model.rows import as_mutation, is_test_path
from xnav.presentation import wording
from xnav.presentation.formats import Batches, Formats, Layout, json_line
from xnav.queries.front_end import FrontEndNavigator

_LAYOUTS = {
    "callees": Layout(names_symbols=True, splits_lines=True),
    "callpath": Layout(names_symbols=True, keeps_order=True, is_sequence=True),
    "bases": Layout(names_symbols=True),
    "derived": Layout(names_symbols=True),
    "overrides": Layout(names_symbols=True),
    "overridden": Layout(names_symbols=True),
    "unused": Layout(names_symbols=True),
    "includes": Layout(names_symbols=True),
    "includepath": Layout(names_symbols=True, keeps_order=True, is_sequence=True),
    "arguments": Layout(splits_lines=True),
    "type": Layout(names_symbols=True, keeps_order=True),
    "counterpart": Layout(keeps_order=True),
    "changes": Layout(names_symbols=True, splits_lines=True, summary=wording.change_summary),
    "impact": Layout(names_symbols=True),
    "history": Layout(keeps_order=True, summary=wording.commit_summary, is_log=True),
    "trace": Layout(keeps_order=True, is_sequence=True, splits_lines=True),
    "symbols": Layout(keeps_order=True),
    "members": Layout(keeps_order=True),
}


def chosen_format(options: Namespace) -> str:
    return options.format or ("pretty" if sys.stdout.isatty() or getattr(options, "context", 0) else "vimgrep")


class Printer:
    """Holds for one run of a command."""

    def __init__(self, options: Namespace, tree: Tree, lines_of: Callable[[str], Sequence[str]]) -> None:
        self._options = options
        context = getattr(options, "context", 0)
        on_terminal = sys.stdout.isatty()
        self.format = chosen_format(options)
        wants_colour = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        coloured = options.color == "always" or (options.color == "auto" and wants_colour)
        layout = _LAYOUTS.get(options.command, Layout())
        if getattr(options, "depth", None) or getattr(options, "family", False):
            layout = layout._replace(names_symbols=True)
        if getattr(options, "tests", False):
            layout = Layout(names_symbols=True, summary=lambda row: row.symbol)
        self.formats = Formats(layout, tree.shown, coloured=coloured)
        self.formats.show_context(context, lines_of)
        self._limit: int | None = getattr(options, "limit", None)
        self._fits = FrontEndNavigator.matcher(options.text) if getattr(options, "text", None) else None
        self.is_cut_short = False
        """Whether the last answer had more rows than the limit."""
        self.hidden = 0
        """How many rows the narrowing flags have left out."""
        self.uses = 0
        """How many batches with a use, and not only declarations, have been printed."""

    def print(self, target: str, batches: Batches, formatted: Callable[[Batches], Iterator[str]] | None = None) -> int:
        """Print one target's answer as it arrives, and return the number of rows."""
        count = 0

        def narrowed() -> Iterator[list[Row]]:
            nonlocal count
            for batch in batches:
                if "mutate" in (self._options.role or ()):
                    batch = [row if row.role in self._options.role else as_mutation(row) for row in batch]
                kept = [row for row in batch if self.keeps(row)]
                self.hidden += len(batch) - len(kept)
                self.uses += any(row.role not in DECLARING_ROLES for row in kept)
                if self._limit is not None and count + len(kept) > self._limit:
                    kept, self.is_cut_short = kept[: self._limit - count], True
                count += len(kept)
                if kept:
                    yield kept
                if self.is_cut_short:
                    return

        self.is_cut_short = False
        if getattr(self._options, "count", False):
            total = sum(map(len, narrowed()))
            show(json_line({"target": target, "count": total}) if self.format == "json" else f"{total}\n")
        else:
            for text in formatted(narrowed()) if formatted else self._formatted(target, narrowed()):
                show(text)
                sys.stdout.flush()
        if self.is_cut_short:
            say(f"{target}: there are more rows than these {count:,}")
        return count

    def keeps(self, row: Row) -> bool:
        options = self._options
        if self._fits and not self._fits(row.text):
            return False
        return self.follows(row) and (not options.role or row.role in options.role) and self.keeps_path(row.path)

    def follows(self, row: Row) -> bool:
        """Whether a graph goes on through a row. It does go through those that `--path` or `--role` leave out."""
        options = self._options
        return (
            (row.exact or not options.exact)
            and not (options.spelled and row.implicit)
            and (row.active or not options.active)
            and not (options.no_tests and is_test_path(row.path))
        )

    def keeps_path(self, path: str) -> bool:
        if self._options.path and not any(text in path for text in self._options.path):
            return False
        return not (self._options.no_tests and is_test_path(path))

    def _formatted(self, target: str, batches: Batches) -> Iterator[str]:
        if self.format == "json":
            return self.formats.json(target, batches)
        if self.format == "vimgrep":
            return self.formats.vimgrep(batches)
        if self.format == "lines":
            command = self._options.command
            field = "defs" if command == "def" else command
            return self.formats.lines(target if command == "search" else f"{field}:{target}", batches)
        return self.formats.pretty(batches)
