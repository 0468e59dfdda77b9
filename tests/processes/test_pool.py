from contextlib import closing

from xnav.processes.pool import Pool


def test_large_tasks_and_large_results_do_not_wait_for_each_other():
    tasks = [letter * 2_000_000 for letter in "abc"]
    with closing(Pool(1, getattr, str, "upper")) as pool:
        results = dict(each for batch in pool.run((task, len(task)) for task in tasks) for each in batch)
    assert results == {task: task.upper() for task in tasks}
