"""A file that changes between the refresh and the end of a question costs its own rows, and no others."""

import pathlib
from contextlib import closing
from itertools import chain

import pytest

from xnav.model import Row
from xnav.queries.front_end import FrontEndNavigator as Navigator


def user(name):
    return f"""#include "base.h"
struct {name.upper()} : Base {{ void run() override {{ work(); }} }};
void (*{name}_hook)() = work;
void {name}() {{ {name}_hook(); work(); }}
"""


TREE = {
    "base.h": "void work();\nstruct Base { virtual void run(); };\n",
    **{f"{name}.cc": user(name) for name in ("a", "m", "z")},
}
QUESTIONS = {
    "refs": lambda navigator: navigator.references(navigator.find("work")[0]),
    "callers": lambda navigator: navigator.callers(navigator.find("work")[0]),
    "def": lambda navigator: [navigator.definitions_of(navigator.find("run"))],
    "derived": lambda navigator: [navigator.derived(navigator.find("Base")[0])],
    "overrides": lambda navigator: [navigator.overrides(navigator.find("Base::run")[0])],
    "includers": lambda navigator: [navigator.includers("base.h")],
    "search": lambda navigator: navigator.search("refs:work"),
    "text search": lambda navigator: navigator.search("override"),
    "unused": lambda navigator: navigator.unused(),
}
CHANGES = {
    "removed": pathlib.Path.unlink,
    "shifted": lambda file: file.write_text("// one\n// more lines\n" + file.read_text()),
    "emptied": lambda file: file.write_text(""),
}


@pytest.mark.parametrize("change", CHANGES)
def test_only_the_rows_of_that_file_are_lost(make_tree, change):
    root = make_tree(TREE)
    for name, question in QUESTIONS.items():
        (root / "m.cc").write_text(TREE["m.cc"])
        notices = []
        with closing(Navigator(str(root), jobs=1)) as before:
            before.refresh()
            before.complete_index()
            whole: list[Row] = list(chain(*question(before)))
            before.rebuild_index()  # A stored answer would read no file.
            before.complete_index()
        with closing(Navigator(str(root), jobs=1, on_notice=notices.append)) as navigator:
            navigator.refresh()
            CHANGES[change](root / "m.cc")
            assert {row.path for row in whole} >= {"m.cc", "z.cc"}, name
            assert list(chain(*question(navigator))) == [row for row in whole if row.path != "m.cc"], name
            assert notices == ["m.cc changed while it was being read, so its rows are left out"], name
            (root / "m.cc").write_text(TREE["m.cc"])
            navigator.refresh()
            assert list(chain(*question(navigator))) == whole, name


def test_references_outlast_a_change_to_the_header_that_declares_the_symbol(open_tree):
    navigator = open_tree(TREE)
    batches = navigator.references(navigator.find("work")[0])
    assert next(batches)[0].path == "a.cc"
    CHANGES["shifted"](pathlib.Path(navigator.root, "base.h"))
    assert [len(batch) for batch in batches if batch[0].path != "base.h"] == [3, 3]
