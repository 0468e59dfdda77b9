"""The tree on disk: its root, settings, files and their bytes."""
