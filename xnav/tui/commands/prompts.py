"""The keys of prompts and pickers."""

import math
import time
from collections.abc import Callable

from xnav.model import XnavError
from xnav.tui.background import tree_loading
from xnav.tui.panes.dialogs import InputField, Menu, Picker, Prompt, TextBox
from xnav.tui.state.session import Session


def open_picker(session: Session, picker: Picker) -> None:
    session.dialog = picker
    session.tasks.start("choices", _search(session, picker, final=False))


async def edit(session: Session, change: Callable[[InputField], None]) -> None:
    prompt = session.dialog
    if isinstance(prompt, Prompt):
        before = prompt.field.text
        change(prompt.field)
        if prompt.field.text != before:
            await _changed(session, prompt)


async def move(session: Session, rows: int = 0, pages: int = 0) -> None:
    prompt = session.dialog
    if not isinstance(prompt, Prompt):
        return
    if prompt.list is None:
        return await edit(session, lambda _: prompt.recall(rows + pages))
    # The choices on screen may still be those of an earlier text.
    if not isinstance(prompt, Picker):
        await tree_loading.ready_for_key(session)
    elif session.current_key.was_typed_ahead_of(prompt.first_choice_at):
        await session.tasks.finish("choices")
    prompt.list.move_to(prompt.list.cursor + rows + pages * prompt.list.height)


async def complete(session: Session, direction: int) -> None:
    prompt = session.dialog
    if not (isinstance(prompt, Prompt) and prompt.complete):
        return
    field = prompt.field
    session.tasks.cancel("choices")
    if prompt.completion < 0:
        prompt.completions = await prompt.complete(field.text, field.cursor)
    if prompt.completions:
        prompt.completion = max(prompt.completion + direction, -1) % len(prompt.completions)
        field.set(prompt.completions[prompt.completion], field.text[field.cursor :])
        if len(prompt.completions) == 1:
            await _changed(session, prompt)


async def accept(session: Session) -> None:
    prompt = session.dialog
    if isinstance(prompt, Picker):
        # What the user has seen is what they mean. A key typed ahead means the best there is.
        if not prompt.choices.moved and session.current_key.was_typed_ahead_of(prompt.first_choice_at):
            session.tasks.cancel("choices")
            await _search(session, prompt, final=True)
        close(session)
        if choice := prompt.choice:
            await choice.choose()
        else:
            session.say(prompt.empty(prompt.field.text), "warning")
    elif isinstance(prompt, Prompt):
        close(session)
        await prompt.accept(prompt.field.text)


async def remove_choice(session: Session) -> None:
    await session.tasks.finish("choices")
    picker = session.dialog
    if isinstance(picker, Picker) and picker.choice and picker.choice.remove:
        picker.choice.remove()
        await _search(session, picker, final=False)


async def dismiss(session: Session) -> None:
    dialog = session.dialog
    close(session)
    if isinstance(dialog, Prompt) and dialog.cancel:
        await dialog.cancel(dialog.field.text)


def close(session: Session) -> None:
    session.dialog = None
    session.tasks.cancel("choices")
    session.tasks.cancel("box")


async def _changed(session: Session, prompt: Prompt) -> None:
    prompt.error, prompt.completion = None, -1
    if isinstance(prompt, Picker):
        prompt.choices.moved, prompt.first_choice_at = False, math.inf
        session.tasks.start("choices", _search(session, prompt, final=False))
    elif prompt.complete:
        session.tasks.start("choices", _suggest(session, prompt))
    if prompt.change:
        await prompt.change(prompt.field.text)


async def _search(session: Session, picker: Picker, *, final: bool) -> None:
    text = picker.field.text
    picker.searching = True
    # The typed character shows before the search competes for the interpreter.
    await session.terminal.painted()
    async for choices in picker.search(text, final):
        picker.choices.pattern = picker.letters_to_mark(text)
        picker.choices.set_items([*choices])
        if choices:
            picker.first_choice_at = min(picker.first_choice_at, time.monotonic())
        session.terminal.redraw()
    picker.searching = False
    session.terminal.redraw()


async def _suggest(session: Session, prompt: Prompt) -> None:
    text = prompt.field.text
    found = await prompt.complete(text, prompt.field.cursor) if prompt.complete and text else []
    prompt.completions = [completion for completion in found if completion.strip() != text.strip()]
    session.terminal.redraw()


def keep_in_history(session: Session, prompt: str, text: str) -> None:
    try:
        session.saved.add_to_prompt_history(prompt, text)
    except XnavError as error:
        session.display.report(error)


def search_box(session: Session) -> None:
    """Keep to the lines of the box that hold what is typed."""
    box = session.dialog
    if not isinstance(box, TextBox):
        return

    async def change(text: str) -> None:
        box.filter, box.top = text, 0

    async def return_to_box(text: str) -> None:
        await change(text)
        session.dialog = box

    session.dialog = Prompt("Find", return_to_box, change=change, cancel=lambda _: return_to_box(""), under=box)


async def choose_from_menu(session: Session) -> None:
    if isinstance(menu := session.dialog, Menu):
        close(session)
        await menu.choices[menu.cursor].choose()
