"""One file's declarations compared by their meaning: a number for each dependency, which no offset goes into."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from xnav.languages import dependencies
from xnav.languages.cpp.ir.declarations import MADE, NO_DETAIL, OPEN, TAGS, VIRTUAL, Decl
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.terms import BASE, MEMBER, OPENS, term
from xnav.workspace.file_kinds import is_source


def fingerprints(facts: Facts, text_digest: int) -> dict[str, int]:
    """What matters to every file that sees this one, whichever names it looks up, stands under `visible_from`."""
    path = facts.path
    decls = [facts.decl(index) for index in range(facts.count)]
    described = _Descriptions(facts, text_digest)
    parts: defaultdict[str, list[object]] = defaultdict(list)
    for_includers: list[object] = []
    for name in sorted({*facts.names, *facts.undefs}):
        namesakes = distinct(facts.named(name))
        others = [decl for decl in namesakes if decl.kind != "namespace"]
        parts[dependencies.name_anywhere(term(name))].append(described.namesakes(name, namesakes))
        if name and (others or name in facts.undefs):
            parts[dependencies.name_in(path, term(name))].append(described.namesakes(name, namesakes))
        # Nearly every lookup passes a namespace, so a new file that opens one must not change its name for all.
        if len(others) < len(namesakes):
            for_includers.append(described.namesakes(name, namesakes))
    for decl in decls:
        if decl.kind == "directive":
            for_includers.append(described.of(decl))
        if decl.parent is not None and decl.parent.kind in TAGS and is_part(decl):
            parts[dependencies.parts_of(path, decl.parent.name)].append(described.of(decl))
    found = {dependency: _digest(values) for dependency, values in parts.items()}
    # Few files include a source file, so a lookup among headers need not depend on the names that sources declare.
    found[dependencies.visible_from(path)] = _digest(sorted(found.items()) if is_source(path) else for_includers)
    places = [(described.of(decl), decl.offset, decl.start, decl.end, decl.written_at) for decl in decls]
    found[dependencies.text_of(path)] = _digest((facts.is_c, places, facts.repairs, facts.local_classes))
    return found


def distinct(namesakes: Sequence[Decl]) -> Sequence[Decl]:
    """A file's declarations of one name, with each namespace once. A position in these outlasts other edits."""
    if len(namesakes) < 2:
        return namesakes
    first_of_each: dict[object, Decl] = {}
    for decl in namesakes:
        first_of_each.setdefault(opening(decl), decl)
    return list(first_of_each.values())


def opening(decl: Decl) -> object:
    """Equal for the blocks of one namespace in a file, and for nothing else."""
    if decl.kind != "namespace" or decl.detail.type[0] != "unknown":
        return decl
    return decl.name, decl.flags, decl.parent and opening(decl.parent)


def name_term(search_term: str) -> str:
    """The term of the name that a search term is about, by which its dependencies go."""
    return search_term[1:] if search_term.startswith((MEMBER, BASE, OPENS)) else search_term


def is_part(member: Decl) -> bool:
    """Whether a member can matter to a use of its class that does not name it. A plain method cannot."""
    is_plain = member.name.isidentifier() and not member.flags & VIRTUAL
    return member.kind not in ("method", "function") or not is_plain


def _digest(value: object) -> int:
    return hash(ascii(value))


class _Descriptions:
    """Equal numbers for two versions of a declaration that no rule could tell apart."""

    def __init__(self, facts: Facts, text_digest: int) -> None:
        self._facts = facts
        self._text_digest = text_digest
        self._described: dict[Decl, int] = {}
        self._repeats: Counter[int] = Counter()
        for index in range(facts.count):
            self._describe(facts.decl(index))

    def of(self, decl: Decl) -> int:
        return self._described[decl]

    def namesakes(self, name: str, decls: Sequence[Decl]) -> object:
        """With their order, the `#undef`s among them, and which of them share an `#if` arm."""
        facts = self._facts
        events: list[tuple[int, int]] = [(decl.offset, self.of(decl)) for decl in decls]
        events += [(each.at, each.is_restored + 2 * (each.since < 0)) for each in facts.undefs.get(name, ())]
        order = sorted(range(len(events)), key=lambda position: events[position][0])
        arms: dict[int, int] = {}
        conditions = [
            [(arms.setdefault(start, len(arms)), text) for start, _, text in facts.arms_at(offset)]
            for offset, _ in events
        ]
        # A search of the whole tree finds a name that a macro made only if the file happens to spell it too.
        is_unspelled = any(decl.flags & MADE or decl.written_at[0] != decl.path for decl in decls)
        return [event for _, event in events], order, conditions, self._text_digest if is_unspelled else 0

    def _describe(self, decl: Decl) -> None:
        detail: object = None
        if decl.detail is not NO_DETAIL:
            template = tuple(parameter._replace(offset=0) for parameter in decl.detail.template)
            detail = self._without_indexes(decl.detail._replace(template=template), decl)
        parent = decl.parent and self._described.get(decl.parent)
        is_unnamed = decl.kind in TAGS and (decl.flags & OPEN or not decl.name)
        known_as = decl.declarator.name if is_unnamed and decl.declarator else None
        number = _digest((self._facts.is_c, decl.name, decl.kind, decl.flags, detail, parent, known_as))
        if decl.kind in TAGS:
            # The members of two classes that look alike, as in two `#if` arms, must not pass for one another's.
            self._repeats[number] += 1
            conditions = [text for _, _, text in self._facts.arms_at(decl.offset)]
            number = _digest((number, self._repeats[number], conditions))
        self._described[decl] = number

    def _without_indexes(self, value: object, user: Decl) -> object:
        """A class that is defined in place goes by its description, since its index moves with every declaration."""
        if not isinstance(value, tuple):
            return value
        if len(value) == 2 and value[0] == "in_place":
            return "in_place", self._described.get(self._facts.decl(value[1]), value[1] - user.index)
        return [self._without_indexes(each, user) for each in value]
