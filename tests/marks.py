"""Source that states its own answers.

A mark stands just before a name. All the marks with one label are all the occurrences of one symbol.

    /*def:a*/  /*decl:a*/    a definition, a declaration
    /*ref:a*/                any other exact row; /*call:a*/, /*write:a*/, /*mutate:a*/, /*read:a*/,
                             /*address:a*/, /*type:a*/ and /*use:a*/ also state its role
    /*possible:a*/           a row that must not be exact
    /*listed:a*/             a row that may be exact or possible, but must not be left out

Marks stack where a name means a constructor and then its class. A line `//- path` starts another file.
"""

import re
import tempfile
import textwrap
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from xnav.model import Location
from xnav.queries.front_end import FrontEndNavigator as Navigator

ROLES = {"def": "definition", "decl": "declaration"} | {
    role: role for role in ("call", "write", "mutate", "read", "address", "type", "use")
}
DOUBTFUL = ("possible", "listed")
MARK = re.compile(rf"/\*({'|'.join([*ROLES, *DOUBTFUL, 'ref'])}):(\w+)\*/")
PADDING = " " * 600


def check(source, path="main.cpp"):
    """From every mark, `def` and `refs` give what the marks say."""
    check_files(split(source, path))


def check_c(source):
    check(source, "main.c")


def check_files(files):
    """A long function is cut down before it is parsed, so each case is asked again with its functions made long."""
    long_files = {path: re.sub(r";(?=\s)", ";" + PADDING, text) for path, text in files.items()}
    for form, texts in (("as written", files), ("in long functions", long_files)):
        with opened(texts) as tree:
            assert tree.marks, "nothing is marked"
            faults = list(dict.fromkeys(fault for mark in tree.marks for fault in _faults(tree, mark)))
            if faults:
                pytest.fail("\n".join([f"{form}:", *faults]), pytrace=False)


def known_fault(reason):
    """For a test that states the right answer where xnav gives a wrong one."""
    return pytest.mark.xfail(strict=True, reason=reason)


class Mark(NamedTuple):
    location: Location
    word: str
    label: str
    rank: int
    """Its place among the marks on one name."""


class Tree(NamedTuple):
    navigator: Navigator
    marks: list[Mark]

    def at(self, label):
        return next(mark.location for mark in self.marks if mark.label == label)

    def symbol(self, label):
        return self.navigator.symbols_at(self.at(label))[0]

    def labels(self, rows):
        """Each row's label, or its place if it has none."""
        marked = {mark.location: mark.label for mark in self.marks}
        return [marked.get(row.location, self.show(row.location)) for row in rows]

    def show(self, location):
        before = self.navigator.lines(location.path)[location.line - 1].encode()[: location.column - 1]
        column = len(before.replace(PADDING.encode(), b"")) + 1
        return f"{location.path}:{location.line}:{column}"


@contextmanager
def opened(source, path="main.cpp"):
    files = split(source, path) if isinstance(source, str) else source
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(MARK.sub("", text), encoding="utf-8")
        navigator = Navigator(root, jobs=1)
        try:
            navigator.refresh()
            yield Tree(navigator, [mark for name, text in files.items() for mark in _marks(name, text)])
        finally:
            navigator.close()


def split(source, path):
    first, *rest = re.split(r"^//- (\S+)\n", textwrap.dedent(source).lstrip("\n"), flags=re.MULTILINE)
    return ({path: first} if first else {}) | dict(zip(rest[::2], rest[1::2], strict=True))


def _marks(path, text):
    for number, line in enumerate(text.split("\n"), 1):
        columns = []
        for match in MARK.finditer(line):
            column = len(MARK.sub("", line[: match.start()]).encode()) + 1
            yield Mark(Location(path, number, column), match[1], match[2], columns.count(column))
            columns.append(column)


def _faults(tree, mark):
    if mark.word in DOUBTFUL:
        return
    navigator, start = tree.navigator, f"{mark.label} at {tree.show(mark.location)}"
    symbols = navigator.symbols_at(mark.location)[mark.rank :]
    if not symbols or symbols[0].doubt:
        yield f"{start} is in doubt: {symbols[0].doubt}" if symbols else f"{start} is not resolved"
        return
    words = {other.location: other.word for other in tree.marks if other.label == mark.label}
    homes = {at for at, word in words.items() if word == "def"} or {at for at, word in words.items() if word == "decl"}
    found = {row.location for row in navigator.definitions(symbols[0]) if row.exact}
    if found != homes:
        yield f"{start} leads to {sorted(map(tree.show, found))}, not {sorted(map(tree.show, homes))}"
        if not found & homes:
            return
    rows = {row.location: row for batch in navigator.references(symbols[0]) for row in batch}
    for at in sorted({*rows, *words}):
        if fault := _row_fault(words.get(at), rows.get(at)):
            yield f"refs of {mark.label}: {tree.show(at)} {fault}"


def _row_fault(word, row):
    if row is None:
        return "is missing"
    if word is None:
        return "is exact, but is another symbol" if row.exact else "is possible, but is another symbol"
    if word != "listed" and row.exact == (word == "possible"):
        return "is exact" if row.exact else f"is only possible ({row.doubt})"
    if row.role != ROLES.get(word, row.role) or (word == "ref" and row.role in ("definition", "declaration")):
        return f"has the role {row.role}"
    return None
