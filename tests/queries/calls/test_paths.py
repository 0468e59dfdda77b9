import random
from itertools import islice

import pytest

from xnav.model import Location, Symbol
from xnav.queries.calls.paths import HANDLER_DETOUR, is_error_handler


def program(calls):
    prototypes = "".join(f"void {name}(void);\n" for name in calls)
    bodies = (
        f"void {name}(void) {{ {' '.join(f'{each}();' for each in called)} }}\n" for name, called in calls.items()
    )
    return {"a.c": prototypes + "".join(bodies)}


def paths(navigator, source, goal, via="", avoid=""):
    find = navigator.find
    found = navigator.call_paths(
        find(source), find(goal), via=list(map(find, via.split())), avoid=[find(each)[0] for each in avoid.split()]
    )
    return [" ".join(row.symbol for row in rows) for rows in islice(found, 1000)]


DIAMONDS = {"top": "ab", "a": "m", "b": "c", "c": "m", "m": "yz", "y": "z", "z": ""}


def test_next_paths_come_shortest_first(open_tree):
    found = paths(open_tree(program(DIAMONDS)), "top", "z")
    assert (found[0], sorted(found[1:3]), found[3:]) == ("a m z", ["a m y z", "b c m z"], ["b c m y z"])


def test_via_and_avoid(open_tree):
    navigator = open_tree(program(DIAMONDS))
    assert paths(navigator, "top", "z", via="c") == ["b c m z", "b c m y z"]
    assert paths(navigator, "top", "z", via="b y") == ["b c m y z"]
    assert paths(navigator, "top", "z", via="y b") == []
    assert paths(navigator, "top", "z", via="top z", avoid="a y") == ["b c m z"]
    assert paths(navigator, "top", "z", avoid="m") == []
    assert sorted(paths(navigator, "top", "z", via="m")) == sorted(paths(navigator, "top", "z"))


def test_a_path_through_a_handler_comes_after_a_longer_one(open_tree):
    calls = {"top": ["assertFailed", "a"], "assertFailed": ["z"], "a": "b", "b": "z", "z": ""}
    navigator = open_tree(program(calls))
    assert paths(navigator, "top", "z") == ["a b z", "assertFailed z"]
    assert paths(navigator, "top", "z", avoid="b") == paths(navigator, "top", "z", via="assertFailed")
    assert paths(navigator, "top", "assertFailed") == ["assertFailed"]


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("_serverAssertWithInfo", "function", True),
        ("ReportFatalError", "method", True),
        ("DCHECK_EQ", "macro", True),
        ("check_access", "function", False),
        ("login", "function", False),
        ("catalog_room", "function", False),
    ],
)
def test_handlers_are_told_by_whole_words(name, kind, expected):
    assert is_error_handler(Symbol(name, name, kind, Location("a.c"), ())) == expected


@pytest.mark.parametrize("seed", range(8))
def test_every_path_without_a_loop_comes_once_and_in_rank_order(open_tree, seed):
    chance = random.Random(seed)
    names = ["top", "a", "b", "c", "d", "panic", "z"]
    calls = {name: chance.sample(names, 3) for name in names}

    def onward(route):
        for each in calls[route[-1]]:
            if each not in route:
                yield from [" ".join([*route[1:], each])] if each == "z" else onward([*route, each])

    found = paths(open_tree(program(calls)), "top", "z")
    assert sorted(found) == sorted(onward(["top"]))
    ranks = [len(each.split()) + HANDLER_DETOUR * ("panic" in each) for each in found]
    assert ranks == sorted(ranks)
