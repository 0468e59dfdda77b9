"""The commits that changed one symbol.

The walk goes back through the commits that changed the symbol's file. Most leave the symbol's lines, and the lines
that govern them, as they were, which a search shows without parsing. The rule of `changes` judges the rest. Where the
symbol is not in a parent's version of the file, the other files of that commit are searched for it, which follows both
a renamed file and a symbol that moved.
"""

import heapq
import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from xnav.languages.cpp.lexical import to_bytes
from xnav.model import FUNCTION_KINDS, Row, Symbol, XnavError
from xnav.model.changes import Commit
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.changes.declarations import Declaration, declarations_of
from xnav.queries.changes.matching import pair_up
from xnav.queries.changes.statements import Excerpt, Statements, length_of_function
from xnav.queries.changes.symbols import has_changed
from xnav.queries.changes.tokens import similarity
from xnav.workspace.git.commits import describe_commits, file_history, starting_commit
from xnav.workspace.git.diffs import ON_DISK, Content, diff_commits, diff_work_tree, staged_files
from xnav.workspace.git.objects import Blob, ObjectReader
from xnav.workspace.git.process import repository_of
from xnav.workspace.git.revisions import Revision, content_of_text
from xnav.workspace.text import Unreadable, source_text

_BATCH_SECONDS = 0.2
_MOST_VERSIONS_HELD = 16
_MOST_GROWTH, _USUAL_FUNCTION_BYTES = 2, 2000
"""An earlier version of a function that is longer than these allow for is found by parsing."""
_RENAMED_SIMILARITY = 0.7
"""A symbol that a commit removed was renamed to one that it added if the two are this much alike."""
_FEWEST_TOKENS_TO_TELL_A_RENAME = 12
_GOVERNING_DIRECTIVE = lazy_pattern(rb"#[ \t]*+(if|el|endif|pragma[ \t]+pack)(?>[^\n\\]++|\\.)*+", re.DOTALL)
_NAMESPACE = lazy_pattern(rb"namespace\b[\w\s:]*\{")


class _Version(NamedTuple):
    """The symbol in one version of a file."""

    declaration: Declaration
    """As it was parsed in this version, or in a later one in which its lines are the same."""
    path: str
    """From the folder of the file's repository."""
    file_text: bytes
    name_offset: int
    neighbours: list[Declaration]
    """Those that were parsed together with `declaration`."""

    def differs_from(self, earlier: "_Version") -> bool:
        return has_changed(earlier.declaration, self.declaration, earlier.neighbours, self.neighbours)


def history(analysis: Analysis, symbol: Symbol) -> Iterator[list[Row]]:
    """Newest first. The definitions are followed, and the prototypes of a function or a variable."""
    if symbol.kind in ("parameter", "local", "label", "namespace"):
        raise XnavError(f"{symbol.name} is a {symbol.kind}, which has no history of its own")
    definitions = analysis.definitions(symbol)
    prototypes = analysis.declarations(symbol) if symbol.kind in (*FUNCTION_KINDS, "variable") else []
    if definitions and all(os.path.isabs(row.path) for row in definitions + prototypes):
        raise XnavError(f"{symbol.name} is defined outside the root; for its history, name its own tree with -C")
    with ExitStack() as stack:
        objects = stack.enter_context(ObjectReader())
        walks = [
            _Walk(analysis, row, objects, stack).changes(counts_arrival=row in definitions)
            for row in dict.fromkeys(definitions + prototypes)
            if not os.path.isabs(row.path)
        ]
        found = heapq.merge(*walks, key=lambda change: -change[0])
        batch: list[tuple[str, Row]] = []
        listed: set[str] = set()
        due = time.monotonic() + _BATCH_SECONDS
        for _, repository, row in found:
            if row.commit not in listed:
                listed.add(row.commit)
                batch.append((repository, row))
            if time.monotonic() > due:
                yield _described(batch)
                batch, due = [], time.monotonic() + _BATCH_SECONDS
        if batch:
            yield _described(batch)


class _FileLog:
    """The commits that changed a file, read from git only as far as they are needed."""

    def __init__(self, repository: str, start: str, path: str, stack: ExitStack) -> None:
        self._entries = stack.enter_context(closing(file_history(repository, start, path)))
        self._known: dict[str, tuple[int, list[str]]] = {}
        self.latest = self._read_one()

    def time_and_parents(self, commit: str) -> tuple[int, list[str]]:
        while commit not in self._known:
            if self._read_one() is None:
                return 0, []
        return self._known[commit]

    def _read_one(self) -> str | None:
        for commit, made, parents in self._entries:
            self._known[commit] = made, parents
            return commit
        return None


