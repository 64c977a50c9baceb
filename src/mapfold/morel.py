"""Morel for Python programs: `Interpreter().run(text)` gives what the prompt would print."""

from mapfold.languages.morel.interpreter import Interpreter

__all__ = ["Interpreter"]
