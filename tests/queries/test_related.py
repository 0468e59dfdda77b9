def family(navigator, name):
    return sorted(f"{each.qualified}@{each.location.path}" for each in navigator.family(navigator.find(name)[0]))


def test_family_of_a_method_crosses_multiple_inheritance(open_tree):
    source = """
        struct A { virtual void go(); virtual void go(int); };
        struct B { virtual void go(); };
        struct Both : A, B { void go() override; };
        struct OnlyA : A { void go() override; };
        struct OnlyB : B { void go() override; };
        struct Stranger { virtual void go(); };
        void run(A &a, OnlyA &only) { a.go(); a.go(); a.A::go(); only.go(); }
    """
    navigator = open_tree({"a.cpp": source})
    assert family(navigator, "OnlyA::go") == [f"{each}::go@a.cpp" for each in ("A", "B", "Both", "OnlyA", "OnlyB")]
    assert sum(map(len, navigator.calls_through_bases(navigator.find("OnlyA::go")[0]))) == 2


def test_family_of_a_class_has_its_own_constructors_only(open_tree):
    source = "namespace { struct Box { Box(); Box(int); ~Box(); void open(); }; }"
    navigator = open_tree({"a.cpp": source, "b.cpp": source})
    expected = ["Box::Box@a.cpp", "Box::Box@a.cpp", "Box::~Box@a.cpp", "Box@a.cpp"]
    assert family(navigator, "a.cpp:1:20") == family(navigator, "a.cpp:1:26") == expected


def test_counterparts(open_tree):
    navigator = open_tree(
        {
            "include/lib/queue.h": "void push(void);\nvoid pop(void);",
            "src/queue.c": '#include "lib/queue.h"\nvoid push(void) {}',
            "src/draining.c": '#include "lib/queue.h"\nvoid pop(void) {}',
            "other/queue.c": "int unrelated;",
            "src/widget.cpp": "",
            "src/widget.h": "",
            "src/widget_p.h": "",
            "src/main.c": '#include "lib/queue.h"\nint main(void) { push(); }',
        }
    )
    assert navigator.counterparts("include/lib/queue.h") == ["src/queue.c", "src/draining.c"]
    assert navigator.counterparts("src/draining.c") == ["include/lib/queue.h"]
    assert navigator.counterparts("src/widget.cpp") == ["src/widget.h", "src/widget_p.h"]
    assert navigator.counterparts("src/main.c") == []


def test_an_override_that_no_longer_matches_stays_in_the_family(open_tree):
    source = """
        struct A { virtual void go(int, bool); virtual void go(char *); };
        struct B : A { void go(int) override; };
        struct C : B { void go(int); };
        struct Done : A { void go(int, bool) override; };
        struct Hides : A { virtual void go(int); };
    """
    navigator = open_tree({"a.cpp": source})
    assert family(navigator, "a.cpp:2:33") == [f"{each}::go@a.cpp" for each in ("A", "B", "C", "Done")]
    assert family(navigator, "C::go") == family(navigator, "a.cpp:2:33")
    overrides = navigator.overrides(navigator.find("a.cpp:2:33")[0])
    assert {row.symbol: row.exact for row in overrides} == {"Done::go": True, "B::go": False, "C::go": False}
