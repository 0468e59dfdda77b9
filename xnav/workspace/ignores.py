"""Patterns in the syntax of `.gitignore`."""

import contextlib
import re
import warnings
from collections.abc import Iterable, Sequence

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_IN_ANY_FOLDER = "^(?:.+/)?"  # how pathspec begins such a pattern's expression


class Rules:
    """The patterns of one file. `base` is the absolute folder that they start from, with its last slash."""

    def __init__(self, base: str, lines: Iterable[str]) -> None:
        self._start = len(base)
        self._patterns: list[tuple[re.Pattern[str], bool]] = []
        by_name, by_path = ["(?!)"], ["(?!)"]
        with warnings.catch_warnings(action="ignore"):
            for line in lines:
                # git passes over a malformed pattern too.
                with contextlib.suppress(ValueError, re.error):
                    expression = self._add(line)
                    if expression.startswith(_IN_ANY_FOLDER) and "/" not in line.rstrip("/ "):
                        by_name.append(expression.removeprefix(_IN_ANY_FOLDER))
                    elif expression:
                        by_path.append(expression if expression.startswith("^") else ".*" + expression)
            # Few paths match any pattern. These two say so much faster than trying Linux's hundred in turn.
            self._any_name = re.compile("|".join(by_name)).match
            self._any_path = re.compile("|".join(by_path)).match

    def verdict(self, path: str) -> bool | None:
        """Whether the last pattern to match an absolute path ignores it. A folder's path ends in a slash."""
        relative = path[self._start :]
        if self._any_name(relative, relative.rfind("/", 0, -1) + 1) or self._any_path(relative):
            for pattern, ignores in reversed(self._patterns):
                if pattern.search(relative):
                    return ignores
        return None

    def _add(self, line: str) -> str:
        expression, ignores = GitIgnoreSpecPattern.pattern_to_regex(line)
        if expression is None or ignores is None:
            return ""
        # The walk asks about each folder on its way down. So a folder's pattern must not also match what is
        # inside it, nor `folder/**` the folder.
        if expression.endswith("/"):
            expression += "."
        expression = expression.replace("(?P<ps_d>/)", "/.+/$" if line.rstrip().endswith("/**/") else "/$")
        self._patterns.append((re.compile(expression), ignores))
        return str(expression)


def is_ignored(rules: Sequence[Rules], path: str) -> bool:
    """Apply the rules of nested folders, given outermost first. The innermost with a verdict decides."""
    for inner in reversed(rules):
        if (verdict := inner.verdict(path)) is not None:
            return verdict
    return False
