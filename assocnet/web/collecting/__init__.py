"""The server on which participants give associations."""
