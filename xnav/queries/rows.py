"""Names that the navigator and the editors' servers still import from here."""

from xnav.model import CLASS_KINDS, DECLARING_ROLES, FUNCTION_KINDS, LOCAL_KINDS
from xnav.model.rows import (
    by_file,
    by_line,
    byte_column,
    character_index,
    distinct,
    doubted,
    file_row,
    hit_span,
    is_call,
    is_test_path,
    last_name,
    merge,
    split_name,
)
from xnav.presentation.wording import declared_kind, excerpt, line_note, note, openable, vimgrep

__all__ = [
    "CLASS_KINDS",
    "DECLARING_ROLES",
    "FUNCTION_KINDS",
    "LOCAL_KINDS",
    "by_file",
    "by_line",
    "byte_column",
    "character_index",
    "declared_kind",
    "distinct",
    "doubted",
    "excerpt",
    "file_row",
    "hit_span",
    "is_call",
    "is_test_path",
    "last_name",
    "line_note",
    "merge",
    "note",
    "openable",
    "split_name",
    "vimgrep",
]
