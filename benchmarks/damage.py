"""How often one damaged token inside a function costs a declaration outside it.

python -m benchmarks.damage TREE [--edits N] [--seed N] [--heads]
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xnav.languages.cpp.extract import extract
from xnav.languages.cpp.ir.declarations import DEFINITION, FUNCTIONS, MADE
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.lexical import blank_noise
from xnav.languages.surroundings import Surroundings

TOKEN = re.compile(rb"\w+|::|->|\S")
TYPED = [
    *b"""{ } { } ( ) [ ] " ' /* */ // # \\ ; , < > :: = R"( x if else struct class namespace""".split(),
    b"if (x) {",
]


class Function(NamedTuple):
    start: int
    body: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes

    def applied_to(self, data: bytes) -> bytes:
        return data[: self.start] + self.text + data[self.end :]


def functions(facts: Facts, data: bytes) -> Iterator[Function]:
    code, _ = blank_noise(data)
    for decl in facts.of_kind(*FUNCTIONS):
        body = code.find(b"{", decl.offset, decl.end)
        if decl.flags & DEFINITION and not decl.flags & MADE and body >= 0:
            yield Function(decl.start, body, decl.end)


def random_edit(data: bytes, start: int, end: int, rng: random.Random) -> Edit:
    """Delete, insert or replace one token. Brackets and quotes do the harm, so half the edits are at one."""
    code, _ = blank_noise(data[start:end])
    tokens = list(TOKEN.finditer(code))
    brackets = [token for token in tokens if token[0] in b'{}()"']
    token = rng.choice(rng.choice([tokens, brackets or tokens]))
    first, last = start + token.start(), start + token.end()
    typed = rng.choice(TYPED)
    return rng.choice([Edit(first, last, b""), Edit(first, first, typed + b" "), Edit(first, last, typed)])


def declarations_outside(facts: Facts, start: int, end: int) -> list[tuple[str, str, str, bool, int]]:
    """Each one's scope, name, kind, whether it is a definition, and distance from the span."""
    return [
        (scope, name, kind, is_definition, offset - (start if offset < start else end))
        for scope, name, kind, is_definition, offset in facts.catalogue()
        if not start <= offset < end
    ]


def is_contained(facts: Facts, data: bytes, function: Function, edit: Edit, surroundings: Surroundings) -> bool:
    damaged = edit.applied_to(data)
    after = Facts(facts.path, extract(facts.path, damaged, surroundings).packed)
    expected = declarations_outside(facts, function.start, function.end)
    return sorted(expected) == sorted(
        declarations_outside(after, function.start, function.end + len(damaged) - len(data))
    )


class Alone:
    """The surroundings of a file that includes nothing."""

    def may_define(self, name: bytes) -> bool:
        return False

    def macro_texts(self, name: bytes) -> list[bytes]:
        return []

    def fragment(self, spelled: str) -> None:
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--heads", action="store_true", help="damage the functions' heads, and not their bodies")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    targets = []
    for path in sorted(options.tree.rglob("*")):
        if path.suffix in (".c", ".cc", ".cpp", ".h", ".hpp"):
            data = path.read_bytes()
            facts = Facts(path.name, extract(path.name, data, Alone()).packed)
            targets += [(facts, data, function) for function in functions(facts, data)]
    outcomes: Counter[bool] = Counter()
    for facts, data, function in rng.choices(targets, k=options.edits):
        span = (function.start, function.body) if options.heads else (function.body, function.end)
        edit = random_edit(data, *span, rng)
        contained = is_contained(facts, data, function, edit, Alone())
        outcomes[contained] += 1
        if not contained:
            line = data.count(b"\n", 0, edit.start) + 1
            text = edit.applied_to(data).split(b"\n")[line - 1].strip()
            print(f"{facts.path}:{line}: {data[edit.start : edit.end]!r} became {edit.text!r}: {text!r}")
    print(f"{outcomes[False]} of {options.edits} edits lost, renamed or added a declaration outside their function")


if __name__ == "__main__":
    main()
