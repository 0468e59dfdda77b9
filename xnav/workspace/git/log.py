"""Reading the history."""

from xnav.workspace.git.process import run_git


def files_with_commit_word(root: str, word: str) -> set[str]:
    """The files touched by a commit whose message has `word`. Case matters only if it has a capital."""
    literal = "".join("\\" + letter if letter in r".*+?[\(){|^$" else letter for letter in word.replace("\n", " "))
    options = ["--extended-regexp", f"--grep=(^|[^[:alnum:]_]){literal}($|[^[:alnum:]_])"]
    if word == word.lower():
        options.append("--regexp-ignore-case")
    options += ["--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-notes", "--root"]
    output = run_git(root, "log", *options, "--format=", "--name-only", "--relative", "-z")
    return set(output.split("\0")) - {""}
