"""One file's text turned into facts. The only user of tree-sitter."""
