"""Patterns in the syntax of `.gitignore`, which mean here what they mean to git.

The libraries for this lack `[[:digit:]]`, let a folder's pattern match what is inside the folder, and take
exponential time on `*a*a*a*a*b`. The expressions made here never go back over a `*` that they have passed.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from xnav.patterns import lazy_pattern

MAX_COSTLY_PATTERNS = 2000
MAX_COSTLY_BYTES = 100_000
"""Limits on one file's patterns that have a wildcard or a `!`. Plain names are looked up, and need no limit."""

_WILDCARD = lazy_pattern(r"[*?\[\\]")
_TOKEN = lazy_pattern(r"\*+|\\.|\[[!^]?+\]?+(?>\[:[^\]]{0,20}:\]|\\.|[^\]])*+\]|.", re.DOTALL)
_BRACKET_MEMBER = lazy_pattern(r"\[:([^\]]*):\]|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_CHARACTER_CLASSES = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": r" \t", "cntrl": r"\x00-\x1f\x7f", "digit": "0-9",
    "graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~", "space": r" \t\n\r", "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}  # fmt: skip
_NOTHING = "(?!)"


class TooManyPatterns(Exception):
    """Matching a file's patterns against a whole tree would take too long."""


class Rules:
    """The patterns of one file. `base` is the absolute folder that they start from, with its last slash."""

    def __init__(self, base: str, lines: Iterable[str], *, ignore_case: bool = False) -> None:
        self._start = len(base)
        self._ignore_case = ignore_case
        patterns = [pattern for line in lines if (pattern := _parse(_as_bytes(line, lower=False)))]
        costly = [pattern.text for pattern in patterns if not pattern.ignores or _WILDCARD.search(pattern.text)]
        if len(costly) > MAX_COSTLY_PATTERNS or sum(map(len, costly)) > MAX_COSTLY_BYTES:
            raise TooManyPatterns(
                f"more than {MAX_COSTLY_PATTERNS:,} patterns, or {MAX_COSTLY_BYTES:,} bytes of them, "
                "have a wildcard or a '!'"
            )
        runs = groupby(reversed(patterns), key=lambda pattern: pattern.ignores)
        self._runs_from_last: list[tuple[bool, _PatternSet]] = [
            (ignores, _PatternSet(run, ignore_case)) for ignores, run in runs
        ]

    def verdict(self, path: str) -> bool | None:
        """Whether the last pattern to match an absolute path ignores it. A folder's path ends in a slash."""
        relative = _as_bytes(path[self._start :], lower=self._ignore_case)
        name = relative[relative.rfind("/", 0, -1) + 1 :]
        for ignores, run in self._runs_from_last:
            if name in run.names or relative in run.paths or run.match_name(name) or run.match_path(relative):
                return ignores
        return None


def is_ignored(rules: Sequence[Rules], path: str) -> bool:
    """Apply the rules of nested folders, given outermost first. The innermost with a verdict decides."""
    for inner in reversed(rules):
        if (verdict := inner.verdict(path)) is not None:
            return verdict
    return False


def ignore_file_lines(data: bytes) -> list[str]:
    """Git drops one CR before a line's end and no other: macOS's `Icon\\r\\r` names a file that ends in a CR."""
    return [os.fsdecode(line.removesuffix(b"\r")) for line in data.removeprefix(b"\xef\xbb\xbf").split(b"\n")]


class _Pattern(NamedTuple):
    text: str
    ignores: bool
    is_anchored: bool
    """Whether it is matched against the whole path, and not against the last name alone."""
    folders_only: bool


class _PatternSet:
    """Neighbouring patterns with one verdict. Their order does not matter, so they are tried all at once."""

    def __init__(self, patterns: Iterable[_Pattern], ignore_case: bool) -> None:
        self.names: set[str] = set()
        self.paths: set[str] = set()
        name_expressions: list[str] = []
        path_expressions: list[str] = []
        for pattern in patterns:
            if _WILDCARD.search(pattern.text):
                (path_expressions if pattern.is_anchored else name_expressions).append(_expression(pattern))
                continue
            text = pattern.text.encode("latin-1").lower().decode("latin-1") if ignore_case else pattern.text
            spellings = [text + "/"] if pattern.folders_only else [text + "/", text]
            (self.paths if pattern.is_anchored else self.names).update(spellings)
        flags = re.DOTALL | re.ASCII | (re.IGNORECASE if ignore_case else re.NOFLAG)
        self.match_name = re.compile("|".join(name_expressions) or _NOTHING, flags).fullmatch
        self.match_path = re.compile("|".join(path_expressions) or _NOTHING, flags).fullmatch


def _as_bytes(text: str, *, lower: bool) -> str:
    """One character for each byte, since git's `?` matches a byte and its letter case is ASCII's."""
    if text.isascii():
        return text.lower() if lower else text
    data = os.fsencode(text)
    return (data.lower() if lower else data).decode("latin-1")


def _parse(line: str) -> _Pattern | None:
    if line.startswith("#"):
        return None
    text = line.rstrip(" ")
    if (len(text) - len(text.rstrip("\\"))) % 2:
        text = line[: len(text) + 1]  # A backslash keeps the space that follows it.
    ignores = not text.startswith("!")
    folders_only = text.endswith("/")
    text = text.removeprefix("!").removesuffix("/")
    return _Pattern(text.removeprefix("/"), ignores, "/" in text, folders_only) if text else None


def _expression(pattern: _Pattern) -> str:
    *folders, last = _segments(pattern.text)
    if _is_double_star(last):
        folders, last = [*folders, last], ["*"]
    stretches = [""]
    for segment in folders:
        if _is_double_star(segment):
            stretches.append("")
        else:
            stretches[-1] += _segment_expression(segment) + "/"
    stretches[-1] += "(?=[^/])" + _segment_expression(last)
    return _joined_by_gaps(stretches, "(?:[^/]++/)*") + ("/" if pattern.folders_only else "/?")


def _segments(text: str) -> Iterator[list[str]]:
    """The tokens between one slash and the next."""
    segment: list[str] = []
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token in ("/", "\\/"):
            yield segment
            segment = []
            continue
        segment.append(token)
        if token == "[":
            break  # It is never closed, so the pattern matches nothing.
    yield segment


def _is_double_star(segment: list[str]) -> bool:
    return len(segment) == 1 and segment[0].startswith("**")


def _segment_expression(tokens: list[str]) -> str:
    stretches = [""]
    for token in tokens:
        if token.startswith("*"):
            stretches.append("")
        elif token in ("[", "\\"):
            return _NOTHING  # Git passes over a malformed pattern too.
        elif token.startswith("["):
            stretches[-1] += _bracket_expression(token[1:-1])
        else:
            stretches[-1] += "[^/]" if token == "?" else re.escape(token[-1])
    return _joined_by_gaps(stretches, "[^/]*")


def _joined_by_gaps(stretches: list[str], gap: str) -> str:
    """The earliest place for a stretch between two gaps is as good as any, so no other is tried."""
    if len(stretches) == 1:
        return stretches[0]
    first, *middle, last = stretches
    return first + "".join(f"(?>{gap}?{stretch})" for stretch in middle) + gap + last


def _bracket_expression(inside: str) -> str:
    is_negated = inside.startswith(("!", "^"))
    members = ""
    for found in _BRACKET_MEMBER.finditer(inside, is_negated):
        class_name, low, high = found.groups()
        if class_name is None:
            members += re.escape(low[-1])
            if high and low[-1] < high[-1]:
                members += "-" + re.escape(high[-1])
        elif class_name in _CHARACTER_CLASSES:
            members += _CHARACTER_CLASSES[class_name]
        else:
            return _NOTHING
    return f"(?!/)[{'^' if is_negated else ''}{members}]"
