#!/usr/bin/env python3
"""GNU Global behind xnav's command line, so that score.py can ask it.

    score.py TREE TRUTH.tsv.xz --tool 'python3 gnu_global.py'

It answers `def` and `refs` by the name at each target, as an editor would, with the nearest files first. Its database
goes in a temporary folder.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any


def main() -> None:
    _, tree, query, *_ = sys.argv[1:]
    if query not in ("def", "refs"):
        sys.exit(1)
    os.chdir(tree)
    with tempfile.TemporaryDirectory() as database:
        os.environ.update(GTAGSROOT=os.getcwd(), GTAGSDBPATH=database)
        if any(Path().rglob("*.cc")) or any(Path().rglob("*.cpp")):
            os.environ["GTAGSFORCECPP"] = "1"
        subprocess.run(["gtags", database], check=True)
        for target in sys.stdin.read().split():
            path, line, column = target.rsplit(":", 2)
            name = re.match(rb"\w*", lines(path)[int(line) - 1][int(column) - 1 :])[0].decode()
            for flag in ["-d"] if query == "def" else ["-d", "-r", "-s"]:
                for row in sorted(rows(flag, name), key=lambda row: -nearness(path, row["path"])):
                    print(json.dumps({"target": target, "match": "exact", "role": "use", **row}))


def nearness(path: str, other: str) -> int:
    return len(Path(os.path.commonpath([path, other])).parts)


@cache
def lines(path: str) -> list[bytes]:
    return Path(path).read_bytes().split(b"\n")


@cache
def rows(flag: str, name: str) -> list[dict[str, Any]]:
    listed = subprocess.run(["global", flag, "--result=ctags", "--literal", name], capture_output=True, text=True)
    places = (row.split("\t")[1:] for row in listed.stdout.splitlines())
    return [
        {"path": path, "line": int(line), "column": hit.start() + 1}
        for path, line in places
        for hit in re.finditer(rb"\b" + name.encode() + rb"\b", lines(path)[int(line) - 1])
    ]


if __name__ == "__main__":
    main()
