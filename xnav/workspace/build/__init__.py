"""Reading how a tree is built. Nothing that a build names is ever run."""
