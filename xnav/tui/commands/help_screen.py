"""The help and the command palette, both made from the table of actions."""

from collections.abc import AsyncIterator
from functools import partial

from xnav import fuzzy
from xnav.tui.commands import prompts
from xnav.tui.keymap import perform
from xnav.tui.panes.dialogs import Choice, Picker, TextBox
from xnav.tui.panes.spans import Line
from xnav.tui.state.session import Session
from xnav.workspace.userdata_settings import settings_file

LOOKS = (
    ("reference", "a reference or declaration", "goes to its definition"),
    ("definition", "a definition", "lists its uses and relatives"),
    ("ambiguous", "has several possible definitions", "lists them, best first"),
    ("unreferenced", "a definition that nothing uses", "says so"),
)


def show_help(session: Session) -> None:
    keymap = session.keymap

    def content(width: int) -> list[Line]:
        lines: list[Line] = [[("How names look", "heading")]]
        for look, meaning, effect in LOOKS:
            enter = f"{keymap.key('follow')} {effect}" * (width > 84)
            lines.append([(look, look), (" " * (20 - len(look)) + f"{meaning:<34}", ""), (enter, "note")])
        lines.append([("occurrence", "occurrence"), (f"{'':<10}the same symbol as the one under the cursor", "")])
        lines.append([(f"{'?':<20}", "warning"), ("a possible row: same name, but xnav cannot tell", "")])
        for heading, actions in keymap.table.items():
            lines += [[], [(heading, "heading")]]
            for action in actions:
                keys = " ".join(keymap.keys(action.name))
                line = [(f"{keys:<19} ", "key"), (f"{action.description:<56} ", "")]
                lines.append([*line, (action.name, "note")] if width > 94 else [line[0], (action.description, "")])
        return [*lines, [], [("Keys and theme are set in ", "note"), (settings_file(), "")]]

    session.dialog = TextBox("Help", content)


def palette(session: Session) -> None:
    keymap, context = session.keymap, session.context
    actions = {action.description: action for action in keymap.actions.values() if context in action.contexts.split()}

    async def search(text: str, _: bool) -> AsyncIterator[list[Choice]]:
        words = text.lower().split()
        literal = [name for name, action in actions.items() if all(w in f"{action.name} {name.lower()}" for w in words)]
        names = dict.fromkeys(literal + fuzzy.rank(text, actions, len(actions)))
        yield [
            Choice(
                name, name, partial(perform, actions[name], session), detail=" ".join(keymap.keys(actions[name].name))
            )
            for name in names
        ]

    prompts.open_picker(session, Picker("Command", search, lambda _: "No command here fits."))
