"""The rows of a log: each frame or place that lies in the tree, and for another line the literal that printed it."""

import re
from collections.abc import Iterator
from functools import cache

from xnav.model import FUNCTION_KINDS, Entry, Row, XnavError
from xnav.model.columns import column_at_cell, compiler_column
from xnav.model.rows import byte_column, character_index, doubted, last_name
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.traces.functions import LoggedFunction, read_function, same_type, split_parameters
from xnav.queries.traces.log import Mention, Place, read_log
from xnav.queries.traces.messages import MessageSources
from xnav.queries.traces.paths import PathsByTail
from xnav.workspace.build.platforms import shared_folders

LONGEST_LOG = 64 << 20
_LONGEST_MESSAGE = 500
# Linux enters a system call through a stub for each architecture, which macros of that architecture make.
_SYSTEM_CALL_STUB = lazy_pattern(r"__[a-z0-9]+_((?:compat_)?sys_\w+)")
_NAME = lazy_pattern(r"[\w$]*")


def trace(analysis: Analysis, text: str) -> Iterator[list[Row]]:
    if len(text) > LONGEST_LOG:
        raise XnavError(f"the log is larger than the limit of {LONGEST_LOG >> 20} MB")
    return _LogWalk(analysis).rows(text)


class _LogWalk:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._paths = PathsByTail(analysis.root, analysis.index.paths())
        self._sources = MessageSources(analysis)
        self._lines_of = cache(self._read_lines)
        self._functions_in = cache(self._find_functions)
        self._definitions_of = cache(self._find_definitions)
        self._frames: dict[tuple[Mention, str, str], tuple[Row | None, str]] = {}
        self._previous_function = ""
        """In a stack, the function that the next frame called."""
        self._previous_path = ""

    def rows(self, text: str) -> Iterator[list[Row]]:
        for mention in read_log(text):
            self._analysis.checkpoint()
            row = self._named_row(mention) if mention.places or mention.function else None
            if row is None:
                if mention.printed and (rows := self._sources.rows(mention.printed, mention.message)):
                    message = (mention.message or mention.printed.strip())[:_LONGEST_MESSAGE]
                    yield [each._replace(message=message) for each in rows]
                continue
            self._previous_path = row.path
            if mention.is_unsure:
                row = doubted(row, "the kernel marks this frame as unreliable")
            yield [row._replace(message=mention.message[:_LONGEST_MESSAGE], heading=mention.heading[:_LONGEST_MESSAGE])]

    def _named_row(self, mention: Mention) -> Row | None:
        """A frame is worked out once, however often a recursion or other threads repeat it."""
        key = mention._replace(message="", heading=""), self._previous_function, self._previous_path
        if (found := self._frames.get(key)) is None:
            function = read_function(mention.function)
            row = self._row_at_place(mention, function) if mention.places else self._row_of_function(mention, function)
            found = row, last_name(function.qualified)
            if mention.function:
                self._frames[key] = found
        row, self._previous_function = found
        return row

    def _row_at_place(self, mention: Mention, function: LoggedFunction) -> Row | None:
        for place in mention.places:
            if choice := self._choose_file(place, mention, last_name(function.qualified)):
                return self._row_in_file(*choice, place, mention)
        return None

    def _choose_file(self, place: Place, mention: Mention, function: str) -> tuple[str, str] | None:
        """The best file, and the doubt about it."""
        tails, line = self._paths.fitting(place.before), place.line
        if not tails:
            return None
        shared_parts, is_whole, _ = max(tails)
        paths = [tail.path for tail in tails if (tail.shared_parts, tail.is_whole) == (shared_parts, is_whole)]
        confirmed = [path for path in paths if any(_holds(each, line) for each in self._defining(path, function))]
        if not (confirmed or is_whole) and shared_parts == 1:
            return None
        paths = confirmed or [path for path in paths if self._defining(path, function)] or paths
        reached = self._paths.reached(paths, place.before, mention.folders) if len(paths) > 1 else []
        if reached and not (mention.may_omit_folders and shared_parts == 1):
            paths = reached
        paths = [path for path in paths if line <= len(self._lines_of(path))] or paths
        path = next((path for path in reached if path in paths), None) or max(paths, key=self._nearness_to_previous)
        if confirmed:
            return path, _several(paths, "files fit the path")
        if not 0 < line <= len(self._lines_of(path)):
            return path, f"the file has no line {line}"
        if self._defining(path, function):
            return path, f"this line is not in {function}; the log may be of another version"
        return path, _several(paths, "files fit the path") or ("" if is_whole else "only the end of the path fits")

    def _row_in_file(self, path: str, doubt: str, place: Place, mention: Mention) -> Row | None:
        lines = self._lines_of(path)
        if not lines:
            return None
        line = min(max(place.line, 1), len(lines))
        text = lines[line - 1]
        column = min(self._column(text, place.column, mention), byte_column(text, max(len(text) - 1, 0)))
        name = _NAME.match(text, character_index(text, column))
        return doubted(self._analysis.text_row(path, line, column, name[0] if name else ""), doubt)

    def _column(self, text: str, stated: int, mention: Mention) -> int:
        if not stated:
            called = self._previous_function if mention.function else ""
            call = re.search(rf"(?<![\w$]){re.escape(called)}(?=\s*[(<])", text) if called else None
            return byte_column(text, call.start() if call else len(text) - len(text.lstrip()))
        if mention.function or mention.message.startswith("runtime error"):
            return stated  # Debugging information counts bytes.
        if mention.caret_cell == stated:
            return column_at_cell(text, stated) or stated
        if mention.caret_cell and column_at_cell(text, mention.caret_cell) == stated:
            return stated
        return compiler_column(text, stated, mention.message, is_from_gcc=mention.is_from_gcc)

    def _row_of_function(self, mention: Mention, function: LoggedFunction) -> Row | None:
        rows = self._definitions_of(function.qualified)
        if not rows and (stub := _SYSTEM_CALL_STUB.fullmatch(function.qualified)):
            rows = [doubted(row, "the log names its stub") for row in self._definitions_of(f"__do_{stub[1]}")]
        if len(rows) > 1 and function.parameters is not None:
            rows = self._overloads_that_fit(rows, function.parameters)
        if not rows:
            return None
        module = mention.module.replace("-", "_")

        def likelihood(row: Row) -> tuple[bool, bool, int]:
            is_in_module = module in re.split(r"[/.]", row.path.replace("-", "_"))
            return is_in_module, row.active, self._nearness_to_previous(row.path)

        return doubted(max(rows, key=likelihood), _several(rows, "definitions fit the name"))

    def _find_definitions(self, qualified: str) -> list[Row]:
        """A log gives whole names, so the C library's `read` is not a method of that name."""
        symbols = self._analysis.find("::" + qualified) if qualified else []
        rows = self._analysis.definitions_of(symbol for symbol in symbols if symbol.kind in FUNCTION_KINDS)
        return [row for row in rows if row.role == "definition"]

    def _overloads_that_fit(self, rows: list[Row], logged: tuple[str, ...]) -> list[Row]:
        declared = {
            row: split_parameters(entry.detail) or ()
            for row in rows
            for entry in self._defining(row.path, row.name)
            if entry.row.location == row.location
        }
        as_many = [row for row, parameters in declared.items() if len(parameters) == len(logged)]
        return [row for row in as_many if all(map(same_type, logged, declared[row]))] or as_many or rows

    def _defining(self, path: str, function: str) -> list[Entry]:
        """A file's definitions of functions with this last name. A lambda's `operator()` may be in any of them."""
        if not function or function == "operator()":
            return []
        return [entry for entry in self._functions_in(path) if entry.row.name == function]

    def _find_functions(self, path: str) -> list[Entry]:
        entries = self._analysis.outline(path) if self._lines_of(path) else []
        return [entry for entry in entries if entry.row.kind in FUNCTION_KINDS and entry.row.role == "definition"]

    def _read_lines(self, path: str) -> list[str]:
        try:
            return self._analysis.lines(path)
        except XnavError:
            return []

    def _nearness_to_previous(self, path: str) -> int:
        return shared_folders(path.split("/"), self._previous_path + "/")


def _holds(entry: Entry, line: int) -> bool:
    return entry.first_line <= line <= entry.last_line


def _several(choices: list[str] | list[Row], what: str) -> str:
    return f"{len(choices)} {what}" if len(choices) > 1 else ""
