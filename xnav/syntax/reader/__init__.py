"""Walking a syntax tree for its declarations and occurrences. Each module adds one part of the grammar."""
