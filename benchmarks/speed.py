"""Time xnav beside cscope, GNU Global, ripgrep and a bare tree-sitter parse, and print the ratios.

    python benchmarks/speed.py LLVM --rare CGObjCGNU::TheModule --common llvm::Value::getType
    python benchmarks/speed.py LINUX --rare ext4_mark_iloc_dirty --common sk_buff::len
    python benchmarks/speed.py REDIS --rare setGenericCommand --common client::argv --deep --unused src --shared name

Every tool runs on one temporary copy of the tree, whose files are in the page cache. The indexers are given the
same list of files. Needs Linux, and Debian's cscope, global and ripgrep.
"""

import argparse
import compileall
import json
import multiprocessing
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import tree_sitter
import tree_sitter_c
import tree_sitter_cpp

import xnav
from xnav.workspace.discovery import discover
from xnav.workspace.file_kinds import file_kind, is_c_source, is_source

MB = 1 << 20
QUICK_RUNS = 15
EDITS = 5


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    lines: int
    peak_bytes: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--rare", required=True, metavar="TARGET", help="for `refs` with no index, and for `def`")
    parser.add_argument("--common", required=True, metavar="TARGET", help="a much-used symbol, for `refs`")
    parser.add_argument("--deep", action="store_true", help="also time `index --deep`, and `refs` after it")
    parser.add_argument("--unused", metavar="FOLDER", help="time `unused` there, last of all")
    parser.add_argument("--shared", metavar="NAME", help="time `refs` of a name that many symbols share")
    parser.add_argument("--runs", type=int, default=1, help="take the medians of this many rounds")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the measurements there")
    options = parser.parse_args()
    if missing := [tool for tool in ("cscope", "gtags", "rg") if not shutil.which(tool)]:
        parser.error(f"not installed: {', '.join(missing)}")
    if not options.tree.is_dir():
        parser.error(f"{options.tree}: not a folder")
    with tempfile.TemporaryDirectory(prefix="xnav-speed-") as scratch:
        bench = Bench(options.tree, Path(scratch).resolve())
        rounds = [bench.round(options.rare, options.common) | bench.stored(options) for _ in range(options.runs)]
    figures = {name: statistics.median_low(each[name] for each in rounds) for name in rounds[0]}
    if options.json:
        options.json.write_text(json.dumps(figures, indent=1) + "\n")
    report(figures, options)


