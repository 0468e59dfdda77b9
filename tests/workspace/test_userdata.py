import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from xnav.model import BuildOptions, XnavError
from xnav.workspace.build.options import remember_options
from xnav.workspace.cache import data_folder
from xnav.workspace.userdata import Mark, Saved, UserData
from xnav.workspace.userdata_settings import UserSettings, load_user_settings, settings_file

MARK = Mark("caf\udce9 [1].c", 3, 5, "int größe;", "ns")


def write(path, data):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)


def test_everything_comes_back_for_the_same_root_only():
    data = UserData("/one")
    data.add_bookmark(MARK)
    data.save_place(MARK)
    for text in ("a", "b", "a"):
        data.add_history("search", text)
    assert UserData("/one").load() == Saved([MARK], MARK, {"search": ["b", "a"]})
    assert UserData("/two").load() == Saved([], None, {})
    assert not data.file.startswith(os.environ["XNAV_CACHE"])


@pytest.mark.parametrize("is_open_to_all", [False, True])
@pytest.mark.parametrize(
    "save", [lambda: UserData("/one").add_bookmark(MARK), lambda: remember_options("/one", BuildOptions("none"))]
)
def test_only_the_owner_can_read_what_is_saved(save, is_open_to_all):
    folder = Path(data_folder())
    if is_open_to_all:
        folder.mkdir(parents=True)
        folder.chmod(0o755)
    save()
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in (folder, *folder.rglob("*"))}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_navigators_that_write_at_once_lose_nothing():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda line: UserData("/one").add_bookmark(MARK._replace(line=line)), range(12)))
    assert sorted(mark.line for mark in UserData("/one").load().bookmarks) == list(range(12))


def test_a_version_1_file_opens_and_keeps_fields_it_does_not_know():
    data = UserData("/one")
    write(data.file, b'{"version": 1, "x": 2, "bookmarks": [{"path": "a.c", "line": 1, "column": 2, "text": "t"}]}')
    data.save_place(MARK)
    assert data.load().bookmarks == [Mark("a.c", 1, 2, "t")]
    assert json.loads(Path(data.file).read_text())["x"] == 2


@pytest.mark.parametrize(
    ("content", "cause"), [(b'{"version": 2}', "newer"), (b'{"vers', "damaged"), (b"[]", "damaged")]
)
def test_a_file_that_cannot_be_understood_is_never_overwritten(content, cause):
    data = UserData("/one")
    write(data.file, content)
    with pytest.raises(XnavError, match=cause):
        data.add_bookmark(MARK)
    assert Path(data.file).read_bytes() == content


def test_a_full_disk_keeps_the_old_bookmarks(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    data = UserData("/one")
    data.add_bookmark(MARK)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(XnavError, match="no space left"):
        data.remove_bookmark(MARK)
    assert data.load().bookmarks == [MARK]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_as_editors_save_them(encoding):
    write(settings_file(), 'version = 1\r\ntheme = "light"\r\n[keys]\r\nback = "H"\r\n'.encode(encoding))
    assert load_user_settings() == UserSettings(theme="light", keys={"back": ["H"]})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"theme = light", "line 1"),
        pytest.param(b"a = " + b"[" * 5000, "nested too deeply", id="deep"),
        (b"colour = 1", "unknown setting 'colour'"),
        (b'mouse = "no"', "true or false"),
        (b"[keys]\nback = 1", "keys.back"),
        (b"version = 2\nnew = 1", "newer xnav"),
    ],
)
def test_bad_settings_name_the_cause(content, cause):
    write(settings_file(), content)
    with pytest.raises(XnavError, match=cause):
        load_user_settings()
