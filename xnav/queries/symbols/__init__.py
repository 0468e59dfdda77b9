"""From targets and declarations to symbols, rows and descriptions."""
