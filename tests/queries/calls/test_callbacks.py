"""Functions and lambdas on their way through wrappers, containers and code outside the tree."""

import pytest

from xnav.presentation.graphs import graph_text


def path_between(navigator, source, target):
    paths = navigator.call_paths(navigator.find(source), navigator.find(target))
    return [row.line for row in next(paths, [])]


def lines(batches):
    return [(row.path, row.line, row.exact) for batch in batches for row in batch]


@pytest.mark.parametrize("given", ["work", "&work", "[] { work(); }", "std::bind(work)", "std::bind(&Job::run, job)"])
@pytest.mark.parametrize(
    ("field", "store", "call"),
    [
        ("Hook held", "held = std::move(hook)", "held()"),
        ("std::vector<Hook> held", "held.push_back(hook)", "for (auto &each : held) each()"),
        ("std::vector<Hook> held", "held.emplace_back(std::move(hook))", "held.back()()"),
        ("std::deque<Hook> held", "held.push_back(hook)", "auto next = std::move(held.front()); next()"),
        ("std::map<int, Hook> held", "held[1] = hook", "held[1]()"),
        ("std::map<int, Hook> held", "held.emplace(1, hook)", "auto it = held.find(1); it->second()"),
        ("std::map<int, Hook> held", "held.insert({1, hook})", "for (const auto &[key, each] : held) each()"),
        (
            "std::map<int, Hook> held; Hook get() { return held.find(1)->second; }",
            "held[1] = hook",
            "if (Hook found = get()) found()",
        ),
        ("std::unique_ptr<Box> held", "held = std::make_unique<Box>(hook)", "held->inner()"),
        ("std::vector<Box> held", "held.emplace_back(hook)", "held[0].inner()"),
    ],
)
def test_a_callback_is_reached_from_where_it_is_called(open_tree, given, field, store, call):
    source = f"""void work();
        struct Job {{ void run() {{ work(); }} }} job;
        using Hook = std::function<void()>;
        struct Box {{ Box(Hook hook) : inner(hook) {{}} Hook inner; }};
        struct Bus {{
          {field};
          void listen(Hook hook) {{ {store}; }}
          void fire() {{ {call}; }}
        }};
        void wire(Bus &bus) {{ bus.listen({given}); }}
        void work() {{}}"""
    navigator = open_tree({"bus.cpp": source})
    assert path_between(navigator, "fire", "work")[:1] == [8]
    assert not path_between(navigator, "wire", "work")
    called = {row.symbol for batch in navigator.callees(navigator.find("fire")[0]) for row in batch}
    assert called & {"work", "Job::run", "wire::(lambda)"}


def test_a_lambda_that_is_not_stored_is_part_of_its_function(open_tree):
    source = """void work() {}
        template <class F> void twice(F f) { f(); f(); }
        void day() { twice([] { work(); }); }
        void night() { std::thread([] { work(); }).detach(); }"""
    navigator = open_tree({"a.cpp": source})
    assert (path_between(navigator, "day", "work"), path_between(navigator, "night", "work")) == ([3], [4])


@pytest.mark.parametrize(
    "start",
    ["pthread_create(0, 0, work, 0)", "int failed = atexit(work)", "std::thread worker(work)", "spawn(work)",
     "pool.emplace_back(work)", "auto old = signal(2, work)"],
)  # fmt: skip
def test_outside_code_may_call_what_it_is_handed(open_tree, start):
    source = f"""void work(); std::vector<std::thread> pool;
        void spawn(void (*entry)()) {{ pthread_create(0, 0, entry, 0); }}
        void begin() {{ {start}; }}"""
    navigator = open_tree({"a.cpp": source})
    assert path_between(navigator, "begin", "work")[:1] == [3]
    assert [exact for *_, exact in lines(navigator.callers(navigator.find("work")[0]))] == [False]


def test_a_cleanup_attribute_is_a_call(open_tree):
    source = """#define AUTO(f) __attribute__((cleanup(f)))
        #define DROPS(f) static void f##p(int *p) { f(*p); }
        void shut(int fd);
        DROPS(shut)
        void load(void) { AUTO(shutp) int fd = 0; }"""
    assert path_between(open_tree({"a.c": source}), "load", "shut") == [5, 4]


def test_a_tree_that_stops_at_a_pointer_says_so(open_tree):
    source = "void leaf() {}\nvoid hook() { leaf(); }\nvoid root() { leaf(); }\nvoid *kept = (void *)hook;"
    navigator = open_tree({"a.c": source})
    tree = graph_text("tree", "callers", [navigator.walk("callers", navigator.find("leaf")[0], 3)])
    assert tree.splitlines() == ["leaf", "  hook  a.c:2  (address taken)", "  root  a.c:3"]


def test_any_definition_of_a_declared_name_of_c_is_its_alternative(open_tree):
    navigator = open_tree(
        {
            "include/hooks.h": "int power_on(void);",
            "core/start.c": '#include "hooks.h"\nvoid start(void) { power_on(); }',
            "core/weak.c": '#include "hooks.h"\nint power_on(void) { return 0; }',
            "acme/private.h": "int power_on(void);",
            "acme/pm.c": '#include "private.h"\nint power_on(void) { return 1; }',
            "zeta/pm.c": "\nint power_on(void) { return 2; }",
        }
    )
    for path in ("acme/pm.c", "zeta/pm.c"):
        assert lines(navigator.callers(navigator.find(f"{path}:2")[0])) == [("core/start.c", 2, True)]


def test_a_name_that_only_other_text_spells_is_not_unused(open_tree):
    navigator = open_tree(
        {
            "parse.c": "int colour(void) { return 0; }\nint nothing(void) { return 0; }",
            "options.gperf": "%%\nLamp.Colour, colour, 0",
            "README.md": "nothing",
            "docs/all.xml": "nothing",
        }
    )
    assert [row.name for batch in navigator.unused() for row in batch] == ["nothing"]
    assert lines(navigator.callers(navigator.find("colour")[0])) == [("options.gperf", 2, False)]
    assert lines(navigator.references(navigator.find("colour")[0]))[1:] == [("options.gperf", 2, False)]


def test_a_generated_name_leads_to_its_schema(open_tree):
    navigator = open_tree(
        {
            "send.cpp": '#include "parcel.pb.h"\nvoid send(post::Parcel p) { p.set_grams(p.grams()); }',
            "build.sh": "echo grams",
            "proto/parcel.proto": "message Parcel {\n  int32 grams = 1;\n}",
        }
    )
    found = [lines([navigator.definitions_of(navigator.find(f"send.cpp:2:{at}", outside=True))]) for at in (31, 43)]
    assert found == [[("proto/parcel.proto", 2, False)], [("proto/parcel.proto", 2, False), ("build.sh", 1, False)]]


def test_data_is_never_called_and_an_outside_class_has_its_own_methods(open_tree):
    source = """struct Flag { const char *arg; }; struct Motor { void start(int); };
        void draw(KitClock clock) { label().arg(1); clock.start(1); }"""
    navigator = open_tree({"a.cpp": source})
    for name in ("Flag::arg", "Motor::start"):
        assert lines(navigator.references(navigator.find(name)[0])) == [("a.cpp", 1, True)]


def test_a_member_that_a_standard_algorithm_needs_is_not_unused(open_tree):
    source = """struct Dice { unsigned operator()(); static int min() { return 1; } int idle() { return 0; } };
        struct Bag { int size() { return 0; } };
        int main() { int all[2]; Dice dice; Bag bag; std::shuffle(all, all + 2, dice); }"""
    assert [row.name for batch in open_tree({"a.cpp": source}).unused() for row in batch] == ["idle", "size"]
