import shutil
import subprocess

import pytest

from xnav.queries.traces.functions import read_function

POOL = {
    "include/pool.h": """\
namespace net {
template <class T> struct Pool {
\tT *slot;
\tT get(int i) const { return slot[i]; }
\tbool operator<(const Pool &o) const { return get(9) < o.get(0); }
};
int drain(const char *s);
}
""",
    "src/pool.cpp": """\
#include "pool.h"
namespace net {
namespace {
int compare(int n) {
\tPool<int> a{nullptr}, b{nullptr};
\tauto go = [&](int k) { return a < b ? k : n; };
\treturn go(1);
}
}
int drain(int n) { return compare(n); }
int drain(const char *s) { return drain(2); }
}
int main() { /* é漢 */\tint unused; return net::drain(""); }
""",
}
STACK = ["include/pool.h:4", "include/pool.h:5", *(f"src/pool.cpp:{line}" for line in (6, 7, 10, 11, 13))]
STACK_OF_FUNCTIONS = [*STACK[:2], "src/pool.cpp:4", "src/pool.cpp:4", *STACK[4:]]


def rows_of(navigator, log):
    return [row for batch in navigator.trace(log) for row in batch]


def places(navigator, log):
    return [f"{row.path}:{row.line}{'' if row.exact else '?'}" for row in rows_of(navigator, log)]


@pytest.mark.parametrize(
    ("options", "runner", "expected"),
    [
        ("-g -fsanitize=address", "", STACK),
        ("-g", "gdb -nx -q -batch -ex 'set width 50' -ex 'set print frame-info location' -ex r -ex bt", STACK),
        ("", "gdb -nx -q -batch -ex r -ex bt", STACK_OF_FUNCTIONS),
        ("-g", "valgrind -q", STACK),
        ("", "valgrind -q --time-stamp=yes", STACK_OF_FUNCTIONS),
        ("", "valgrind -q --demangle=no", STACK_OF_FUNCTIONS),
    ],
)
def test_the_stack_of_a_real_crash(open_tree, make_tree, options, runner, expected):
    if not all(shutil.which(program) for program in ("g++", *runner.split()[:1])):
        pytest.skip("a tool is not installed")
    elsewhere = make_tree(POOL | {"build/.keep": ""}) / "build"
    script = f"g++ {options} -I../include ../src/pool.cpp && {runner} ./a.out"
    log = subprocess.run(script, shell=True, cwd=elsewhere, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    if b"main" not in log:
        pytest.skip("the tool cannot run here")
    assert places(open_tree(POOL), log.decode())[-len(expected) :] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (r"1>C:\Users\A B\Proj\SRC\Pool.cpp(10,27): error C2065: 'x': undeclared [C:\a.vcxproj]", "src/pool.cpp:10"),
        (r"..\src\pool.cpp(7) : warning C4101: 'x'", "src/pool.cpp:7"),
        ("\x1b[01m\x1b[Ksrc/pool.cpp:7:2:\x1b[m\x1b[K error: no\r", "src/pool.cpp:7"),
        ("In file included from ../../src/pool.cpp:1,", "src/pool.cpp:1"),
        ("2031-01-01T10:11:12Z /w/b/../src/pool.cpp:10: undefined reference to `f'", "src/pool.cpp:10"),
        ("a.out: src/pool.cpp:7: int compare(int): Assertion `n' failed.", "src/pool.cpp:7"),
        ("  * frame #0: 0x0000000100003f a.out`net::drain(n=2) at pool.cpp:10:27 [opt]", "src/pool.cpp:10"),
        ("    frame #1: 0x00003f a.out`net::drain(char const*) + 12", "src/pool.cpp:11"),
        ("    #1 net::drain(int) /w/src/pool.cpp:10:27 (a.out+0xd2f4) (BuildId: 3f)", "src/pool.cpp:10"),
        ("    #1 0x4f in net::drain(int) (/w/a.out+0xd2f4)", "src/pool.cpp:10"),
        ('#2  0x55 in main (why=0x1 "at src/pool.cpp:7") at src/pool.cpp:13', "src/pool.cpp:13"),
        ("./a.out(_ZN3net5drainEi+0x1d) [0x55d0c1]", "src/pool.cpp:10"),
        ("3   a.out   0x000000010 __ZN3net5drainEPKc + 12", "src/pool.cpp:11"),
        ("1   My App  \t       0x100003f50 net::drain(int) + 12", "src/pool.cpp:10"),
        ("2   a.out  0x0000000100003f50 main + 28 (pool.cpp:13) [inlined]", "src/pool.cpp:13"),
        ("    #1 0x4f in main+0x1c (a.out:arm64+0x100003f50)", "src/pool.cpp:13"),
        ("net::compare(int) (in a.out) (pool.cpp:7)", "src/pool.cpp:7"),
        ("    +   ! : 250 net::drain(int)  (in a.out) + 12,40  [0x100003f50,0x100003f6c]", "src/pool.cpp:10"),
        ("   12  net::drain(int) + 12 (a.out + 340) [0x100003f50]", "src/pool.cpp:10"),
        ("    @     0x55d0c1a01139  net::Pool<>::get()", "include/pool.h:4"),
        ("    @     0x55d0c1a01139         64  main", "src/pool.cpp:13"),
        ("PC: @     0x55d0c1a01139  (unknown)  net::(anonymous namespace)::compare()", "src/pool.cpp:4"),
        ("F0304 10:15:42.123456  4711 pool.cpp:7] Check failed: n", "src/pool.cpp:7"),
        ("  #01 pc 000000000004a1b8  /system/lib64/libnet.so (net::drain(int)+28) (BuildId: 3f)", "src/pool.cpp:10"),
        ("peer 10.0.0.1:80 tag(12): main+0x1a/0x90", "src/pool.cpp:13"),
        ("src/pool.cpp:7: error: late since 10:15:42 today", "src/pool.cpp:7"),
        ("02 0000 app!net::compare+0x2b", "src/pool.cpp:4"),
        ("unresolved symbol (?drain@net@@YAHPEBD@Z)", "src/pool.cpp:11"),
        ("#1 0x4f in net::drain(long) (/w/a.out+0xd2f4)", "src/pool.cpp:11?"),
        ("#1 0x4f in net::compare(int) src/pool.cpp:11", "src/pool.cpp:11?"),
        ("src/pool.cpp:99: error: gone", "src/pool.cpp:13?"),
    ],
)
def test_a_line_of_each_tool(open_tree, line, expected):
    assert places(open_tree(POOL), f"noise 12:30:01\n{line}\n") == [expected]


