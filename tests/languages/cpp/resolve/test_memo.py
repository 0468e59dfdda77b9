"""The memo's one policy for cycles and depth."""

from types import SimpleNamespace

import pytest

from xnav.languages.cpp.resolve.memo import DEEPEST, Memo, memoized
from xnav.languages.dependencies import Recorder


@pytest.fixture
def context():
    return SimpleNamespace(memo=Memo(Recorder()), asked=[], edges={})


@memoized(frozenset("?"))
def reachable(context, node):
    context.asked.append(node)
    return frozenset([node]).union(*(reachable(context, other) for other in context.edges.get(node, ())))


def test_a_whole_result_is_worked_out_once(context):
    context.edges = {"a": "bc", "b": "c"}
    assert reachable(context, "a") == reachable(context, "a") == set("abc")
    assert context.asked == ["a", "b", "c"]


def test_no_result_inside_a_cycle_is_kept(context):
    context.edges = {"a": "b", "b": "ac"}
    assert reachable(context, "a") == set("abc?")
    # Asked from inside "a", the answer for "b" lacked "a".
    assert reachable(context, "b") == set("abc?")
    assert context.asked.count("c") == 1


def test_a_kept_result_does_not_carry_a_question_past_the_limit(context):
    context.edges = {number: [number - 1] for number in range(1, DEEPEST + 10)}
    cut_short = reachable(context, DEEPEST + 5)
    assert "?" in cut_short
    assert reachable(context, 20) == set(range(21))
    assert reachable(context, DEEPEST + 5) == cut_short


def test_results_that_cannot_be_kept_do_not_take_exponential_time(context):
    context.edges = {number: [number + 1, number + 1, 0] for number in range(60)}
    assert "?" in reachable(context, 0)
    assert len(context.asked) < 1_000


def test_an_exception_leaves_nothing_half_made(context):
    context.edges = {"a": "b", "b": None}
    with pytest.raises(TypeError):
        reachable(context, "a")
    context.edges["b"] = ""
    assert reachable(context, "a") == set("ab")


def test_a_guess_is_passed_on_by_a_kept_result(context):
    @memoized(None)
    def guessing(context):
        context.memo.guess = "a hunch"

    guessing(context)
    context.memo.guess = ""
    guessing(context)
    assert context.memo.guess == "a hunch"
