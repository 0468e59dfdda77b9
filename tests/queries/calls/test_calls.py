from itertools import chain

import pytest


def one(navigator, name):
    [symbol] = navigator.find(name)
    return symbol


def callers(navigator, name):
    rows = chain.from_iterable(navigator.callers(one(navigator, name)))
    return sorted(navigator.caller(row).name + ("" if row.exact else "?") for row in rows)


def callees(navigator, name):
    rows = chain.from_iterable(navigator.callees(one(navigator, name)))
    return [row.symbol + ("" if row.exact else "?") for row in rows]


def path(navigator, source, goal, **options):
    rows = next(navigator.call_paths(one(navigator, source), one(navigator, goal), **options), [])
    return [row.symbol for row in rows]


SHAPES = """
struct Shape { virtual void draw(); };
struct Box : Shape { void draw() override; };
struct Dot : Shape { void draw() override { Shape::draw(); } };
void paint();
void Box::draw() { paint(); }
void any(Shape *s) { s->draw(); }
void box(Box *b) { b->draw(); }
void dot(Dot *d) { d->draw(); }
"""


def test_call_through_a_base_method_is_possible_unless_it_is_qualified(open_tree):
    navigator = open_tree({"a.cpp": SHAPES})
    assert callers(navigator, "Box::draw") == ["any?", "box"]
    assert callees(navigator, "any") == ["Shape::draw", "Box::draw?", "Dot::draw?"]
    assert callees(navigator, "Dot::draw") == ["Shape::draw"]


def test_each_callee_row_leads_to_its_own_function(open_tree):
    navigator = open_tree({"a.cpp": SHAPES})
    rows = chain.from_iterable(navigator.callees(one(navigator, "any")))
    assert [navigator.callee(row).qualified for row in rows] == ["Shape::draw", "Box::draw", "Dot::draw"]


OPS = """
typedef int (*reader)(int);
struct ops { const char *name; int (*open)(int); reader read; void (*close)(void); };
int my_read(int n) { return n; }
int my_open(int n) { return n; }
int do_read(struct ops *o) { return o->read(1); }
int do_open(struct ops *o) { return o->open(1); }
"""


@pytest.mark.parametrize(
    "store",
    [
        "struct ops mine = { .open = my_open, .read = my_read };",
        'struct ops mine = { "a, b", my_open, &my_read };',
        "struct ops mine = { .open = my_open, /* , */ my_read };",
        'struct ops all[] = { {"a", 0, 0}, {"b", my_open, (reader)my_read} };',
        'struct ops all[] = { [2] = {"b", my_open, my_read} };',
        'typedef struct ops ops_t;\nops_t mine = {"a", my_open, my_read};',
        '#define OPS ops\nstruct OPS mine = {"a", my_open, my_read};',
        'struct device {\nint id;\nstruct ops ops;\n};\nstruct device mine = {1, {"a", my_open, my_read}};',
        'void set(struct ops *o) { *o = (struct ops){"a", my_open, my_read}; }',
        "void set(struct ops *o, int on) { o->read = on ? my_read : 0; if (o->open == my_read) o->name = 0; }",
        "void set(struct ops *o, reader f) { o->read = f; }\nvoid start(struct ops *o) { set(o, my_read); }",
    ],
)
def test_call_through_a_field_that_holds_the_function(open_tree, store):
    navigator = open_tree({"a.c": OPS + store})
    assert callers(navigator, "my_read") == ["do_read?"]
    assert callees(navigator, "do_read") == ["ops::read", "my_read?"]


def test_table_entry_made_by_a_macro_may_be_any_field_of_that_shape(open_tree):
    table = '#define ENTRY(name, close) name, 0, 0, close\nvoid bye(void);\nstruct ops all[] = {{ENTRY("a", bye)}};\n'
    navigator = open_tree({"a.c": OPS + table + "void end(struct ops *o) { o->close(); }"})
    assert callers(navigator, "bye") == ["end?"]


@pytest.mark.parametrize(
    "source",
    [
        "void (*hook)(void) = work;\nvoid run(void) { (*hook)(); }",
        "void (*hooks[])(void) = {0, work};\nvoid run(int i) { hooks[i](); }",
        "static struct { int id; void (*go)(void); } all[] = {{1, work}};\nvoid run(void) { all[0].go(); }",
        "void run(int n, void (*each)(void)) { each(); }\nvoid start(void) { run(1, work); }",
        "void run(void) { void (*local)(void); local = work; local(); }",
    ],
)
def test_call_through_a_variable_or_parameter(open_tree, source):
    navigator = open_tree({"a.c": "void work(void) {}\n" + source})
    assert callers(navigator, "work") == ["run?"]
    assert callees(navigator, "run")[1:] == ["work?"]


