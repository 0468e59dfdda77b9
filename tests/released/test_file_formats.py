"""The files beside this one are as a release wrote or read them. Never edit them to make a test pass."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import platformdirs
import pytest

from xnav.model import BuildOptions
from xnav.workspace.build.options import remembered_options
from xnav.workspace.userdata import Mark, UserData
from xnav.workspace.userdata_settings import load_user_settings

HERE = Path(__file__).parent


def install(name, folder):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / name, folder)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_DATA_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("folder", [".local/share/xnav", "Library/Application Support/xnav"])
def test_user_data_version_1_is_found_whole_and_survives_a_change(home, folder):
    # The file's name is part of the format: it comes from the root's path.
    install("8fc28f2dc2db56b6da27.json", home / folder)
    data = UserData("/projects/relay")
    data.add_history("find", "sink")
    saved = data.load()
    assert saved.bookmarks == [
        Mark("src/broker.cpp", 32, 13, "int Broker::run() {", "relay::Broker"),
        Mark("caf\udce9.c", 3, 5, "int größe;"),
    ]
    assert saved.last_place == Mark("src/main.cpp", 7, 1, "int main() {")
    assert saved.history == {"search": ["defs:run*", '"a phrase"'], "find": ["queue", "sink"]}
    assert Path(data.file).parent == home / ".local/share/xnav"


def test_remembered_options_version_1(home):
    install("relay-19bc3c652e1505e6.json", home / ".local/share/xnav/builds")
    assert remembered_options("/projects/relay") == BuildOptions(
        "out/debug", ("BOARD=7", "NAME=größe"), ("TRACE",), ("inc", "/opt/sdk/include"), ("arch/arm64",)
    )


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        found = {name: database.execute(f"PRAGMA {name}").fetchall() for name in ("application_id", "user_version")}
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type != 'index'").fetchall():
            columns = database.execute("SELECT name, type FROM pragma_table_info(?)", [name]).fetchall()
            found[name] = columns, set(database.execute(f"SELECT * FROM {name}"))
    return found


def test_export_version_1_can_be_replaced_and_is_what_is_written(open_tree, tmp_path):
    install("export.db", tmp_path)
    released = contents(tmp_path / "export.db")
    source = "int total;\nint add(int n) { return total += n; }\nint main(void) { return add(1); }\n"
    open_tree({"a.c": source}).export(str(tmp_path / "export.db"))
    assert contents(tmp_path / "export.db") == released


def test_settings_version_1():
    install("settings.toml", platformdirs.user_config_path("xnav"))
    settings = load_user_settings()
    assert (settings.theme, settings.mouse, settings.ascii) == ("dark", False, True)
    assert settings.keys == {"back": ["ctrl+o", "ctrl+t"], "search": ["f3"]}
    assert settings.styles == {"comment": "italic green", "occurrence": "on grey30"}


def test_tree_settings(open_tree):
    sources = ["a.cu", "b.cuh", "c.ino", "generated.h", "d.pb.h", "third_party/e.c"]
    navigator = open_tree(
        {
            ".xnav.toml": (HERE / "dot-xnav.toml").read_bytes(),
            ".gitignore": "generated.h\n",
            **dict.fromkeys(sources, "// 表\n".encode("shift_jis")),
        }
    )
    assert list(navigator.paths()) == sources[:4]
    assert navigator.lines("a.cu") == ["// 表"]
