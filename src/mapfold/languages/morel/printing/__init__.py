"""Values and types as Morel shows them."""
