import pytest

from xnav.model import Cancelled
from xnav.queries.front_end import FrontEndNavigator as Navigator

TREE = {f"{n}.c": f"void f{n + 1}(void);\nvoid f{n}(void) {{ int idle; f{n + 1}(); }}" for n in range(6)} | {
    "idle.c": "void idle(void) {}\nint main(void) { idle(); }"
}
QUESTIONS = {
    "references": lambda navigator: navigator.references(navigator.find("idle")[0]),
    "callers": lambda navigator: navigator.callers(navigator.find("idle")[0]),
    "call_path": lambda navigator: navigator.call_paths(navigator.find("f0"), navigator.find("f5")),
    "search": lambda navigator: navigator.search("idle -f1"),
    "unused": lambda navigator: navigator.unused(),
}


@pytest.fixture
def open_with(make_tree, request):
    root = str(make_tree(TREE))

    def open_(**callbacks):
        navigator = Navigator(root, jobs=1, **callbacks)
        request.addfinalizer(navigator.close)
        navigator.refresh()
        return navigator

    return open_


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_a_cancelled_question_leaves_the_next_answer_whole(open_with, question):
    steps, is_wanted = [], False
    navigator = open_with(is_cancelled=lambda: len(steps) > 2 and not is_wanted, give_way=lambda: steps.append(1))
    with pytest.raises(Cancelled):
        list(question(navigator))
    is_wanted = True
    assert list(question(navigator)) == list(question(open_with()))


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_short_questions_overtake_a_long_one_without_changing_it(open_with, question):
    overtaking = []

    def give_way():
        navigator.refresh()
        overtaking.append(navigator.find("f3")[0].location.path)

    navigator = open_with(give_way=give_way)
    batches = list(question(navigator))
    assert batches == list(question(open_with()))
    assert batches and all(batches)
    assert len(overtaking) > 2 and set(overtaking) == {"3.c"}


def test_indexing_is_cancelled_too(open_with):
    with pytest.raises(Cancelled):
        open_with(is_cancelled=lambda: True)
