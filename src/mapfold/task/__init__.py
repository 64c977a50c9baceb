"""What one task does: read a source, apply one user function, write a sink."""
