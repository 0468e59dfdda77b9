"""Whom a change affects."""

from xnav.model.changes import ChangeRequest


def scopes(batches):
    return [f"{row.scope}{'' if row.exact else '?'}:{row.depth}" for batch in batches for row in batch]


CHAIN = {
    "a.c": "#define LIMIT 1\n"
    "struct box { int width; int height; };\n"
    "int leaf(struct box *b) { return b->width + LIMIT; }\n"
    "int middle(void) { return leaf(0); }\n"
    "int top(void) { return middle() + top(); }\n"
    "int other(struct box *b) { return b->height; }\n"
}


def test_each_depth_adds_the_users_of_the_last(change_of):
    change = change_of(CHAIN, ("LIMIT 1", "LIMIT 2"))
    assert scopes(change.impact()) == ["leaf:1"]
    assert scopes(change.impact(9)) == ["leaf:1", "middle:2", "top:3", "top:4"]


def test_a_field_affects_only_its_own_users(change_of):
    assert scopes(change_of(CHAIN, ("int height", "long height")).impact()) == ["other:1"]


def test_a_type_affects_the_users_of_what_is_declared_with_it(change_of):
    files = {"a.c": "typedef int id;\nstruct user { id key; int age; };\nint f(struct user u) { return u.key; }\n"}
    assert scopes(change_of(files, ("typedef int", "typedef long")).impact(2)) == ["user:1", "f:2"]


def test_only_the_changed_overload_counts(change_of):
    files = {
        "a.cc": "int f(int) { return 1; }\nint f(char *) { return 2; }\nint a() { f(1); }\nint b(char *p) { f(p); }"
    }
    assert scopes(change_of(files, ("return 2", "return 3")).impact()) == ["b:1"]


SHAPES = {
    "a.cc": "struct Shape { virtual int area(int) { return 0; } };\n"
    "struct Disc : Shape { int area(int) override { return 3; } };\n"
    "int any(Shape &s) { return s.area(1); }\n"
    "int disc(Disc &d) { return d.area(1); }\n"
}


def test_an_override_may_be_reached_through_its_base(change_of):
    assert scopes(change_of(SHAPES, ("return 3", "return 4")).impact()) == ["any?:1", "disc:1"]


def test_a_base_method_with_another_signature_affects_the_overrides_that_were_left_behind(change_of):
    change = change_of(SHAPES, ("virtual int area(int)", "virtual int area(int, int)"))
    assert [row.line for batch in change.impact() for row in batch] == [2, 3]


def test_a_removed_symbol_lists_the_places_that_still_name_it(change_of):
    files = {
        "a.c": "int gone(void) { return 1; }\nint kept(void) { return gone(); }\n"
        "int mended(void) { return gone() + 1; }\n",
        "b.c": "int far(void) { return gone(); }\nint fresh(void) { return 0; }\n",
        "c.c": "static int gone(void) { return 7; }\nint own(void) { return gone(); }\n",
    }
    edits = ("int gone(void) { return 1; }\n", ""), ("gone() + 1", "2"), ("return 0", "return gone()")
    rows = [row for batch in change_of(files, *edits).impact() for row in batch]
    assert [(row.path, row.line, row.scope) for row in rows] == [
        ("a.c", 1, "kept"),
        ("b.c", 1, "far"),
        ("b.c", 2, "fresh"),
    ]


def test_a_commit_has_the_users_of_its_own_time(make_repository):
    repository = make_repository(
        {"a.c": "int f(void) { return 1; }\n", "b.c": "int then(void) { return f(); }\n"},
        {"a.c": "int f(void) { return 2; }\n"},
        {"b.c": None, "c.c": "int now(void) { return f(); }\n"},
    )
    with repository.navigator().change(ChangeRequest("HEAD~1")) as change:
        assert scopes(change.impact()) == ["then:1"]
