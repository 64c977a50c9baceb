"""Turns bytecode into native code, and answers questions about what a function does."""
