"""The tree as one build compiles it. Nothing here changes what is scanned or extracted."""
