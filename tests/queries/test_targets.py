import pytest

SOURCE = """\
struct window_pane { int flags; int h; struct window_pane *next; };
struct client { int flags; };
struct stat { int size; };
int stat(struct stat *into);
enum stat_kind { PLAIN };
static int
count(struct window_pane *pane, struct client all[])
{
    int total = pane->flags + pane->next->h;
    return total + all[0].flags;
}

"""


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("struct stat", ["struct stat"]),
        ("struct stat *", ["struct stat"]),
        ("stat()", ["function stat"]),
        ("stat(struct stat *)", ["function stat"]),
        ("enum stat_kind", ["enum stat_kind"]),
        ("struct count", []),
        ("client.flags", ["field client::flags"]),
        ("struct client.flags", ["field client::flags"]),
        ("window_pane.h", ["field window_pane::h"]),
        ("pane->flags", ["field window_pane::flags"]),
        ("pane->next->h", ["field window_pane::h"]),
        ("all[i].flags", ["field client::flags"]),
        ("nothing->flags", []),
        ("a.c:1", ["struct window_pane"]),
        ("a.c:6", ["function count"]),
        ("a.c:10", ["function count"]),
        ("a.c:12", []),
    ],
)
def test_target(open_tree, target, expected):
    assert [f"{each.kind} {each.qualified}" for each in open_tree({"a.c": SOURCE}).find(target)] == expected


@pytest.mark.parametrize("is_indexed", [False, True])
def test_symbol_search_takes_the_same_spellings(open_tree, is_indexed):
    navigator = open_tree({"a.c": SOURCE})
    if is_indexed:
        navigator.load_catalogue()
    for pattern, expected in {
        "struct stat": ("stat", "struct"),
        "stat(": ("stat", "function"),
        "pane->flags": ("window_pane::flags", "field"),
        "client.fl": ("client::flags", "field"),
    }.items():
        assert navigator.match_symbols(pattern, wait=True)[0][:2] == expected


def test_members_keep_the_fields_in_order(open_tree):
    navigator = open_tree({"a.cpp": "struct A { void run(); int z; void go(); int b; struct In {}; };"})
    navigator.load_catalogue()
    assert [match.qualified[3:] for match in navigator.members("A")] == ["In", "z", "b", "go", "run"]
