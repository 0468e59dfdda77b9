"""The ways to name a change, and the repositories that it can be in."""

import hashlib
import random
import sys

import pytest

from tests.repositories import Repository
from xnav.model import XnavError
from xnav.model.changes import ChangeRequest
from xnav.queries.changes.line_diffs import hunks_between, new_line_of


def touched(navigator, commits="", **request):
    with navigator.change(ChangeRequest(commits, **request)) as change:
        return [f"{each.row.change} {each.row.symbol}" for each in change.symbols]


def files(navigator, commits="", **request):
    with navigator.change(ChangeRequest(commits, **request)) as change:
        return [tuple(each) for each in change.files]


def test_the_work_tree_and_what_is_staged(make_repository):
    repository = make_repository({"a.c": "int a;\n", "same.c": "int same;\n", ".gitignore": "built.c\n"})
    repository.write({"a.c": "int a, staged;\n"})
    repository.git("add", "a.c")
    repository.write(
        {"a.c": "int a, edited;\n", "new.c": "int fresh;\n", "built.c": "int b;\n", "same.c": "int same;\n"}
    )
    navigator = repository.navigator()
    assert touched(navigator) == ["added edited", "added fresh"]
    assert files(navigator) == [("a.c", "a.c", "modified"), ("new.c", "new.c", "added")]
    assert touched(navigator, is_staged=True) == ["added staged"]


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize(
    ("options", "expected"),
    [([], ["staged"]), (["-a"], ["edited", "other", "staged"]), (["a.c"], ["edited"])],
)
def test_a_commit_hook_sees_what_is_about_to_be_committed(make_repository, tmp_path, options, expected, is_linked):
    repository = make_repository({"a.c": "", "sub/b.c": "", "sub/c.c": ""})
    hook, seen = repository.root / ".git/hooks/pre-commit", tmp_path / "seen"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\ncd sub && '{sys.executable}' -m xnav changes --staged > '{seen}'\n")
    hook.chmod(0o755)
    if is_linked:
        repository.git("worktree", "add", "-q", tmp_path / "linked")
        repository = Repository(tmp_path / "linked")
    repository.write({"a.c": "int edited;\n", "sub/b.c": "int other;\n", "sub/c.c": "int staged;\n"})
    repository.git("add", "sub/c.c")
    repository.git("commit", "-m", "Change", *options)
    assert sorted(line.split()[-1] for line in seen.read_text().splitlines()) == expected


@pytest.mark.parametrize("index_file", [".git/other", "../other"])
def test_the_index_that_a_hook_is_given_holds_for_its_own_repository_alone(make_repository, monkeypatch, index_file):
    library, repository = make_repository({"lib.c": "int a;\n"}), make_repository({"b.c": ""})
    repository.git("submodule", "add", library.root, "lib")
    repository.commit({})
    monkeypatch.chdir(repository.root)
    monkeypatch.setenv("GIT_INDEX_FILE", index_file)
    repository.git("read-tree", "HEAD")
    repository.write({"b.c": "int b;\n"})
    repository.git("add", "b.c")
    assert touched(repository.navigator(), is_staged=True) == touched(repository.navigator()) == ["added b"]
    assert touched(library.navigator(), is_staged=True) == touched(repository.navigator("lib"), is_staged=True) == []


def test_commits_ranges_roots_and_merges(make_repository):
    repository = make_repository({"root.c": "int root;\n"})
    repository.git("checkout", "-qb", "side")
    repository.commit({"side.c": "int side;\n"})
    repository.git("checkout", "-q", "main")
    repository.commit({"main.c": "int trunk;\n"})
    navigator = repository.navigator()
    assert touched(navigator, "HEAD^") == ["added root"]
    assert touched(navigator, "main..side") == touched(navigator, "..side") == ["removed trunk", "added side"]
    assert touched(navigator, "main...side") == ["added side"]
    repository.git("merge", "-qm", "Merge", "side")
    assert touched(repository.navigator(), "HEAD") == ["added side"]


def test_an_old_commit_is_read_with_the_headers_of_its_time(make_repository):
    source = '#include "a.h"\nusing namespace then;\nint Box::MAKE(size)() { return %d; }\n'
    repository = make_repository(
        {
            "a.h": '#include "b.h"\n',
            "b.h": "#define MAKE(n) get_##n\nnamespace then { struct Box { int get_size(); }; }\n",
        },
        {"a.cc": source % 1},
        {"a.cc": source % 2},
        {"a.h": "", "b.h": None},
    )
    assert touched(repository.navigator(), "HEAD^") == ["body then::Box::get_size"]


