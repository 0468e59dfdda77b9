"""Entities of the whole program: which declarations are one, which comes first, and what derives from what."""
