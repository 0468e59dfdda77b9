"""What the callers of a function pass for one of its parameters."""

from collections.abc import Iterator
from itertools import chain

from xnav.languages.cpp.lexical import TOKEN, blank_noise, to_text
from xnav.model import Row, Symbol, XnavError
from xnav.model.rows import by_file, doubted
from xnav.patterns import lazy_pattern
from xnav.queries.analysis import Analysis
from xnav.queries.calls.graph import CallGraph

LONGEST_CALL = 20_000
"""In bytes. The arguments of a longer call are not told apart."""

_UP_TO_BRACKET = lazy_pattern(rb"(?>operator\s*+\(\)|[^;{}(),]|\)(?=\s*+\())*+[({]")
_TEMPLATE_ARGUMENTS = lazy_pattern(rb"(?<=\w)<[\w\s:,*&<>]*>(?=\s*+(?:[({&*]|::|\w))")


def arguments(analysis: Analysis, parameter: Symbol, depth: int | None) -> Iterator[list[Row]]:
    """With a `depth`, an argument that is itself a parameter is followed to its own callers."""
    graph, seen, layer = CallGraph(analysis), {parameter.location}, [parameter]
    if _function_and_position(analysis, parameter) is None:
        raise XnavError(f"{parameter.qualified} is no parameter of a named function or macro")
    for level in range(1, (depth or 1) + 1):
        rows = [row for each in layer for row in _passed_for(analysis, graph, each)]
        yield from by_file(row._replace(depth=level if depth else 0) for row in sorted(rows, key=lambda row: row.path))
        handed_on = filter(None, (parameter_passed(analysis, row) for row in rows if level < (depth or 1)))
        layer = list({each.location: each for each in handed_on if each.location not in seen}.values())
        seen.update(each.location for each in layer)
        if not layer:
            return


def parameter_passed(analysis: Analysis, argument: Row) -> Symbol | None:
    """The caller's own parameter, if an argument is nothing else."""
    found = analysis.symbol_at(argument.location) if argument.message == argument.name else None
    return found if found and found.kind == "parameter" else None


def _passed_for(analysis: Analysis, graph: CallGraph, parameter: Symbol) -> Iterator[Row]:
    function, position = _function_and_position(analysis, parameter) or (None, 0)
    for call in chain.from_iterable(graph.callers(function)) if function else ():
        if call.role == "text":
            continue
        analysis.checkpoint()
        places = analysis.finder.places
        text, offset = places.context.text(call.path), places.offset(call.location)
        spans = None if call.implicit or call.effect or not call.name.isidentifier() else _items(text, offset)
        if spans is None:
            yield doubted(call._replace(message=call.text.strip()), "the call does not spell out its arguments")
        elif position >= len(spans):
            yield call._replace(message="the default value")
        else:
            start, end = spans[position]
            first = TOKEN.match(text, start)
            named = to_text(first[0]) if first else "", parameter.qualified, parameter.kind
            row = places.row(call.path, start, *named, "read", call.doubt)
            yield row._replace(message=" ".join(to_text(text[start:end]).split()))


def _function_and_position(analysis: Analysis, parameter: Symbol) -> tuple[Symbol, int] | None:
    finder = analysis.finder
    for decl in finder.declarations(parameter)[:1] if parameter.kind == "parameter" else ():
        owner = decl.parent
        function = finder.declared_by([owner], decl.path) if owner and owner.name and decl.index < 0 else None
        spans = _items(finder.context.text(decl.path), owner.offset) if owner and function else None
        for position, (start, end) in enumerate(spans or ()):
            if function and start <= decl.offset < end:
                return function, position
    return None


def _items(text: bytes, name_at: int) -> list[tuple[int, int]] | None:
    """The spans of what stands between the commas in the brackets after a name. None if it has no brackets."""
    end = text.find(b";\n", name_at, name_at + LONGEST_CALL)
    # A lambda among the arguments has statements of its own.
    end = end + 1 if end >= 0 and text.find(b"{", name_at, end) < 0 else name_at + LONGEST_CALL
    blanked = bytes(blank_noise(text[name_at:end])[0]).replace(b"\\\n", b"  ")
    code = _TEMPLATE_ARGUMENTS.sub(lambda each: b"_" * len(each[0]), blanked)
    if not (opening := _UP_TO_BRACKET.match(code)):
        return None
    spans, start, depth = [], opening.end(), 0
    for at in range(start, len(code)):
        sign = code[at : at + 1]
        depth += (sign in b"([{") - (sign in b")]}")
        if depth < 0 or (sign == b"," and not depth):
            item = code[start:at]
            if item.strip():
                spans.append((name_at + at - len(item.lstrip()), name_at + start + len(item.rstrip())))
            if depth < 0:
                return spans
            start = at + 1
    return None
