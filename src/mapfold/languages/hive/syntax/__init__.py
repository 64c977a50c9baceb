"""From a script's text to statements. A query stays a sqlglot tree."""
