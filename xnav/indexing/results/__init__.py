"""Results that are kept in the index with their dependencies, and marked when one of those changes."""
