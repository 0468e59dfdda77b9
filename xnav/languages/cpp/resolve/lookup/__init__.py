"""Name lookup: from a name and a scope to declarations."""
