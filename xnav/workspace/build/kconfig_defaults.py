"""Working out the configuration that `make defconfig` would give, as a guess for a tree that has none.

This follows defaults, dependencies, selections and choices. It runs no compiler, so each test of one is taken to pass.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from xnav.workspace.build.kconfig import PREFIX

_NO, _MODULE, _YES = range(3)
_LEVELS = {"n": _NO, "m": _MODULE, "y": _YES}
_COMPARISONS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


@dataclass
class _Entry:
    """One `config`, `choice` or `menu`. An option may have several entries."""

    name: str
    dependencies: list[str]
    choice: "_Entry | None" = None
    type: str = ""
    prompt_condition: str | None = None
    defaults: list[tuple[str, str]] = field(default_factory=list)
    selections: list[tuple[str, str]] = field(default_factory=list)
    implications: list[tuple[str, str]] = field(default_factory=list)
    members: list["_Entry"] = field(default_factory=list)


def default_values(read: Callable[[str], str], architecture: str, chosen: dict[str, str]) -> dict[str, str]:
    """The options that are set, given those that a defconfig has `chosen`. `read` gives a Kconfig file's text."""
    solver = _Solver(_read_entries(read, architecture), chosen)
    values = {PREFIX + name: solver.value(name) for name in solver.entries}
    return {name: value for name, value in values.items() if value not in ("n", "")}


def _read_entries(read: Callable[[str], str], architecture: str) -> list[_Entry]:
    entries: list[_Entry] = []
    blocks = [_Entry("", [])]
    entry = blocks[0]
    for keyword, rest in _statements(read, architecture):
        if keyword in ("config", "menuconfig", "choice", "menu", "if", "comment"):
            around = blocks[-1]
            entry = _Entry(rest, list(around.dependencies), around.choice)
            if keyword == "if":
                entry.dependencies.append(rest)
            if keyword == "choice":
                entry.choice = entry
            if keyword in ("choice", "menu", "if"):
                blocks.append(entry)
            elif keyword != "comment":
                entries.append(entry)
                if entry.choice:
                    entry.choice.members.append(entry)
        elif keyword in ("endchoice", "endmenu", "endif"):
            del blocks[max(1, len(blocks) - 1) :]
        else:
            _add_attribute(entry, keyword, rest)
    return entries


def _add_attribute(entry: _Entry, keyword: str, rest: str) -> None:
    has_prompt = rest.startswith('"') and " if " in rest
    plain = re.sub(r'^"(?:[^"\\]|\\.)*"', lambda text: text[0].replace(" if ", " "), rest) if has_prompt else rest
    value, _, condition = plain.partition(" if ")
    condition = condition or "y"
    if keyword == "depends":
        entry.dependencies.append(rest.removeprefix("on"))
    elif keyword in ("select", "imply"):
        (entry.selections if keyword == "select" else entry.implications).append((value.strip(), condition))
    elif keyword in ("default", "def_bool", "def_tristate"):
        entry.defaults.append((value.strip(), condition))
        entry.type = keyword.removeprefix("def_") if keyword != "default" else entry.type
    elif keyword in ("bool", "tristate", "int", "hex", "string", "prompt"):
        entry.type = keyword if keyword != "prompt" else entry.type
        if value:
            entry.prompt_condition = condition


def _statements(read: Callable[[str], str], architecture: str) -> Iterator[tuple[str, str]]:
    """The first word and the rest of each line, with each `source` followed and help texts left out."""
    seen = {"Kconfig"}
    files = [iter(_lines(read("Kconfig")))]
    while files:
        for line in files[-1]:
            keyword, _, rest = _without_macros(line, architecture).partition(" ")
            if keyword != "source":
                yield keyword, rest.strip()
            elif (path := rest.strip(' "')) not in seen:
                seen.add(path)
                files.append(iter(_lines(read(path))))
                break
        else:
            files.pop()


@lru_cache(maxsize=2048)
def _lines(text: str) -> list[str]:
    """Kept, since all architectures share most of their files."""
    found = []
    # A help text ends at the first line that is indented less than its own first line.
    is_in_help, help_indent = False, 0
    for line in text.replace("\\\n", " ").expandtabs().split("\n"):
        words = line.lstrip()
        if not words:
            continue
        indent = len(line) - len(words)
        if is_in_help:
            help_indent = help_indent or indent
            if indent >= max(help_indent, 1):
                continue
        is_in_help, help_indent = words.rstrip() in ("help", "---help---"), 0
        if not is_in_help and not words.startswith("#"):
            found.append(words if '"' in words else words.partition("#")[0])
    return found


def _without_macros(line: str, architecture: str) -> str:
    if "$" not in line:
        return line
    line = re.sub(r"\$\(?(?:SRC)?ARCH\b\)?", architecture, line)
    while (start := line.rfind("$(")) >= 0:
        depth = 0
        for end in range(start + 1, len(line)):
            depth += (line[end] == "(") - (line[end] == ")")
            if not depth:
                break
        line = f"{line[:start]}y{line[end + 1 :]}"
    return line


