"""From a line that a program printed to the string literals that printed it."""

import heapq
import math
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from xnav.languages.cpp.lexical import to_bytes
from xnav.model import Row
from xnav.model.rows import doubted, is_test_path
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.traces.formats import Format, count_letters, formats_in

_LONGEST_LINE = 1000
_MOST_FILES_RANKED = 2000
_MOST_FILES_SKIMMED = 500
_MOST_FILES_READ = 25
_MOST_ROWS_ALIKE = 10
_MOST_NESTED = 3
"""One message may be a value in another: `cannot load a.txt: line 3 is too long`."""
_SHORT, _LONG = 8, 20
"""The letters that a literal needs if it is only a part of a line, and with which it may be any part."""

_NUMBER = lazy_pattern(r"\b(?:0x)?(?=[a-fA-F]*+[0-9])[0-9a-fA-F]++\b|(?<!\w)[0-9]++")
_NUMBERED_WORD = lazy_pattern(r"\b[^\W0-9]++[0-9]\w*+")
_DIGITS = lazy_pattern(r"[0-9]++")
_WORD = lazy_pattern(r"\b[^\W0-9]\w*+")
_PAIR = lazy_pattern(r"\b(?=([^\W0-9]++[^\w ]{0,3} [^\W0-9]++)\b)")
_FROM_A_QUOTE = lazy_pattern(rb'"[^\n]*+')
_IN_A_SENTENCE = lazy_pattern(r"(?<=[a-z] )[a-z]|(?<=\w[-/.])\w|(?<=\w)(?: [a-zA-Z]|[-/.]\w)")


class _Fit(NamedTuple):
    format: Format
    spans: list[tuple[int, int]]
    size: int
    """How much of the line the fixed text explains."""
    is_whole: bool
    """Whether it starts a sentence, and reaches the line's end."""


