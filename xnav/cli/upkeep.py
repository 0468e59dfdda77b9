"""The commands that look after indexes."""

import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from xnav.cli.builds import status_lines, status_object
from xnav.cli.messages import FOUND, NOTHING, say, show, show_lines
from xnav.cli.tree import Tree
from xnav.model import XnavError
from xnav.presentation.formats import json_line
from xnav.queries.front_end import FrontEndNavigator
from xnav.workspace.terminal import visible


def index(options: Namespace) -> int:
    with Tree.chosen_by(options).navigator(options.jobs, refresh=not options.rebuild) as navigator:
        if options.rebuild:
            navigator.rebuild_index()
        navigator.complete_index()
        navigator.text_paths()  # This scans them, so that the first search need not.
        unresolved = navigator.deepen_index() if options.deep else []
        state = navigator.status()
    skipped = f"; {len(state.skipped):,} skipped, see `xnav status`" if state.skipped else ""
    if state.files:
        say(f"indexed {state.files:,} files, {state.declarations:,} declarations{skipped}")
    else:
        say(f"no C or C++ files under {state.root}{skipped}")
    if unresolved:
        others = f" and {len(unresolved) - 1:,} more" if unresolved[1:] else ""
        say(f"could not store the references in {unresolved[0]}{others}; they are resolved when asked for")
    elif options.deep and state.files:
        say("resolved every reference")
    return FOUND


def export(options: Namespace) -> int:
    (path,) = options.operands
    with _cleaning_up_on_signals(), Tree.chosen_by(options).navigator(options.jobs) as navigator:
        symbols, references = navigator.export(path)
    say(f"wrote {symbols:,} symbols and {references:,} references to {path}")
    return FOUND


def status(options: Namespace) -> int:
    tree = Tree.chosen_by(options)
    with tree.navigator() as navigator:
        state, build = navigator.status(), navigator.build()
    if options.format == "json":
        skipped = [each._asdict() for each in state.skipped]
        more = {"skipped": skipped, "build": status_object(build), "root_chosen_by": tree.root_chosen_by}
        show(json_line(state._asdict() | more))
        return FOUND
    lines = [
        f"root          {state.root}",
        f"chosen by     {tree.root_chosen_by}",
        f"index         {state.index} ({_size(state.index_bytes)})",
        f"files         {state.files:,}",
        f"extracted     {state.extracted:,}",
        f"declarations  {state.declarations:,}",
        *status_lines(build),
        f"skipped       {len(state.skipped):,}",
        *(f"  {path}: {reason}" for path, reason in state.skipped),
    ]
    show_lines(lines)
    return FOUND


def indexes(options: Namespace) -> int:
    known = FrontEndNavigator.cached_indexes()
    given = {os.path.realpath(os.path.join(options.directory or "", each)): each for each in options.operands}
    if options.remove and not given:
        root = Tree(options.directory).root
        given = {root: root}
    for path, spelling in given.items():
        if not any(path in (each.root, os.path.realpath(each.path)) for each in known):
            raise XnavError(f"{spelling}: has no index")
    chosen = [each for each in known if each.root in given or os.path.realpath(each.path) in given]
    if options.remove or options.prune:
        orphans = [each for each in known if options.prune and each.is_orphan]
        for each in dict.fromkeys((chosen if options.remove else []) + orphans):
            FrontEndNavigator.remove_cached_index(each)
            say(f"removed the index of {each.root or each.path} ({_size(each.size)})")
        return FOUND
    for each in chosen or known:
        if options.format == "json":
            show(json_line({"root": each.root, "index": each.path, "index_bytes": each.size, "gone": each.is_orphan}))
        else:
            day = time.strftime("%Y-%m-%d", time.localtime(each.modified))
            name = f"{each.root}{' (gone)' if each.is_orphan else ''}" if each.root else f"{each.path} (damaged)"
            show(f"{_size(each.size):>10}  {day}  {visible(name)}\n")
    if not known:
        say("no indexes")
    return FOUND if known else NOTHING


@contextmanager
def _cleaning_up_on_signals() -> Iterator[None]:
    """A signal that would end the process at once unwinds it, as Ctrl+C does. One that `nohup` ignores stays so."""
    fatal = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) is signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB"
