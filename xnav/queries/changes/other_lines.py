"""The changed lines of code that belong to no symbol, such as an `#include`, a `#pragma` or a row of an `.inc` file."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, zip_longest
from typing import NamedTuple

from xnav.languages.cpp.lexical import blank_noise, closing, to_text
from xnav.languages.cpp.preprocess.conditionals import conditions, groups
from xnav.model import ChangeKind, Entry
from xnav.model.changes import ChangedFile, ChangedSymbol
from xnav.model.rows import file_row
from xnav.patterns import lazy_pattern
from xnav.queries.changes.declarations import Declaration
from xnav.queries.changes.line_diffs import hunks_between
from xnav.queries.changes.statements import Excerpt
from xnav.queries.changes.tokens import spellings, tokens_between

# These braces only gather symbols, whose names and values show any change to them.
_GATHERING = lazy_pattern(rb"\b(?:namespace\b[\w\s:]*|enum\s*)\{")
_LINE = lazy_pattern(rb"\S.*")
_PLAIN_GUARD = lazy_pattern(rb"#\s*ifndef\s+(\w+)[^#]*#\s*define\s+\1\b")


class OtherLine(NamedTuple):
    """What one line holds outside every declaration. A directive counts as one line."""

    start: int
    text: bytes
    condition: str
    directive: bytes
    """Its word, such as `include`. Empty for code."""
    declarations_above: int

    @property
    def spelling(self) -> tuple[bytes, ...]:
        return spellings(tokens_between(self.text, 0, len(self.text)))


class FileSide(NamedTuple):
    path: str
    excerpt: Excerpt
    declarations: Sequence[Declaration]


def changed_lines(old: FileSide, new: FileSide, counterparts: dict[Declaration, Declaration]) -> list[ChangedSymbol]:
    """One row for each run of like lines."""
    before, after = (other_lines(side.excerpt, side.declarations) for side in (old, new))
    # A table of data may have a million tokens, so only the lines that one side lacks are split into them.
    shared = {line.text for line in before} & {line.text for line in after}
    old_keys, new_keys = (
        [repr((line.condition, line.text if line.text in shared else line.spelling)) for line in lines]
        for lines in (before, after)
    )
    hunks = hunks_between(old_keys, new_keys)
    found = []
    for hunk in hunks:
        gone, come = before[hunk.old.start : hunk.old.stop], after[hunk.new.start : hunk.new.stop]
        if _spelling(gone) != _spelling(come):
            found += _rows(old, gone, new, come)
    in_old, in_new = ({position for hunk in hunks for position in hunk[side]} for side in (0, 1))
    kept = zip(_without(before, in_old), _without(after, in_new), strict=True)
    starts = [
        (each.start, counterparts[each].start)
        for each in old.declarations
        if each in counterparts and counterparts[each].row.path == new.path
    ]
    crossed = list(_crossed(kept, sorted(starts)))
    return found + _rows(old, [line for line, _ in crossed], new, [line for _, line in crossed])


def whole_file_changed(file: ChangedFile, reason: str) -> ChangedSymbol:
    """For a file that has no lines to compare."""
    old, new = (Entry(file_row(path, reason), 0, 1, 1) for path in (file.old_path, file.path))
    if file.status == "added":
        return ChangedSymbol(new.row._replace(change="added"), None, new)
    if file.status == "removed":
        return ChangedSymbol(old.row._replace(change="removed"), old, None)
    return ChangedSymbol(new.row._replace(change="body"), old, new)


def other_lines(excerpt: Excerpt, declarations: Sequence[Declaration]) -> list[OtherLine]:
    """`#if` lines are left out. A change to one shows in the conditions of what it encloses."""
    text = excerpt.text
    declared = [(each.start, each.end) for each in declarations]
    spans = list(_uncovered([(0, len(text))] if excerpt.spans is None else excerpt.spans, declared))
    if not any(text[start:end].strip(b"; \t\n") for start, end in spans):
        return []
    code, directives = blank_noise(text)
    gathering = []
    for head in _GATHERING.finditer(code):
        end = closing(code, head.end() - 1)
        gathering += [head.span(), (end - 1, end)]
    pieces = [(start, end, b"") for start, end in _uncovered(spans, gathering + [each[:2] for each in directives])]
    arms = conditions(text, directives, groups(directives, len(text)))
    span_starts, arm_starts = [start for start, _ in spans], {start for start, _, _ in arms}
    for start, end, word, _ in directives:
        is_wanted = (position := bisect_right(span_starts, start)) and start < spans[position - 1][1]
        if is_wanted and word != b"endif" and end not in arm_starts and not _PLAIN_GUARD.match(text, start):
            pieces.append((start, end, word or b"#"))
    declaration_starts = sorted(start for start, _ in declared)
    lines = []
    for start, end, word in sorted(pieces):
        found = [(start, end)] if word else [line.span() for line in _LINE.finditer(code, start, end)]
        if not found:
            continue
        condition = " && ".join(test for first, last, test in arms if first <= start < last)
        above = bisect_left(declaration_starts, start)
        for first, last in found:
            if word or code[first:last].strip(b",; \t"):
                lines.append(OtherLine(first, text[first:last], condition, word, above))
    return lines


def _uncovered(spans: Iterable[tuple[int, int]], covers: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The parts of `spans`, which are in order, that lie in none of `covers`."""
    pending = sorted(covers, reverse=True)
    position = 0
    for start, end in spans:
        position = max(position, start)
        while pending and pending[-1][0] < end:
            first, last = pending.pop()
            if position < first:
                yield position, first
            position = max(position, last)
        if position < end:
            yield position, end
            position = end


