"""The panes and dialogs. Each keeps its own content and cursor, draws itself as lines, and knows no session."""
