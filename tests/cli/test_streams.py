import os
import subprocess
import sys

import pytest


@pytest.fixture
def shell(make_tree):
    root = make_tree({"a.c": "int foo;\n", "make.log": "../a.c:1:5: warning: no\r\n".encode("utf-16")})

    def run(command):
        script = f"'{sys.executable}' -m xnav -C . {command}"
        done = subprocess.run(
            ["bash", "-c", script], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize("command", ["def foo >&-", "def - <&-", "cscope -l <&-", "--help >&-"])
def test_a_closed_stream_is_named(shell, command):
    status, _, errors = shell(command)
    assert (status, errors) == (2, "xnav: standard input or output is closed\n")


@pytest.mark.parametrize("redirection", ["2>&-", "<&- 2>&-", "2>/dev/full"])
def test_messages_that_cannot_be_shown_cost_no_rows(shell, redirection):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    assert shell(f"def nosuch foo {redirection}")[:2] == (0, "a.c:1:5:int foo;\n")


@pytest.mark.parametrize("source", ["make.log", "- <make.log", "<(cat make.log)"])
def test_a_log_is_read_from_a_file_or_a_pipe(shell, source):
    assert shell(f"trace --format pretty {source}") == (0, "a.c\n    1  int foo;  [warning: no]\n", "")
