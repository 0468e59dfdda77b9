"""The user's settings file. xnav only reads it."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import platformdirs

from xnav.model import XnavError
from xnav.workspace.text import clean_text

VERSION = 1


class UserSettings(NamedTuple):
    theme: str = "terminal"
    mouse: bool = True
    ascii: bool | None = None
    """Whether to draw with ASCII alone. None leaves it to the locale."""
    keys: Mapping[str, list[str]] = MappingProxyType({})
    styles: Mapping[str, str] = MappingProxyType({})
    deepen: bool = True
    """Whether the navigator and the language server resolve references ahead, in idle time."""


def settings_file() -> str:
    return os.path.join(platformdirs.user_config_dir("xnav"), "settings.toml")


def load_user_settings() -> UserSettings:
    path = settings_file()
    try:
        with open(path, "rb") as file:
            return _validated(_parsed(file.read()))
    except (FileNotFoundError, NotADirectoryError):
        return UserSettings()
    except OSError as error:
        raise XnavError(f"cannot read {path}: {error.strerror}") from error
    except RecursionError:
        raise XnavError(f"{path}: nested too deeply") from None
    except ValueError as error:
        raise XnavError(f"{path}: {error}") from error


_TYPES = {
    "version": (int, "a number"),
    "theme": (str, "a string"),
    "mouse": (bool, "true or false"),
    "ascii": (bool, "true or false"),
    "deepen": (bool, "true or false"),
    "keys": (dict, "a table"),
    "styles": (dict, "a table"),
}


def _parsed(data: bytes) -> dict[str, Any]:
    import tomllib  # Most users have no settings file, and need not wait for this.

    return tomllib.loads(clean_text(data).decode())


def _validated(table: dict[str, Any]) -> UserSettings:
    version = table.get("version", VERSION)
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"version {version} needs a newer xnav")
    for name, value in table.items():
        if name not in _TYPES:
            raise ValueError(f"unknown setting '{name}'; the settings are {', '.join(_TYPES)}")
        wanted, description = _TYPES[name]
        if not isinstance(value, wanted):
            raise ValueError(f"'{name}' must be {description}")
    keys = {action: value if isinstance(value, list) else [value] for action, value in table.get("keys", {}).items()}
    for action, names in keys.items():
        if not all(isinstance(name, str) for name in names):
            raise ValueError(f"'keys.{action}' must be a key in quotes, or a list of them")
    for name, style in table.get("styles", {}).items():
        if not isinstance(style, str):
            raise ValueError(f"'styles.{name}' must be a string")
    table.pop("version", None)
    return UserSettings(**{**table, "keys": keys})
