"""The navigator as a process, on a real pseudo-terminal."""

import base64
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.tui.terminal import PATIENCE_SECONDS, XNAV, Terminal

LEAVE_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"


def start(root, *arguments, **options):
    return Terminal([*XNAV, "-C", root, *arguments], **options)


def test_a_burst_typed_before_the_first_run_has_even_started(sample):
    with start(sample) as terminal:
        terminal.send("sQueue::push\rrjjj\rsBroker::deliver\rr")
        terminal.wait_for("Lines matching refs:deliver")
        terminal.send("\x0f\x0f")
        terminal.wait_for("Lines matching refs:push")
        terminal.wait_for(lambda: "src/broker.cpp:42:14" in terminal.lines[-2])


def test_escape_in_a_burst_loses_no_key_and_stray_bytes_do_no_harm(sample):
    with start(sample, "src/main.cpp") as terminal:
        terminal.wait_for("a tiny message broker")
        terminal.send(b"sjunk\x1b\xff\xfe/junk\x1b\x1bsQueue::pop\r\x1b[B\x1b[Br")
        terminal.wait_for("Lines matching refs:pop_front")


def test_pasted_text_goes_into_a_prompt_and_is_never_commands(sample):
    with start(sample, "src/main.cpp") as terminal:
        terminal.wait_for("a tiny message broker")
        terminal.send("\x1b[200~qqq\x1b[201~s\x1b[200~Queue::pop\n\x1b[201~\rY")
        terminal.wait_for("Copied relay::Queue::pop")
        assert b"\x1b]52;c;" + base64.b64encode(b"relay::Queue::pop") + b"\a" in terminal.output


@pytest.mark.parametrize("ending", ["q", signal.SIGTERM, signal.SIGINT])
def test_the_terminal_is_restored(sample, ending):
    with start(sample, "src/main.cpp") as terminal:
        terminal.wait_for("a tiny message broker")
        assert terminal.modes != terminal.modes_before
        terminal.send(ending) if ending == "q" else terminal.process.send_signal(ending)
        assert terminal.wait_for_exit() == 0
        assert terminal.modes == terminal.modes_before
        assert SHOW_CURSOR in terminal.output.rpartition(LEAVE_SCREEN)[2]
        assert b"Traceback" not in terminal.output


def test_a_cache_that_cannot_be_made_ends_it_with_one_line(sample):
    with start(sample, XNAV_CACHE=str(sample / "src/main.cpp/cache")) as terminal:
        assert terminal.wait_for_exit() == 2
        assert terminal.modes == terminal.modes_before
        assert b"main.cpp/cache" in terminal.output.rpartition(LEAVE_SCREEN)[2]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_dropped_connection_leaves_no_process(make_tree):
    root = make_tree({f"f{number}.c": f"int f{number}(void);\n" * 300 for number in range(300)})
    with start(root, "f0.c") as terminal:
        terminal.wait_for(lambda: len(in_session(terminal.process.pid)) > 1)
        terminal.hang_up()
        assert terminal.process.wait(PATIENCE_SECONDS) == 0
        deadline = time.monotonic() + PATIENCE_SECONDS
        while in_session(terminal.process.pid) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert in_session(terminal.process.pid) == []


def in_session(leader):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, session, *_ = status.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(session) == leader and state != "Z":
            found.append(status.parent.name)
    return found


def test_the_editor_gets_the_terminal_and_gives_it_back(sample):
    editor = """sh -c 'echo editing; read line; echo "int $line;" >> "$2"' editor"""
    with start(sample, "src/clock.cpp", EDITOR=editor) as terminal:
        terminal.send("e")
        terminal.wait_for("editing")
        terminal.send("added\r")
        terminal.wait_for("int added;")
        terminal.send("sadded\rr")
        terminal.wait_for("Lines matching refs:added")


def test_a_resize_and_the_mouse(sample):
    with start(sample, "src/queue.cpp") as terminal:
        terminal.wait_for("Queue::drain(")
        terminal.resize(60, 20)
        terminal.wait_for(lambda: "q quit" in terminal.lines[19] and "Outline" not in terminal.screen)
        terminal.send("\x1b[<0;8;8M\x1b[<0;8;8m" * 2)
        terminal.wait_for("include/relay/message.h")


