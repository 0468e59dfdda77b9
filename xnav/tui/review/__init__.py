"""Reviewing a change, browsing a revision, and asking git why a line is there."""
