"""`date`, `datetime`, `time`, `timedelta` and `timezone`, as values in registers.

A constant of the real class is turned into its model wherever it is used.
"""

from mapfold.runtime.dates import constructors, time_tuples

__all__ = ["constructors", "time_tuples"]
