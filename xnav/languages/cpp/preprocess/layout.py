"""What indentation says about which braces belong together."""

import re
from bisect import bisect_right
from functools import cache
from itertools import islice
from typing import NamedTuple

from xnav.languages.cpp.lexical import WORD
from xnav.patterns import lazy_pattern

LONGEST_HEAD = 30
"""Lines of a statement before its `{`."""

MOST_OUTDENTED_LINES = 4
"""A few lines at the margin may be a debugging aid. This many are as sure a sign of a block's end as any more."""


class Line(NamedTuple):
    """A line that holds code."""

    start: int
    end: int
    indent: int
    text: bytes
    """The code from `start` to `end`, which has no space at either end."""


class Head(NamedTuple):
    """The statement that a `{` belongs to."""

    indents: frozenset[int]
    """Those of its lines, under any of which the `}` may stand."""
    is_namespace: bool
    outdented: tuple[int, ...]
    """The first few later lines that are no deeper than the statement, by number."""


class Layout:
    def __init__(self, code: bytes, data: bytes) -> None:
        """`code` is `data` with its comments, directives and literals blanked."""
        self._data = data
        self.lines: list[Line] = []
        start = 0
        for written in data.split(b"\n"):
            blanked = code[start : start + len(written)]
            if text := blanked.strip():
                first = start + len(blanked) - len(blanked.lstrip())
                margin = written[: len(written) - len(written.lstrip())]
                self.lines.append(Line(first, first + len(text), len(margin.expandtabs()), text))
            start += len(written) + 1
        self._starts = [line.start for line in self.lines]
        self._head_at_line = cache(self._read_head)

    def number_at(self, offset: int) -> int:
        """The position in `lines` of the line that holds an offset."""
        return bisect_right(self._starts, offset) - 1

    def head(self, opening: int) -> Head:
        return self._head_at_line(self.number_at(opening))

    def mismatch(self, opening: int, closing: int) -> int:
        """How strongly the layout denies that two braces are a pair: 0 if they look like one."""
        first, last = self.number_at(opening), self.number_at(closing)
        if first == last:
            return 0
        head, closing_line = self.head(opening), self.lines[last]
        signs = 2 * sum(number < last for number in head.outdented)
        if closing == closing_line.start and closing_line.indent not in head.indents:
            signs += 4
        if head.outdented[:1] == (first + 1,) and first + 1 < last:
            signs += 4
        if (closing == closing_line.start) != (opening == self.lines[first].end - 1):
            signs += 2
        if not head.is_namespace and _ENDS_NAMESPACE.match(self._data, closing):
            signs += 4
        own_head = self.head_without_brace(closing) if closing == closing_line.start else None
        if own_head and own_head.start > opening:
            signs += 2
        if head.is_namespace and self.lines[first + 1].indent <= closing_line.indent < self.lines[last - 1].indent:
            # A namespace that does not indent its contents seldom ends just after an indented line.
            signs += 1
        return signs

    def strangeness(self, closing: int) -> int:
        """How strongly the layout denies that any block ends at a `}`."""
        number = self.number_at(closing)
        line = self.lines[number]
        if closing < line.end - 1:
            return int(bool(WORD.match(line.text[closing + 1 - line.start :][:20].lstrip())))
        following = [] if _LABEL.match(line.text) else self.lines[number + 1 : number + 2]
        return 4 * any(each.indent > line.indent for each in following)

    def first_line(self, opening: int) -> Line:
        """The first line of the statement that a bracket stands in."""
        return self.lines[self._statement_start(self.number_at(opening))]

    def last_line(self, opening: int) -> Line:
        """The last line of what is indented under the statement that a bracket stands in."""
        outdented = self.head(opening).outdented
        return self.lines[outdented[0] - 1 if outdented else -1]

    def looks_reversed(self, brace: int, opens: bool) -> bool:
        """Whether a brace stands just where the other kind belongs."""
        number = self.number_at(brace)
        if not 0 < number < len(self.lines) - 1:
            return False
        previous, line, following = self.lines[number - 1 : number + 2]
        if opens:
            is_empty_block = following.indent == line.indent and following.text.startswith(b"}")
            is_outdented = following.indent <= line.indent and not is_empty_block
            is_in_block = previous.indent > line.indent or line.text.count(b"{") > line.text.count(b"}") + 1
            return brace == line.end - 1 and is_outdented and is_in_block and not self.head(brace).is_namespace
        if b"{" in line.text or b";" in line.text or not line.text[: brace - line.start].strip(b"}"):
            return False
        is_block_next = following.indent > self.first_line(brace).indent
        return line.text[brace - line.start :] == b"}}" or (brace == line.end - 1 and is_block_next)

    def head_without_brace(self, closing: int) -> Line | None:
        """Where the head ends, if a `}` that starts its line ends an indented block whose head has no `{`."""
        last = self.number_at(closing)
        first = last - 1
        while first >= 0 and (
            self.lines[first].indent > self.lines[last].indent or _LABEL.match(self.lines[first].text)
        ):
            first -= 1
        if first < 0 or (first + 1 == last and self.lines[first].text.endswith(b";")):
            return None
        depth = 0
        for number in range(first, min(last, first + LONGEST_HEAD)):
            text = self.lines[number].text
            depth += text.count(b"(") - text.count(b")")
            if text.endswith(b"}") or text.count(b"{") > text.count(b"}"):
                return None
            if text.endswith(b";"):
                ends_parameters = depth == 0 and text.count(b")") > text.count(b"(")
                return self.lines[number if ends_parameters else max(first, number - 1)]
            if (
                depth <= 0
                and not _UNFINISHED.search(text[-2:])
                and not _HEAD_GOES_ON.match(self.lines[number + 1].text)
            ):
                return self.lines[number]
        return self.lines[first]

    def _statement_start(self, number: int) -> int:
        floor = max(0, number - LONGEST_HEAD)
        while number > floor:
            before = self.lines[number - 1].text
            if _OPEN_LOOP.search(b" ".join(line.text[-200:] for line in self.lines[max(0, number - 3) : number])):
                number -= 1
                continue
            is_next_row = before.endswith(b"},") and self.lines[number].text.startswith(b"{")
            if is_next_row or before.endswith((b";", b"{", b"}")) or _LABEL.match(before):
                break
            number -= 1
        return number

    def _read_head(self, number: int) -> Head:
        lines = self.lines
        statement = lines[self._statement_start(number) : number + 1]
        indents = frozenset(line.indent for line in statement)
        is_namespace = bool(_NAMESPACE.search(b" ".join(line.text for line in statement[-2:])))
        later, margin = () if is_namespace else range(number + 1, len(lines)), min(indents)
        outdented = (each for each in later if lines[each].indent <= margin and not _LABEL.match(lines[each].text))
        return Head(indents, is_namespace, tuple(islice(outdented, MOST_OUTDENTED_LINES)))


_NAMESPACE = lazy_pattern(rb'\bnamespace\b[^;{}]{0,200}+\{|\bextern\s*+"[^"]*+"\s*+\{')
_ENDS_NAMESPACE = lazy_pattern(rb"\};?[ \t]*+/[/*][ \t]*+(?:\w++ ){0,3}namespace\b", re.IGNORECASE)
_OPEN_LOOP = lazy_pattern(rb"\bfor ?\((?>[^()]|\([^()]*+\))*+\Z")
_LABEL = lazy_pattern(rb"case\b|\w++(?: (?:slots|Q_SLOTS))?\s*+:(?!:)")
_UNFINISHED = lazy_pattern(rb"(?:,|(?<!:):)\Z")
_HEAD_GOES_ON = lazy_pattern(rb"[,(]|:(?!:)|->|(?:const|noexcept|override|final|requires)\b[^;]*+\Z")
