"""How one search term matches: a word, a path, or a stretch of a file's text."""

import fnmatch
import math
import re
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from xnav.fuzzy import has_capital
from xnav.model import QueryError
from xnav.patterns import lazy_pattern
from xnav.queries.text_search.query import Term

Span = tuple[int, int]
Test = Callable[[str], bool]

WORD = lazy_pattern(r"\w+")

# A search is cancelled between two files, so no single match may run for long. An ordinary expression
# passes over a megabyte in under 0.1 s.
SLOW_MATCH_SECONDS = 1.0
SLOW_SECONDS_PER_CHARACTER = 1e-6
_SECONDS_PER_WORD = 5e-4
# The regex library unrolls counted repeats as it compiles.
MAX_REPEATS = 100_000


class Expression:
    """A user's regular expression, which cannot run away."""

    def __init__(self, source: str, ignore_case: bool, position: int = 0) -> None:
        import regex

        self._position = position
        self._allowance = SLOW_MATCH_SECONDS
        if math.prod(int(count[:9]) or 1 for count in re.findall(r"\{\s*([0-9]+)", source)) > MAX_REPEATS:
            raise QueryError(f"a regular expression may repeat {MAX_REPEATS:,} times", position)
        try:
            self._compiled = regex.compile(source, regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0))
        except regex.error as error:
            place = position + min((vars(error)["pos"] or 0) + 1, len(source))
            raise QueryError(f"in the regular expression, {vars(error)['msg']}", place) from None
        except (RecursionError, ValueError, OverflowError, KeyError):
            raise QueryError("this regular expression cannot be compiled", position) from None

    def fits(self, word: str) -> bool:
        """Words share one allowance, or thousands that each take just under it would add up."""
        if self._allowance <= 0:
            raise self._too_slow()
        began = time.thread_time()
        try:
            return self._compiled.fullmatch(word, timeout=SLOW_MATCH_SECONDS) is not None
        except TimeoutError:
            raise self._too_slow() from None
        finally:
            self._allowance = min(self._allowance + _SECONDS_PER_WORD - time.thread_time() + began, SLOW_MATCH_SECONDS)

    def spans(self, text: str) -> list[Span]:
        seconds = SLOW_MATCH_SECONDS + SLOW_SECONDS_PER_CHARACTER * len(text)
        try:
            return [found.span() for found in self._compiled.finditer(text, concurrent=True, timeout=seconds)]
        except TimeoutError:
            raise self._too_slow() from None

    def _too_slow(self) -> QueryError:
        return QueryError("this regular expression is too slow; avoid repeats within repeats", self._position)


def ignores_case(term: Term) -> bool:
    """Names in code are case-sensitive. Elsewhere a term is, only if it has a capital."""
    if term.field in ("defs", "refs", "in"):
        return False
    return not has_capital(re.sub(r"\\[pP]\{[^}]*\}|\\.", "", term.text) if term.form == "regex" else term.text)


def word_test(term: Term, ignore_case: bool) -> Test:
    """Whether a whole word fits the term."""
    text = term.text.lower() if ignore_case else term.text
    if term.form == "regex":
        return Expression(term.text, ignore_case, term.position).fits
    if term.form == "wildcard":
        glob = re.compile(fnmatch.translate(text), re.IGNORECASE if ignore_case else 0)
        return lambda word: glob.match(word) is not None
    if term.form == "fuzzy":
        return lambda word: _is_within_edits(word.lower() if ignore_case else word, text, term.distance)
    return (lambda word: word.lower() == text) if ignore_case else text.__eq__


def _is_within_edits(word: str, other: str, edits: int) -> bool:
    """As in Lucene, an edit adds, drops or changes a letter, or swaps two neighbours."""
    if abs(len(word) - len(other)) > edits:
        return False
    if not edits or word == other:
        return word == other
    same = 0
    while word[same : same + 1] == other[same : same + 1]:
        same += 1
    dropped = [(1, 1), (1, 0), (0, 1)]
    if word[same : same + 2] == other[same : same + 2][::-1]:
        dropped.append((2, 2))
    return any(_is_within_edits(word[same + left :], other[same + right :], edits - 1) for left, right in dropped)


def folded_test(term: Term) -> Test | None:
    """A test that passes the lower-case form of every word that fits. None if there is no such test."""
    if term.form == "regex" and re.search(r"\[\^|\[:|\(\?<?!|\(\?-|\\[pP]", term.text):
        return None
    return word_test(term, ignore_case=True)


