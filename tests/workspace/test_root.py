import json

import pytest

from xnav.cli.main import main
from xnav.workspace.root import find_root

FILES = {"lib/deep/f.c": "int f(void) { return 1; }\n", "app/m.c": "int f(void); int main(void) { return f(); }\n"}


def root_of(folder):
    return find_root(str(folder)).path


def test_an_index_does_not_move_the_root_in_a_repository(make_tree):
    top = make_tree({f"project/{name}": text for name, text in FILES.items()} | {"project/.git/HEAD": ""})
    for folder in ("project/lib", "."):
        main(["-C", str(top / folder), "def", "f"])
        assert find_root(str(top / "project/lib/deep")) == (str(top / "project"), "the git work tree")


@pytest.mark.parametrize("order", [("lib", "."), (".", "lib")])
def test_a_question_in_a_subfolder_does_not_narrow_later_ones(make_tree, monkeypatch, capsys, order):
    top = make_tree(FILES)
    assert find_root(str(top / "lib")) == (str(top / "lib"), "the current folder")
    for folder in order:
        main(["-C", str(top / folder), "def", "f"])
    monkeypatch.chdir(top / "lib/deep")
    capsys.readouterr()
    main(["status", "--json"])
    status = json.loads(capsys.readouterr().out)
    assert (status["root"], status["root_chosen_by"]) == (str(top), "the outermost folder that has an index")


@pytest.mark.parametrize("line", ["\tpath = third party/z", 'path="third party/z/" ; zlib', "\tpath = third party/z\r"])
def test_a_submodule_belongs_to_its_superproject_and_another_clone_does_not(make_tree, line):
    top = make_tree({
        ".git/HEAD": "", ".gitmodules": f'[submodule "z"]\n{line}\n', "third party/z2/.git/HEAD": "",
        "third party/z/.git": "gitdir: ../../.git/modules/z", "third party/z/.gitmodules": "path = inner\n",
        "third party/z/inner/.git/HEAD": "",
    })  # fmt: skip
    assert root_of(top / "third party/z") == root_of(top / "third party/z/inner") == str(top)
    assert root_of(top / "third party/z2") == str(top / "third party/z2")


@pytest.mark.parametrize("has_settings", [False, True])
def test_a_linked_work_tree_is_its_own_root(make_repository, has_settings):
    repository = make_repository(FILES)
    top = repository.root
    main(["-C", str(top), "index"])
    repository.git("worktree", "add", "-q", "trees/second")
    if has_settings:
        (top / ".xnav.toml").touch()
    assert root_of(top / "trees/second/lib") == str(top / "trees/second")


def test_settings_gather_the_clones_that_their_tree_takes(make_tree):
    clones = {f"{name}/.git/HEAD": "" for name in ("kernel", "out/fetched", "vendor")}
    top = make_tree(clones | {".xnav.toml": 'exclude = ["vendor/"]', ".gitignore": "out/", "kernel/arm/.xnav.toml": ""})
    assert root_of(top / "kernel") == str(top)
    for own in ("out/fetched", "vendor", "kernel/arm"):
        assert root_of(top / own) == str(top / own)