@pytest.mark.parametrize(
    "source",
    [
        "#define PUT(o, f) do { (o)->read = (f); } while (0)\n#define SET(o, f) PUT((o), (f))\n"
        "void set(struct ops *o) { SET(o, my_read); }",
        "#define READER(n) { .read = n##_read }\n#define OPS(n) struct ops n##_ops = READER(n)\nOPS(my);",
    ],
)
def test_function_that_a_macro_stores(open_tree, source):
    navigator = open_tree({"a.c": OPS + source})
    assert callers(navigator, "my_read") == ["do_read?"]
    assert callees(navigator, "do_read") == ["ops::read", "my_read?"]


@pytest.mark.parametrize("made", ["Job job(work);", "Job job{work};", "new Job(&work);", "Job job; job.set(work);"])
def test_function_that_is_given_to_an_object(open_tree, made):
    source = """
        #include <functional>
        void work() {}
        struct Job {
          Job();
          Job(void (*first)()) : task(first) {}
          void set(std::function<void()> next) { task = std::move(next); }
          void run() { task(); }
          std::function<void()> task;
        };
    """
    navigator = open_tree({"a.cpp": f"{source}void start() {{ {made} }}"})
    assert callers(navigator, "work") == ["run?"]
    assert callees(navigator, "run") == ["Job::task", "work?"]


def test_stored_functions_name_their_tables(open_tree):
    source = """
        struct ops disk = { .read = my_read };
        struct ops tape = { "t", 0, my_read };
        void set(struct ops *o, reader f) { o->read = f; }
        void start(struct ops *o) { set(o, my_open); }
    """
    navigator = open_tree({"a.c": OPS + source})
    rows = navigator.implementations(one(navigator, "ops::read"))
    assert [(row.name, row.message, row.exact) for row in rows] == [
        ("my_read", "in disk, tape", True),
        ("my_open", "", False),
    ]


def test_body_after_a_macro_that_also_declares_its_function(open_tree):
    source = "#define SERVICE(n) int do_##n(void); int do_##n(void)\nint get(void);\nSERVICE(read)\n{ return get(); }"
    assert callees(open_tree({"a.c": source}), "do_read") == ["get"]


def test_pointers_that_feed_each_other_end(open_tree):
    source = "void work(void) {}\nvoid (*a)(void), (*b)(void);\nvoid run(void) { a = work; b = a; a = b; b(); }"
    assert callers(open_tree({"a.c": source}), "work") == ["run?"]


CHAIN = """
void goal(void) {}
#define STEP() goal()
void c(void) { STEP(); }
void b(void) { c(); b(); }
void a(void) { b(); }
void top(void) { a(); c(); }
"""


def test_call_path_is_a_shortest_one_and_passes_through_macros(open_tree):
    navigator = open_tree({"a.c": CHAIN})
    assert path(navigator, "top", "goal") == ["c", "STEP", "goal"]
    assert path(navigator, "a", "goal") == ["b", "c", "STEP", "goal"]
    assert path(navigator, "goal", "top") == []


def test_call_path_to_itself_is_the_recursion(open_tree):
    navigator = open_tree({"a.c": CHAIN})
    assert path(navigator, "b", "b") == ["b"]
    assert path(navigator, "a", "a") == []


def test_call_path_takes_possible_calls_unless_told_not_to(open_tree):
    navigator = open_tree({"a.cpp": SHAPES})
    assert path(navigator, "any", "paint") == ["Box::draw", "paint"]
    assert path(navigator, "any", "paint", exact=True) == []


def unused(navigator, *paths):
    return [row.name for row in chain.from_iterable(navigator.unused(paths))]


def test_unused_leaves_out_what_is_used_without_its_name(open_tree):
    source = """
        namespace quiet {
        struct Base { virtual void go() {} };
        struct Box : Base, Outside {
          Box() {}
          ~Box() {}
          void go() override {}
          void tick() override {}
          bool operator==(const Box &other) const { return true; }
          int *begin() { return 0; }
          int spare;
        };
        }
        __attribute__((constructor)) static void early() {}
        static void idle(int ignored) { int local; }
        static void maybe() {}
        template <class T> void call(T t) { t.any(); maybe(); }
        struct Any { void any() {} };
        int main() { quiet::Box box; quiet::Base *base = &box; base->go(); call(Any()); }
    """
    assert unused(open_tree({"a.cpp": source})) == ["spare", "idle"]


def test_type_is_used_through_its_declarators_or_enumerators(open_tree):
    source = "typedef struct tag { int a; } name;\nenum on { YES };\nenum off { NO }; int b;\nname c = { .a = YES };"
    assert unused(open_tree({"a.c": source})) == ["off", "NO", "b", "c"]


def test_unused_keeps_to_the_files_and_folders_given(open_tree):
    navigator = open_tree({"lib/a.c": "int a, used;", "lib2/b.c": "int b;", "c.c": "extern int used; int *c = &used;"})
    assert unused(navigator) == ["c", "a", "b"]
    assert unused(navigator, "lib") == ["a"]
    assert unused(navigator, "lib2/", "c.c") == ["c", "b"]
