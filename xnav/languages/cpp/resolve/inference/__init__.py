"""Type inference: from written types and expressions to resolved types, and the choice among overloads."""
