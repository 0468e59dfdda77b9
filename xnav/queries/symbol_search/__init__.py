"""Finding symbols by a part of their name."""
