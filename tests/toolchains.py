"""Helpers for tests of programs in other languages."""

import shutil

import pytest
from plain import ROOT

TOOLS = {"py": None, "c": "gcc", "cpp": "g++", "java": "javac", "scm": "racket", "go": "go"}


def need(language):
    if TOOLS[language] and not shutil.which(TOOLS[language]):
        pytest.skip(f"{TOOLS[language]} is not installed")


def listing(name):
    path = ROOT.parent / "shared" / "seeds" / "listings" / name
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path
