"""An answer never depends on what was asked before it, even in programs that are circular or endless."""

import random

import pytest

from tests.marks import check, opened
from xnav.languages.cpp.resolve.memo import DEEPEST
from xnav.model import Location
from xnav.queries.front_end import FrontEndNavigator as Navigator

CLASSES, TEMPLATES, ALIASES, FUNCTIONS = ([f"{prefix}{n}" for n in range(4)] for prefix in ("C", "T", "A", "f"))
MEMBERS = ["value", "next", "get"]


class Program:
    """Declarations that name one another at random, so that many lead back to themselves."""

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def pick(self, *options):
        return self.chance.choice(options)

    def type(self, extra=(), depth=0):
        plain = self.pick(*CLASSES, *ALIASES, *extra, *extra, f"L{self.pick(5, DEEPEST // 2, DEEPEST + 5)}", "int")
        if depth > 1:
            return plain
        inner = self.type(extra, depth + 1)
        instance = f"{self.pick(*TEMPLATES)}<{inner}>"
        result = f"decltype({self.pick(*FUNCTIONS)}({plain}()))"
        return self.pick(plain, plain, instance, instance, f"typename {instance}::type", f"Alias<{inner}>", result)

    def body(self, extra=()):
        lines = [
            f"typedef {self.type(extra)} type;",
            f"{self.type(extra)} value;",
            f"{self.type(extra)} *next;",
            f"auto get() {{ return {self.pick('value', '*next', 'next->get()', 'get()')}; }}",
            f"{self.type(extra)} *operator->();",
            f"using {self.pick(*CLASSES)}::{self.pick(*MEMBERS)};",
            "virtual void run();",
        ]
        bases = f": {self.type(extra)}" if self.chance.random() < 0.6 else ""
        return f"{bases} {{ {' '.join(line for line in lines if self.chance.random() < 0.6)} }};"

    def declarations(self):
        yield from (f"struct {name} {self.body()}" for name in CLASSES)
        yield from (f"typedef {self.type()} {name};" for name in ALIASES)
        yield f"template <class X> using Alias = {self.type(['X'])};"
        for name in TEMPLATES:
            yield f"template <class X> struct {name} {self.body(['X', 'X *'])}"
            yield f"template <class X> struct {name}<{self.pick('X *', 'T0<X>', 'const X')}> {self.body(['X'])}"
        for name in FUNCTIONS:
            yield f"{self.type()} {name}({self.type()});"
            yield f"template <class X> auto {name}(X x) {{ return {self.pick('x', 'x.get()', 'f0(x.value)', 'f1(&x)')}; }}"

    def use(self, number):
        chain = "".join(self.pick(".value", ".next[0]", ".get()", "->value") for _ in range(self.pick(1, 2, 3)))
        return f"void use{number}({self.type()} x) {{ {self.pick('x', f'{self.pick(*FUNCTIONS)}(x)')}{chain}; }}"

    def files(self):
        chain = ["typedef C0 L0;", *(f"typedef L{n} L{n + 1};" for n in range(DEEPEST + 5))]
        spaces = [f"namespace n{n} {{ using namespace n{(n + 1) % 3}; using n{(n + 2) % 3}::C{n}; }}" for n in range(3)]
        header = [*spaces, "using namespace n0;", *self.declarations()]
        uses = ['#include "chain.h"', '#include "all.h"', *map(self.use, range(12))]
        return {"chain.h": "\n".join(chain), "all.h": "\n".join(header), "main.cpp": "\n".join(uses)}


def line_of(navigator, subject):
    return navigator.rows_in(*subject, subject[1])


def symbol_named(navigator, name):
    return [
        (each, navigator.bases(each), navigator.derived(each), navigator.overrides(each), *navigator.references(each))
        for each in navigator.find(name)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_any_order_gives_the_answers_of_a_first_question(make_tree, seed):
    program = Program(seed)
    files = program.files()
    root = str(make_tree(files))
    lines = [(path, n + 1) for path in ("all.h", "main.cpp") for n in range(files[path].count("\n") + 1)]
    questions = [(line_of, line) for line in lines] + [(symbol_named, name) for name in [*CLASSES, *TEMPLATES, "run"]]

    def answers(order):
        navigator = Navigator(root, jobs=1)
        navigator.refresh()
        found = {(ask, subject): ask(navigator, subject) for ask, subject in order}
        navigator.close()
        return found

    expected = answers(questions)
    assert any(row.exact and row.kind == "field" for line in lines for row in expected[line_of, line])
    program.chance.shuffle(questions)
    assert answers(questions) == expected
    for question in questions[:5]:
        assert answers([question]) == {question: expected[question]}


@pytest.mark.parametrize("order", [(20, 70, DEEPEST + 9), (DEEPEST + 9, 70, 20)])
def test_a_long_chain_of_aliases(order):
    chain = "".join(f"typedef L{n} L{n + 1};\n" for n in range(DEEPEST + 9))
    uses = "".join(f"int use{n}(L{n} x) {{\nreturn x.\nsize; }}\n" for n in order)
    with opened(f"{uses}struct Other {{ int size; }};\ntypedef struct Box {{ int size; }} L0;\n{chain}") as tree:
        rows = {n: tree.navigator.row_at(Location("main.cpp", 3 * turn + 3, 1)) for turn, n in enumerate(order)}
    assert {n: row.exact and row.symbol for n, row in rows.items()} == {
        20: "Box::size",
        70: "Box::size",
        DEEPEST + 9: False,
    }


def test_a_template_that_derives_from_itself_costs_no_other_class():
    with opened("""
        struct /*def:node*/Node { virtual void /*decl:reset*/reset(); };
        struct /*def:leaf*/Leaf : Node { void /*decl:own*/reset() override; };
        template <class... T> struct Endless : Endless<Node, T...>, Endless<T *...> {};
        struct Lost : Endless<int> { void reset(); };
        template <int... S> struct /*def:steps*/Steps : Node {};
        template <int N, int... S> struct Count : Count<N - 1, N - 1, S...> {};
        template <int... S> struct Count<0, S...> { using type = Steps<S...>; };
        template <int N> using Counted = typename Count<N>::type;
        struct Three : Counted<3> {};
    """) as tree:
        assert {"leaf", "steps"} <= set(tree.labels(tree.navigator.derived(tree.symbol("node"))))
        assert tree.labels(tree.navigator.overrides(tree.symbol("reset"))) == ["own"]


def test_a_recursive_template_that_ends():
    check("""
        template <int... S> struct Steps { int /*def:a*/count; };
        struct Other { int count; };
        template <int N, int... S> struct Count : Count<N - 1, N - 1, S...> {};
        template <int... S> struct Count<0, S...> { using type = Steps<S...>; };
        int total(Count<3>::type steps) { return steps./*ref:a*/count; }
    """)
