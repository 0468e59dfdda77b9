"""Reviewing a change by its symbols: what it touches, whom it affects, and a symbol's history."""
