"""The boxes that dialogs draw over the panes."""

import textwrap

from xnav.tui.panes.dialogs import Picker, Prompt, Question, TextBox
from xnav.tui.panes.spans import Line, between, crop, fit, shown, tail, width_of
from xnav.tui.state.layout import Box, Pane
from xnav.tui.state.session import Session

WIDEST = 100
_RULE = ("─", "key")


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
        lines = dialog.draw_above(width)
        if lines:
            lines = [fit([], width, ("─", "border")), *(fit(line, width) for line in lines)][-height:]
            rows[height - len(lines) : height] = lines
    elif isinstance(dialog, Question):
        lines = [[(f" {line}", "")] for line in ("", *textwrap.wrap(shown(dialog.text), inner - 2), "")][: height - 2]
        _paste(rows, _boxed("xnav", "", lines, inner), x, (height - len(lines) - 2) // 2, width)
    else:
        _text_box(session, dialog, rows, width, inner, boxes.get("source") if dialog.beside_cursor else None)


def _picker(picker: Picker, width: int, height: int) -> list[Line]:
    lines = [[(" / ", "key"), *picker.field.draw(width - 3)]]
    choices = picker.choices.draw(width, height - 1, focused=True)
    lines += choices or [[("   " + ("searching…" if picker.searching else picker.empty(picker.field.text)), "note")]]
    return _boxed(picker.label, picker.note, (lines + [[]] * height)[:height], width)


def _text_box(
    session: Session, text_box: TextBox, rows: list[Line], width: int, inner: int, beside: Box | None
) -> None:
    height = len(rows)
    content = text_box.content(inner - 2)
    room, x, y = height, (width - inner - 2) // 2, None
    if beside:
        # Never over the line that it is about.
        cursor = beside.y + session.source.line - session.source.top
        below = height - cursor - 1
        room = below if below >= min(len(content) + 2, cursor) else cursor
        y = cursor + 1 if room == below else cursor - min(len(content) + 2, room)
        inner = min(inner, max(len(text_box.title) + 4, 50, *(width_of(line) + 2 for line in content)))
        x = min(beside.x + 4, width - inner - 2)
    text_box.height = max(min(len(content), room - 2), 1)
    text_box.overflows = len(content) > text_box.height
    text_box.top = max(0, min(text_box.top, len(content) - text_box.height))
    lines = [[(" ", ""), *line] for line in content[text_box.top : text_box.top + text_box.height]]
    note = f"{text_box.top + text_box.height} of {len(content)} lines" if text_box.overflows else ""
    _paste(
        rows, _boxed(text_box.title, note, lines, inner), x, (height - len(lines) - 2) // 2 if y is None else y, width
    )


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
