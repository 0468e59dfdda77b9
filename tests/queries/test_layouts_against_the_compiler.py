"""Generated structs and classes, whose numbers must be those of a program that `cc` or `c++` compiles."""

import random
import shutil
import subprocess

import pytest

SCALARS = {
    "char": 8, "unsigned char": 8, "short": 16, "unsigned": 32, "int": 32, "long long": 64, "uint16_t": 16,
    "uint64_t": 64, "enum small": 0, "enum wide": 0, "enum tight": 0, "long": 0, "float": 0, "double": 0,
    "long double": 0, "void *": 0, "size_t": 0, "callback": 0, "loose": 0, "struct timespec": 0,
}  # fmt: skip
"""Each with the most bits that a bit-field of it may have."""
HEAD = """
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#define TWICE(n) (2 * (n))
#define PACKED __attribute__((packed))
#define LEVEL 2
enum small { ONE = 1, TWO, THREE };
enum wide { FAR = 0x100000000 };
enum PACKED tight { NEAR = 300 };
typedef int (*callback)(int);
typedef long long loose __attribute__((aligned(2)));
"""
REPORT = """
#define TYPE(T) printf(#T " %zu %zu\\n", sizeof(T), (size_t) __alignof__(T));
#define FIELD(T, f) printf(#T "." #f " %zu %zu\\n", 8 * offsetof(T, f), 8 * sizeof(((T *) 0)->f));
#define BITS(T, f) { static __attribute__((aligned(64))) unsigned char b[sizeof(T)]; int first = -1, count = 0; \\
    ((T *) b)->f = -1; \\
    for (int i = 0; i < 8 * (int) sizeof b; i++) if (b[i / 8] >> i % 8 & 1) { count++; if (first < 0) first = i; } \\
    printf(#T "." #f " %d %d\\n", first, count); }
"""


class Program:
    def __init__(self, seed, is_cpp):
        self.random, self.is_cpp = random.Random(seed), is_cpp
        self.types, self.bases, self.checks, self.count = [], [], [], 0
        self.text = HEAD + "".join(self.definition(f"T{number}") for number in range(16))

    def maybe(self, chance, text):
        return text if self.random.random() < chance else ""

    def aligned(self, chance):
        return self.maybe(chance, f" __attribute__((aligned({self.random.choice([1, 2, 4, 8, 16, 32])})))")

    def definition(self, name):
        pick, keyword = self.random.choice, self.maybe(0.15, "union") or "struct"
        self.checks.append(f"TYPE({name})")
        bases, extra, count = [], "", self.random.randint(1, 6)
        if self.is_cpp and keyword == "struct":
            bases = self.random.sample(self.bases, min(pick([0, 0, 1, 1, 2]), len(self.bases)))
            methods = ["virtual void run() {}", f"{name}() {{}}", f"~{name}() {{}}", "static int all;", "private:"]
            methods += ["int size() const { return 1; }", f"void operator=(const {name} &) {{}}"]
            extra, count = self.maybe(0.6, pick(methods)), 0 if self.maybe(0.15, "empty") else count
        body = self.members(name, count, 0)
        attributes = self.maybe(0.2, " PACKED") + self.aligned(0.1)
        before, after = pick([(attributes, ""), ("", attributes)])
        head = f"{keyword}{before} {name}{' : ' * bool(bases)}{', '.join(bases)}"
        text = f"typedef {head} {{\n{extra}\n{body}}}{after} {name};\n"
        self.bases += [name] * (keyword == "struct")
        self.types += [name] * (not self.is_cpp or not (bases or extra))
        packing = self.maybe(0.2, pick("1248"))
        return f"#pragma pack(push, {packing})\n{text}#pragma pack(pop)\n" if packing else text

    def members(self, holder, count, depth):
        return "".join(self.member(holder, depth) for _ in range(count))

    def member(self, holder, depth):
        pick, self.count = self.random.choice, self.count + 1
        name, scalar, form = f"f{self.count}", pick(list(SCALARS)), self.random.random()
        if form < 0.08 and depth < 2:
            return f"{pick(['struct', 'union'])} {{\n{self.members(holder, pick([1, 2, 3]), depth + 1)}}};\n"
        if form < 0.14:
            return f"#if LEVEL > 2\nchar {name}[9];\n#else\n{self.member(holder, depth)}#endif\n"
        if form < 0.55 and SCALARS[scalar]:
            padding = self.maybe(0.25, f"{pick(['char', 'int', 'long long'])} : {pick([0, 0, 3, 7])};\n")
            self.checks.append(f"BITS({holder}, {name})")
            return (
                f"{padding}{scalar} {name} : {self.random.randint(1, SCALARS[scalar])}{self.maybe(0.1, ' PACKED')};\n"
            )
        self.checks.append(f"FIELD({holder}, {name})")
        bounds = ["3", "TWICE(THREE) - 1", "sizeof(short) + TWO", "(int) sizeof(callback)", "2][3", "LEVEL ? 5 : 1"]
        written = (self.types and self.maybe(0.2, pick(self.types))) or scalar
        attributes = self.maybe(0.08, " PACKED") + self.aligned(0.08)
        return f"{written} {name}{self.maybe(0.3, f'[{pick(bounds)}]')}{attributes};\n"


def numbers_of(navigator, names):
    for name in names:
        whole, *fields = navigator.layout(navigator.find(name)[0])
        yield name, (whole.size, whole.align)
        for each in fields:
            start = None if each.offset is None else 8 * each.offset + (each.bit or 0)
            yield f"{name}.{each.member}", (start, each.bits or (each.size and 8 * each.size))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("compiler", "path", "least_given"), [("cc", "main.c", 1), ("c++", "main.cc", 0.5)])
def test_every_number_is_the_compilers(open_tree, tmp_path, seed, compiler, path, least_given):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    program = Program(seed, is_cpp=compiler == "c++")
    source, binary = f"{program.text}{REPORT}int main(void) {{ {' '.join(program.checks)} }}\n", tmp_path / "report"
    language = ["-xc++", "-fno-access-control"] if program.is_cpp else ["-xc"]
    subprocess.run([compiler, "-w", *language, "-", "-o", binary], input=source, text=True, check=True)
    lines = map(str.split, subprocess.check_output([binary], text=True).splitlines())
    expected = {name: (int(first), int(second)) for name, first, second in lines}

    found = dict(numbers_of(open_tree({path: program.text}), [name for name in expected if "." not in name]))
    pairs = [(name, *each) for name in expected for each in zip(found[name], expected[name], strict=True)]
    assert [(name, given, right) for name, given, right in pairs if given not in (None, right)] == []
    assert sum(given is not None for _, given, _ in pairs) >= least_given * len(pairs)
