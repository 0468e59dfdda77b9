"""Discovery must choose the files that `git ls-files -co --exclude-standard` lists."""

import os
import random
import shutil
import subprocess

import pytest

from tests.indexing.index_support import commit_all, git
from xnav.indexing.status import status_of
from xnav.model import XnavError
from xnav.workspace.discovery import discover
from xnav.workspace.ignores import MAX_COSTLY_PATTERNS, Rules
from xnav.workspace.listing import confirm

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    (folder / ".config/git").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    return folder


@pytest.fixture
def repository_of(make_tree):
    def make(*names):
        root = make_tree(dict.fromkeys(names, ""))
        git(root, "init", "-q")
        return root

    return make


def discovered(root):
    return [path for path in discover(str(root))[0] if path.endswith(".c")]


def listed_by_git(root):
    output = subprocess.check_output(["git", "-C", root, "ls-files", "-zco", "--exclude-standard", "*.c"])
    return sorted(os.fsdecode(output).split("\0")[:-1])


def test_random_patterns_mean_what_they_mean_to_git(repository_of):
    folders = ["", "a/", "a/b/", "b/a/b/", "A1/", "Icon/", "é/", "a b /", "[/"]
    names = ["a.c", "ab.c", "B.c", "1.c", "-.c", "].c", "!.c", "#.c"]
    root = repository_of("kept.c", *(f"sub/{folder}{name}" for folder in folders for name in names))
    pieces = [
        "a", "b", "A", "B", "1", ".c", "*", "*", "?", "??", "é", "Icon", "[ab]", "[!a]", "[^a-b]", "[]]", "[b-a]", "[",
        "[a-]", "[[:digit:]]", "[[:alpha:][:punct:]]", "[[:nonsense:]]", "[\\]a]", "\\!", "\\#", "#", "\\[", "a b\\ ",
    ]  # fmt: skip
    chance = random.Random(8)

    def segment():
        text = "".join(chance.choices(pieces, k=chance.choice([1, 1, 2, 3])))
        # Versions of git differ on a `**` that is not a whole segment.
        return "**" if "**" in text or chance.random() < 0.15 else text

    def line():
        body = "/".join(segment() for _ in range(chance.choice([1, 1, 2, 3])))
        return (
            chance.choice(["", "", "/", "!", "!/"]) + body + chance.choice(["", "", "", "/", " ", "\r", "\r\r", "\\"])
        )

    for _ in range(150):
        patterns = "\n".join(line() for _ in range(6))
        (root / "sub/.gitignore").write_bytes(patterns.encode())
        assert discovered(root) == listed_by_git(root), patterns


def test_the_line_that_hides_the_icon_file_of_macos_hides_no_folder(repository_of):
    root = repository_of("Icon/a.c", "v1/a.c", "va/a.c")
    (root / ".gitignore").write_bytes(b"Icon\r\r\nv[[:digit:]]\r\n")
    assert discovered(root) == listed_by_git(root) == ["Icon/a.c", "va/a.c"]


def test_a_linked_gitignore_is_not_followed(repository_of):
    root = repository_of("a.c", "b.c")
    (root / "rules").write_text("b.c")
    (root / ".gitignore").symlink_to("rules")
    assert discovered(root) == ["a.c", "b.c"]


@pytest.mark.parametrize("place", ["{root}/.git/config", "{home}/.config/git/config", "{home}/included"])
def test_the_excludes_file_may_be_chosen_in_any_configuration(repository_of, home, place):
    root = repository_of("a.c", "scratch/b.c")
    (home / ".gitconfig").write_text("[include]\npath = included\n")
    (home / "ignored").write_text("scratch/")
    _, listing = discover(str(root))
    with open(place.format(root=root, home=home), "a") as configuration:
        configuration.write("[core]\nexcludesFile = ~/ignored\n")
    assert confirm(str(root), listing) is None
    assert discovered(root) == listed_by_git(root) == ["a.c"]


def test_another_home_has_other_rules(repository_of, home, monkeypatch):
    root = repository_of("a.c", "b.c")
    (home / ".config/git/ignore").write_text("b.c")
    _, listing = discover(str(root))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "elsewhere"))
    assert confirm(str(root), listing) is None


def test_letter_case_is_ignored_if_the_repository_says_so(repository_of):
    root = repository_of("a.c", "Build/b.c", "x.GEN.c", "sub/Old.c")
    (root / ".gitignore").write_text("bUILD/\n*.gen.c\n/sub/old.c")
    assert len(discovered(root)) == 4
    git(root, "config", "core.ignoreCase", "true")
    assert discovered(root) == listed_by_git(root) == ["a.c"]


def test_each_clone_under_the_root_has_its_own_tracked_files(make_tree):
    root = make_tree({"one/a.c": "", "one/gen.c": "", "two/gen.c": ""})
    for clone in ("one", "two"):
        commit_all(root / clone)
        (root / clone / ".gitignore").write_text("gen.c")
    git(root / "two", "rm", "-q", "--cached", "gen.c")
    assert discovered(root) == ["one/a.c", "one/gen.c"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_refusal_by_git_is_told_with_its_cure(make_tree, home):
    from xnav.indexing.index import Index

    root = make_tree({"a.c": "", "gen.c": ""})
    commit_all(root)
    (root / ".gitignore").write_text("gen.c")
    os.chown(root, 65534, -1)
    notices = []
    index = Index(str(root), on_notice=notices.append)
    index.refresh()
    assert len(notices) == 1 and "dubious ownership" in notices[0] and f"safe.directory {root}" in notices[0]
    assert "dubious ownership" in dict(status_of(index).skipped)[".git"]
    (home / ".gitconfig").write_text(f"[safe]\ndirectory = {root}\n")
    assert (index.refresh(), status_of(index).skipped) == ({"gen.c"}, ())
    index.close()


def test_patterns_that_would_backtrack_for_ever():
    rules = Rules("/", ["*a" * 40 + "*b", "**/a/" * 40 + "b", "[" * 5000, "[[:" * 5000])
    assert rules.verdict("/" + "a" * 250) is rules.verdict("/" + "a/" * 200 + "c") is None
    assert rules.verdict("/" + "a" * 250 + "b") is rules.verdict("/" + "a/" * 200 + "b") is True


def test_only_patterns_with_wildcards_have_a_limit(repository_of):
    root = repository_of("a.c", "7.c")
    (root / ".gitignore").write_text("\n".join(f"/{number}.c" for number in range(20_000)))
    assert discovered(root) == ["a.c"]
    too_many = [f"*{number}.c" for number in range(MAX_COSTLY_PATTERNS + 1)]
    (root / ".gitignore").write_text("\n".join(too_many))
    assert discovered(root) == ["7.c", "a.c"]
    assert "more than 2,000 patterns" in dict(discover(str(root))[1].warnings)[".gitignore"]
    (root / ".xnav.toml").write_text(f"exclude = {too_many}")
    with pytest.raises(XnavError, match="in exclude, more than 2,000 patterns"):
        discover(str(root))
