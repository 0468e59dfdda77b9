"""All that xnav asks of git. Nothing here writes to a repository, or fetches."""

from xnav.workspace.git.log import files_with_commit_word

__all__ = ["files_with_commit_word"]
