"""What a name means: lookup, types, overloads, identity and hierarchy.

Each rule is a function of one `Context`, which alone reads facts. The modules of rules call one another in a circle,
as the language's rules do, so they import one another as modules. Other packages use `resolver` and `results`.
"""
