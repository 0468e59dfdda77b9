"""Narrowing the symbol search, and the order of the project's tree."""

from contextlib import closing

from xnav.queries.navigator import Navigator

TREE = {
    "all.h": "void apple(void);\nvoid berry(void);\nvoid cherry(void);\n",
    "one/a.c": '#include "all.h"\nstatic void go(void) { berry(); berry(); berry(); berry(); berry(); berry(); }\n',
    **{f"two/{name}.c": '#include "all.h"\nstatic void go(void) { cherry(); }\n' for name in "bcde"},
}


def order(nav):
    return list(dict.fromkeys(node.name for node in nav.session.sidebar.tree.items))


def test_a_folder_narrows_the_symbol_search(browse):
    nav = browse(None, TREE, size=(80, 24)).press("sgo two/")
    assert "two/b.c" in nav.screen
    assert "one/a.c" not in nav.screen
    assert nav.press("<enter>").here.startswith("two/b.c: static void |go")


def test_the_tree_is_sorted_by_an_estimate_of_use_and_back_by_name(browse):
    nav = browse(None, TREE).press("3^")
    assert order(nav) == ["cherry", "apple", "berry", "go"]
    assert nav.session.sidebar.tree.current.name == "cherry"
    assert "Outline  By use  Files" in nav.screen
    assert order(nav.press("^")) == ["apple", "berry", "cherry", "go"]
    assert "Outline  Symbols  Files" in nav.screen


def test_the_order_follows_the_counts_once_the_index_is_deep(browse):
    nav = browse(None, TREE)
    with closing(Navigator(str(nav.root))) as other:
        other.refresh()
        other.deepen_index()
    nav.session.project.is_deep = True
    assert order(nav.press("2^"))[:2] == ["berry", "cherry"]
