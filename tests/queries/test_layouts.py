"""Sizes and offsets: what is given, and what is left out and why."""

import json

import pytest

from xnav.model import XnavError
from xnav.model.layouts import parse_offset
from xnav.workspace.build.targets import this_machine

pytestmark = pytest.mark.skipif(this_machine().bits != 64, reason="the numbers are those of a 64-bit machine")


@pytest.fixture
def layout(open_tree):
    def ask(code, name="s", offset=None, path="a.c", command=None, **others):
        files = {path: code, **{f"{stem}.h": text for stem, text in others.items()}}
        if command:
            entry = {"directory": ".", "file": path, "command": f"{command} -c {path}"}
            files["compile_commands.json"] = json.dumps([entry])
        navigator = open_tree(files)
        return navigator.layout(navigator.find(name, outside=True)[0], offset)

    return ask


def offsets(placements):
    return {each.member: each.offset for each in placements if each.member}


def test_holes_and_the_padding_at_the_end(layout):
    whole, *fields = layout("struct s { char a; long b; union { int c; char d[5]; }; short e : 3; };")
    assert (whole.size, whole.align, whole.hole) == (32, 8, 17)
    assert [(each.member, each.offset, each.size, each.hole) for each in fields] == [
        ("a", 0, 1, 7), ("b", 8, 8, 0), ("c", 16, 4, 0), ("d", 16, 5, 3), ("e", 24, 1, 7),
    ]  # fmt: skip


NESTED = "struct p { char k; int v; }; struct s { int n; struct p all[3]; union { int i; char c; } u; char rest[]; };"


@pytest.mark.parametrize(
    ("offset", "holders"),
    [
        (25, {"all[2]": 4, "all[2].v": 24}),
        (13, {"all[1]": 4}),
        (28, {"u": 28, "u.i": 28, "u.c": 28}),
        (29, {"u": 28, "u.i": 28}),
        (40, {"rest[8]": 32}),
    ],
)
def test_the_fields_that_hold_a_byte(layout, offset, holders):
    assert offsets(layout(NESTED, offset=offset)) == holders


def test_no_field_holds_padding_and_an_unknown_one_may_hold_anything(layout):
    code = "struct s { char a; int b; vendor_t c; int d; };"
    assert layout(code, offset=2) == []
    (unsure,) = layout(code, offset=20)
    assert (unsure.member, unsure.offset, unsure.row.message) == ("c", None, "the type vendor_t is not known")


OPTIONAL = "struct s { int a;\n#ifdef STATS\nlong hits;\n#endif\nint b; };"


def test_an_undecided_arm_leaves_out_what_follows(layout):
    found = layout(OPTIONAL)
    assert offsets(found) == {"a": 0, "hits": None, "b": None}
    assert found[0].size is None
    assert all("STATS" in each.row.message for each in found if each.member != "a")


@pytest.mark.parametrize(("command", "wanted"), [("cc", {"b": 4}), ("cc -DSTATS", {"hits": 8, "b": 16})])
def test_the_build_decides_an_arm(layout, command, wanted):
    assert offsets(layout(OPTIONAL, command=command)) == {"a": 0, **wanted}


@pytest.mark.parametrize(
    ("head", "offset"),
    [
        ("#ifdef WIDE\ntypedef double t;\n#else\ntypedef float t;\n#endif", None),
        ("#ifdef SIGNED\ntypedef int t;\n#else\ntypedef unsigned t;\n#endif", 4),
        ("#if A\n#if B\n#define t long\n#else\n#define t int\n#endif\n#else\n#define t int\n#endif", None),
        ("#ifndef N\n#define N 3\n#endif\ntypedef int t[N];", 12),
        ('#include "absent.h"\n#ifndef N\n#define N 3\n#endif\ntypedef int t[N];', None),
        ('#ifdef HAVE\n#include "config.h"\n#endif\n#ifndef N\n#define N 3\n#endif\ntypedef int t[N];', None),
        ("enum { A,\n#ifdef MORE\nB,\n#endif\nCOUNT };\ntypedef int t[COUNT];", None),
        ("#ifdef WIRE\n#pragma pack(1)\n#endif\ntypedef char t;", None),
        ('#define BEGIN _Pragma("pack(push, 2)")\nBEGIN\ntypedef char t;', 2),
        ('#include "pack.h"\ntypedef char t;', 1),
        ("#include <pshpack1.h>\ntypedef char t;", None),
        ("typedef struct { char a; int b; } t MISSING;", None),
        ("typedef struct { char a; int b; } PACKED t;", None),
        ("struct w { char a; int b; } __packed; typedef struct w t;", None),
        ("typedef int t __attribute__((vector_size(16)));", None),
        ("typedef enum { ALL = ~(unsigned long long) 0 } t;", None),
        ("typedef struct later t; struct later { _Alignas(16) char c; };", 16),
        ('struct w { char a; int b; }; typedef char t[__builtin_offsetof(struct w, b) + sizeof("abc")];', 8),
    ],
)
def test_an_offset_is_given_only_if_every_outcome_agrees(layout, head, offset):
    code = f"{head}\nstruct s {{ t first; int second; }};"
    second = layout(code, config="#define N 9\n", pack="#pragma pack(1)\n")[-1]
    assert (second.member, second.offset, bool(second.row.message)) == ("second", offset, offset is None)


