from itertools import chain

import pytest

from xnav.model.rows import streamed

SOURCE = """\
#include <toolkit/widget.h>
void copy(char *to) { memcpy(to, "", 1); }
void again(char *to) { std::memcpy(to, "", 1); other::memcpy(to); }
void hide(int memcpy) { memcpy++; }
void open(Widget *widget, Stream &stream) { widget->show(); stream.close(); close(1); }
template <class T> void any(T t) { t.show(); }
using Base = Widget;
class Pane : public Base { void paint(); };
class Split : public Pane, public ui::Frame<int> {};
void all() { copy(0); }
"""


@pytest.fixture
def navigator(open_tree):
    return open_tree({"a.cpp": SOURCE})


def lines(batches):
    return [f"{row.line}{'' if row.exact else '?'}" for row in chain.from_iterable(batches)]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("memcpy", "2 3 3"),
        ("a.cpp:2:23", "2 3?"),
        ("std::memcpy", "2? 3"),
        ("::close", "5"),
        ("close", "5 5"),
        ("Widget::show", "5 6?"),
        ("nowhere::memcpy", ""),
        ("never_written", ""),
    ],
)
def test_references_go_by_qualified_spelling(navigator, target, expected):
    assert lines(streamed(navigator.references, navigator.find(target, outside=True))) == expected.split()


def test_they_are_symbols_only_for_those_who_ask(navigator):
    assert navigator.find("memcpy") == navigator.find("a.cpp:2:23") == []
    assert navigator.definitions_of(navigator.find("memcpy", outside=True)) == []


def test_call_path_ends_outside(navigator):
    path = navigator.call_paths(navigator.find("all"), navigator.find("::memcpy", outside=True))
    assert lines(path) == ["10", "2"]


def test_search_takes_the_qualifier(navigator):
    assert lines(navigator.search("refs:std::memcpy")) == ["3"]


def test_hierarchy(navigator):
    [widget] = navigator.find("Widget", outside=True)
    assert [row.name for row in navigator.derived(widget)] == ["Pane", "Split"]
    assert [row.name for row in navigator.derived(widget, direct=True)] == ["Pane"]
    bases = navigator.bases(navigator.find("Split")[0])
    assert [(row.symbol, row.name, row.line) for row in bases] == [
        ("Pane", "Pane", 8),
        ("ui::Frame", "Frame", 9),
        ("Widget", "Base", 8),
    ]


def test_a_field_does_not_hide_the_library_function_of_its_name(open_tree):
    navigator = open_tree({"a.c": "struct ops { int (*write)(int); };\nvoid put(void) { write(1); }"})
    assert lines(streamed(navigator.callers, navigator.find("write", outside=True))) == ["2"]