def test_what_lies_outside_the_tree_has_no_row(open_tree):
    navigator = open_tree(POOL | {"string.h": "int a;\n", "util/malloc.c": "void *get(void) { return 0; }\n"})
    log = """\
/usr/include/string.h:1:1: note: here
    #1 0x7f in __libc_malloc malloc/malloc.c:1
    #2 0x7f in compare (/lib/libc.so.6+0x27249)
    1 | int a; // src/pool.cpp:3
src/mypool.cpp:3: error: another file
a buffer @ 0x7f00 get
"""
    assert places(navigator, log) == []


def test_files_of_one_name_are_told_apart(open_tree):
    files = {f"{name}/my util.c": f"int {name}(void)\n{{ return 0; }}\n" for name in ("disk", "net")}
    navigator = open_tree(files)
    assert places(navigator, "/b/net/my util.c:2: warning: x") == ["net/my util.c:2"]
    assert places(navigator, "==1==    at 0x10: net (my util.c:2)") == ["net/my util.c:2"]
    assert places(navigator, "my util.c:2: warning: x") == ["disk/my util.c:2?"]
    navigator = open_tree({name.replace("my ", ""): text for name, text in files.items()})
    assert places(navigator, "make[1]: Entering directory '/b/net'\nutil.c:2: warning: x") == ["net/util.c:2"]


UTILS = {f"{folder}util.c": "int tally(void)\n{ return 0; }\n" for folder in ("", "lib/", "lib/deep/", "my app/")}


@pytest.mark.parametrize(
    ("steps", "logged", "expected"),
    [
        ("", "util.c", "util.c:2"),
        ("", "./util.c", "util.c:2"),
        ("+1/b/lib", "util.c", "lib/util.c:2"),
        ("+0/b", "util.c", "util.c:2"),
        ("+1/b/lib,-1/b/lib", "util.c", "util.c:2"),
        ("+1/b/lib,+2/b/lib/deep,-2/b/lib/deep", "util.c", "lib/util.c:2"),
        ("+1/b/lib/deep", "../util.c", "lib/util.c:2"),
        ("+1/b/lib,+1/b/my app", "util.c", "my app/util.c:2?"),
        ("+1/b/lib,+1/b/my app,-1/b/lib", "util.c", "my app/util.c:2"),
        ("+1/b/lib,+1/b/my app,-1/b/my app", "util.c", "lib/util.c:2"),
        ("-1/b/lib", "util.c", "util.c:2"),
    ],
)
def test_a_path_starts_where_make_is(open_tree, steps, logged, expected):
    verbs = {"+": "Entering", "-": "Leaving"}
    lines = [f"make[{step[1]}]: {verbs[step[0]]} directory '{step[2:]}'" for step in steps.split(",") if step]
    assert places(open_tree(UTILS), "\n".join([*lines, f"{logged}:2:3: warning: x"])) == [expected]