class _Origin(NamedTuple):
    """Where the symbol was before a commit."""

    version: _Version
    log: _FileLog
    commit: str
    """The latest commit to have changed the file by then."""
    is_same: bool = False
    """Whether the commit left the symbol as it was here."""


class _Walk:
    def __init__(self, analysis: Analysis, definition: Row, objects: ObjectReader, stack: ExitStack) -> None:
        self._analysis = analysis
        self._definition = definition
        self._stack = stack
        self._repository, self._first_path = repository_of(analysis.root, definition.path)
        self._folder = definition.path.removesuffix(self._first_path)
        self._encoding = analysis.index.source.settings().encoding
        self._objects = objects
        self._spelling = lru_cache(_MOST_VERSIONS_HELD)(self._parse_spelling)

    def changes(self, counts_arrival: bool) -> Iterator[tuple[int, str, Row]]:
        """For each commit that changed the symbol: when it was made, its repository, and the symbol's row in it.

        A symbol that only gains a prototype has not changed, so the arrival of a prototype does not count.
        """
        order = count()
        queue: list[tuple[int, int, _Origin]] = []
        queued: set[str] = set()

        def enqueue(origins: list[_Origin]) -> None:
            for origin in origins:
                if origin.commit not in queued:
                    queued.add(origin.commit)
                    heapq.heappush(queue, (-origin.log.time_and_parents(origin.commit)[0], next(order), origin))

        enqueue(self._start())
        while queue:
            self._analysis.checkpoint()
            made, _, (version, log, commit, _) = heapq.heappop(queue)
            origins = self._origins(version, log, commit)
            unchanged = [each for each in origins if each.is_same]
            # A merge that took the symbol as one parent had it did not change it, and only that side led to it.
            enqueue(unchanged[:1] or origins)
            if not unchanged and (origins or counts_arrival):
                yield -made, self._repository, self._row(version, commit)

    def _start(self) -> list[_Origin]:
        analysis, definition, path = self._analysis, self._definition, self._first_path
        revision = analysis.index.revision
        head = starting_commit(analysis.root, self._repository, revision.commit if revision else "", self._objects)
        text = analysis.index.read(definition.path)
        declarations = declarations_of(analysis.outline(definition.path), text)
        ours = [each for each in declarations if each.row[:4] == definition[:4]]
        if not ours or head is None:
            return []
        now = _Version(ours[0], path, text, ours[0].name_offset, declarations)
        if committed := self._in_commit(now, head, path):
            return self._origin_at(committed, head)
        files = diff_work_tree(self._repository, head, staged_files(self._repository)).files
        return self._moved_from(now, head, {other: each.old for other, each in files.items()})

    def _origins(self, version: _Version, log: _FileLog, commit: str) -> list[_Origin]:
        origins = []
        for parent in log.time_and_parents(commit)[1]:
            if earlier := self._in_commit(version, parent, version.path):
                origins.append(_Origin(earlier, log, parent, not version.differs_from(earlier)))
                if origins[-1].is_same:
                    return origins
        parents = self._objects.parents(self._repository, commit)
        for parent in parents if len(parents) > len(origins) else ():
            if not self._objects.find_commit(self._repository, parent):
                self._analysis.notice(f"this shallow clone has no history before {commit[:12]}")
            elif not self._in_commit(version, parent, version.path):
                files = diff_commits(self._repository, parent, commit).files
                origins += self._moved_from(version, parent, {path: each.old for path, each in files.items()}, commit)
        return origins

    def _moved_from(self, version: _Version, parent: str, files: dict[str, Content], commit: str = "") -> list[_Origin]:
        """Look for the symbol among what left the other files of a commit, or of the work tree."""
        old: list[Declaration] = []
        new: list[Declaration] = []
        for path, blob in files.items():
            if not isinstance(blob, Blob) or not self._is_source(path):
                continue
            self._analysis.checkpoint()
            if mentions := self._mentions(version, path, self._text(path, blob)):
                old += mentions
                if path != version.path:
                    new += self._mentions(version, path, self._text_in(commit, path))
        ours = self._mentions(version, version.path, version.file_text) if old else []
        found = _counterpart(_among(version, ours), old, ours + new)
        if found is None:
            return []
        path = found.row.path.removeprefix(self._folder)
        earlier = _Version(found, path, self._text_in(parent, path), found.name_offset, old)
        later = version._replace(declaration=_among(version, ours), neighbours=ours + new)
        return self._origin_at(earlier, parent, not later.differs_from(earlier))

    def _origin_at(self, version: _Version, commit: str, is_same: bool = False) -> list[_Origin]:
        log = _FileLog(self._repository, commit, version.path, self._stack)
        return [_Origin(version, log, log.latest, is_same)] if log.latest else []

    def _in_commit(self, version: _Version, commit: str, path: str) -> _Version | None:
        """The symbol in an earlier version of its file."""
        text = self._text_in(commit, path)
        if not text:
            return None
        if (offset := _offset_of_same_lines(version.declaration.end, version, text)) is not None:
            return version._replace(file_text=text, name_offset=offset)
        if same_function := _function_with_same_head(version, text):
            return _Version(same_function, path, text, same_function.name_offset, [])
        ours, old = version.declaration, self._mentions(version, path, text)
        namesakes = [each for each in old if each.name == ours.name and each.is_definition == ours.is_definition]
        if len(namesakes) == 1 and namesakes[0].head == ours.head and namesakes[0].row.condition == ours.row.condition:
            found: Declaration | None = namesakes[0]
        else:
            new = self._mentions(version, path, version.file_text) if namesakes else []
            ours = _among(version, new)
            found = _counterpart(ours, old, new) or self._under_earlier_name(version, text)
        return _Version(found, path, text, found.name_offset, old) if found else None

    def _declarations(self, path: str, excerpt: Excerpt) -> list[Declaration]:
        """Of a part of one version of a file, read with the headers of today."""
        if not excerpt.text or excerpt.spans == []:
            return []
        whole_path = self._folder + path
        revision = Revision("an earlier version", "", ON_DISK, {whole_path: content_of_text(excerpt.text)})
        with closing(self._analysis.beside(revision, [whole_path])) as parser:
            outline = parser.outline(whole_path) if parser.is_indexed(whole_path) else []
        return declarations_of(excerpt.within(outline), excerpt.text)

    def _mentions(self, version: _Version, path: str, text: bytes) -> list[Declaration]:
        """What the statements of a text declare that hold the symbol's name. Its other versions are among them."""
        word = _telling_text(version)
        return self._spelling(path, text, word) if word in text else []

    def _parse_spelling(self, path: str, text: bytes, word: bytes) -> list[Declaration]:
        # A function that only calls it need not be read.
        excerpt = Statements(path, text).excerpt(lambda each: word in each.outside_body, b"::" in text)
        return self._declarations(path, excerpt)

    def _under_earlier_name(self, version: _Version, earlier_text: bytes) -> Declaration | None:
        old, new = Statements(version.path, earlier_text), Statements(version.path, version.file_text)
        is_cpp = b"::" in version.file_text
        gone = self._declarations(version.path, old.differing_from(new, is_cpp))
        come = self._declarations(version.path, new.differing_from(old, is_cpp)) if gone else []
        return _renamed_from(_among(version, come), gone, come)

    def _is_source(self, path: str) -> bool:
        source = self._analysis.index.source
        return bool(source.would_index([self._folder + path], source.settings()))

    def _text(self, path: str, blob: Blob) -> bytes:
        try:
            return source_text(path, self._objects.read(blob, path), self._encoding)
        except Unreadable:
            return b""

    def _text_in(self, commit: str, path: str) -> bytes:
        """Empty if there is no such text file. With no commit, the file on disk."""
        try:
            if not commit:
                return self._analysis.index.read(self._folder + path)
            found = self._objects.file_at(self._repository, commit, path)
            return source_text(path, found[1], self._encoding) if found else b""
        except Unreadable:
            return b""

    def _row(self, version: _Version, commit: str) -> Row:
        text, offset = version.file_text, version.name_offset
        line = text.count(b"\n", 0, offset) + 1
        return version.declaration.row._replace(path=self._folder + version.path, line=line, commit=commit)