def test_a_repository_with_no_commit(make_repository):
    repository = make_repository()
    repository.write({"a.c": "int a;\n"})
    assert touched(repository.navigator()) == ["added a"]
    with pytest.raises(XnavError, match="no commit yet"):
        touched(repository.navigator(), "HEAD")


def test_a_file_that_was_moved_without_telling_git(make_repository):
    text = "static int a;\nstatic int b;\nstatic int c = %d;\n"
    repository = make_repository({"a.c": text % 1})
    repository.write({"a.c": None, "b.c": text % 2})
    assert files(repository.navigator()) == [("b.c", "a.c", "renamed")]
    assert touched(repository.navigator()) == ["body c"]


def test_line_ends_and_binary_files(make_repository):
    repository = make_repository({"a.c": "int a;\nint b;\n", "crlf.c": "int c;\r\n", "data.c": b"\0" * 9})
    repository.write({"a.c": "int a;\r\nint b;\r\n", "crlf.c": "int c;\r\nint d;\r\n", "data.c": b"\0" * 10})
    with repository.navigator().change(ChangeRequest()) as change:
        assert [each.row[:2] for each in change.symbols] == [("crlf.c", 2), ("data.c", 1)]
        assert "a binary file" in change.symbols[1].row.text
        text, binary = map(change.diff, change.files)
        assert (text.hunks, binary.hunks) == ([(range(1, 1), range(1, 2))], [])
        assert "binary" in binary.problem


def test_a_conflict_in_progress(make_repository):
    repository = make_repository({"a.c": "int f(void) {\n return 0;\n}\n"})
    repository.git("checkout", "-qb", "side")
    repository.commit({"a.c": "int f(void) {\n return 1;\n}\n"})
    repository.git("checkout", "-q", "main")
    repository.commit({"a.c": "int f(void) {\n return 2;\n}\n"})
    repository.git("merge", "side", check=False)
    navigator = repository.navigator()
    assert touched(navigator) == ["body f"]
    assert "a.c has an unresolved conflict" in navigator.notices[0]
    assert touched(navigator, "side") == ["body f"]
    with pytest.raises(XnavError, match=r"a\.c has an unresolved conflict"):
        touched(navigator, is_staged=True)


def test_a_shallow_clone(make_repository, tmp_path):
    origin = make_repository({"a.c": "int a;\n"}, {"a.c": "int b;\n"})
    origin.git("clone", "-q", "--depth=1", f"file://{origin.root}", tmp_path / "shallow")
    for commits in ("HEAD", "HEAD~1", "HEAD~1..HEAD"):
        with pytest.raises(XnavError, match="shallow clone"):
            touched(origin.navigator(tmp_path / "shallow"), commits)


def test_a_submodule_s_files_count_as_the_tree_s(make_repository, tmp_path):
    library, repository = make_repository({"lib.c": "int a;\n"}), make_repository({"b.c": ""})
    repository.git("submodule", "add", library.root, "lib")
    repository.commit({})
    Repository(repository.root / "lib").write({"lib.c": "int a, b;\n"})
    assert touched(repository.navigator()) == ["added b"]
    Repository(repository.root / "lib").commit({})
    repository.commit({})
    assert touched(repository.navigator(), "HEAD") == ["added b"]
    repository.git("clone", "-q", ".", tmp_path / "without")
    navigator = repository.navigator(tmp_path / "without")
    assert touched(navigator, "HEAD") == touched(navigator) == []
    assert navigator.notices == ["the submodule lib changed, but its commits are not at hand"]


def test_a_tree_with_no_git(open_tree):
    with pytest.raises(XnavError, match="not a git repository"):
        touched(open_tree({"a.c": "int a;\n"}))


@pytest.mark.parametrize("commits", ["--output=x", "--output=x..HEAD", "HEAD...--help"])
def test_a_change_that_looks_like_an_option_stays_text(make_repository, commits):
    with pytest.raises(XnavError, match="no such commit"):
        touched(make_repository({"a.c": ""}).navigator(), commits)