class Bench:
    def __init__(self, tree: Path, scratch: Path) -> None:
        self.scratch = scratch
        self.tree = shutil.copytree(tree, scratch / "tree", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        self.files = [
            path for path in discover(str(self.tree))[0] if file_kind(path) == "c" and (self.tree / path).is_file()
        ]
        if not self.files:
            sys.exit(f"{tree}: no C or C++ files")
        sources = list(filter(is_source, self.files))
        self.is_c = sum(map(is_c_source, sources)) * 2 > len(sources)
        self.env = os.environ | {"XNAV_CACHE": str(scratch / "cache")} | ({} if self.is_c else {"GTAGSFORCECPP": "1"})
        os.sync()  # or writing the copy back would slow whichever tool goes first

    def round(self, rare: str, common: str) -> dict[str, float]:
        """Each step of xnav's runs next to its peer's, so that a busy spell slows both alike."""
        out, index = self.scratch / "peers", self.scratch / "cache"
        plain, quoted = self.scratch / "files", self.scratch / "quoted"
        plain.write_bytes(os.fsencode("".join(f"{path}\n" for path in self.files)))
        quoted.write_bytes(os.fsencode("".join(f'"{path}"\n' for path in self.files)))
        command = (Path(sys.executable).with_name("xnav"), "-C", self.tree)
        compileall.compile_dir(Path(xnav.__file__).parent, quiet=1)  # as installing it does
        cscope = self.from_nothing(out, "cscope", "-bq", "-i", quoted, "-f", out / "cscope.out")
        cold = self.from_nothing(index, *command, "refs", rare)
        parsed = self.bare_parse()
        complete = self.from_nothing(index, *command, "index")
        index_bytes = size_of(index)
        gtags = self.from_nothing(out, "gtags", "-f", plain, out)
        listed = self.run(*command, "refs", common, watch=True)
        name = rare.rpartition("::")[2]
        pairs = [(self.run(*command, "def", rare), self.run("rg", "-wn", name, ".")) for _ in range(QUICK_RUNS)]
        return {
            "files": len(self.files),
            "source_bytes": sum((self.tree / path).stat().st_size for path in self.files),
            "cores": len(os.sched_getaffinity(0)),
            **times("cscope", cscope),
            **times("gtags", gtags),
            "gtags_bytes": size_of(out),
            **times("parse", parsed),
            **times("cold", cold),
            "cold_rows": cold.lines,
            "cold_peak_bytes": cold.peak_bytes,
            **times("complete", complete),
            "complete_peak_bytes": complete.peak_bytes,
            "index_bytes": index_bytes,
            **times("def", median_run([ours for ours, _ in pairs])),
            **times("rg", median_run([theirs for _, theirs in pairs])),
            **times("refs", listed),
            "refs_rows": listed.lines,
            "refs_peak_bytes": listed.peak_bytes,
            **times("edit", median_run([self.after_edit(number, *command, "index") for number in range(EDITS)])),
        }

    def stored(self, options: argparse.Namespace) -> dict[str, float]:
        """The rows for stored references. They start from the index that `round` leaves."""
        command = (Path(sys.executable).with_name("xnav"), "-C", self.tree)
        listing = (*command, "refs", options.common)
        figures = times("again", median_run([self.run(*listing) for _ in range(3)]))
        found = subprocess.check_output(
            [*listing, "--json", "--role", "declaration", "--role", "definition"], env=self.env
        )
        header = self.tree / min((json.loads(row)["path"] for row in found.splitlines()), key=is_source)
        original = header.read_bytes()
        header.write_bytes(b"\n" + original + b"\nint added_to_a_header(void);\n")
        figures |= times("edited", self.run(*listing))
        header.write_bytes(original)
        if options.shared:
            figures |= times("shared", self.run(*command, "refs", options.shared))
            figures |= times("shared_again", self.run(*command, "refs", options.shared))
            figures |= times("spelled", self.run(*command, "search", f"refs:{options.shared}"))
        if options.deep:
            deep = self.from_nothing(self.scratch / "cache", *command, "index", "--deep")
            figures |= times("deep", deep) | times("after_deep", self.run(*listing))
            figures |= {"deep_bytes": size_of(self.scratch / "cache"), "deep_peak_bytes": deep.peak_bytes}
        if options.unused:
            figures |= times("unused", self.run(*command, "unused", options.unused))
            figures |= times("rebuild", self.run(*command, "index", "--rebuild"))
        return figures

    def after_edit(self, number: int, *command: str | Path) -> Run:
        """Add a function to a source file, saving it as most editors do: by replacing the file."""
        sources = list(filter(is_source, self.files)) or self.files
        path = self.tree / sources[len(sources) * (2 * number + 1) // (2 * EDITS)]
        draft = path.with_name(path.name + "~")
        draft.write_bytes(path.read_bytes() + b"\nint added_%d(void) { return 0; }\n" % number)
        draft.replace(path)
        return self.run(*command)

    def bare_parse(self) -> Run:
        print("tree-sitter", file=sys.stderr)
        start, cpu = time.perf_counter(), children_cpu()
        with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
            pool.map(partial(parse, self.tree, self.is_c), self.files, chunksize=16)
        return Run(time.perf_counter() - start, children_cpu() - cpu, 0, 0)

    def from_nothing(self, output: Path, *command: str | Path) -> Run:
        print(*command, file=sys.stderr)
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir()
        run = self.run(*command, watch=True)
        os.sync()
        return run

    def run(self, *command: str | Path, watch: bool = False) -> Run:
        peaks, finished = [0], threading.Event()
        start, cpu = time.perf_counter(), children_cpu()
        process = subprocess.Popen(
            command, cwd=self.tree, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )  # fmt: skip

        def sample() -> None:
            while not finished.wait(0.05):
                peaks.append(resident_bytes(process.pid))

        if watch:
            threading.Thread(target=sample, daemon=True).start()
        output, errors = process.communicate()
        seconds = time.perf_counter() - start
        finished.set()
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))}: exit status {process.returncode}\n{os.fsdecode(errors)}")
        return Run(seconds, children_cpu() - cpu, output.count(b"\n"), max(peaks))


