"""The SQLite files in which people's answers are stored as they arrive."""
