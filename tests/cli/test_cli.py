import io
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from xnav.cli.arguments import COMMANDS, FLAGS
from xnav.cli.launch import starting_point

XNAV = [sys.executable, "-m", "xnav"]
QUEUE = """\
#include "jobs.h"
namespace net {
struct Queue {
  JobList pending;
  /// Hand over what waits.
  virtual void drain(JobList &pending);
  int depth() { return pending.size() + pending.size(); }
};
struct Worker : Queue { void drain(JobList &pending) override; };
void Worker::drain(JobList &pending) {
  pending.clear();
}
}
"""
TREE = {
    ".xnav.toml": "",
    "src/jobs.h": "struct JobList { int size(); void clear(); };\n",
    "src/queue.cpp": QUEUE,
    "tests/any.cpp": '#include "../src/jobs.h"\ntemplate <class T> void any(T t) { t.clear(); }\n',
    "notes.txt": "",
}


@pytest.fixture
def root(make_tree, monkeypatch):
    folder = make_tree(TREE)
    monkeypatch.chdir(folder)
    return folder


def places(output):
    return [":".join(line.split(":")[:2]) for line in output.splitlines()]


def test_json_row(xnav):
    assert json.loads(xnav("def", "--json", "Worker::drain")) == {
        "target": "Worker::drain",
        "path": "src/queue.cpp",
        "line": 10,
        "column": 14,
        "name": "drain",
        "symbol": "net::Worker::drain",
        "kind": "method",
        "role": "definition",
        "match": "exact",
        "scope": "net::Worker",
        "text": "void Worker::drain(JobList &pending) {",
    }


def test_lines_format(xnav):
    assert xnav("search", "--format", "lines", "refs:pending").splitlines() == [
        "Lines Matching refs:pending",
        "src/queue.cpp",
        "4 JobList pending; member in net::Queue",
        "6 virtual void drain(JobList &pending); argument",
        "7 int depth() { return pending.size() + pending.size(); } in depth()",
        "9 struct Worker : Queue { void drain(JobList &pending) override; }; argument",
        "10 void Worker::drain(JobList &pending) { in drain() argument",
        "11 pending.clear(); in drain()",
    ]


def test_pretty_format_puts_possible_rows_last(xnav):
    lines = xnav("refs", "--format", "pretty", "JobList::clear").splitlines()
    assert lines[4] == "   11  pending.clear();  [call in net::Worker::drain()]"
    assert lines[6:9] == ["Possible (1)", "", "tests/any.cpp"]
    assert lines[9].startswith("    2? template")


def test_context_joins_stretches_that_touch(xnav):
    lines = xnav("refs", "--context", "1", "Queue::pending", "JobList::clear", "--path", "queue").splitlines()
    assert [line[:5].strip() for line in lines] == [
        "src/q",
        "3",
        "4",
        "5",
        "6",
        "7",
        "8",
        "",
        "src/q",
        "10",
        "11",
        "12",
    ]
    assert lines[3] == "    5    /// Hand over what waits."
    apart = xnav("search", "--context", "1", "namespace OR Worker").splitlines()
    assert [line[:5].strip() for line in apart[1:]] == ["1", "2", "3", "--", "8", "9", "10", "11"]


