"""The fuzzy symbol search. It works in short slices, so that each keystroke gets the best answer so far."""

import heapq
import math
import re
import time
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from xnav.fuzzy import has_capital, positions, score_of, split_folders, subsequence
from xnav.languages.cpp.lexical import to_bytes, to_text
from xnav.model import Location, Match, QueryError, Role, Row, Symbol
from xnav.model.rows import is_test_path, last_name, split_name
from xnav.model.targets import read_name
from xnav.queries.analysis import Analysis
from xnav.queries.symbol_search.catalogue import MACRO, Block, Catalogue, Shelf, is_sample_or_test, without_repeats

SLICE_SECONDS = 0.025
LONGEST_PATTERN = 500
"""A search compiles several expressions, each many times as long as its pattern."""

_EXACT, _EXACT_BUT_FOR_CASE, _PREFIX, _INSIDE, _SCATTERED = range(5)
# How many candidates a pass ranks for each one that is wanted. Exact and scattered ones differ the most in worth.
_SPARE = {_EXACT: 40, _PREFIX: 4, _INSIDE: 4, _SCATTERED: 20}
_LATER_SLICES = 6
_SCREENFUL = 20
_MOST_INITIALS = 4
_FEW_FILES = 200
_VAST_MACROS = 250_000
_WELL_KNOWN = 6
# Taken off a name's use count: a constructor owes all of its to the class.
_LESSER_KINDS = {"constructor": 12, "destructor": 12, "field": 2, "enumerator": 1, "macro": 1}
# Taken off a member that fits only by its scope's letters: `dbiwr` means DBImpl::Write, not DBImpl::Writer::status.
_NAME_UNTOUCHED = 100

_Rank = tuple[int, ...]


class Narrowing(NamedTuple):
    """Which files are searched."""

    paths: tuple[str, ...] = ()
    """A path must hold one of these texts, if there are any."""
    no_tests: bool = False
    folders: tuple[str, ...] = ()
    """The same as `paths`, from the pattern. Here a path starts with a slash."""

    def keeps(self, path: str) -> bool:
        return (
            (not self.paths or any(text in path for text in self.paths))
            and (not self.folders or any(text in f"/{path}" for text in self.folders))
            and not (self.no_tests and is_test_path(path))
        )


class SymbolSearch:
    def __init__(self, analysis: Analysis, catalogue: Catalogue) -> None:
        self._analysis, self._catalogue = analysis, catalogue
        self._search: _FuzzyPasses | None = None
        self.has_more = False

    def match(self, pattern: str, limit: int, wait: bool, narrowing: Narrowing) -> list[Match]:
        """With `wait`, take the time that the right first answer needs."""
        pattern = pattern.strip()
        if len(pattern) > LONGEST_PATTERN:
            self.has_more = False
            raise QueryError(f"a pattern may have {LONGEST_PATTERN} characters", LONGEST_PATTERN)
        pattern, folders = split_folders(pattern)
        narrowing = narrowing._replace(folders=folders)
        is_loading = self._catalogue.load(time.monotonic() + SLICE_SECONDS / 3)
        self.has_more = is_loading
        if wait and (is_loading or not self._analysis.index.is_complete):
            known = self._searched(pattern, limit, narrowing, wait=False)
            if known and f"::{known[0].qualified}".endswith("::" + read_name(pattern).qualified.removeprefix("::")):
                return known
            if named := [match for match in self._named(pattern) if narrowing.keeps(match.path)]:
                return (named + known)[:limit]
            self._extract_likely_files(pattern)
            self.has_more = self._catalogue.load(math.inf)
        return self._searched(pattern, limit, narrowing, wait)

    def _searched(self, pattern: str, limit: int, narrowing: Narrowing, wait: bool) -> list[Match]:
        last = self._search
        if last and (last.version, last.narrowing) != (self._catalogue.version, narrowing):
            last = None
        # Drawing each slice's answer takes time from the search, so the later slices are longer.
        seconds = SLICE_SECONDS * _LATER_SLICES
        if last is None or (last.pattern, last.limit) != (pattern, limit):
            last = self._search = _FuzzyPasses(self._catalogue, pattern, limit, narrowing, last)
            seconds = SLICE_SECONDS
        deadline = time.monotonic() + seconds
        for _ in last.steps:
            self._analysis.checkpoint()
            if time.monotonic() > deadline and (last.has_winner or not wait):
                self.has_more = True
                break
        return last.best()

    def _named(self, pattern: str) -> list[Match]:
        if not re.fullmatch(r"(?:::)?(?:\w+::)*~?\w+", read_name(pattern).qualified):
            return []
        index = self._analysis.index

        def rank(symbol: Symbol) -> _Rank:
            owner = last_name(split_name(symbol.qualified)[0])
            top, count = symbol.qualified.partition("::")[0], index.words.count
            is_aside = all(is_sample_or_test(site[0]) for site in symbol.sites)
            return is_aside, _LESSER_KINDS.get(symbol.kind, 0), -count(owner or top), -count(top)

        symbols = sorted(self._analysis.find(pattern), key=rank)
        return [Match(each.qualified, each.kind, *each.sites[0][:2]) for each in symbols]

    def _extract_likely_files(self, pattern: str) -> None:
        index = self._analysis.index
        holding = [set(paths) for word in re.findall(r"\w+", pattern) if (paths := index.words.files(word))]
        if holding and len(paths := set.intersection(*holding)) <= _FEW_FILES:
            index.ensure(paths)


