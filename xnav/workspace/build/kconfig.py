"""Reading a Kconfig `.config`."""

import re
from typing import NamedTuple

from xnav.model import XnavError

PREFIX = "CONFIG_"


class Configuration(NamedTuple):
    values: dict[str, str]
    """For each option that is mentioned, by its whole name: `y`, `m`, `n`, a number or a quoted string."""
    architecture: str = ""
    """As the file names it, which need not be the name of its folder."""

    def macro_text(self, name: str) -> str | None:
        """What follows `#define NAME` in the header that Kconfig would make."""
        if name not in self.values and self.values.get(name.removesuffix("_MODULE")) == "m":
            return " 1"
        value = self.values.get(name, "n")
        if value in ("n", "m"):
            return None
        return " 1" if value == "y" else f" {value}"

    def mentions(self, name: str) -> bool:
        return name in self.values or name.removesuffix("_MODULE") in self.values


def read_configuration(text: str) -> Configuration:
    """Raises `XnavError` with the cause alone."""
    values = {}
    for name, value, unset in re.findall(r"(?m)^[ \t]*+(?:(\w++)=(.*+)|# (\w++) is not set)", text):
        values[name or unset] = value.strip() or "n"
    if not any(name.startswith(PREFIX) for name in values):
        raise XnavError("neither a list of compile commands nor a Kconfig configuration")
    title = re.search(r"(?m)^# \w+/(\w+) \S+ .*Configuration", text[:1000])
    named = values.get("CONFIG_SYS_ARCH") or values.get("CONFIG_ARCH", "")
    return Configuration(values, title[1] if title else named.strip('"'))
