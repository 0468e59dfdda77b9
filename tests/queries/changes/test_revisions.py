from pathlib import Path

import pytest

from tests.repositories import Repository
from xnav.model import XnavError

OLD = {
    "shape.h": "#define FIELD(name) int name;\nstruct shape { FIELD(width) };\nint area(struct shape *);\n",
    "area.c": '#include "shape.h"\nint area(struct shape *s) { return s->width; }\n',
    "user.c": '#include "shape.h"\nstruct box { FIELD(depth) };\nint use(struct shape *s) { return area(s); }\n',
    "gone/old.c": '#include "shape.h"\nint old(void) { return area(0); }\n',
    "same.c": "int same;\n",
    "README": "old words\n",
}
NEW = {
    "shape.h": "#define FIELD(name) int name##_x;\nstruct shape { int size; };\nint area(struct shape *);\n",
    "area.c": '#include "shape.h"\n\nint area(struct shape *s) { return s->size; }\n',
    "gone/old.c": None,
    "new.c": '#include "shape.h"\nint fresh(void) { return area(0); }\n',
    "README": "new words\n",
}


def answers(navigator):
    navigator.load_catalogue()
    names = ("area", "width", "size", "depth", "depth_x", "old", "fresh", "same", "loose")
    return {
        "outlines": {path: navigator.outline(path) for path in navigator.paths()},
        "references": {
            name: [row for symbol in navigator.find(name) for batch in navigator.references(symbol) for row in batch]
            for name in names
        },
        "includers": navigator.includers("shape.h"),
        "search": [row for batch in navigator.search("area") for row in batch if row.path != "README"],
        "members": sorted(match.qualified for match in navigator.members("")),
    }


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_revision_answers_as_a_checkout_of_it_would(make_repository, is_indexed):
    checkout, repository = make_repository(OLD), make_repository(OLD, NEW)
    repository.write({"loose.c": "int loose;\n", "same.c": "int same, edited;\n"})
    before = answers(repository.navigator()) if is_indexed else None
    assert answers(repository.navigator(revision="HEAD~1")) == answers(checkout.navigator())
    after = answers(repository.navigator())
    assert after["references"]["depth_x"]
    assert before in (None, after)


LINKED = {
    "one/v.h": "struct A { int v; }; extern struct A o;\n",
    "two/v.h": "struct B { int v; }; extern struct B o;\n",
    "m.c": '#include "pub.h"\nint f(void) { return o.v; }\n',
}


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize(
    ("then", "now"),
    [
        ({"inc/pub.h": Path("../one/v.h")}, {"inc/pub.h": Path("../two/v.h")}),
        ({"inc/pub.h": Path("../one/v.h")}, {"inc/pub.h": None}),
        ({"inc/pub.h": Path("../one/v.h")}, {"inc/pub.h": '#include "two/v.h"\n'}),
        ({"inc/pub.h": Path("../one/v.h")}, {"one/v.h": None}),
        ({"inc/pub.h": '#include "one/v.h"\n'}, {"inc/pub.h": Path("../two/v.h")}),
        ({"pub.h": Path("board/v.h"), "board": Path("one")}, {"board": Path("two")}),
        ({"pub.h": Path("v.txt"), "v.txt": '#include "one/v.h"\n'}, {"pub.h": Path("two/v.h")}),
    ],
)
def test_a_revision_has_its_own_links(make_repository, then, now, is_indexed):
    repository = make_repository(LINKED | then, now)
    if is_indexed:
        repository.navigator().complete_index()
    navigator = repository.navigator(revision="HEAD^")
    assert [(each.qualified, each.doubt) for each in navigator.find("m.c:2:24")] == [("A::v", "")]
    assert list(navigator.paths()) == list(make_repository(LINKED | then).navigator().paths())


def database(flag):
    return f'[{{"directory": ".", "file": "a.c", "command": "cc {flag} a.c"}}]'


ON, OFF = "CONFIG_X=y\n", "# CONFIG_X is not set\n"


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ({".config": ON}, {".config": OFF}),
        ({".config": ON}, {".config": None, "build/.config": OFF}),
        ({"build/.config": ON}, {".config": OFF}),
        ({".config": Path("on"), "on": ON, "off": OFF}, {".config": Path("off")}),
        ({".config": Path("chosen"), "chosen": ON}, {"chosen": OFF}),
        ({"compile_commands.json": database("-DCONFIG_X")}, {"compile_commands.json": database("-DOTHER")}),
    ],
)
def test_a_revision_has_its_own_tracked_build(make_repository, then, now):
    repository = make_repository({"a.c": "#ifdef CONFIG_X\nint on;\n#else\nint off;\n#endif\n"} | then, now)

    def is_on(**options):
        return repository.navigator(**options).outline("a.c")[0].row.active

    assert [is_on(), is_on(revision="HEAD^"), is_on()] == [False, True, False]


