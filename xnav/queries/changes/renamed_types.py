"""Telling that a class or an enum took another name or scope, so that its members do not all seem to come and go."""

from xnav.languages.cpp.lexical import to_bytes
from xnav.model.rows import split_name
from xnav.queries.changes.declarations import TYPE_KINDS, Declaration
from xnav.queries.changes.matching import MOVED_SIMILARITY
from xnav.queries.changes.tokens import similarity, spellings, tokens_between


def follow_renamed_types(old: list[Declaration], new: list[Declaration]) -> None:
    """Gives each such type of the old side, and all that lies in it, the name that it has on the new side."""
    holders: dict[str, list[Declaration]] = {}
    for each in _types_lacked(new, old):
        for name in _member_names(each):
            holders.setdefault(name, []).append(each)
    kept = {each.name for each in new if each.is_definition}
    taken: set[Declaration] = set()
    # Outer types come first, and take those that are nested in them along.
    for gone in _types_lacked(old, new):
        names = _member_names(gone) if gone.name not in kept else ()
        sharing = dict.fromkeys(each for name in sorted(names) for each in holders.get(name, ()) if each not in taken)
        ranked = [(_likeness(gone, each), each) for each in sharing]
        likeness, likeliest = max(ranked, key=lambda each: each[0], default=(0.0, None))
        if likeliest and likeness >= MOVED_SIMILARITY:
            taken.update(likeliest.with_members())
            _rename(gone, likeliest, old)


def _types_lacked(side: list[Declaration], other: list[Declaration]) -> list[Declaration]:
    defined = {each.name for each in other if each.is_definition}
    return [each for each in side if each.row.kind in TYPE_KINDS and each.is_definition and each.name not in defined]


def _member_names(holder: Declaration) -> set[str]:
    return {each.row.name for each in holder.members if each.row.kind not in ("constructor", "destructor")}


def _likeness(old: Declaration, new: Declaration) -> float:
    """From 0 to 1, or more for a type that only moved. At least half of the members must keep their names."""
    ours, theirs = _member_names(old), _member_names(new)
    if 2 * len(ours & theirs) < max(len(ours), len(theirs)):
        return 0.0
    was, now = (spellings(tokens_between(each.file_text, each.start, each.end)) for each in (old, new))
    old_name, new_name = to_bytes(old.row.name), to_bytes(new.row.name)
    likeness = similarity([new_name if token == old_name else token for token in was], now)
    return likeness + (old_name == new_name and likeness >= MOVED_SIMILARITY)


def _rename(gone: Declaration, come: Declaration, old: list[Declaration]) -> None:
    was, now = gone.name[0], come.name[0]
    special = {gone.row.name: come.row.name, f"~{gone.row.name}": f"~{come.row.name}"}
    for each in old:
        qualified, sort = each.name
        if each.name == gone.name or qualified.startswith(f"{was}::"):
            scope, name = split_name(qualified)
            each.name = (
                f"{now}::{special[name]}" if scope == was and name in special else now + qualified[len(was) :],
                sort,
            )
            each.respelled[to_bytes(gone.row.name)] = to_bytes(come.row.name)
    gone.is_renamed = True
