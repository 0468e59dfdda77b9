"""From a line that a program printed to its string literal."""

import pytest

from tests.queries.test_trace import places, rows_of
from xnav.queries.traces import messages, walk

SHELF = {
    "shelf.c": """\
void lock(void) {
    complain("cannot lock shelf '%s'", name);
    complain(_("cannot lock shelf '%s': " /* why */
               "held by %d but expected %d"), name, held, wanted);
    printf("%s: %s\\n", a, b); puts("shelf"); // "a comment is never printed"
    printf("cannot restock %s: %s", what, why);
    printf("the supplier has gone away");
    printf("phase 1 of the count is over");
    printf("phase 2 of the count is over");
    printf("%d boxes fell", n);
}
"""
}


@pytest.mark.parametrize(
    ("code", "line"),
    [
        (r'printf("tank %-8s is %5.1f%% full\n", a, b);', "tank left     is  12.5% full"),
        (r'printf("read %08" PRIx64 " bytes of %" PRIu64, a, b);', "read 0000beef bytes of 12"),
        (r'printk(KERN_ERR DRIVER ": valve %pOF is stuck\n", a);', "[   12.345678] weir: valve /soc/a is stuck"),
        (r'print("pump {name} stalled at {:>{}} rpm");', "[2026-03-04 10:15:43.120] [warn] pump p stalled at 9 rpm"),
        (r'tr("cannot open %1 for %2");', "cannot open a.txt for writing"),
        (r'cerr << "lost " << f(a, g("x")) << " of " << b[1] << " litres" << endl << "bye";', "lost 1 of 2 litres"),
        (r'throw E("no " + name + " in this tank");', "what(): no eel in this tank"),
        (r'return StrCat("no ", name, " in this tank");', "no eel in this tank"),
        (r'puts("usage: pump\n\tdrains the \"main\" tank\n");', '    drains the "main" tank'),
        (r'puts("\033[31mvalve is stuck\033[0m");', "\x1b[31mvalve is stuck\x1b[0m"),
        (r'puts(R"x(a "raw" \n complaint)x");', r'a "raw" \n complaint'),
        (r'wprintf(L"the tank " L"is empty");', "the tank is empty"),
        (r'#define DRY(n) die("pump " #n " ran dry")', "pump 3 ran dry"),
        (r'puts("la pompe est arrêtée");', "la pompe est arrêtée"),
        (r'printf("pump stopped at %s with code %d");', "pump stopped at 10:15:42 with code 3"),
        (r'printf("cannot connect to %s:%d");', "cannot connect to example.org:8080"),
    ],
)
def test_each_way_to_write_a_message(open_tree, code, line):
    assert places(open_tree(SHELF | {"a.cpp": f"void f() {{\n{code}\n}}\n"}), line) == ["a.cpp:2"]


def test_the_literal_that_explains_most_wins(open_tree):
    said = "error: cannot lock shelf 'top': held by 7 but expected 9"
    [row] = rows_of(open_tree(SHELF), f"Mar 04 10:15:42 bench stored[81]: {said}\n")
    assert (row.line, row.column, row.exact, row.scope, row.message) == (3, 16, True, "lock", said)


def test_a_part_of_a_line_is_only_possible(open_tree):
    navigator = open_tree(SHELF)
    assert places(navigator, "cannot lock shelf 'top': Permission denied") == ["shelf.c:2?"]
    assert places(navigator, "cannot restock tea: the supplier has gone away") == ["shelf.c:7", "shelf.c:6?"]


@pytest.mark.parametrize(
    "log",
    [
        "shelf: top",
        "a comment is never printed",
        "no boxes fell",
        "they say that 3 boxes fell off the van",
        '7\t    printf("the supplier has gone away");',
        '    printf("the supplier has gone away");\n    ^~~~~~',
        "#1 0x7f3a11 in say (text=0x55d0 the supplier has gone away) from /lib/libc.so.6",
    ],
)
def test_what_no_literal_printed_has_no_row(open_tree, log):
    assert places(open_tree(SHELF), log) == []


def test_equal_literals_are_possible_and_a_test_hides_none(open_tree):
    tree = SHELF | {"b.c": 'char *a = "%d boxes fell";\n', "a_test.c": 'char *a = "12 boxes fell";\n'}
    navigator = open_tree(tree)
    assert places(navigator, "3 boxes fell") == ["b.c:1?", "shelf.c:10?"]
    assert places(navigator, "12 boxes fell") == ["a_test.c:1?", "b.c:1?", "shelf.c:10?"]


def test_neither_a_test_s_copy_nor_the_program_s_prefix_adds_a_row(open_tree):
    tree = SHELF | {"a_test.c": 'char *a = "the supplier has gone away";\n', "log.c": 'char *b = "store: error: ";\n'}
    assert places(open_tree(tree), "store: error: the supplier has gone away") == ["shelf.c:7"]


def test_common_words_are_told_apart_by_their_order(open_tree):
    others = {f"a{number}.c": "int bad, object, fatal;\n" for number in range(60)}
    assert places(open_tree(others | {"z.c": 'char *a = "bad object %s";\n'}), "fatal: bad object x") == ["z.c:1"]


def test_a_number_that_a_literal_spells_counts(open_tree):
    log = "".join(f"phase {number} of the count is over\n" for number in (3, 1, 2, 1))
    assert places(open_tree(SHELF), log) == ["shelf.c:8", "shelf.c:9", "shelf.c:8"]


@pytest.mark.parametrize(
    ("line", "module", "step"),
    [
        ("10:15:{0:02} {0} boxes fell", messages.MessageSources, "_search"),
        ("#{0} 0x55d0{0} in lock (depth={0}) at shelf.c:10", walk, "read_function"),
    ],
)
def test_lines_that_repeat_with_other_numbers_cost_once(open_tree, monkeypatch, line, module, step):
    calls, work = [], getattr(module, step)
    monkeypatch.setattr(module, step, lambda *arguments: calls.append(1) or work(*arguments))
    assert places(open_tree(SHELF), "\n".join(map(line.format, range(50)))) == ["shelf.c:10"] * 50
    assert len(calls) <= 2