def test_nothing_is_written_and_no_program_of_the_repository_is_run(make_repository, tmp_path):
    repository = make_repository(
        {"a.c": "int a = 1;\n", ".gitattributes": "* filter=f diff=d\n"}, {"a.c": "int a = 2;\n"}
    )
    program = tmp_path / "program"
    program.write_text('#!/bin/sh\ntouch "$0.ran"\n')
    program.chmod(0o755)
    for key in (
        "core.fsmonitor",
        "filter.f.clean",
        "filter.f.smudge",
        "diff.d.textconv",
        "diff.d.command",
        "diff.external",
    ):
        repository.git("config", key, program)
    repository.write({"a.c": "int a = 3;\n"})

    def state():
        paths = sorted(path for path in repository.root.rglob("*") if path.is_file())
        return [(path, path.stat().st_mtime_ns, hashlib.sha1(path.read_bytes()).digest()) for path in paths]

    before, navigator = state(), repository.navigator()
    assert touched(navigator) == touched(navigator, "HEAD") == ["body a"]
    assert touched(navigator, is_staged=True) == []
    assert list(navigator.history(navigator.find("a")[0]))
    assert repository.navigator(revision="HEAD^").lines("a.c") == ["int a = 1;"]
    assert state() == before
    assert not program.with_suffix(".ran").exists()


OLD = {
    "a.c": "int a;\n" * 9 + "int b = 1;\n",
    "old/gone.c": "int gone;\n",
    "née à.c": "int e = 1;",
    "m.c": "int m;\n" * 5,
    "the mill.c": "int g = 1;\n\nint h;\n",
    "the mode.c": "int mode;\n",
}
NEW = {"a.c": "int a;\n" * 9 + "int b = 2;\n", "old/gone.c": None, "née à.c": "int e = 2;", "new.c": "int fresh;\n"}
NEW |= {"m.c": None, "moved.c": OLD["m.c"], "logo.png": b"\0\0\0\1"}
NEW |= {"the mill.c": "int g = 2;\n\nint h;\n", "an empty.c": ""}
EXPECTED = ["body b", "added fresh", "body e", "removed gone", "body g"]


