"""A stored reference is used while all that it read stands, and never after."""

import os

import pytest

from xnav.languages.cpp.resolve import inference
from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.model import BuildOptions
from xnav.queries.front_end import FrontEndNavigator as Navigator

TREE = {
    "door.h": """namespace house {
struct Base { void open(); };
struct Gate { void open(); void open(long); };
struct Door : Base { int width; };
typedef Door Way;
typedef struct { Gate side; } Frame;
void push(long);
#define PICK(door, gate) door
inline auto made() { return Door(); }
}
""",
    "main.cpp": """#include "door.h"
using namespace house;
void enter(Way way, Door door, Gate gate, Frame frame) {
    way.open(); door.open(); gate.open(1); push(1); frame.side.open(); made().open();
}
""",
    "other.cpp": "void unrelated() {}\n",
}

FAR_EDITS = {
    "a new overload": ("void push(long);", "void push(long); void push(int);"),
    "a new overload of a method": ("void open(long);", "void open(long); void open(int);"),
    "a hiding name": ("int width;", "int width; void open();"),
    "a new base": ("Door : Base", "Door : Gate"),
    "a changed alias": ("typedef Door Way", "typedef Gate Way"),
    "a changed member of an unnamed class": ("Gate side", "Base side"),
    "a new macro": ("#define PICK", "#define door gate\n#define PICK"),
    "another deduced result": ("return Door()", "return Gate()"),
    "another namespace": ("namespace house", "namespace home"),
    "swapped overloads": ("void open(); void open(long);", "void open(long); void open();"),
}
HARMLESS_EDITS = {
    "a comment": ("namespace house {", "// The ways in.\nnamespace house {"),
    "a function": ("struct Base", "inline int twice(int n) { return 2 * n; }\nstruct Base"),
    "a method": ("int width;", "int width; void paint();"),
    "a class": ("struct Base", "struct Roof { int tiles; };\nstruct Base"),
    "a macro": ("#define PICK", "#define HEIGHT 2\n#define PICK"),
    "another block of the namespace": ("namespace house {", "namespace house { int rooms; }\nnamespace house {"),
}


@pytest.fixture
def resolved(monkeypatch):
    """The paths in which any name has been resolved since the set was last emptied."""
    paths, meaning = set(), Resolver.meaning

    def noting(resolver, path, occurrence):
        paths.add(path)
        return meaning(resolver, path, occurrence)

    monkeypatch.setattr(Resolver, "meaning", noting)
    return paths


def references(root, *, deep=False, cache=None, overlay=None, build=None):
    """As a new process would answer."""
    with pytest.MonkeyPatch.context() as patch:
        if cache:
            patch.setenv("XNAV_CACHE", str(cache))
        navigator = Navigator(str(root), jobs=1, build=build)
        if overlay:
            navigator.overlay(*overlay)
        navigator.refresh()
        if deep:
            assert navigator.deepen_index() == []
        symbols = navigator.find("open") + navigator.find("push")
        found = [(each.location, [row for rows in navigator.references(each) for row in rows]) for each in symbols]
        navigator.close()
    return found


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def without_deduction(tree):
    """A deduced result is read from the function's text, so that any edit to its file counts."""
    return tree | {"main.cpp": tree["main.cpp"].replace(" made().open();", "")}


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize("kind", FAR_EDITS)
def test_an_edit_that_changes_a_meaning_from_afar_is_seen(make_tree, tmp_path, kind, deep):
    root = make_tree(TREE if "deduced" in kind else without_deduction(TREE))
    before = references(root, deep=deep)
    edit(root / "door.h", *FAR_EDITS[kind])
    assert references(root) == references(root, cache=tmp_path / "fresh") != before


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize("kind", HARMLESS_EDITS)
def test_an_edit_that_cannot_change_a_result_leaves_it_standing(make_tree, tmp_path, resolved, kind, deep):
    root = make_tree(without_deduction(TREE))
    references(root, deep=deep)
    edit(root / "door.h", *HARMLESS_EDITS[kind])
    edit(root / "other.cpp", "{}", "{ int open = 1; }")
    resolved.clear()
    updated = references(root)
    assert "main.cpp" not in resolved
    assert updated == references(root, cache=tmp_path / "fresh")


@pytest.mark.parametrize("order", [("a.h", "b.h"), ("b.h", "a.h")])
def test_swapping_the_includes_around_a_macro_is_seen(make_tree, tmp_path, order):
    header = """struct Door { void open(); }; struct Gate { void open(); };
    inline void enter(Door *door, Gate *gate) { PICK(door, gate)->open(); }
    """
    source = '#include "{}"\n#define PICK(first, second) first\n#include "{}"\n'
    root = make_tree({"a.h": header, "b.h": "", "main.cpp": source.format(*order)})
    before = references(root)
    (root / "main.cpp").write_text(source.format(*reversed(order)))
    assert references(root) == references(root, cache=tmp_path / "fresh") != before


