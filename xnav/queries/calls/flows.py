"""Single steps of a function's address: from where it is named into a pointer, or to a callee as an argument."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir import sinks
from xnav.languages.cpp.ir.declarations import CLASSES, DEFINITION, FUNCTIONS, LOCAL, Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.lexical import CPP_KEYWORDS, WORD, blank_noise, closing, to_bytes, to_text, word_offsets
from xnav.languages.prelude import PRELUDE
from xnav.model import DECLARING_ROLES, FUNCTION_KINDS, HOLDER_KINDS, VALUE_ROLES, Row, Symbol
from xnav.patterns import lazy_pattern
from xnav.queries.references.positional import braces_call_a_constructor
from xnav.queries.symbols.finder import SymbolFinder
from xnav.workspace.file_kinds import is_c_source

_BEFORE_BRACES = lazy_pattern(rb"[^;{}()]*+\)?\s*+\{|[^;{}=]*+=\s*+\w++\s*+\(")
"""After a type's name: the start of a list in braces, or of a macro that may make one."""
_POINTER_OR_HEADER = lazy_pattern(rb'[\w$]++(?:\s*+(?:const\s*+)?\*(?![^;(){}]*=\s*+\{)|\.h[">])')
_WITHOUT_DESIGNATOR = lazy_pattern(rb"[{,]\s*+[^\s.{}\[]")
_LONGEST_BRACES = 4_000


class Flow(NamedTuple):
    """A function or a pointer, and where it goes: into `holders`, or to `callees` as an argument."""

    value: Symbol
    holders: list[Symbol]
    callees: list[Symbol]
    argument: int
    is_guess: bool
    within: str
    """The table or the function in which it is written."""


class Result(Symbol):
    """What a function returns, as a pointer that only its calls can read."""


def result_of(function: Symbol) -> Result:
    return Result(*function._replace(qualified=f"{function.qualified}()", kind="local", id=~function.id))


def is_result(holder: Symbol) -> bool:
    return isinstance(holder, Result)


def flows_of(symbols: SymbolFinder, value: Symbol, rows: Sequence[Row]) -> list[Flow]:
    """Where some uses of a value, all in one file, put it."""
    path = rows[0].path
    source, decls = symbols.context.source(path), symbols.declarations(value)
    if source is None or not decls:
        return []
    offsets = sorted({symbols.places.offset(row.location) for row in rows})
    found = source.occurrences(offsets)
    if any(row.implicit for row in rows):
        found += source.implicit_occurrences(offsets)
    uses = (each for each in found if each.name == value.name and (each.sink or each.enclosing))
    return [flow for each in uses if (flow := _flow(symbols, path, each, decls[0], value))]


def flows_of_lambda(symbols: SymbolFinder, function: Symbol) -> list[Flow]:
    path, offset, _ = function.sites[0]
    own = (each for each in symbols.lambdas(path, offset) if each.offset == offset)
    return [flow for each in own if each.declares and (flow := _flow(symbols, path, each, each.declares, function))]


def flows_around(symbols: SymbolFinder, rows: Sequence[Row], words: Collection[str] | None) -> list[Flow]:
    """The flows in the declarations that hold some rows of one file, towards anything that is named by `words`."""
    path, context = rows[0].path, symbols.context
    source, text = context.source(path), context.text(path)
    if source is None:
        return []
    around = {source.facts.around(symbols.places.offset(row.location)) for row in rows}
    spans = {(decl.start, decl.end) for decl in around if decl and decl.kind != "namespace"}
    spelled = (word for start, end in spans for word in WORD.finditer(text, start, end))
    offsets = sorted({word.start() for word in spelled if to_text(word[0]) not in CPP_KEYWORDS})
    flows = []
    lambdas = [each for decl in around if decl for each in symbols.lambdas(path, decl.offset)]
    lambdas = sorted({each.offset: each for each in lambdas}.values(), key=lambda each: each.offset)
    for occurrence in [*source.occurrences(offsets), *source.implicit_occurrences(offsets), *lambdas]:
        sink = occurrence.sink or sinks.sink_of_element(occurrence)
        if not sink or (occurrence.role not in VALUE_ROLES and occurrence.role != "call"):
            continue
        if words is not None and not any(word in words for word in sinks.words_naming(sink)):
            continue
        meaning = symbols.resolver.meaning(path, occurrence)
        for group in meaning.groups:
            named = group[0]
            is_pointer = named.kind in HOLDER_KINDS and not meaning.doubt and symbols.resolver.may_hold_function(named)
            if occurrence.role != "call":
                value = symbols.declared_by(group, path) if named.kind in FUNCTIONS or is_pointer else None
            else:
                function = symbols.declared_by(group, path) if symbols.resolver.returns_functions(named) else None
                value = function and result_of(function)
            if value and (flow := _flow(symbols, path, occurrence, named, value)):
                flows.append(flow._replace(is_guess=flow.is_guess or bool(meaning.doubt)))
    return flows


