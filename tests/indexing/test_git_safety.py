import shutil

import pytest

from tests.indexing.index_support import commit_all, git
from xnav.model import XnavError
from xnav.workspace.git.blaming import blame
from xnav.workspace.git.log import files_with_commit_word

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture
def repository(make_tree):
    root = make_tree({"src/a.c": "int a;\n", "b.c": "int b;\n", ".gitignore": "gen.c", "gen.c": ""})
    commit_all(root, "Add a Leaky cache")
    (root / "src/a.c").write_text("int a;\nint c;\n")
    commit_all(root, "Mend the leak (c++)")
    return root


def test_blame_covers_the_file_as_it_is_on_disk(repository):
    (repository / "src/a.c").write_text("int a;\n\tint fresh;\nint c;\n")
    lines = blame(str(repository / "src"), "a.c")
    assert [line.commit and line.commit.subject for line in lines] == ["Add a Leaky cache", None, "Mend the leak (c++)"]
    assert (lines[2].commit.author, lines[2].commit.hash) == ("Test", git(repository, "rev-parse", "@")[:-1])
    assert lines[2].origin == ("a.c", 2, 1)


def test_commit_words_are_whole_and_stay_text(repository):
    def touched(word, folder=""):
        return files_with_commit_word(str(repository / folder), word)

    assert touched("leak") == touched("c++") == {"src/a.c"}
    assert touched("leaky") == {".gitignore", "b.c", "src/a.c"}
    assert touched("leaky", "src") == {"a.c"}
    assert touched("Leak") == touched("l..k") == touched("--all") == touched("[") == set()


def test_commit_words_are_sought_in_submodules_and_in_clones_side_by_side(repository, make_tree):
    library = make_tree({"deep/lib.c": ""})
    commit_all(library, "Plug a leak")
    git(repository, "submodule", "add", "-q", str(library), "library")
    paths = ["b.c", "src/a.c", "library/deep/lib.c"]
    assert files_with_commit_word(str(repository), "leak", paths) == {"src/a.c", "library/deep/lib.c"}
    assert files_with_commit_word(str(library.parent), "plug", [f"{library.name}/deep/lib.c"]) == {
        f"{library.name}/deep/lib.c"
    }


def test_without_a_repository_or_git(make_tree, monkeypatch):
    root = str(make_tree({"a.c": ""}))
    with pytest.raises(XnavError, match=r"^git: "):
        blame(root, "a.c")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(XnavError, match="git is not installed"):
        files_with_commit_word(root, "x")


@pytest.fixture
def program(tmp_path):
    """A program that leaves a mark, as `program.ran`, if it is run."""
    path = tmp_path / "program"
    path.write_text('#!/bin/sh\ntouch "$0.ran"\n')
    path.chmod(0o755)
    return path


def test_a_repository_cannot_make_xnav_run_a_program(repository, open_index, program):
    signed = git(repository, "cat-file", "commit", "@").replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n", 1
    )
    (program.parent / "commit").write_text(signed)
    git(repository, "update-ref", "HEAD", git(repository, "hash-object", "-wtcommit", program.parent / "commit")[:-1])
    (repository / ".gitattributes").write_text("*.c filter=Odd.one diff=odd\nb.c filter=long\n")
    for key in ("core.fsmonitor", "core.pager", "filter.Odd.one.clean", "filter.long.process", "diff.odd.textconv"):
        git(repository, "config", key, str(program))
    for key, value in {"diff.external": program, "gpg.program": program, "log.showSignature": "true"}.items():
        git(repository, "config", key, str(value))

    assert list(open_index(repository).paths()) == ["b.c", "src/a.c"]
    assert (len(blame(str(repository), "src/a.c")), len(blame(str(repository), "b.c"))) == (2, 1)
    assert files_with_commit_word(str(repository), "leak") == {"src/a.c"}
    assert not program.with_suffix(".ran").exists()


def test_a_partial_clone_fetches_nothing(repository, program):
    blob = git(repository, "rev-parse", "@~:src/a.c").strip()
    (repository / ".git/objects" / blob[:2] / blob[2:]).unlink()
    settings = {
        "remote.origin.url": f"ext::{program}",
        "remote.origin.promisor": "true",
        "protocol.ext.allow": "always",
    }
    for key, value in settings.items():
        git(repository, "config", key, value)
    with pytest.raises(XnavError, match=r"^git: "):
        blame(str(repository), "src/a.c")
    assert not program.with_suffix(".ran").exists()
