"""Prompts, pickers, menus and boxes: what takes the keys away from the panes for a moment."""

import math
import re
import textwrap
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence

from xnav.tui.panes.nodes import Node, NodeList
from xnav.tui.panes.sidebar import KIND_LETTERS, matches_marked
from xnav.tui.panes.spans import Line, between, crop, fit, tail, width_of

Reaction = Callable[[str], Awaitable[None]]
MAX_INPUT = 2000
MAX_PROMPT_ROWS = 6


class InputField:
    """One line of editable text."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.cursor = len(text)

    def set(self, before: str, after: str = "") -> None:
        self.text = (before + after)[:MAX_INPUT]
        self.cursor = min(len(before), MAX_INPUT)

    def insert(self, text: str) -> None:
        self.set(self.text[: self.cursor] + text, self.text[self.cursor :])

    def erase(self, pattern: str) -> None:
        """Remove what matches just before the cursor."""
        self.set(re.sub(f"(?:{pattern})$", "", self.text[: self.cursor], count=1), self.text[self.cursor :])

    def delete(self) -> None:
        self.set(self.text[: self.cursor], self.text[self.cursor + 1 :])

    def move(self, count: int) -> None:
        self.cursor = max(0, min(self.cursor + count, len(self.text)))

    def draw(self, width: int) -> Line:
        before = self.text[: self.cursor]
        room = width - 2
        while room > 1 and width_of([(tail(before, room), "")]) > width - 2:
            room -= 1
        return [(tail(before, room), ""), *self.draw_from_cursor()]

    def draw_from_cursor(self) -> Line:
        return [(self.text[self.cursor : self.cursor + 1] or " ", "cursor"), (self.text[self.cursor + 1 :], "")]


class Prompt:
    """A question on the status line."""

    context = "prompt"

    def __init__(
        self,
        label: str,
        accept: Reaction,
        *,
        text: str = "",
        change: Reaction | None = None,
        cancel: Reaction | None = None,
        history: Sequence[str] = (),
        hint: Sequence[Line] = (),
        complete: Callable[[str, int], Awaitable[list[str]]] | None = None,
        list_: NodeList | None = None,
        under: "TextBox | None" = None,
    ) -> None:
        self.label = label
        self.field = InputField(text)
        self.accept = accept
        self.change = change
        self.cancel = cancel
        self.hint = hint
        self.complete = complete
        self.list = list_
        """What the arrow keys move through, in place of the history."""
        self.under = under
        """The box that stays on show, since the prompt is about it."""
        self.completions: list[str] = []
        self.completion = -1
        self.error: tuple[int, str] | None = None
        """A position in the text, and what is wrong there."""
        self._history = [*history, text]
        self._recalled = len(history)

    def recall(self, step: int) -> None:
        self._history[self._recalled] = self.field.text
        self._recalled = max(0, min(self._recalled + step, len(self._history) - 1))
        self.field.set(self._history[self._recalled])

    def draw_rows(self, width: int) -> list[Line]:
        """One row, or as many as a long question or answer needs, up to a limit that keeps the cursor's in view."""
        before = [(f" {self.label} ", "focus"), (" ", ""), (self.field.text[: self.field.cursor], "")]
        line = before + self.field.draw_from_cursor()
        cells = width_of(line)
        line = fit(line, cells)
        first_row = max(width_of(before) // width - MAX_PROMPT_ROWS + 1, 0)
        starts = range(first_row * width, cells, width)[:MAX_PROMPT_ROWS]
        return [crop(line, start, start + width) for start in starts]

    def draw_above(self, width: int) -> Sequence[Line]:
        if self.error:
            position, reason = self.error
            lines: list[Line] = [[(f" {part}", "error")] for part in textwrap.wrap(reason, max(width - 2, 1))]
            column = len(self.label) + 3 + width_of([(self.field.text[:position], "")])
            # On a later row of a long answer, the cursor alone marks the place.
            return [*lines, [(" " * column, ""), ("▾", "error")]] if column < width else lines
        if not self.completions:
            return self.hint if not self.field.text else []
        first = max(self.completion - 5, 0)
        indent = " " * (len(self.label) + 3)
        return [
            [(indent, ""), (tail(text, width - len(indent)), "selected" if number == self.completion else "")]
            for number, text in enumerate(self.completions[first : first + 6], first)
        ]


class Choice(Node):
    """A row of a picker, which knows what choosing it does."""

    __slots__ = ("choose", "remove")

    def __init__(
        self,
        key: Hashable,
        name: str,
        choose: Callable[[], Awaitable[None]],
        *,
        kind: str = "",
        detail: str = "",
        remove: Callable[[], None] | None = None,
    ) -> None:
        super().__init__(key, name, kind=kind, detail=detail)
        self.choose = choose
        self.remove = remove


class Choices(NodeList):
    pattern = ""
    keeps_starts = False
    """Whether a name that is too long loses its end. That of a path or a qualified name loses its start."""

    def label(self, node: Node, width: int) -> Line:
        letter, style = KIND_LETTERS.get(node.kind, ("", ""))
        detail = tail(node.detail, max(width - len(node.name) - 8, width // 3))
        name = node.name if self.keeps_starts else tail(node.name, width - len(detail) - 8)
        line = [(" ", ""), ("  ", ""), (letter and f"{letter} ", style), *matches_marked(self.pattern, name)]
        return between(line, [(f" {detail} ", "note")], width)


class Picker(Prompt):
    """A box with a field, and the choices that fit it."""

    context = "picker"

    def __init__(
        self,
        label: str,
        search: Callable[[str, bool], AsyncIterator[list[Choice]]],
        empty: Callable[[str], str],
        letters_to_mark: Callable[[str], str] = str,
    ) -> None:
        """`search` yields ever better choices. Its flag says that one is about to be taken, so it must finish."""
        self.choices = Choices()
        super().__init__(label, _nothing, list_=self.choices)
        self.search = search
        self.empty = empty
        self.letters_to_mark = letters_to_mark
        """The part of what is typed that the choices' names are matched with."""
        self.searching = False
        self.first_choice_at = math.inf
        """When the first choice for the present text appeared."""
        self.note = ""

    @property
    def choice(self) -> Choice | None:
        current = self.choices.current
        return current if isinstance(current, Choice) else None


class TextBox:
    """Text to read, in a box."""

    context = "box"

    def __init__(self, title: str, content: Callable[[int], list[Line]], *, beside_cursor: bool = False) -> None:
        self.title = title
        self.content = content
        """Given the width."""
        self.beside_cursor = beside_cursor
        self.top = 0
        self.height = 10
        self.overflows = False
        self.filter = ""

    def lines(self, width: int) -> list[Line]:
        """The content, or those of its lines that hold every word of the filter."""
        lines, words = self.content(width), self.filter.lower().split()
        if not words:
            return lines
        by_text = {"".join(text for text, _ in line).lower(): line for line in lines}
        found = [line for text, line in by_text.items() if all(word in text for word in words)]
        return found or [[(f"No line holds '{self.filter}'.", "note")]]


class Menu(NodeList):
    """A few choices beside the cursor. Each has a key, as its `detail`, that chooses it at once."""

    context = "menu"

    def __init__(self, title: str, choices: Sequence[Choice]) -> None:
        super().__init__()
        self.title = title
        self.choices = choices
        self.set_items([*choices])

    def label(self, node: Node, width: int) -> Line:
        key_width = max(len(choice.detail) for choice in self.choices)
        return [(" ", ""), (f" {node.detail:>{key_width}}  ", "key"), (f"{node.name} ", "")]


class Question:
    """To be answered with `y`; any other key is a no."""

    context = "question"

    def __init__(self, text: str, answer: Callable[[bool], Awaitable[None]]) -> None:
        self.text = text
        self.answer = answer


Dialog = Prompt | TextBox | Menu | Question


async def _nothing(_: str) -> None:
    pass