@pytest.mark.parametrize(
    "announcement",
    [
        "gmake: Entering directory `/b/lib'",
        "make[2]: Entering directory \u2018/b/lib\u2019",
        'mingw32-make[1]: Entering directory "C:\\b\\lib"',
        "ninja: Entering directory `my app'\nninja: Entering directory `lib'",
    ],
)
def test_each_way_to_announce_a_folder(open_tree, announcement):
    assert places(open_tree(UTILS), f"{announcement}\nutil.c:2: warning: x") == ["lib/util.c:2"]


def test_the_root_settles_a_path_but_not_a_bare_name(open_tree):
    navigator = open_tree(UTILS | {"tree0/util.c": "\n\n"})
    assert places(navigator, f"{navigator.root}/util.c:2: warning: x") == ["util.c:2"]
    assert places(navigator, "==1==    at 0x10: tally (util.c:2)") == ["util.c:2?"]
    assert places(navigator, "I0304 10:15:42.123456 7 util.c:2] hello") == ["util.c:2?"]


def test_glog_does_not_tell_overloads_apart(open_tree):
    navigator = open_tree({"a.cc": "void sha256() {}\nvoid sha256(int) {}\n"})
    assert places(navigator, "    @ 0x55d0c1  sha256()") == ["a.cc:1?"]
    assert places(navigator, "0  a.out  0x55d0c1 sha256(int) + 4") == ["a.cc:2"]
    assert places(navigator, "0  a.out  0x55d0c1 sha256 + 4") == ["a.cc:1?"]


EVERY_KIND = """\
make[1]: Entering directory '/b/src'
pool.cpp:13:32: warning: unused variable
   13 | int main() { // src/pool.cpp:3
      |                                ^~~~~~
make[1]: Leaving directory '/b/src'
Call trace:
 ? main+0x1a/0x90 [pool]
./a.out(_ZN3net5drainEi+0x1d) [0x55d0c1]
Program received signal SIGSEGV
#0  net::compare (n=2)
    at src/pool.cpp:7
==7== Invalid read of size 4
==7==    at 0x10: net::drain(int) (in /b/a.out)
Thread 0 Crashed:
0   a.out   0x100003f50 net::drain(char const*) + 12
main (in a.out) + 12
*** Check failure stack trace: ***
    @     0x55d0c1  main
"""


def test_a_prefix_with_a_time_changes_nothing(open_tree):
    navigator = open_tree(POOL | {"pool.cpp": "\n" * 20})
    plain = rows_of(navigator, EVERY_KIND)
    assert [(row.line, row.heading) for row in plain] == [
        (13, ""),
        (13, "Call trace:"),
        (10, "Call trace:"),
        (7, "Program received signal SIGSEGV"),
        (10, "Invalid read of size 4"),
        (11, "Thread 0 Crashed:"),
        (13, "Thread 0 Crashed:"),
        (13, "*** Check failure stack trace: ***"),
    ]
    for prefix in (
        "Mar  4 10:15:42 bench kernel: ",
        "Mar 04 10:15:42.123456 bench pool[4711]: ",
        "2026-03-04T10:15:42+01:00 bench.example kernel: [   81.204513] ",
        "Wed 2026-03-04 10:15:42 CET bench pool[4711]: ",
        "1772619342.123456 bench kernel: ",
        "[Wed Mar  4 10:15:42 2026] ",
        "2026-03-04T10:15:42,123456+0100 ",
        "<4>[   81.204513][ T4711] ",
        "[  +0.000012] ",
        "2026-03-04T10:15:42.1234567Z ",
        "build (gcc)\tTest\t2026-03-04T10:15:42.1234567Z ",
        "2026-03-04T10:15:42.123456Z 01E ",
        "[2026-03-04T10:15:42.123Z] ",
        "10:15:42  ",
        "web-1  | 2026-03-04T10:15:42.123456789Z ",
        "#12 3.456 ",
        "03-04 10:15:42.123  4711  4712 F DEBUG   : ",
        "03-04 10:15:42.123 F/DEBUG   ( 4711): ",
        "2026-03-04 10:15:42.123 Pool[4711:1a03] ",
        "==00:00:00:01.234 4711== ",
    ):
        assert rows_of(navigator, "".join(prefix + line for line in EVERY_KIND.splitlines(True))) == plain, prefix