def _telling_text(version: _Version) -> bytes:
    """A name that a macro made is not in the text, but the line at which it was made is."""
    declaration = version.declaration
    if declaration.is_made:
        return declaration.text.partition(b"\n")[0].partition(b"{")[0].strip()
    name = declaration.row.name
    return b"operator" if name.startswith("operator") else to_bytes(name.lstrip("~"))


def _function_with_same_head(version: _Version, earlier_text: bytes) -> Declaration | None:
    """Most commits change only a function's body, whose end the braces give without a parse."""
    ours = version.declaration
    if ours.row.kind not in FUNCTION_KINDS or ours.owner or not ours.text.rstrip().endswith(b"}"):
        return None
    head = ours.text.partition(b"{")[0]
    offset = _offset_of_same_lines(ours.start + len(head) + 1, version, earlier_text)
    if offset is None:
        return None
    start = offset - (ours.name_offset - ours.start)
    length = length_of_function(earlier_text, start, _MOST_GROWTH * len(ours.text) + _USUAL_FUNCTION_BYTES)
    if length is None:
        return None
    return Declaration(ours.entry._replace(start=start, end=start + length), earlier_text, offset)


def _offset_of_same_lines(declaration_end: int, version: _Version, earlier_text: bytes) -> int | None:
    """Where the symbol's name stands in another text that has its very lines up to an offset, just once.

    The lines start above the outermost class or enum, whose earlier part gives a member its access or value.
    """
    text, outermost = version.file_text, version.declaration
    shift = version.name_offset - outermost.name_offset
    while outermost.owner:
        outermost = outermost.owner
    first = outermost.start + shift
    if outermost.row.kind == "enumerator":
        first = max(text.rfind(b"enum", 0, text.rfind(b"{", 0, first)), 0)
    line_start = text.rfind(b"\n", 0, first)
    start = max(text.rfind(b"\n", 0, max(line_start, 0)), 0)
    end = text.find(b"\n", declaration_end + shift - 1) + 1 or len(text)
    lines = text[start:end]
    found = earlier_text.find(lines)
    if found < 0 or earlier_text.find(lines, found + 1) >= 0 or text.count(lines) > 1:
        return None
    if _governing_lines(text, start) != _governing_lines(earlier_text, found):
        return None
    return found + version.name_offset - start


