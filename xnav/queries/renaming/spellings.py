"""The symbols that must share a name, and the places that spell it."""

from collections.abc import Iterator
from itertools import chain

from xnav.languages.cpp.ir.declarations import SPECIALISED, TAGS, Decl
from xnav.languages.cpp.lexical import blank_noise
from xnav.languages.cpp.preprocess.conditionals import groups
from xnav.languages.cpp.resolve.results import OVERLOADED
from xnav.model import HOLDER_KINDS, LOCAL_KINDS, Location, Row, Symbol
from xnav.model.rows import Identity, doubted, hit_span, identity
from xnav.queries.analysis import Analysis
from xnav.queries.related import family


def namesakes(analysis: Analysis, symbol: Symbol) -> list[Symbol]:
    """Its family but for a pointer's functions, and what the language or habit ties to the name of any of those."""
    found, pending = {identity(symbol): symbol}, [symbol]
    in_a_family: set[Identity] = set()
    for current in pending:
        if current.kind in LOCAL_KINDS:
            continue
        analysis.checkpoint()
        is_done = current.kind in HOLDER_KINDS or identity(current) in in_a_family
        relatives = [] if is_done else family(analysis, current)
        in_a_family.update(map(identity, relatives))
        for other in relatives + _tied(analysis, current):
            if identity(other) not in found:
                found[identity(other)] = other
                pending.append(other)
    return pending


def spellings(analysis: Analysis, symbols: list[Symbol], name: str) -> tuple[list[Row], list[Row]]:
    """The rows that surely spell the name of one of the symbols, and those that may depend on it."""
    sure: dict[Location, Row] = {}
    unsure: dict[Location, Row] = {}
    for symbol in symbols:
        is_special = symbol.kind in ("constructor", "destructor")
        paths = analysis.index.words.files(name) if is_special else None
        for row in chain.from_iterable(analysis.references(symbol, paths)):
            start = hit_span(row)[0]
            if symbol.kind == "destructor" and row.text.startswith("~", start):
                gap = len(row.text) - start - len(row.text[start + 1 :].lstrip())
                row, start = row._replace(column=row.column + gap), start + gap
            if not row.implicit and row.text.startswith(name, start) and not _goes_on(row.text, start + len(name)):
                if row.doubt == OVERLOADED and row.location not in sure and _means_one_of(analysis, row, symbols):
                    row = row._replace(exact=True, doubt="")
                (sure if row.exact else unsure).setdefault(row.location, row._replace(name=name))
            elif not is_special and not (row.implicit and row.name not in name):
                # The use of a macro that is only another name for it follows that macro's definition.
                unsure.setdefault(row.location, doubted(row, "a macro pastes the name together here"))
    for row in _with_two_meanings(analysis, symbols[0], list(sure.values())):
        sure.pop(row.location, None)
        unsure[row.location] = doubted(row, "a macro uses this word both for a member and for a variable")
    return [sure[place] for place in sorted(sure)], [row for place, row in unsure.items() if place not in sure]


def _with_two_meanings(analysis: Analysis, symbol: Symbol, rows: list[Row]) -> Iterator[Row]:
    """The arguments of a macro such as `this->x = x`. They resolve to the member alone."""
    finder, (path, offset, _) = analysis.finder, symbol.sites[0]
    stored = finder.context.facts(path)
    if symbol.kind in LOCAL_KINDS and (around := stored and stored.around(offset)):
        first, last = (finder.places.line_of(path, each) for each in (offset, around.end))
        rows = analysis.rows_in(path, first, last, [symbol.name])
    for row in rows:
        is_argument = row.kind == "field" and row.text[: hit_span(row)[0]].rstrip()[-1:] in ("", "(", ",")
        use = finder.occurrence_at(row.path, analysis.offset(row.location)) if is_argument else None
        if use and use.reference[0] == "member" and any(each.name[0] == "name" for each in use.enclosing):
            yield row


def _means_one_of(analysis: Analysis, row: Row, symbols: list[Symbol]) -> bool:
    """It does not matter which overload is called if they are all renamed."""
    candidates = {identity(each) for each in analysis.symbols_at(row.location)}
    return bool(candidates) and candidates <= set(map(identity, symbols))


def _goes_on(text: str, index: int) -> bool:
    return index < len(text) and f"_{text[index]}".isidentifier()


def _tied(analysis: Analysis, symbol: Symbol) -> list[Symbol]:
    """A template and its specialisations, the two names of `typedef struct a a`, and the versions of `#if` arms."""
    if symbol.kind in ("constructor", "destructor", "namespace", "macro"):
        return []
    finder = analysis.finder
    ours = finder.declarations(symbol)

    def specialises(ones: list[Decl], others: list[Decl]) -> bool:
        templates = [each for each in others if each.detail.template and not each.flags & SPECIALISED]
        return any(
            one.flags & SPECIALISED and each.path in finder.context.visible(one.path)
            for one in ones
            for each in templates
        )

    def is_alias(ones: list[Decl], others: list[Decl]) -> bool:
        aliases = (one for one in ones if one.kind == "typedef" and others[0].kind in TAGS)
        named = (group for one in aliases for group in finder.resolver.type_definitions(one, one.path)[:1])
        return any(decl in others for group in named for decl in group)

    def is_tied(theirs: list[Decl]) -> bool:
        ties = (tie(*sides) for tie in (specialises, is_alias) for sides in ((ours, theirs), (theirs, ours)))
        return any(ties) or _are_in_rival_arms(analysis, ours, theirs)

    others = (each for each in analysis.find(f"::{symbol.qualified}") if identity(each) != identity(symbol))
    return [each for each in others if ours and (theirs := finder.declarations(each)) and is_tied(theirs)]


def _are_in_rival_arms(analysis: Analysis, ours: list[Decl], theirs: list[Decl]) -> bool:
    """Whether some `#if` has each of two symbols only in arms that lack the other."""
    conditional = {decl.path for decl in ours if decl.facts and decl.facts.arms_at(decl.offset)}
    for path in conditional.intersection(decl.path for decl in theirs):
        text = analysis.finder.context.text(path)
        for arms in groups(blank_noise(text)[1], len(text)):
            one, other = (
                {arm.start for arm in arms for decl in side if decl.path == path and arm.start <= decl.offset < arm.end}
                for side in (ours, theirs)
            )
            if one and other and one.isdisjoint(other):
                return True
    return False
