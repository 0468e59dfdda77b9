import io
import os
import re
import shutil
import subprocess
import sys

import pytest

from xnav.cli.main import main
from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.workspace.root import find_root

C_TREE = {
    "list.h": "#define LIMIT 8\nstruct list { int count; };\nint grow(struct list *l);\n",
    "list.c": """\
#include <string.h>
#include "list.h"
int total;
static int clamp(int n)
{
    return n < LIMIT ? n : LIMIT;
}
int grow(struct list *l)
{
    total = clamp(l->count);
    memset(l, 0, 1);
    /* wipe it all */
    return total;
}
""",
    "main.c": '#include "list.h"\nint main(void)\n{\n    struct list l;\n    return grow(&l);\n}\n',
}
CPP_TREE = {
    "a.cpp": """\
struct File { int uses; void open() { uses++; } };
struct Door { void open() {} };
void load(File &f) { f.open(); }
void enter(Door &d) { d.open(); }
"""
}


@pytest.fixture
def cscope(capsys):
    def run(*arguments):
        assert main(["cscope", *map(str, arguments)]) == 0
        return capsys.readouterr().out

    return run


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def test_rows_are_those_of_the_real_cscope(make_tree, cscope, monkeypatch):
    need("cscope")
    monkeypatch.chdir(make_tree(C_TREE))
    subprocess.run(["cscope", "-bk"], check=True)
    queries = ["0grow", "0total", "0memset", "0cla.*", "1grow", "1LIMIT", "1list", "2grow", "3clamp", "3memset"]
    queries += ["4wipe it", "6ret.*tot", "7list", "8list.h", "8string.h", "9total"]
    for query in queries:
        real = subprocess.run(["cscope", "-dL", f"-{query}"], capture_output=True, text=True).stdout.splitlines()
        assert real
        assert columns(cscope("-dL", f"-{query}").splitlines()) == columns(real), query


def columns(rows):
    return sorted(row.split() for row in rows)


def test_it_understands_classes(make_tree, cscope):
    database = make_tree(CPP_TREE) / "cscope.out"
    assert cscope("-dL", "-3", "File::open", "-f", database) == "a.cpp load 3 void load(File &f) { f.open(); }\n"
    assert cscope("-dL", "-1open", "-f", database).split()[1] in ("File::open", "Door::open")
    assert cscope("-dL", "-9uses", "-f", database, "-P", "/top").startswith("a.cpp File::open 1 ")
    assert cscope("-dL", "-2", "enter", "-f", database).startswith("a.cpp Door::open 4 ")
    assert cscope("-Idir", "-c", "-k", "-q", "-f", database, "-L", "-0", "nothing") == ""


def test_build_creates_an_empty_file_and_leaves_a_real_one_alone(make_tree, cscope):
    root = make_tree(C_TREE | {"real.out": "cscope 15"})
    cscope("-f", root / "new.out", "-bqkv")
    cscope("-b", "-i", "cscope.files", "-f", root / "real.out")
    assert {file.name: file.read_text() for file in root.glob("*.out*")} == {"new.out": "", "real.out": "cscope 15"}


def test_line_protocol_goes_on_after_a_bad_query(make_tree, cscope, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("1CLAMP\nc\n1CLAMP\n6(\n5x\nq\n1clamp\n"))
    assert cscope("-dl", "-f", make_tree(C_TREE) / "cscope.out") == (
        ">> cscope: 0 lines\n>> >> cscope: 1 lines\nlist.c clamp 4 static int clamp(int n)\n"
        ">> cscope: 0 lines\n>> cscope: 0 lines\n>> "
    )


def test_row_keeps_four_columns_and_fits_vim(make_tree, cscope):
    root = make_tree({"my dir/a.c": f"int wide; /* {'é' * 3000} */\n"})
    row = cscope("-L", "-0wide", "-f", root / "cscope.out")
    path, *rest = row.split()[:5]
    assert os.path.samefile(path, root / "my dir/a.c")
    assert rest == ["<global>", "1", "int", "wide;"]
    assert len(row.encode()) < 2048


