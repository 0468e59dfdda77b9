"""What code does without saying so: the functions that it calls unnamed, and the objects that it changes."""
