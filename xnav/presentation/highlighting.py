"""Colours and name positions for the lines of a file. It needs no index, so any thread may use it at any time."""

from xnav.languages.cpp.highlight import Token, continuations, looks_like_cxx, tokens

__all__ = ["Token", "continuations", "looks_like_cxx", "tokens"]
