from contextlib import closing

from xnav.processes.pool import Pool


def test_large_tasks_and_large_results_do_not_wait_for_each_other():
    tasks = [letter * 2_000_000 for letter in "abc"]
    with closing(Pool(1, getattr, str, "upper")) as pool:
        results = dict(each for batch in pool.run((task, len(task)) for task in tasks) for each in batch)
    assert results == {task: task.upper() for task in tasks}


def test_a_task_can_be_taken_back_until_a_worker_has_it():
    with closing(Pool(1, getattr, str, "upper")) as pool:
        pool.add((letter, 1) for letter in "abcd")
        assert pool.poll(waits=False) == []  # The worker is only starting.
        assert pool.take_back() == "d"
        assert [each for batch in pool.run([("e", 1)]) for each in batch] == [*zip("eabc", "EABC", strict=True)]
        assert pool.take_back() is None
