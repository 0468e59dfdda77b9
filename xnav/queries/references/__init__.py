"""Every occurrence of one symbol."""
