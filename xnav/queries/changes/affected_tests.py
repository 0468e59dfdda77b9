"""The tests that a change may affect. A missed test is the worst fault, so what cannot be followed counts as possible.

The walk goes from symbols to their uses, as `impact` does. It also takes the steps that no name shows: from a field to
its struct, from an enumerator to the next, from a fixture to its tests, and from code outside every symbol to its file.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import chain
from typing import Any

from xnav.indexing.status import unread_code_of
from xnav.languages.cpp.lexical import CPP_KEYWORDS, WORD, blank_noise, to_bytes, to_text
from xnav.languages.cpp.preprocess.conditionals import groups
from xnav.model import FUNCTION_KINDS, Entry, Location, Row
from xnav.model.changes import ChangedSymbol
from xnav.model.rows import by_file, doubted, file_row, split_name
from xnav.patterns import lazy_pattern
from xnav.queries.changes.change import Change, Follows
from xnav.queries.changes.declarations import TYPE_KINDS, declarations_of
from xnav.queries.changes.frameworks import FIXTURE_METHODS, is_plain_test, name_from_macro
from xnav.queries.changes.impact import Reached, Walk
from xnav.queries.changes.includers import include_lines
from xnav.queries.changes.other_lines import other_lines
from xnav.queries.changes.start_up import files_called_at_start_up
from xnav.queries.changes.statements import Excerpt
from xnav.queries.changes.steps import Declared, Fixture, Subject, innermost, is_function_body
from xnav.workspace.file_kinds import is_fragment, is_source

_VISITS_PER_BATCH = 50
_USING = lazy_pattern(r"\s*using\b")
_FRAMEWORK_HEADER = lazy_pattern(r"(doctest)|\bcatch(?:2\b|[_.])")


def affected_tests(change: Change[Any], follows: Follows) -> Iterator[list[Row]]:
    mains, with_named_tests = [], set[str]()
    with closing(Walk(change, follows)) as walk:
        for rows in _Selection(change, follows, walk).tests():
            mains += [row for row in rows if row.name == "main"]
            named = sorted((row for row in rows if row.name != "main"), key=lambda row: row.path)
            with_named_tests.update(row.path for row in named)
            yield from by_file(named)
    # A test program's `main` is a test of its own only where the file has no other that is affected.
    yield from by_file(sorted((row for row in mains if row.path not in with_named_tests), key=lambda row: row.path))


class _Selection:
    def __init__(self, change: Change[Any], follows: Follows, walk: Walk) -> None:
        self._change, self._new, self._follows, self._walk = change, change.new_code, follows, walk
        self._exact: deque[Reached] = deque()
        self._possible: deque[Reached] = deque()
        self._queued: set[tuple[tuple[Location, str], bool]] = set()
        """The key of all that has been in a queue, and whether that was the queue of the possible."""
        self._just_queued: list[Reached] = []
        self._visited: set[tuple[Location, str]] = set()
        self._whole_files: set[str] = set()
        """All that these files declare counts as affected."""
        self._include_lines = cache(lambda path: include_lines(self._new, path))
        self._uses_doctest = cache(self._includes_doctest)
        self._name_from_macro = cache(self._read_name_from_macro)

    def tests(self) -> Iterator[list[Row]]:
        """All that exact uses lead to is visited first, so that a test is possible only if no exact way reaches it."""
        for changed in self._change.symbols:
            self._start_from(changed)
        symbols = [each for each in self._change.symbols if each.row.kind != "file" and not self._is_macro_test(each)]
        self._follow(self._walk.direct_uses(symbols), 1)
        self._start_from_unread_files()
        found: list[Row] = []
        while self._exact or self._possible:
            just_queued, self._just_queued = self._just_queued, []
            self._walk.expect(chain.from_iterable(map(self._subjects_of, just_queued)))
            reached = (self._exact or self._possible).popleft()
            if reached.key not in self._visited:
                self._visited.add(reached.key)
                found += self._visit(reached)
                if not len(self._visited) % _VISITS_PER_BATCH:
                    yield found
                    found = []
        yield found

    def _start_from(self, changed: ChangedSymbol) -> None:
        row = changed.row
        if row.kind == "file":
            self._start_from_lines(changed)
        elif changed.new:
            self._reach([changed.new], 0, "")
        if changed.altered_type and not self._is_macro_test(changed):
            self._reach(self._declared_with(changed.altered_type), 1, "")
        if changed.old and (row.kind == "file" or not changed.new):
            self._reach_start_up(changed.old, 1, is_old=True)

    def _start_from_lines(self, changed: ChangedSymbol) -> None:
        renamed = {file.old_path: file.path for file in self._change.files}
        path = changed.row.path if changed.new else renamed[changed.row.path]
        # A name that a list has lost may have been declared by it, and nothing now leads to the name's users.
        loses_name = changed.old is not None and not self._words_of(changed.old) <= self._words_in(path)
        self._reach_lines(path, changed.new, 1, "", loses_name=loses_name)
        if changed.new:
            self._reach_start_up(changed.new, 1)

    def _start_from_unread_files(self) -> None:
        """Nothing shows who uses such a file's symbols. A source file's may be used from anywhere."""
        changed = {each.row.path for each in self._change.symbols}
        for path in sorted(changed):
            self._declared_in(path)  # A file is known to be beyond the parser only once it has been tried.
        for path in sorted(changed.intersection(each.path for each in unread_code_of(self._new.index))):
            self._reach_files(self._new.index.paths() if is_source(path) else [path], 1, f"{path} could not be read")

    def _visit(self, reached: Reached) -> Iterator[Row]:
        entry, depth, doubt = reached
        if name := self._name_from_macro(entry):
            yield _test_row(reached, name)
            return
        # A function that is named like a test may be a helper of other tests.
        if is_function_body(entry) and is_plain_test(entry):
            yield _test_row(reached, entry.row.symbol)
        if not doubt or is_source(entry.row.path):
            self._reach_start_up(entry, depth + 1)
        if doubt and not self._has_uses_elsewhere(entry):
            return
        # The uses of what changed are among the direct ones.
        if depth:
            self._follow(self._walk.uses_of(reached), depth + 1)
        self._reach(self._dependants(entry, depth), depth + 1, doubt)
        if entry.row.kind in ("enum", "typedef"):
            enumerators = [each for each in self._inside(entry) if each.row.kind == "enumerator"]
            self._reach(enumerators, depth + 1, doubt or f"its value may change with {entry.row.symbol}")
        if fixture := _fixture_set_up_by(entry):
            self._reach_tests_of_fixture(fixture, reached)

    def _subjects_of(self, reached: Reached) -> list[Subject]:
        """Those of the steps that `_visit` would take now."""
        entry, depth, doubt = reached
        if not depth or self._name_from_macro(entry) or (doubt and not self._has_uses_elsewhere(entry)):
            return []
        return [Declared.by(entry), *filter(None, [_fixture_set_up_by(entry)])]

    def _queue(self, reached: Reached) -> None:
        key, is_possible = reached.key, bool(reached.doubt)
        if key not in self._visited and (key, is_possible) not in self._queued:
            self._queued.add((key, is_possible))
            self._just_queued.append(reached)
            (self._possible if is_possible else self._exact).append(reached)

    def _reach(self, entries: Iterable[Entry], depth: int, doubt: str) -> None:
        for entry in entries:
            if not doubt or self._follows(doubted(entry.row, doubt)):
                self._queue(Reached(entry, depth, doubt))

    def _follow(self, uses: list[Row], depth: int) -> None:
        holders, unheld = self._walk.holders(uses, depth)
        for each in holders:
            self._queue(each)
        for row in unheld:
            if row.text.lstrip().startswith("#") and not is_fragment(row.path):
                self._reach_arms(row, depth)
            elif not _USING.match(row.text):  # The uses through a `using` are found as the symbol's own.
                line = Entry(file_row(row.path, row.text)._replace(line=row.line), 0, row.line, row.line)
                self._reach_lines(row.path, line, depth, row.doubt, loses_name=False)
                self._reach_start_up(line, depth)

    def _dependants(self, entry: Entry, depth: int) -> list[Entry]:
        """What depends on a declaration without naming it. For one that changed, `changes` has found most of that."""
        kind, path = entry.row.kind, entry.row.path
        if kind in TYPE_KINDS or kind == "typedef":
            return self._declared_with(entry)
        if not depth or kind not in ("field", "enumerator"):
            return []
        text, outline = self._walk.text(path), self._declared_in(path)
        if kind == "enumerator":
            following = next((each for each in outline if each.start >= entry.end and each.row.kind == kind), None)
            is_counted = following and not re.search(rb"[={]", blank_noise(text[entry.end : following.end])[0])
            return [following] if following and is_counted else []
        if entry.detail.endswith(("*", "&")) and b"=" not in text[entry.start : entry.end]:
            return []  # A pointer has one size, whatever it points to.
        return innermost([each for each in outline if each.start < entry.start and entry.end <= each.end])

    def _declared_with(self, entry: Entry) -> list[Entry]:
        """`typedef struct s {...} t, *p;` makes three names for one layout, and none of them is a use of another."""
        outline = self._walk.outline(entry.row.path)
        return [each for each in outline if (each.start, each.end) == (entry.start, entry.end)] or [entry]

    def _declared_in(self, path: str) -> list[Entry]:
        return self._walk.outline(path) if self._new.is_indexed(path) else []

    def _inside(self, entry: Entry) -> list[Entry]:
        return [each for each in self._walk.outline(entry.row.path) if entry.start < each.start < entry.end]

    def _reach_tests_of_fixture(self, fixture: Fixture, set_up: Reached) -> None:
        """No test calls its fixture's set-up. The tests that name the fixture are those that it runs for."""
        uses = self._walk.uses_from(fixture)
        for use in uses:
            if "FIXTURE_TEST_SUITE" in use.text:  # It names the fixture for all its cases.
                outline = self._new.outline(use.path)
                suites = [each for each in outline if each.row.kind == "namespace" and each.first_line == use.line]
                cases = (each for suite in suites for each in self._inside(suite) if self._name_from_macro(each))
                self._reach(cases, set_up.depth + 1, set_up.doubt or use.doubt)
        holders, _ = self._walk.holders((doubted(use, set_up.doubt) for use in uses), set_up.depth + 1)
        for entry, depth, doubt in holders:
            if self._name_from_macro(entry) or (is_function_body(entry) and is_plain_test(entry)):
                self._reach([entry], depth, doubt)

    def _reach_lines(self, path: str, lines: Entry | None, depth: int, doubt: str, *, loses_name: bool) -> None:
        """Code outside every symbol is part of the declarations that include its file, or may affect the whole file."""
        guess = doubt or f"code outside the symbols of {path} is affected"
        holders, unheld = self._walk.holders((doubted(row, doubt) for row in self._include_lines(path)), depth)
        for entry, _, holder_doubt in holders:
            self._reach([entry], depth, holder_doubt)
        in_types = [each.entry.row.path for each in holders if each.entry.row.kind not in (*FUNCTION_KINDS, "variable")]
        if (in_types or unheld) and is_fragment(path) and self._new.is_indexed(path):
            # In a list of enumerators, those that follow a line are counted from it.
            for entry in self._made_in_fragment(path, lines.first_line if lines and not loses_name else 1):
                is_on_lines = lines is not None and lines.first_line <= entry.first_line <= lines.last_line
                self._reach([entry], depth, doubt if is_on_lines else guess)
        if unheld or not holders:
            self._reach_files([path], depth, guess)
            # The fragments that a file includes are read under its directives.
            for row in self._new.includes(path) if self._new.is_indexed(path) else ():
                if is_fragment(row.symbol):
                    self._reach(self._declared_in(row.symbol), depth, guess)
        if loses_name or not is_fragment(path):
            self._reach_files(in_types, depth, guess)

    def _reach_arms(self, use: Row, depth: int) -> None:
        """A macro that an `#if` tests decides whether the code of its arms is there."""
        text, offset = self._walk.text(use.path), self._new.offset(use.location)
        guess = use.doubt or f"an #if in {use.path} tests {use.name}"
        for arms in groups(blank_noise(text)[1], len(text)):
            if any(arm.directive and arm.directive.start <= offset < arm.directive.end for arm in arms):
                start, end = arms[0].start, arms[-1].end
                if other_lines(Excerpt(text, [(start, end)]), declarations_of(self._walk.outline(use.path), text)):
                    self._reach_files([use.path], depth, guess)
                inside = [each for each in self._declared_in(use.path) if each.start < end and start < each.end]
                self._reach(inside, depth, guess)
                return
        if not re.match(r"\s*#\s*undef\b", use.text):
            self._reach_files([use.path], depth, guess)

    def _reach_files(self, paths: Iterable[str], depth: int, doubt: str) -> None:
        """Everything in these files, and in those that include them."""
        pending = list(paths)
        while pending:
            path = pending.pop()
            if path in self._whole_files or not self._follows(doubted(file_row(path, ""), doubt)):
                continue
            self._new.checkpoint()
            self._whole_files.add(path)
            self._reach(self._declared_in(path), depth, doubt)
            pending += [row.path for row in self._include_lines(path)]

    def _reach_start_up(self, entry: Entry, depth: int, *, is_old: bool = False) -> None:
        if entry.row.kind not in ("file", "variable", "function"):
            return
        text = self._old_text(entry) if is_old else self._walk.text(entry.row.path) if entry.end else b""
        side = (lambda: self._change.old_side) if is_old else (lambda: self._new)
        paths = files_called_at_start_up(side, entry, text)
        self._reach_files(paths, depth, f"code in {entry.row.path} that runs at start-up is affected")

    def _has_uses_elsewhere(self, entry: Entry) -> bool:
        """Whether a search could add to the whole files, which hold all that can see what a file alone declares."""
        row = entry.row
        if row.path not in self._whole_files:
            return True
        is_linked = row.kind in (*FUNCTION_KINDS, "variable") and row.role == "definition" and not entry.is_file_local
        if not is_linked or (row.kind != "function" and not is_source(row.path)):
            return False
        return row.kind != "function" or not self._whole_files.issuperset(self._new.index.words.may_declare(row.name))

    def _made_in_fragment(self, path: str, first_line: int) -> list[Entry]:
        """What its includers make of a fragment's lines. Its own outline lacks that."""
        rows = self._new.rows_in(path, first_line)
        symbols = (each for row in rows if row.kind != "macro" for each in self._new.symbols_at(row.location))
        definitions = (row for each in symbols if each.location.path == path for row in self._new.definitions(each))
        return [Entry(row, 0, row.line, row.line) for row in dict.fromkeys(definitions) if row.path == path]

    def _old_text(self, entry: Entry) -> bytes:
        file = next(each for each in self._change.files if each.old_path == entry.row.path and each.status != "added")
        return to_bytes("\n".join(self._change.diff(file).old_lines))

    def _words_of(self, old: Entry) -> set[bytes]:
        words = WORD.findall(bytes(blank_noise(self._old_text(old)[old.start : old.end])[0]))
        return {word for word in words if not word[:1].isdigit() and to_text(word) not in CPP_KEYWORDS}

    def _words_in(self, path: str) -> set[bytes]:
        return set(WORD.findall(bytes(blank_noise(self._walk.text(path))[0]))) if self._new.is_indexed(path) else set()

    def _read_name_from_macro(self, entry: Entry) -> str | None:
        if not is_function_body(entry):
            return None
        path = entry.row.path
        return name_from_macro(entry, self._walk.text(path), lambda: self._uses_doctest(path))

    def _is_macro_test(self, changed: ChangedSymbol) -> bool:
        """Only its framework uses such a test. Where that is in the tree, those uses would lead to every other test."""
        entry = changed.new or changed.old
        if entry is None or not is_function_body(entry):
            return False
        text = self._walk.text(entry.row.path) if changed.new else self._old_text(entry)
        return name_from_macro(entry, text, lambda: False) is not None

    def _includes_doctest(self, path: str) -> bool:
        """Catch2 and doctest share their macros, but not their filters. The nearest header of either tells."""
        files = [path]
        for file in files:
            for row in self._new.includes(file):
                if header := _FRAMEWORK_HEADER.search(row.name):
                    return bool(header[1])
                if row.symbol not in files and self._new.is_indexed(row.symbol):
                    files.append(row.symbol)
        return bool(self._new.index.words.may_declare("doctest"))


def _fixture_set_up_by(entry: Entry) -> Fixture | None:
    is_set_up = entry.row.name in FIXTURE_METHODS or entry.row.kind in ("constructor", "destructor")
    return Fixture(split_name(entry.row.symbol)[0]) if is_set_up else None


def _test_row(reached: Reached, name: str) -> Row:
    row = reached.entry.row
    return doubted(row._replace(symbol=name, scope=name, function=row.location, depth=reached.depth), reached.doubt)
