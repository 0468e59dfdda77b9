"""The navigator answers alike from an empty, a half-built, an updated, a complete and a deep index."""

import os
import random

import pytest

from xnav.model import BuildOptions
from xnav.queries.navigator import Navigator

NAMES = ["Door", "Gate", "open", "close", "count", "made", "OPENER", "Handle", "first", "operator[]", "Gate::Gate"]
EITHER_HANDLE = "#ifdef WIDE\ntypedef Gate *Handle;\n#else\ntypedef Door *Handle;\n#endif"
BUILDS = [BuildOptions(), BuildOptions(defines=("WIDE",)), BuildOptions(undefines=("WIDE",), include_folders=("lib",))]

# Each file is one choice from each of its lists, so any mixture is plausible C++ whose meaning spans files.
CHOICES = {
    "config.h": [
        ["#define BEGIN namespace house {\n#define END }", "#define BEGIN\n#define END", ""],
        ["#define API", '#define API __attribute__((visibility("default")))', ""],
        ["#define FIELD(name) int name;", "#define FIELD(name) void name();", "#define FIELD(name) INNER(name)", ""],
        ["#define OPENER open", "#define OPENER close", "#define OPENER 1"],
    ],
    "inner.h": [["#define INNER(name) long name; long made;", "#define INNER(name) struct name {};", ""]],
    "members.def": [["MEMBER(first)", "MEMBER(made)", "MEMBER(first) MEMBER(close)", ""]],
    "door.h": [
        ['#include "config.h"', '#include "config.h"\n#include "inner.h"', ""],
        ["BEGIN\nstruct API Door {", "BEGIN\nclass Door { public:"],
        ["virtual void open();", "void open(); void open(int);", ""],
        ["FIELD(count)", "int count;", ""],
        ["int operator[](int);", "int operator[](long); int operator[](int) const;", ""],
        ['#define MEMBER(name) int name;\n#include "members.def"\n#undef MEMBER', ""],
        ["};\nEND"],
    ],
    "gate.h": [
        ['#include "door.h"', ""],
        ["using namespace house;", ""],
        ["struct Gate : Door { void open(); };", "struct Gate { Gate(int); void open(), close(); int count; };"],
        ["typedef Gate *Handle;", "typedef Door *Handle;", EITHER_HANDLE, ""],
    ],
    "door.cpp": [
        ['#include "door.h"', '#include "gate.h"'],
        ["BEGIN void Door::open() { count++; } END", "static int count; void open() { count = 1; }"],
    ],
    "main.cpp": [
        ['#include "gate.h"', '#include "door.h"', ""],
        ["int enter(Handle handle, Door &door) {"],
        ["handle->open();", "handle->OPENER();", "door.open(1);"],
        ["door[1];", "(*handle)[1];", "Gate gate = 1;"],
        ["return handle->count + door.first; }", "return door.made + count; }"],
    ],
}
FOLDERS = ["", "", "lib/", "other/lib/"]


def change_something(chance, root):
    present = sorted(path for path in root.rglob("*") if path.is_file())
    kind = chance.choice(["edit"] * 5 + ["add", "add", "rename", "delete"])
    path = chance.choice(present)
    if kind == "delete" and len(present) > 5:
        path.unlink()
        return
    if kind in ("add", "rename"):
        moved, path = (
            path,
            root / chance.choice(FOLDERS) / (path.name if kind == "rename" else chance.choice([*CHOICES])),
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind == "rename":
            moved.replace(path)
            return
    lines = CHOICES[path.name]
    present = [
        (options, each) for options in lines for each in options if each and path.exists() and each in path.read_text()
    ]
    if kind == "edit" and present and chance.random() < 0.7:
        # One change at a time leaves most stored results standing, and so shows those that should not have.
        options, old = chance.choice(present)
        path.write_text(chance.choice(["", "// above\n"]) + path.read_text().replace(old, chance.choice(options), 1))
        return
    path.write_text(random_text(chance, path.name))


def random_text(chance, name):
    return "".join(chance.choice(options) + "\n" for options in CHOICES[name])


def about(navigator, name):
    return [
        (
            symbol,
            navigator.definitions(symbol),
            [row for batch in navigator.references(symbol) for row in batch],
            navigator.derived(symbol),
            navigator.overrides(symbol),
        )
        for symbol in navigator.find(name)
    ]


def in_file(navigator, path):
    return navigator.outline(path), navigator.rows_in(path), navigator.includers(path)


@pytest.mark.parametrize("seed", range(int(os.environ.get("XNAV_SEEDS", "4"))))
def test_any_history_gives_the_answers_of_a_fresh_index(make_tree, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    root = make_tree({name: random_text(chance, name) for name in CHOICES})
    running = Navigator(str(root), jobs=1)
    monkeypatch.setenv("XNAV_CACHE", str(tmp_path / "fresh"))

    def fresh(share_extracted):
        navigator = Navigator(str(root), jobs=1)
        navigator.index.rebuild()
        navigator.use_build(build)
        navigator.refresh()
        navigator.index.ensure([path for path in navigator.index.paths() if chance.random() < share_extracted])
        return navigator

    rows, build = 0, BUILDS[0]
    for _ in range(8):
        change_something(chance, root)
        build = chance.choice(BUILDS) if chance.random() < 0.4 else build
        running.use_build(build)
        running.refresh()
        complete = fresh(1)
        complete.index.complete()
        questions = [(about, name) for name in NAMES] + [(in_file, path) for path in complete.index.paths()]
        expected = {(ask, subject): ask(complete, subject) for ask, subject in questions}
        complete.close()
        rows += sum(len(found[2]) for found in expected[about, "open"])

        chance.shuffle(questions)
        assert {(ask, subject): ask(running, subject) for ask, subject in questions} == expected
        if seed % 2:
            assert running.deepen_index() == []
        # One question only, since each leaves the index fuller for the next.
        for share, (ask, subject) in zip((0, 0, 0.5), questions, strict=False):
            partial = fresh(share)
            assert ask(partial, subject) == expected[ask, subject]
            partial.close()
    running.close()
    assert rows > 0