@pytest.mark.parametrize(
    "command",
    [
        "diff HEAD^",
        "diff HEAD^ -U0",
        "diff HEAD^ --no-renames",
        "diff HEAD^ --color=always --binary",
        "show",
        "format-patch -1 --stdout",
        "format-patch -1 --stdout --attach",
        "-c diff.noprefix=true diff HEAD^",
        "-c diff.mnemonicPrefix=true diff HEAD^",
        "-c core.quotePath=false -c diff.suppressBlankEmpty=true diff HEAD^",
        "diff HEAD^ --src-prefix=left/ --dst-prefix=right/",
        "diff HEAD^ --src-prefix=old: --dst-prefix=new:",
        "diff HEAD^ --color=always --stat --summary --raw -p",
        "diff HEAD^ -z --raw -p",
        "diff HEAD^ -B -C --find-copies-harder --text --full-index",
        "diff HEAD^ --line-prefix=>>",
        "log -1 -p --graph --color=always",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_diff_as_git_writes_it(make_repository, command, line_end):
    repository = make_repository(OLD)
    (repository.root / "the mode.c").chmod(0o755)
    repository.commit(NEW, "Subject\n\n+++ exited with 0 +++\n--- a/x.c\n+++ b/x.c\n@@ -1 +1 @@\n-a\n+b\n")
    patch = repository.git(*command.split()).replace("\n", line_end).encode()
    assert touched(repository.navigator(), patch=patch) == touched(repository.navigator(), "HEAD") == EXPECTED


def test_a_diff_with_no_prefixes(make_repository):
    repository = make_repository({"a/a.c": "int a;\n", "b.c": "int b;\n"}, {"a/a.c": "long a;\n", "b.c": None})
    patch = repository.git("diff", "HEAD^", "--no-prefix").encode()
    assert touched(repository.navigator(), patch=patch) == ["signature a", "removed b"]


@pytest.mark.parametrize(
    "command",
    [
        "format-patch -3 --stdout",
        "format-patch -3 --stdout --cover-letter --interdiff=HEAD^",
        "log -3 -p",
        "log -3 -p --reverse",
        "log -3 -p -U0 --oneline",
        "log -3 -p --format=",
    ],
)
def test_a_series_of_patches_is_one_change(make_repository, command):
    repository = make_repository({"a.c": "int a;\n"}, {"a.c": "int a, b;\n"}, {"a.c": "int a, c;\n"})
    quoted = "diff --git a/x.c b/x.c\n--- a/x.c\n+++ b/x.c\n@@ -1 +1 @@\n-a\n+b"
    repository.commit({"a.c": "int a, c;\nint d;\n"}, f"Subject\n\n{quoted}")
    assert touched(repository.navigator(), patch=repository.git(*command.split()).encode()) == ["added c", "added d"]


def test_a_diff_from_a_folder_and_one_from_above_the_root(make_repository):
    repository = make_repository(
        {"a.c": "int top;\n", "lib/a.c": "int a;\n", "lib/gone.c": "int gone;\n", "lib/m.c": "int m;\n"},
        {"lib/a.c": "long a;\n", "lib/gone.c": None, "lib/m.c": None, "lib/moved.c": "int m;\n"},
    )
    relative, whole = (repository.git("diff", "HEAD^", *options).encode() for options in (["--relative=lib"], []))
    assert files(repository.navigator(), patch=relative) == files(repository.navigator(), "HEAD")
    assert touched(repository.navigator("lib"), patch=whole)[0] == "signature a"


def test_files_that_swapped_names_and_a_lone_carriage_return(make_repository):
    one, other = ("".join(f"static int {name}{number};\n" for number in range(40)) for name in "ab")
    repository = make_repository(
        {"a.c": one, "b.c": other, "c.c": "int c;\rint d = 1;\n"}, {"a.c": other, "b.c": one, "c.c": "int c;\rint d;\n"}
    )
    repository.git("diff", "HEAD^", "-B", "-M", "--output=../patch")
    assert touched(repository.navigator(), patch=(repository.root.parent / "patch").read_bytes()) == ["body d"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--word-diff", "--word-diff"),
        ("--word-diff=porcelain", "--word-diff"),
        ("--color-words", "--word-diff"),
        ("--output-indicator-new=>", "--output-indicator"),
        ("-D", "lacks the lines of a/gone.c"),
        ("--stat", "names no file"),
        ("-R", "apply the diff first"),
    ],
)
def test_a_diff_that_lacks_the_old_lines_is_refused(make_repository, options, cause):
    repository = make_repository(
        {"a.c": " int a = 1;\n", "gone.c": "int gone;\n"}, {"a.c": " int a = 2;\n", "gone.c": None}
    )
    with pytest.raises(XnavError, match=cause):
        touched(repository.navigator(), patch=repository.git("diff", "HEAD^", options).encode())


def test_a_source_file_that_git_takes_for_binary_is_not_passed_over(make_repository):
    repository = make_repository({"a.c": "int a;\n", ".gitattributes": "*.c -diff\n"}, {"a.c": "long a;\n"})
    with pytest.raises(XnavError, match="write it with --text"):
        touched(repository.navigator(), patch=repository.git("show").encode())


def test_a_plain_diff_needs_no_git_and_may_stand_at_an_offset(open_tree):
    patch = b"--- x-1.0/a.c.orig\t2020-01-01\n+++ x-1.1/a.c\t2020-01-02\n@@ -1,2 +1,2 @@\n int a;\n-int b;\n+long b;\n"
    assert touched(open_tree({"a.c": "// New.\nint a;\nlong b;\n"}), patch=patch) == ["signature b"]


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("words\n", "not a unified diff"),
        ("--- a/a.c\n+++ b/a.c\n@@ -1,2 +1,2 @@\n-int a;\n", "not a unified diff"),
        ("--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-int a;\n+int b;\n", "apply the diff first"),
        ("--- a/../../etc/passwd\n+++ b/../../etc/passwd\n@@ -1 +1 @@\n-a\n+b\n", "not in the tree"),
        ("diff --cc a.c\n", "combined diff"),
    ],
)
def test_a_diff_that_will_not_do(open_tree, patch, cause):
    with pytest.raises(XnavError, match=cause):
        touched(open_tree({"a.c": "int a;\n"}), patch=patch.encode())


def test_hunks_lead_from_the_old_lines_to_the_new():
    generator = random.Random(1)
    for _ in range(300):
        old, new = (generator.choices(["", "}", "a", "b", " c"], k=generator.randrange(12)) for _ in range(2))
        hunks, patched = hunks_between(old, new), list(old)
        for hunk in reversed(hunks):
            patched[hunk.old.start : hunk.old.stop] = new[hunk.new.start : hunk.new.stop]
        assert patched == new
        kept = {number: line for number in range(1, len(old) + 1) if (line := new_line_of(hunks, number))}
        assert all(old[number - 1] == new[line - 1] for number, line in kept.items())


def test_an_added_function_is_one_whole_hunk():
    old = ["int", "a()", "{", "}", "", "int", "c()", "{", "}"]
    new = [*old[:5], "int", "b()", "{", "}", "", *old[5:]]
    assert hunks_between(old, new) == [(range(5, 5), range(5, 10))]
