"""The `layout` command."""

import json

import pytest


@pytest.fixture
def root(make_tree, monkeypatch):
    code = "typedef struct s {\n  char kind;\n  int on : 3;\n  int all[2];\n} s;\nstruct t { vendor_t v; int n; };\n"
    root = make_tree({"a.c": code})
    monkeypatch.chdir(root)
    return root


def test_json_leaves_out_what_is_not_known(xnav):
    whole, kind, on, _, _, _, unknown = map(json.loads, xnav("layout", "s", "t", "--json").splitlines())
    assert (whole["size"], whole["align"], kind["offset"], on["offset"], on["bit"], on["bits"]) == (12, 4, 0, 1, 0, 3)
    assert "offset" not in unknown
    assert unknown["message"] == "the type vendor_t is not known"


def test_the_flags_of_lists(xnav):
    assert xnav("layout", "s", "--count") == "4\n"
    assert xnav("layout", "s", "--text", "char|int", "--limit", "1").startswith("a.c:2:8:kind: offset 0, size 1")


def test_the_formats_for_people(xnav):
    assert "0x1 1:0 :3 on [then a hole of 2 bytes]" in " ".join(xnav("layout", "s", "--format", "pretty").split())
    assert xnav("layout", "s", "--offset", "0x8") == "a.c:4:7:all[1]: offset 4, size 8\n"


@pytest.mark.parametrize(
    ("offset", "status", "said"),
    [("2", 1, "is padding after on"), ("12", 1, "past the end of s, which has 12 bytes"), ("x", 2, "not an offset")],
)
def test_an_offset_with_no_field(xnav, offset, status, said):
    assert xnav("layout", "s", "--offset", offset, status=status) == ""
    assert said in xnav.errors[0]
