"""The ways in which a symbol may be used where xnav cannot see it. Nothing is called unused while it has one."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from xnav.indexing.status import skipped_by
from xnav.languages.cpp.ir.declarations import FOREIGN, Decl
from xnav.languages.cpp.ir.written import mentions
from xnav.languages.cpp.lexical import to_bytes, word_offsets
from xnav.model import CLASS_KINDS, FUNCTION_KINDS, LAMBDA, LOCAL_KINDS, Row, Symbol
from xnav.model.rows import hit_span, last_name, split_name
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.other_text import unresolved_spellings
from xnav.queries.references.search import is_called_unnamed
from xnav.queries.symbols.describing import signature_and_annotations

_ENTRY_POINT = lazy_pattern(
    r"(?:_t|w)?main|(?:_t|w)?WinMain|DllMain|DriverEntry|_start|LLVMFuzzer\w+|Java_\w+|JNI_On\w+|PyInit_\w+|luaopen_\w+"
    r"|yylex|yyerror|yywrap"
)
# Range-for, structured bindings and coroutines look these up, for members and for free functions alike.
_NAMED_BY_THE_LANGUAGE = frozenset({
    "begin", "end", "promise_type", "get_return_object", "initial_suspend", "final_suspend", "unhandled_exception",
    "return_value", "return_void", "yield_value", "await_ready", "await_suspend", "await_resume", "await_transform",
    "get_return_object_on_allocation_failure",
})  # fmt: skip
# The standard's requirements on iterators, containers, allocators, locks, clocks and generators name these members.
_NAMED_BY_THE_LIBRARY = frozenset({
    "value_type", "difference_type", "size_type", "pointer", "const_pointer", "reference", "const_reference",
    "iterator", "const_iterator", "iterator_category", "iterator_concept", "element_type", "is_transparent",
    "result_type", "rep", "period", "duration", "time_point", "is_steady", "rebind", "is_always_equal",
    "allocate", "deallocate", "construct", "destroy", "max_size", "push_back", "push_front",
    "lock", "unlock", "try_lock", "lock_shared", "unlock_shared", "try_lock_shared", "try_lock_for", "try_lock_until",
})  # fmt: skip
# Adaptors, inserters and distributions name these too, but so do many classes that the library never sees.
_NAMED_BY_ALGORITHMS = frozenset({
    "insert", "erase", "pop_back", "pop_front", "emplace_back", "front", "back", "rbegin", "rend", "data", "size",
    "empty", "min", "max", "now", "get",
})  # fmt: skip
# Libraries call these unqualified, so that lookup by the arguments' types finds them.
_FOUND_BY_ARGUMENTS = frozenset({
    "swap", "make_error_code", "make_error_condition", "hash_value", "qHash", "PrintTo", "to_json", "from_json",
    "format_as", "tag_invoke", "AbslHashValue", "AbslStringify", "intrusive_ptr_add_ref", "intrusive_ptr_release",
})  # fmt: skip
_KEPT_BY_THE_TOOLCHAIN = lazy_pattern(
    r"(?:__attribute__\s*\(\(|gnu::)[^;{]*?\b_*(?:constructor|destructor|used|section|interrupt)_*\b|\bdllexport\b"
)
_POLYMORPHIC_STANDARD_CLASS = lazy_pattern(
    r"exception|error|bad_|argument|range|buf$|resource|facet|punct|ctype|codecvt"
)
_DECLARED_AS_OVERRIDE = lazy_pattern(r"\)[^{;]*\b(?:override|final)\b")
# A pattern that starts with a literal is searched for many times as quickly as one with alternatives.
_FOR_THE_TOOLCHAIN = (
    *(
        loader + rb'\s*\([^;"]*"(\w+)"'
        for loader in (b"dlsym", b"dlvsym", b"GetProcAddress", b"lookup_name", b"invokeMethod")
    ),
    rb'asm_*\b[\s\w]*\(\s*((?>"(?>[^"\\\n]|\\.)*+"[\s\\]*)++)',
)
_STRUCTURED_BINDING = lazy_pattern(rb"\bauto\s*(?:const\s*)?&{0,2}\s*\[\s*\w")


def blind_spots(analysis: Analysis, symbol: Symbol) -> Iterator[str]:
    """Each is a clause that can follow "but". Those that cost the least to find come first."""
    if symbol.kind in LOCAL_KINDS:
        return
    yield from _used_without_its_name(analysis, symbol)
    if not symbol.sites:
        yield from _in_other_files(analysis, symbol)
        return
    rows = [*analysis.definitions(symbol), *analysis.declarations(symbol)]
    if not any(row.text.startswith(row.name, hit_span(row)[0]) for row in rows):
        yield "a macro makes its name, and may also hand it on"
    if symbol.kind in ("function", "variable") and _head_has(_KEPT_BY_THE_TOOLCHAIN, analysis, symbol, rows):
        yield "an attribute keeps it for the linker or the loader"
    yield from _used_through_its_class(analysis, symbol, rows)
    yield from _in_other_files(analysis, symbol)
    for first, *_ in islice(unresolved_spellings(analysis, symbol), 1):
        yield f"{first.path}:{first.line} spells its name"


def is_used_without_its_name(analysis: Analysis, symbol: Symbol) -> bool:
    """Whether it is an entry point, an override or the like, for which other spellings of the name say nothing."""
    if _ENTRY_POINT.fullmatch(symbol.qualified) or is_called_by_the_language(symbol):
        return True
    return symbol.kind == "method" and bool(analysis.overridden(symbol))


def is_called_by_the_language(symbol: Symbol) -> bool:
    return symbol.kind == "constructor" or not symbol.name.isidentifier()


def unfollowed_addresses(analysis: Analysis, symbol: Symbol) -> Iterator[str]:
    """For a function with no callers: it may still be called through a pointer that xnav lost track of."""
    if symbol.kind not in FUNCTION_KINDS:
        return
    if symbol.name == LAMBDA:
        yield "it is stored, so it may be called through a pointer"
    uses = [row for batch in analysis.references(symbol) for row in batch if row.role in ("address", "read", "use")]
    if uses:
        more = f" and {len(uses) - 1:,} more" if len(uses) > 1 else ""
        yield f"its address is taken at {uses[0].path}:{uses[0].line}{more}, so it may be called through a pointer"


def _used_without_its_name(analysis: Analysis, symbol: Symbol) -> Iterator[str]:
    name = symbol.name
    if _ENTRY_POINT.fullmatch(symbol.qualified):
        yield "it is an entry point, which is called from outside the tree"
    elif symbol.kind in ("constructor", "destructor") or re.match(r"operator\b", name):
        yield from filter(None, [_unseen_calls(analysis, symbol)])
    elif symbol.kind == "field" and not analysis.is_cpp(symbol.location.path):
        if any(map(analysis.finder.resolver.may_be_base, analysis.finder.declarations(symbol))):
            yield "it comes first in its struct, so a cast may reach it as a base"
    elif symbol.kind == "macro" or not analysis.is_cpp(symbol.location.path):
        return
    elif name in _NAMED_BY_THE_LANGUAGE:
        yield "C++ itself looks for this name"
    elif symbol.kind in FUNCTION_KINDS and name in _FOUND_BY_ARGUMENTS:
        yield "a library may find it by the types of its arguments"
    elif symbol.kind == "method" and name in _NAMED_BY_ALGORITHMS:
        yield from filter(None, [_unseen_calls(analysis, symbol)])


def _unseen_calls(analysis: Analysis, symbol: Symbol) -> str:
    """xnav does not read a template again for each type that it is given, so it misses the calls made there."""
    symbols, resolver = analysis.finder, analysis.finder.resolver
    decls = symbols.declarations(symbol)
    is_named = symbol.kind == "method" and symbol.name in _NAMED_BY_ALGORITHMS
    if not decls or not (is_named or is_called_unnamed(decls[0])) or symbol.name.startswith('operator""'):
        return ""
    classes = resolver.operand_classes(decls[0])
    if not classes or _is_special_member(decls[0], classes):
        return "" if is_named else "the compiler and templates also call it, in code that nobody writes"
    candidates = symbols.implicit_candidates(decls)
    names = b"|".join(re.escape(to_bytes(name)) for name in classes)
    argument = re.compile(rb"\w\s*<(?:[^;(){}<>]*[\s,:])?(?:%s)\b[\s*&]*[,<>]" % names)
    for path in sorted(candidates.paths()):
        analysis.checkpoint()
        if written := argument.search(symbols.context.text(path)):
            line = symbols.places.line_of(path, written.start())
            return f"{path}:{line} gives its class to a template, which may call it"
        for unit in candidates.units(path).values() if symbol.kind != "constructor" else ():
            calls = (each for each in resolver.operations(unit) if resolver.hands_on(path, each, classes))
            if given := next(calls, None):
                line = symbols.places.line_of(path, given.offset)
                return f"{path}:{line} hands its operand to a template, a macro or a library, which may call it"
    return ""


def _is_special_member(function: Decl, classes: list[str]) -> bool:
    """Whether it is one that the compiler's own copies, arrays and deletions call."""
    if function.kind != "constructor":
        return function.kind == "destructor" or bool(re.match(r"operator(?:=$| new| delete)", function.name))
    parameters = [each for each in function.detail.parameters if not each.has_default]
    return not parameters or (len(parameters) == 1 and mentions(parameters[0].type, classes[0]))


