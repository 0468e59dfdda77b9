import signal
import subprocess
import sys

import pytest

from xnav.model import XnavError
from xnav.store import locks

HOLDER = """
import sys
from xnav.store import locks
locks.STALLED_SECONDS = 0.2
with locks.locked(sys.argv[1], "scan", print):
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def holder(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "STALLED_SECONDS", 1.0)
    command = [sys.executable, "-c", HOLDER, tmp_path / "index"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.kill()


def test_a_living_holder_is_named_and_waited_for(holder, tmp_path):
    named = []

    def outwait_the_limit(name):
        named.append(name)
        if len(named) == 75:
            holder.stdin.close()

    with locks.locked(str(tmp_path / "index"), "scan", outwait_the_limit):
        assert len(named) >= 75 and named[0] == f"xnav process {holder.pid}"


def test_a_suspended_holder_is_not_waited_for(holder, tmp_path):
    holder.send_signal(signal.SIGSTOP)
    refusal = pytest.raises(XnavError, match=f"xnav process {holder.pid} was suspended")
    with refusal, locks.locked(str(tmp_path / "index"), "scan", lambda name: None):
        pass
