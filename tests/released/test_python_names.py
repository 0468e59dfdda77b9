"""A program written against the first release keeps working: names may be added, and none may change."""

import inspect
from typing import get_args

import pytest

from tests.released import python_names as released
from xnav import model
from xnav.queries.navigator import Navigator

RECORDS = [name for name, value in vars(released).items() if hasattr(value, "_fields")]
METHODS = [name for name, _ in inspect.getmembers(released.Navigator, inspect.isfunction)]


@pytest.mark.parametrize("name", RECORDS)
def test_record_grows_only_at_its_end_and_with_defaults(name):
    then, now = getattr(released, name), getattr(model, name)
    assert now._fields[: len(then._fields)] == then._fields
    assert then._field_defaults.items() <= now._field_defaults.items()
    assert set(now._fields[len(then._fields) :]) <= set(now._field_defaults)
    assert {each for each in dir(then) if not each.startswith("_")} <= set(dir(now))


def test_vocabulary_and_exceptions_remain():
    for name in ("Role", "Kind", "Look"):
        assert set(get_args(getattr(released, name))) <= set(get_args(getattr(model, name)))
    assert model.Site == released.Site
    assert issubclass(model.XnavError, Exception)
    assert issubclass(model.Cancelled, Exception)


@pytest.mark.parametrize("name", METHODS)
def test_method_takes_every_call_that_it_took(name):
    then = inspect.signature(getattr(released.Navigator, name)).parameters
    now = inspect.signature(getattr(Navigator, name)).parameters
    positional = [each.name for each in then.values() if each.kind is not each.KEYWORD_ONLY]
    assert [each.name for each in now.values() if each.kind is not each.KEYWORD_ONLY][: len(positional)] == positional
    for old in then.values():
        assert old.default is old.empty or now[old.name].default == old.default
        assert old.name in now
    assert all(new.default is not new.empty for new in now.values() if new.name not in then)


def test_attributes_remain(open_tree):
    navigator = open_tree({"a.c": "int a;"})
    assert [name for name in released.Navigator.__annotations__ if not hasattr(navigator, name)] == []


def test_long_answers_are_still_iterators_of_batches(open_tree):
    navigator = open_tree({"a.c": "void f(void) {}\nvoid g(void) { f(); }"})
    [f], [g] = navigator.find("f"), navigator.find("g")
    answers = {
        "references": (navigator.references(f), [1, 2]),
        "callers": (navigator.callers(f), [2]),
        "callees": (navigator.callees(g), [2]),
        "call_path": (navigator.call_path(g, f), [2]),
        "search": (navigator.search("refs:f"), [1, 2]),
        "grep": (navigator.grep(r"g\("), [2]),
        "unused": (navigator.unused(), [2]),
        "expect_searches": (navigator.expect_searches("a.c", ["f"]), []),
    }
    for name, (batches, lines) in answers.items():
        assert iter(batches) is batches, name
        assert [row.line for batch in batches for row in batch] == lines, name
