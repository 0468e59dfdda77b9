"""xnav's own declarations of the standard libraries, which every file sees."""

import os

PRELUDE = "<std>"
"""The path under which they stand among the tree's files."""
PRELUDE_FILE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "cpp", "prelude.hpp")
