"""A question costs as much as its answer. These tests count the work of each kind, and fail if it grows."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager
from itertools import pairwise

import pytest

from tests.tui.headless import Headless, finish_index
from xnav.indexing import extraction, scanning
from xnav.indexing.compilation.units import Units
from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.languages.cpp.source import Source
from xnav.model import Location
from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.queries.references import deepening
from xnav.store import files
from xnav.workspace import stamps
from xnav.workspace.file_source import FileSource

TREE = {
    "shop.h": """
struct Till { Till(int); virtual void add(int); int sum; void (*hook)(); };
struct Safe : Till { Safe(); void add(int) override; };
void ring();
void never();
""",
    "shop.cpp": """#include "shop.h"
Till::Till(int first) : sum(first) { hook = ring; }
void Till::add(int more) { sum += more; hook(); }
Safe::Safe() : Till(0) {}
void Safe::add(int more) { Till::add(more); }
void ring() {}
void never() {}
""",
    "main.cpp": '#include "shop.h"\nvoid serve(Till &till) { till.add(1); }\nint main() { Till t = 1; serve(t); }\n',
}


def one(navigator, name):
    return navigator.find(name)[0]


QUESTIONS = {
    "def": lambda nav: nav.definitions(one(nav, "Till::add")),
    "refs": lambda nav: list(nav.references(one(nav, "Till::add"))),
    "refs of a constructor": lambda nav: list(nav.references(one(nav, "Till::Till"))),
    "callers": lambda nav: list(nav.callers(one(nav, "ring"))),
    "derived": lambda nav: nav.derived(one(nav, "Till")),
    "overrides": lambda nav: nav.implementations(one(nav, "Till::hook")),
    "callpath": lambda nav: next(nav.call_paths(one(nav, "main"), one(nav, "ring"))),
    "symbols": lambda nav: nav.best_matches("tiadd", 10),
}


@pytest.fixture
def work(monkeypatch):
    """Counts files checked, read, scanned and extracted, parses, names resolved and SQL statements."""
    counts = Counter()

    def counted(owner, name, kind, amount=lambda *_: 1):
        original = getattr(owner, name)

        def counting(*arguments, **options):
            counts[kind] += amount(*arguments)
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, counting)

    def connect(path, *arguments, original=files.connect, **options):
        connection = original(path, *arguments, **options)
        connection.exec_trace = lambda *_: counts.update(["statements"]) or True
        return connection

    monkeypatch.setattr(files, "connect", connect)
    monkeypatch.setattr(stamps, "_FINE_TICK_NS", 0)
    monkeypatch.setattr(stamps, "_COARSE_TICK_NS", 0)
    counted(FileSource, "current_stamps", "checked", lambda _, paths: len(paths) if isinstance(paths, list) else 1)
    counted(FileSource, "read", "read")
    counted(scanning, "scan_text", "scanned")
    counted(extraction, "declarations_of", "extracted")
    counted(Source, "_read", "parsed")
    counted(Resolver, "meaning", "resolved")
    return counts


@contextmanager
def opened(root, work=None):
    """As a new process. The counts start after its one comparison of the index with the disk."""
    navigator = Navigator(str(root), jobs=1)
    navigator.refresh()
    if work is not None:
        work.clear()
    yield navigator
    navigator.close()


def cost(root, work, question):
    with opened(root, work) as navigator:
        assert question(navigator)
        return +work


def add_files(root, count, text):
    for number in range(count):
        (root / f"more{number}.cpp").write_text(text.replace("NUMBER", str(number)))


@pytest.mark.parametrize("kind", QUESTIONS)
def test_a_repeated_question_reads_only_the_index(make_tree, work, kind):
    root = make_tree(TREE)
    cost(root, work, QUESTIONS[kind])
    again = cost(root, work, QUESTIONS[kind])
    assert again.keys() <= {"statements", "checked"}
    assert again["checked"] <= 2
    assert again["statements"] <= (90 if kind == "callpath" else 25)


def test_a_repeated_list_costs_the_same_beside_files_that_only_spell_the_name(make_tree, work):
    root = make_tree(TREE)
    cost(root, work, QUESTIONS["refs"])
    alone = cost(root, work, QUESTIONS["refs"])
    add_files(root, 1000, "static int add(int n) { return n ? add(n - 1) : NUMBER; }")
    cost(root, work, QUESTIONS["refs"])
    assert cost(root, work, QUESTIONS["refs"]) == alone


@pytest.mark.parametrize("kind", ["refs", "refs of a constructor", "unused"])
def test_a_deep_index_leaves_nothing_to_parse(make_tree, work, kind):
    root = make_tree(TREE)
    with opened(root) as navigator:
        navigator.deepen_index()
    first = cost(root, work, QUESTIONS.get(kind, lambda nav: list(nav.unused())))
    assert first["parsed"] == first["resolved"] == 0


def test_a_list_is_begun_while_the_cursor_rests_on_a_name(make_tree, work):
    root = make_tree({"a.c": "extern int shared;\n", "b.c": "int shared;\nint get(void) { return shared; }\n"})
    finish_index(root)
    with closing(Headless(root, "a.c:1:12")) as nav:
        nav.press()
    with opened(root, work) as navigator:
        assert [batch[0].path for batch in navigator.references(navigator.find("shared")[0])] == ["a.c", "b.c"]
        assert work["parsed"] == 0


def test_a_question_that_overtakes_a_walk_still_reads_only_the_index(make_tree, work):
    root, answers = make_tree(TREE), []
    cost(root, work, QUESTIONS["refs"])
    waiting = []

    def give_way():
        while waiting:
            answers.append(waiting.pop()(navigator))

    with closing(Navigator(str(root), jobs=1, give_way=give_way)) as navigator:
        navigator.refresh()
        with navigator._analysis.index.results.in_memory():
            waiting.append(QUESTIONS["refs"])
            work.clear()
            navigator._analysis.checkpoint()
    assert len(answers) == 1 and answers[0]
    assert (+work).keys() <= {"statements", "checked"}


def test_an_edit_to_a_body_costs_only_its_own_file(make_tree, work):
    root = make_tree(TREE)
    add_files(root, 20, '#include "shop.h"\nvoid useNUMBER(Till &till) { till.add(NUMBER); }')
    cost(root, work, QUESTIONS["refs"])
    (root / "main.cpp").write_text(TREE["main.cpp"].replace("add(1)", "add(2)"))
    after = cost(root, work, QUESTIONS["refs"])
    assert (after["extracted"], after["parsed"], after["resolved"]) == (1, 1, 1)


def test_the_functions_in_a_field_cost_no_parse_of_tables_that_set_only_other_fields(make_tree, work):
    head = '#include "ops.h"\nvoid f(void), g(void), h(void), i(void);\n'
    root = make_tree({
        "ops.h": "struct ops { void (*open)(void); void (*close)(void); };\n",
        "named.c": head + "struct ops a = { .close = f };\n",
        "after.c": head + "struct ops b = { .open = f, /* } */ g };\n",
        "second.c": head + "struct ops c = { .open = f }, d = { f, h };\n",
        "pointer.c": head + "struct ops *p, e = { f, i };\n",
    })  # fmt: skip

    def held():
        shutil.rmtree(os.environ["XNAV_CACHE"], ignore_errors=True)
        with opened(root) as navigator:
            navigator.complete_index()
            work.clear()
            return {row.symbol for row in navigator.implementations(one(navigator, "ops::close"))}, work["parsed"]

    before = held()
    other = head + "static struct ops other = {\n.open = f,\n};\nvoid use(struct ops *o) { o->open(); }\n"
    for number in range(20):
        (root / f"more{number}.c").write_text(other)
    assert held() == before
    assert before[0] == set("fghi") and before[1] > 0


def test_the_questions_of_enter_parse_the_name_once(make_tree, work):
    here = Location("main.cpp", 2, 31)
    with opened(make_tree(TREE), work) as navigator:
        navigator.include_at(here), navigator.built_definition(here), navigator.row_at(here)
        assert [row.path for row in navigator.each_definition_of(navigator.symbols_at(here))] == ["shop.cpp"]
    assert work["parsed"] == 1


def test_a_jump_to_a_class_that_the_file_sees_extracts_no_other_user_of_it(make_tree, work):
    root = make_tree({
        "ahead.h": "namespace shop { class Till; }\nusing shop::Till;\n",
        "till.h": "namespace shop { class Till {}; }\n",
        "main.cpp": '#include "ahead.h"\n#include "till.h"\nTill *till;\n',
    })  # fmt: skip
    add_files(root, 20, '#include "ahead.h"\nTill *tillNUMBER;')
    with opened(root, work) as navigator:
        assert navigator.built_definition(Location("main.cpp", 3, 1)).path == "till.h"
    assert work["extracted"] <= 4


def test_a_field_of_a_struct_in_a_source_file_is_looked_for_in_no_other(make_tree, work):
    root = make_tree({"own.c": "struct own { int count; };\nint get(struct own *o) { return o->count; }\n"})
    add_files(root, 20, "int getNUMBER(void) { return unknown()->count; }")
    with opened(root, work) as navigator:
        assert {row.path for batch in navigator.references(one(navigator, "own::count")) for row in batch} == {"own.c"}
    assert work["parsed"] == 1


def test_a_jump_to_a_local_extracts_none_of_many_headers(make_tree, work):
    headers = {f"h{number}.h": f"static int f{number}(int count) {{ return count; }}\n" for number in range(320)}
    includes = "".join(f'#include "{name}"\n' for name in headers)
    main = '#include "all.h"\nint f(int count, int hidden) {\nreturn count + hidden; }\n'
    root = make_tree({**headers, "h7.h": "#define hidden 1\n", "all.h": includes, "main.c": main})
    with opened(root, work) as navigator:
        assert navigator.built_definition(Location("main.c", 3, 8)).kind == "parameter"
        assert work["extracted"] <= 2
        assert "macro" in [each.kind for each in navigator.symbols_at(Location("main.c", 3, 16))]


def test_no_series_of_lists_costs_much_more_than_resolving_everything(make_tree, work):
    names = [f"step{number}" for number in range(60)]
    calls = "".join(f"{name}(); " for name in names)
    text = "".join(f"void {name}();\n" for name in names) + "".join(f"void run{n}() {{ {calls}}}\n" for n in range(5))
    deep = cost(make_tree({"a.cpp": text}), work, lambda nav: nav.deepen_index() == [])
    lists = cost(make_tree({"a.cpp": text}), work, lambda nav: [list(nav.references(one(nav, n))) for n in names])
    assert lists["resolved"] <= 2 * deep["resolved"]


NAMESAKES = {
    "main": ("int main() { return NUMBER; }", ""),
    "size": ("struct BoxNUMBER { int size(); };\nint countNUMBER(BoxNUMBER box) { return box.size(); }", ""),
    "operator<<": (
        '#include "out.h"\nstruct BoxNUMBER {};\nOut &operator<<(Out &, BoxNUMBER);\n'
        "void showNUMBER(Out &out) { out << BoxNUMBER(); }",
        "struct Out {};",
    ),
}


def python_calls(run):
    count = 0

    def profile(*_):
        nonlocal count
        count += 1

    sys.setprofile(profile)
    try:
        run()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("name", NAMESAKES)
@pytest.mark.parametrize("kind", ["def", "refs", "unused"])
def test_symbols_that_share_a_name_cost_linear_work(make_tree, name, kind):
    text, header = NAMESAKES[name]

    def calls(count):
        root = make_tree({"out.h": header})
        add_files(root, count, text)
        with opened(root) as navigator:
            navigator.complete_index()
            ask = {
                "def": lambda: navigator.definitions_of(navigator.find(name)),
                "refs": lambda: [list(navigator.references(each)) for each in navigator.find(name)],
                "unused": lambda: list(navigator.unused()),
            }
            return python_calls(ask[kind])

    calls(2)
    assert calls(120) < 5 * calls(30)


def test_a_copy_of_a_tree_scans_only_what_differs(make_tree, work, tmp_path):
    root = make_tree(TREE)
    add_files(root, 40, "int valueNUMBER;")
    with opened(root) as navigator:
        navigator.deepen_index()
    copy = shutil.copytree(root, tmp_path / "copy")
    (copy / "more7.cpp").write_text('#include "shop.h"\nvoid late(Till &till) { till.add(7); }')
    work.clear()
    with opened(copy) as navigator:
        navigator.complete_index()
        paths = {row.path for batch in QUESTIONS["refs"](navigator) for row in batch}
    assert paths == {*TREE, "more7.cpp"}
    assert (work["scanned"] <= 2, work["extracted"], work["parsed"]) == (True, 1, 1)


def test_the_index_does_not_grow_with_edits(make_tree):
    root, sizes = make_tree(TREE), []
    for edit in range(160):
        (root / "main.cpp").write_text(TREE["main.cpp"] + "".join(f"int v{edit}_{n} = 1;\n" for n in range(30)))
        with opened(root) as navigator:
            QUESTIONS["refs"](navigator), QUESTIONS["refs of a constructor"](navigator)
            path = navigator.status().index
        sizes.append(os.path.getsize(path))
    assert sizes[-1] <= 1.15 * sizes[60]


def test_the_background_resolves_only_around_the_open_file_of_a_large_tree(open_tree, monkeypatch):
    navigator = open_tree({f"{folder}/{n}.c": "int x;".ljust(100) for folder in "abc" for n in range(5)})
    assert len(deepening.within_budget(navigator._index, "b/2.c")) == 15
    monkeypatch.setattr(deepening, "WHOLE_TREE_BYTES", 1000)
    monkeypatch.setattr(deepening, "NEIGHBOURHOOD_BYTES", 500)
    assert sorted(deepening.within_budget(navigator._index, "b/2.c")) == [f"b/{n}.c" for n in range(5)]


@pytest.mark.parametrize("command", ["def Till::add", "refs Till::add", "derived Till", "symbols tiadd"])
def test_a_repeated_command_imports_neither_the_resolver_nor_anything_heavy(make_tree, command):
    script = "import sys; from xnav.cli.main import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    root = make_tree(TREE | {".gitignore": "gen/", ".xnav.toml": "exclude = ['x']"})
    arguments = [sys.executable, "-c", script, "-C", str(root), *command.split()]
    # A file that was only just written is read again, so the first runs may be no warm ones.
    for _ in range(10):
        loaded = set(subprocess.run(arguments, capture_output=True, text=True, check=True).stderr.split())
        if "xnav.indexing.update" not in loaded and "xnav.queries.symbols.finder" not in loaded:
            break
    heavy = {"sqlite_utils", "pathspec", "subprocess", "multiprocessing", "hashlib", "tree_sitter", "rich"}
    assert not loaded & heavy
    assert not [name for name in loaded if name.startswith("xnav.languages.cpp")]
    assert len([name for name in loaded if name.startswith("xnav")]) <= 75


def test_a_jump_into_another_source_file_runs_no_preprocessor(make_tree, monkeypatch):
    monkeypatch.delattr(Units, "point_of_use")
    with opened(make_tree(TREE)) as navigator:
        assert navigator.built_definition(Location("main.cpp", 2, 31)).location == Location("shop.cpp", 3, 12)


def test_a_look_at_the_disk_gives_way_every_few_hundred_files(make_tree, work):
    root, checked = make_tree(TREE), []
    add_files(root, 1200, "int fNUMBER;")
    with opened(root):
        navigator = Navigator(str(root), jobs=1, give_way=lambda: checked.append(work["checked"]))
    work.clear()
    navigator.refresh()
    navigator.close()
    assert work["checked"] > 1200
    assert max(after - before for before, after in pairwise([*checked, work["checked"]])) < 600
