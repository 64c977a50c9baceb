"""Graphs to LLVM IR, by partial evaluation.

One walk both infers types and writes code: each operation looks at the types of its operands, and emits
instructions or inlines the runtime function that implements it. What the walk cannot know yet (a type
around a loop, the items of a list) is a *fact*, assumed narrow and widened on evidence. When a walk has
widened a fact its code is thrown away, and the first walk that widens none gives the program.
"""
