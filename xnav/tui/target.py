"""Where the navigator starts."""

import os
import re

from xnav.model import Location, XnavError
from xnav.workspace.settings import load_settings
from xnav.workspace.text import read_text


def starting_point(root: str, target: str | None) -> Location | str | None:
    """A place or a name. A file that cannot be shown raises XnavError, before the screen is taken over."""
    settings = load_settings(root)
    if not target:
        return None
    path, line, column = (target, 1, 1) if os.path.isfile(os.path.join(root, target)) else split_place(target)
    exists = os.path.isfile(os.path.join(root, path))
    # An extension-less file, such as a built program, gives way to a symbol of its name.
    if not re.search(r"[/.]", path.partition("operator")[0]) and path == target:
        return target
    if not exists:
        raise XnavError(f"{path}: no such file")
    read_text(root, path, settings.encoding)
    return Location(os.path.normpath(path), line, column)


def split_place(text: str) -> tuple[str, int, int]:
    """`FILE`, `FILE:LINE` or `FILE:LINE:COLUMN`, with or without a compiler's trailing colon."""
    match = re.search(r"(?::([0-9]{1,9}))?(?::([0-9]{1,9}))?(?<!:):?$", text)
    return (text[: match.start()], int(match[1] or 1), int(match[2] or 1)) if match else (text, 1, 1)