def test_the_commands_about_the_list_of_files_are_answered_as_by_cscope(make_tree, cscope, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("C\nFlist.c\nr\n1LIMIT\n"))
    assert cscope("-dl", "-f", make_tree(C_TREE) / "cscope.out") == (
        ">> \n>> \n>> \n>> cscope: 1 lines\nlist.h LIMIT 1 #define LIMIT 8\n>> "
    )


def test_a_subfolder_with_no_database_does_not_become_a_root(make_tree, cscope, monkeypatch):
    root = make_tree(C_TREE | {".git/HEAD": "", "sub/user.c": "int use(void) { return grow(0); }\n"})
    monkeypatch.chdir(root / "sub")
    rows = cscope("-f", "cscope.out", "-L", "-3", "grow")
    assert [row.split()[0] for row in rows.splitlines()] == ["../main.c", "user.c"]
    assert find_root(".").path == str(root)
    cscope("-b")
    assert [row.split()[0] for row in cscope("-L", "-3", "grow").splitlines()] == ["user.c"]


def test_line_protocol_goes_on_after_a_fault(make_tree, monkeypatch, capsys):
    monkeypatch.setattr(Navigator, "grep", lambda *_: 1 / 0)
    arguments = ["cscope", "-dl", "-f", str(make_tree(C_TREE) / "cscope.out")]
    monkeypatch.setattr(sys, "stdin", io.StringIO("4wipe\n4wipe\n1LIMIT\n"))
    with pytest.raises(ZeroDivisionError):
        main(arguments)
    capsys.readouterr()
    monkeypatch.delenv("XNAV_STRICT")
    assert main(arguments) == 0
    output, errors = capsys.readouterr()
    assert output.startswith(">> cscope: 0 lines\n>> cscope: 1 lines\n")
    assert re.fullmatch(r"xnav: internal error at xnav/editors/\S+:\d+: ZeroDivisionError.*\n", errors)


def test_link_named_cscope(make_tree, tmp_path):
    link = tmp_path / "cscope"
    link.symlink_to(os.path.join(os.path.dirname(sys.executable), "xnav"))
    done = subprocess.run([link, "-dL", "-1", "Door::open"], cwd=make_tree(CPP_TREE), capture_output=True, text=True)
    assert done.stdout.startswith("a.cpp Door::open 2 ")


def run_vim(folder, *script):
    need("vim")
    if b"+cscope" not in subprocess.run(["vim", "--version"], capture_output=True).stdout:
        pytest.skip("this Vim was built without cscope")
    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    script = (r"set csprg=xnav\ cscope", *script, "qa!")
    command = ["vim", "-Nesn", "-u", "NONE", "-i", "NONE", *(f"+{line}" for line in script)]
    subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, timeout=60)
    return (folder / "found").read_text().splitlines()


def test_vim_finds_the_callers_of_one_method(make_tree):
    found = run_vim(
        make_tree({"my dir/a.cpp": CPP_TREE["a.cpp"], "cscope.out": ""}),
        "cs add cscope.out",
        "cs find c File::open",
        "call writefile([expand('%:t'), getline('.')], 'found')",
        "set cscopequickfix=c-",
        "cs find c open",
        "call writefile(map(getqflist(), 'string(v:val.lnum)'), 'found', 'a')",
    )
    assert found == ["a.cpp", "void load(File &f) { f.open(); }", "3", "4"]


@pytest.mark.parametrize("adding", ["cs add ../cscope.out ..", "set cscoperelative | cs add ../cscope.out"])
def test_vim_in_a_subfolder(make_tree, adding):
    root = make_tree(C_TREE | {"cscope.out": "", "sub/a.c": ""})
    found = run_vim(root / "sub", adding, "cs find g LIMIT", "call writefile([expand('%:p'), getline('.')], 'found')")
    assert found == [str(root / "list.h"), "#define LIMIT 8"]
