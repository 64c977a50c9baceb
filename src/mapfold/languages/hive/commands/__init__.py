"""What the statements other than queries do."""
