"""The index file. The only SQL."""
