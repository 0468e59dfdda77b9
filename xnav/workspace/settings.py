"""A tree's optional `.xnav.toml`. It only says what to read and how: it can name no program and no output."""

import os
from typing import NamedTuple

from xnav.model import BuildOptions, XnavError
from xnav.workspace.text import read_text

SETTINGS_FILE = ".xnav.toml"


class Settings(NamedTuple):
    exclude: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    encoding: str = "utf-8"
    gitignore: bool = True
    build: str = ""
    define: tuple[str, ...] = ()
    undefine: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    prefer: tuple[str, ...] = ()

    def build_options(self) -> BuildOptions:
        return BuildOptions(self.build, self.define, self.undefine, self.include, self.prefer)


def load_settings(root: str) -> Settings:
    if not os.path.lexists(os.path.join(root, SETTINGS_FILE)):
        return Settings()
    import tomllib

    try:
        table = tomllib.loads(read_text(root, SETTINGS_FILE).decode("utf-8", "surrogateescape"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _refusal(f"not valid TOML: {error}") from None
    for key in table:
        if key not in Settings._fields:
            raise _refusal(f"unknown setting {key!r}; the settings are {', '.join(Settings._fields)}")
    gitignore = table.get("gitignore", True)
    if not isinstance(gitignore, bool):
        raise _refusal("gitignore must be true or false")
    build = table.get("build", "")
    if not isinstance(build, str):
        raise _refusal('build must be a path, such as "out/debug", or "none"')
    return Settings(
        exclude=_strings("exclude", table.get("exclude", []), '["build/", "*.pb.h"]'),
        extensions=tuple(map(_extension, _strings("extensions", table.get("extensions", []), '[".cu"]'))),
        encoding=_encoding(table.get("encoding", "utf-8")),
        gitignore=gitignore,
        build=build,
        define=_strings("define", table.get("define", []), '["NDEBUG", "LEVEL=2"]'),
        undefine=_strings("undefine", table.get("undefine", []), '["NDEBUG"]'),
        include=_strings("include", table.get("include", []), '["ports/posix"]'),
        prefer=_strings("prefer", table.get("prefer", []), '["arch/arm64"]'),
    )


def _strings(key: str, value: object, example: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise _refusal(f"{key} must be a list of strings, such as {example}")
    return tuple(value)


def _extension(spelled: str) -> str:
    bare = spelled.removeprefix("*").removeprefix(".").lower()
    if not bare or any(letter in bare for letter in "/*? "):
        raise _refusal(f'{spelled!r} is not an extension, such as ".cu"')
    return "." + bare


def _encoding(label: object) -> str:
    import webencodings

    found = webencodings.lookup(label) if isinstance(label, str) else None
    if found is None or found.name == "replacement":
        raise _refusal(f'unknown encoding {label!r}; use a name such as "utf-8", "latin1" or "shift_jis"')
    return str(found.name)


def _refusal(message: str) -> XnavError:
    return XnavError(f"{SETTINGS_FILE}: {message}")
