"""Extracting every file of a tree, in this process's workers or in the background."""

from typing import TYPE_CHECKING

from xnav.indexing.facts_cache import FactsCache
from xnav.store import locks

if TYPE_CHECKING:
    from xnav.indexing.index import Index

_ROUNDS = 5
"""How often the work starts again because files have changed meanwhile."""


def complete(index: "Index", nice: int) -> None:
    waiting = index.reporter.waiting()

    def report_other_process(holder: str) -> None:
        index.reporter.report("extract", index.database.count_facts(), len(index.view.path_of_scan))
        waiting(holder)

    index.words.store(nice)
    with locks.locked(index.path, "extract", report_other_process):
        is_mostly_new = 2 * index.database.count_facts() < len(index.paths())
        for _ in range(_ROUNDS):
            saved = index.saved_view
            facts = FactsCache(saved, saved.snapshot.version, (), index.jobs, index.reporter, index.note_growth)
            facts.extract_the_rest(nice)
            if index.facts_cache.all_stored():
                break
            index.catch_up()
        if is_mostly_new:
            index.database.optimise()
    index.database.shrink_log()
