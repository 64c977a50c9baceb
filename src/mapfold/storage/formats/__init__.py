"""File formats: how bytes become records, and records become part files."""