class MessageSources:
    """What it keeps only saves time: the rows of a line do not depend on the lines before it."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._files_with = lru_cache(4096)(self._find_files)
        self._quoted = lru_cache(4096)(lambda path: b"".join(_FROM_A_QUOTE.findall(analysis.index.indexed_text(path))))
        self._likely_files = lru_cache(1024)(self._rank_files)
        self._formats = lru_cache(2048)(self._read_formats)
        self._row = lru_cache(4096)(self._row_at)
        self._rows_of_shape: dict[str, list[Row]] = {}
        self._numbers_matter = False
        """Whether a literal spells a number itself, so that it may fit only some lines of this shape."""

    def rows(self, line: str, message: str) -> list[Row]:
        """`message` is the line without its time and what stands around that. The best row comes first."""
        line = " ".join(line[:_LONGEST_LINE].split())
        shape = _NUMBERED_WORD.sub(self._as_in_the_tree, _NUMBER.sub("0", line))
        if (rows := self._rows_of_shape.get(shape)) is None:
            self._numbers_matter = False
            said = " ".join(message[:_LONGEST_LINE].split())
            # The names of a host and a month would lead to the wrong files, unless there is little else to go by.
            prefix = line.removesuffix(said) if line.endswith(said) and len(_WORD.findall(said)) > 2 else ""
            rows = list(self._search(line, prefix, count_letters(_NUMBER.sub("", said))))
            if not self._numbers_matter:
                self._rows_of_shape[shape] = rows
        return rows

    def _as_in_the_tree(self, word: re.Match[str]) -> str:
        """`sha256` may be a literal's own word, but `worker17` has a value in it."""
        return word[0] if self._files_with(word[0].lower()) else _DIGITS.sub("0", word[0])

    def _search(self, line: str, prefix: str, letters: int) -> Iterator[Row]:
        for nesting in range(_MOST_NESTED):
            fits, are_all = self._best_fits(line, prefix, letters)
            if not fits or (nesting and _is_trivial(fits[0])):
                return
            doubt = f"{len(fits)} literals fit the line" if len(fits) > 1 else ""
            if not doubt and (nesting or not fits[0].is_whole or fits[0].format.letters < _SHORT):
                doubt = "the literal explains only a part of the line"
            for fit in fits[:_MOST_ROWS_ALIKE]:
                row = self._row(fit.format.path, fit.format.offset)
                yield doubted(row, doubt or ("" if are_all else "too many files have these words to read them all"))
            for start, end in reversed(fits[0].spans):
                line = f"{line[:start]}|{line[end:]}"
            letters = max(letters - fits[0].format.letters, _SHORT)

    def _best_fits(self, line: str, prefix: str, letters: int) -> tuple[list[_Fit], bool]:
        """And whether every file with the words of the best was read."""
        shape, spelled = _NUMBER.sub("0", line.removeprefix(prefix)), frozenset(_WORD.findall(line.lower()))
        terms = frozenset(filter(self._files_with, _WORD.findall(shape.lower()) + _PAIR.findall(shape)))
        fits: list[_Fit] = []
        read, needed = set(), 0
        for path, held in self._likely_files(terms):
            # An escape or a conversion hides the word after it from the index, so a file may explain more than it has.
            if 3 * held >= 2 * needed:
                read.add(path)
                fits += (found := list(self._fits(path, line, spelled, letters)))
                if found and not is_test_path(path):
                    needed = max(needed, *(sum(map(len, fit.format.words & terms)) for fit in found))
        if not fits:
            return [], True
        best = _best(fits)[0].format
        holders = [files for word in best.words if best.path in (files := self._files_with(word))]
        holders += [files for pair in _PAIR.findall(best.text) if best.path in (files := self._files_with(pair))]
        unread = sorted(frozenset.intersection(*holders) - read) if holders else []
        fits += [fit for path in unread[:_MOST_FILES_READ] for fit in self._fits(path, line, spelled, letters)]
        # A test may spell a whole message that it expects, and must not hide the code that prints it.
        own = _best(fit for fit in fits if not is_test_path(fit.format.path))
        fuller = [fit for fit in _best(fits) if not own or fit.size > own[0].size]
        return fuller + own, len(unread) <= _MOST_FILES_READ

    def _fits(self, path: str, line: str, words: frozenset[str], letters: int) -> Iterator[_Fit]:
        formats = self._formats(path)
        for each in (each for word in words if word in formats for each in formats[word]):
            missing = each.words - words
            if not missing or all(map(_NUMBER.fullmatch, missing)):
                if _DIGITS.search(each.text):
                    shape = _NUMBER.sub("0", line)
                    self._numbers_matter |= all(_NUMBER.sub("0", piece) in shape for piece in each.pieces)
                if (spans := each.spans(line)) and (fit := _judged(each, spans, line, letters)):
                    yield fit

    def _find_files(self, term: str) -> frozenset[str]:
        """Those with a word, or with two words side by side in a string. A pair tells common words apart."""
        if " " not in term:
            return frozenset(self._analysis.index.words.may_declare(term))
        self._analysis.checkpoint()
        both, pair = frozenset.intersection(*map(self._files_with, _WORD.findall(term.lower()))), to_bytes(term)
        return frozenset(path for path in both if len(both) <= _MOST_FILES_SKIMMED and pair in self._quoted(path))

    def _rank_files(self, terms: Collection[str]) -> list[tuple[str, int]]:
        """The files with the most of the rarest terms, each with the number of letters in the words that it has."""
        weights: dict[str, float] = {}
        held: dict[str, int] = {}
        total = len(self._analysis.index.paths())
        for term in sorted(terms, key=lambda term: (len(self._files_with(term)), term)):
            files = self._files_with(term)
            weight, letters = math.log(1 + total / len(files)) ** 2, 0 if " " in term else len(term)
            is_rare = not held or len(held) + len(files) <= _MOST_FILES_RANKED
            for path in files if is_rare else files.intersection(held):
                weights[path] = weights.get(path, 0) + weight
                held[path] = held.get(path, 0) + letters
        likeliest = heapq.nsmallest(_MOST_FILES_READ, ((-weight, path) for path, weight in weights.items()))
        return [(path, held[path]) for _, path in likeliest]

    def _read_formats(self, path: str) -> dict[str, list[Format]]:
        """Each is filed under its longest word."""
        self._analysis.checkpoint()
        formats: dict[str, list[Format]] = {}
        for each in formats_in(path, self._analysis.index.indexed_text(path)):
            formats.setdefault(max(each.words, key=lambda word: (word.isalpha(), len(word), word)), []).append(each)
        return formats

    def _row_at(self, path: str, offset: int) -> Row:
        return self._analysis.finder.places.row(path, offset, "", "", "unknown", "text")


def _judged(found: Format, spans: list[tuple[int, int]], line: str, letters: int) -> _Fit | None:
    """None if the literal explains so little that it may fit by chance."""
    start, end = spans[0][0], spans[-1][1]
    starts_well = not found.pieces[0] or not _IN_A_SENTENCE.match(line, start)
    ends_well = not found.pieces[-1] or not _IN_A_SENTENCE.match(line, end)
    is_phrase = len(found.words) > 1 and " " in found.text
    if found.letters < letters and not (is_phrase and found.letters >= _LONG):
        share = 5 if is_phrase else 2
        if not (starts_well and ends_well and found.letters >= max(_SHORT, letters / share) and " " in found.text):
            return None
    is_whole = starts_well and (not found.pieces[-1] or not count_letters(line[end:]))
    return _Fit(found, spans, sum(len(piece) - piece.count(" ") for piece in found.pieces), is_whole)


def _is_trivial(fit: _Fit) -> bool:
    """Beside a message, a lone word says nothing, and nor does the prefix that the program gives to every line."""
    first, *others = fit.format.pieces
    is_prefix = not fit.spans[0][0] and first.endswith((":", "]")) and not any(others)
    return is_prefix or " " not in fit.format.text


def _best(fits: Iterable[_Fit]) -> list[_Fit]:
    """Those that explain the most, each place once."""
    fits = sorted(fits, key=lambda fit: (fit.format.path, fit.format.offset))
    most = max((fit[2:] for fit in fits), default=None)
    return list({(fit.format.path, fit.format.offset): fit for fit in fits if fit[2:] == most}.values())
