"""What each named style looks like, and how the screen is drawn where there is no Unicode."""

import locale
import os
import sys
from collections.abc import Mapping

from rich.cells import cell_len
from rich.errors import StyleSyntaxError
from rich.style import Style

from xnav.tui.panes.source import PINS

# Attributes alone tell the four looks apart, so every theme starts from these.
_MONO = {
    "text": "",
    "faint": "dim",
    "inactive": "dim",
    "strong": "bold",
    "border": "dim",
    "title": "bold",
    "focus": "bold reverse",
    "selected": "reverse not dim",
    "status": "reverse",
    "key": "bold",
    "error": "bold",
    "warning": "bold",
    "path": "bold",
    "heading": "bold underline",
    "note": "dim",
    "hit": "bold underline",
    "matched": "bold underline",
    "scope": "",
    "function": "",
    "data": "",
    "keyword": "",
    "type": "",
    "number": "",
    "string": "",
    "comment": "dim",
    "directive": "",
    "header": "",
    "name": "",
    "reference": "",
    "definition": "bold",
    "ambiguous": "underline",
    "unreferenced": "bold underline",
    "cursor": "reverse",
    "enclosing": "underline",
    "occurrence": "reverse dim",
    "found": "reverse italic",
    "added": "bold",
    "removed": "bold",
    "modified": "bold",
    "added_line": "",
    "removed_line": "dim",
    "added_word": "bold italic underline",
    "removed_word": "not dim bold italic underline",
    **{f"pin{number}": "reverse italic" for number in range(1, PINS + 1)},
}
# Blue and yellow text are left out: the first is unreadable on many dark terminals, the second on light ones.
_INK = "color(16)"  # Many terminals draw plain black as grey when it is bold.
_ANSI = dict(accent="cyan", keyword="magenta", string="green", number="red", alarm="red", name="cyan", path="green")
_DARK = dict(
    accent="#5fafff", keyword="#d787d7", string="#87d787", number="#ffaf5f", alarm="#ff5f5f", name="#87d7ff",
    path="#87d787",
)  # fmt: skip
_LIGHT = dict(
    accent="#005faf", keyword="#870087", string="#005f00", number="#af5f00", alarm="#d70000", name="#005f87",
    path="#005f00",
)  # fmt: skip
_MARKERS = {
    name: f"{_INK} on {colour}"
    for name, colour in dict(
        occurrence="#ffd787",
        found="#ffff5f",
        pin1="#afffaf",
        pin2="#ffafff",
        pin3="#87ffff",
        pin4="#ffafaf",
        pin5="#afafff",
    ).items()
}


def _coloured(palette: Mapping[str, str], **extra: str) -> dict[str, str]:
    users = {
        "accent": "focus key scope modified",
        "keyword": "keyword type directive heading function warning",
        "string": "string header added",
        "number": "number hit matched",
        "alarm": "error unreferenced removed",
        "name": "reference ambiguous",
        "path": "path data",
    }
    styles = dict(_MONO, occurrence=f"{_INK} on yellow", found=f"{_INK} on bright_yellow")
    for colour, names in users.items():
        styles.update({name: f"{styles[name]} {palette[colour]}" for name in names.split()})
    pins = (
        f"{_INK} on green",
        "bright_white on magenta",
        f"{_INK} on cyan",
        "bright_white on red",
        "bright_white on blue",
    )
    return styles | {f"pin{number}": pin for number, pin in enumerate(pins, 1)} | extra


THEMES = {
    "terminal": _coloured(
        _ANSI,
        selected="reverse not dim default",
        added_line="green",
        removed_line="red",
        added_word=f"{_INK} on green",
        removed_word="bright_white on red",
    ),
    "dark": _coloured(
        _DARK,
        text="#dadada on #1c1c1c",
        selected="not dim on #005f87",
        status="on #3a3a3a",
        enclosing="on #303030",
        added_line="on #12301c",
        removed_line="on #3d1a1c",
        added_word="#ffffff on #1f7038",
        removed_word="#ffffff on #8f2a30",
        **_MARKERS,
    ),
    "light": _coloured(
        _LIGHT,
        text="#262626 on #ffffff",
        selected="not dim on #afd7ff",
        status="on #dadada",
        enclosing="on #e4e4e4",
        added_line="on #d7ffd7",
        removed_line="on #ffd7d7",
        added_word=f"{_INK} on #87d787",
        removed_word=f"{_INK} on #ff8787",
        **_MARKERS,
    ),
    "mono": _MONO,
}


class Theme:
    def __init__(self, name: str, changes: Mapping[str, str]) -> None:
        """Raises ValueError for a name or a style that does not exist."""
        if name not in THEMES:
            raise ValueError(f"unknown theme '{name}'; the themes are {', '.join(THEMES)}")
        for part, description in changes.items():
            if part not in _MONO:
                raise ValueError(f"unknown style 'styles.{part}'")
            try:
                Style.parse(description or "none")
            except StyleSyntaxError as error:
                raise ValueError(f"'styles.{part}': {error}") from error
        self._colour = not os.environ.get("NO_COLOR")
        self._parts = {**THEMES[name if self._colour else "mono"], **changes}
        self._styles: dict[str, Style] = {}

    def style(self, names: str) -> Style:
        if names not in self._styles:
            style = Style.combine(Style.parse(self._parts[name] or "none") for name in ("text", *names.split()))
            self._styles[names] = style if self._colour else style.without_color
        return self._styles[names]


def locale_is_utf8() -> bool:
    # In the C locale Python claims UTF-8, but turns its UTF-8 mode on, and may set LC_CTYPE to one of these.
    coerced = sys.flags.utf8_mode and os.environ.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8")
    if coerced and not os.environ.get("LC_ALL") and "utf" not in os.environ.get("LANG", "").lower():
        return False
    return locale.nl_langinfo(locale.CODESET).upper() == "UTF-8"


_ASCII = dict(zip("─│┬┴╭╮╰╯▸▾…·↺■●", "-|++++++>v~.@#*", strict=True))


def to_ascii(text: str) -> str:
    """The text in ASCII, just as wide."""
    if text.isascii():
        return text
    return "".join(char if char.isascii() else _ASCII.get(char) or "?" * cell_len(char) for char in text)
