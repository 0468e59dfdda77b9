"""Trees of calls, classes and includes; call paths; and taking a graph away."""

import pytest


def test_callers_expand_by_key_and_mark_recursion(browse):
    nav = browse("leaf", {"a.c": "void leaf() {}\nvoid b();\nvoid a() { leaf(); b(); }\nvoid b() { a(); }\n"})
    assert nav.press("cjljlj").listed == ["leaf", "  a", "    b", "      a"]
    assert nav.styled("warning")[-1] == " recursive"
    assert nav.here == "a.c: void a() { leaf(); |b(); }"
    assert nav.press("lhh").listed == ["leaf", "  a", "    b"]


def test_a_call_through_a_pointer_is_a_possible_caller(browse):
    nav = browse("hex_encode").press("c")
    assert nav.listed == ["hex_encode", "  relay::FileSink::write"]
    assert nav.press("x").listed == ["hex_encode"]


def test_the_many_targets_of_a_virtual_call_fold_under_it(browse):
    derived = "".join(f"struct D{n} : B {{ void go() override {{}} }};\n" for n in range(4))
    files = {
        "b.h": "struct B { virtual void go() = 0; };\n",
        "a.cpp": f'#include "b.h"\n{derived}void run(B &b) {{ b.go(); }}\n',
        "tests/t.cpp": '#include "b.h"\nstruct Fake : B { void go() override {} };\n',
    }
    nav = browse("run", files).press("C")
    assert nav.listed == ["run", "  B::go"]
    assert "+5 possible" in nav.screen
    assert "    Fake::go" in nav.press("jl").listed
    assert nav.press("t").listed[2:] == [f"    D{n}::go" for n in range(4)]


def test_a_call_path(browse):
    names = [name.strip() for name in browse("main").press(">Queue::pop<enter>").listed]
    assert names == ["main", "relay::Broker::run", "relay::Queue::drain", "relay::Queue::pop"]


def test_class_and_include_trees(browse):
    nav = browse("src/sink.cpp:41")
    assert nav.press("B").listed == ["relay::RotatingSink", "  relay::FileSink", "    relay::Sink"]
    assert "    relay::RotatingSink" in nav.press("GD").listed
    assert nav.press("ocodec.c<enter>i").listed == ["src/codec.c", "  include/relay/codec.h", "  string.h"]
    assert nav.press("ocodec.h<enter>I").listed[1:] == ["  include/relay/sink.h", "  src/codec.c"]


def test_an_empty_graph_says_what_to_do_next(browse):
    assert "Nothing calls it. r lists its other uses." in browse("is_wildcard").press("c").screen


def test_a_path_filter_on_a_graph_keeps_the_ancestors_of_what_matches(browse):
    files = {
        "core.c": "void leaf(void) {}\nvoid middle(void) { leaf(); }\nvoid other(void) { leaf(); }\n",
        "net/a.c": "void middle(void);\nvoid receive(void) { middle(); }\n",
    }
    nav = browse("leaf", files).press("c/net<enter>")
    assert nav.listed == ["leaf"]
    assert nav.press("+").listed == ["leaf", "  middle", "    receive"]
    assert "middle" in nav.styled("faint")
    assert "1 hidden: path:net" in nav.screen


@pytest.mark.parametrize(("leaves", "shown"), [(3, 6), (50, 2)])
def test_a_hierarchy_opens_whole_only_if_it_is_small(browse, leaves, shown):
    text = "struct A {};\nstruct B : A {};\nstruct C : B {};\n"
    text += "".join(f"struct Leaf{number} : C {{}};\n" for number in range(leaves))
    assert len(browse("a.cpp:1:8", {"a.cpp": text}).press("D").listed) == shown


ROUTES = """\
int goal_count;
void goal(void) {}
void near(void) { goal(); }
void far2(void) { goal(); }
void far1(void) { far2(); }
void start(void) { near(); far1(); }
"""


@pytest.mark.parametrize(
    ("keys", "path", "title"),
    [
        ("", "start near goal", "Call path from start to goal"),
        ("n", "start far1 far2 goal", "Call path 2 from start to goal"),
        ("nn", "start far1 far2 goal", "There is no other path."),
        ("nN", "start near goal", "Call path from start to goal"),
        ("Vfar2<enter>", "start far1 far2 goal", "via far2"),
        ("jX", "start far1 far2 goal", "avoiding near"),
        ("jXXfar2<enter>", "start", "No chain of calls was found. ctrl+o goes back."),
        ("jX<ctrl+o>", "start near goal", "Call path from start to goal"),
    ],
)
def test_steering_a_call_path(browse, keys, path, title):
    nav = browse("start", {"a.c": ROUTES}).press(f">goal<enter>{keys}")
    assert [name.strip() for name in nav.listed] == path.split()
    assert title in nav.screen


def test_a_call_path_is_found_again_after_an_edit(browse):
    nav = browse("start", {"a.c": ROUTES}).press(">goal<enter>")
    (nav.root / "a.c").write_text("\n" + ROUTES.replace("near(); ", ""))
    assert [name.strip() for name in nav.press("<ctrl+l>").listed] == ["start", "far1", "far2", "goal"]


def test_the_picker_of_a_call_path_offers_functions_only(browse):
    nav = browse("start", {"a.c": ROUTES}).press(">goal")
    assert [choice.name for choice in nav.session.dialog.choices.items] == ["goal"]


def test_a_graph_is_copied_or_saved_with_its_doubts(browse, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    nav = browse("hex_encode").press("c<ctrl+e>T<ctrl+e>M<ctrl+e>d<enter>")
    tree, mermaid = nav.copied
    assert tree.startswith("hex_encode\n  ? relay::FileSink::write  src/sink.cpp:")
    assert 'n1 -.->|"?"| n0' in mermaid
    assert 'n1 -> n0 [style=dashed, label="?"];' in (tmp_path / "callers.dot").read_text()


def test_several_calls_from_one_function_are_one_branch(browse):
    nav = browse("f", {"a.c": "void f(void) {}\nvoid g(void) {\n f();\n f();\n}\n"})
    assert nav.press("c<ctrl+e>T").copied == ["f\n  g  a.c:3 and 1 more\n"]


def test_a_long_call_path_gets_more_of_a_small_screen(browse):
    text = "void f0(void) {}\n" + "".join(f"void f{n + 1}(void) {{ f{n}(); }}\n" for n in range(11))
    assert "f0" in browse("f11", {"a.c": text}, size=(80, 24)).press(">f0<enter>").screen.split("\n")[-3]
