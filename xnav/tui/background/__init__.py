"""Work that goes on between the keys: filling lists and trees, highlighting, indexing and watching files."""
