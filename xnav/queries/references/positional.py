"""Where braces give a field its value by position, as `return {0, 1}` does."""

from collections.abc import Iterator

from xnav.languages.cpp.ir.declarations import Decl
from xnav.model import Row, Symbol
from xnav.queries.analysis import Analysis
from xnav.queries.symbols.implicit_calls import token_at


def positional_writes(analysis: Analysis, field: Symbol) -> Iterator[list[Row]]:
    def in_file(path: str) -> list[Row]:
        finder, rows = analysis.finder, {}
        for unit in finder.implicit_candidates(finder.declarations(field)).units(path).values():
            for operation in finder.resolver.operations(unit):
                for offset, _, meaning in finder.resolver.fields_set(path, operation):
                    if meaning.groups[0][0].site in field.sites:
                        token = token_at(finder.context.text(path), offset)
                        row = finder.places.row(path, offset, token, field.qualified, "field", "write", meaning.doubt)
                        rows[offset] = row._replace(implicit=True)
        return [rows[offset] for offset in sorted(rows)]

    def batches() -> Iterator[list[Row]]:
        finder = analysis.finder
        decls = finder.declarations(field)
        holder = finder.resolver.class_of(decls[0]) if decls else None
        if holder is None or braces_call_a_constructor(holder):
            return
        for path in sorted(finder.implicit_candidates(decls).paths()):
            analysis.checkpoint()
            yield from filter(None, [in_file(path)])

    if field.kind != "field":
        return iter(())
    return analysis.index.results.remembered_batches(analysis.key("positional writes", field), batches)


def braces_call_a_constructor(holder: Decl) -> bool:
    """Whether the values in braces for a class are a constructor's arguments, and so set no field by position."""
    return any(each.kind == "constructor" and each.detail.parameters for each in holder.children)
