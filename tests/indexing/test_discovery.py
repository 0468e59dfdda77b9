import os
import shutil

import pytest

from tests.indexing.index_support import commit_all, git, skipped
from xnav.model import XnavError
from xnav.workspace.root import needs_consent

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def empty(*names):
    return dict.fromkeys(names, "")


def test_the_usual_extensions_in_either_case(index_of):
    names = ["A.C", "a.CPP", "a.c", "a.cc", "a.cxx", "a.def", "a.h", "a.hpp", "a.inc", "a.inl", "a.ipp", "b.TCC"]
    assert list(index_of(empty(*names, "a.py", "Makefile", "folder.h/a.txt", ".hg/a.c")).paths()) == names


def test_awkward_names(index_of):
    names = ["a b/c:1.c", "[x]/é.h", os.fsdecode(b"\xff.c"), "new\nline.c", "-o.c", 'it\'s "%s".c', "<std>.h"]
    index = index_of(dict.fromkeys(names, "int count;"))
    assert set(index.words.files("count")) == set(names)
    assert all(index.facts(name) for name in names)


def test_nested_gitignore_files_without_a_repository(index_of):
    files = empty("a.c", "a.gen.c", "build/b.c", "lib/keep.gen.c", "lib/build.c", "lib/old.c", "old.c")
    files |= {".gitignore": "\ufeffbuild/\r\n*.gen.c\r\n[z-a\r\n!\r\n", "lib/.gitignore": "!keep.gen.c\n/old.c"}
    assert list(index_of(files).paths()) == ["a.c", "lib/build.c", "lib/keep.gen.c", "old.c"]


@needs_git
@pytest.mark.parametrize(
    "patterns",
    [
        "a/**\n!a/x.c",
        "a/*\n!a/b",
        "a\n!a/x.c",
        "*\n!*/\n!y.c",
        "/*\n!/a",
        "**/b",
        "a/**/x.c",
        "b/\n!a",
        "*.c\n!a/\n!y.c",
        "*/",
        "[xz].c",
        "a/**/",
        "*/*/",
        "x.c/",
    ],
)
def test_patterns_mean_what_they_mean_to_git(make_tree, open_index, patterns):
    root = make_tree(empty("x.c", "y.c", "a/x.c", "a/y.c", "a/b/x.c", "a/b/y.c", "b/x.c") | {".gitignore": patterns})
    git(root, "init", "-q")
    listed = git(root, "ls-files", "--others", "--exclude-standard", "*.c").split()
    assert list(open_index(root).paths()) == listed


def test_a_top_gitignore_that_hides_everything_is_set_aside(index_of):
    files = empty("a.c", "lib/b.c", "lib/gen.c") | {".gitignore": "/*\n!/debian/", "lib/.gitignore": "gen.c"}
    assert list(index_of(files).paths()) == ["a.c", "lib/b.c"]


@needs_git
def test_a_file_that_git_tracks_is_not_ignored(make_tree, open_index):
    root = make_tree(empty("a.c", "gen/b.c", "gen/c.c") | {".gitignore": "gen/"})
    commit_all(root)
    index = open_index(root)
    assert list(index.paths()) == ["a.c"]
    git(root, "add", "-f", "gen/b.c")
    assert index.refresh() == {"gen/b.c"}
    (root / "gen/b.c").unlink()
    assert (index.refresh(), skipped(index)) == ({"gen/b.c"}, {})


@needs_git
def test_a_root_inside_a_work_tree_obeys_the_rules_above_it(make_tree, open_index):
    root = make_tree(empty("src/a.c", "src/a.gen.c", "src/mine.c") | {".gitignore": "*.gen.c"})
    git(root, "init", "-q")
    index = open_index(root / "src")
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("/src/mine.c")
    assert index.refresh() == {"mine.c"}
    assert list(index.paths()) == ["a.c"]


@needs_git
def test_the_users_own_ignore_file(make_tree, open_index, monkeypatch):
    home, root = make_tree({"ignored": "scratch/"}), make_tree(empty("a.c", "scratch/b.c"))
    monkeypatch.setenv("HOME", str(home))
    git(root, "init", "-q")
    index = open_index(root)
    (home / ".gitconfig").write_text("[core]\nexcludesFile = ~/ignored")
    assert (index.refresh(), list(index.paths())) == ({"scratch/b.c"}, ["a.c"])


