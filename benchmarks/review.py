"""Time the commands that review a change beside their yardsticks, and print the ratios.

    python benchmarks/review.py TMUX --symbols tty_cmd_cell server_client_loop window_pane_create
    python benchmarks/review.py LLVM --make-repository --symbols llvm::Value::setName

Everything runs in a temporary clone. With --make-repository the tree is copied and committed instead, and then given
commits that each edit three functions, one of them a named symbol. Times are processor times, with those of git.
"""

import argparse
import compileall
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import xnav

RUNS = 3
MOST_FILES_OF_AN_ORDINARY_COMMIT = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--symbols", nargs="+", required=True, metavar="TARGET", help="functions, for def and history")
    parser.add_argument("--commits", type=int, default=20, help="how many commits to time `changes` on")
    parser.add_argument("--make-repository", action="store_true", help="the tree has no history, so make one")
    parser.add_argument("--wall", action="store_true", help="measure wall time, on a quiet machine")
    options = parser.parse_args()
    compileall.compile_dir(Path(xnav.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(prefix="xnav-review-") as scratch:
        bench = Bench(Path(scratch).resolve(), options.wall)
        if options.make_repository:
            bench.make_repository(options.tree, options.symbols, options.commits)
        else:
            subprocess.run(["git", "clone", "-q", options.tree, bench.tree], check=True)
        bench.report(options.symbols, options.commits)


class Bench:
    def __init__(self, scratch: Path, wall: bool) -> None:
        self.tree = scratch / "tree"
        self._wall = wall
        self._environment = os.environ | {"XNAV_CACHE": str(scratch / "cache")}
        self._xnav = [sys.executable, "-m", "xnav"]

    def report(self, symbols: list[str], count: int) -> None:
        print(f"{self.git('rev-list', '--count', 'HEAD').strip()} commits")
        shutil.rmtree(self._environment["XNAV_CACHE"], ignore_errors=True)
        index = self.seconds(*self._xnav, "index")
        _print(
            "first --at HEAD~1 def / index", self.seconds(*self._xnav, "--at", "HEAD~1", "def", symbols[0]), index, 0.1
        )

        warm = statistics.median(self.best(*self._xnav, "def", symbol) for symbol in symbols)
        ordinary = self.ordinary_commits()
        samples = {
            "the latest": ordinary[:count],
            "random": random.Random(0).sample(ordinary, min(count, len(ordinary))),
        }
        for name, commits in samples.items() if len(ordinary) > count else [("all", ordinary)]:
            times = sorted(self.best(*self._xnav, "changes", commit) for commit in commits)
            _print(f"changes, median of {name} {len(times)} / warm def", statistics.median(times), warm, 3)
            _print("changes, slowest of those / warm def", times[-1], warm, 3)

        for symbol in symbols:
            path, first, last = self.extent(symbol)
            log = self.best("git", "log", f"-L{first},{last}:{path}")
            _print(f"history {symbol} / git log -L", self.best(*self._xnav, "history", symbol), log, 3)

    def make_repository(self, source: Path, symbols: list[str], count: int) -> None:
        shutil.copytree(source, self.tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        self.git("init", "-q")
        self.git("add", "--all", "--force")
        self.git("commit", "-qm", "Start")
        generator = random.Random(0)
        sources = [path for path in self.git("ls-files", "-z", "*.c", "*.cc", "*.cpp").split("\0") if path]
        for number in range(count):
            path, _, last = self.extent(symbols[number % len(symbols)])
            self._insert(path, last, number)
            for other in generator.sample(sources, 2):
                lines = (self.tree / other).read_bytes().split(b"\n")
                if ends := [at for at, line in enumerate(lines, 1) if line == b"}"]:
                    self._insert(other, generator.choice(ends), number)
            self.git("commit", "-qam", f"Edit {number}")

    def ordinary_commits(self) -> list[str]:
        """Newest first: those that are no merge, have a parent, and change from one to ten C or C++ files."""
        patterns = ("*.c", "*.cc", "*.cpp", "*.h", "*.hpp")
        log = self.git("log", "--no-merges", "--min-parents=1", "--format=%x00%H", "--name-only", "--", *patterns)
        entries = (entry.split() for entry in log.split("\0")[1:])
        return [commit for commit, *paths in entries if len(paths) <= MOST_FILES_OF_AN_ORDINARY_COMMIT]

    def extent(self, symbol: str) -> tuple[str, int, int]:
        """The file and the lines of a function, which must end with a brace in the first column."""
        row = json.loads(self._run(*self._xnav, "def", "--json", symbol).partition("\n")[0])
        lines = (self.tree / row["path"]).read_bytes().split(b"\n")
        return row["path"], row["line"], lines.index(b"}", row["line"]) + 1

    def git(self, *arguments: str) -> str:
        return self._run(
            "git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0", *arguments
        )

    def best(self, *command: str) -> float:
        """No command stores its answer, so a later run is no warmer than the first, only less disturbed."""
        return min(self.seconds(*command) for _ in range(RUNS))

    def seconds(self, *command: str) -> float:
        before = self._clock()
        self._run(*command)
        return self._clock() - before

    def _clock(self) -> float:
        return time.monotonic() if self._wall else sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def _run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.tree, env=self._environment, capture_output=True, check=False)
        if done.returncode > 1:
            sys.exit(f"{' '.join(command)}: {os.fsdecode(done.stderr)}")
        return os.fsdecode(done.stdout)

    def _insert(self, path: str, line: int, number: int) -> None:
        lines = (self.tree / path).read_bytes().split(b"\n")
        lines.insert(line - 1, b"  (void)%d;" % number)
        (self.tree / path).write_bytes(b"\n".join(lines))


def _print(name: str, seconds: float, yardstick: float, bound: float) -> None:
    print(f"{name:<58} {seconds:7.3f} s / {yardstick:7.3f} s = {seconds / yardstick:7.3f}  (bound {bound})", flush=True)


if __name__ == "__main__":
    main()
