"""The records that the readers make and the resolver reads."""
