"""C and C++. The only user of tree-sitter."""
