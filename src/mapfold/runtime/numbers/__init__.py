"""`int`, `float` and `math`: conversions and functions. Importing this registers them."""
