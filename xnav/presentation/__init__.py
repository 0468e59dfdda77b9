"""How answers are worded and laid out, for every front end."""
