"""Datalog programs, which are checked and then translated to Morel."""
