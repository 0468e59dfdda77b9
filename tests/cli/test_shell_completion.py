import os
import pty
import select
import shutil
import subprocess
import sys

import pytest

from xnav.cli.completion import choices

SET_UP = {
    "bash": (["--norc", "--noprofile", "-i"], 'eval "$(xnav completion bash)"'),
    "zsh": (["-f", "-i"], 'autoload -U compinit; compinit -u -D; eval "$(xnav completion zsh)"'),
}


@pytest.fixture
def root(make_tree, monkeypatch):
    folder = make_tree({"my src/door.cpp": "struct DoorKnob { void turnLeft(); int size; };\n"})
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["call"], ["callers", "callees", "callpath"]),
        (["refs", "--ex"], ["--exact"]),
        (["refs", "--role", "w"], ["write"]),
        (["refs", "--exact", "Door"], ["DoorKnob"]),
        (["def", "DoorKnob::"], ["DoorKnob::size", "DoorKnob::turnLeft"]),
        (["-C", "my src", "outline", ""], ["door.cpp"]),
        (["-C", ""], ["my src/"]),
        (["search", "defs:turn"], ["defs:turnLeft"]),
        (["status", ""], []),
    ],
)
def test_choices(root, words, expected):
    assert choices(words) == expected


@pytest.mark.parametrize("shell", SET_UP)
def test_tab_in_a_real_shell(root, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    flags, set_up = SET_UP[shell]
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    environment = os.environ | {"PATH": path, "TERM": "dumb", "HISTFILE": os.devnull, "INPUTRC": os.devnull}
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([shell, *flags], env=environment, start_new_session=True, **streams)

    def expect(keys, wanted):
        os.write(ours, keys.encode() + b"\n")
        screen = b""
        while wanted not in screen:
            assert select.select([ours], [], [], 20)[0], screen
            screen += os.read(ours, 4096)

    try:
        expect(f"{set_up}; echo re''ady", b"ready")
        expect("xnav def Door\t\b::tu\t--json", b'"target": "DoorKnob::turnLeft"')
        expect("xnav outl\tmy\td\t--json", b'"target": "my src/door.cpp"')
        expect("xnav search defs:DoorK\t--json", b'"target": "defs:DoorKnob"')
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