def match_row(analysis: Analysis, match: Match) -> Row:
    """The match as the catalogue has it, with nothing resolved."""
    scope, name = split_name(match.qualified)
    path, line, column = analysis.site_location((match.path, match.offset, name))
    text = to_text(b"".join(analysis.index.indexed_text(path).split(b"\n", line)[line - 1 : line]))
    role: Role = "definition" if match.is_definition else "declaration"
    return Row(path, line, column, name, match.qualified, match.kind, role, True, scope, text)


def locate(analysis: Analysis, match: Match) -> Location:
    """The match's definition, wherever that is."""
    location = match_row(analysis, match).location
    symbols = [] if match.is_definition else analysis.symbols_at(location)
    return symbols[0].location if symbols else location


class _FuzzyPasses:
    """Passes over the catalogue, from the closest kind of match to the loosest, until there are enough."""

    def __init__(
        self, catalogue: Catalogue, pattern: str, limit: int, narrowing: Narrowing, earlier: "_FuzzyPasses | None"
    ) -> None:
        self._catalogue, self.pattern, self.limit, self.version = catalogue, pattern, limit, catalogue.version
        self.narrowing = narrowing
        self._files: set[int] | None = None
        if any(narrowing):
            self._files = earlier._files if earlier else catalogue.files(narrowing.keeps)
        typed = read_name(pattern)
        self._kinds = typed.kinds
        *others, self._word = typed.qualified.split() or [""]
        self._has_capital = has_capital(self._word)
        self._others = {word: subsequence(word) for word in others}
        self._ranks: dict[Match, _Rank] = {}
        # A block in which a pass found nothing has nothing for that pass once more of the last name is typed.
        narrows = earlier and re.fullmatch(re.escape(earlier.pattern) + r"(?<=\w)\w*", pattern)
        self._barren: dict[int, set[Block]] = (
            {number: set(blocks) for number, blocks in earlier._barren.items()} if earlier and narrows else {}
        )
        # Once the loosest pass has been over a block, no pass for a longer name need look at its other lines.
        self._remainders: dict[Block, Block] = dict(earlier._remainders) if earlier and narrows else {}
        self._loosest: re.Pattern[bytes] | None = None
        self._scores: dict[str, int] = {}
        self.has_winner = False
        """Whether the passes that are left cannot change the first match."""
        self.steps = self._passes() if self._word else iter(())

    def best(self) -> list[Match]:
        ranks = {(match.qualified, match.path, match.offset): rank for match, rank in self._ranks.items()}
        leading = heapq.nsmallest(
            4 * self.limit,
            without_repeats(self._ranks),
            key=lambda each: (ranks[each.qualified, each.path, each.offset], each),
        )
        # After `using namespace a;`, the definition `B::f` is the declaration `a::B::f` again.
        longer = {tail: each for each in leading[::-1] if not each.is_definition for tail in _tails(each.qualified)}
        placed: dict[str, list[Match]] = {}
        for match in leading:
            if match.is_definition and (declared := longer.get(match.qualified)):
                placed.setdefault(declared.qualified, []).append(Match(*declared[:2], match.path, match.offset))
        kept = (match for match in leading if not (match.is_definition and match.qualified in longer))
        found = (
            each for match in kept for each in (not match.is_definition and placed.get(match.qualified)) or [match]
        )
        return list(found)[: self.limit]

    def _passes(self) -> Iterator[None]:
        word = self._word.removeprefix("::")
        name = last_name(word).lower()
        shelves = sorted(self._catalogue.shelves, key=lambda shelf: (-shelf[0], shelf))
        lettered = [shelf for shelf in shelves if shelf[1] == name[:1]]
        letters = [re.escape(bytes([byte])) for byte in to_bytes(word)]
        literal, rest = b"".join(letters), rb"[^\n]*+"
        starts_part = rb"(?<![^:\n]" + literal + b")"
        scattered = b"".join(rb"[^%s\n]*+%s" % (letter, letter) for letter in letters[1:])
        loose = [
            (_INSIDE, literal + rb"[^:\n]*+(?=\n)"),
            (_SCATTERED, rb"[_:]*".join(letters) + rest if word.isalnum() else literal + rest),
            (_SCATTERED, b"".join(letters[:1]) + scattered + rest),
        ]
        self._loosest = re.compile(loose[-1][1])
        # Generated headers hold millions of little-used macros, which must not keep the other names waiting.
        bulk = [shelf for shelf in shelves if shelf[2] == MACRO and shelf[0] < _WELL_KNOWN]
        main = [shelf for shelf in shelves if shelf[2] != MACRO or shelf[0] >= _WELL_KNOWN]
        is_vast = self._catalogue.macro_count > _VAST_MACROS
        passes = [
            (
                _EXACT,
                literal + starts_part + rb"(?=\n)",
                [s for s in lettered if s[0] == self._catalogue.use_count(name)],
            ),
            (_PREFIX, literal + starts_part + rb"[^:\n]*+(?=\n)", lettered),
            *((closeness, source, chosen) for chosen in (main, bulk) for closeness, source in loose),
        ]
        for number, (closeness, source, chosen) in enumerate(passes if word else ()):
            if chosen is bulk and closeness == _SCATTERED and is_vast and self._count(_INSIDE):
                return
            if self._count(max(closeness, _EXACT_BUT_FOR_CASE)) < self.limit:
                barren = self._barren.setdefault(number, set()) if closeness > _PREFIX else set()
                yield from self._pass(closeness, chosen, re.compile(source), barren, self._wanted(closeness))
            self.has_winner |= closeness != _SCATTERED and any(not rank[0] for rank in self._ranks.values())

    def _count(self, closeness: int) -> int:
        return len(without_repeats(match for match, rank in self._ranks.items() if rank[1] <= closeness))

    def _wanted(self, closeness: int) -> int:
        """Scoring is slow, so scattered matches are not picked over where they only fill the list up."""
        whole = self._count(_INSIDE) if closeness == _SCATTERED else 0
        is_filling = whole >= _SCREENFUL or (whole and len(self._word) > _MOST_INITIALS)
        return self.limit * (1 if is_filling else _SPARE[closeness])

    def _pass(
        self, closeness: int, shelves: list[Shelf], pattern: re.Pattern[bytes], barren: set[Block], most: int
    ) -> Iterator[None]:
        """Samples and tests count towards `most`, but cannot end a pass before the other names fill the list."""
        names: set[str] = set()
        leading: set[str] = set()
        namespaces: set[str] = set()
        for shelf in shelves:
            for match in self._matches_in_path_order(shelf, pattern, barren):
                if match is None:
                    yield
                elif match not in self._ranks and not (match.kind == "namespace" and match.qualified in namespaces):
                    if not is_sample_or_test(match.path):
                        leading.add(match.qualified)
                        if match.kind == "namespace":
                            namespaces.add(match.qualified)  # Its thousands of later openings are not shown.
                    elif len(names) >= most:
                        continue
                    self._ranks[match] = self._rank(match, closeness, shelf[0])
                    names.add(match.qualified)
                    if len(names) >= most and (len(leading) >= self.limit or closeness == _SCATTERED):
                        return
                    if not len(self._ranks) % 64:
                        yield

    def _matches_in_path_order(
        self, shelf: Shelf, pattern: re.Pattern[bytes], barren: set[Block]
    ) -> Iterator[Match | None]:
        """A pass stops early, so it must not see names in the order in which they were read. None marks a pause."""
        blocks = sorted(self._catalogue.shelves[shelf], key=lambda block: block.least_path)
        waiting: list[tuple[str, int, Match]] = []
        for block, following in zip_longest(blocks, blocks[1:]):
            if block not in barren and (self._files is None or not self._files.isdisjoint(block.files)):
                count = 0
                part = self._remainders.get(block, block)
                if pattern == self._loosest:
                    part = self._remainders[block] = part.only(self._searched_text(part), pattern)
                matches = self._catalogue.matches(part, self._searched_text(part), pattern, self._files)
                for count, match in enumerate(matches, 1):
                    if self._fits_the_rest(match):
                        heapq.heappush(waiting, (match.path, match.offset, match))
                    if not count % 256:
                        yield None
                if not count:
                    barren.add(block)
                yield None
            while waiting and (following is None or waiting[0][0] < following.least_path):
                yield heapq.heappop(waiting)[2]

    def _searched_text(self, block: Block) -> bytes:
        return bytes(block.text) if self._has_capital else bytes(block.text).lower()

    def _fits_the_rest(self, match: Match) -> bool:
        """Whether a match for the pattern's last word has the other words, and a kind that was asked for."""
        if self._kinds and match.kind not in self._kinds:
            return False
        return all(other.match(match.qualified) for other in self._others.values())

    def _rank(self, match: Match, closeness: int, use_count: int) -> _Rank:
        qualified = match.qualified
        if closeness == _EXACT and not qualified.endswith(self._word.removeprefix("::")):
            closeness = _EXACT_BUT_FOR_CASE
        worth = self._score(qualified) + 3 * use_count if closeness == _SCATTERED else use_count
        scope = split_name(qualified)[0]
        # A much-used name in an obscure class is not itself much used.
        worth += min(self._catalogue.use_count(last_name(scope)), use_count) if scope else use_count - 1
        worth -= _LESSER_KINDS.get(match.kind, 0)
        apart = sum(word.lower() not in qualified.lower() for word in self._others)
        is_aside = is_sample_or_test(match.path)
        return apart, closeness, is_aside, -worth, qualified.count("::"), len(qualified), match.path.count("/")

    def _score(self, qualified: str) -> int:
        if qualified not in self._scores:
            spots = positions(self._word, qualified)
            is_name_untouched = max(spots, default=0) < len(split_name(qualified)[0])
            self._scores[qualified] = score_of(spots, qualified) - _NAME_UNTOUCHED * is_name_untouched
        return self._scores[qualified]


def _tails(qualified: str) -> Iterator[str]:
    parts = qualified.split("::")
    return ("::".join(parts[start:]) for start in range(1, len(parts) - 1))