def may_hold_function(symbols: SymbolFinder, holder: Symbol) -> bool:
    return any(symbols.resolver.may_hold_function(decl) for decl in symbols.declarations(holder)[:1])


def parameters(symbols: SymbolFinder, function: Symbol, position: int) -> list[Symbol]:
    """The parameter at a position in each of a function's definitions."""
    definitions = (decl for decl in symbols.declarations(function) if decl.flags & DEFINITION)
    return _symbols(symbols, filter(None, (symbols.resolver.parameter(decl, position) for decl in definitions)))


def owners(symbols: SymbolFinder, field: Symbol) -> list[Symbol]:
    """The class that declares a field, and whatever is declared straight after its closing brace."""
    found = []
    for decl in symbols.declarations(field)[:1]:
        holder = decl.parent
        if holder and braces_call_a_constructor(holder):
            break
        while holder is not None and holder.kind in CLASSES:
            found += [holder] if holder.name else []
            stored = holder.facts
            declarators = stored.of_kind("typedef", "variable", "field") if stored else ()
            found += [each for each in declarators if each.start <= holder.start and holder.offset < each.offset
                      and each.parent is holder.parent and each.name]  # fmt: skip
            # Braces for the class around an anonymous one reach its fields too.
            holder = None if holder.name or found else holder.parent
    return _symbols(symbols, found)


def files_with_only_designators(symbols: SymbolFinder, name: str) -> set[str]:
    """The C files that spell a type only for pointers, and before braces that name each field which they set."""

    def has_only_designators(path: str) -> bool:
        text = symbols.context.text(path)
        offsets = word_offsets(text, to_bytes(name))
        return all(_POINTER_OR_HEADER.match(text, at) or _names_each_field(text, at) for at in offsets)

    return set(filter(has_only_designators, filter(is_c_source, symbols.context.spelling(name))))


def initialisers(symbols: SymbolFinder, rows: Sequence[Row]) -> tuple[list[Row], list[Symbol]]:
    """Of a type's uses in one file, those that braces may follow. Then the aliases and fields of that type."""
    text, stored = symbols.context.text(rows[0].path), symbols.context.facts(rows[0].path)
    braced, declared = [], []
    for row in (row for row in rows if row.role not in DECLARING_ROLES):
        offset = symbols.places.offset(row.location)
        around = stored.around(offset) if stored else None
        if around and around.kind in ("typedef", "field") and sinks.is_by_value(around):
            declared.append(around)
        elif (_BEFORE_BRACES.match(text, offset) and not _names_each_field(text, offset)) or row.implicit:
            braced.append(row)
    return braced, _symbols(symbols, declared)


def macros_around(symbols: SymbolFinder, rows: Sequence[Row]) -> list[Symbol]:
    """The macros in whose definitions some rows of one file stand."""
    stored = symbols.context.facts(rows[0].path)
    offsets = [symbols.places.offset(row.location) for row in rows if row.role not in DECLARING_ROLES]
    spans = stored.macro_spans() if stored and offsets else ()
    holding = (start for _, start, end in spans if any(start < offset < end for offset in offsets))
    return _symbols(symbols, (decl for start in holding for decl in (stored.at(start) if stored else ())))


def _names_each_field(text: bytes, offset: int) -> bool:
    """Whether a type's name is followed by a variable, and by braces in which every value has a designator."""
    head = _BEFORE_BRACES.match(text, offset)
    if head is None or not head[0].endswith(b"{") or b"=" not in head[0]:
        return False
    code, directives = blank_noise(text[head.end() - 1 : head.end() + _LONGEST_BRACES].replace(b"##", b""))
    end = closing(code, 0)
    if end < 0 or code[end:].lstrip().startswith(b",") or any(each.word == b"include" for each in directives):
        return False
    return not _WITHOUT_DESIGNATOR.search(code, 0, end)


def _flow(symbols: SymbolFinder, path: str, occurrence: Occurrence, named: Decl, value: Symbol) -> Flow | None:
    holders, callees, argument, is_guess, _ = symbols.resolver.destination(path, occurrence, named)
    if not holders and not callees:
        return None
    stored = symbols.context.facts(path)
    around = stored.around(occurrence.offset) if stored else None
    within = around.name if around and not around.flags & LOCAL else ""
    pointers = [result_of(each) if each.kind in FUNCTION_KINDS else each for each in _symbols(symbols, holders)]
    return Flow(value, pointers, _symbols(symbols, callees), argument, is_guess, within)


def _symbols(symbols: SymbolFinder, decls: Iterable[Decl]) -> list[Symbol]:
    found: Iterator[Symbol | None] = (symbols.declared_by([decl], decl.path) for decl in decls if decl.path != PRELUDE)
    return list(dict.fromkeys(filter(None, found)))
