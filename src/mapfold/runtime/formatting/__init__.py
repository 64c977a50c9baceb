"""Values to text: `str`, `repr`, `format`, f-strings and `%`. Importing this registers them."""

from mapfold.runtime.formatting import fields, representation, templates

__all__ = ["fields", "representation", "templates"]
