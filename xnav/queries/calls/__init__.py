"""Callers, callees and call paths, through base methods and function pointers too."""
