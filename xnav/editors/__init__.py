"""The cscope and language server front ends."""
