"""The background job, which runs the real extractor."""

import queue
import subprocess

from tests.indexing.index_support import is_alive, start_script, wait_until
from xnav.queries.front_end import FrontEndNavigator
from xnav.store import locks
from xnav.workspace.cache import index_path


def finish(navigator):
    reports = queue.Queue()
    navigator.complete_index_in_background(reports.put)
    navigator.complete_index_in_background(reports.put)
    while (progress := reports.get(timeout=60)).done < progress.total:
        pass
    return progress


def test_the_job_completes_the_index_and_again_after_a_change(make_tree):
    root = make_tree({"a.c": "int first;", "b.c": "int second;"})
    notices = []
    navigator = FrontEndNavigator(str(root), on_notice=notices.append)
    index = navigator._index
    index.refresh()
    generation = index.generation
    assert not index.is_complete
    assert finish(navigator)[:3] == ("extract", 2, 2)
    assert index.generation > generation
    assert (index.is_complete, set(index.files_declaring("second"))) == (True, {"b.c"})

    (root / "a.c").write_text("int third;")
    assert (index.refresh(), index.is_complete) == ({"a.c"}, False)
    finish(navigator)
    assert (index.is_complete, set(index.files_declaring("third")), notices) == (True, {"a.c"}, [])
    navigator.close()


def test_the_job_dies_with_its_parent(make_tree):
    root = make_tree({"a.c": "int a;"})
    script = """
from xnav.queries.front_end import FrontEndNavigator
navigator = FrontEndNavigator(sys.argv[1])
navigator.complete_index_in_background(lambda _: None)
print(flush=True)
input()
"""
    with (
        locks.locked(index_path(str(root)), "extract", print),
        start_script(script, root, stdin=subprocess.PIPE) as parent,
    ):
        parent.stdout.readline()
        [job] = subprocess.check_output(["pgrep", "-P", str(parent.pid)]).split()
        assert is_alive(int(job))
        parent.kill()
        wait_until(lambda: not is_alive(int(job)))
