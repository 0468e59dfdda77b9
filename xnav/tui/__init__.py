"""The terminal interface. The only user of Textual."""
