"""Keeps the index true to the tree: change detection, workers, progress."""
