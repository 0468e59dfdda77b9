"""A walk of a graph as text to take away: an indented tree, DOT or Mermaid. A link that is only possible has a `?`."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from xnav.model import Branch, Relation, Row
from xnav.patterns import lazy_pattern
from xnav.workspace.terminal import visible

# An arrow leads from a caller to its callee, from a class to its base, and from a file to what it includes.
_AGAINST_THE_ARROWS = frozenset({"callers", "derived", "includers"})
# Even within quotes, Mermaid reads HTML, Markdown, formulas, icons and some of its own statements. So every sign is
# escaped but those that are common in names and paths and mean nothing where they stand.
_PLAIN_IN_MERMAID = lazy_pattern(
    r"(?P<plain>[^\W_]++(?>(?:_++|[-/]|(?<!www)\.|(?<!direction) )[^\W_]++)*+|::|[(),/=])|.", re.DOTALL
)
_MERMAID_STYLE = lazy_pattern(r"style|classDef")


class _Edge(NamedTuple):
    tail: int
    head: int
    is_exact: bool


def graph_text(form: str, relation: Relation, roots: Sequence[Branch], shown_path: Callable[[str], str] = str) -> str:
    """`form` is tree, dot or mermaid. `shown_path` turns a path from the root into one that the reader can open."""
    if form == "tree":
        return "".join(_tree_line(branch, level, shown_path) for root in roots for branch, level in descend(root))
    labels, edges = _numbered(roots, relation in _AGAINST_THE_ARROWS)
    lines = _dot(relation, labels, edges) if form == "dot" else _mermaid(labels, edges)
    return "".join(f"{line}\n" for line in lines)


def descend(root: Branch) -> Iterator[tuple[Branch, int]]:
    """Every branch with its level, each before its children. A chain of calls may be too long for recursion."""
    pending = [(root, 0)]
    while pending:
        branch, level = pending.pop()
        yield branch, level
        pending += [(child, level + 1) for child in reversed(branch.children)]


def prune(root: Branch, keeps: Callable[[Row], bool]) -> None:
    """Remove the branches that have no row to keep, except those that lead to one that has."""
    for branch, _ in reversed(list(descend(root))):
        branch.children[:] = [child for child in branch.children if child.children or any(map(keeps, child.rows))]


def _tree_line(branch: Branch, level: int, shown_path: Callable[[str], str]) -> str:
    parts = [branch.label if branch.is_exact else f"? {branch.label}"]
    if branch.rows:
        first, others = branch.rows[0], len(branch.rows) - 1
        parts.append(f"{shown_path(first.path)}:{first.line}" + (f" and {others} more" if others else ""))
    if branch.is_repeat:
        parts.append("(repeated)")
    parts += [f"({note})" for note in branch.notes]
    return "  " * level + visible("  ".join(parts)) + "\n"


def _numbered(roots: Sequence[Branch], against_the_arrows: bool) -> tuple[list[str], list[_Edge]]:
    """Each node's label, by its number, and the edges. Overloads share a label, and are different nodes."""
    branches = [branch for root in roots for branch, _ in descend(root)]
    labels: dict[Hashable, str] = {branch.key: visible(branch.label) for branch in branches}
    labels |= {branch.key: f"{labels[branch.key]} ({note})" for branch in branches for note in branch.notes}
    numbers = {key: number for number, key in enumerate(labels)}
    edges = []
    for parent in branches:
        for child in parent.children:
            tail, head = (child, parent) if against_the_arrows else (parent, child)
            edges.append(_Edge(numbers[tail.key], numbers[head.key], child.is_exact))
    return list(labels.values()), list(dict.fromkeys(edges))


def _dot(relation: Relation, labels: list[str], edges: list[_Edge]) -> Iterator[str]:
    yield f"digraph {relation} {{"
    yield "  rankdir=LR;"
    yield "  node [shape=box];"
    for number, label in enumerate(labels):
        escaped = label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        yield f'  n{number} [label="{escaped}"];'
    for tail, head, is_exact in edges:
        yield f"  n{tail} -> n{head};" if is_exact else f'  n{tail} -> n{head} [style=dashed, label="?"];'
    yield "}"


def _mermaid(labels: list[str], edges: list[_Edge]) -> Iterator[str]:
    yield "flowchart LR"
    for number, label in enumerate(labels):
        yield f'  n{number}["{_mermaid_text(label)}"]'
    for tail, head, is_exact in edges:
        yield f"  n{tail} --> n{head}" if is_exact else f'  n{tail} -.->|"?"| n{head}'


def _mermaid_text(label: str) -> str:
    text = _PLAIN_IN_MERMAID.sub(lambda found: found["plain"] or _entity(found[0]), label)
    if "#" in text:
        # After these words, Mermaid takes an entity for a colour and drops its semicolon.
        text = _MERMAID_STYLE.sub(lambda word: _entity(word[0][0]) + word[0][1:], text)
    return text or " "


def _entity(character: str) -> str:
    return f"#{ord(character)};"
