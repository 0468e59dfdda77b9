"""Which of several declarations a use most likely reaches."""

from collections.abc import Iterable, Sequence

from xnav.languages.cpp.ir.declarations import DEFINITION, Decl
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import identity
from xnav.workspace.file_kinds import is_source
from xnav.workspace.file_sets import closeness


def ranked(context: Context, decls: Sequence[Decl], path: str) -> list[Decl]:
    """Definitions first; of those, the ones that a use in `path` most likely reaches."""
    if len(decls) < 2 or decls[0].kind == "macro":
        return list(decls)
    defining = {decl.path for decl in decls if decl.flags & DEFINITION}
    visible = context.visible(path) if len(defining) > 1 else ()
    headers = [decl.path for decl in decls if decl.path in visible and not is_source(decl.path)][:3]

    def distance(decl: Decl) -> tuple[bool, bool, bool, bool, int, bool, str, int]:
        shares_header = any(header in context.visible(decl.path) for header in headers)
        near = max(closeness(decl.path, other) for other in [path, *headers])
        return (
            not identity.is_definition(context, decl),
            decl.path != path,
            decl.path not in visible,
            not shares_header,
            -near,
            is_unusual(decl),
            decl.path,
            decl.offset,
        )

    return sorted(decls, key=distance)


def nearest(decls: Iterable[Decl], path: str) -> list[Decl]:
    scored = [(closeness(decl.path, path), decl) for decl in decls]
    best = max((score for score, _ in scored), default=0)
    return [decl for score, decl in scored if score == best]


def is_unusual(decl: Decl) -> bool:
    """Whether a declaration stands under an `#if` that some macro must be set for."""
    tests = (text for _, _, text in decl.facts.arms_at(decl.offset)) if decl.facts else ()
    return any(not text.rpartition("&& ")[2].startswith("!") and "__cplusplus" not in text for text in tests)
