"""xnav: a terminal cross-reference navigator for C and C++."""

__version__ = "0.1.0"
