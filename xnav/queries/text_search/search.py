"""Runs a search: the word index narrows the files, and each file that is left is then judged by its own text."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from xnav.indexing.index import Index
from xnav.indexing.text_files import TextFiles
from xnav.languages.cpp.lexical import to_bytes, to_text
from xnav.model import LOCAL_KINDS, Row
from xnav.model.rows import distinct, file_row, last_name, split_name
from xnav.queries.analysis import Analysis
from xnav.queries.text_search import patterns
from xnav.queries.text_search.patterns import WORD, Span
from xnav.queries.text_search.query import HIT_FIELDS, ROW_FIELDS, Group, Node, Term, parse, terms
from xnav.workspace.file_kinds import file_kind, is_fragment

# Past this many fitting words, asking the index for each one's files costs more than reading every file.
MAX_WORD_LOOKUPS = 5000
_PAUSE_SECONDS = 0.02
_KIND_WORDS = {"member": "field", "argument": "parameter"}

Narrowing = set[str] | None
"""The files that may match; None if any may."""


def search(analysis: Analysis, query: str) -> Iterator[list[Row]]:
    """A malformed query raises QueryError here, before any iterating."""
    return _TextSearch(analysis, parse(query)).run(analysis.text_files)


def grep(analysis: Analysis, expression: str, ignore_case: bool) -> Iterator[list[Row]]:
    """What a regular expression finds in the text of every file with symbols, word boundaries or not."""
    find = patterns.Expression(expression, ignore_case).spans
    files = (_File(analysis, analysis.index, path) for path in sorted(analysis.index.paths()))
    return (file.text_rows(find(file.text)) for file in files)


class _File:
    def __init__(self, analysis: Analysis, index: Index, path: str) -> None:
        self._analysis, self._index, self.path = analysis, index, path
        self.is_code = index is analysis.index

    @cached_property
    def text(self) -> str:
        return to_text(self._index.indexed_text(self.path))

    def text_rows(self, spans: Iterable[Span]) -> list[Row]:
        rows, text = [], self.text
        line, column, counted = 1, 1, 0
        for start, end in spans:
            if start == len(text):
                break
            if passed := text.count("\n", counted, start):
                line, column, counted = line + passed, 1, text.rfind("\n", counted, start) + 1
            column += len(to_bytes(text[counted:start]))
            counted = start
            rows.append(self._row(line, column, text[start:end].partition("\n")[0]))
        return rows

    def _row(self, line: int, column: int, hit: str) -> Row:
        if self.is_code:
            return self._analysis.text_row(self.path, line, column, hit)
        return Row(self.path, line, column, hit, "", "unknown", "text", True, "", self._lines[line - 1])

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")


class _TextSearch:
    def __init__(self, analysis: Analysis, tree: Node) -> None:
        self._analysis, self._tree = analysis, tree
        self._tests: dict[Term, patterns.Test] = {}
        self._finders: dict[Term, Callable[[str], list[Span]]] = {}
        self._chosen: dict[Term, set[str]] = {}
        self._needs_roles = any(term.field in ("role", "kind") for term in terms(tree))
        for term in terms(tree):
            if term.field == "full":
                self._finders[term] = patterns.text_finder(term)
            elif term.field == "path":
                self._tests[term] = patterns.path_test(term)
            elif term.field in ("defs", "refs", "in"):
                self._tests[term] = cache(patterns.word_test(_unqualified(term)[1], ignore_case=False))

    def run(self, text_files: TextFiles) -> Iterator[list[Row]]:
        """The code comes first, so that its rows never wait for the other text files to be scanned."""
        yield from self._run_in(self._analysis.index, self._analysis.index.paths())
        if _may_choose_plain_text(self._tree):
            yield from self._run_in(text_files.index(), set(text_files.paths()))

    def _run_in(self, index: Index, known: Collection[str]) -> Iterator[list[Row]]:
        for term in terms(self._tree):
            if term.field == "hist":
                from xnav.workspace.git.log import files_with_commit_word

                commit = self._analysis.index.revision.commit if self._analysis.index.revision else ""
                self._chosen[term] = files_with_commit_word(self._analysis.root, term.text, known, commit)
        candidates = self._candidates(self._tree, index)
        paths = sorted(known if candidates is None else (path for path in candidates if path in known))
        resolves = index is self._analysis.index and any(term.field in ("defs", "refs") for term in terms(self._tree))
        for done, path in enumerate(paths):
            if resolves and candidates is not None and done & (done - 1) == 0:
                # Extracting in doubling lots uses every analysis, and still gives the first rows early.
                self._analysis.index.ensure_visible(paths[done : max(1, 2 * done)])
            file = _File(self._analysis, index, path)
            rows = self._judge(self._tree, file)
            # A term such as `path:x` chooses a file and has no hit in it, so the file itself is the row.
            rows = [] if rows is None else _in_order(rows) or [file_row(path, file.text.partition("\n")[0])]
            if rows and not index.has_changed(path):
                yield rows
            self._analysis.checkpoint()

    def _candidates(self, node: Node, index: Index) -> Narrowing:
        if isinstance(node, Term):
            return self._term_candidates(node, index)
        if node.operator == "not":
            return None
        found = [self._candidates(part, index) for part in node.parts]
        sets = [paths for paths in found if paths is not None]
        if node.operator == "or":
            return set().union(*sets) if len(sets) == len(found) else None
        return set.intersection(*sets) if sets else None

    def _term_candidates(self, term: Term, index: Index) -> Narrowing:
        if term.field == "path":
            return set(filter(self._tests[term], index.paths()))
        if term.field not in HIT_FIELDS:
            return self._chosen.get(term)
        name = term if term.field == "full" else _unqualified(term)[1]
        if name.form in ("word", "phrase"):
            words = WORD.findall(name.text)
            return set.intersection(*(set(index.words.files(word)) for word in words)) if words else None
        fits = patterns.folded_test(name) if patterns.is_about_words(name) else None
        if fits is None or not name.text.isascii():
            return None
        paths: set[str] = set()
        lookups, due = 0, time.monotonic() + _PAUSE_SECONDS
        for word, _ in index.words.listed(patterns.literal_prefix(name)):
            if fits(word):
                lookups += 1
                if lookups > MAX_WORD_LOOKUPS:
                    return None
                paths.update(index.words.files(word))
            if time.monotonic() > due:
                self._analysis.checkpoint()
                due = time.monotonic() + _PAUSE_SECONDS
        return paths

    def _judge(self, node: Node, file: _File) -> list[Row] | None:
        """The hits in a file that the node chooses; None if it does not choose the file."""
        if _is_row_filter(node):
            return [row for row in self._analysis.rows_in(file.path) if self._keeps(node, row)] or None
        if isinstance(node, Term):
            return self._judge_term(node, file)
        if node.operator == "not":
            return None if self._chooses(node.parts[0], file) else []
        if node.operator == "or":
            answers = [rows for part in node.parts if (rows := self._judge(part, file)) is not None]
            return [row for rows in answers for row in rows] if answers else None
        return self._judge_conjunction(node, file)

    def _judge_conjunction(self, node: Group, file: _File) -> list[Row] | None:
        filters = [part for part in node.parts if _is_row_filter(part)]
        choosers = [part for part in node.parts if not _is_row_filter(part)]
        # Making rows costs far more than saying no, so every cheap refusal gets its turn first.
        if not all(self._chooses(part, file) for part in choosers if _is_cheap(part)):
            return None
        hits: list[Row] = []
        for part in choosers:
            rows = self._judge(part, file)
            if rows is None:
                return None
            hits += rows
        if not filters:
            return hits
        hits = hits or self._analysis.rows_in(file.path)
        return [row for row in hits if all(self._keeps(each, row) for each in filters)] or None

    def _chooses(self, node: Node, file: _File) -> bool:
        if isinstance(node, Term) and node.field == "full":
            return bool(self._finders[node](file.text))
        return self._judge(node, file) is not None

    def _judge_term(self, term: Term, file: _File) -> list[Row] | None:
        if term.field == "full":
            return self._text_hits(term, file) or None
        if term.field in HIT_FIELDS:
            return (self._code_hits(term, file) or None) if file.is_code else None
        if term.field == "type":
            if not file.is_code or file_kind(file.path) not in ("c", "bare", "text"):
                return None
            # A fragment is in the language of whatever includes it.
            hosts = self._analysis.index.includers(file.path) if is_fragment(file.path) else []
            return [] if any(map(self._analysis.is_cpp, hosts or [file.path])) == (term.text != "c") else None
        chosen = file.path in self._chosen[term] if term.field == "hist" else self._tests[term](file.path)
        return [] if chosen else None

    def _text_hits(self, term: Term, file: _File) -> list[Row]:
        rows = file.text_rows(self._finders[term](file.text))
        if not (rows and self._needs_roles):
            return rows
        code = {row[:4]: row for row in self._analysis.rows_in(file.path, names={row.name for row in rows})}
        return [code.get(row[:4], row) for row in rows]

    def _code_hits(self, term: Term, file: _File) -> list[Row]:
        scope, name = _unqualified(term)
        fits = self._tests[term]
        if name.form in ("word", "phrase"):
            words = {name.text.removeprefix("~")}
        else:
            spelled = set(re.findall(r"~?\w+", file.text))
            words = {word.removeprefix("~") for word in spelled if fits(word) or fits(word.lstrip("~"))}
        if re.match(r"operator\b", name.text):
            # This search goes by spelling, and an operator is used without its name.
            rows = [entry.row for entry in self._analysis.outline(file.path)]
        else:
            rows = self._analysis.rows_in(file.path, names=words) if words else []
        # The word `Foo` brings `~Foo` too.
        rows = [row for row in rows if fits(row.name) or fits(last_name(row.symbol))]
        if term.field == "defs":
            rows = [row for row in rows if row.role == "definition"]
        if scope:
            rows = [row for row in rows if row.kind not in LOCAL_KINDS and _is_in_scope(row.symbol, scope)]
        return rows

    def _keeps(self, node: Node, row: Row) -> bool:
        if isinstance(node, Group):
            verdicts = (self._keeps(part, row) for part in node.parts)
            return {"and": all, "or": any, "not": _none}[node.operator](verdicts)
        if node.field == "role":
            return row.role == node.text
        if node.field == "kind":
            return row.kind == _KIND_WORDS.get(node.text, node.text)
        in_scope = _is_in_scope(row.scope, _unqualified(node)[0])
        return bool(row.function) and self._tests[node](last_name(row.scope)) and in_scope


def _unqualified(term: Term) -> tuple[str, Term]:
    """The qualifier with its `::`, and a term for the last name."""
    if term.form == "regex":
        return "", term
    name = last_name(term.text)
    scope = term.text.removesuffix(name)
    return scope, term._replace(text=name or term.text)


def _is_in_scope(qualified: str, scope: str) -> bool:
    owner = split_name(qualified)[0]
    return not scope or fnmatchcase(f"::{owner}::" if owner else "::", scope if scope[0] == ":" else f"*::{scope}")


def _may_choose_plain_text(node: Node) -> bool:
    """Whether a file with no symbols can match."""
    if isinstance(node, Term):
        return node.field in ("full", "path", "hist") or (node.field, node.text) == ("role", "text")
    if node.operator == "not":
        return True
    verdicts = map(_may_choose_plain_text, node.parts)
    return any(verdicts) if node.operator == "or" else all(verdicts)


def _is_row_filter(node: Node) -> bool:
    return all(term.field in ROW_FIELDS for term in terms(node))


def _is_cheap(node: Node) -> bool:
    if isinstance(node, Term):
        return node.field not in ("defs", "refs")
    return node.operator == "not" and _is_cheap(node.parts[0])


def _none(verdicts: Iterable[bool]) -> bool:
    return not any(verdicts)


def _in_order(rows: list[Row]) -> list[Row]:
    """Where a name is both a text hit and an occurrence, the occurrence says more."""
    code = {row[:4] for row in rows if row.role != "text"}
    kept = distinct(row for row in rows if row.role != "text" or row[:4] not in code)
    return sorted(kept, key=lambda row: (row.line, row.column))