def test_vimgrep_paths_open_from_the_current_folder(xnav, root, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(root / "tests")
    assert xnav("def", "../src/queue.cpp:4:5") == "../src/jobs.h:1:8:struct JobList { int size(); void clear(); };\n"
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert places(xnav("-C", str(root), "def", "src/queue.cpp:4:5:")) == [f"{root}/src/jobs.h:1"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("def src/queue.cpp:1:12", "jobs.h:1"),
        ("refs Queue::pending", "queue.cpp:4 queue.cpp:7 queue.cpp:7"),
        ("refs clear --exact", "jobs.h:1 queue.cpp:11"),
        ("refs clear --role call", "queue.cpp:11 any.cpp:2"),
        ("refs clear --path any", "any.cpp:2"),
        ("callers --no-tests clear", "queue.cpp:11"),
        ("callees Worker::drain", "queue.cpp:11"),
        ("callpath Worker::drain clear", "queue.cpp:11"),
        ("bases Worker", "queue.cpp:3"),
        ("derived Queue", "queue.cpp:9"),
        ("overrides Queue::drain", "queue.cpp:10"),
        ("overridden Worker::drain", "queue.cpp:6"),
        ("outline src/jobs.h", "jobs.h:1 jobs.h:1 jobs.h:1"),
        ("includes src/queue.cpp", "queue.cpp:1"),
        ("includers src/jobs.h", "queue.cpp:1 any.cpp:1"),
        ("search defs:JobList OR waits -path:jobs", "queue.cpp:5"),
        ("refs --family Worker::drain", "queue.cpp:6 queue.cpp:9 queue.cpp:10"),
        ("symbols wkdrain", "queue.cpp:10"),
        ("members Worker", "queue.cpp:10"),
        ("unused tests", "any.cpp:2"),
    ],
)
def test_command_lists(xnav, arguments, expected):
    assert [os.path.basename(place) for place in places(xnav(*arguments.split()))] == expected.split()


def test_info(xnav):
    about = json.loads(xnav("info", "--json", "Queue::drain"))
    assert (about["doc"], about["counts"]) == ("Hand over what waits.", {"declaration": 1})
    assert re.search(r"^field net::Queue::pending\n(.*\n)*  type +JobList\n", xnav("info", "Queue::pending"))


def test_targets_from_standard_input_go_on_after_one_that_fails(xnav, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\ufeffQueue\r\n\nnothing\ngone.c:1:1\nWorker\n"))
    assert [json.loads(line)["target"] for line in xnav("def", "--json", "-").splitlines()] == ["Queue", "Worker"]
    assert xnav.errors == ["xnav: nothing: no such symbol", "xnav: gone.c: no such file"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("def nothing", 1, "nothing: no such symbol"),
        ("derived Worker", 1, "Worker: no derived classes"),
        ("refs Worker --role call", 1, "the flags leave none of its 2 rows"),
        ("def gone.c:1:1", 2, "gone.c: no such file"),
        ("def src/queue.cpp", 2, "give a name, FILE:LINE or FILE:LINE:COLUMN"),
        ("def gone.c", 2, "gone.c: no such file"),
        ("def Queue.gone", 1, "no such symbol"),
        ("def src/queue.cpp:400", 2, "has no line 400"),
        ("refs Queue --format dot", 2, "invalid choice"),
        ("def src/queue.cpp:400:1", 2, "line"),
        ("outline src", 2, "a folder"),
        ("outline notes.txt", 2, "not indexed"),
        ("outline /dev/null", 2, "outside the root"),
        ("-C gone status", 2, "gone: no such folder"),
        ("search a (b", 2, "column 3: this ( is never closed"),
        ("refs --role wrote x", 2, "invalid choice"),
        ("index -j 0", 2, "not a number from 1 up"),
        ("refs", 2, "required"),
        ("ref Queue", 2, "did you mean 'refs'"),
        ("Queue", 2, "needs a terminal"),
        ("completion fish", 2, "bash or zsh"),
    ],
)
def test_failure_gets_one_line(xnav, arguments, status, message):
    assert xnav(*arguments.split(), status=status) == ""
    [line] = xnav.errors
    assert message in line


def test_tree_with_no_source_says_so(xnav, make_tree):
    empty = make_tree({})
    xnav("-C", str(empty), "refs", "main", status=1)
    assert xnav.errors[-1] == f"xnav: no C or C++ files under {empty}; -C DIR picks another root"


