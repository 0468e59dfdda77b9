"""The Textual application, its terminal driver and the themes. Nothing else knows of Textual."""
