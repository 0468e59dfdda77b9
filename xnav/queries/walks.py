"""Walking a graph from one start, to some depth: call trees, class hierarchies and trees of includes."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from xnav.model import Branch, Location, Relation, Row, Symbol
from xnav.model.rows import doubted, identity
from xnav.queries.analysis import Analysis
from xnav.queries.blind_spots import unfollowed_addresses
from xnav.queries.calls.graph import CallGraph


class _Link(NamedTuple):
    row: Row
    other: Symbol | str | None
    """The symbol or file that the row leads to. None where the walk cannot go on."""
    label: str


def walk(
    analysis: Analysis, relation: Relation, start: Symbol | str, depth: int | None, follows: Callable[[Row], bool]
) -> Branch:
    """Breadth first, so that whatever is reached in several ways is opened once, at its least depth."""
    links = partial(_links, analysis, CallGraph(analysis), relation)
    root = Branch(start if isinstance(start, str) else start.qualified, _key(start), [], [], notes=[])
    opened, layer, level = {root.key}, [(root, start)], 0
    while layer and level != depth:
        level += 1
        parents, layer = layer, []
        for parent, node in parents:
            analysis.checkpoint()
            children: dict[Hashable, Branch] = {}
            for row, other, label in links(node):
                row = doubted(row, "" if isinstance(node, str) or level > 1 else node.doubt)
                if not follows(row):
                    continue
                key = _key(other or label)
                if key not in children:
                    children[key] = Branch(label, key, [], [], other is not None and key in opened, [])
                    if other is not None and key not in opened:
                        opened.add(key)
                        layer.append((children[key], other))
                children[key].rows.append(row._replace(depth=level))
            parent.children.extend(children.values())
            if relation == "callers" and not children and not isinstance(node, str):
                parent.notes.extend(filter(None, [why_no_root(analysis, node)]))
    return root


def why_no_root(analysis: Analysis, function: Symbol) -> str:
    return "address taken" if any(unfollowed_addresses(analysis, function)) else ""


def _key(node: Symbol | str) -> Location | str:
    return node if isinstance(node, str) else identity(node)


def _links(analysis: Analysis, calls: CallGraph, relation: Relation, node: Symbol | str) -> Iterator[_Link]:
    if isinstance(node, str):
        for row in analysis.includes(node) if relation == "includes" else analysis.includers(node):
            path = row.symbol if relation == "includes" else row.path
            yield _Link(row, path if path in analysis.index.paths() else None, path)
    elif relation == "callers":
        for row in chain.from_iterable(calls.callers(node)):
            caller = calls.caller(row)
            yield _Link(row, caller, caller.qualified if caller else row.scope or row.path)
    elif relation == "callees":
        for row in chain.from_iterable(calls.callees(node, reach=True)):
            yield _Link(row, calls.callee(row), row.symbol or row.name)
    else:
        for row in analysis.bases(node, direct=True) if relation == "bases" else analysis.derived(node, direct=True):
            yield _Link(row, analysis.symbol_at(row.location), row.symbol)
