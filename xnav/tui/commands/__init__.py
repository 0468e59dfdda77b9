"""What the keys do. Each command takes the session, and raises XnavError with advice if it cannot act."""