def test_a_new_header_earlier_on_the_path_is_seen(make_tree, tmp_path):
    root = make_tree({"include/door.h": TREE["door.h"], "src/main.cpp": TREE["main.cpp"]})
    before = references(root, deep=True)
    (root / "src/door.h").write_text(TREE["door.h"])
    after = references(root)
    assert after == references(root, cache=tmp_path / "fresh")
    assert not any(
        each in after for each in before if each[1][-1].path == "src/main.cpp" and each[1][-1].kind == "method"
    )


def test_going_to_another_branch_and_back_reuses_both(make_tree, resolved):
    root = make_tree(TREE)
    old, new = FAR_EDITS["a new base"]
    answers = []
    for step in range(4):
        resolved.clear()
        answers.append(references(root))
        assert bool(resolved) == (step < 2)
        edit(root / "door.h", *((new, old) if step % 2 else (old, new)))
    assert answers[2:] == answers[:2]


@pytest.mark.parametrize("kind", HARMLESS_EDITS)
def test_unsaved_text_costs_what_saving_it_would(make_tree, resolved, kind):
    root = make_tree(without_deduction(TREE))
    references(root)
    resolved.clear()
    unsaved = references(root, overlay=("door.h", TREE["door.h"].replace(*HARMLESS_EDITS[kind]).encode()))
    assert "main.cpp" not in resolved
    edit(root / "door.h", *HARMLESS_EDITS[kind])
    assert unsaved == references(root)


def test_typing_on_keeps_what_was_worked_out_for_the_last_unsaved_text(open_tree, resolved):
    navigator = open_tree(without_deduction(TREE))
    text = TREE["door.h"].replace(*FAR_EDITS["a new base"])
    for typed in ("", "// more\n"):
        resolved.clear()
        navigator.overlay("door.h", (text + typed).encode())
        navigator.refresh()
        assert [len(rows) for rows in navigator.references(navigator.find("Gate::open")[0])] == [1, 3]
        assert ("main.cpp" in resolved) == (not typed)


def test_unsaved_text_leaves_no_stored_result(make_tree, tmp_path):
    root = make_tree(TREE)
    overlay = "door.h", TREE["door.h"].replace(*FAR_EDITS["a new base"]).encode()
    unsaved = references(root, overlay=overlay)
    saved = references(root)
    assert saved == references(root, cache=tmp_path / "fresh") != unsaved
    assert references(root, overlay=overlay) == unsaved


def test_other_macros_reuse_the_analyses_and_each_build_keeps_its_own(make_tree, resolved):
    root = make_tree(TREE | {"lib/extra.h": ""})
    first, second = BuildOptions(defines=("A",)), BuildOptions(include_folders=("lib",))
    for build, is_resolved in ((None, True), (first, False), (second, True), (None, False), (second, False)):
        resolved.clear()
        references(root, build=build)
        assert ("main.cpp" in resolved) == is_resolved


def test_a_generated_header_follows_the_macros_of_the_tree_and_its_own_text(make_tree, tmp_path):
    root = make_tree({
        ".gitignore": "build/", "t.h": "struct A { int open; };\nstruct B { int open; };\n#define DECL(n) extern A n\n",
        "m.cc": '#include "gen.h"\nint f() { return obj.open; }\n', "build/empty": "",
    })  # fmt: skip
    build, answers = BuildOptions(include_folders=("build", ".")), []
    for change in (
        lambda: None,
        lambda: (root / "build/gen.h").write_text('#include "t.h"\nDECL(obj);\n'),
        lambda: edit(root / "t.h", "extern A", "extern B"),
        lambda: edit(root / "build/gen.h", "DECL(obj)", "extern A obj"),
    ):
        change()
        answers.append(references(root, build=build))
        assert answers[-1] == references(root, build=build, cache=tmp_path / f"fresh{len(answers)}")
    assert answers[0] != answers[1] != answers[2] != answers[3]


def test_rules_read_members_only_through_methods_that_note_it():
    folder = os.path.dirname(inference.__file__)
    for name in (name for name in os.listdir(folder) if name.endswith(".py")):
        with open(os.path.join(folder, name)) as file:
            text = file.read()
        assert ".children" not in text, f"{name} must use Context.parts"
        assert "members.table(" not in text, f"{name} must use members.own"
