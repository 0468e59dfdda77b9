"""From the declarations of a change's two sides to one row for each symbol that it touches."""

from collections.abc import Callable, Mapping

from xnav.model import ChangeKind, Entry
from xnav.model.changes import ChangedSymbol
from xnav.queries.changes.declarations import TYPE_KINDS, Declaration
from xnav.queries.changes.matching import Pair, pair_up

_WEIGHT = {"body": 0, "signature": 1, "added": 2, "removed": 2}

_Counterparts = Mapping[Declaration, Declaration]


def changed_symbols(pairs: list[Pair], is_declared_elsewhere: Callable[[Pair], bool]) -> list[ChangedSymbol]:
    """`is_declared_elsewhere` says of a prototype that came or went whether code outside the change has its symbol."""
    counterparts = counterparts_in(pairs)
    found = []
    for symbol_pairs in _by_symbol(pairs):
        if changes := _changes(symbol_pairs, counterparts, is_declared_elsewhere):
            pair = next(iter(changes))
            kind = max(changes.values(), key=_WEIGHT.__getitem__)
            old, new = (each.entry if each else None for each in pair)
            altered = _altered_type(symbol_pairs, kind, counterparts)
            message = f"was {pair.old.row.symbol}" if pair.old and pair.new and pair.old.is_renamed else ""
            found.append(ChangedSymbol(_either(pair).row._replace(change=kind, message=message), old, new, altered))
    return found


def has_changed(old: Declaration, new: Declaration, near_old: list[Declaration], near_new: list[Declaration]) -> bool:
    """Whether `changed_symbols` would put a change down to this declaration, or to one of its members.

    Those that were read with each version show whether a method only moved into its class's braces, or out of them.
    """
    if old is new:
        return False
    sides = []
    for declaration, near in ((old, near_old), (new, near_new)):
        family = dict.fromkeys(declaration.with_members())
        missing = {(each.name, not each.is_definition) for each in family}
        sides.append([*family, *(each for each in near if (each.name, each.is_definition) in missing)])
    ours = {*old.with_members(), *new.with_members()}
    pairs = pair_up(dict.fromkeys(sides[0]), dict.fromkeys(sides[1]), {old.row.path: new.row.path})
    counterparts = counterparts_in(pairs)
    changes = (_changes(symbol_pairs, counterparts, lambda _: False) for symbol_pairs in _by_symbol(pairs))
    return any(not ours.isdisjoint(pair) for each in changes for pair in each)


def counterparts_in(pairs: list[Pair]) -> dict[Declaration, Declaration]:
    return {pair.old: pair.new for pair in pairs if pair.old and pair.new}


def _changes(
    symbol_pairs: list[Pair], counterparts: _Counterparts, is_declared_elsewhere: Callable[[Pair], bool]
) -> dict[Pair, ChangeKind]:
    """What happened to those of one symbol's declarations that changed, the definition first."""
    main = symbol_pairs[0]
    if None in main and _came_or_went(main, symbol_pairs, is_declared_elsewhere):
        return dict.fromkeys([pair for pair in symbol_pairs if None in pair], "removed" if main.old else "added")
    return {pair: kind for pair in symbol_pairs if (kind := _change_of(pair, symbol_pairs, counterparts))}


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


def _change_of(pair: Pair, symbol_pairs: list[Pair], counterparts: _Counterparts) -> ChangeKind:
    old, new = pair
    if old is None or new is None:
        # One more arm of an `#if` is a change of the symbol. One more prototype is none.
        return "body" if _either(pair).is_definition else ""
    if old.is_renamed:
        return "signature"
    is_same_text = old.text == new.text
    if not is_same_text and old.head != new.head and not _head_went_to_prototype(old, new, symbol_pairs):
        return "signature"
    if old.row.kind in ("function", "variable") and old.entry.is_file_local != new.entry.is_file_local:
        return "signature"
    if old.owner and new.owner and old.owner.text != new.owner.text and old.access != new.access:
        return "signature"
    if old.packing != new.packing or (old.row.condition != new.row.condition and not _moved_with_owner(old, new)):
        return "body"
    if is_same_text:
        return "" if old.counted_value == new.counted_value else "body"
    if old.head != new.head:
        return "" if _after_head(old) == _after_head(new) else "body"
    is_same = (old.body, old.counted_value) == (new.body, new.counted_value)
    return "" if is_same and not _is_reordered(old, new, counterparts) else "body"


def _moved_with_owner(old: Declaration, new: Declaration) -> bool:
    """Whether a member's `#if` condition is only that of its class, which has moved to another file."""
    are_owners = (each.owner and each.owner.row.condition == each.row.condition for each in (old, new))
    return old.row.path != new.row.path and all(are_owners)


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


def _is_reordered(old: Declaration, new: Declaration, counterparts: _Counterparts) -> bool:
    """The order of fields is a struct's layout, that of virtual methods their table's, and enumerators are counted."""
    if not old.members:
        return False
    members = (each for member in old.members for each in member.statement if each in counterparts)
    kept = [(each, counterparts[each]) for each in members if counterparts[each].owner is new]
    data = [(was.name_offset, now.name_offset) for was, now in kept if was.row.kind in ("field", "enumerator")]
    # A field's place also depends on the braces of an anonymous union, and on what an `#include` or a macro adds.
    others = zip(old.between_members, new.between_members, strict=False)
    data += [(was.offset, now.offset) for was, now in others if was.text in (b"{", b"}", b"#", b"(")]
    methods = [(was.name_offset, now.name_offset) for was, now in kept if was.is_virtual]
    return any(sorted(each) != sorted(each, key=lambda offsets: offsets[1]) for each in (data, methods))


def _altered_type(symbol_pairs: list[Pair], kind: ChangeKind, counterparts: _Counterparts) -> Entry | None:
    """Code that only names a class depends on its fields, its table of virtual methods and its special members."""
    for old, new in symbol_pairs:
        for each in filter(None, (new, old)):
            is_special = each.row.kind in ("constructor", "destructor") or each.row.name == "operator="
            if each.owner and (each.row.kind == "field" or (kind != "body" and (is_special or each.is_virtual))):
                altered = each.owner
            elif kind == "signature" and each.statement[0].row.kind in TYPE_KINDS:
                altered = each.statement[0]  # An attribute between the brace and a declarator is the type's.
            else:
                continue
            if now := altered if each is new else counterparts.get(altered):
                return now.entry
    return None


def _either(pair: Pair) -> Declaration:
    declaration = pair.new or pair.old
    assert declaration is not None
    return declaration
