"""Putting the panes, the dialogs and the status line together into one frame."""
