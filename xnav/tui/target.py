"""Where the navigator starts."""

import os

from xnav.model import Location, XnavError
from xnav.model.columns import location_of
from xnav.model.targets import parse_target
from xnav.workspace.settings import load_settings
from xnav.workspace.text import read_text


def starting_point(root: str, target: str | None) -> Location | str | None:
    """A place or a name. A file that cannot be shown raises XnavError, before the screen is taken over."""

    def is_file(path: str) -> bool:
        return os.path.isfile(os.path.join(root, path))

    settings = load_settings(root)
    if not target:
        return None
    parsed = parse_target(target, is_file)
    if parsed.name:
        return parsed.name
    if not is_file(parsed.path):
        raise XnavError(f"{parsed.path}: no such file")
    text = read_text(root, parsed.path, settings.encoding)
    lines = text.decode("utf-8", "surrogateescape").split("\n") if parsed.message else []
    return location_of(parsed._replace(path=os.path.normpath(parsed.path)), lines)
