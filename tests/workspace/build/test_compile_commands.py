import json

import pytest

from xnav.model import XnavError
from xnav.workspace.build.compile_commands import read_compile_commands

FILES = {"src/a.c", "src/b.c", "a.c"}


@pytest.fixture
def read(tmp_path):
    def read_(entries, encoding="utf-8"):
        path = tmp_path / "out/compile_commands.json"
        path.parent.mkdir(exist_ok=True)
        text = entries if isinstance(entries, str) else json.dumps(entries)
        path.write_text(text.replace("$ROOT", str(tmp_path)), encoding)
        found = read_compile_commands(path.read_bytes(), str(path.parent), str(tmp_path), FILES, lambda path: "")
        return {file: found.flags[position] for file, position in found.flags_of_file.items()}

    return read_


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_forms_of_entry(read, encoding):
    flags = read(
        [
            {"directory": "$ROOT/out", "file": "../src/a.c", "command": "cc -DA -I. -I.. -c ../src/a.c"},
            {"directory": "$ROOT", "file": "$ROOT/src/b.c", "arguments": ["cc", "-DB=a b", "-I/opt/x"]},
            {"directory": "$ROOT", "file": "src/a.c", "command": "cc -DSECOND src/a.c"},
        ],
        encoding,
    )
    assert flags["src/a.c"][:3] == ((("A", " 1"),), (), ("out", ""))
    assert flags["src/b.c"][:3] == ((("B", " a b"),), (), ("/opt/x",))


@pytest.mark.parametrize(
    ("source", "build"),
    [("/home/ci/app", "/home/ci/app/cmake-build"), ("/src", "/build"), ("C:\\work\\app", "C:\\work\\app\\x64")],
)
def test_a_database_that_was_made_elsewhere(read, source, build):
    command = f"cc -I{source}/src -I{build}/generated -I/usr/include/qt5"
    flags = read([{"directory": build, "file": f"{source}/src/{name}", "command": command} for name in ("a.c", "b.c")])
    assert set(flags) == {"src/a.c", "src/b.c"}
    assert flags["src/a.c"].include_folders == ("src", "out/generated", "/usr/include/qt5")


def test_a_macro_that_names_its_file_is_not_shared(read):
    entries = [{"directory": "$ROOT", "file": f"src/{n}", "command": f"cc -DF={n} src/{n}"} for n in ("a.c", "b.c")]
    assert [flags.macros for flags in read(entries).values()] == [(("F", " a.c"),), (("F", " b.c"),)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ('[{"directory": "/", "file": "a.c", "comm', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("{}", "not a list of commands"),
        ("[3]", "entry 1 is not an object"),
        ('[{"directory": "/", "command": "cc"}]', "entry 1 lacks"),
        ('[{"directory": "/", "file": "a.c", "arguments": [1]}]', "entry 1 has neither"),
        ("[]", "names no file of this tree"),
        ('[{"directory": "/x", "file": "other.c", "command": "cc"}]', "names no file of this tree"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_database_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(XnavError, match=cause):
        read(text)


def test_a_huge_database_is_refused_unread(open_tree, monkeypatch):
    monkeypatch.setattr("xnav.indexing.compilation.build.MAX_DATABASE_BYTES", 1 << 20)
    navigator = open_tree({"a.c": "", "compile_commands.json": " " * (2 << 20)})
    assert "larger than the limit of 1 MB" in navigator.build().problem