class _Solver:
    def __init__(self, entries: list[_Entry], chosen: dict[str, str]) -> None:
        self.entries: dict[str, list[_Entry]] = {}
        self._selectors: dict[str, list[tuple[_Entry, str]]] = {}
        self._impliers: dict[str, list[tuple[_Entry, str]]] = {}
        for entry in entries:
            self.entries.setdefault(entry.name, []).append(entry)
            for name, condition in entry.selections:
                self._selectors.setdefault(name, []).append((entry, condition))
            for name, condition in entry.implications:
                self._impliers.setdefault(name, []).append((entry, condition))
        self._chosen = chosen
        self._values: dict[str, str] = {}
        self._levels: dict[str, int] = {}

    def value(self, name: str) -> str:
        if name not in self.entries:
            return name.strip('"')
        if name not in self._values:
            self._values[name] = "n"  # Kconfig forbids a circle of dependencies; this ends one all the same.
            self._values[name] = self._work_out(name)
        return self._values[name]

    def _work_out(self, name: str) -> str:
        entries = self.entries[name]
        kind = next((entry.type for entry in entries if entry.type), "bool")
        usable = [entry for entry in entries if self._dependency_level(entry)]
        chosen = self._chosen.get(PREFIX + name) if any(map(self._is_asked, usable)) else None
        defaults = ((entry, *default) for entry in usable for default in entry.defaults)
        default = next((each for each in defaults if self._level(each[2])), None)
        if kind not in ("bool", "tristate"):
            value = chosen or (self.value(default[1]) if default else "")
            return f'"{value.strip(chr(34))}"' if kind == "string" and value else value

        if choice := next((entry.choice for entry in usable if entry.choice), None):
            return "y" if self._choose(choice) == name else "n"
        level = _NO
        if chosen is not None:
            level = min(_LEVELS.get(chosen, _NO), max(map(self._dependency_level, usable)))
        elif default:
            level = min(self._dependency_level(default[0]), self._level(default[1]), self._level(default[2]))
        if chosen is None and usable and name in self._impliers:
            # Unlike a selection, this yields to the user's choice and to the option's own dependencies.
            level = min(self._raised(level, self._impliers[name]), max(map(self._dependency_level, usable)))
        level = self._raised(level, self._selectors.get(name, []))
        return "y" if level and kind == "bool" else "nmy"[level]

    def _raised(self, level: int, raisers: list[tuple[_Entry, str]]) -> int:
        for entry, condition in raisers:
            if level < _YES and (raising := self._level(entry.name)) and self._dependency_level(entry):
                level = max(level, min(raising, self._level(condition)))
        return level

    def _choose(self, choice: _Entry) -> str:
        offered = [entry.name for entry in choice.members if self._dependency_level(entry) and self._is_asked(entry)]
        picked = [name for name in offered if self._chosen.get(PREFIX + name) == "y"]
        defaults = [name for name, condition in choice.defaults if name in offered and self._level(condition)]
        return next(iter(picked + defaults + offered), "")

    def _is_asked(self, entry: _Entry) -> bool:
        return entry.prompt_condition is not None and self._level(entry.prompt_condition) > _NO

    def _dependency_level(self, entry: _Entry) -> int:
        level = _YES
        for expression in entry.dependencies:
            level = level and min(level, self._level(expression))
        return level

    def _level(self, expression: str) -> int:
        if expression not in self._levels:
            tokens = re.findall(r'"[^"]*"|[\w-]+|&&|\|\||[!<>]?=|\S', expression)
            self._levels[expression] = self._either(["", *reversed(tokens)])
        return self._levels[expression]

    def _either(self, pending: list[str]) -> int:
        level = self._both(pending)
        while _take(pending, "||"):
            level = max(level, self._both(pending))
        return level

    def _both(self, pending: list[str]) -> int:
        level = self._operand(pending)
        while _take(pending, "&&"):
            level = min(level, self._operand(pending))
        return level

    def _operand(self, pending: list[str]) -> int:
        if _take(pending, "!"):
            return _YES - self._operand(pending)
        if _take(pending, "("):
            level = self._either(pending)
            _take(pending, ")")
            return level
        left = self.value(pending.pop()) if pending[-1] else "n"
        if pending[-1] not in _COMPARISONS or len(pending) < 3:
            return _LEVELS.get(left, _NO)
        outcomes = _COMPARISONS[pending.pop()]
        return _YES if _compare(left.strip('"'), self.value(pending.pop()).strip('"')) in outcomes else _NO


def _take(pending: list[str], token: str) -> bool:
    return pending[-1] == token and bool(pending.pop())


def _compare(left: str, right: str) -> int:
    try:
        difference = int(left, 0) - int(right, 0)
    except ValueError:
        return (left > right) - (left < right)
    return (difference > 0) - (difference < 0)