def test_index_and_status(xnav, root):
    (root / "blob.h").write_bytes(b"\0\1\2" * 9)
    xnav("index", "--rebuild", "-j", "1")
    state = json.loads(xnav("status", "--json"))
    assert (state["root"], state["files"], state["extracted"]) == (str(root), 3, 3)
    assert [each["path"] for each in state["skipped"]] == ["blob.h"]
    assert "  blob.h: holds NUL bytes" in xnav("status")


def test_indexes_are_listed_pruned_and_removed(xnav, root, make_tree):
    gone = make_tree({"a.c": ""})
    xnav("status")
    xnav("-C", str(gone), "status")
    shutil.rmtree(gone)
    assert f"{gone} (gone)\n" in xnav("indexes")
    xnav("indexes", "--prune")
    assert json.loads(xnav("indexes", "--json"))["root"] == str(root)
    xnav("indexes", "--remove")
    assert xnav("indexes", status=1) == ""


def test_navigator_starts_at_a_place_from_the_root(root, monkeypatch, make_tree):
    other = make_tree({"a:b.c": ""})
    monkeypatch.chdir(root / "src")
    assert starting_point(None, None) == (str(root), None)
    assert starting_point(None, "net::Queue") == (str(root), "net::Queue")
    assert starting_point(None, "queue.cpp") == (str(root), "src/queue.cpp")
    assert starting_point(None, "queue.cpp:4:11: error: x") == (str(root), "src/queue.cpp:4:11: error: x")
    assert starting_point(None, str(other)) == (str(other), None)
    assert starting_point(None, f"{other}/a:b.c:7:") == (str(other), "a:b.c:7")


@pytest.mark.parametrize("form", ["pretty", "vimgrep", "lines", "json"])
def test_controls_never_reach_the_terminal(xnav, root, form):
    (root / "e\x1b[2J.c").write_text("int odd; // \x1b]0;x\x07 \x9b \u202e [/b]\n")
    output = xnav("refs", "odd", "--format", form)
    assert "[/b]" in output
    assert output.replace("\n", "").isprintable()


def test_rows_of_a_huge_line_do_not_each_repeat_it(xnav, root):
    (root / "table.c").write_text(f"enum {{ ON }};\nint table[] = {{ /* é */ {'ON, ' * 3000} }};\n")
    rows = xnav("refs", "ON").splitlines()
    assert len(rows) == 3001
    assert rows[-1] == f"table.c:2:{26 + 4 * 2999}:...{'ON, ' * 26} }};..."


def test_path_that_is_not_utf8_goes_out_and_comes_back(root):
    (root / os.fsdecode(b"caf\xe9.c")).write_text("int odd;\n")
    row = subprocess.run([*XNAV, "def", "odd"], capture_output=True, check=True).stdout
    assert row == b"caf\xe9.c:1:5:int odd;\n"
    assert subprocess.run([*XNAV, "def", "-"], input=row, capture_output=True).stdout == row


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_terminal_gets_the_pretty_format(root, no_color, is_coloured):
    reader, writer = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([*XNAV, "def", "Worker"], stdout=writer, env=environment, check=True)
    shown = os.read(reader, 4096)
    os.close(reader)
    os.close(writer)
    assert b"[definition of net::Worker]" in shown
    assert (b"\x1b[" in shown) == is_coloured


def test_closed_pipe_ends_quietly(root):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*XNAV, "refs", "pending"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_interrupt_ends_quietly(root):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*XNAV, "def", "-"], bufsize=0, **pipes) as process:
        process.stdin.write(b"Worker\n")
        assert b"struct Worker" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_warm_query_imports_nothing_heavy(xnav):
    xnav("index")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *XNAV[1:], "def", "Worker"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "struct Worker" in done.stdout
    assert not imported & {"textual", "rich", "tree_sitter", "sqlite_utils", "multiprocessing", "regex"}
    assert "dataclasses" not in imported or sys.version_info >= (3, 14)  # where argparse imports it


def test_every_command_and_flag_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text()
    assert [name for name in (*COMMANDS, *FLAGS) if not re.search(rf"`(xnav )?{name}\b", manual)] == []
