"""Questions in the user's terms, behind one Navigator."""
