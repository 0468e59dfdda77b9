"""Before Python 3.11.5, `(?:...)*+` can keep part of a failed round. `(?>...)*+` means the same, and is sound."""

import re
from pathlib import Path

import xnav

TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?>)?|\)(?:(?:[*+?]|\{[\d,]*\})\+)?", re.DOTALL)


def unsound_groups(pattern):
    opened, found = [], []
    for token in TOKEN.finditer(pattern):
        if token[0].startswith("("):
            opened.append(token)
        elif token[0].startswith(")") and opened:
            start = opened.pop()
            if token[0] != ")" and start[0] != "(?>":
                found.append(pattern[start.start() : token.end()])
    return found


def test_the_check_finds_only_possessive_groups_that_are_not_atomic():
    assert unsound_groups(r"(?>a[)]\))*+(?:b(c)?)++(?:d)*(?:e){1,2}+") == ["(?:b(c)?)++", "(?:e){1,2}+"]


def test_every_possessive_group_is_atomic():
    sources = sorted(Path(xnav.__file__).parent.rglob("*.py"))
    lines = [line for source in sources for line in source.read_text(encoding="utf-8").splitlines()]
    assert any(")*+" in line for line in lines)
    assert [group for line in lines for group in unsound_groups(line)] == []
