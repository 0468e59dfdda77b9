"""From the declarations of a change's two sides to one row for each symbol that it touches."""

from collections.abc import Callable, Mapping

from xnav.model import ChangeKind
from xnav.model.changes import ChangedSymbol
from xnav.queries.changes.declarations import Declaration
from xnav.queries.changes.matching import Pair, pair_up

_WEIGHT = {"body": 0, "signature": 1, "added": 2, "removed": 2}


def changed_symbols(
    old: list[Declaration],
    new: list[Declaration],
    new_path_of: Mapping[str, str],
    is_declared_elsewhere: Callable[[Pair], bool],
) -> list[ChangedSymbol]:
    """In the order of paths and lines.

    `is_declared_elsewhere` says of a prototype that came or went whether code outside the change has its symbol.
    """
    pairs = pair_up(old, new, new_path_of)
    counterparts = {pair.old: pair.new for pair in pairs if pair.old and pair.new}
    found = []
    for symbol_pairs in _by_symbol(pairs):
        main = symbol_pairs[0]
        touched = [(pair, kind) for pair in symbol_pairs if (kind := _change_of(pair, symbol_pairs, counterparts))]
        if None in main and _came_or_went(main, symbol_pairs, is_declared_elsewhere):
            found.append(_changed_symbol(main, "removed" if main.new is None else "added"))
        elif touched:
            found.append(_changed_symbol(touched[0][0], max((kind for _, kind in touched), key=_WEIGHT.__getitem__)))
    return sorted(found, key=lambda each: each.row.location)


def is_unchanged(old: Declaration, new: Declaration) -> bool:
    """Whether at most its place, its comments and its layout differ. Its members count as part of it."""
    if old.text == new.text:
        return True
    if old.members or new.members:
        return old.all_tokens == new.all_tokens
    return (old.head, old.body) == (new.head, new.body)


def _by_symbol(pairs: list[Pair]) -> list[list[Pair]]:
    """Each definition with the prototypes that declare it, the definition first. Other prototypes stay together."""
    by_name: dict[tuple[str, str], list[Pair]] = {}
    for pair in pairs:
        by_name.setdefault(_either(pair).name, []).append(pair)
    symbols: list[list[Pair]] = []
    for namesakes in by_name.values():
        groups: list[list[Pair]] = []
        for pair in sorted(namesakes, key=lambda pair: (not _either(pair).is_definition, None in pair)):
            homes = [group for group in groups if _is_same_symbol(group[0], pair)]
            in_same_file = [group for group in homes if _either(group[0]).row.path == _either(pair).row.path]
            if homes:
                (in_same_file or homes)[0].append(pair)
            else:
                groups.append([pair])
        symbols += groups
    return symbols


def _is_same_symbol(first: Pair, other: Pair) -> bool:
    one, another = _either(first), _either(other)
    if one.row.path != another.row.path:
        if another.is_definition or one.entry.is_file_local or another.entry.is_file_local:
            return False
    elif another.is_definition and one.row.condition == another.row.condition:
        return False  # Only the arms of an `#if` can define one symbol twice. These are specialisations, or tests.
    overloads = {each.overload for each in first if each}
    return any(each.overload in overloads for each in other if each) or _has_no_overloads(another)


def _has_no_overloads(declaration: Declaration) -> bool:
    """A C prototype may spell its parameters otherwise than the definition does, or not at all."""
    return not declaration.is_definition and declaration.overload == "()" and declaration.row.path.endswith(".c")


def _came_or_went(main: Pair, symbol_pairs: list[Pair], is_declared_elsewhere: Callable[[Pair], bool]) -> bool:
    declaration = _either(main)
    if declaration.is_definition:
        return True
    if declaration.name[1] == "type":
        return False  # A forward declaration says nothing about its class.
    other_side = 0 if main.old is None else 1
    return not any(pair[other_side] for pair in symbol_pairs) and not is_declared_elsewhere(main)


def _change_of(pair: Pair, symbol_pairs: list[Pair], counterparts: Mapping[Declaration, Declaration]) -> ChangeKind:
    old, new = pair
    if old is None or new is None:
        # One more arm of an `#if` is a change of the symbol. One more prototype is none.
        return "body" if _either(pair).is_definition else ""
    if old.text == new.text and old.row.condition == new.row.condition:
        is_owner_same = old.owner is None or new.owner is None or old.owner.text == new.owner.text
        return "" if is_owner_same or old.access == new.access else "signature"
    if old.head != new.head and not _head_went_to_prototype(old, new, symbol_pairs):
        return "signature"
    if old.owner and new.owner and old.access != new.access:
        return "signature"
    if old.head != new.head:
        return "" if _after_head(old) == _after_head(new) else "body"
    is_same = old.body == new.body and old.row.condition == new.row.condition
    return "" if is_same and not _is_reordered(old, new, counterparts) else "body"


def _head_went_to_prototype(old: Declaration, new: Declaration, symbol_pairs: list[Pair]) -> bool:
    """When a method moves out of its class, `virtual`, `static` and default arguments stay behind."""
    return any(
        (pair.old is None and pair.new and pair.new.head == old.head)
        or (pair.new is None and pair.old and pair.old.head == new.head)
        for pair in symbol_pairs
        if not _either(pair).is_definition
    )


def _after_head(function: Declaration) -> tuple[bytes, ...]:
    return function.body[function.body.index(b"{") :] if b"{" in function.body else ()


def _is_reordered(old: Declaration, new: Declaration, counterparts: Mapping[Declaration, Declaration]) -> bool:
    """The order of fields is a struct's layout, and that of enumerators gives their values."""
    ordered = (each for member in old.members for each in member.statement if each.row.kind in ("field", "enumerator"))
    now = [counterparts[each] for each in ordered if each in counterparts]
    offsets = [each.name_offset for each in now if each.owner is new]
    return offsets != sorted(offsets)


def _changed_symbol(pair: Pair, kind: ChangeKind) -> ChangedSymbol:
    old, new = (each.entry if each else None for each in pair)
    return ChangedSymbol(_either(pair).row._replace(change=kind), old, new)


def _either(pair: Pair) -> Declaration:
    declaration = pair.new or pair.old
    assert declaration is not None
    return declaration