def _used_through_its_class(analysis: Analysis, symbol: Symbol, rows: list[Row]) -> Iterator[str]:
    scope = split_name(symbol.qualified)[0]
    if not scope or not analysis.is_cpp(symbol.location.path):
        return
    homes = {row.path for row in rows}
    owners = [each for each in analysis.find(f"::{scope}") if each.kind in CLASS_KINDS and each.location.path in homes]
    if owners and symbol.name in _NAMED_BY_THE_LIBRARY and symbol.kind != "field":
        yield "the standard library looks for members of this name"
    elif symbol.qualified.startswith("std::"):
        yield "it belongs to a specialisation, which the standard library uses"
    elif symbol.kind == "method":
        outside = [row.symbol for owner in owners for row in analysis.bases(owner) if row.role == "type"]
        outside = [base for base in outside if not base.startswith("std::") or _POLYMORPHIC_STANDARD_CLASS.search(base)]
        if outside:
            yield f"its class derives from {outside[0]}, outside the tree, which may call it"
        elif not analysis.overridden(symbol) and _head_has(_DECLARED_AS_OVERRIDE, analysis, symbol, rows):
            yield "it overrides a method that is not in the tree"
    elif symbol.kind == "field":
        for path in sorted(analysis.index.words.files(last_name(scope))):
            analysis.checkpoint()
            if _STRUCTURED_BINDING.search(analysis.index.read(path)):
                yield f"a structured binding in {path} may read it without its name"
                return


