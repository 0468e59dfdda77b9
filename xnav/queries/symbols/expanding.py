"""What a use of a macro expands to, by the definitions that are in force where it stands."""

from functools import cache

from xnav.languages.cpp.preprocess.expansion import TooLong
from xnav.languages.cpp.preprocess.full_expansion import FullExpansion, spaced_tokens
from xnav.languages.cpp.preprocess.printing import laid_out
from xnav.languages.directives.macro_values import KnownMacros
from xnav.model import XnavError
from xnav.queries.symbols.finder import SymbolFinder

TOKEN_BUDGET = 500_000
"""For the result and all the steps on the way to it."""


def expansion(symbols: SymbolFinder, path: str, offset: int) -> str | None:
    use, resolver = symbols.occurrence_at(path, offset), symbols.resolver
    if use is None:
        return None

    @cache
    def text_of(name: str) -> str | None:
        if name in ("__LINE__", "__FILE__"):
            return f" {symbols.places.line_of(path, offset)}" if name == "__LINE__" else f' "{path}"'
        if use.declares and use.declares.kind == "macro" and name == use.name:
            return resolver.macro_text(use.declares)
        return resolver.macro_text_at(path, use.offset, name)[0]

    tokens = spaced_tokens(symbols.context.text(path), use.offset)
    expander = FullExpansion(KnownMacros(text_of), TOKEN_BUDGET, tokens)
    try:
        expanded = expander.run([next(tokens)])
    except TooLong:
        raise XnavError(f"the expansion takes more than {TOKEN_BUDGET:,} tokens") from None
    return laid_out(expanded) if expander.has_expanded else None
