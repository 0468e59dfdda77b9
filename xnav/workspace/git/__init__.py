"""All that xnav asks of git. Nothing here writes to a repository, or fetches."""
