import os
import signal
import subprocess
import sys
import time

from tests.indexing.index_support import is_alive, wait_until

PARENT = """
from tests.processes.test_child import sleep_as_on_macos
from xnav.processes.child import Child
child = Child()
child.call(sleep_as_on_macos)
print(child.connection.recv(), flush=True)
input()
"""


def sleep_as_on_macos(connection):
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    connection.send(os.getpid())
    time.sleep(100)


def test_a_child_dies_with_its_parent_where_sigio_is_discarded(request):
    environment = os.environ | {"PYTHONPATH": str(request.config.rootpath)}
    command = [sys.executable, "-c", PARENT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as parent:
        child = int(parent.stdout.readline())
        assert is_alive(child)
        parent.kill()
    wait_until(lambda: not is_alive(child))
