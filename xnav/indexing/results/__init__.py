"""Results that are kept in the index with what they read, and used for as long as that stands."""
