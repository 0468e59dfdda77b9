"""Press seeded random keys and run random queries on a real tree, and report whatever goes wrong.

    python -m benchmarks.monkey TREE [--seed N] [--keys N] [--queries N]

A fault is an exception other than a message for the user, a screen row of the wrong width or with a control character,
or a row that does not spell its name where it says. The tree is only read. Exits with 1 if there was a fault.
"""

import argparse
import asyncio
import itertools
import os
import random
import re
import tempfile
import time
import traceback
from collections import Counter

from rich.cells import cell_len

from tests.tui.headless import Headless, split_keys
from xnav.model import Location, XnavError
from xnav.model.rows import hit_span
from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.tui.actions import TABLE

SIZES = [(120, 40)] * 4 + [(80, 24)] * 3 + [(79, 24), (200, 60), (30, 8), (2, 2)]
# These would start programs, write files or stop the run.
LEFT_OUT = {"edit", "save_quickfix", "suspend"}
FAVOURITES = ["enter", "r", "l", "l", "l", "j", "j", "j", "escape", "c", "K"] * 8
QUERY_FORMS = [
    "defs:{0}", "refs:{0}", "{0} {1}", "{0} OR {1}", "{0} -{1}", "{0}*", "{0}~", '"{0} {1}"~5', "/{0}.?/",
    "refs:{0} role:write", "refs:{0} kind:method", "{0} in:{1}*", "{0} type:c", "{0} path:{1}", "hist:{0}",
    "({0}", "{0}:", "/({0}/", "defs:{0}::{1}",
]  # fmt: skip
PATIENCE_SECONDS = 1.0
BATCHES = 30

faults = Counter()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=os.path.realpath)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keys", type=int, default=2000)
    parser.add_argument("--queries", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_DATA_HOME=scratch, XNAV_STRICT="1")
        press_keys(options.tree, random.Random(options.seed), options.keys)
        run_queries(options.tree, random.Random(options.seed), options.queries)
    print(f"{options.keys} keys and {options.queries} queries: {faults.total()} faults of {len(faults)} kinds")
    return int(bool(faults))


def press_keys(tree, chance, count):
    table = {
        heading: [action for action in actions if action.name not in LEFT_OUT] for heading, actions in TABLE.items()
    }
    nav = Headless(tree, table=table)
    session, recent = nav.session, []
    # With XNAV_STRICT, a fault is handed to the terminal as a reason to stop.
    nav.stop = lambda error=None: error and note(error, f"at {session.source.location} after {recent[-12:]}")
    every_key = [key for name in session.keymap.actions for key in session.keymap.keys(name)] + FAVOURITES

    async def press(key):
        recent.append(key)
        nav.controller.key(key)
        await session.tasks.wait_at_most("keys", PATIENCE_SECONDS)
        if session.tasks.is_running("keys"):
            nav.controller.key("ctrl+c")
            await session.tasks.finish("keys")
        await asyncio.sleep(chance.choice([0, 0, 0, 0.002, 0.06]))
        try:
            check_screen(nav)
        except Exception as error:
            session.display.report(error)

    nav.run(asyncio.sleep(0.1))
    nav.run(session.tasks.finish("scan"))
    while len(recent) < count:
        name = session.source.name or "main"
        stories = [
            f"<escape>o{chance.choice(session.project.paths or [''])}:{chance.randrange(1, 300)}<enter>",
            f"<escape>s{name[: chance.randrange(1, 12)]}<enter>",
            f"<escape>S{chance.choice(QUERY_FORMS).format(name, name[:3])}<enter>",
        ]
        if chance.random() < 0.1:
            nav.session.layout.size = chance.choice(SIZES)
        for key in split_keys(chance.choice(stories)) + chance.choices(every_key, k=40):
            nav.run(press(key))
    nav.close()


def check_screen(nav):
    width, height = nav.session.layout.size
    screen = nav.screen
    assert [cell_len(line) for line in screen.split("\n")] == [width] * height, "a row has the wrong width"
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", screen), "a control character is on screen"


def run_queries(tree, chance, count):
    navigator = Navigator(tree)
    navigator.refresh()
    paths = sorted(navigator.paths())
    slowest = (0.0, "")
    for _ in range(count):
        path = chance.choice(paths)
        lines = navigator.lines(path) or [""]
        line = chance.randrange(len(lines))
        words = list(re.finditer(rb"[A-Za-z_]\w*", lines[line].encode("utf-8", "surrogateescape")))
        word = chance.choice(words) if words else None
        place = Location(path, line + 1, word.start() + 1 if word else 1)
        spellings = [chance.choice(words)[0].decode() if words else "x" for _ in range(2)]
        query = chance.choice(QUERY_FORMS).format(*spellings)
        for label, question in questions(navigator, place, query):
            began = time.perf_counter()
            try:
                question()
            except Exception as error:
                note(error, label)
            slowest = max(slowest, (time.perf_counter() - began, label))
    print(f"slowest question: {slowest[1]}, {slowest[0]:.2f} s")
    navigator.close()


def questions(navigator, place, query):
    def about_symbols(method, check):
        return lambda: [check(getattr(navigator, method)(symbol)) for symbol in navigator.symbols_at(place)[:2]]

    where = "{}:{}:{}".format(*place)
    yield f"search {query}", lambda: check_batches(navigator.search(query))
    yield f"outline {place.path}", lambda: navigator.outline(place.path)
    yield f"includers {place.path}", lambda: navigator.includers(place.path)
    yield f"info {where}", about_symbols("info", bool)
    for method in ("definitions", "declarations", "bases", "derived", "overrides", "overridden"):
        yield f"{method} {where}", about_symbols(method, list)
    for method in ("references", "callers", "callees"):
        yield f"{method} {where}", about_symbols(method, check_batches)


def check_batches(batches):
    for row in itertools.chain.from_iterable(itertools.islice(batches, BATCHES)):
        spelled = row.text[slice(*hit_span(row))]
        # Operators, constructors and what macros make stand at a token that need not be their name.
        if row.kind not in ("constructor", "destructor") and row.role != "definition" and row.name.isidentifier():
            assert spelled == row.name, f"{row.path}:{row.line}:{row.column} spells {spelled!r}, not {row.name!r}"


def note(error, situation):
    if isinstance(error, XnavError):
        return
    frame = traceback.extract_tb(error.__traceback__)[-1]
    kind = type(error).__name__, frame.filename, frame.lineno
    faults[kind] += 1
    if faults[kind] == 1:
        print(f"\n{situation}\n{''.join(traceback.format_exception(error, limit=-6))}")


if __name__ == "__main__":
    raise SystemExit(main())
