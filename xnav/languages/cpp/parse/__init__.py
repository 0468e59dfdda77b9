"""Walking a syntax tree for its declarations and occurrences, and recovering from errors."""
