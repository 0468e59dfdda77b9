"""Time and memory on extreme shapes of source, at a usual size and at ten times that.

python -m benchmarks.limits [SHAPE...]
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from xnav.queries.front_end import FrontEndNavigator as Navigator

HEAD = "struct S { int v; S *n; S &f(); }; int x; int g(int);\n"
SIZES = (500, 5_000)
SHAPES = {
    "expression": lambda n: "int f() { return " + "+".join(["x"] * n * 20) + "; }",
    "else-if": lambda n: "int f() {" + " else ".join(f"if (x == {i}) {{ g(x); }}\n" for i in range(n)) + "}",
    "one-line-table": lambda n: "int t[] = {" + ",".join(["x", "12345"] * n * 25) + "};",
    "rows": lambda n: "S t[] = {" + ",\n".join(["{x, 0}"] * n * 5) + "};",
    "call-chain": lambda n: "int f(S s) { return s" + ".f()" * n + ".v + x; }",
    "brackets": lambda n: "int f() { return " + "(" * n + "x" + ")" * n + "; }",
    "blocks": lambda n: "int f() {" + "{" * n + "x;" + "}" * n + "}",
    "locals": lambda n: "int f() {" + "{ int i = x; g(i); }\n" * n * 2 + "}",
    "enum": lambda n: "enum E {" + ",\n".join(f"e{i} = x" for i in range(n * 4)) + "};",
    "functions": lambda n: "".join(f"int f{i}() {{ return x; }}\n" for i in range(n * 4)),
    "conditions": lambda n: "".join(f"#if A{i}\nint y{i} = x;\n#endif\n" for i in range(n * 2)),
    "macros": lambda n: "#define M(a) (a) = 1\nvoid f() {" + "M(x);\n" * n * 2 + "}",
    "overloads": lambda n: "".join(
        f"struct T{i} {{}}; int x(T{i}); int h{i}() {{ return x(T{i}()); }}\n" for i in range(n // 10)
    ),
    "redefined-macro": lambda n: "".join(f"#define M {i}\nint y{i} = M + x;\n#undef M\n" for i in range(n * 2)),
    "errors": lambda n: "int f() {" + "x = = ) (;\n" * n + "}",
}
IGNORE_FILES = {
    "ignore-names": lambda n: "".join(f"/made{i}.c\n" for i in range(n * 10)),
    "ignore-stars": lambda n: "".join(f"{'!' * (i % 2)}*a*a*a*a*a*a*b{i}\n" for i in range(n // 3)),
}
"""Each is the `.gitignore` of a tree that also has this many empty files with long names:"""
IGNORABLE_FILES = 200


def main() -> None:
    print(f"{'shape':16}" + "".join(f"{f'size {size}':>22}" for size in SIZES) + "  time ratio")
    for shape in sys.argv[1:] or [*SHAPES, *IGNORE_FILES]:
        with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
            small, large = (pool.apply(measure, (shape, size)) for size in SIZES)
        cells = "".join(f"{seconds:12.2f} s{megabytes:5} MB" for seconds, megabytes in (small, large))
        print(f"{shape:16}{cells}{large[0] / small[0]:12.1f}")


def measure(shape: str, size: int) -> tuple[float, int]:
    """Index one file, then list references, draw its first screen and outline it."""
    with tempfile.TemporaryDirectory() as tree, tempfile.TemporaryDirectory() as cache:
        os.environ["XNAV_CACHE"] = cache
        Path(tree, "main.cpp").write_text(HEAD + (SHAPES[shape](size) if shape in SHAPES else ""))
        if shape in IGNORE_FILES:
            Path(tree, ".gitignore").write_text(IGNORE_FILES[shape](size))
            for number in range(IGNORABLE_FILES):
                Path(tree, f"{'a' * 100}{number}.c").touch()
        start = time.process_time()
        navigator = Navigator(tree, jobs=1)
        navigator.refresh()
        for symbol in navigator.find("x") + navigator.find("v"):
            list(navigator.references(symbol))
        navigator.names("main.cpp", 1, 40)
        navigator.outline("main.cpp")
        navigator.close()
        return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


if __name__ == "__main__":
    main()
