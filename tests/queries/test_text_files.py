import os
import subprocess
import time
from itertools import chain

import pytest

from xnav.indexing import text_files
from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.workspace import text
from xnav.workspace.cache import text_index_path

TREE = {
    "zip.c": "int level; /* see the notes */\n",
    "NOTES.md": "Set the level.\n",
    "LICENSE": "No level of warranty.\n",
    "tools/run.py": "level = 3\n",
    "logo.png": b"\x89PNG\0\0\0 level",
    "a.out": b"\x7fELF\0\0\0 level",
    "program": b"\x7fELF\0\0\0 level",
    "build/log.txt": "level",
    ".gitignore": "build/\n",
}


def found(navigator, query):
    return [f"{row.path}:{row.line}" for row in chain.from_iterable(navigator.search(query))]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("level", ["zip.c:1", "LICENSE:1", "NOTES.md:1", "tools/run.py:1"]),
        ("lev* path:*.md", ["NOTES.md:1"]),
        ('"of warranty"', ["LICENSE:1"]),
        ("path:tools", ["tools/run.py:1"]),
        ("level -refs:level -path:.", ["LICENSE:1"]),
        ("defs:level OR warranty", ["zip.c:1", "LICENSE:1"]),
        ("warranty role:text", ["LICENSE:1"]),
        ("level type:c", ["zip.c:1"]),
    ],
)
def test_search_covers_every_text_file(open_tree, query, expected):
    assert found(open_tree(TREE), query) == expected


def test_binary_and_huge_files_stay_out_without_a_word(open_tree, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 100_000)
    navigator = open_tree(TREE | {"dump.json": "1" * 200_000, "core": "1" * 200_000})
    assert navigator.text_paths() == [".gitignore", "LICENSE", "NOTES.md", "tools/run.py"]
    assert (navigator.status().files, navigator.status().skipped) == (1, ())


def test_answers_about_code_leave_the_text_files_alone(open_tree):
    navigator = open_tree(TREE | {"zip.c": "int level, *chosen = &level;\n"})
    [symbol] = navigator.find("level")
    assert {row.path for row in chain.from_iterable(navigator.references(symbol))} == {"zip.c"}
    assert set(found(navigator, "refs:level")) == {"zip.c:1"}
    assert {row.path for row in next(navigator.search("level"))} == {"zip.c"}
    assert not os.path.exists(text_index_path(navigator.status().index))


def test_text_files_are_followed_as_they_change(open_tree):
    navigator = open_tree(TREE)
    assert found(navigator, "warranty") == ["LICENSE:1"]
    os.remove(f"{navigator.root}/LICENSE")
    for name in ("NOTES.md", "NEW.txt"):
        with open(f"{navigator.root}/{name}", "a") as file:
            file.write("warranty\n")
    assert navigator.refresh() == set()
    assert found(navigator, "warranty") == ["NEW.txt:1", "NOTES.md:2"]


def test_settings_and_ignore_rules_hold_for_text_too(open_tree):
    excluding = open_tree(TREE | {".xnav.toml": 'exclude = ["tools/"]\nextensions = ["md"]'})
    assert excluding.text_paths() == [".gitignore", ".xnav.toml", "LICENSE"]
    assert open_tree({".gitignore": "*", "a.c": "", "a.txt": ""}).text_paths() == [".gitignore", "a.txt"]
    assert open_tree({".gitignore": "*.log", "a.log": "", "a.txt": ""}).text_paths() == [".gitignore", "a.txt"]


def test_a_revision_has_its_own_text_files(make_tree):
    root = make_tree({"a.c": "int a;\n", "NOTES": "before\n", "old.md": "before\n"})
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm first"):
        subprocess.run(["git", "-C", root, *command.split()], check=True)
    (root / "NOTES").write_text("after\n")
    (root / "old.md").rename(root / "new.md")
    navigator = Navigator(str(root), jobs=1, revision="HEAD")
    navigator.refresh()
    assert (list(navigator.paths()), found(navigator, "before")) == (["a.c"], ["NOTES:1", "old.md:1"])
    navigator.close()


def test_a_long_scan_that_nobody_waits_for_moves_to_another_process(open_tree, monkeypatch):
    monkeypatch.setattr(text_files, "_PATIENCE_SECONDS", -1)
    navigator = open_tree(TREE)
    assert navigator.text_paths_if_ready() is None
    while (paths := navigator.text_paths_if_ready()) is None:
        time.sleep(0.02)
    assert paths == navigator.text_paths() != []


@pytest.mark.parametrize(
    ("content", "is_header"),
    [
        ("#pragma once\nstruct Grid;\n", True),
        ("// Licence\n/* text */\n#ifndef GRID\n#define GRID\n#endif\n", True),
        ('#include "grid.h"\n', True),
        ("namespace geo {\nint area;\n}\n", True),
        ("#!/bin/sh\ncat >a.c <<END\n#include <stdio.h>\nEND\n", False),
        ("# include the tests\n# define them first\nall:\n", False),
        ("To use it:\n\n#include <grid.h>\n", False),
        ("", False),
    ],
)
def test_a_file_with_no_extension_is_a_header_if_it_reads_as_one(open_tree, content, is_header):
    navigator = open_tree({"Grid": content})
    assert (navigator.is_indexed("Grid"), navigator.text_paths()) == (is_header, [] if is_header else ["Grid"])
