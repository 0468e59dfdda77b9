"""What a compiler would make of the directives: which `#if` arms it takes, and which files it enters."""
