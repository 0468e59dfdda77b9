"""Which key does what, where: the table of actions with the user's changes."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

_NAMED_KEYS = "space|enter|tab|escape|backspace|delete|insert|up|down|left|right|home|end|pageup|pagedown|f[0-9]{1,2}"
_KEY = f"(?:(?:alt|ctrl|shift)\\+)*(?:{_NAMED_KEYS})|ctrl\\+[a-z\\]]|\\S"
# The kitty keyboard protocol tells these apart, but fingers that have learnt them on other terminals do not.
_SAME_AS = {
    "ctrl+i": "tab",
    "ctrl+m": "enter",
    "ctrl+j": "enter",
    "ctrl+h": "backspace",
    "ctrl+[": "escape",
    "ctrl+left_square_bracket": "escape",
    "ctrl+right_square_bracket": "ctrl+]",
}
_TYPING = ("prompt", "picker")


class Action(NamedTuple):
    name: str
    keys: str
    """Joined by spaces."""
    contexts: str
    """Where it applies, joined by spaces: panes, `graph`, `path`, and kinds of dialog."""
    run: Callable[[Any], Awaitable[None] | None]
    description: str
    footer: str = ""
    """Its word in the footer."""
    footer_contexts: str = ""
    """Where the footer shows it, if not everywhere that it applies."""


Table = Mapping[str, Sequence[Action]]
"""Actions under their headings."""


class Keymap:
    def __init__(self, table: Table, changes: Mapping[str, Sequence[str]]) -> None:
        """A key that the user gives to an action is taken from any other. Raises ValueError for a bad change."""
        self.table = table
        self.actions = {action.name: action for actions in table.values() for action in actions}
        self._bound: dict[tuple[str, str], Action] = {}
        for action in self.actions.values():
            if action.name not in changes:
                self._bind(action, action.keys.split())
        for name, keys in changes.items():
            self._check(name, keys, changes)
            self._bind(self.actions[name], keys)
        self._keys: dict[str, dict[str, None]] = {name: {} for name in self.actions}
        for (_, key), action in self._bound.items():
            self._keys[action.name][key] = None

    def lookup(self, context: str, key: str) -> Action | None:
        return self._bound.get((context, key))

    def keys(self, name: str) -> list[str]:
        return list(self._keys[name])

    def key(self, name: str) -> str:
        """The key to mention in a hint."""
        return next(iter(self.keys(name)), f"[{name}]")

    def footer(self, context: str) -> list[tuple[str, Action]]:
        return [
            (keys[0], action)
            for action in self.actions.values()
            if action.footer and context in (action.footer_contexts or action.contexts).split()
            if (keys := [key for key in self.keys(action.name) if self.lookup(context, key) is action])
        ]

    def _bind(self, action: Action, keys: Sequence[str]) -> None:
        self._bound.update({(context, key): action for context in action.contexts.split() for key in keys})

    def _check(self, name: str, keys: Sequence[str], changes: Mapping[str, Sequence[str]]) -> None:
        if name not in self.actions:
            raise ValueError(f"unknown action 'keys.{name}'; the help (?) lists the actions")
        contexts = self.actions[name].contexts.split()
        for key in keys:
            if key in _SAME_AS:
                raise ValueError(f"'keys.{name}': a terminal sends {key} as {_SAME_AS[key]}")
            if not re.fullmatch(_KEY, key):
                raise ValueError(f'\'keys.{name}\': \'{key}\' is not a key, such as "x", "ctrl+x" or "f5"')
            if len(key) == 1 and any(context in _TYPING for context in contexts):
                raise ValueError(f"'keys.{name}': '{key}' could then not be typed in a prompt")
            for other in filter(None, (self.lookup(context, key) for context in contexts)):
                if other.name != name and other.name in changes:
                    raise ValueError(f"'{key}' is given to both '{other.name}' and '{name}'")


def canonical(key: str) -> str:
    return _SAME_AS.get(key) or re.sub(r"shift\+([a-z])$", lambda match: match[1].upper(), key)


async def perform(action: Action, session: object) -> None:
    if (work := action.run(session)) is not None:
        await work