@needs_git
def test_submodules_are_indexed_and_other_work_trees_are_not(make_tree, open_index):
    library, root = make_tree(empty("lib.gen.c")), make_tree(empty("a.c") | {".gitignore": "*.gen.c"})
    commit_all(library)
    commit_all(root)
    git(root, "worktree", "add", "-q", "other")
    git(root, "submodule", "add", "-q", str(library), "library")
    index = open_index(root)
    assert list(index.paths()) == ["a.c", "library/lib.gen.c"]
    assert skipped(index) == {"other/": "a separate git work tree"}
    assert list(open_index(root / "other").paths()) == ["a.c"]


def test_a_machine_with_no_git(make_tree, open_index, monkeypatch):
    root = make_tree(empty("a.c", "gen/b.c", ".git/index") | {".gitignore": "gen/"})
    monkeypatch.setenv("PATH", "")
    assert list(open_index(root).paths()) == ["a.c"]


def test_links_and_pipes(make_tree, open_index):
    outside = make_tree({"far.h": "int far;"})
    root = make_tree({"real/a.h": "", "main.c": '#include "twin.h"'})
    links = {"real/up": "..", "loop.h": "loop.h", "dangling.h": "gone.h", "twin.h": "real/a.h", "out": outside}
    for name, target in (links | {"far.h": outside / "far.h", "zero.h": "/dev/zero"}).items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.c")
    os.mkfifo(root / ".gitignore")
    index = open_index(root)
    assert list(index.paths()) == ["far.h", "main.c", "real/a.h"]
    assert index.includes("main.c")[0].targets == ("real/a.h",)
    assert skipped(index) == {
        "dangling.h": "a link to nothing",
        "loop.h": "too many levels of symbolic links",
        "out": f"a link to a folder outside the tree; `--with {(root / 'out').resolve()}` follows it",
        "pipe.c": "not a regular file",
        "twin.h": "the same file as real/a.h",
        "zero.h": "not a regular file",
    }
    (outside / "far.h").write_text("int farther;")
    assert index.refresh() == {"far.h"}


def test_a_link_that_is_pointed_elsewhere(make_tree, open_index, settled):
    root = make_tree({"a.h": "", "b.h": "", "main.c": '#include "config.h"'})
    (root / "config.h").symlink_to("a.h")
    index = open_index(root)
    (root / "config.h").unlink()
    (root / "config.h").symlink_to("b.h")
    assert "main.c" in index.refresh()
    assert "b.h" in index.visible("main.c") and "a.h" not in index.visible("main.c")


def test_settings(make_tree, open_index):
    root = make_tree(empty("a.pde", "vendor/b.c", "c.pb.h", "gen.c") | {"d.c": "// 日本語".encode("shift_jis")})
    (root / ".gitignore").write_text("gen.c")
    index = open_index(root)
    (root / ".xnav.toml").write_text(
        'exclude = ["vendor/", "*.pb.h"]\r\nextensions = ["PDE"]\r\nencoding = "Shift-JIS"\r\ngitignore = false',
        encoding="utf-8-sig",
    )
    assert index.refresh() == {"a.pde", "vendor/b.c", "c.pb.h", "d.c", "gen.c"}
    assert list(index.paths()) == ["a.pde", "d.c", "gen.c"]
    assert index.read("d.c") == "// 日本語".encode()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("exclude = [", "not valid TOML"),
        ("exclude = 'build'", "exclude must be a list of strings"),
        ("extensions = ['a/b']", "not an extension"),
        ("encoding = 'rot13'", "unknown encoding 'rot13'"),
        ("gitignore = 'no'", "true or false"),
        ("cache = '/somewhere'", "unknown setting 'cache'"),
        ("editor = 'touch x'", "unknown setting 'editor'"),
    ],
)
def test_a_bad_setting_gets_one_clear_line(index_of, settings, message):
    with pytest.raises(XnavError, match=rf"^\.xnav\.toml: [^\n]*{message}[^\n]*$"):
        index_of({".xnav.toml": settings})


def test_a_root_that_is_not_a_folder(make_tree, open_index):
    root = make_tree(empty("a.c"))
    with pytest.raises(XnavError, match="gone: no such file or directory"):
        open_index(root / "gone")
    with pytest.raises(XnavError, match=r"a\.c: not a directory"):
        open_index(root / "a.c")


def test_a_home_folder_needs_consent_once(make_tree, open_index, monkeypatch):
    top = make_tree(empty("home/project/a.c"))
    monkeypatch.setenv("HOME", str(top / "home"))
    index = open_index(top / "home", refresh=False)
    assert [needs_consent(str(top / name)) for name in ("", "home", "home/project")] == [True, True, False]
    index.refresh()
    assert not needs_consent(str(top / "home"))
