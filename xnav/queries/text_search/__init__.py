"""Searching the text, in OpenGrok's query language."""
