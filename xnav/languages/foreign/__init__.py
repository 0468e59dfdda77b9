"""The languages that stand beside C and C++ in a tree, and share symbols with them."""