def report(figures: dict[str, float], options: argparse.Namespace) -> None:
    rare, common = options.rare, options.common

    def row(what: str, ours: str, peer: str, theirs: str) -> str:
        shown = [
            f"{figures[key] / MB:,.1f} MB" if key.endswith("bytes") else f"{figures[key]:#.3g} s"
            for key in (ours, theirs)
        ]
        cpu = "" if ours.endswith("bytes") else f"{figures[ours + '_cpu'] / figures[theirs + '_cpu']:.3g}"
        return f"| {what} | {shown[0]} | {peer} | {shown[1]} | {figures[ours] / figures[theirs]:.3g} | {cpu} |"

    stored = [
        ("The same, again", "again", "`gtags`", "gtags"),
        ("The same, after its header is edited", "edited", "`gtags`", "gtags"),
        ("The same, after `index --deep`", "after_deep", "`gtags`", "gtags"),
        ("`index --deep`", "deep", "a bare parse", "parse"),
        ("Its size", "deep_bytes", "`gtags`", "gtags_bytes"),
        (f"`refs {options.shared}`", "shared", "`search`", "spelled"),
        ("The same, again", "shared_again", "`search`", "spelled"),
        (f"`unused {options.unused}`", "unused", "`index --rebuild`", "rebuild"),
    ]
    megabytes = figures["source_bytes"] / MB
    cold = f"No index, to all {figures['cold_rows']:,} rows of `refs {rare}`"
    listed = f"All {figures['refs_rows']:,} rows of `refs {common}`"
    print(
        f"{figures['files']:,} files, {megabytes:,.1f} MB, {figures['cores']} cores\n",
        "| What | xnav | Beside | Which takes | Ratio | By processor time |",
        "|---|---|---|---|---|---|",
        row(cold, "cold", "`cscope -bq`", "cscope"),
        row("The same", "cold", "`gtags`", "gtags"),
        row("The complete index", "complete", "a bare parse", "parse"),
        row("Index size", "index_bytes", "`gtags`", "gtags_bytes"),
        row(f"`def {rare}`, as a whole process", "def", "`rg -wn`", "rg"),
        row(listed, "refs", "`gtags`", "gtags"),
        *(row(*each) for each in stored if each[1] in figures),
        row("Indexing after one edit", "edit", "the complete index", "complete"),
        f"\nThe complete index takes {figures['complete'] / megabytes * 1000:.0f} ms for each MB of source.",
        f"Peak memory over all processes: {figures['complete_peak_bytes'] / MB:.0f} MB for the complete index, "
        f"{figures['cold_peak_bytes'] / MB:.0f} MB with no index, {figures['refs_peak_bytes'] / MB:.0f} MB for the "
        "long list.",
        sep="\n",
    )
    if "deep" in figures:
        print(f"`index --deep` peaks at {figures['deep_peak_bytes'] / MB:.0f} MB.")


def parse(tree: Path, is_c_tree: bool, path: str) -> None:
    parser_for(is_c_source(path) if is_source(path) else is_c_tree).parse((tree / path).read_bytes())


@cache
def parser_for(is_c: bool) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language((tree_sitter_c if is_c else tree_sitter_cpp).language()))


def resident_bytes(pid: int) -> int:
    """The memory of a process and all its descendants. Pages that they share count once for each."""
    family, pages = {pid}, 0
    for other in sorted(int(name) for name in os.listdir("/proc") if name.isdigit() and int(name) >= pid):
        with suppress(OSError), open(f"/proc/{other}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
            if other == pid or int(fields[1]) in family:
                family.add(other)
                pages += int(fields[21])
    return pages * os.sysconf("SC_PAGE_SIZE")


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def times(name: str, run: Run) -> dict[str, float]:
    return {name: run.seconds, f"{name}_cpu": run.cpu_seconds}


def median_run(runs: list[Run]) -> Run:
    return sorted(runs)[len(runs) // 2]


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


if __name__ == "__main__":
    main()
