"""From the core language to Python functions, and to plans."""
