"""`int`, `float` and `math`: conversions and functions. Importing this registers them."""

from mapfold.runtime.numbers import arithmetic, conversions, mathematics, rounding

__all__ = ["arithmetic", "conversions", "mathematics", "rounding"]