def _spelling(lines: list[OtherLine]) -> list[tuple[str, bytes]]:
    return [(line.condition, token) for line in lines for token in line.spelling]


def _without(lines: list[OtherLine], positions: set[int]) -> list[OtherLine]:
    return [line for position, line in enumerate(lines) if position not in positions]


def _crossed(
    kept: Iterable[tuple[OtherLine, OtherLine]], starts: list[tuple[int, int]]
) -> Iterator[tuple[OtherLine, OtherLine]]:
    """A directive holds from its line on, so it changes when a declaration moves from one side of it to the other."""
    latest_above = [-1, *accumulate((new for _, new in starts), max)]
    new_starts = sorted(new for _, new in starts)
    for old, new in kept:
        above = bisect_left(starts, (old.start, 0))
        if latest_above[above] > new.start or bisect_left(new_starts, new.start) != above:
            yield old, new


def _rows(old: FileSide, gone: list[OtherLine], new: FileSide, come: list[OtherLine]) -> list[ChangedSymbol]:
    rows = []
    for word in dict.fromkeys(line.directive for line in come + gone):
        for was, now in zip_longest(_runs(old, gone, word), _runs(new, come, word)):
            kind: ChangeKind = "body" if was and now else "added" if now else "removed"
            rows.append(ChangedSymbol((now or was).row._replace(change=kind), was, now))
    return rows


def _runs(side: FileSide, lines: list[OtherLine], word: bytes) -> Iterator[Entry]:
    text = side.excerpt.text
    for _, group in groupby((line for line in lines if line.directive == word), lambda line: line.declarations_above):
        run = list(group)
        start, end = run[0].start, run[-1].start + len(run[-1].text)
        line_start, line_end = text.rfind(b"\n", 0, start) + 1, text.find(b"\n", start)
        number = text.count(b"\n", 0, start) + 1
        row = file_row(side.path, to_text(text[line_start : line_end if line_end >= 0 else None]))
        row = row._replace(line=number, column=start - line_start + 1, condition=run[0].condition)
        yield Entry(row, 0, number, number + text.count(b"\n", start, end), "", start, end)
