import re

import pytest

from xnav.cli.main import main
from xnav.model.rows import hit_span
from xnav.processes.pool import Pool
from xnav.queries.front_end import FrontEndNavigator as Navigator


@pytest.fixture
def root(make_tree, monkeypatch):
    monkeypatch.chdir(make_tree({"a.c": "int a;"}))


@pytest.mark.parametrize("error", [KeyError("a\nb"), RecursionError(), AssertionError(), StopIteration()])
def test_unexpected_exception_is_one_line_and_status_2(xnav, monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.delenv("XNAV_STRICT")
    monkeypatch.setattr(Navigator, "find", fail)
    assert xnav("def", "a", status=2) == ""
    [line] = xnav.errors
    assert re.match(rf"xnav: internal error at xnav/cli/\w+\.py:\d+: {type(error).__name__}", line)


def test_strict_mode_raises(root, monkeypatch):
    monkeypatch.setattr(Navigator, "find", lambda *_, **__: {}["a"])
    with pytest.raises(KeyError):
        main(["def", "a"])


def test_exception_in_a_worker_process_says_where_it_was_raised(xnav, monkeypatch):
    monkeypatch.delenv("XNAV_STRICT")
    monkeypatch.setattr(Navigator, "find", lambda *_, **__: list(Pool(1, hit_span, None).run([("a.c", 1)])))
    xnav("def", "a", status=2)
    [line] = xnav.errors
    assert re.match(r"xnav: internal error at xnav/model/rows\.py:\d+: AttributeError", line)
