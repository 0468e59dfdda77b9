"""Making text fit to parse: macros, conditionals, fragments, and the way back to the file's offsets."""