def test_a_build_that_git_does_not_track_holds_for_every_revision(make_repository):
    repository = make_repository({"a.c": "int a;\n"}, {"a.c": "int b;\n"})
    repository.write({".config": ON})
    assert repository.navigator(revision="HEAD^").build().path == ".config"


def test_only_files_that_differ_are_read_again(make_repository, monkeypatch):
    from xnav.indexing import extraction

    repository = make_repository(OLD, {"area.c": NEW["area.c"]})
    repository.navigator().complete_index()
    extracted, extract = [], extraction.extract_file
    monkeypatch.setattr(extraction, "extract_file", lambda *given: extracted.append(given[-1]) or extract(*given))
    answers(repository.navigator(revision="HEAD~1"))
    assert extracted == ["area.c"]


def test_any_file_is_read_from_the_revision(make_repository):
    navigator = make_repository(OLD, NEW).navigator(revision="HEAD~1")
    assert (navigator.revision, navigator.lines("README")) == ("HEAD~1", ["old words"])
    with pytest.raises(XnavError, match=r"new\.c: no such file in HEAD~1"):
        navigator.lines("new.c")


def test_a_revision_stays_as_it_is_when_the_disk_changes(make_repository):
    repository = make_repository(OLD)
    navigator = repository.navigator(revision="HEAD")
    before = answers(navigator)
    repository.write(NEW)
    navigator.refresh()
    assert answers(navigator) == before


def test_a_root_below_the_top_of_the_repository(make_repository):
    navigator = make_repository(OLD, {"gone/old.c": "int other;\n"}).navigator("gone", revision="HEAD^")
    assert [symbol.location.path for symbol in navigator.find("old")] == ["old.c"]


def test_excluded_files_stay_out(make_repository):
    repository = make_repository(OLD, NEW | {".xnav.toml": 'exclude = ["gone/"]'})
    assert "gone/old.c" not in repository.navigator(revision="HEAD^").paths()


def test_files_that_git_does_not_look_at(make_repository):
    repository = make_repository(OLD)
    repository.git("update-index", "--assume-unchanged", "same.c")
    repository.git("update-index", "--skip-worktree", "area.c")
    repository.write({"same.c": "int other;\n", "area.c": None})
    navigator = repository.navigator(revision="HEAD")
    assert navigator.find("same")
    assert navigator.find("area")[0].location.path == "area.c"


def test_a_submodule_is_as_the_revision_pins_it(make_repository):
    library, repository = make_repository({"lib.c": "int first;\n"}), make_repository(OLD)
    repository.git("submodule", "add", library.root, "lib")
    repository.commit({})
    Repository(repository.root / "lib").commit({"lib.c": "int second;\n"})
    repository.commit({})

    def declared(revision):
        navigator = repository.navigator(revision=revision)
        return [name for name in ("first", "second") if navigator.find(name)]

    assert [declared(each) for each in ("HEAD~2", "HEAD~1", "HEAD")] == [[], ["first"], ["second"]]


def test_a_linked_work_tree(make_repository, tmp_path):
    repository = make_repository(OLD, NEW)
    repository.git("worktree", "add", "-q", tmp_path / "linked")
    assert repository.navigator(tmp_path / "linked", revision="HEAD^").find("old")


@pytest.mark.parametrize("name", ["--output=x", "-h", "--all", "HEAD:same.c", "a\nHEAD", "", "HEAD~9"])
def test_a_name_that_is_no_commit_stays_text(make_repository, name):
    repository = make_repository(OLD)
    with pytest.raises(XnavError, match="no such commit"):
        repository.navigator(revision=name)
    assert not repository.git("status", "--porcelain")


def test_tags_and_searches_name_commits(make_repository):
    repository = make_repository(OLD)
    repository.git("tag", "-am", "First", "v1")
    repository.commit(NEW, "Measure by size")
    assert repository.navigator(revision="v1").find("old")
    assert repository.navigator(revision=":/by size").find("fresh")


def test_a_search_of_commit_messages_starts_at_the_revision(make_repository):
    repository = make_repository(OLD)
    repository.commit({"same.c": "int same, more;\n"}, "Mend a leak")
    found = [list(repository.navigator(revision=name).search("same hist:leak")) for name in ("HEAD", "HEAD^")]
    assert [bool(batches) for batches in found] == [True, False]