def test_a_kernel_oops(open_tree):
    probe = "static int probe(void) { return 0; }\n"
    navigator = open_tree({"drivers/fan.c": probe, "drivers/pump-x.c": probe, "fs/open.c": "int open_it(void)\n{\n}\n"})
    log = """\
[ 12.1] WARNING: CPU: 0 PID: 1 at fs/open.c:2 open_it+0x1a/0x90
[ 12.2] RIP: 0010:open_it.isra.0.cold+0x1a/0x90
[ 12.3]  ? open_it+0x1/0x2
[ 12.4]  probe+0x2b/0x40 [pump_x]
[ 12.5]  open_it fs/open.c:3 [inline]
"""
    assert places(navigator, log) == [
        "fs/open.c:2",
        "fs/open.c:1",
        "fs/open.c:1?",
        "drivers/pump-x.c:1?",
        "fs/open.c:3",
    ]


def test_the_stub_of_a_system_call_leads_to_its_body(open_tree):
    navigator = open_tree({"fs/read.c": "static long __do_sys_read(int fd) { return fd; }\n"})
    [row] = rows_of(navigator, "[ 12.5]  __x64_sys_read+0x6b/0xf0")
    assert (row.name, row.exact, row.message) == ("__do_sys_read", False, "__x64_sys_read+0x6b/0xf0")


def test_each_stack_has_the_heading_that_the_log_gave_it(open_tree):
    log = """\
==7==READ of size 4
==7==Hint: address points to the zero page.
    #0 0x1 in memcpy (/lib/libc.so.6+0x1)
    #1 0x2 in main src/pool.cpp:13
freed by thread T0 here:
#0  main () at src/pool.cpp:13
        unused = 1
#1  main () at src/pool.cpp:13
src/pool.cpp:13:1: warning: no
[ 1.5] Call Trace:
[ 1.5]  <TASK>
[ 1.5]  main+0x1/0x2
"""
    headings = [row.heading for row in rows_of(open_tree(POOL), log)]
    assert headings == ["READ of size 4", *["freed by thread T0 here:"] * 2, "", "Call Trace:"]


def test_a_frame_stands_at_its_call_and_keeps_the_words_of_the_log(open_tree):
    log = "#0  net::compare (n=2) at pool.cpp:7\n#1  0x55 in net::drain (n=2) at pool.cpp:10\n"
    row = rows_of(open_tree(POOL), log)[1]
    assert (row.name, row.column, row.scope, row.message) == ("compare", 27, "net::drain", log.splitlines()[1])


CALLS = "int alpha(int x);\nint beta(int x);\nint f(void) {\n\t\treturn alpha(1, 2) + beta(3); /* 漢 */ beta(4);\n}\n"


@pytest.mark.parametrize(
    ("message", "column"),
    [
        ("a.c:4:24: error: too many arguments to function 'alpha'", 10),
        ("a.c:4:24: error: too many arguments to function 'beta'", 24),
        ("a.c:4:24: error: \u2018f\u2019 may not do that", 10),
        ("a.c:4:38: warning: unused result", 24),
        ("a.c:4:56: warning: unused result", 43),
        ("a.c:4:10: warning: unused result", 10),
    ],
)
def test_a_column_counts_cells_for_gcc_and_bytes_for_clang(open_tree, message, column):
    navigator = open_tree({"a.c": CALLS})
    assert rows_of(navigator, message)[0].column == column
    assert navigator.find(message) == navigator.find(f"a.c:4:{column}") != []


def test_a_caret_settles_the_column_and_a_row_of_xnav_counts_bytes(open_tree):
    navigator = open_tree({"a.c": CALLS})
    for caret_cell, column in ((24, 10), (38, 24)):
        log = f"a.c:4:24: warning: 'alpha' 'beta'\n    4 | ...\n      | {'^':>{caret_cell}}~~~\n"
        assert rows_of(navigator, log)[0].column == column
    assert navigator.find("a.c:4:24:\t\treturn 'alpha' \u2018")[0].name == "beta"


@pytest.mark.parametrize(
    ("spelled", "qualified", "parameters"),
    [
        ("void a::B<c<int>, (d)1>::f<int>(std::map<int, int>&, int) const", "a::B::f", ("std::map<int, int>&", "int")),
        ("bool a::operator< <int>(int, int)", "a::operator<", ("int", "int")),
        ("a::B::operator()(void)", "a::B::operator()", ()),
        ("a::B::operator->() const", "a::B::operator->", ()),
        ("a::B::operator bool() const", "a::B::operator bool", ()),
        ("non-virtual thunk to a::B::~B()", "a::B::~B", ()),
        ("a::name[abi:cxx11](int) [clone .cold]", "a::name", ("int",)),
        ("_Z1f" + "P" * 5000 + "i", "_Z1f" + "P" * 5000 + "i", None),
        ("??", "", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_function_names(spelled, qualified, parameters):
    assert read_function(spelled) == (qualified, parameters)
