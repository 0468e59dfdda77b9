"""The questions that concern the build in force: what it leaves out, what it uses, and switching to another."""

from xnav.indexing.index import Index
from xnav.languages.cpp.ir.declarations import TAGS
from xnav.model import BuildOptions, Row
from xnav.queries.symbols.finder import SymbolFinder
from xnav.workspace.build.finding import is_within
from xnav.workspace.build.options import (
    check_macros,
    combined,
    remember_options,
    remembered_options,
    with_tree_paths,
)
from xnav.workspace.build.platforms import are_rivals


def inactive_lines(symbols: SymbolFinder, path: str) -> list[tuple[int, int]]:
    text, line_of = symbols.context.text(path), symbols.places.line_of
    # An arm starts at the end of its directive's line, and ends within the line of the next directive.
    spans = symbols.index.compilation.units.left_out_spans(path)
    lines = (
        (line_of(path, start) + 1, line_of(path, end) - 1 if end < len(text) else line_of(path, end - 1))
        for start, end in spans
    )
    return [(first, last) for first, last in lines if first <= last]


def built_definition(symbols: SymbolFinder, path: str, offset: int) -> Row | None:
    """The definition that the build surely uses for the name at an offset."""
    resolver = symbols.resolver
    occurrence = symbols.occurrence_at(path, offset)
    if occurrence is None or occurrence.declares is not None:
        return None
    meaning = resolver.meaning(path, occurrence)
    if meaning.doubt or not meaning.groups or symbols.constructors_at(path, occurrence, meaning).groups:
        return None
    if meaning.groups[0][0].kind == "namespace":
        return None
    # What the file includes is usually enough, and gathering the rest would read every file that spells the name.
    seen = [decl for group in meaning.groups for decl in group]
    if seen[0].kind in TAGS and not any(map(resolver.is_definition, seen)):
        seen += resolver.class_definitions(seen[0], path)
    chosen = resolver.sole_choice(seen, path, offset, among_all=False)
    if chosen is None:
        chosen = resolver.sole_choice(
            [each for group in meaning.groups for each in symbols.entity(group)], path, offset
        )
    return None if chosen is None else symbols.places.declaration_row(chosen)


def use_build(index: Index, options: BuildOptions, remember: bool) -> None:
    check_macros(options)
    if remember:
        remember_options(index.root, with_tree_paths(index.root, options))
    index.use_build(BuildOptions() if remember else options)


def choose_build(index: Index, choice: BuildOptions) -> None:
    """A build replaces a build, and a folder replaces those that are parallel to it, inside it or around it."""
    root, tops = index.root, index.compilation.build.tops

    def is_replaced(old: str) -> bool:
        return any(are_rivals(old, new, tops) or is_within(old, new) or is_within(new, old) for new in choice.prefer)

    def left_standing(options: BuildOptions) -> BuildOptions:
        prefer = tuple(each for each in options.prefer if not is_replaced(each))
        return options._replace(path="" if choice.path else options.path, prefer=prefer)

    remember_options(root, combined(left_standing(remembered_options(root)), choice))
    index.use_build(left_standing(with_tree_paths(root, index.given_build)))
