"""What the navigator remembers from one key to the next: the session, and the small parts that it is made of."""
