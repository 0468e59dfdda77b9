"""One program in several folders: `--with`, and the sources that a build compiles outside the root."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from xnav.cli.launch import starting_point
from xnav.cli.main import main
from xnav.model import BuildOptions
from xnav.model.rows import streamed
from xnav.queries.front_end import FrontEndNavigator as Navigator

APPLICATION = {"main.c": '#include "pin.h"\nint main(void) { pin_set(3); return board.pins; }\n'}
SDK = {
    "include/pin.h": "void pin_set(int pin);\nextern struct board { int pins; } board;\n",
    "src/pin.c": '#include "pin.h"\nvoid pin_set(int pin) {}\nvoid pin_reset(void) { pin_set(0); }\n',
    "src/spare.c": '#include "pin.h"\nvoid spare(void) { pin_set(1); }\n',
    "out/made.c": '#include "pin.h"\nvoid made(void) { pin_set(2); }\n',
    ".gitignore": "out/\n",
    "NOTES.txt": "Wiring\n",
}


@pytest.fixture
def sdk(make_tree):
    return make_tree(SDK)


@pytest.fixture
def root(make_tree, monkeypatch):
    monkeypatch.chdir(root := make_tree(APPLICATION))
    return root


@pytest.fixture
def places(root, sdk, capsys):
    """Runs a command, and gives the file and line of each row. `SDK` stands for that folder."""

    def run(command, status=0):
        assert main(command.replace("SDK", str(sdk)).split()) == status
        output, errors = (text.replace(str(sdk), "SDK") for text in capsys.readouterr())
        run.output, run.errors = output, errors
        return sorted(":".join(line.split(":")[:2]) for line in output.splitlines())

    return run


def write_database(root, sdk, *files):
    entries = [
        {"directory": str(root), "file": str(file), "command": f"cc -I{sdk}/include -c {file}"} for file in files
    ]
    (root / "compile_commands.json").write_text(json.dumps(entries))


def callers(navigator):
    return sorted(row.scope for batch in streamed(navigator.callers, navigator.find("pin_set")) for row in batch)


def test_an_added_folder_counts_only_for_the_command_that_names_it(places, sdk):
    for _ in range(2):
        assert places("callers pin_set") == ["main.c:2"]
        assert places(f"--with ../{sdk.name} def --exact main.c:2:18") == ["SDK/src/pin.c:2"]
        assert places("--with SDK callers --exact pin_set") == ["SDK/src/pin.c:3", "SDK/src/spare.c:2", "main.c:2"]
        assert places("--with SDK search Wiring") == ["SDK/NOTES.txt:1"]
        assert places("search Wiring", status=1) == []


def test_its_files_and_folders_are_operands(places, root, sdk):
    assert places(f"--with SDK def ../{sdk.name}/src/spare.c:2:20") == ["SDK/src/pin.c:2"]
    assert places("--with SDK unused SDK/src") == ["SDK/src/pin.c:3", "SDK/src/spare.c:2"]
    places("outline SDK/src/pin.c", status=2)
    assert "--with" in places.errors
    source = str(sdk / "src/pin.c")
    assert starting_point(None, source, BuildOptions(with_folders=(str(sdk),))) == (str(root), source)


def test_it_is_remembered_and_may_go_away(places, sdk):
    places("use --with SDK")
    assert "--with SDK (from xnav use)" in places.output
    assert places("def SDK/src/spare.c:2:20") == ["SDK/src/pin.c:2"]
    shutil.rmtree(sdk)
    assert places("callers pin_set") == ["main.c:2"]
    assert places.errors == "xnav: --with SDK: not a folder that can be read; answering without it\n"
    places("--with SDK callers pin_set", status=2)
    assert places.errors == "xnav: --with SDK: no such file or folder\n"


def test_an_open_navigator_follows_edits_and_options(places, root, sdk):
    with closing(Navigator(str(root), jobs=1, build=BuildOptions(with_folders=(f"../{sdk.name}",)))) as navigator:
        navigator.refresh()
        assert callers(navigator) == ["main", "pin_reset", "spare"]
        assert navigator.text_paths() == [f"{sdk}/.gitignore", f"{sdk}/NOTES.txt"]
        (sdk / "src/spare.c").rename(sdk / "src/other.c")
        (sdk / "src/pin.c").write_text(SDK["src/pin.c"].replace("pin_reset", "pin_clear"))
        (sdk / ".gitignore").unlink()
        navigator.refresh()
        assert callers(navigator) == ["made", "main", "pin_clear", "spare"]
        navigator.use_build(BuildOptions())
        assert (list(navigator.paths()), navigator.text_paths()) == (["main.c"], [])
        places("use --with SDK")
        assert f"{sdk}/src/other.c" in navigator.refresh()
        assert callers(navigator) == ["made", "main", "pin_clear", "spare"]


def test_folders_that_overlap_give_each_file_once(places, root):
    (root / ".xnav.toml").write_text('exclude = ["old.c", "deps/"]\n')
    (root / "deps").mkdir()
    for path in ("old.c", "deps/fetched.c"):
        (root / path).write_text(SDK["src/spare.c"])
    expected = ["SDK/src/pin.c:3", "SDK/src/spare.c:2", "deps/fetched.c:2", "main.c:2"]
    assert places("--with SDK --with SDK/src --with . --with deps callers pin_set") == expected
    (root / "old.c").unlink()
    assert places("--with .. --with deps callers pin_set") == expected


def test_the_sources_that_the_build_compiles_are_indexed_and_no_others(places, root, sdk):
    write_database(root, sdk, "main.c", sdk / "src/pin.c", sdk, sdk / "NOTES.txt", sdk / "gone.c")
    assert places("def --exact main.c:2:18") == ["SDK/src/pin.c:2"]
    assert places("def --exact main.c:2:43") == ["SDK/include/pin.h:2"]
    assert places("callers --exact SDK/src/pin.c:2:6") == ["SDK/src/pin.c:3", "main.c:2"]
    assert places("--build none callers pin_set") == ["main.c:2"]
    write_database(root, sdk, "main.c", sdk / "src/spare.c")
    assert places("callers pin_set") == ["SDK/src/spare.c:2", "main.c:2"]
    write_database(root, sdk, sdk / "src/spare.c")
    assert places("callers pin_set") == ["main.c:2"]


def test_a_tree_cannot_add_a_folder(places, root, sdk):
    (root / "vendor").symlink_to(sdk)
    (root / ".xnav.toml").write_text(f'include = ["{sdk}"]\nprefer = ["{sdk}"]\n')
    places("def pin_reset", status=1)
    assert "vendor (a link to a folder outside the tree; `--with SDK` follows it)" in places.errors
    (root / ".xnav.toml").write_text(f'with_folders = ["{sdk}"]\n')
    places("def pin_reset", status=2)


def test_links_into_an_added_folder_lead_to_its_files(places, root, sdk):
    (root / "vendor").symlink_to(sdk)
    (root / "linked.c").symlink_to(sdk / "src/spare.c")
    (root / "main.c").write_text(APPLICATION["main.c"].replace("pin.h", "vendor/include/pin.h"))
    assert places("--with vendor includes main.c") == ["main.c:1"]
    assert "main.c:1" in places("--with vendor includers vendor/include/pin.h")
    assert places("--with vendor callers --exact pin_set") == ["SDK/src/pin.c:3", "SDK/src/spare.c:2", "main.c:2"]
    places("--with vendor def absent", status=1)
    assert "skipped" not in places.errors


def test_the_export_and_cscope_have_it(places, root, sdk):
    places("--with SDK cscope -L -1 pin_reset")
    assert places.output.startswith("SDK/src/pin.c pin_reset 3 ")
    places("--with SDK export all.db")
    with closing(sqlite3.connect(root / "all.db")) as database:
        assert (f"{sdk}/src/pin.c",) in database.execute("SELECT path FROM files").fetchall()


def test_a_revision_has_it_as_on_disk(places, make_repository):
    repository = make_repository(APPLICATION, {"main.c": "int main(void) {}\n"})
    expected = ["SDK/src/pin.c:3", "SDK/src/spare.c:2", f"{repository.root}/main.c:2"]
    assert places(f"-C {repository.root} --with SDK --at HEAD~ callers pin_set") == sorted(expected)
    places(f"-C {repository.root} --with SDK history pin_reset", status=2)
    assert "outside the root" in places.errors
