"""Comparing the lines of two texts, and telling which removed file became which added one."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from xnav.model.changes import Hunk

_RENAME_SIMILARITY = 0.5  # as git's
_MOST_FILES_WITH_A_TELLING_LINE = 20
_MOST_LINE_PAIRS = 4_000_000
"""A stretch with no unique line is searched for repeated ones, in time that grows with both its lengths."""


def lines_of(text: bytes) -> list[str]:
    return text.decode("utf-8", "surrogateescape").removesuffix("\n").split("\n") if text else []


def hunks_between(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    from difflib import SequenceMatcher

    start = 0
    while start < min(len(old), len(new)) and old[start] == new[start]:
        start += 1
    old_end, new_end = len(old), len(new)
    while min(old_end, new_end) > start and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    # In a long text the matcher starts no match at a common line such as `}`, which keeps it quick. So each
    # stretch that it calls different gets a second, exact look.
    hunks = []
    for coarse in _differing(SequenceMatcher(None, old[start:old_end], new[start:new_end]).get_opcodes(), start, start):
        if not 0 < len(coarse.old) * len(coarse.new) <= _MOST_LINE_PAIRS:
            hunks.append(coarse)
            continue
        sides = old[coarse.old.start : coarse.old.stop], new[coarse.new.start : coarse.new.stop]
        matcher = SequenceMatcher(None, *sides, autojunk=False)
        hunks += _differing(matcher.get_opcodes(), coarse.old.start, coarse.new.start)
    return _slid_to_blank_lines(hunks, old, new)


def new_line_of(hunks: Sequence[Hunk], old_line: int) -> int | None:
    """The number that a line has on the new side, or None if the change took it away."""
    before = bisect_right(hunks, old_line - 1, key=lambda hunk: hunk.old.start)
    if not before:
        return old_line
    hunk = hunks[before - 1]
    return None if old_line - 1 in hunk.old else old_line + hunk.new.stop - hunk.old.stop


def renames(removed: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """The added file that each removed one became, where at least half of their lines are the same.

    git cannot say this of untracked files or of a diff, so one rule here serves every kind of change.
    """
    lines = {path: set(text.split(b"\n")) - {b""} for path, text in (*removed.items(), *added.items())}
    holders: dict[bytes, list[str]] = {}
    for path in added:
        for line in lines[path]:
            holders.setdefault(line, []).append(path)
    candidates = []
    for old in removed:
        telling = (holders.get(line, ()) for line in lines[old])
        votes = Counter(path for paths in telling if len(paths) <= _MOST_FILES_WITH_A_TELLING_LINE for path in paths)
        for new in votes:
            shared = len(lines[old] & lines[new]) / max(len(lines[old]), len(lines[new]))
            if shared >= _RENAME_SIMILARITY:
                candidates.append((-shared, old.rpartition("/")[2] != new.rpartition("/")[2], old, new))
    found: dict[str, str] = {}
    taken = set()
    for _, _, old, new in sorted(candidates):
        if old not in found and new not in taken:
            found[old] = new
            taken.add(new)
    return found


def _differing(opcodes: Sequence[tuple[str, int, int, int, int]], old_base: int, new_base: int) -> list[Hunk]:
    return [
        Hunk(range(old_base + old_start, old_base + old_end), range(new_base + new_start, new_base + new_end))
        for tag, old_start, old_end, new_start, new_end in opcodes
        if tag != "equal"
    ]


def _slid_to_blank_lines(hunks: list[Hunk], old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """An added function that starts or ends like its neighbour fits in several places. The one to show is whole."""
    slid: list[Hunk] = []
    for hunk, following in pairwise([*hunks, Hunk(range(len(old), len(old)), range(len(new), len(new)))]):
        if hunk.old and hunk.new:
            slid.append(hunk)
            continue
        lines, span = (new, hunk.new) if hunk.new else (old, hunk.old)
        room_above = hunk.old.start - (slid[-1].old.stop if slid else 0)
        room_below = following.old.start - hunk.old.stop
        up = down = 0
        while up < room_above and lines[span.start - up - 1] == lines[span.stop - up - 1]:
            up += 1
        while down < room_below and lines[span.start + down] == lines[span.stop + down]:
            down += 1
        shift = min(range(down, -up - 1, -1), key=lambda shift: _awkwardness(lines, span.start + shift, len(span)))
        slid.append(Hunk(*(range(side.start + shift, side.stop + shift) for side in hunk)))
    return slid


def _awkwardness(lines: Sequence[str], start: int, length: int) -> tuple[bool, bool, int]:
    first, last = lines[start], lines[start + length - 1]
    return bool(last.strip()), bool(first.strip()), len(first) - len(first.lstrip())
