"""Finding the other end of a bracket or of an `#if`, by the highlighter's tokens alone."""

import re
from collections.abc import Iterator

from xnav.tui.panes.document import Document

Position = tuple[int, int]
"""A line, and an index in it."""

_BRACKET = re.compile(r"[][(){}]")
_PARTNERS = dict(zip("([{)]}", ")]}([{", strict=True))
_OPENING = "([{"
_CONDITIONAL = re.compile(r"\s*#\s*(?:(?P<if>if(?:n?def)?)|(?P<else>else|elif(?:n?def)?)|(?P<endif>endif))\b")


def other_end(document: Document, line: int, index: int) -> Position | None:
    """Where `%` leads.

    From a conditional directive it is the next of the same `#if`, and from a bracket its partner. Elsewhere it is
    the partner of a bracket that the line leaves open or closes, or else the brace that opens the enclosing block.
    """
    if _directive(document, line):
        arm = _next_directive(document, line)
        return (arm, document.line(arm).indentation) if arm else None
    brackets = dict(_brackets(document, line))
    if index not in brackets:
        unpaired = _unpaired(brackets)
        if not unpaired:
            return _partner(document, (line, index), "}")
        index = next((at for at in unpaired if at > index), unpaired[-1])
    return _partner(document, (line, index), brackets[index])


def _partner(document: Document, start: Position, bracket: str) -> Position | None:
    direction = 1 if bracket in _OPENING else -1
    depth = 1
    for line in _lines_of_one_arm(document, start[0], direction):
        for index, char in _brackets(document, line)[::direction]:
            if line != start[0] or (index - start[1]) * direction > 0:
                depth += (char == bracket) - (char == _PARTNERS[bracket])
                if depth == 0:
                    return line, index
    return None


def _lines_of_one_arm(document: Document, line: int, direction: int) -> Iterator[int]:
    """The lines from this one on, with only one arm of each `#if`, as the arms may each open the same block."""
    while 1 <= line <= len(document.lines):
        if _directive(document, line) == "else":
            line = _end_of_conditional(document, line, direction) or line
        yield line
        line += direction


def _next_directive(document: Document, line: int) -> int | None:
    if _directive(document, line) == "endif":
        return _end_of_conditional(document, line, -1)
    return next(_directives_of_same_conditional(document, line, 1), None)


def _end_of_conditional(document: Document, line: int, direction: int) -> int | None:
    directives = _directives_of_same_conditional(document, line, direction)
    return next((other for other in directives if _directive(document, other) != "else"), None)


def _directives_of_same_conditional(document: Document, line: int, direction: int) -> Iterator[int]:
    enters = "if" if direction > 0 else "endif"
    depth = 0
    for other in range(line + direction, len(document.lines) + 1 if direction > 0 else 0, direction):
        directive = _directive(document, other)
        if directive == enters:
            depth += 1
        elif directive and depth == 0:
            yield other
        elif directive and directive != "else":
            depth -= 1


def _directive(document: Document, line: int) -> str | None:
    """`if`, `else` or `endif`, for the kind of conditional directive that the line is."""
    match = _CONDITIONAL.match(document.lines[line - 1])
    if match and any(token.kind == "directive" for token in document.line(line).tokens[:1]):
        return match.lastgroup
    return None


def _brackets(document: Document, line: int) -> list[tuple[int, str]]:
    """The line's brackets outside comments and literals, with their indexes."""
    found = {match.start(): match[0] for match in _BRACKET.finditer(document.lines[line - 1])}
    for token in document.line(line).tokens if found else ():
        if token.kind in ("comment", "string", "header"):
            for match in _BRACKET.finditer(document.lines[line - 1], token.start, token.end):
                found.pop(match.start(), None)
    return list(found.items())


def _unpaired(brackets: dict[int, str]) -> list[int]:
    unpaired: list[int] = []
    for index, char in brackets.items():
        if char not in _OPENING and unpaired and brackets[unpaired[-1]] == _PARTNERS[char]:
            unpaired.pop()
        else:
            unpaired.append(index)
    return unpaired
