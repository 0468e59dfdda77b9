"""The project tree: what a namespace or class holds. Macros belong to no scope."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from xnav.languages.cpp.lexical import to_bytes
from xnav.model import Match
from xnav.model.rows import is_group, last_name
from xnav.queries.symbol_search.catalogue import GLOBAL, SCOPED, Block, Catalogue, is_sample_or_test, without_repeats
from xnav.workspace.file_kinds import SOURCE_EXTENSIONS

# Linux has 1.6 million global names, and listing them takes 10 s and 500 MB. LLVM has 50,000.
MOST_GLOBAL_NAMES = 100_000
MOST_NAMES_IN_A_GROUP = 20_000

_ORDER = {"namespace": 0, "class": 1, "struct": 1, "union": 1, "enum": 1, "field": 2}
_REST = rb"[^\n]*+"


def members(catalogue: Catalogue, scope: str, by_use: bool = False) -> list[Match]:
    """Containers first. A crowd of global names is divided into groups such as `ex*`, which act as namespaces."""
    if is_group(scope):
        found = _group_members(catalogue, scope[:-1])
    elif scope:
        pattern = re.escape(to_bytes(f"\n{scope}::")) + rb"(?:operator [^\n]++|[^:\n]++)(?=\n)"
        found = _matches(catalogue, _blocks(catalogue, SCOPED), pattern)
    else:
        found = _top(catalogue)
    return _by_use(catalogue, list(found)) if by_use else sorted(without_repeats(found), key=_listing_order)


def _by_use(catalogue: Catalogue, found: list[Match]) -> list[Match]:
    """Namespaces first, then by how many files spell the name. That says nothing of a name that no header declares."""
    shared = {match.qualified for match in found if not match.path.endswith(SOURCE_EXTENSIONS)}

    def order(match: Match) -> tuple[bool, bool, bool, int]:
        if match.kind == "namespace":
            return False, False, False, 0
        is_seen = match.qualified in shared and match.kind not in ("constructor", "destructor")
        return True, is_sample_or_test(match.path), not is_seen, -catalogue.use_count(last_name(match.qualified))

    return sorted(sorted(without_repeats(found), key=_listing_order), key=order)


def _listing_order(match: Match) -> tuple[int, str, int, Match]:
    """Fields keep the order of their declarations, which is their order in memory and in braces."""
    if match.kind == "field":
        return _ORDER[match.kind], match.path, match.offset, match
    return _ORDER.get(match.kind, 3), match.qualified.lower(), 0, match


def _top(catalogue: Catalogue) -> Iterator[Match]:
    blocks = _blocks(catalogue, GLOBAL)
    if sum(len(block.kinds) for block in blocks) <= MOST_GLOBAL_NAMES:
        yield from _matches(catalogue, blocks, rb"\n[^\n]++")
        return
    opening = _matches(catalogue, (block for block in blocks if block.has_namespace), rb"\n[^\n]++")
    yield from (match for match in opening if match.kind == "namespace")
    for letter in {shelf[1] for shelf in catalogue.shelves if shelf[2] == GLOBAL}:
        yield from _group(catalogue, letter)


def _group_members(catalogue: Catalogue, start: str) -> Iterator[Match]:
    blocks, pattern = _blocks(catalogue, GLOBAL, start[0]), _starting(start)
    following = Counter(letter for block in blocks for letter in re.findall(pattern + rb"(\w?)", block.text.lower()))
    if following.total() > MOST_NAMES_IN_A_GROUP:
        for letter in filter(None, following):
            yield from _group(catalogue, start + letter.decode())
        pattern += rb"(?!\w)"
    yield from (match for match in _matches(catalogue, blocks, pattern + _REST, fold=True) if match.kind != "namespace")


def _group(catalogue: Catalogue, start: str) -> list[Match]:
    """The group, placed at one of its names; nothing if it has none."""
    names = _matches(catalogue, _blocks(catalogue, GLOBAL, start[0]), _starting(start) + _REST, fold=True)
    first = next((match for match in names if match.kind != "namespace"), None)
    return [Match(f"{start}*", "namespace", first.path, first.offset)] if first else []


def _starting(start: str) -> bytes:
    # A shelf holds one first letter, in either case, and bytes outside ASCII cannot be folded.
    return b"\n" + re.escape(to_bytes(start)) if start.isascii() else rb"\n(?=[^\n])"


def _blocks(catalogue: Catalogue, part: int, letter: str = "") -> list[Block]:
    shelves = catalogue.shelves.items()
    return [block for shelf, blocks in shelves if shelf[2] == part and letter in ("", shelf[1]) for block in blocks]


def _matches(catalogue: Catalogue, blocks: Iterable[Block], source: bytes, fold: bool = False) -> Iterator[Match]:
    pattern = re.compile(source)
    for block in blocks:
        yield from catalogue.matches(block, block.text.lower() if fold else bytes(block.text), pattern)
