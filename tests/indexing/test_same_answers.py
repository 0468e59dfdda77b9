"""The navigator answers alike from an empty, a half-built, an updated, a complete and a deep index."""

import os
import random

import pytest

from xnav.indexing import late_words, scanning
from xnav.model import BuildOptions
from xnav.queries.changes.steps import Declared, Step, Steps
from xnav.queries.front_end import FrontEndNavigator as Navigator

NAMES = [
    "hook",
    "knock",
    "~Door",
    "Door",
    "Gate",
    "open",
    "close",
    "count",
    "made",
    "OPENER",
    "Handle",
    "first",
    "operator[]",
    "Gate::Gate",
]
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
    "members.def": [["MEMBER(first)", "MEMBER(made)", "MEMBER(first) MEMBER(close)", ""], ["#undef MEMBER", ""]],
    "door.h": [
        ['#include "config.h"', '#include "config.h"\n#include "inner.h"', ""],
        ["BEGIN\nstruct API Door {", "BEGIN\nclass Door { public:"],
        ["virtual void open();", "void open(); void open(int);", ""],
        ["FIELD(count)", "int count;", ""],
        ["int operator[](int);", "int operator[](long); int operator[](int) const;", ""],
        ['#define MEMBER(name) int name;\n#include "members.def"\n#undef MEMBER', ""],
        ["~Door();", "virtual ~Door() {}", ""],
        ["void (*hook)(); };\nvoid knock();\nEND", "void (*hook)(); };\nEND"],
    ],
    "gate.h": [
        ['#include "door.h"', ""],
        ["using namespace house;", ""],
        ["struct Gate : Door { void open(); };", "struct Gate { Gate(int); void open(), close(); int count; };"],
        ["typedef Gate *Handle;", "typedef Door *Handle;", EITHER_HANDLE, ""],
    ],
    "door.cpp": [
        [
            '#include "door.h"',
            '#include "gate.h"',
            '#define API ;\n#include "door.h"',
            '#include "door.h"\n#define API ;',
            '#include "door.h"\n#define API ;\n#include "inner.h"',
            '#include "inner.h"\n#define API ;\n#include "door.h"',
        ],
        ["BEGIN void Door::open() { count++; } END", "static int count; void open() { count = 1; }"],
        ["BEGIN void knock() {} END", "#ifdef WIDE\nvoid knock() { Door door; }\n#else\nvoid knock() {}\n#endif", ""],
        ["void wire(Door &door) { door.hook = knock; }", "void wire(Door &door) { door.hook = wire; }", ""],
    ],
    "main.cpp": [
        ['#include "gate.h"', '#include "door.h"', ""],
        ["int enter(Handle handle, Door &door) {"],
        ["handle->open();", "handle->OPENER();", "door.open(1);"],
        ["door[1];", "(*handle)[1];", "Gate gate = 1;"],
        ["door.hook();", "knock();", "#ifndef WIDE\ndoor.hook();\n#endif"],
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


def go_back(root, texts):
    for path in {path for path in root.rglob("*") if path.is_file()}.difference(texts):
        path.unlink()
    for path, text in texts.items():
        path.write_text(text)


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
            navigator.overridden(symbol),
            navigator.bases(symbol),
            navigator.is_referenced(symbol),
            list(navigator.callers(symbol)),
            list(navigator.callees(symbol)),
            navigator.implementations(symbol),
            list(navigator.call_paths(navigator.find("enter"), symbol)),
        )
        for symbol in navigator.find(name)
    ]


def in_file(navigator, path):
    return (
        navigator.outline(path),
        navigator.rows_in(path),
        navigator.includers(path),
        navigator.names(path, 1, 99),
        [*navigator.unused([path])],
        steps_of_impact(navigator, path),
    )


def steps_of_impact(navigator, path):
    steps = Steps(navigator._analysis)
    found = [steps.take(Step(Declared.by(entry), True)) for entry in navigator.outline(path)]
    return found + [steps.take(Step(base, True)) for each in found for _, base in each.uses.overriding]


@pytest.mark.parametrize("seed", range(int(os.environ.get("XNAV_SEEDS", "4"))))
def test_any_history_gives_the_answers_of_a_fresh_index(make_tree, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(scanning, "FILES_WITH_LATE_WORDS", 2)
    monkeypatch.setattr(late_words, "MOST_PASSES", [4, 4, 10**6, 10**6][seed % 4])
    root = make_tree({name: random_text(chance, name) for name in CHOICES})
    running, lasting_cache = Navigator(str(root), jobs=1), os.environ["XNAV_CACHE"]
    monkeypatch.setenv("XNAV_CACHE", str(tmp_path / "fresh"))

    def fresh(share_extracted):
        navigator = Navigator(str(root), jobs=1)
        navigator._index.rebuild()
        navigator.use_build(build)
        for path, text in buffers.items():
            navigator.overlay(path, text)
        navigator.refresh()
        navigator._index.ensure([path for path in navigator.paths() if chance.random() < share_extracted])
        return navigator

    rows, build, buffers, past = 0, BUILDS[0], {}, []
    for _ in range(8):
        past.append({path: path.read_text() for path in root.rglob("*") if path.is_file()})
        if chance.random() < 0.2:
            go_back(root, chance.choice(past))
        elif not buffers or chance.random() < 0.5:
            change_something(chance, root)
        build = chance.choice(BUILDS) if chance.random() < 0.4 else build
        if chance.random() < 0.3:
            running.close()
            with monkeypatch.context() as patch:
                patch.setenv("XNAV_CACHE", lasting_cache)
                running = Navigator(str(root), jobs=1)
        for path in buffers:
            running.overlay(path, None)
        present = sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())
        if not buffers or chance.random() < 0.5:
            chosen = chance.sample(present, chance.choice([0, 0, 1, 2]))
            buffers = {path: random_text(chance, os.path.basename(path)).encode() for path in chosen}
        for path, text in buffers.items():
            running.overlay(path, text)
        if build != running._index.given_build:
            running.use_build(build)
        running.refresh()
        complete = fresh(1)
        complete.complete_index()
        questions = [(about, name) for name in NAMES] + [(in_file, path) for path in complete.paths()]
        expected = {(ask, subject): ask(complete, subject) for ask, subject in questions}
        complete.close()
        rows += sum(len(found[2]) for found in expected[about, "open"])

        chance.shuffle(questions)
        assert {(ask, subject): ask(running, subject) for ask, subject in questions} == expected
        if seed % 2 and not buffers:
            assert running.deepen_index() == []
        # One question only, since each leaves the index fuller for the next.
        for share, (ask, subject) in zip((0, 0, 0.5), questions, strict=False):
            partial = fresh(share)
            assert ask(partial, subject) == expected[ask, subject]
            partial.close()
    running.close()
    assert rows > 0
