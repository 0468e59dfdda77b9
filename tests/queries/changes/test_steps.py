"""A walk gives the same rows wherever its steps are taken, and takes none twice."""

import time
from contextlib import closing

import pytest

from tests.queries.changes.test_impact import scopes
from xnav.model.changes import ChangeRequest
from xnav.processes.pool import Pool
from xnav.queries.changes import impact
from xnav.queries.changes.steps import BaseMethod, Declared, Steps
from xnav.queries.navigator import Navigator

COUNT = 12
SHAPES = {
    "a.h": "int leaf();\nstruct Shape { virtual int area(); };\n"
    + "".join(f"struct S{n} : Shape {{ int area() override; }};\nint f{n}();\n" for n in range(COUNT)),
    "leaf.cc": "int leaf() { return 1; }\n",
    **{
        f"s{n}.cc": f'#include "a.h"\nint S{n}::area() {{ return leaf(); }}\nint f{n}() {{ return S{n}().area(); }}\n'
        for n in range(COUNT)
    },
    "a_test.cc": '#include "a.h"\nTEST(T, any) { Shape *shape; shape->area(); }\nTEST(T, idle) { }\n'
    + "".join(f"TEST(T, t{n}) {{ f{n}(); }}\n" for n in range(COUNT)),
}
TESTS = sorted(["T.any?:2", *(f"T.t{n}:3" for n in range(COUNT))])


@pytest.fixture
def repository(make_repository):
    repository = make_repository(SHAPES)
    repository.write({"leaf.cc": "int leaf() { return 2; }\n"})
    return repository


@pytest.fixture
def taken_here(monkeypatch):
    """The subjects of the steps that this process works out."""
    subjects, uses_from = [], Steps._uses_from
    monkeypatch.setattr(Steps, "_uses_from", lambda self, subject: subjects.append(subject) or uses_from(self, subject))
    return subjects


@pytest.fixture
def left_to_workers(monkeypatch):
    """The asking process would finish so short a walk before a worker has started."""
    monkeypatch.setattr(impact, "STEPS_WORTH_STARTING", 1)
    monkeypatch.setattr(Pool, "take_back", lambda *_: None)


def answer(repository, jobs, ask=lambda change: change.affected_tests(), on_notice=pytest.fail, of=""):
    with closing(Navigator(str(repository.root), jobs=jobs, on_notice=on_notice)) as navigator:
        navigator.refresh()
        with navigator.change(ChangeRequest(of)) as change:
            assert change.symbols
            return sorted(scopes(ask(change)))


def test_the_calls_of_a_base_method_are_found_once_for_all_its_overriders(repository, taken_here):
    assert answer(repository, 1) == TESTS
    assert [each.symbol.qualified for each in taken_here if isinstance(each, BaseMethod)] == ["Shape::area"]


def test_the_steps_of_workers_are_stored_and_go_when_an_edit_outdates_them(repository, taken_here, left_to_workers):
    assert answer(repository, 2) == answer(repository, 1) == TESTS
    assert taken_here == []
    repository.write({"a_test.cc": SHAPES["a_test.cc"].replace("f0();", "").replace("idle) { }", "idle) { f1(); }")})
    repository.git("commit", "-qm", "Other tests", "a_test.cc")
    assert {*answer(repository, 2)} ^ {*TESTS} == {"T.t0:3", "T.idle:3"}


def test_a_commit_that_is_checked_out_has_the_steps_of_the_disk(repository, taken_here):
    repository.git("commit", "-qam", "Two")
    repository.write({"notes.txt": "untracked"})
    assert answer(repository, 1, of="HEAD") == TESTS
    taken_here.clear()
    assert answer(repository, 1, of="HEAD") == TESTS
    assert taken_here == []


@pytest.mark.parametrize("path", ["a_test.cc", "untracked_test.cc"])
def test_a_commit_does_not_get_the_tests_that_only_the_disk_has(repository, path):
    repository.git("commit", "-qam", "Two")
    repository.write({path: '#include "a.h"\nTEST(T, later) { leaf(); }\n'})
    assert answer(repository, 1, of="HEAD") == TESTS


def test_workers_get_the_other_steps_while_this_process_is_at_a_long_one(repository, monkeypatch, taken_here):
    uses_from, is_free = Steps._uses_from, []

    def slowly(steps, subject):
        workers, deadline = steps._analysis.workers, time.monotonic() + 60
        while not (is_free or workers.are_free or time.monotonic() > deadline):
            steps._analysis.checkpoint()
            time.sleep(0.01)
        is_free.append(workers.are_free)
        return uses_from(steps, subject)

    monkeypatch.setattr(impact, "STEPS_WORTH_STARTING", 1)
    monkeypatch.setattr(Steps, "_uses_from", slowly)
    assert answer(repository, 2) == TESTS
    assert is_free[0]
    assert sum(each.name == "area" for each in taken_here if isinstance(each, Declared)) == 1


def test_workers_take_the_steps_to_a_depth_too(repository, taken_here, left_to_workers):
    rows = answer(repository, 2, lambda change: change.impact(3))
    assert taken_here == []
    assert [sum(row.endswith(f":{depth}") for row in rows) for depth in (1, 2, 3)] == [COUNT, COUNT + 1, COUNT]


def test_a_file_that_changes_under_a_worker_is_told_of_and_leaves_no_step_behind(repository, left_to_workers):
    def after_an_edit(change):
        repository.write({"a_test.cc": "\n" + SHAPES["a_test.cc"]})
        return change.affected_tests()

    notices = []
    assert answer(repository, 2, after_an_edit, notices.append) == []
    assert any("a_test.cc changed while it was being read" in notice for notice in notices)
    repository.write({"a_test.cc": SHAPES["a_test.cc"]})
    assert answer(repository, 2) == TESTS
