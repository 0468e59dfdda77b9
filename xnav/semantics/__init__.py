"""What a name means: lookup, types, overloads and hierarchy."""