def test_a_missing_macro_may_be_an_attribute(layout):
    assert offsets(layout("struct s { char a; int b CACHE_LINE; int c; };")) == {"a": 0, "b": None, "c": None}


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("x86_64-linux-gnu-gcc", [4, 8, 16, 24]),
        ("x86_64-linux-gnu-gcc -m32", [4, 8, 12, 20]),
        ("x86_64-linux-gnu-gcc -fshort-enums", [1, 8, 16, 24]),
        ("arm-none-eabi-gcc", [1, 4, 8, 16]),
        ("clang --target=x86_64-pc-windows-msvc", [4, 8, 16, 24]),
        ("avr-gcc", [1, 3, 7, 15]),
        ("x86_64-linux-gnu-gcc -malign-double", [None] * 4),
        ("sdcc", [None] * 4),
    ],
)
def test_the_target_is_the_builds(layout, command, wanted):
    found = layout("struct s { char c; enum { A } e; long l; uint64_t u; void *p; };", command=command)
    assert [each.offset for each in found[2:]] == wanted


def test_this_machines_headers_do_not_stand_in_for_a_targets(layout):
    code = "#include <time.h>\nstruct s { char c; struct timespec at; };"
    assert offsets(layout(code)) == {"c": 0, "at": 8}
    assert offsets(layout(code, command="clang --target=riscv32-unknown-freebsd")) == {"c": 0, "at": None}


def test_a_type_of_the_system(layout):
    assert offsets(layout("#include <time.h>\nstruct timespec now;", "timespec")) == {"tv_sec": 0, "tv_nsec": 8}


CLASSES = """
namespace lib { using Id = unsigned short; constexpr int kSlots = 3; struct Tag {}; template <class T> struct Box; }
using namespace lib;
struct Node { virtual ~Node(); char kind; };
class s : public Tag, public Node {
 public:
  s() : id_{1}, slots_{} {}
  int size() const { return kSlots; }
  static long count;
 private:
  Id id_;
  Box<int> *slots_[lib::kSlots];
  Box<int> box_;
};
struct shared : virtual Node { int n; };
struct object { FRAMEWORK_MACRO int n; };
"""


def test_a_class_reuses_the_padding_of_its_base(layout):
    found = layout(CLASSES, path="a.cc")
    assert offsets(found) == {"Node": 0, "Tag": 0, "id_": 10, "slots_": 16, "box_": None}
    assert found[0].row.message == "Box is a template"
    assert offsets(layout(CLASSES, offset=8, path="a.cc")) == {"Node": 0, "Node.kind": 8}


def test_the_size_of_a_reference_is_not_that_of_a_pointer(layout):
    code = "struct s { int &target; char copy[sizeof(target)]; char last; };"
    assert offsets(layout(code, path="a.cc")) == {"target": 0, "copy": 8, "last": None}


@pytest.mark.parametrize(("name", "why"), [("shared", "virtual base"), ("object", "FRAMEWORK_MACRO")])
def test_a_class_that_is_not_plain_is_left_out(layout, name, why):
    field = layout(CLASSES, name, path="a.cc")[-1]
    assert (field.member, field.offset) == ("n", None)
    assert why in field.row.message


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("typedef struct { char a; int b; } s;", "s"),
        ("typedef struct tag s; struct tag { char a; int b; };", "s"),
        ("struct s { char a; union { int b; }; };", "b"),
        ("#define HEAD char a\n#define FIELD(n) int n\nstruct s { HEAD; FIELD(b); };", "s"),
        ("#ifdef RARE\nstruct s { char a; int b; };\n#endif", "s"),
        ("void f(void) { if (1) { struct s { char a; int b; } x; } }", "a.c:1:32"),
    ],
)
def test_the_ways_to_name_a_type(layout, code, name):
    assert offsets(layout(code, name)) == {"a": 0, "b": 4}


def test_one_of_two_definitions_is_only_possible(layout):
    found = layout("#ifdef BIG\nstruct s { long a; };\n#else\nstruct s { int a; };\n#endif")
    assert not any(each.row.exact for each in found)


@pytest.mark.parametrize(
    "code", ["struct s;", "struct s { int a[; };", "struct s { int a;", "#if 0\nstruct s {};\n#endif"]
)
def test_a_type_with_no_size_says_why(layout, code):
    whole = layout(code)[0]
    assert whole.size is None
    assert whole.row.message


def test_bad_questions(layout):
    with pytest.raises(XnavError, match="s is not a type"):
        layout("int s(void);")
    assert [parse_offset(each) for each in ("72", "0x48", "+0X48", "072")] == [72] * 4
    for text in ("-1", "0x", "", "4f"):
        with pytest.raises(XnavError, match="not an offset"):
            parse_offset(text)
