"""The SQLite and PostgreSQL adapters."""