def literal_prefix(term: Term) -> str:
    """What every word that fits begins with, in lower case."""
    if term.form == "wildcard":
        return re.split(r"\W", term.text)[0].lower()
    plain = re.match(r"\w+(?![?*{])", term.text) if term.form == "regex" and "|" not in term.text else None
    return plain[0].lower() if plain else ""


def path_test(term: Term) -> Test:
    """Any part of the path will do. A leading `/` stands before the first folder too."""
    ignore_case = ignores_case(term)
    if term.form == "regex":
        expression = Expression(term.text, ignore_case, term.position)
        return lambda path: bool(expression.spans(path))
    if term.form == "wildcard":
        whole, folder = (word_test(term._replace(text=f"*{term.text}{end}"), ignore_case) for end in ("", "/*"))
        return lambda path: whole(f"/{path}") or folder(f"/{path}")
    text = term.text.removeprefix(".") if term.text.startswith("./") else term.text
    return lambda path: text in "/" + (path.lower() if ignore_case else path)


def is_about_words(term: Term) -> bool:
    """Whether a full-text term is tried on single words. If it holds spaces or punctuation, no word could fit."""
    if term.form == "regex":
        return not re.search(r"""[ ;"'#%&@~`]|->|::|\\[^\w]|\\[sWn]|(?<![?<])[=!]""", term.text)
    if term.form == "wildcard":
        return re.fullmatch(r"[\w*?]+", term.text) is not None
    return term.form == "fuzzy"


def text_finder(term: Term) -> Callable[[str], list[Span]]:
    """Finds a full-text term in a file's text."""
    ignore_case = ignores_case(term)
    if is_about_words(term):
        fits = cache(word_test(term, ignore_case))
        return lambda text: _word_spans(text, set(filter(fits, set(WORD.findall(text)))))
    if term.form == "regex":
        return Expression(term.text, ignore_case, term.position).spans
    if term.form == "wildcard":
        wild = {"*": r"\w*", "?": r"\w"}
        pieces = re.findall(r"\[(.)\]|(.)", term.text, re.DOTALL)
        source = "".join(wild.get(plain) or re.escape(plain or quoted) for quoted, plain in pieces)
        return Expression(_bounded(source, term.text.replace("*", "x").replace("?", "x")), ignore_case).spans
    words = WORD.findall(term.text)
    if term.distance and len(words) > 1:
        return lambda text: _near_spans(text, words, term.distance, ignore_case)
    phrase = re.compile(_bounded(_phrase_source(term.text), term.text.strip()), re.IGNORECASE if ignore_case else 0)
    return lambda text: [found.span() for found in phrase.finditer(text)]


def _phrase_source(phrase: str) -> str:
    """Punctuation that was typed must be there. Between two words, anything but another word may stand."""
    source, after_word = "", False
    for word, mark in re.findall(r"(\w+)|(\S)", phrase):
        if source:
            source += r"\W++" if word and after_word else r"\s*+"
        source += re.escape(word or mark)
        after_word = bool(word)
    return source


def _bounded(source: str, text: str) -> str:
    return (r"\b" if WORD.match(text[0]) else "") + source + (r"\b" if WORD.match(text[-1]) else "")


def _word_spans(text: str, words: set[str]) -> list[Span]:
    return [found.span() for found in WORD.finditer(text) if found[0] in words] if words else []


def _near_spans(text: str, words: list[str], moves: int, ignore_case: bool) -> list[Span]:
    """Lucene's rule: each word's place less its place in the phrase may differ from the others' by `moves`."""
    places: dict[str, list[int]] = {word: [] for word in words}
    spans: dict[int, Span] = {}
    for number, found in enumerate(WORD.finditer(text)):
        word = found[0].lower() if ignore_case else found[0]
        if word in places:
            places[word].append(number)
            spans[number] = found.span()
    starts = {number - shift for shift, word in enumerate(words) for number in places[word]}
    hits = {number for start in starts for number in _window(start, moves, words, places)}
    return [spans[number] for number in sorted(hits)]


def _window(start: int, moves: int, words: list[str], places: dict[str, list[int]]) -> Iterable[int]:
    chosen: list[int] = []
    for shift, word in enumerate(words):
        free = (number for number in _from(places[word], start + shift) if number not in chosen)
        number = next(free, None)
        if number is None or number > start + shift + moves:
            return ()
        chosen.append(number)
    return chosen


def _from(numbers: list[int], least: int) -> Iterator[int]:
    return map(numbers.__getitem__, range(bisect_left(numbers, least), len(numbers)))
