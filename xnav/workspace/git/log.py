"""Reading the history."""

import os
from collections.abc import Iterable

from xnav.workspace.git.process import repository_of, run_git
from xnav.workspace.root import folders_upward, is_work_tree


def files_with_commit_word(root: str, word: str, among: Iterable[str] = (), commit: str = "") -> set[str]:
    """The files touched by a commit whose message has `word`. Case matters only if it has a capital.

    The submodules and other clones that hold any of the files `among` are asked too. With a `commit`, a whole
    hash, the history of the root's own repository starts there.
    """
    one_file_a_folder = {os.path.dirname(path): path for path in among if not os.path.isabs(path)}
    folders = {repository_of(root, path)[0] for path in one_file_a_folder.values()} - {root}
    if not folders or any(map(is_work_tree, folders_upward(root))):
        folders.add(root)
    return {
        os.path.join(folder.removeprefix(root).lstrip("/"), path)
        for folder in folders
        for path in _touched_by_commits_with_word(folder, word, commit if folder == root else "")
    }


def _touched_by_commits_with_word(root: str, word: str, start: str) -> set[str]:
    literal = "".join("\\" + letter if letter in r".*+?[\(){|^$" else letter for letter in word.replace("\n", " "))
    options = ["--extended-regexp", f"--grep=(^|[^[:alnum:]_]){literal}($|[^[:alnum:]_])"]
    if word == word.lower():
        options.append("--regexp-ignore-case")
    options += ["--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-notes", "--root"]
    output = run_git(root, "log", *options, "--format=", "--name-only", "--relative", "-z", *filter(None, [start]))
    return set(output.split("\0")) - {""}
