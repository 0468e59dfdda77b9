"""The boxes that dialogs draw over the panes."""

import textwrap
from typing import NamedTuple

from xnav.tui.panes.dialogs import Menu, Picker, Prompt, Question, TextBox
from xnav.tui.panes.spans import Line, between, crop, fit, shown, tail, width_of
from xnav.tui.state.layout import Box, Pane
from xnav.tui.state.session import Session

WIDEST = 100
_RULE = ("─", "key")


class _Cell(NamedTuple):
    x: int
    y: int


def cover(session: Session, rows: list[Line], width: int, boxes: dict[Pane, Box]) -> None:
    dialog, height = session.dialog, len(rows)
    if dialog is None or height < 3 or width < 8:
        return
    inner = min(width - (8 if width > WIDEST // 2 + 40 else 2), WIDEST)
    x = (width - inner - 2) // 2
    if isinstance(dialog, Picker):
        y = 2 if height > 26 else 0
        _paste(rows, _picker(dialog, inner, min(height - y - 2, 20)), x, y, width)
    elif isinstance(dialog, Prompt):
        if dialog.under:
            _text_box(dialog.under, rows, width, inner, None)
        _above_status_line(dialog, rows, width)
    elif isinstance(dialog, Question):
        lines = [[(f" {line}", "")] for line in textwrap.wrap(shown(dialog.text), inner - 2)]
        lines = [[], *lines, []] if len(lines) + 4 <= height else lines[: height - 2]
        _paste(rows, _boxed("xnav", "", lines, inner), x, (height - len(lines) - 2) // 2, width)
    elif isinstance(dialog, Menu):
        _menu(dialog, rows, width, _cursor_cell(session, boxes) if session.focus == "source" else None)
    else:
        _text_box(dialog, rows, width, inner, _cursor_cell(session, boxes) if dialog.beside_cursor else None)


def _cursor_cell(session: Session, boxes: dict[Pane, Box]) -> _Cell | None:
    """Where a box about the name under the cursor goes: near the pane's left edge, on the cursor's row."""
    box = boxes.get("source")
    return _Cell(box.x + session.source.gutter_width - 1, box.y + 1 + session.source.cursor_row) if box else None


def _rows_beside(cursor: _Cell, wanted: int, height: int) -> range:
    """As many rows as are wanted and can be had, below or above the cursor's, which is never covered."""
    below = height - cursor.y - 1
    if below >= min(wanted, cursor.y):
        return range(cursor.y + 1, cursor.y + 1 + min(wanted, below))
    return range(max(cursor.y - wanted, 0), cursor.y)


def _centred_rows(wanted: int, height: int) -> range:
    top = max(height - wanted, 0) // 2
    return range(top, top + min(wanted, height))


def _above_status_line(prompt: Prompt, rows: list[Line], width: int) -> None:
    """The prompt's hints and all but its last row, which the status line holds."""
    lines = [*prompt.draw_above(width), *prompt.draw_rows(width)[:-1]]
    if lines:
        lines = [fit([], width, ("─", "border")), *(fit(line, width) for line in lines)][-len(rows) :]
        rows[-len(lines) :] = lines


def _menu(menu: Menu, rows: list[Line], width: int, cursor: _Cell | None) -> None:
    inner = min(max(len(menu.title) + 4, *(width_of(menu.label(item, width)) for item in menu.items)), width - 2)
    wanted = len(menu.items) + 2
    room = _rows_beside(cursor, wanted, len(rows)) if cursor else _centred_rows(wanted, len(rows))
    x = cursor.x if cursor else (width - inner) // 2
    if cursor and len(room) < wanted:
        # To see every choice matters more than to see the start of the line, so the menu moves to the right.
        room, x = _centred_rows(wanted, len(rows)), width
    lines = menu.draw(inner, max(len(room) - 2, 1), focused=True)
    _paste(rows, _boxed(menu.title, "", lines, inner), min(x, width - inner - 2), room.start, width)


def _picker(picker: Picker, width: int, height: int) -> list[Line]:
    lines = [[(" / ", "key"), *picker.field.draw(width - 3)]]
    choices = picker.choices.draw(width, height - 1, focused=True)
    lines += choices or [[("   " + ("searching…" if picker.searching else picker.empty(picker.field.text)), "note")]]
    return _boxed(picker.label, picker.note, (lines + [[]] * height)[:height], width)


def _text_box(box: TextBox, rows: list[Line], width: int, inner: int, cursor: _Cell | None) -> None:
    content = box.lines(inner - 2)
    if cursor:
        room = _rows_beside(cursor, len(content) + 2, len(rows))
        inner = min(inner, max(len(box.title) + 4, 50, *(width_of(line) + 2 for line in content)))
        x = min(cursor.x, width - inner - 2)
    else:
        room = _centred_rows(len(content) + 2, len(rows))
        x = (width - inner - 2) // 2
    box.height = max(len(room) - 2, 1)
    box.overflows = len(content) > box.height
    box.top = max(0, min(box.top, len(content) - box.height))
    lines = [[(" ", ""), *line] for line in content[box.top : box.top + box.height]]
    title = f"{box.title}: {box.filter}" if box.filter else box.title
    note = f"{box.top + box.height} of {len(content)} lines" if box.overflows else ""
    _paste(rows, _boxed(title, note, lines, inner), x, room.start, width)


def _boxed(title: str, note: str, lines: list[Line], width: int) -> list[Line]:
    top = fit([_RULE, (f" {tail(title, width - 4)} ", "title")], width, _RULE)
    bottom = between([], [(f" {note} " if note else "", "note"), _RULE], width, _RULE)
    body = [[("│", "key"), *fit(line, width), ("│", "key")] for line in lines]
    return [[("╭", "key"), *top, ("╮", "key")], *body, [("╰", "key"), *bottom, ("╯", "key")]]


def _paste(rows: list[Line], box: list[Line], x: int, y: int, width: int) -> None:
    end = x + width_of(box[0])
    for number, line in enumerate(box, y):
        if 0 <= number < len(rows):
            rows[number] = crop(rows[number], 0, x) + line + crop(rows[number], end, width)
