"""Uses of a name that a macro pastes together, or of which it is an alias."""

from xnav.queries.references import made_names


def uses(navigator, name):
    rows = (row for symbol in navigator.find(name) for batch in navigator.references(symbol) for row in batch)
    return [(row.path, row.line, row.name, row.role, row.exact) for row in rows if row.implicit]


def test_pasted_name_is_a_use_where_the_macro_is_used(open_tree):
    navigator = open_tree(
        {
            "verbs.h": "int verb_jump(void), JumpCount, do_get_jump(void), verb_idle(void);\n"
            "#define PERFORM(name) verb_##name()\n"
            "#define TWICE(name) (PERFORM(name) + PERFORM(name))\n"
            "#define COUNT(Name) add(&Name##Count)\n"
            "#define CAT(a, b) a##b\n"
            "#define DO(name) CAT(do_, name)()\n"
            "#define GET(name) DO(get_##name)\n",
            "play.c": '#include "verbs.h"\nint jump;\nint play(void) {\n  COUNT(Jump);\n  GET(jump);\n'
            "  return TWICE(jump) + jump;\n}\n",
        }
    )
    assert uses(navigator, "verb_jump") == [("play.c", 6, "jump", "call", True)]
    assert uses(navigator, "JumpCount") == [("play.c", 4, "Jump", "address", True)]
    assert uses(navigator, "do_get_jump") == [("play.c", 5, "jump", "call", True)]
    assert [row.name for batch in navigator.unused(["play.c"]) for row in batch] == ["play"]


def test_pasted_member_is_resolved_by_its_object(open_tree):
    source = (
        "struct a { int rx_bytes; }; struct b { int rx_bytes; };\n#define BUMP(s, way) ((s)->way##_bytes++)\n"
        "void f(struct a *a, struct b *b) {\n  BUMP(a, rx);\n  BUMP(b, rx);\n}\n"
    )
    assert uses(open_tree({"a.c": source}), "a::rx_bytes") == [("a.c", 4, "rx", "write", True)]


def test_function_stored_under_a_pasted_name_is_not_unused(open_tree):
    source = (
        "#define ATTRIBUTE(name) struct attribute attr_##name = { .show = name##_show }\n"
        "#define JOIN(a, b) a##_##b\n"
        "static int size_show(void) { return 0; }\nstatic int left_hand(void) { return 0; }\n"
        "static int spare_show(void) { return 0; }\n"
        "ATTRIBUTE(size);\nint main(void) { return JOIN(left, hand)(); }\n"
    )
    navigator = open_tree({"a.c": source})
    assert [row.name for batch in navigator.unused() for row in batch] == ["spare_show"]


def test_pasted_macro_is_used(open_tree):
    source = "#define MODE_fast 1\n#define MODE_slow 2\n#define MODE(m) (0 + MODE_##m)\nint m = MODE(fast);\n"
    navigator = open_tree({"a.c": source})
    assert (uses(navigator, "MODE_fast"), uses(navigator, "MODE_slow")) == ([("a.c", 4, "fast", "use", True)], [])


def test_common_argument_is_sought_only_among_the_macro_s_users(open_tree):
    files = {f"other{number}.c": '#include "m.h"\nint lock;\n' for number in range(made_names.FEW_FILES + 1)}
    files["m.h"] = "void spin_lock(void);\n#define SPIN(op) spin_##op()\n"
    files["wrap.h"] = '#include "m.h"\n#define SAFELY(op) SPIN(op)\n'
    files["user.c"] = '#include "wrap.h"\nvoid f(void) { SAFELY(lock); }\n'
    assert uses(open_tree(files), "spin_lock") == [("user.c", 2, "lock", "call", True)]


def test_uses_of_an_alias_are_uses_of_its_target(open_tree):
    navigator = open_tree(
        {
            "log.h": "void write_entry(int);\nstruct time { int seconds; };\nstruct file { struct time changed; };\n"
            "#define note write_entry\n#define remark note\n#define file_seconds changed.seconds\n",
            "a.c": '#include "log.h"\nvoid start(struct file *f) {\n  note(1);\n  remark(2);\n'
            "  f->file_seconds = 0;\n}\n",
            "unrelated.c": "void note(int n) { note(n); }\n",
        }
    )
    assert uses(navigator, "write_entry") == [("a.c", 3, "note", "call", True), ("a.c", 4, "remark", "call", True)]
    assert uses(navigator, "time::seconds") == [("a.c", 5, "file_seconds", "write", True)]
    callers = [row for batch in navigator.callers(navigator.find("write_entry")[0]) for row in batch]
    assert [(row.scope, row.line) for row in callers] == [("start", 3), ("start", 4)]


SERVICES = """\
#define SERVICE(name) SERVICE_OF(_##name)
#define SERVICE_OF(name) static long do##name(void); long sys##name(void) { return do##name(); } \\
    static long do##name(void)
#define TEST_F(fixture, name) class fixture##_##name : fixture { void Run(); static int id; }; \\
    int fixture##_##name::id = 1; void fixture##_##name::Run()
#define PERFORM(name) verb_##name()
#define get fetch
int fetch(void), verb_jump(void);
SERVICE(read)
{ return get() + PERFORM(jump); }
struct Shelf {};
TEST_F(Shelf, Holds) { fetch(); }
"""


def test_outline_has_one_entry_for_a_function_whose_head_a_macro_makes(open_tree):
    entries = [entry for entry in open_tree({"a.cpp": SERVICES}).outline("a.cpp") if entry.row.line > 8]
    assert [(entry.row.symbol, entry.detail, entry.last_line) for entry in entries] == [
        ("do_read", "SERVICE(read)", 10),
        ("Shelf", "", 11),
        ("Shelf_Holds::Run", "TEST_F(Shelf, Holds)", 12),
    ]


def test_an_alias_with_rival_definitions_is_only_a_possible_use(open_tree):
    source = "int fast(), slow();\n#if X\n#define go fast\n#else\n#define go slow\n#endif\nint f() { return go(); }\n"
    navigator = open_tree({"a.c": source})
    assert {exact for name in ("fast", "slow") for *_, exact in uses(navigator, name)} == {False}


def test_a_body_belongs_to_the_function_that_a_costly_macro_makes(open_tree):
    checks = " ".join(f"CHECK({number})" for number in range(40))
    source = f"#define CHECK(n) int check_##n[{'1 + ' * 100}1];\n#define CALL(name) {checks} int do_##name(void)\n"
    navigator = open_tree({"a.c": source + "int work(void);\nCALL(read)\n{ return work(); }\n"})
    assert [row.scope for batch in navigator.callers(navigator.find("work")[0]) for row in batch] == ["do_read"]


def test_a_definition_that_a_source_file_pastes_together_belongs_to_its_prototype(open_tree):
    navigator = open_tree(
        {
            "mmu.h": "void enable_mmu_level3(void);",
            "acme.c": '#include "mmu.h"\n#define ENABLE(n) void enable_mmu_level ## n(void) {}\nENABLE(3)',
            "zeta.c": '#include "mmu.h"\nvoid enable_mmu_level3(void) {}',
        }
    )
    assert {row.path for row in navigator.definitions_of(navigator.find("mmu.h:1:6"))} == {"acme.c", "zeta.c"}