@lru_cache(maxsize=4)
def _governing_lines(text: bytes, offset: int) -> list[list[bytes]]:
    """The namespaces and packings above a place, and the lines of each `#if` group that is open there."""
    lines = [_NAMESPACE.findall(text, 0, offset) if text.find(b"namespace", 0, offset) >= 0 else []]
    for directive in _GOVERNING_DIRECTIVE.finditer(text, 0, offset):
        if directive[1] == b"if":
            lines.append([directive[0]])
        elif directive[1] == b"endif" and len(lines) > 1:
            lines.pop()
        else:
            lines[-1 if directive[1] == b"el" else 0].append(directive[0])
    return lines


def _among(version: _Version, declarations: list[Declaration]) -> Declaration:
    """The symbol among the declarations of its own version of the file."""
    kind = version.declaration.name[1], version.declaration.is_definition
    here = (each for each in declarations if each.name_offset == version.name_offset)
    return next((each for each in here if (each.name[1], each.is_definition) == kind), version.declaration)


def _counterpart(ours: Declaration, old: list[Declaration], new: list[Declaration]) -> Declaration | None:
    old, new = ([each for each in side if each.name == ours.name] for side in (old, new))
    pairs = pair_up(old, new, {})
    return next((pair.old for pair in pairs if pair.new is ours), None)


def _renamed_from(ours: Declaration, old: list[Declaration], new: list[Declaration]) -> Declaration | None:
    """The symbol under the name that it had before, or in the class or namespace that it was in."""
    names = {each.name for each in new}
    gone = [each for each in old if each.name not in names and each.name[1] == ours.name[1]]
    gone = [each for each in gone if each.is_definition == ours.is_definition]
    if len(ours.all_tokens) < _FEWEST_TOKENS_TO_TELL_A_RENAME:
        gone = [each for each in gone if each.row.name == ours.row.name]
    best = max(gone, key=lambda each: similarity(each.all_tokens, ours.all_tokens), default=None)
    return best if best and similarity(best.all_tokens, ours.all_tokens) >= _RENAMED_SIMILARITY else None


def _described(batch: list[tuple[str, Row]]) -> list[Row]:
    commits: dict[str, Commit] = {}
    for repository in {repository for repository, _ in batch}:
        commits |= describe_commits(repository, [row.commit for each, row in batch if each == repository])
    described = ((row, commits[row.commit]) for _, row in batch)
    return [row._replace(date=commit.date, author=commit.author, subject=commit.subject) for row, commit in described]