def _in_other_files(analysis: Analysis, symbol: Symbol) -> Iterator[str]:
    paths = sorted(analysis.index.words.files(symbol.name))
    analysis.index.ensure(paths)
    skipped = {each.path for each in skipped_by(analysis.index)}
    is_linked = symbol.kind in ("function", "method", "variable")
    for path in paths:
        analysis.checkpoint()
        if path in skipped:
            yield f"{path} holds its name and could not be read (see `xnav status`)"
        elif is_linked and _is_in_a_string(analysis.finder.context.text(path), symbol):
            yield f"{path} names it in a string, for the loader or the assembler"


def _is_in_a_string(text: bytes, symbol: Symbol) -> bool:
    name, at = to_bytes(symbol.name), 0
    while at := text.find(name, at) + 1:
        if b'"' in text[text.rfind(b"\n", 0, at) + 1 : at]:
            return bool(word_offsets(_strings_for_the_toolchain(text), name))
    return False


@lru_cache(maxsize=8)
def _strings_for_the_toolchain(text: bytes) -> bytes:
    strings = (each[1] for pattern in _FOR_THE_TOOLCHAIN for each in re.finditer(pattern, text))
    return re.sub(rb"\\[nt]", b" ", b" ".join(strings))


def _head_has(pattern: re.Pattern[str], analysis: Analysis, symbol: Symbol, rows: list[Row]) -> bool:
    decls = [decl for decl in analysis.finder.declarations(symbol) if not decl.flags & FOREIGN]
    signature, annotations = signature_and_annotations(analysis.finder.places, decls) if decls else ("", ())
    return any(map(pattern.search, [*(row.text for row in rows), signature, *annotations]))
