import random
from contextlib import closing

import pytest

from xnav.indexing.includes.search import IncludeSearch
from xnav.languages.prelude import PRELUDE
from xnav.queries.navigator import Navigator

TREE = """
    src/main.c src/util.h src/net/util.h include/util.h include/lib/api.h tools/include/lib/api.h tools/run.c
    arch/arm/include/asm/io.h arch/x86/include/asm/io.h arch/x86/boot.c tools/include/asm/io.h win/Window.h
"""


@pytest.mark.parametrize(
    ("includer", "spelled", "targets"),
    [
        ("src/main.c", "util.h", "src/util.h"),
        ("src/net/util.h", "../util.h", "src/util.h"),
        ("src/net/util.h", "util.h", "src/util.h"),
        ("src/main.c", "./net/util.h", "src/net/util.h"),
        ("src/main.c", "../../elsewhere/net/util.h", ""),
        ("tools/run.c", "../../net/util.h", "src/net/util.h"),
        ("src/main.c", "lib/api.h", "include/lib/api.h"),
        ("tools/run.c", "lib/api.h", "tools/include/lib/api.h"),
        ("arch/x86/boot.c", "asm/io.h", "arch/x86/include/asm/io.h"),
        ("src/main.c", "asm/io.h", "arch/arm/include/asm/io.h arch/x86/include/asm/io.h"),
        ("src/main.c", "win\\window.h", "win/Window.h"),
        ("src/main.c", "b/api.h", ""),
        ("src/main.c", "main.c", ""),
        ("tools/run.c", "/home/ci/app/src/net/util.h", "src/net/util.h"),
    ],
)
def test_resolution(includer, spelled, targets):
    assert IncludeSearch(TREE.split(), {}).resolve(includer, spelled) == tuple(targets.split())


def test_visible_is_what_the_includes_reach_cycles_and_all(index_of):
    chance = random.Random(3)
    names = [f"{number}.h" for number in range(40)]
    edges = {name: set(chance.choices(names, k=chance.randrange(4))) - {name} for name in names}
    index = index_of({name: "".join(f'#include "{each}"\n' for each in edges[name]) for name in names})
    for name in names:
        reached = {name}
        for _ in names:
            reached = reached.union(*(edges[each] for each in reached))
        visible = index.visible(name)
        assert sorted(visible) == sorted({*reached, PRELUDE})
        assert {each for each in names if each in visible} == reached
        assert index.includers(name) == sorted(each for each in names if name in edges[each])


def test_a_chain_of_includes_deeper_than_the_stack(index_of):
    index = index_of({f"{number}.h": f'#include "{number + 1}.h"' for number in range(1500)})
    assert len(index.visible("0.h")) == 1501


def test_macros_come_from_what_a_file_sees_else_from_any_header(index_of):
    index = index_of(
        {
            "app/main.c": '#include "far.h"\n#include "near.h"\n#define OWN own',
            "app/near.h": "#define SEEN near",
            "a/far.h": "#define SEEN far",
            "unseen.h": "#define SEEN unseen\n#define LOOSE header\n#define __loose x\n#define loose x",
            "other.c": "#define LOOSE source",
        }
    )
    surroundings = index.surroundings("app/main.c")
    assert surroundings.macro_texts(b"SEEN") == [b" near", b" far"]
    assert surroundings.macro_texts(b"LOOSE") == [b" header"]
    assert surroundings.macro_texts(b"__loose") == [b" x"]
    assert surroundings.macro_texts(b"loose") == surroundings.macro_texts(b"OWN") == []
    assert not any(surroundings.may_define(b"name%d" % number) for number in range(20))
    assert surroundings.may_define(b"SEEN")


def test_fragments(index_of):
    surroundings = index_of({"a.c": "", "ops/list.def": "OP(add)\r\n", "b.h": ""}).surroundings("a.c")
    assert surroundings.fragment("list.def") == ("ops/list.def", b"OP(add)\n")
    assert surroundings.fragment("b.h") is surroundings.fragment("gone.inc") is None


def test_a_smaller_family_of_platform_headers_above_a_larger_one_is_seen_too(index_of):
    headers = [f"arch/{each}/include/uapi/asm/signal.h" for each in ("arm", "mips", "x86")]
    headers += [f"arch/{each}/include/asm/signal.h" for each in ("arm", "x86")]
    index = index_of({"kernel/a.c": "#include <asm/signal.h>"} | dict.fromkeys(headers, ""))
    assert sorted(index.includes("kernel/a.c")[0].targets) == sorted(headers)


def test_the_generic_headers_stand_in_only_in_a_kbuild_tree(make_tree, open_index):
    root = make_tree({"a.c": "#include <asm/io.h>", "include/asm-generic/io.h": "", "include/linux/other.h": ""})
    index = open_index(root)
    assert "include/asm-generic/io.h" not in index.visible("a.c")
    (root / "include/linux/kconfig.h").touch()
    index.refresh()
    assert "include/asm-generic/io.h" in index.visible("a.c")


CHIPS = {"a.c": "#include <asm/arch/pll.h>", "asm/arch-oak/pll.h": "", "asm/arch-yew/pll.h": ""}


def test_a_link_to_a_folder_is_followed_to_wherever_it_points_now(make_tree, open_index):
    root = make_tree(CHIPS)
    index = open_index(root)
    for chip in ("arch-yew", "arch-oak"):
        (root / "asm/arch").unlink(missing_ok=True)
        (root / "asm/arch").symlink_to(chip)
        index.refresh()
        assert index.includers(f"asm/{chip}/pll.h") == ["a.c"]
        assert sorted(index.visible("a.c")) == sorted(["a.c", f"asm/{chip}/pll.h", PRELUDE])


def test_links_to_folders_may_follow_one_another_and_lead_upwards():
    links = {"include/asm/": "arm/", "arm/arch/": "arm/arch-yew/", "include/self/": ""}
    search = IncludeSearch(["top.h", "arm/arch-oak/pll.h", "arm/arch-yew/pll.h"], links)
    assert search.resolve("a.c", "arch/pll.h") == ("arm/arch-yew/pll.h",)
    assert search.resolve("a.c", "asm/arch/pll.h") == ("arm/arch-yew/pll.h",)
    assert search.resolve("a.c", "self/top.h") == ("top.h",)


def test_a_revision_has_its_own_links_to_folders(make_repository):
    repository = make_repository(CHIPS)
    for chip in ("arch-yew", "arch-oak"):
        (repository.root / "asm/arch").unlink(missing_ok=True)
        (repository.root / "asm/arch").symlink_to(chip)
        repository.commit({}, chip)
    with closing(Navigator(str(repository.root), revision="HEAD~", jobs=1)) as navigator:
        assert [row.symbol for row in navigator.includes("a.c")] == ["asm/arch-yew/pll.h"]


def test_the_tabs_of_a_sketch_see_one_another(make_tree, open_index):
    root = make_tree({"feeder/feeder.ino": "", "other/other.ino": "", "core/Arduino.h": ""})
    index = open_index(root)
    (root / "feeder/motor.ino").touch()
    index.refresh()
    assert set(index.visible("feeder/feeder.ino")) == {
        "feeder/feeder.ino",
        "feeder/motor.ino",
        "core/Arduino.h",
        PRELUDE,
    }