def test_repainting_only_what_changed_leaves_the_same_screen_as_repainting_all(sample):
    with start(sample, "Broker::run", size=(80, 24)) as terminal:
        for keys, text in (
            ("jjlp", "pending"),
            ("r", "Lines"),
            ("jj?", "Help"),
            ("qsw", "Symbol"),
            ("\x1bKc+y", "Copied"),
        ):
            terminal.send(keys)
            terminal.wait_for(text)
        terminal.wait_for(lambda: "searching" not in terminal.screen and "indexing" not in terminal.screen)
        before = terminal.lines[:-1]
        terminal.show(b"\x1b[2J")
        terminal.send("\x0c")
        terminal.wait_for(lambda: terminal.lines[:-1] == before)


def test_the_kitty_keyboard_protocol(sample):
    with start(sample, "Queue::pop") as terminal:
        shift, capital_y = "\x1b[57441;2u", "\x1b[121;2;89u"
        terminal.send(shift + capital_y + shift)
        terminal.wait_for("Copied relay::Queue::pop")


def test_no_colour_and_no_unicode(make_tree):
    with start(make_tree({"a.c": "int a; // größe 漢\n"}), "a", NO_COLOR="1", LC_ALL="C") as terminal:
        terminal.send("r")
        terminal.wait_for("1 line in 1 file")
        assert "// gr??e ??" in terminal.screen
        assert terminal.output.isascii()
        assert codes(terminal.output) <= {0, 1, 2, 3, 4, 7}


def test_16_colours(sample):
    with start(sample, "Queue::pop", TERM="xterm", COLORTERM="") as terminal:
        terminal.send("pr")
        terminal.wait_for("in drain()")
        assert {32, 35, 36} <= codes(terminal.output)
        assert not codes(terminal.output) & {38, 48}


def codes(output):
    return {int(code) for sequence in re.findall(rb"\x1b\[([\d;]+)m", output) for code in sequence.split(b";")}


def test_the_first_paint_waits_for_no_parser_or_database():
    script = "import sys, xnav.tui.main, xnav.tui.terminal.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"tree_sitter", "sqlite3", "sqlite_utils", "xnav.queries.navigator"} & set(loaded)


def test_ctrl_bracket_is_escape_under_the_kitty_protocol(sample):
    with start(sample, "Queue::pop") as terminal:
        terminal.send("sjunk\x1b[91;5uY")
        terminal.wait_for("Copied relay::Queue::pop")


@pytest.mark.parametrize("by_key", [True, False])
def test_suspending_without_a_shell_does_not_hang(sample, by_key):
    with start(sample, "src/main.cpp") as terminal:
        terminal.wait_for("a tiny message broker")
        terminal.send("\x1a") if by_key else terminal.process.send_signal(signal.SIGTSTP)
        terminal.wait_for("There is no shell to suspend to")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0


def test_suspending_to_a_shell_and_coming_back(sample):
    with Terminal(["sh", "-i"], PS1="ready> ", ENV="") as terminal:
        terminal.send(shlex.join([*XNAV, "-C", str(sample), "src/main.cpp"]) + "\r")
        terminal.wait_for("a tiny message broker")
        terminal.send("\x1a")
        terminal.wait_for("Stopped")
        terminal.show(b"\x1b[2J")
        terminal.send("fg\r")
        terminal.wait_for("a tiny message broker")
        assert "no shell" not in terminal.screen
        terminal.send("q")
        terminal.wait_for(lambda: terminal.output.rpartition(LEAVE_SCREEN)[2].endswith(b"ready> "))


def test_it_runs_with_no_home_folder(sample, monkeypatch):
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.delenv(f"XDG_{kind}_HOME")
    with start(sample, "Queue::pop", HOME="/dev/null") as terminal:
        terminal.send("Spending\r")
        terminal.wait_for("Lines matching pending")
        terminal.send("\rm")
        terminal.wait_for("cannot save /dev/null/")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
