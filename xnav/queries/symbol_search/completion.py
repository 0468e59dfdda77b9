"""Completion of symbol names and of search queries."""

import re
from itertools import islice

from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.terms import MEMBER
from xnav.model import CLASS_KINDS
from xnav.model.rows import split_name
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.text_search.query import CHOICES, FIELDS

_QUERY_CHOICES = 50
# Completion must answer at a keystroke, so with no complete index it reads no more than this.
_MOST_FILES = 60
_LAST_TERM = lazy_pattern(r'(?:([A-Za-z]+):(?!:))?([^\s()"!+]*)$')


def complete_name(analysis: Analysis, prefix: str, limit: int) -> list[str]:
    """Declared names that begin with `prefix`, which may be qualified. The most used come first."""
    scope, start = split_name(prefix)
    if start.endswith(":"):
        return [prefix + ":"]
    if not (scope or start):
        return []
    names = _members(analysis, scope, start) if scope else _names(analysis, start, limit)
    return [prefix.removesuffix(start) + name for name in names[:limit]]


def complete_query(analysis: Analysis, text: str, cursor: int) -> list[str]:
    """Replacements for the text before the cursor."""
    typed = text[:cursor]
    last = _LAST_TERM.search(typed, max(cursor - 500, 0))
    if last is None:
        return []
    field, start = (last[1] or "").lower(), last[2]
    if not field and start.startswith("-"):
        return [typed.removesuffix(start) + "-" + each for each in complete_query(analysis, start[1:], len(start) - 1)]
    if field in CHOICES:
        endings = [choice for choice in CHOICES[field] if choice.startswith(start)]
    elif field == "path":
        endings = _path_parts(analysis, start)
    elif field in ("", "defs", "refs", "full", "in"):
        endings = [] if field else [f"{each}:" for each in FIELDS if each.startswith(start)]
        endings += complete_name(analysis, start, _QUERY_CHOICES)
    else:
        endings = []
    return [typed.removesuffix(start) + ending for ending in endings[:_QUERY_CHOICES]]


def _names(analysis: Analysis, start: str, limit: int) -> list[str]:
    """The index knows words only in lower case, so their spelling comes from a file that declares them."""
    index = analysis.index
    found: dict[str, None] = {}
    for word in _words(analysis, start)[: 4 * limit]:
        paths = [path for term in (word, MEMBER + word) for path in islice(index.files_declaring(term), 2)]
        if not paths and not index.is_complete:
            paths = list(islice(index.words.files(word), 1))
        for path in filter(index.paths().__contains__, paths):
            spelled = re.compile(rb"%s\b" % re.escape(word.encode("utf-8", "surrogateescape")))
            data = index.read(path)
            for hit in islice(spelled.finditer(data.lower()), 50):
                name = data[hit.start() : hit.end()].decode("utf-8", "surrogateescape")
                if name.startswith(start) and not data[max(hit.start() - 1, 0) : hit.start()].isalnum():
                    found[name] = None
        if len(found) >= limit:
            break
    return list(found)


def _members(analysis: Analysis, scope: str, start: str) -> list[str]:
    names: set[str] = set()
    own = split_name(scope)[1]
    symbols = analysis.find(scope)
    paths = [symbol.location.path for symbol in symbols if symbol.kind in CLASS_KINDS | {"enum"}]
    opening = {site[0] for symbol in symbols if symbol.kind == "namespace" for site in symbol.sites}
    if len(opening) > _MOST_FILES and start:
        # A namespace may span thousands of files, so take those that declare the likeliest names.
        for word in _words(analysis, start)[:_MOST_FILES]:
            paths += sorted(opening.intersection(analysis.index.files_declaring(word)))[:2]
    paths = list(dict.fromkeys(paths + sorted(opening)))
    for path in paths[:_MOST_FILES]:
        if packed := analysis.index.facts(path):
            declared = Facts(path, packed).catalogue()
            names.update(name for owner, name, *_ in declared if name.startswith(start) and split_name(owner)[1] == own)
    return sorted(names)


def _words(analysis: Analysis, start: str) -> list[str]:
    counted = analysis.index.words.listed(start.lower())
    return [word for word, _ in sorted(counted, key=lambda each: (-each[1], each[0]))]


def _path_parts(analysis: Analysis, start: str) -> list[str]:
    part = re.compile(rf"(?:^|/)({re.escape(start)}[^/\s]*/?)")
    return sorted({found[1] for path in analysis.index.paths() if (found := part.search(path))})
