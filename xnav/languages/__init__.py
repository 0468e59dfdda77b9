"""What xnav knows of each language that it reads."""
