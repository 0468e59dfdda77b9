"""Who last changed each line of a file."""

import os

from xnav.model import Location
from xnav.model.changes import BlameLine
from xnav.workspace.git.commits import describe_commits
from xnav.workspace.git.process import repository_of, run_git, unquoted, without_filters


def blame(root: str, path: str, commit: str = "") -> list[BlameLine]:
    """For each line of a file as it is on disk, or as a commit of the file's own repository has it."""
    repository, inner_path = repository_of(root, path)
    arguments = ("--line-porcelain", "--no-textconv", *([commit] if commit else []), "--", inner_path)
    output = run_git(repository, "blame", *arguments, overrides=without_filters(repository))
    origins = []
    header: list[str] = []
    for line in output.split("\n")[:-1]:
        if not header:
            header = line.split(" ")
        elif line.startswith("filename "):
            origins.append((header[0], unquoted(line.removeprefix("filename ")), int(header[1])))
        elif line.startswith("\t"):
            header = []
    commits = describe_commits(repository, {each for each, _, _ in origins if each.strip("0")})
    # git names files from the top of its work tree, which may lie above the root or below it.
    top = os.path.join(repository, run_git(repository, "rev-parse", "--show-cdup").strip())
    paths = {name: os.path.relpath(os.path.join(top, name), root) for name in {name for _, name, _ in origins}}
    return [BlameLine(commits.get(each), Location(paths[name], number)) for each, name, number in origins]
