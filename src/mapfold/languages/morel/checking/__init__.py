"""From a syntax tree to the typed core language."""
