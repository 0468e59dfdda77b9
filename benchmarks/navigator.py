"""How the navigator feels on a real pseudo-terminal: first paint, key latencies, memory, and bytes sent.

    python -m benchmarks.navigator TREE FILE [--cold]

FILE is a source file of some hundred lines or more, relative to TREE. The names that are jumped to, searched for and
listed are drawn from it at random. Needs the development packages, and Linux for the memory figure.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tests.tui.headless import finish_index
from tests.tui.terminal import XNAV, Terminal
from xnav.model import Location
from xnav.queries.front_end import FrontEndNavigator as Navigator

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self): yield Static("quit")
Empty().run()
"""
REPEAT_SECONDS = 1 / 30
QUIET_SECONDS = 0.25


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=os.path.realpath)
    parser.add_argument("file")
    parser.add_argument("--cold", action="store_true", help="also measure with no index, and while one is built")
    parser.add_argument("--samples", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    xnav = [*XNAV, "-C", options.tree]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_DATA_HOME=scratch, XDG_CONFIG_HOME=scratch)
        finish_index(options.tree)
        first_paint(xnav, options.file, scratch)
        with Terminal([*xnav, options.file]) as terminal:
            terminal.wait_for(f"{options.file}:1:")
            record(terminal, 30, quiet=3)
            bytes_sent(terminal)
            latencies(terminal, options)
            status = Path(f"/proc/{terminal.process.pid}/status").read_text()
            print(f"{'peak memory':<48}{int(status.partition('VmHWM:')[2].split()[0]) / 1024:8.0f} MB")
        if options.cold:
            names = [name for name in some_references(options) if name.kind != "namespace"]
            with Terminal([*xnav, options.file], XNAV_CACHE=f"{scratch}/cold") as terminal:
                terminal.wait_for(f"{options.file}:1:")
                report("cursor move, during the first index", [move(terminal, "jk"[n // 50 % 2]) for n in range(400)])
                # The first jump waits for the scan.
                jumps = [answer_time(terminal, options.file, name, "\r", has_moved) for name in names]
                report("jump, during the first index", jumps[1:])


def first_paint(xnav, file, scratch):
    def seconds(command, **environment):
        with Terminal(command, **environment) as terminal:
            output = b""
            while (file if file in command else "quit").encode() not in output:
                output += terminal.receive(60)
            return time.perf_counter() - terminal.started

    rounds = [
        {
            "an empty Textual app": seconds([sys.executable, "-c", EMPTY_APP]),
            "with an index": seconds(xnav),
            "with no index": seconds(xnav, XNAV_CACHE=f"{scratch}/none{number}"),
            "at the file": seconds([*xnav, file]),
        }
        for number in range(11)
    ]
    medians = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
    for name, median in medians.items():
        print(f"{'first paint, ' + name:<48}{1000 * median:8.0f} ms  {median / medians['an empty Textual app']:.2f} x")


def bytes_sent(terminal):
    print(f"{'bytes in 5 idle seconds':<48}{size(record(terminal, 5, quiet=5)):8}")
    sent, keys = 0, 300
    for _ in range(keys):
        terminal.send("j")
        sent += size(record(terminal, REPEAT_SECONDS, quiet=REPEAT_SECONDS))
    print(f"{'bytes a key, holding j':<48}{sent / keys:8.0f}")


def latencies(terminal, options):
    terminal.send("g")
    record(terminal, 5)
    report("cursor move", [move(terminal, "jjjl"[number % 4]) for number in range(300)])
    times = defaultdict(list)
    for number, name in enumerate(some_references(options)):
        aside = ", for a namespace" * (name.kind == "namespace")
        for keys, what, done in (
            ("\r", "jump to a definition", has_moved),
            ("r", "first screen of references", is_full),
        ):
            times[what + aside].append(answer_time(terminal, options.file, name, keys, done))
        if number % 4 == 0:
            terminal.send("\x03s")
            record(terminal, 2)
            for letter in name.name[:10]:
                terminal.send(letter)
                chunks = record(terminal, 5) or [(0, b"")]
                times["symbol search keystroke, echoed"].append(chunks[0][0])
                times["symbol search keystroke, final choices"].append(chunks[-1][0])
    for what in sorted(times):
        report(what, times[what])
    largest = max(indexed_paths(options.tree), key=lambda path: os.path.getsize(os.path.join(options.tree, path)))
    terminal.send(f"\x1bo{largest}")
    record(terminal, 5)
    megabytes = os.path.getsize(os.path.join(options.tree, largest)) / 1e6
    report(f"opening the largest file ({megabytes:.1f} MB)", [time_until(terminal, "\r", has_moved)])


def answer_time(terminal, file, name, keys, done):
    place = f"{file}:{name.line}:{name.column}"
    terminal.send(f"\x1b\x1b\x1bo{place}\r")
    terminal.wait_for(lambda: place in terminal.lines[-2])
    record(terminal, 2)
    return time_until(terminal, keys, done)


def some_references(options):
    navigator = Navigator(options.tree)
    navigator.refresh()
    names = [name for name in navigator.names(options.file, 1, 2000) if name.look == "reference"]
    chosen = random.Random(options.seed).sample(names, min(options.samples, len(names)))
    rows = [navigator.row_at(Location(options.file, name.line, name.column)) for name in chosen]
    navigator.close()
    return list(filter(None, rows))


def indexed_paths(tree):
    navigator = Navigator(tree)
    navigator.refresh()
    paths = list(navigator.paths())
    navigator.close()
    return paths


def has_moved(before, after):
    """A message may take the place's position in the status line, and is no move."""
    place = after[-2].split()[0]
    return (place != before[-2].split()[0] and place.count(":") == 2) or has_list(after)


def has_list(lines):
    return any(" line" in line and " file" in line and line.startswith("─") for line in lines)


def is_full(_, after):
    return has_list(after) and (after[-3].strip() or not any("searching…" in line for line in after))


def move(terminal, key):
    terminal.send(key)
    chunks = record(terminal, REPEAT_SECONDS, quiet=REPEAT_SECONDS) or record(terminal, 0.5, start=-REPEAT_SECONDS)
    return chunks[0][0] if chunks else None


def time_until(terminal, keys, done):
    """The screen is emulated only while nothing arrives, since that takes longer than what is measured."""
    before = terminal.lines
    began = time.perf_counter()
    terminal.send(keys)
    while time.perf_counter() < began + 90:
        chunks = []
        while len(chunks) < 40 and (data := terminal.receive(0.06)):
            chunks.append((time.perf_counter() - began, data))
        for seconds, data in chunks:
            terminal.show(data)
            if done and done(before, terminal.lines):
                result, done = seconds, None
        if not done:
            return result
    raise TimeoutError(terminal.screen)


def record(terminal, limit, quiet=QUIET_SECONDS, start=0.0):
    """Output and when it came, until there has been none for a while, or the time is up."""
    began, chunks = time.perf_counter(), []
    while (left := began + limit - time.perf_counter()) > 0 and (data := terminal.receive(min(quiet, left))):
        chunks.append((time.perf_counter() - began - start, data))
    terminal.show(b"".join(data for _, data in chunks))
    return chunks


def size(chunks):
    return sum(len(data) for _, data in chunks)


def report(name, seconds):
    times = sorted(1000 * each for each in seconds if each is not None)
    p95 = times[min(int(0.95 * len(times)), len(times) - 1)]
    print(f"{name:<48}{statistics.median(times):8.1f} ms median {p95:8.1f} p95 {times[-1]:8.1f} max  (n={len(times)})")


if __name__ == "__main__":
    main()
