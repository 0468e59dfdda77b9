"""Names that the navigator and the editors' servers still import from here."""

from xnav.model.rows import gathered, meant, streamed
from xnav.queries.core import Core

each_definition, symbol_at, symbols_of = Core.each_definition_of, Core.symbol_at, Core.symbols_of
definitions = Core.definitions_of

__all__ = ["definitions", "each_definition", "gathered", "meant", "streamed", "symbol_at", "symbols_of"]
