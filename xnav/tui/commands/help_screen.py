"""The help, the menu and the command palette, all made from the table of actions."""

import textwrap
from collections.abc import AsyncIterator, Collection
from functools import partial
from itertools import count

from xnav import fuzzy
from xnav.model import CLASS_KINDS, FUNCTION_KINDS, HOLDER_KINDS, Kind
from xnav.tui.commands import prompts, selection
from xnav.tui.keymap import Action, perform
from xnav.tui.panes.dialogs import Choice, Menu, Picker, TextBox
from xnav.tui.panes.spans import Line
from xnav.tui.state.session import Session
from xnav.workspace.userdata_settings import settings_file

KEYS_WIDTH = 17
FIRST_KEYS = (
    "symbol", "open_file", "follow", "references", "back", "search", "peek", "callers", "menu", "next_pane", "palette",
    "quit",
)  # fmt: skip
FILE_MENU = (
    "counterpart",
    "includes",
    "includers",
    "include_path",
    "unused",
    "blame",
    "review",
    "browse",
    "build",
    "wrap",
    "copy_location",
)
MENU_BY_KIND: dict[str, Collection[str]] = {
    "declaration": FUNCTION_KINDS | CLASS_KINDS | {"variable"},
    "type": HOLDER_KINDS | FUNCTION_KINDS | {"typedef", "enumerator"},
    "members": CLASS_KINDS,
    "layout": CLASS_KINDS | {"typedef", "field"},
    "field_at_offset": CLASS_KINDS | {"typedef"},
    "expand": ("macro",),
    "callers": FUNCTION_KINDS | {"macro", "field", "variable"},
    "arguments": ("parameter",),
    "callees": FUNCTION_KINDS | {"macro"},
    "call_path": FUNCTION_KINDS,
    "overrides": ("method", "destructor", "field"),
    "family": CLASS_KINDS | {"method", "field"},
    "derived": CLASS_KINDS,
    "bases": CLASS_KINDS,
}
"""The actions that the menu offers only for some kinds of symbol."""
LOOKS = (
    ("reference", "a reference or declaration", "goes to its definition"),
    ("definition", "a definition", "lists its uses and relatives"),
    ("ambiguous", "has several possible definitions", "lists them, best first"),
    ("unreferenced", "a definition that nothing uses", "says so"),
)


def show_help(session: Session) -> None:
    keymap = session.keymap

    def describe(action: Action, width: int) -> Line:
        keys = " ".join(keymap.keys(action.name)) or f"in {keymap.key('palette')}"
        first, *rest = textwrap.wrap(keys, KEYS_WIDTH, break_long_words=False, break_on_hyphens=False)
        text = action.description + (f" (also {' '.join(rest)})" if rest else "")
        if width <= 94:
            return [(f"{first:<{KEYS_WIDTH}} ", "key"), (text, "")]
        return [(f"{first:<{KEYS_WIDTH}} ", "key"), (f"{text:<58} ", ""), (action.name, "note")]

    def content(width: int) -> list[Line]:
        lines: list[Line] = [[("Start here", "heading")]]
        lines += [describe(keymap.actions[name], width) for name in FIRST_KEYS]
        lines += [[], [("How names look", "heading")]]
        for look, meaning, effect in LOOKS:
            enter = f"{keymap.key('follow')} {effect}" * (width > 84)
            lines.append([(look, look), (" " * (18 - len(look)) + f"{meaning:<34}", ""), (enter, "note")])
        lines.append([("occurrence", "occurrence"), (f"{'':<8}the same symbol as the one under the cursor", "")])
        lines.append([("inactive", "inactive"), (f"{'':<10}an #if arm that the build leaves out", "")])
        lines.append([(f"{'?':<18}", "warning"), ("a possible row: same name, but xnav cannot tell", "")])
        for heading, actions in keymap.table.items():
            lines += [[], [(heading, "heading")], *(describe(action, width) for action in actions)]
        return [*lines, [], [("Keys and theme are set in ", "note"), (settings_file(), "")]]

    session.dialog = TextBox("Help", content)


async def menu(session: Session) -> None:
    """What can be done with the name in focus. An action that has no key gets a digit here."""
    keymap, symbols = session.keymap, await selection.symbols(session)
    if symbols:
        title, names = f"{symbols[0].kind} {symbols[0].qualified}", _menu_for(symbols[0].kind)
    elif (token := session.source.token) and token.kind == "name":
        title, names = session.source.name, ["references", "copy_name"]
    elif token and token.kind == "header":
        title, names = session.source.name, ["references", *FILE_MENU]
    else:
        title, names = selection.document(session).path, list(FILE_MENU)
    digits = map(str, count(1))
    actions = [keymap.actions[name] for name in names if session.context in keymap.actions[name].contexts.split()]
    choices = []
    for action in actions:
        key = next((key for key in keymap.keys(action.name) if not keymap.lookup("menu", key)), None) or next(digits)
        choices.append(Choice(action.name, action.description, partial(perform, action, session), detail=key))
    session.dialog = Menu(title, choices)


def _menu_for(kind: Kind) -> list[str]:
    particular = [name for name, kinds in MENU_BY_KIND.items() if kind in kinds]
    return ["references", "peek", *particular, "rename", "history"]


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
