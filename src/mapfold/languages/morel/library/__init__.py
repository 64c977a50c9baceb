"""Morel's values and its standard library, by subject. mapfold's compiler treats this as a user's code.

A subject's `STRUCTURES` gives each member's type and value. A function takes all its curried arguments at
once, with tuples spread, and calls a Morel function with one argument. It must make that call straight from
Python, not through `map`, `sorted` or a generator, or deep recursion would use up the C stack.
"""

IS_ROW_LOGIC = True
