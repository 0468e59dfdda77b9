"""Small generated programs, whose macros must expand as `cc -E` expands them."""

import random
import re
import shutil
import subprocess

import pytest

from xnav.languages.cpp.lexical import tokens
from xnav.model import Location

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler is installed")

CONSTANTS = ["A", "B", "C"]
FUNCTIONS = {"F": ["p"], "G": ["p", "q"], "V": ["p", "..."]}
SWITCHES = ["ON", "OFF"]


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = iter(range(100, 10_000))
        self.files = {}
        self.uses = 0

    def expression(self, parameters=(), depth=0):
        return " ".join(self.term(parameters, depth) for _ in range(self.random.randint(1, 3 - min(depth, 2))))

    def term(self, parameters, depth):
        pick, named = self.random.choice, [each for each in parameters if each != "..."]
        forms = [
            "number",
            "constant",
            "constant",
            *["call"] * (depth < 2),
            *["parameter", "paste", "quote"] * bool(named),
        ]
        match pick(forms + ["rest"] * ("..." in parameters)):
            case "number":
                return str(next(self.numbers))
            case "constant":
                return pick(CONSTANTS)
            case "parameter":
                return pick(named)
            case "paste":
                return f"x ## y {pick(named)}"
            case "quote":
                return f"#{pick(named)}"
            case "rest":
                return pick(["(__VA_ARGS__)", "(0 __VA_OPT__(, __VA_ARGS__))"])
        return self.call(parameters, depth)

    def call(self, parameters=(), depth=0):
        name = self.random.choice(list(FUNCTIONS))
        count = self.random.randint(1, 3) if name == "V" else len(FUNCTIONS[name])
        return f"{name}({', '.join(self.expression(parameters, depth + 1) for _ in range(count))})"

    def definition(self, name):
        parameters = FUNCTIONS.get(name, ())
        return f"#define {name}{f'({chr(44).join(parameters)})' * bool(parameters)} {self.expression(parameters)}"

    def directives(self, depth=0):
        pick = self.random.choice
        name = pick([*CONSTANTS, *FUNCTIONS])
        match pick(["replace", "replace", "default", "undefine", "arms", "push", *["include"] * (depth < 2)]):
            case "replace":
                return [f"#undef {name}", self.definition(name)]
            case "default":
                return [f"#ifndef {name}", self.definition(name), "#endif"]
            case "undefine":
                return [f"#undef {pick(CONSTANTS)}"]
            case "arms":
                test = pick(["#ifdef {}", "#if !defined({})", "#if {} + 1 == 2"]).format(pick(SWITCHES))
                return [f"#undef {name}", test, self.definition(name), "#else", self.definition(name), "#endif"]
            case "push":
                inside = [f"#undef {name}", self.definition(name), *self.use() * (not depth)]
                return [f'#pragma push_macro("{name}")', *inside, f'#pragma pop_macro("{name}")']
        header = f"header{next(self.numbers)}.h"
        self.files[header] = [line for _ in range(self.random.randint(1, 3)) for line in self.directives(depth + 1)]
        return [f'#include "{header}"']

    def use(self):
        self.uses += 1
        return [f"int use{self.uses} =", self.random.choice([*CONSTANTS, self.call()]), ";"]

    def written(self):
        lines = ["#define ON 1", "#undef OFF", *map(self.definition, [*CONSTANTS, *FUNCTIONS])]
        for _ in range(8):
            lines += self.directives() + self.use()
        return {path: "\n".join(each) + "\n" for path, each in {**self.files, "main.c": lines}.items()}


def spellings(text):
    return [spelling for spelling, *_ in tokens(text.encode())]


@pytest.mark.parametrize("seed", range(40))
def test_each_use_expands_as_the_compiler_expands_it(seed, open_tree):
    files = Program(seed).written()
    navigator = open_tree(files)
    output = subprocess.run(
        ["cc", "-E", "-P", "main.c"], cwd=navigator.root, capture_output=True, text=True, check=True
    )
    wanted = dict(re.findall(r"int (use\d+) =([^;]*);", output.stdout))
    lines = files["main.c"].split("\n")
    found = {
        name[1]: navigator.expansion(Location("main.c", number + 1, 1)) or lines[number]
        for number, line in enumerate(lines, 1)
        if (name := re.fullmatch(r"int (use\d+) =", line))
    }
    assert {name: spellings(text) for name, text in found.items()} == {
        name: spellings(text) for name, text in wanted.items()
    }
