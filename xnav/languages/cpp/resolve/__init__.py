"""What a name means: lookup, types, overloads, identity and hierarchy."""
