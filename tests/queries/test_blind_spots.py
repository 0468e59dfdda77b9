from itertools import chain

import pytest


@pytest.mark.parametrize(
    ("source", "name", "reason"),
    [
        ("int WinMain() { return 0; }", "WinMain", "entry point"),
        ("struct Box { int *begin() { return 0; } };", "begin", "C++ itself"),
        ("struct Box { void unlock() {} };", "unlock", "standard library"),
        ("struct Box {}; void swap(Box &, Box &) {}", "swap", "types of its arguments"),
        ("struct Pane : Widget { void paintEvent() {} };", "paintEvent", "derives from Widget"),
        ("__attribute__((used))\nstatic void kept() {}", "kept", "attribute"),
        ('void plug() {}\nvoid *load(void *lib) { return dlsym(lib, "plug"); }', "plug", "in a string"),
        ('void trap() {}\nvoid go() { asm("nop\\n" "call trap"); }', "trap", "in a string"),
        ("struct P { int left; };\nvoid f(P p) { auto [x] = p; }", "left", "structured binding"),
    ],
)
def test_nothing_with_a_blind_spot_is_called_unused(open_tree, source, name, reason):
    navigator = open_tree({"a.cpp": source})
    navigator.complete_index()
    [symbol] = navigator.find(name)
    assert reason in navigator.blind_spots(symbol)[0]
    assert name not in [row.name for row in chain.from_iterable(navigator.unused())]
    assert not navigator.looks_unused(symbol.location)


def test_the_command_and_the_look_agree_on_what_is_unused(open_tree):
    navigator = open_tree({"a.cpp": 'struct Box { void idle() {} };\nint main() { Box box; puts("idle"); }'})
    [row] = chain.from_iterable(navigator.unused())
    assert row.name == "idle"
    assert navigator.looks_unused(row.location)
    assert navigator.blind_spots(navigator.find("idle")[0], calls=True) == []


def test_a_function_whose_address_escapes_may_have_callers(open_tree):
    navigator = open_tree({"a.c": "void bye(void) {}\nvoid start(void) { atexit(bye); }"})
    assert "taken at a.c:2" in navigator.blind_spots(navigator.find("bye")[0], calls=True)[0]
